/* A print as the verifier sees it: its most trustworthy minutiae first, in columns. */
#ifndef FPI_MATCH_MARKS_H
#define FPI_MATCH_MARKS_H

#include "simd/level.h"

#include <stdbool.h>

enum {
    FPI_MOST_MARKS = 256,
    FPI_MARK_UNIT = 16,    /* coordinates are in these parts of a pixel, from the print's middle */
    FPI_MARK_REACH = 1023, /* minutiae further from the middle, in x or y, are left out */
    FPI_NAT = 32,          /* evidence is in these parts of a natural logarithm */
    FPI_FULL_TRUST = 255,
    FPI_MINUTIA_ROOM = 2048 /* FPI_MAX_MINUTIAE in whole vectors */
};

/* A print this small has as little evidence to spare as a latent, and is searched as widely. */
enum { FPI_PARTIAL_MINUTIAE = 32 };

static inline bool fpi_is_partial(const fpi_probe *probe) {
    return probe->latent || probe->print->minutia_count <= FPI_PARTIAL_MINUTIAE;
}

/* Columns are defined up to the next multiple of 64. */
typedef struct fpi_marks {
    _Alignas(64) int16_t x[FPI_MOST_MARKS];
    int16_t y[FPI_MOST_MARKS];
    uint16_t angle[FPI_MOST_MARKS];
    int16_t trust[FPI_MOST_MARKS];    /* the chance that another impression shows it too */
    int16_t crowding[FPI_MOST_MARKS]; /* how much of a pair with it is luck, from 0 up */
    uint32_t count;
    bool latent;
} fpi_marks;

enum { FPI_BAND_HEIGHT = 16 * FPI_MARK_UNIT, FPI_BANDS = 128 };

/* Points in bands from top to bottom, so that the neighbours of any few lie in one stretch. */
typedef struct fpi_field {
    _Alignas(64) int16_t x[FPI_MINUTIA_ROOM];
    int16_t y[FPI_MINUTIA_ROOM];
    uint16_t angle[FPI_MINUTIA_ROOM];
    uint16_t origin[FPI_MINUTIA_ROOM]; /* the place that it came from */
    uint16_t band_starts[FPI_BANDS + 1];
    uint32_t count;
} fpi_field;

/* Sums over the minutiae around each point, with weights that fall from 255 to 0 with distance. */
typedef struct fpi_surroundings {
    _Alignas(64) int16_t wide[FPI_MINUTIA_ROOM];                /* the weights */
    int16_t valued[FPI_MINUTIA_ROOM];                           /* times the minutiae's values */
    int16_t pull_x[FPI_MINUTIA_ROOM], pull_y[FPI_MINUTIA_ROOM]; /* times their offsets */
    int16_t near[FPI_MINUTIA_ROOM];                             /* steeper weights */
    int16_t bend[FPI_MINUTIA_ROOM];    /* those, times the turn of the ridges */
    int16_t nearest[FPI_MINUTIA_ROOM]; /* the least squared distance */
} fpi_surroundings;

enum { FPI_TRUST_INPUTS = 11 };

typedef struct fpi_marks_scratch {
    fpi_field field;
    int16_t quality[FPI_MINUTIA_ROOM], rank[FPI_MINUTIA_ROOM];
    fpi_surroundings around;
    int32_t trust[FPI_MINUTIA_ROOM], crowding[FPI_MINUTIA_ROOM], order[FPI_MINUTIA_ROOM];
    /* If not NULL, receives the trust network's inputs, a row of FPI_MINUTIA_ROOM each. */
    float *inputs;
} fpi_marks_scratch;

typedef struct fpi_marks_kernels {
    void (*prepare)(const fpi_print_view *print, bool latent, fpi_marks_scratch *scratch,
                    fpi_marks *marks);
} fpi_marks_kernels;

FPI_DECLARE_KERNELS(fpi_marks);

#endif
