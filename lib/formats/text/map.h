/* A hash table from pairs of numbers to numbers other than 0. */
#ifndef FPI_FORMATS_TEXT_MAP_H
#define FPI_FORMATS_TEXT_MAP_H

#include "fpindex_backend.h"

typedef struct fpi_map_key {
    uint64_t high, low;
} fpi_map_key;

typedef struct fpi_map_slot {
    fpi_map_key key;
    uint64_t value;
} fpi_map_slot;

/* All zero is an empty map. */
typedef struct fpi_map {
    fpi_map_slot *slots;
    size_t count, capacity;
} fpi_map;

/* 0 if it is absent. */
uint64_t fpi_map_get(const fpi_map *map, fpi_map_key key);

/* The key must be absent. */
fpi_status fpi_map_add(const fpi_host *host, fpi_map *map, fpi_map_key key, uint64_t value,
                       fpi_error *error);
void fpi_map_release(const fpi_host *host, fpi_map *map);

/* Stirs `text` and its end into a hash. */
uint64_t fpi_hash_text(uint64_t hash, const char *text);

#endif
