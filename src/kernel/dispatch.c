/* Chooses among the compiled kernels at run time. */
#include "kernel/kernel.h"

#include <string.h>

typedef struct {
    bool (*supported)(void);
    const lectern_kernel *kernels[2]; /* by precision */
} instruction_set;

extern const lectern_kernel lectern_portable_double_kernel, lectern_portable_single_kernel;

static bool always(void) {
    return true;
}

#ifdef __x86_64__
extern const lectern_kernel lectern_avx512_double_kernel, lectern_avx512_single_kernel,
    lectern_avx2_double_kernel, lectern_avx2_single_kernel;

static bool has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

static bool has_avx512(void) {
    return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
}
#endif

static const instruction_set SETS[] = {
#ifdef __x86_64__
    {has_avx512, {&lectern_avx512_double_kernel, &lectern_avx512_single_kernel}},
    {has_avx2, {&lectern_avx2_double_kernel, &lectern_avx2_single_kernel}},
#endif
    {always, {&lectern_portable_double_kernel, &lectern_portable_single_kernel}},
};

static const instruction_set *supported_set(size_t index) {
    for (size_t i = 0; i < sizeof SETS / sizeof *SETS; i++)
        if (SETS[i].supported() && index-- == 0) return &SETS[i];
    return nullptr;
}

const char *lectern_kernel_available(size_t index) {
    const instruction_set *set = supported_set(index);
    return set ? set->kernels[0]->name : nullptr;
}

const lectern_kernel *lectern_kernel_find(const char *name, lectern_precision precision) {
    const instruction_set *set;
    for (size_t i = 0; (set = supported_set(i)); i++)
        if (!name || strcmp(name, set->kernels[0]->name) == 0) return set->kernels[precision];
    return nullptr;
}
