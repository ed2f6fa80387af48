/* How many prints reach each of the verifier's checks. */
#ifndef FPI_SEARCH_PLAN_H
#define FPI_SEARCH_PLAN_H

#include "fpindex_backend.h"

#include <stdbool.h>

typedef struct fpi_search_plan {
    uint32_t checked, followed, compared;
    bool compares_all; /* and needs no shortlist */
    bool all_at_need;  /* comparing all is bearable, should the shortlist come up short */
} fpi_search_plan;

/* The `prints` are this `share` of a gallery whose other parts are searched elsewhere. */
fpi_search_plan fpi_plan_search(const fpi_probe *probe, uint32_t effort, uint32_t top,
                                uint32_t backend_flags, uint32_t prints, double share);

#endif
