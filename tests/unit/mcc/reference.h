/* The cylinder and the clustering paper's three algorithms, plainly and in double precision. */
#ifndef TESTS_MCC_REFERENCE_H
#define TESTS_MCC_REFERENCE_H

#include "backends/mcc/paper/paper.h"

enum { REFERENCE_CELLS = 208 };

typedef struct reference_preset {
    double radius, space_deviation, direction_deviation, threshold, margin, least_valid;
} reference_preset;

extern const reference_preset REFERENCE_PRESETS[2];

/* Of the cells in the circle, row by row. */
typedef struct reference_cylinder {
    double values[MCC_SECTIONS][REFERENCE_CELLS];
    bool borderline[REFERENCE_CELLS]; /* a neighbour lies right at 3 deviations */
    double outside[REFERENCE_CELLS];  /* the distance to the convex hull */
    int neighbours;
} reference_cylinder;

void reference_encode(reference_preset preset, const fpi_print_view *print, uint32_t centre,
                      reference_cylinder *cylinder);

typedef struct reference_search {
    const fpi_clusters *clusters;
    const fpi_mcc_record *gallery, *query;
    size_t gallery_count, query_count;
    uint32_t print_count;
    double least_valid, most_degrees;
    bool masks, lists_unmatchable;
} reference_search;

/* A print that is in no list scores -1. */
void reference_scores(const reference_search *search, double *scores);

static inline int bit_of(const uint32_t *words, int section, int cell) {
    return (int)(words[section * MCC_SECTION_WORDS + cell / 32] >> cell % 32 & 1);
}

#endif
