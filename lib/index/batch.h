/* Entries that wait in memory until they are written, or learnt from. */
#ifndef FPI_INDEX_BATCH_H
#define FPI_INDEX_BATCH_H

#include "index/record.h"

enum { FPI_BATCH_BLOCK = 1 << 20 }; /* more than the largest record */

typedef enum fpi_key_kind { FPI_BY_ID, FPI_BY_SUBJECT, FPI_KEY_KINDS } fpi_key_kind;

/* A hash table that is brought up to date only when something is looked up. */
typedef struct fpi_chains {
    uint32_t
        *links; /* `capacity` heads, then a link for each entry; 0 ends, and n is entry n - 1 */
    size_t capacity, count;
} fpi_chains;

typedef struct fpi_record_block fpi_record_block;

/* With all but `host` zero, it is empty. */
typedef struct fpi_batch {
    const fpi_host *host;
    uint32_t count;           /* without those that were dropped */
    fpi_buffer entries;       /* a dropped one has no record */
    fpi_record_block *blocks; /* the newest first; records never move, so growth copies none */
    fpi_chains chains[FPI_KEY_KINDS];
} fpi_batch;

/* Copies the record. */
fpi_status fpi_batch_add(fpi_batch *batch, fpi_entry entry, fpi_error *error);

/* Drops the entries with this id or subject. */
fpi_status fpi_batch_drop(fpi_batch *batch, fpi_key_kind kind, uint64_t key, fpi_error *error);

/* Closes the gaps, so that `entries` are `count` in all. Nothing can be dropped afterwards. */
void fpi_batch_close(fpi_batch *batch);

/* Orders a closed batch by id. */
fpi_status fpi_batch_sort(fpi_batch *batch, fpi_error *error);

/* Empties it, and frees its memory. It may be all zero. */
void fpi_batch_clear(fpi_batch *batch);

#endif
