/* Which triangles of minutiae stand for a print, and how each is measured. */
#ifndef FPI_TRIPLET_TUNED_TRIANGLES_H
#define FPI_TRIPLET_TUNED_TRIANGLES_H

#include "match/marks.h"

enum {
    FPI_CORNER_MARKS = 128, /* only the best marks are corners */
    FPI_SHORTEST_SIDE = 7,
    FPI_LONGEST_SIDE = 127,
    FPI_MOST_TRIANGLES = 1024, /* that a print enrols */
    FPI_MOST_QUERY_TRIANGLES = 2048,
    FPI_TRIANGLE_POOL = 2 * FPI_MOST_QUERY_TRIANGLES + 2 * FPI_CORNER_MARKS,
    FPI_SHAPES_AT_ONCE = 128
};

/* Three places among the marks and then a cost, a byte each. */
typedef uint32_t fpi_corners;

static inline uint32_t fpi_corner(fpi_corners corners, int which) {
    return corners >> 8 * which & UINT8_MAX;
}

typedef struct fpi_triangles {
    fpi_marks_scratch preparing;
    fpi_marks marks;
    uint8_t sides[FPI_CORNER_MARKS][FPI_CORNER_MARKS];
    uint32_t packed[FPI_CORNER_MARKS];
    fpi_corners pool[FPI_TRIANGLE_POOL];
} fpi_triangles;

enum { FPI_BASE, FPI_APEX_ALONG, FPI_APEX_ACROSS, FPI_FIRST_ANGLE, FPI_MEASURES = 6 };

/*
 * Triangles seen from their bases, which run from the first corner to the second. Lengths are half
 * pixels, with the apex measured from the base's centre, and angles are 256 to the turn.
 */
typedef struct fpi_shapes {
    int32_t measures[FPI_MEASURES][FPI_SHAPES_AT_ONCE];
    int32_t direction[FPI_SHAPES_AT_ONCE];                /* of the base */
    int32_t x[FPI_SHAPES_AT_ONCE], y[FPI_SHAPES_AT_ONCE]; /* the centre, in pixels */
} fpi_shapes;

typedef struct fpi_triangles_kernels {
    /*
     * Puts the `most` cheapest triangles of `marks` at the start of the pool. Small ones with
     * trusted, uncrowded corners are cheap: they are the likeliest to be met again, and not by
     * chance.
     */
    uint32_t (*choose)(fpi_triangles *triangles, uint32_t most);
    /* Reorders corners so that the base is the longest side and the apex lies to its left. */
    void (*stand)(const fpi_triangles *triangles, fpi_corners *corners, uint32_t count);
    /* Up to FPI_SHAPES_AT_ONCE. Both calls touch `corners` up to the next multiple of 16. */
    void (*measure)(const fpi_triangles *triangles, const fpi_corners *corners, uint32_t count,
                    fpi_shapes *shapes);
} fpi_triangles_kernels;

FPI_DECLARE_KERNELS(fpi_triangles);

#endif
