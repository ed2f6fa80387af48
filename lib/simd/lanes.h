/* Lane-by-lane arithmetic that C's operators lack. */
#ifndef FPI_SIMD_LANES_H
#define FPI_SIMD_LANES_H

#include "simd/vector.h"

#include <math.h>

/* One operation three ways: the x86 intrinsic, the NEON one, and generic vectors. */
#if defined(X86)
#define LANEWISE(x86, neon, neon_type, generic) X86(x86)((x86_integers)a, (x86_integers)b)
#elif defined(FPI_NEON)
#define LANEWISE(x86, neon, neon_type, generic) neon((neon_type)a, (neon_type)b)
#else
#define LANEWISE(x86, neon, neon_type, generic) (generic)
#endif

#define DEFINE_LANEWISE(type, name, x86, neon, neon_type, generic)                                 \
    VECTOR_INLINE type type##_##name(type a, type b) {                                             \
        return (type)LANEWISE(x86, neon, neon_type, generic);                                      \
    }

#define DEFINE_MIN_MAX(type, x86, neon, neon_type)                                                 \
    DEFINE_LANEWISE(type, min, min_##x86, vminq_##neon, neon_type, type##_choose(a < b, a, b))     \
    DEFINE_LANEWISE(type, max, max_##x86, vmaxq_##neon, neon_type, type##_choose(a > b, a, b))

DEFINE_MIN_MAX(vu8, epu8, u8, uint8x16_t)
DEFINE_MIN_MAX(vu16, epu16, u16, uint16x8_t)
DEFINE_MIN_MAX(vi16, epi16, s16, int16x8_t)
DEFINE_MIN_MAX(vi32, epi32, s32, int32x4_t)

#define DEFINE_SATURATED(type, x86, neon, neon_type)                                               \
    DEFINE_LANEWISE(type, add_saturated, adds_##x86, vqaddq_##neon, neon_type,                     \
                    (a + b) | (type)(a + b < a))                                                   \
    DEFINE_LANEWISE(type, sub_saturated, subs_##x86, vqsubq_##neon, neon_type,                     \
                    (a - b) & (type)(a > b))

DEFINE_SATURATED(vu8, epu8, u8, uint8x16_t)
DEFINE_SATURATED(vu16, epu16, u16, uint16x8_t)

/* Written on arrays, as high and low halves, which is the form that compilers vectorise. */
VECTOR_INLINE vi16 generic_mul_q15(vi16 a, vi16 b) {
    int16_t left[LANES16], right[LANES16], high[LANES16];
    vi16_store(left, a);
    vi16_store(right, b);
#pragma GCC unroll 1
    for (int i = 0; i < LANES16; i++)
        high[i] = (int16_t)(left[i] * right[i] >> 16);
    return (vi16)(vu16_load(high) * 2 + ((((vu16)a * (vu16)b >> 14) + 1) >> 1));
}

/* a * b / 2^15, rounded. The levels disagree if both are INT16_MIN. */
DEFINE_LANEWISE(vi16, mul_q15, mulhrs_epi16, vqrdmulhq_s16, int16x8_t, generic_mul_q15(a, b))

VECTOR_INLINE vf32 vf32_sqrt(vf32 a) {
#if defined(X86)
    return (vf32)X86(sqrt_ps)((x86_floats)a);
#elif defined(FPI_NEON)
    return (vf32)vsqrtq_f32((float32x4_t)a);
#else
    for (int i = 0; i < LANES32; i++)
        a[i] = sqrtf(a[i]);
    return a;
#endif
}

/* The natural logarithm to within 0.005, for positive lanes. */
VECTOR_INLINE vf32 vf32_rough_log(vf32 a) {
    vf32 rest = (vf32)(((vi32)a & 0x7fffff) | 0x3f800000) - 1;
    vf32 exponent = __builtin_convertvector(((vi32)a >> 23) - 127, vf32);
    return (exponent + rest * (1.3466F - 0.3466F * rest)) * 0.6931472F;
}

/* The magnitude as an unsigned lane, so that the most negative value has one too. */
VECTOR_INLINE vu8 vi8_magnitude(vi8 a) {
#if defined(X86)
    return (vu8)X86(abs_epi8)((x86_integers)a);
#else
    return vu8_min((vu8)a, -(vu8)a);
#endif
}

VECTOR_INLINE vu16 vi16_magnitude(vi16 a) {
#if defined(X86)
    return (vu16)X86(abs_epi16)((x86_integers)a);
#else
    return (vu16)vi16_max(a, (vi16)(-(vu16)a));
#endif
}

VECTOR_INLINE vi16 vi16_clamp(vi16 a, int16_t most) {
    return vi16_max(vi16_min(a, vi16_splat(most)), vi16_splat((int16_t)-most));
}

/* For floats that are not NaN. */
VECTOR_INLINE vf32 vf32_max(vf32 a, vf32 b) {
#if defined(X86)
    return (vf32)X86(max_ps)((x86_floats)a, (x86_floats)b);
#else
    return vf32_choose(a > b, a, b);
#endif
}

VECTOR_INLINE vf32 vf32_min(vf32 a, vf32 b) {
#if defined(X86)
    return (vf32)X86(min_ps)((x86_floats)a, (x86_floats)b);
#else
    return vf32_choose(a < b, a, b);
#endif
}

/* Bit i is set where lane i of the mask is. */
VECTOR_INLINE uint64_t vi8_bits(vi8 mask) {
#if defined(FPI_AVX512)
    return _mm512_movepi8_mask((__m512i)mask);
#elif defined(FPI_AVX2)
    return (uint32_t)_mm256_movemask_epi8((__m256i)mask);
#else
    vu64 packed = (((vu64)mask & 0x8040201008040201U) * 0x0101010101010101U) >> 56;
    return packed[0] | packed[1] << 8;
#endif
}

VECTOR_INLINE uint32_t vi32_bits(vi32 mask) {
#if defined(FPI_AVX512)
    return _mm512_movepi32_mask((__m512i)mask);
#elif defined(FPI_AVX2)
    return (uint32_t)_mm256_movemask_ps((__m256)mask);
#else
    vi32 bits = mask & (vi32){1, 2, 4, 8};
    return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

#endif
