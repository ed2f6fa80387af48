#ifndef FPI_SEARCH_RESULTS_H
#define FPI_SEARCH_RESULTS_H

#include "match/rates.h"
#include "search/finder.h"

#define FPI_NO_SLOT UINT32_MAX

/* The answer to a search that could not run. */
fpi_status fpi_results_unsearchable(fpi_context *context, const char *reason, fpi_results **results,
                                    fpi_error *error);

/*
 * Starts an answer with room for `most` candidates, for `probe_count` of `probes` from `first` on.
 * It may set `results` even on failure, and they must then be released.
 */
fpi_status fpi_results_create(const fpi_session *session, const fpi_prints *probes, size_t first,
                              size_t probe_count, size_t most, fpi_statistics statistics,
                              fpi_results **results, fpi_error *error);

/* Checks the print's record and ranks it next. `partners` has a slot or none for each probe. */
fpi_status fpi_results_append(fpi_results *results, uint32_t slot, double score,
                              fpi_assessment assessment, const uint32_t *partners,
                              fpi_error *error);

#endif
