/* Lists are cut by score, with all ties kept, so that the order of the prints never matters. */
#ifndef FPI_SEARCH_SHORTLIST_H
#define FPI_SEARCH_SHORTLIST_H

#include "fpindex_backend.h"

/* The score of the last of the best `wanted` hits. `scratch` holds `count` keys. */
double fpi_shortlist_threshold(const fpi_hit *hits, size_t count, size_t wanted, uint64_t *scratch);

#endif
