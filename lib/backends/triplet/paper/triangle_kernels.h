/* The arithmetic of triangles, a batch at a time: their keys, and how well two of them agree. */
#ifndef FPI_TRIPLET_PAPER_TRIANGLE_KERNELS_H
#define FPI_TRIPLET_PAPER_TRIANGLE_KERNELS_H

#include "backends/triplet/paper/model.h"
#include "simd/level.h"

#include <string.h>

/* Kernels read and write whole vectors, so `count` rounded up to FPI_TRIANGLE_LANES. */
enum { FPI_TRIANGLE_LANES = 16, FPI_TRIANGLE_BATCH = 4 * FPI_TRIANGLE_LANES };

/* A tuple is a segment pair's weight, above the bin of the turn from one segment to the other. */
enum { FPI_TURN_BITS = 5, FPI_TURN_BINS = 1 << FPI_TURN_BITS, FPI_FULL_WEIGHT = 65535 };

/* x in the low half and y in the high one. */
static inline uint32_t fpi_position(const fpi_point *point) {
    uint32_t position;
    memcpy(&position, point, sizeof position);
    return position;
}

/* One corner of each triangle. */
typedef struct fpi_corners {
    uint32_t positions[FPI_TRIANGLE_BATCH], angles[FPI_TRIANGLE_BATCH];
} fpi_corners;

typedef struct fpi_triangle_features {
    uint32_t keys[FPI_TRIANGLE_BATCH];
    uint32_t directions[FPI_TRIANGLE_BATCH]; /* from corner 0 to corner 1: the longest side */
    int32_t heights[2][FPI_TRIANGLE_BATCH];
} fpi_triangle_features;

/* One end of each pair of segments. */
typedef struct fpi_segment_ends {
    uint32_t in_query[FPI_TRIANGLE_BATCH], in_print[FPI_TRIANGLE_BATCH]; /* positions */
    int32_t turns[FPI_TRIANGLE_BATCH]; /* the print's minutia angle less the query's */
} fpi_segment_ends;

static inline void fpi_segment_ends_set(fpi_segment_ends *ends, size_t lane,
                                        const fpi_point *in_query, const fpi_point *in_print) {
    ends->in_query[lane] = fpi_position(in_query);
    ends->in_print[lane] = fpi_position(in_print);
    ends->turns[lane] = in_print->angle - in_query->angle;
}

typedef struct fpi_triangle_kernels {
    void (*describe)(const fpi_triplet_model *model, const fpi_corners corners[3], size_t count,
                     fpi_triangle_features *features);
    void (*compare)(const fpi_triplet_model *model, const fpi_segment_ends *from,
                    const fpi_segment_ends *to, size_t count, uint32_t *tuples);
} fpi_triangle_kernels;

FPI_DECLARE_KERNELS(fpi_triangle);

#endif
