#ifndef FPI_STORE_CHECKSUM_H
#define FPI_STORE_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/*
 * `size` is a multiple of 8. Every step can be undone, so a change to the seed alone or to one
 * word alone always changes the result. It guards against accidents, not against forgery.
 */
uint64_t fpi_checksum(uint64_t seed, const void *bytes, size_t size);

/* Spreads every bit of `word` over all of `state`. */
static inline uint64_t fpi_stir(uint64_t state, uint64_t word) {
    uint64_t product = (state + word) * 0x9E3779B97F4A7C15U;
    return (product << 32 | product >> 32) * 0xBB67AE8584CAA73BU;
}

#endif
