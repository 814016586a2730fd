/* Vectors of reals: the one place that knows the precision and the instruction set.
 *
 * The build compiles each kernel source once for each of -DKERNEL_SINGLE=0 and 1 with each of
 * -DKERNEL_AVX512, -DKERNEL_AVX2 and neither. It turns contraction off, so that a multiply-add is
 * fused exactly where the source says so and every copy of a loop rounds alike. */
#ifndef LECTERN_KERNEL_VECTOR_H
#define LECTERN_KERNEL_VECTOR_H

#include "kernel/kernel.h"

#include <string.h>
#include <tgmath.h>

#if defined SANITIZED /* instrumenting every unrolled copy takes minutes */
#define INLINE static inline
#define UNROLLED
#elif defined __clang__
#define INLINE [[gnu::always_inline]] static inline
#define UNROLLED _Pragma("clang loop unroll(full)")
#pragma clang diagnostic ignored "-Wpass-failed" /* some counts become constant too late for it */
#else
#define INLINE [[gnu::always_inline]] static inline
#define UNROLLED _Pragma("GCC unroll 24")
#endif
/* Kept out of line, a loop sets up only what it needs. */
#define NOINLINE [[gnu::noinline]] static
#define ROLLED _Pragma("GCC unroll 1")
/* Tells the compiler what is always so, which spares a loop its first test. */
#define ASSUME(condition) ((condition) ? (void)0 : unreachable())
/* Moves a pointer on. The compiler would otherwise work out all the addresses of an unrolled loop
 * beforehand, and keep them on the stack. */
#define ADVANCE(pointer, distance)                                                                 \
    do {                                                                                           \
        (pointer) += (distance);                                                                   \
        __asm__ volatile("" : "+r"(pointer));                                                      \
    } while (0)
#define JOIN_TOKENS(a, b, c) a##b##c
#define JOIN(a, b, c) JOIN_TOKENS(a, b, c)

#if KERNEL_SINGLE
typedef float real;
typedef int32_t real_bits;
#define BY_PRECISION(in_single, in_double) in_single
#else
typedef double real;
typedef int64_t real_bits;
#define BY_PRECISION(in_single, in_double) in_double
#endif

#if defined KERNEL_AVX512
#define INSTRUCTION_SET avx512
#define VECTOR_BYTES 64
#define REGISTERS 32
#define X86(operation) JOIN(_mm512_, operation, BY_PRECISION(_ps, _pd))
#elif defined KERNEL_AVX2
#define INSTRUCTION_SET avx2
#define VECTOR_BYTES 32
#define REGISTERS 16
#define X86(operation) JOIN(_mm256_, operation, BY_PRECISION(_ps, _pd))
#else
#define INSTRUCTION_SET portable
#define VECTOR_BYTES 16
#define REGISTERS 16
#endif

#ifdef X86
#include <immintrin.h>
#endif

/* KERNEL(train) is lectern_avx2_single_train, and so on. */
#define KERNEL(name) JOIN(JOIN(lectern_, INSTRUCTION_SET, BY_PRECISION(_single, _double)), _, name)

#define LANES (VECTOR_BYTES >> BY_PRECISION(2, 3))
#if LANES == 16
#define EACH_LANE(f, x)                                                                            \
    f(0, x), f(1, x), f(2, x), f(3, x), f(4, x), f(5, x), f(6, x), f(7, x), f(8, x), f(9, x),      \
        f(10, x), f(11, x), f(12, x), f(13, x), f(14, x), f(15, x)
#elif LANES == 8
#define EACH_LANE(f, x) f(0, x), f(1, x), f(2, x), f(3, x), f(4, x), f(5, x), f(6, x), f(7, x)
#elif LANES == 4
#define EACH_LANE(f, x) f(0, x), f(1, x), f(2, x), f(3, x)
#else
#define EACH_LANE(f, x) f(0, x), f(1, x)
#endif

typedef real vector __attribute__((vector_size(VECTOR_BYTES)));
typedef real_bits lane_bits __attribute__((vector_size(VECTOR_BYTES)));
typedef BY_PRECISION(uint32_t, uint64_t) unsigned_bits __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t wide_lanes __attribute__((vector_size(VECTOR_BYTES)));
typedef real unaligned_vector __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(real))));

/* Runs `statement` with `name` a compile-time constant equal to `value`, from 1 to `limit` <= 16.
 * This is how a loop over vectors comes to keep them all in registers. */
#define WITH_CONSTANT(name, value, limit, statement)                                               \
    do {                                                                                           \
        switch ((size_t)(value)) {                                                                 \
            FOUR_CASES(0, name, limit, statement)                                                  \
            FOUR_CASES(4, name, limit, statement)                                                  \
            FOUR_CASES(8, name, limit, statement)                                                  \
            FOUR_CASES(12, name, limit, statement)                                                 \
        default: unreachable();                                                                    \
        }                                                                                          \
    } while (0)
#define FOUR_CASES(base, name, limit, statement)                                                   \
    ONE_CASE((base) + 1, name, limit, statement)                                                   \
    ONE_CASE((base) + 2, name, limit, statement)                                                   \
    ONE_CASE((base) + 3, name, limit, statement)                                                   \
    ONE_CASE((base) + 4, name, limit, statement)
#define ONE_CASE(constant, name, limit, statement)                                                 \
    case constant:                                                                                 \
        if ((constant) <= (limit)) {                                                               \
            enum { name = (constant) }; /* NOLINT: a declaration takes no parentheses */           \
            statement;                                                                             \
            break;                                                                                 \
        }                                                                                          \
        unreachable();

