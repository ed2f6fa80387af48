/* From one probe to its results: the search, the caller's rescoring, and the rates. */
#ifndef FPI_SEARCH_ANSWER_H
#define FPI_SEARCH_ANSWER_H

#include "search/results.h"

/* Of a backend with final scores, so many of the best candidates get a rate. */
enum { FPI_RATED_CANDIDATES = 100 };

/* The finder is aimed at print `number` of `probes`. */
fpi_status fpi_answer(fpi_finder *finder, const fpi_session *session, const fpi_prints *probes,
                      size_t number, fpi_results **results, fpi_error *error);

fpi_assessment fpi_assess_candidate(const fpi_session *session, const fpi_candidate *candidate);

#endif
