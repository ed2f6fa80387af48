#ifndef FPI_INDEX_REWRITE_H
#define FPI_INDEX_REWRITE_H

#include "index/job.h"

/*
 * After `writer` has committed to `path` and unlocked: compacts the index if that is worth it and
 * nobody holds the lock. The commit stands whatever happens, so nothing is reported.
 */
void fpi_compact_if_due(const fpi_job *writer, const char *path);

#endif
