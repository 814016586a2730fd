/* Velocities and errors decay into the subnormal range, where x86 may take a hundred cycles for a
 * multiplication. So training takes such numbers as zero, and for the same bits it does so on ARM
 * too. The mode belongs to a thread, and must be restored before the host is called. */
#ifndef LECTERN_KERNEL_SUBNORMALS_H
#define LECTERN_KERNEL_SUBNORMALS_H

#include <stdint.h>

#if defined __x86_64__
enum { LECTERN_FLUSH_MODE = 0x8040 }; /* results and operands */
typedef uint32_t lectern_modes;
#define READ_MODES(modes) __asm__ volatile("stmxcsr %0" : "=m"(modes))
#define WRITE_MODES(modes) __asm__ volatile("ldmxcsr %0" : : "m"(modes) : "memory")
#elif defined __aarch64__
enum { LECTERN_FLUSH_MODE = 1 << 24 };
typedef uint64_t lectern_modes;
#define READ_MODES(modes) __asm__ volatile("mrs %0, fpcr" : "=r"(modes))
#define WRITE_MODES(modes) __asm__ volatile("msr fpcr, %0" : : "r"(modes) : "memory")
#else
enum { LECTERN_FLUSH_MODE = 0 };
typedef uint32_t lectern_modes;
#define READ_MODES(modes) ((modes) = 0)
#define WRITE_MODES(modes) (void)(modes)
#endif

static inline lectern_modes lectern_get_modes(void) {
    lectern_modes modes;
    READ_MODES(modes);
    return modes;
}

static inline void lectern_set_modes(lectern_modes modes) {
    WRITE_MODES(modes);
}

/* Returns the modes to restore. */
static inline lectern_modes lectern_flush_subnormals(void) {
    const lectern_modes modes = lectern_get_modes();
    lectern_set_modes(modes | LECTERN_FLUSH_MODE);
    return modes;
}

#endif
