/* A set of ids. Consecutive ones take about a byte each, scattered ones up to 64. */
#ifndef FPI_INDEX_ID_SET_H
#define FPI_INDEX_ID_SET_H

#include "fpindex_backend.h"

#include <stdbool.h>

/* The 64 ids that differ only in their last six bits. It is unused if it has no members. */
typedef struct fpi_id_group {
    uint64_t number, members;
} fpi_id_group;

/* All zero is an empty set. */
typedef struct fpi_id_set {
    fpi_id_group *groups;
    size_t count, capacity;
} fpi_id_set;

bool fpi_id_set_has(const fpi_id_set *set, uint64_t id);
fpi_status fpi_id_set_add(const fpi_host *host, fpi_id_set *set, uint64_t id, fpi_error *error);
void fpi_id_set_release(const fpi_host *host, fpi_id_set *set);

#endif
