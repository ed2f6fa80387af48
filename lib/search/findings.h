/* What a finder has found, and its order. */
#ifndef FPI_SEARCH_FINDINGS_H
#define FPI_SEARCH_FINDINGS_H

#include "core/buffer.h"
#include "index/snapshot.h"

typedef struct fpi_candidate {
    double score;   /* what it is ranked by */
    float verified; /* the verifier's score, or NaN if it has not been compared */
    uint32_t slot;
    bool mirrored;
    bool latent; /* it or the probe */
} fpi_candidate;

typedef struct fpi_statistics {
    uint64_t of[FPI_STATISTIC_PROBES + 1];
} fpi_statistics;

/* The candidates belong to the finder until its next search. Callers may change them. */
typedef struct fpi_findings {
    fpi_candidate *candidates; /* best first, and equal scores by rising id */
    size_t count;
    fpi_statistics statistics;
} fpi_findings;

/* Puts them in order, without those that have no score. Both calls work in `room`. */
fpi_status fpi_findings_rank(const fpi_host *host, fpi_buffer *room, const fpi_snapshot *snapshot,
                             fpi_findings *findings, fpi_error *error);

/* A print that is there twice keeps its better score. */
fpi_status fpi_findings_fold(const fpi_host *host, fpi_buffer *room, fpi_findings *findings,
                             fpi_error *error);

#endif
