/* Operations that cross lanes: reductions, gathers and packing. */
#ifndef FPI_SIMD_ACROSS_H
#define FPI_SIMD_ACROSS_H

#include "simd/lanes.h"

#if defined(FPI_AVX512)
#define FOLD_TO_256(operation, a)                                                                  \
    _mm256_##operation(_mm512_castsi512_si256((__m512i)(a)),                                       \
                       _mm512_extracti64x4_epi64((__m512i)(a), 1))
#elif defined(FPI_AVX2)
#define FOLD_TO_256(operation, a) ((__m256i)(a))
#endif
#define FOLD_TO_128(operation, a)                                                                  \
    _mm_##operation(_mm256_castsi256_si128(FOLD_TO_256(operation, a)),                             \
                    _mm256_extracti128_si256(FOLD_TO_256(operation, a), 1))

VECTOR_INLINE uint16_t vu16_least(vu16 a) {
#if defined(X86)
    return (uint16_t)_mm_cvtsi128_si32(_mm_minpos_epu16(FOLD_TO_128(min_epu16, a)));
#elif defined(FPI_NEON)
    return vminvq_u16((uint16x8_t)a);
#else
    uint16_t least = a[0];
    for (int i = 1; i < LANES16; i++)
        least = a[i] < least ? a[i] : least;
    return least;
#endif
}

VECTOR_INLINE int32_t vi32_least(vi32 a) {
#if defined(X86)
    __m128i least = FOLD_TO_128(min_epi32, a);
    least = _mm_min_epi32(least, _mm_shuffle_epi32(least, 0x4e));
    return _mm_cvtsi128_si32(_mm_min_epi32(least, _mm_shuffle_epi32(least, 0xb1)));
#else
    int32_t least = a[0];
    for (int i = 1; i < LANES32; i++)
        least = a[i] < least ? a[i] : least;
    return least;
#endif
}

VECTOR_INLINE int32_t vi32_sum(vi32 a) {
#if defined(X86)
    __m128i sum = FOLD_TO_128(add_epi32, a);
    sum = _mm_add_epi32(sum, _mm_shuffle_epi32(sum, 0x4e));
    return _mm_cvtsi128_si32(_mm_add_epi32(sum, _mm_shuffle_epi32(sum, 0xb1)));
#else
    return a[0] + a[1] + a[2] + a[3];
#endif
}

#define FOUR_FROM(n) (n), (n) + 1, (n) + 2, (n) + 3
#define SIXTEEN_FROM(n) FOUR_FROM(n), FOUR_FROM((n) + 4), FOUR_FROM((n) + 8), FOUR_FROM((n) + 12)

/* 0, 1, 2, ... */
#define DEFINE_LANE_NUMBERS(type, element)                                                         \
    VECTOR_INLINE type type##_lane_numbers(void) {                                                 \
        static const element numbers[] = {SIXTEEN_FROM(0), SIXTEEN_FROM(16), SIXTEEN_FROM(32),     \
                                          SIXTEEN_FROM(48)};                                       \
        return type##_load(numbers);                                                               \
    }

DEFINE_LANE_NUMBERS(vi8, int8_t)
DEFINE_LANE_NUMBERS(vi16, int16_t)
DEFINE_LANE_NUMBERS(vi32, int32_t)

/* Loads one narrow value for each 32-bit lane. */
VECTOR_INLINE vi32 vi32_load_widened(const int16_t *from) {
#if defined(FPI_AVX512) && !defined(FPI_EMULATE_AVX512)
    return (vi32)_mm512_cvtepi16_epi32(_mm256_loadu_si256((const void *)from));
#elif defined(FPI_AVX2)
    return (vi32)_mm256_cvtepi16_epi32(_mm_loadu_si128((const void *)from));
#else
    int16_t narrow __attribute__((vector_size(VECTOR_BYTES / 2)));
    memcpy(&narrow, from, sizeof narrow);
    return __builtin_convertvector(narrow, vi32);
#endif
}

