#ifndef FPI_PRINT_PRINTS_H
#define FPI_PRINT_PRINTS_H

#include "fpindex_backend.h"

/* Print `number`, which must exist, searchable or not. Valid until the list changes. */
fpi_print_view fpi_prints_view(const fpi_prints *prints, size_t number);

#endif
