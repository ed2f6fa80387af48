/* Compaction: when it happens unasked, and what becomes of a failure then. */
#ifndef FPI_INDEX_COMPACT_H
#define FPI_INDEX_COMPACT_H

#include "index/job.h"

/* For a `writer` that has committed, and is not yet closed. */
bool fpi_compaction_is_due(const fpi_job *writer);

/*
 * Once it is closed: compacts, unless another writer has the lock. The commit stands whatever
 * happens, so a failure goes to the state, both in the file and in `writer`.
 */
void fpi_compact_unasked(fpi_job *writer, const char *path);

#endif
