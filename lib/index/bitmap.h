/* Sets of a run's prints. A file keeps only the words that are not zero, a writer all of them. */
#ifndef FPI_INDEX_BITMAP_H
#define FPI_INDEX_BITMAP_H

#include "store/output.h"

/* All zero is the empty set. */
typedef struct fpi_bitmap {
    const uint64_t *words;
    const uint32_t *places; /* of the words, rising; NULL if none is left out */
    uint32_t count;         /* of words */
} fpi_bitmap;

static inline uint32_t fpi_bitmap_words(uint32_t bits) {
    return (uint32_t)(((uint64_t)bits + 63) / 64);
}

static inline uint32_t fpi_bitmap_place(fpi_bitmap bitmap, uint32_t word) {
    return bitmap.places ? bitmap.places[word] : word;
}

static inline void fpi_bitmap_set(uint64_t *words, uint32_t bit) {
    words[bit / 64] |= (uint64_t)1 << bit % 64;
}

bool fpi_bitmap_has(fpi_bitmap bitmap, uint32_t bit);

/* Spreads it over `words`, which are zero and hold `bits`, and gives the set that they make. */
fpi_bitmap fpi_bitmap_spread(fpi_bitmap bitmap, uint64_t *words, uint32_t bits);

fpi_status fpi_bitmap_write(fpi_output *output, fpi_bitmap bitmap, fpi_error *error);

/* Borrows what that wrote. False if it is no set of `bits` bits. */
bool fpi_bitmap_read(fpi_section written, uint32_t bits, fpi_bitmap *bitmap);

#endif
