#ifndef FPI_SEARCH_QUERY_H
#define FPI_SEARCH_QUERY_H

#include "index/snapshot.h"

/* Keeps a query that has not searched yet to one thread, for batches that share out the probes. */
void fpi_query_use_one_worker(fpi_query *query);

fpi_status fpi_query_run(fpi_query *query, const fpi_snapshot *snapshot, fpi_results **results,
                         fpi_error *error);

#endif
