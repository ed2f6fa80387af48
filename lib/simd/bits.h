/* Counting and weighing bits. */
#ifndef FPI_SIMD_BITS_H
#define FPI_SIMD_BITS_H

#include "simd/vector.h"

/* Lane i becomes entry `nibbles[i]`, which is below 16, of the 16-byte table. */
VECTOR_INLINE vu8 vu8_look_up(const uint8_t *table, vu8 nibbles) {
#if defined(FPI_AVX512)
    __m512i entries = _mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)table));
    return (vu8)_mm512_shuffle_epi8(entries, (__m512i)nibbles);
#elif defined(FPI_AVX2)
    __m256i entries = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)table));
    return (vu8)_mm256_shuffle_epi8(entries, (__m256i)nibbles);
#elif defined(FPI_NEON)
    return (vu8)vqtbl1q_u8(vld1q_u8(table), (uint8x16_t)nibbles);
#else
    uint8_t lanes[LANES8];
    vu8_store(lanes, nibbles);
    for (int i = 0; i < LANES8; i++)
        lanes[i] = table[lanes[i]];
    return vu8_load(lanes);
#endif
}

/* Each byte's low nibble looked up in 16 `tables` bytes, plus its high nibble in the next 16. */
VECTOR_INLINE vu8 vu8_weigh_nibbles(const uint8_t *tables, vu8 bytes) {
    return vu8_look_up(tables, bytes & 15) + vu8_look_up(tables + 16, bytes >> 4);
}

/*
 * The set bits of each lane, in a form that only vu32_tally_total() can read. Up to 31 tallies may
 * be added first, which spares most levels a sum across bytes for each.
 */
VECTOR_INLINE vu32 vu32_tally(vu32 words) {
#if defined(FPI_AVX512)
    return (vu32)_mm512_popcnt_epi32((__m512i)words);
#elif defined(FPI_AVX2)
    static const uint8_t COUNTS[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    return (vu32)(vu8_look_up(COUNTS, (vu8)words & 15) + vu8_look_up(COUNTS, (vu8)words >> 4));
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
