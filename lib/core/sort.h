/* Sorting and selection that allocate nothing. */
#ifndef FPI_CORE_SORT_H
#define FPI_CORE_SORT_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct fpi_keyed {
    uint64_t key, value;
} fpi_keyed;

/* Stable, by rising key. `scratch` holds as many items. Bytes that all keys share cost nothing. */
void fpi_sort(fpi_keyed *items, fpi_keyed *scratch, size_t count);

/* The key at place `rank`, from 0, were the keys sorted. Reorders and overwrites them. */
uint64_t fpi_select(uint64_t *keys, size_t count, size_t rank);

/* The highest key that is kept when the lowest `wanted`, at least 1, stay with all their ties. */
static inline uint64_t fpi_cutoff(uint64_t *keys, size_t count, size_t wanted) {
    return wanted < count ? fpi_select(keys, count, wanted - 1) : UINT64_MAX;
}

/* A key that rises as the score falls. */
static inline uint64_t fpi_best_first(double score) {
    uint64_t bits;
    score += 0.0; /* makes -0 equal 0 */
    memcpy(&bits, &score, sizeof bits);
    return bits >> 63 ? bits : ~bits & INT64_MAX;
}

#endif