INLINE size_t min(size_t a, size_t b) {
    return a < b ? a : b;
}

/* The size of the next block, when `left` things go in few and even blocks of at most `limit`. */
INLINE size_t next_block(size_t left, size_t limit) {
    if (left <= limit) return left;
    return left < 2 * limit ? (left + 1) / 2 : limit;
}

INLINE size_t vectors_for(size_t count) {
    return (count + LANES - 1) / LANES;
}

INLINE vector load(const real *from) {
    return *(const unaligned_vector *)from;
}

INLINE void store(real *to, vector v) {
    *(unaligned_vector *)to = v;
}

INLINE void prefetch_row(const real *row, size_t count) {
    /* Beyond a few lines the hardware has seen the pattern. */
    for (size_t byte = 0; byte < min(count * sizeof(real) + 63, 512); byte += 64)
        __builtin_prefetch((const char *)row + byte);
}

#define SAME_IN_LANE(lane, x) (x)
INLINE vector broadcast(real x) {
    return (vector){EACH_LANE(SAME_IN_LANE, x)};
}

/* Where `condition` holds `a`, and elsewhere `b`. */
INLINE vector choose(lane_bits condition, vector a, vector b) {
    return (vector)((condition & (lane_bits)a) | (~condition & (lane_bits)b));
}

#define NUMBER_OF_LANE(lane, x) (lane)
INLINE lane_bits are_first_lanes(size_t count) {
    return (lane_bits){EACH_LANE(NUMBER_OF_LANE, 0)} < (real_bits)count;
}

/* Zeroes all but the first `count` lanes. */
INLINE vector first_lanes(vector v, size_t count) {
    return (vector)((lane_bits)v & are_first_lanes(count));
}

/* Whether a condition holds in some lane. */
INLINE bool in_any_lane(lane_bits condition) {
#if defined KERNEL_AVX512
    return _mm512_movepi32_mask((__m512i)condition) != 0;
#elif defined KERNEL_AVX2
    return _mm256_movemask_epi8((__m256i)condition) != 0;
#else
    const wide_lanes halves = (wide_lanes)condition;
    return (halves[0] | halves[1]) != 0;
#endif
}

/* Training has diverged once a unit's summed input is NaN, or too large to square with room to
 * spare. In both cases the two leading bits of its exponent are set. The marks of many numbers
 * combine by `|`, in any order. */
INLINE lane_bits overflow_marks(vector u) {
    return (lane_bits)((unsigned_bits)u & (unsigned_bits)u << 1);
}

INLINE lane_bits has_overflowed(lane_bits marks) {
    return (lane_bits)((unsigned_bits)marks << 1) < 0;
}

INLINE vector magnitude(vector v) {
    return (vector)((lane_bits)v & ~(lane_bits)broadcast(-(real)0));
}

/* One number that stands for many: it has overflowed if any of them has. A loop that needs their
 * magnitudes anyway spares an instruction by this. `worst` starts as zero. */
INLINE vector worst_of(vector worst, vector u) {
#if defined KERNEL_AVX512
    return (vector)_mm512_max_epu32((__m512i)worst, (__m512i)magnitude(u));
#elif defined KERNEL_AVX2
    return (vector)_mm256_max_epu32((__m256i)worst, (__m256i)magnitude(u));
#else
    return choose((lane_bits)worst > (lane_bits)magnitude(u), worst, magnitude(u));
#endif
}

/* `v`, which must not be negative, with the sign of `model`. */
INLINE vector with_sign_of(vector v, vector model) {
    return (vector)((lane_bits)v | ((lane_bits)model & (lane_bits)broadcast(-(real)0)));
}

/* -1, 0 or 1. */
INLINE vector sign_of(vector v) {
    return choose(v == 0, v, with_sign_of(broadcast(1), v));
}

#if defined X86 || defined __ARM_FEATURE_FMA
#define FUSES true
#else
#define FUSES false
#endif

/* a * b + c, in one rounding if the hardware can. */
INLINE vector multiply_add(vector a, vector b, vector c) {
#if defined X86
    return X86(fmadd)(a, b, c);
#elif defined __ARM_FEATURE_FMA
#define FUSED_IN_LANE(lane, x) fma(a[lane], b[lane], c[lane])
    return (vector){EACH_LANE(FUSED_IN_LANE, 0)};
#else
    return a * b + c;
#endif
}

/* The two bounds let a NaN through. */
INLINE vector at_least(vector v, real bound) {
#ifdef X86
    return X86(max)(broadcast(bound), v);
#else
    return choose(v < bound, broadcast(bound), v);
#endif
}

INLINE vector at_most(vector v, real bound) {
#ifdef X86
    return X86(min)(broadcast(bound), v);
#else
    return choose(v > bound, broadcast(bound), v);
#endif
}

INLINE vector square_root(vector v) {
#ifdef X86
    return X86(sqrt)(v);
#else
#define ROOT_IN_LANE(lane, x) sqrt((x)[lane])
    return (vector){EACH_LANE(ROOT_IN_LANE, v)};
#endif
}

/* The 64-bit products of each lane's lower half with a 32-bit number. */
INLINE wide_lanes multiply_halves(wide_lanes v, uint32_t factor) {
#if defined KERNEL_AVX512
    return (wide_lanes)_mm512_mul_epu32((__m512i)v, _mm512_set1_epi64(factor));
#elif defined KERNEL_AVX2
    return (wide_lanes)_mm256_mul_epu32((__m256i)v, _mm256_set1_epi64x(factor));
#else
    return (wide_lanes){(uint32_t)v[0] * (uint64_t)factor, (uint32_t)v[1] * (uint64_t)factor};
#endif
}

#endif
