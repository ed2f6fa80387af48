/* Narrows a backend's shortlist through the verifier's checks, each dearer than the last. */
#ifndef FPI_SEARCH_CASCADE_H
#define FPI_SEARCH_CASCADE_H

#include "index/snapshot.h"

#include <stdbool.h>

typedef struct fpi_cascade fpi_cascade;

/* How many prints reach each check. */
typedef struct fpi_cascade_plan {
    uint32_t checked, followed, compared;
    bool compares_all; /* and needs no shortlist */
} fpi_cascade_plan;

fpi_cascade_plan fpi_cascade_plan_for(const fpi_probe *probe, uint32_t effort, uint32_t top,
                                      uint32_t gallery_size);

/* `*kept` starts as NULL and serves the next probe. */
fpi_status fpi_cascade_prepare(const fpi_host *host, fpi_cascade **kept, const fpi_probe *probe,
                               fpi_error *error);

/* Replaces the shortlist with the prints that were compared in full, and their final scores. */
fpi_status fpi_cascade_run(const fpi_host *host, fpi_cascade *cascade, const fpi_snapshot *snapshot,
                           const fpi_cascade_plan *plan, const fpi_hit **hits, size_t *count,
                           fpi_error *error);

void fpi_cascade_release(const fpi_host *host, fpi_cascade *cascade);

#endif
