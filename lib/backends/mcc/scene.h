#ifndef FPI_MCC_SCENE_H
#define FPI_MCC_SCENE_H

#include "fpindex_backend.h"

/* The minutiae that a print's cylinders are made from. */
typedef struct fpi_scene {
    uint32_t count, hull_count;
    fpi_point points[FPI_MAX_MINUTIAE];
    float x[FPI_MAX_MINUTIAE], y[FPI_MAX_MINUTIAE];
    uint16_t ranks[FPI_MAX_MINUTIAE]; /* how many are of better quality; 0 if that is unknown */
    uint16_t hull[FPI_MAX_MINUTIAE];
} fpi_scene;

/* Keeps the `most` best minutiae and all that tie with them, if of `least_quality` or unknown. */
void fpi_scene_init(fpi_scene *scene, const fpi_print_view *print, uint32_t most,
                    uint32_t least_quality);

/* Finds the corners of the convex hull, which may be one or two. */
void fpi_scene_wrap(fpi_scene *scene);

#endif
