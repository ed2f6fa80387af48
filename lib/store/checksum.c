#include "store/checksum.h"

#include <string.h>

static inline uint64_t word_at(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* Four chains keep the multiplier busy on any CPU, with no set-up to slow a short record. */
uint64_t fpi_checksum(uint64_t seed, const void *bytes, size_t size) {
    const uint8_t *at = bytes;
    uint64_t a = 1, b = 2, c = 3, d = 4;
    size_t left = size;
    for (; left >= 32; left -= 32, at += 32) {
        a = fpi_stir(a, word_at(at));
        b = fpi_stir(b, word_at(at + 8));
        c = fpi_stir(c, word_at(at + 16));
        d = fpi_stir(d, word_at(at + 24));
    }
    uint64_t sum = fpi_stir(seed, size);
    for (; left >= 8; left -= 8, at += 8)
        sum = fpi_stir(sum, word_at(at));
    return fpi_stir(fpi_stir(fpi_stir(fpi_stir(sum, a), b), c), d);
}
