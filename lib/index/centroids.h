#ifndef FPI_INDEX_CENTROIDS_H
#define FPI_INDEX_CENTROIDS_H

#include "index/sections.h"

fpi_centroids *fpi_centroids_retain(fpi_centroids *centroids);
fpi_context *fpi_centroids_context(const fpi_centroids *centroids);
const fpi_backend *fpi_centroids_table(const fpi_centroids *centroids);
const void *fpi_centroids_model(const fpi_centroids *centroids);

/* The same backend and the same model, byte for byte. Quick for the same handle. */
bool fpi_centroids_equal(const fpi_centroids *a, const fpi_centroids *b);

/* Trains `backend` with the settings of `options`, within the budget of `host`. */
fpi_status fpi_centroids_learn(fpi_context *context, const fpi_host *host,
                               const fpi_backend *backend, const fpi_options *options,
                               const fpi_print_source *sample, fpi_centroids **centroids,
                               fpi_error *error);

/* Refuses options that name another backend, profile or setting than `centroids` have. */
fpi_status fpi_centroids_check_options(const fpi_centroids *centroids, const fpi_options *options,
                                       fpi_error *error);

/* The label and the model that begin both kinds of file. */
fpi_status fpi_centroids_write(const fpi_centroids *centroids, fpi_output *output,
                               fpi_error *error);

/* Gives `known`, which may be NULL, again if the file holds the same. */
fpi_status fpi_centroids_read(fpi_context *context, fpi_cursor *cursor, fpi_centroids *known,
                              fpi_centroids **centroids, fpi_error *error);

/* What writes sections into each segment: the backend, then the verifier unless scores are final.
 */
typedef struct fpi_parts {
    uint32_t count;
    const fpi_backend *tables[FPI_MAX_PARTS];
    const void *models[FPI_MAX_PARTS];
} fpi_parts;

fpi_parts fpi_centroids_parts(const fpi_centroids *centroids);

/* Only the verifier can score a print that is in no segment. */
static inline bool fpi_parts_allow_tail(const fpi_parts *parts) {
    return parts->count > FPI_VERIFIER_PART;
}

#endif
