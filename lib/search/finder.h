/* One probe and the working memory to search for it. One thread at a time. */
#ifndef FPI_SEARCH_FINDER_H
#define FPI_SEARCH_FINDER_H

#include "match/comparer.h"
#include "search/findings.h"
#include "search/session.h"

fpi_status fpi_finder_create(fpi_context *context, uint32_t workers, fpi_finder **finder,
                             fpi_error *error);
void fpi_finder_release(fpi_finder *finder);

/* For the calls that follow. */
void fpi_finder_set_control(fpi_finder *finder, fpi_control control);
const fpi_host *fpi_finder_host(const fpi_finder *finder);

/* Borrows print `number`, which must exist. FPI_ERROR_UNSEARCHABLE gives just the reason. */
fpi_status fpi_finder_aim(fpi_finder *finder, const fpi_prints *prints, size_t number,
                          const fpi_options *options, fpi_error *error);

typedef struct fpi_request {
    uint32_t wanted;   /* more may come */
    uint32_t verified; /* of a backend with final scores, so many of the best are compared too */
    bool shortlist;
    fpi_sieve sieve;
} fpi_request;

fpi_status fpi_finder_search(fpi_finder *finder, const fpi_session *session, fpi_request request,
                             fpi_findings *findings, fpi_error *error);

/* Compares the probe with each of the `candidates` that has not been, and leaves their `score`. */
fpi_status fpi_finder_verify(fpi_finder *finder, const fpi_snapshot *snapshot,
                             fpi_candidate *candidates, size_t count, fpi_error *error);

/* Puts the findings in order again, without those that have no score. */
fpi_status fpi_finder_rank(fpi_finder *finder, const fpi_snapshot *snapshot, fpi_findings *findings,
                           fpi_error *error);

#endif
