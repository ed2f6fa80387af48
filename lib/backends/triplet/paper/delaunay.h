/* The expanded Delaunay set of a print's positions, on exact integer predicates. */
#ifndef FPI_TRIPLET_PAPER_DELAUNAY_H
#define FPI_TRIPLET_PAPER_DELAUNAY_H

#include "core/sort.h"
#include "fpindex_backend.h"

/*
 * n points make under 2n triangles and 3n edges. So they have under 6n neighbours in all, and each
 * neighbour adds under two triangles.
 */
enum { FPI_TRIANGLES_PER_POINT = 14 };

/* Corner 0, 1 or 2 of a triangle's key. The numbers rise in that order. */
static inline uint32_t fpi_triangle_corner(uint64_t key, int corner) {
    return (uint16_t)(key >> (32 - 16 * corner));
}

/* The working memory that `count` points need, in bytes. */
size_t fpi_delaunay_memory(size_t count);

/*
 * The `points` are distinct, and sorted by x and then y. A later point counts as outside a circle
 * that it lies on. Returns the triangles, by rising key, in `memory`.
 */
const fpi_keyed *fpi_delaunay_expanded(const fpi_point *points, uint32_t count, void *memory,
                                       size_t *triangle_count);

#endif
