/* One commit of an index, as a search sees it. Immutable, and shared by reference count. */
#ifndef FPI_INDEX_SNAPSHOT_H
#define FPI_INDEX_SNAPSHOT_H

#include "fpindex_backend.h"

typedef struct fpi_snapshot fpi_snapshot;

fpi_context *fpi_index_context(const fpi_index *index);

/* The latest commit. Any thread. */
fpi_status fpi_snapshot_acquire(fpi_index *index, fpi_snapshot **snapshot, fpi_error *error);
void fpi_snapshot_release(fpi_snapshot *snapshot);

/* The path, or a word for a buffer, to put before errors. */
const char *fpi_snapshot_name(const fpi_snapshot *snapshot);

/* Borrowed from the snapshot. */
fpi_centroids *fpi_snapshot_centroids(const fpi_snapshot *snapshot);

/* The backend's sections. */
const fpi_gallery *fpi_snapshot_gallery(const fpi_snapshot *snapshot);

/* The sections of fpi_verifier_tables, over the same slots. NULL if the scores are final. */
const fpi_gallery *fpi_snapshot_verifier_gallery(const fpi_snapshot *snapshot);

/* Quick, for breaking ties. Safe for any slot, but not checked against the record. */
uint64_t fpi_snapshot_id(const fpi_snapshot *snapshot, uint32_t slot);

/*
 * Checks the bounds and the checksum of the print's record, id included, and lends the print.
 * Errors name the file, as do those of fpi_snapshot_acquire().
 */
fpi_status fpi_snapshot_print(const fpi_snapshot *snapshot, uint32_t slot, fpi_print_view *print,
                              fpi_error *error);

#endif