VECTOR_INLINE vf32 vf32_load_widened(const int16_t *from) {
    return __builtin_convertvector(vi32_load_widened(from), vf32);
}

/* a[2i] * b[2i] + a[2i + 1] * b[2i + 1]. */
VECTOR_INLINE vi32 vi16_dot_pairs(vi16 a, vi16 b) {
#if defined(X86)
    return (vi32)X86(madd_epi16)((x86_integers)a, (x86_integers)b);
#elif defined(FPI_NEON)
    int16x8_t left = (int16x8_t)a, right = (int16x8_t)b;
    return (vi32)vpaddq_s32(vmull_s16(vget_low_s16(left), vget_low_s16(right)),
                            vmull_high_s16(left, right));
#else
    vi32 sums = {0};
    for (size_t i = 0; i < LANES32; i++)
        sums[i] = a[2 * i] * b[2 * i] + a[2 * i + 1] * b[2 * i + 1];
    return sums;
#endif
}

VECTOR_INLINE vu32 vu32_gather(const uint32_t *table, vu32 places) {
#if defined(FPI_AVX512) && !defined(FPI_EMULATE_AVX512)
    return (vu32)_mm512_i32gather_epi32((__m512i)places, table, 4);
#elif defined(FPI_AVX2)
    return (vu32)_mm256_i32gather_epi32((const int *)table, (__m256i)places, 4);
#else
    for (int i = 0; i < LANES32; i++)
        places[i] = table[places[i]];
    return places;
#endif
}

/* A table of 16 bytes, repeated across the vector for vu8_lookup. */
VECTOR_INLINE vu8 vu8_table(const uint8_t entries[16]) {
#if defined(FPI_AVX512)
    return (vu8)_mm512_broadcast_i32x4(_mm_loadu_si128((const void *)entries));
#elif defined(FPI_AVX2)
    return (vu8)_mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)entries));
#else
    return vu8_load(entries);
#endif
}

/* `places` are below 16. */
VECTOR_INLINE vu8 vu8_lookup(vu8 table, vu8 places) {
#if defined(X86)
    return (vu8)X86(shuffle_epi8)((x86_integers)table, (x86_integers)places);
#elif defined(FPI_NEON)
    return (vu8)vqtbl1q_u8((uint8x16_t)table, (uint8x16_t)places);
#else
    uint8_t entries[LANES8], found[LANES8];
    vu8_store(entries, table);
    vu8_store(found, places);
#pragma GCC unroll 1
    for (int i = 0; i < LANES8; i++)
        found[i] = entries[found[i]];
    return vu8_load(found);
#endif
}

/* The same for places in the low bytes of 32-bit lanes. The other bytes get any value. */
VECTOR_INLINE vu8 vu32_lookup(vu8 table, vu32 places) {
#if defined(X86) || defined(FPI_NEON)
    return vu8_lookup(table, (vu8)places);
#else
    return (vu8)(vu32){table[places[0]], table[places[1]], table[places[2]], table[places[3]]};
#endif
}

#if defined(FPI_AVX2)
/* For each byte, the places of its set bits, a nibble each. */
extern const uint32_t fpi_set_bit_places[256];
#endif

/* Stores the lanes whose bit is set, side by side. A whole vector may be written. */
VECTOR_INLINE void vu32_store_chosen(uint32_t *to, vu32 a, uint32_t bits) {
#if defined(FPI_AVX512)
    vu32_store(to, (vu32)_mm512_maskz_compress_epi32((uint16_t)bits, (__m512i)a));
#elif defined(FPI_AVX2)
    vu32 places = vu32_splat(fpi_set_bit_places[bits]) >> (vu32)(vi32_lane_numbers() * 4);
    vu32_store(to, (vu32)_mm256_permutevar8x32_epi32((__m256i)a, (__m256i)places));
#else
    for (int i = 0; i < LANES32; i++) {
        *to = a[i];
        to += bits >> i & 1;
    }
#endif
}

#endif
