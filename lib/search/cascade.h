/* Shortlists prints for one stance of a probe: the backend's votes, then the cheap checks. */
#ifndef FPI_SEARCH_CASCADE_H
#define FPI_SEARCH_CASCADE_H

#include "match/comparer.h"
#include "search/plan.h"
#include "search/selection.h"

typedef struct fpi_cascade fpi_cascade;

typedef struct fpi_lookup {
    const fpi_marked_print *probe;
    uint64_t probe_number; /* changes whenever the probe does, and is never 0 */
    bool mirrored, seeks_latents;
    uint32_t rotation, effort;
} fpi_lookup;

/*
 * Readies the cascade, unless it is ready for the same already. `*kept` starts as NULL.
 * `scratch` has an entry for each worker, and is borrowed until the last run.
 */
fpi_status fpi_cascade_prepare(const fpi_host *host, fpi_cascade **kept, fpi_lookup lookup,
                               fpi_comparer_scratch *scratch, fpi_error *error);

/* They belong to the cascade until its next use. */
typedef struct fpi_shortlist {
    const fpi_hit *hits;
    size_t count;
} fpi_shortlist;

/* The backend's best `wanted` among the selected prints outside the tail. */
fpi_status fpi_cascade_vote(const fpi_host *host, fpi_cascade *cascade,
                            const fpi_selection *selection, uint32_t wanted, fpi_shortlist *list,
                            fpi_error *error);

/* Narrows `list` to the `plan.compared` best, and tells how many it `followed` on the way. */
fpi_status fpi_cascade_check(const fpi_host *host, fpi_cascade *cascade,
                             const fpi_snapshot *snapshot, fpi_search_plan plan,
                             fpi_shortlist *list, size_t *followed, fpi_error *error);

/* Whether its last checks waited for the disk. `cascade` may be NULL. */
bool fpi_cascade_is_cold(const fpi_cascade *cascade);

void fpi_cascade_release(const fpi_host *host, fpi_cascade *cascade);

#endif
