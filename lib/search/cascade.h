/* Narrows a backend's shortlist through the verifier's checks, each dearer than the last. */
#ifndef FPI_SEARCH_CASCADE_H
#define FPI_SEARCH_CASCADE_H

#include "index/snapshot.h"
#include "search/plan.h"

typedef struct fpi_cascade fpi_cascade;

/* `*kept` starts as NULL and serves the next probe. */
fpi_status fpi_cascade_prepare(const fpi_host *host, fpi_cascade **kept, const fpi_probe *probe,
                               fpi_error *error);

/* Replaces the shortlist with the prints that were compared in full, and their final scores. */
fpi_status fpi_cascade_run(const fpi_host *host, fpi_cascade *cascade, const fpi_snapshot *snapshot,
                           const fpi_search_plan *plan, const fpi_hit **hits, size_t *count,
                           fpi_error *error);

void fpi_cascade_release(const fpi_host *host, fpi_cascade *cascade);

#endif
