#ifndef FPI_INDEX_CENTROIDS_H
#define FPI_INDEX_CENTROIDS_H

#include "fpindex_backend.h"

#include <stdbool.h>

fpi_centroids *fpi_centroids_retain(fpi_centroids *centroids);
const fpi_backend *fpi_centroids_table(const fpi_centroids *centroids);
const void *fpi_centroids_model(const fpi_centroids *centroids);

/* The same backend and the same model, byte for byte. Quick for the same handle. */
bool fpi_centroids_equal(const fpi_centroids *a, const fpi_centroids *b);

#endif
