/* Finds likely pairs with no hint, by comparing the nearest neighbours of each two marks. */
#ifndef FPI_MATCH_SEEDS_H
#define FPI_MATCH_SEEDS_H

#include "match/marks.h"

enum { FPI_MOST_STARS = 128, FPI_MOST_RAYS = 10, FPI_MOST_SEEDS = 16 };

/* A ray leads to a neighbour. Lengths are half pixels, and angles 256 to the turn. */
typedef struct fpi_stars {
    _Alignas(64) uint8_t angle[FPI_MOST_STARS];
    struct {
        uint8_t length[FPI_MOST_STARS];
        uint8_t bearing[FPI_MOST_STARS]; /* from the mark's own direction */
        uint8_t heading[FPI_MOST_STARS]; /* the neighbour's direction, from the ray's */
    } rays[FPI_MOST_RAYS];
    uint32_t count, ray_count;
} fpi_stars;

typedef struct fpi_seed {
    uint16_t query, print;
} fpi_seed;

typedef struct fpi_seeds_kernels {
    /* Describes the first `count` marks by the nearest `ray_count` others among them. */
    void (*describe)(const fpi_marks *marks, uint32_t count, uint32_t ray_count, fpi_stars *stars);
    /* Lists up to `most` seeds, best first, that turn by at most `rotation` angle units. */
    uint32_t (*find)(const fpi_stars *query, const fpi_stars *print, int rotation, uint32_t most,
                     fpi_seed *seeds);
} fpi_seeds_kernels;

FPI_DECLARE_KERNELS(fpi_seeds);

#endif
