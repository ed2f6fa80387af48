/* Which triangles of minutiae stand for a print, and how each is measured. */
#ifndef FPI_TRIPLET_TUNED_TRIANGLES_H
#define FPI_TRIPLET_TUNED_TRIANGLES_H

#include "match/marks.h"

enum {
    FPI_CORNER_MARKS = 128, /* only the best marks are corners */
    FPI_SHORTEST_SIDE = 8,
    FPI_LONGEST_SIDE = 111,
    FPI_TRIANGLE_POOL = 16384
};

typedef struct fpi_corners {
    uint8_t marks[3];
    uint8_t cost; /* the lower, the likelier to be met again and the less so by chance */
} fpi_corners;

typedef struct fpi_triangle_scratch {
    fpi_marks_scratch preparing;
    fpi_marks marks;
    uint8_t sides[FPI_CORNER_MARKS][FPI_CORNER_MARKS];
    fpi_corners pool[FPI_TRIANGLE_POOL + 64];
} fpi_triangle_scratch;

/* Puts up to `most` triangles of `scratch->marks` at the start of the pool. */
uint32_t fpi_choose_triangles(fpi_triangle_scratch *scratch, uint32_t most, bool enrolling);

enum { FPI_BASE, FPI_APEX_ALONG, FPI_APEX_ACROSS, FPI_FIRST_ANGLE, FPI_MEASURES = 6 };

/*
 * A triangle seen from its base, which runs from the first corner to the second. Lengths are half
 * pixels, with the apex measured from the base's centre, and angles are 256 to the turn.
 */
typedef struct fpi_shape {
    int measures[FPI_MEASURES];
    uint8_t direction; /* of the base */
    int x, y;          /* the centre, in pixels from the print's middle */
} fpi_shape;

fpi_shape fpi_measure_triangle(const fpi_marks *marks, int first, int second, int apex);

#endif
