/* Arrays of reals, in whichever precision their kernel has. */
#ifndef LECTERN_CORE_REAL_H
#define LECTERN_CORE_REAL_H

#include "kernel/kernel.h"

#include <float.h>
#include <math.h>

/* The kernel for doubles on the same instruction set. */
static inline const lectern_kernel *lectern_doubles(const lectern_kernel *kernel) {
    return lectern_kernel_find(kernel->name, LECTERN_DOUBLE);
}

static inline size_t lectern_widest_lanes(const lectern_kernel *kernel) {
    return LECTERN_VECTOR_BYTES / kernel->real_bytes;
}

static inline double lectern_real_get(const lectern_kernel *kernel, const void *array, size_t i) {
    return kernel->precision == LECTERN_SINGLE ? ((const float *)array)[i]
                                               : ((const double *)array)[i];
}

static inline void lectern_real_set(const lectern_kernel *kernel, void *array, size_t i,
                                    double value) {
    if (kernel->precision == LECTERN_SINGLE)
        ((float *)array)[i] = (float)value;
    else
        ((double *)array)[i] = value;
}

static inline void *lectern_real_at(const lectern_kernel *kernel, const void *array, size_t i) {
    return (char *)array + i * kernel->real_bytes;
}

/* Whether a value is finite in this precision. */
static inline bool lectern_real_fits(const lectern_kernel *kernel, double value) {
    return fabs(value) <= (kernel->precision == LECTERN_SINGLE ? FLT_MAX : DBL_MAX);
}

static inline bool lectern_real_all_finite(const lectern_kernel *kernel, const void *array,
                                           size_t count) {
    lectern_residuals sums = {}; /* x - x is NaN unless x is finite */
    kernel->compare(array, array, count, &sums);
    return sums.absolute == 0;
}

/* Hands out arrays of whole vectors from one block, or only counts them while there is none. */
typedef struct {
    const lectern_kernel *kernel;
    void *block;
    size_t used;
} lectern_arena;

static inline void *lectern_arena_take(lectern_arena *room, size_t count) {
    void *array = room->block ? lectern_real_at(room->kernel, room->block, room->used) : nullptr;
    room->used += (count + room->kernel->lanes - 1) / room->kernel->lanes * room->kernel->lanes;
    return array;
}

#endif
