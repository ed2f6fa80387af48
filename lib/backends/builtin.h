#ifndef FPI_BACKENDS_BUILTIN_H
#define FPI_BACKENDS_BUILTIN_H

#include "fpindex_backend.h"

extern const fpi_backend fpi_mcc_paper_backend, fpi_mcc_tuned_backend;
extern const fpi_backend fpi_triplet_paper_backend, fpi_triplet_tuned_backend;

/* The first is the default. The list ends with NULL. */
extern const fpi_backend *const fpi_builtin_backends[];

#endif
