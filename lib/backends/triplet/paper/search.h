/* The query's part of the backend table. */
#ifndef FPI_TRIPLET_PAPER_SEARCH_H
#define FPI_TRIPLET_PAPER_SEARCH_H

#include "fpindex_backend.h"

fpi_status fpi_triplet_query_prepare(const fpi_host *host, const void *model,
                                     const fpi_probe *probe, void **query, fpi_error *error);
fpi_status fpi_triplet_query_search(const fpi_host *host, const void *model, void *query,
                                    const fpi_gallery *gallery, uint32_t wanted,
                                    const fpi_hit **hits, size_t *hit_count, fpi_error *error);
void fpi_triplet_query_release(const fpi_host *host, void *query);

#endif
