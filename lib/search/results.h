#ifndef FPI_SEARCH_RESULTS_H
#define FPI_SEARCH_RESULTS_H

#include "core/buffer.h"
#include "index/snapshot.h"

/* The answer to a search that could not run. */
fpi_status fpi_results_unsearchable(fpi_context *context, fpi_results **results, fpi_error *error);

/* Ranks the best `top` of `hits`, and checks the record of each that it returns. */
fpi_status fpi_results_rank(const fpi_host *host, const fpi_snapshot *snapshot, const fpi_hit *hits,
                            size_t count, size_t top, fpi_buffer *scratch, fpi_context *context,
                            fpi_results **results, fpi_error *error);

#endif
