/* The triplet paper as doc/triplet-hash.md reads it, in the plainest code and with no index. */
#ifndef TESTS_TRIPLET_REFERENCE_H
#define TESTS_TRIPLET_REFERENCE_H

#include "harness.h"

enum { REFERENCE_UNKNOWN = -1 };

typedef struct reference_triplet {
    int corners[3], key;
    int heights[2], ridges[3], sectors[3];
} reference_triplet;

typedef struct reference_print {
    fpi_point *points;
    int (*triangles)[3]; /* in rising order, each and all */
    reference_triplet *triplets;
    int point_count, triangle_count, count;
} reference_print;

/* True if the corners, in rising order, are a triangle in the triangulation of the `chosen`. */
bool reference_is_delaunay(const reference_print *print, const int corners[3], const bool *chosen);

reference_print reference_extract(const fpi_triplet_model *model, fpi_print_view print,
                                  bool is_query);

/* Adds the number of virtual edges to `merges`. */
double reference_score(const fpi_triplet_model *model, const reference_print *query,
                       const reference_print *print, test_probe probe, int *merges);

#endif
