/* Lane-by-lane arithmetic that C's operators lack. */
#ifndef FPI_SIMD_LANES_H
#define FPI_SIMD_LANES_H

#include "simd/vector.h"

#include <math.h>

/* One operation three ways: the x86 intrinsic, the NEON one, and plain C on lane `i`. */
#if defined(X86)
#define DEFINE_LANEWISE(type, name, x86, neon, neon_type, plain)                                   \
    VECTOR_INLINE type type##_##name(type a, type b) {                                             \
        return (type)X86(x86)((x86_integers)a, (x86_integers)b);                                   \
    }
#elif defined(FPI_NEON)
#define DEFINE_LANEWISE(type, name, x86, neon, neon_type, plain)                                   \
    VECTOR_INLINE type type##_##name(type a, type b) {                                             \
        return (type)neon((neon_type)a, (neon_type)b);                                             \
    }
#else
#define DEFINE_LANEWISE(type, name, x86, neon, neon_type, plain)                                   \
    VECTOR_INLINE type type##_##name(type a, type b) {                                             \
        type result = a;                                                                           \
        for (size_t i = 0; i < sizeof a / sizeof a[0]; i++)                                        \
            result[i] = (__typeof__(a[0]))(plain);                                                 \
        return result;                                                                             \
    }
#endif

#define DEFINE_MIN_MAX(type, x86, neon, neon_type)                                                 \
    DEFINE_LANEWISE(type, min, min_##x86, vminq_##neon, neon_type, a[i] < b[i] ? a[i] : b[i])      \
    DEFINE_LANEWISE(type, max, max_##x86, vmaxq_##neon, neon_type, a[i] > b[i] ? a[i] : b[i])

DEFINE_MIN_MAX(vu8, epu8, u8, uint8x16_t)
DEFINE_MIN_MAX(vu16, epu16, u16, uint16x8_t)
DEFINE_MIN_MAX(vi16, epi16, s16, int16x8_t)
DEFINE_MIN_MAX(vi32, epi32, s32, int32x4_t)

DEFINE_LANEWISE(vu8, add_saturated, adds_epu8, vqaddq_u8, uint8x16_t,
                a[i] + b[i] > UINT8_MAX ? UINT8_MAX : a[i] + b[i])
DEFINE_LANEWISE(vu8, sub_saturated, subs_epu8, vqsubq_u8, uint8x16_t, a[i] > b[i] ? a[i] - b[i] : 0)
DEFINE_LANEWISE(vu16, add_saturated, adds_epu16, vqaddq_u16, uint16x8_t,
                a[i] + b[i] > UINT16_MAX ? UINT16_MAX : a[i] + b[i])
DEFINE_LANEWISE(vu16, sub_saturated, subs_epu16, vqsubq_u16, uint16x8_t,
                a[i] > b[i] ? a[i] - b[i] : 0)

/* a * b / 2^15, rounded. The levels disagree if both are INT16_MIN. */
DEFINE_LANEWISE(vi16, mul_q15, mulhrs_epi16, vqrdmulhq_s16, int16x8_t, (a[i] * b[i] + 0x4000) >> 15)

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
