#ifndef FPI_TRIPLET_TUNED_BUILD_H
#define FPI_TRIPLET_TUNED_BUILD_H

#include "fpindex_backend.h"

size_t fpi_tuned_triplet_cost(const void *model, const fpi_print_view *print);
fpi_status fpi_tuned_triplet_build(const fpi_host *host, const void *model,
                                   const fpi_print_source *prints, fpi_sink *sink,
                                   fpi_error *error);

#endif
