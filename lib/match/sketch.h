/* A print's best marks in a few cache lines, and the rigid check that reads them. */
#ifndef FPI_MATCH_SKETCH_H
#define FPI_MATCH_SKETCH_H

#include "match/marks.h"

enum {
    FPI_SKETCH_MARKS = 128,
    FPI_SKETCH_REACH = 510,   /* pixels from the middle */
    FPI_SKETCH_CROWDING = 10, /* one step, in FPI_NAT */
    FPI_STENCIL_SIDE = 128
};

/*
 * From the top bit down: y / 2 in 9 signed bits, crowding in 4, trust in 3; x / 2 in 9 signed bits
 * and the angle in 7. Trust is never 0, so 0 marks the unused end.
 */
typedef struct fpi_sketch {
    uint32_t marks[FPI_SKETCH_MARKS];
} fpi_sketch;

/* For each cell of a grid over the query, its two nearest marks: an angle and a cost, each a byte.
 */
typedef struct fpi_stencil {
    _Alignas(64) uint32_t cells[FPI_STENCIL_SIDE * FPI_STENCIL_SIDE];
    float cells_per_pixel;
    int radius;       /* of the query about its middle, in pixels */
    int perfect_gain; /* of a pair, in FPI_NAT */
} fpi_stencil;

static inline void fpi_sketch_prefetch(const fpi_sketch *sketch) {
    for (size_t offset = 0; offset < sizeof *sketch; offset += 64)
        __builtin_prefetch((const char *)sketch + offset);
}

void fpi_sketch_draw(const fpi_marks *marks, fpi_sketch *sketch);

typedef struct fpi_sketch_kernels {
    /* Unpacks the marks that could lie under the query in the hit's pose. */
    void (*read)(const fpi_stencil *stencil, const fpi_sketch *sketch, const fpi_hit *hit,
                 fpi_marks *marks);
    void (*cut_stencil)(const fpi_marks *query, bool seeks_latents, fpi_stencil *stencil);
    /* Scores each sketch under its hit's pose, in FPI_NAT. */
    void (*check)(const fpi_stencil *stencil, const fpi_sketch *const *sketches,
                  const fpi_hit *hits, size_t count, int32_t *scores);
} fpi_sketch_kernels;

FPI_DECLARE_KERNELS(fpi_sketch);

#endif
