/* A print's triplets and their two keys. */
#ifndef FPI_TRIPLET_PAPER_TRIPLETS_H
#define FPI_TRIPLET_PAPER_TRIPLETS_H

#include "backends/triplet/paper/model.h"
#include "core/buffer.h"

enum {
    FPI_PRIMARY_KEYS = 1 << 16,
    /* Of one key in one print. Without a limit, two lattices would match in millions of ways. */
    FPI_MOST_REPEATS = 16
};

/* A secondary key: three ridge counts from bit 0, three sectors above, and then a flag. */
enum {
    FPI_RIDGE_BITS = 6,
    FPI_RIDGES_UNKNOWN = (1 << FPI_RIDGE_BITS) - 1,
    FPI_SECTOR_SHIFT = 3 * FPI_RIDGE_BITS,
    FPI_SECTORS_KNOWN = 1 << 27,
    FPI_SECONDARY_UNKNOWN = (1 << FPI_SECTOR_SHIFT) - 1
};

typedef struct fpi_triplet {
    uint16_t corners[3]; /* by the length of the opposite side, shortest first */
    uint16_t key;
    uint16_t direction;  /* of the longest side */
    uint16_t heights[2]; /* onto the shortest and the longest side, in steps */
    uint32_t secondary;
} fpi_triplet;

typedef struct fpi_triplets {
    const fpi_point *points; /* one for each position, by x and then y */
    const fpi_triplet *triplets;
    uint32_t point_count, count;
    uint32_t triangle_count; /* the size of the expanded set */
} fpi_triplets;

/* Working memory. All zero is a new one. */
typedef struct fpi_extractor {
    fpi_buffer points, sorting, mesh, triplets;
    uint8_t *repeats; /* by key; all zero between calls */
} fpi_extractor;

/* A query gets a triplet for each order that its sides allow. `set` lasts until the next call. */
fpi_status fpi_triplets_extract(const fpi_host *host, const fpi_triplet_model *model,
                                const fpi_print_view *print, bool is_query,
                                fpi_extractor *extractor, fpi_triplets *set, fpi_error *error);
void fpi_extractor_release(const fpi_host *host, fpi_extractor *extractor);

/* False only if a field that both keys know differs. */
static inline bool fpi_secondary_agrees(uint32_t a, uint32_t b, uint32_t ridge_slack) {
    bool agrees = !(a & b & FPI_SECTORS_KNOWN) | !((a ^ b) >> FPI_SECTOR_SHIFT);
    for (int shift = 0; shift < FPI_SECTOR_SHIFT; shift += FPI_RIDGE_BITS) {
        uint32_t in_a = a >> shift & FPI_RIDGES_UNKNOWN, in_b = b >> shift & FPI_RIDGES_UNKNOWN;
        uint32_t larger = FPI_MAX(in_a, in_b);
        agrees &= (larger == FPI_RIDGES_UNKNOWN) | (larger - FPI_MIN(in_a, in_b) <= ridge_slack);
    }
    return agrees;
}

#endif
