/* Counting bits. */
#ifndef FPI_SIMD_BITS_H
#define FPI_SIMD_BITS_H

#include "simd/vector.h"

/*
 * The set bits of each lane, in a form that only vu32_tally_total() can read. Up to 31 tallies may
 * be added first, which spares most levels a sum across bytes for each.
 */
VECTOR_INLINE vu32 vu32_tally(vu32 words) {
#if defined(FPI_AVX512)
    return (vu32)_mm512_popcnt_epi32((__m512i)words);
#elif defined(FPI_AVX2)
    __m256i counts =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    return (vu32)_mm256_shuffle_epi8(counts, (__m256i)((vu8)words & 15)) +
           (vu32)_mm256_shuffle_epi8(counts, (__m256i)((vu8)words >> 4));
#elif defined(FPI_NEON)
    return (vu32)vcntq_u8((uint8x16_t)words);
#else
    words -= words >> 1 & 0x55555555U;
    words = (words & 0x33333333U) + (words >> 2 & 0x33333333U);
    return (words + (words >> 4)) & 0x0f0f0f0fU;
#endif
}

VECTOR_INLINE vi32 vu32_tally_total(vu32 tally) {
#if defined(FPI_AVX512)
    return (vi32)tally;
#elif defined(FPI_NEON)
    return (vi32)vpaddlq_u16(vpaddlq_u8((uint8x16_t)tally));
#else
    tally = (tally & 0x00ff00ffU) + (tally >> 8 & 0x00ff00ffU);
    return (vi32)((tally & 0xffffU) + (tally >> 16));
#endif
}

/* Harley and Seal's step: adds three words bit by bit, so that two counts do for three. */
VECTOR_INLINE vu32 vu32_add_bits(vu32 a, vu32 b, vu32 c, vu32 *carries) {
    *carries = (a & b) | ((a ^ b) & c);
    return a ^ b ^ c;
}

#endif
