/*
 * The sections. Each measure of a triangle falls in a bin of 16 units. The three length bins make a
 * form, the three angle bins a cell of that form, and a posting keeps the rest.
 */
#ifndef FPI_TRIPLET_TUNED_LAYOUT_H
#define FPI_TRIPLET_TUNED_LAYOUT_H

#include "backends/triplet/tuned/triangles.h"
#include "core/buffer.h"

/* Only the rows and cells that have postings are listed, so a small segment is small. */
enum {
    FPI_POSTINGS,    /* for each form, its postings' words and then their details */
    FPI_FORM_STARTS, /* an fpi_form for each form and for the end */
    FPI_ROWS,        /* fpi_row */
    FPI_CELL_STARTS, /* for each cell and the end, a posting number and perhaps sector starts */
    FPI_TUNED_SECTIONS
};

enum {
    FPI_BIN = 16,
    FPI_BASE_BINS = 16,
    FPI_FORMS = 1560,
    FPI_FORM_CELLS = 4096,
    FPI_ROW_CELLS = 64,
    FPI_SECTORS = 13,          /* of the base's direction, by which a cell's postings are ordered */
    FPI_SECTORED_PRINTS = 8192 /* from this size on, a segment records where sectors start */
};

typedef struct fpi_form {
    uint64_t rows; /* a bit for each that is listed */
    uint32_t first_row, first_posting;
} fpi_form;

typedef struct __attribute__((packed)) fpi_row {
    uint64_t cells; /* a bit for each that is listed */
    uint32_t first_cell;
} fpi_row;

typedef struct fpi_sectored_cell {
    uint32_t start;
    uint8_t sectors[FPI_SECTORS - 1]; /* starts, in 256ths of the cell's postings, rounded down */
} fpi_sectored_cell;

static inline size_t fpi_cell_size(uint32_t print_count) {
    return print_count >= FPI_SECTORED_PRINTS ? sizeof(fpi_sectored_cell) : sizeof(uint32_t);
}

/* The form of these bins, or -1 if no triangle with its longest side as base has them. */
static inline int fpi_form_of(int base, int along, int across) {
    int half_width = base / 2 + 1;
    if (base < 0 || base >= FPI_BASE_BINS || along < -half_width || along >= half_width ||
        across < 0 || across > base)
        return -1;
    static const uint16_t firsts[FPI_BASE_BINS] = {0,   2,   6,   18,  34,  64,  100,  156,
                                                   220, 310, 410, 542, 686, 868, 1064, 1304};
    return firsts[base] + across * 2 * half_width + along + half_width;
}

/*
 * A posting is a word and a detail. The word holds the print (18 bits), the centre's x and y
 * (6 bits each) and the top 2 bits of the base's direction. The detail holds where in its bin each
 * measure lies, in quarters (2 bits each), and then the direction's next 4 bits.
 */
enum { FPI_POSTING_BYTES = sizeof(uint32_t) + sizeof(uint16_t) };

/* A centre is kept in fine steps near the print's middle, and in coarse ones beyond. */
enum { FPI_FINE_STEP = 9, FPI_FINE_STEPS = 24, FPI_COARSE_STEP = 27, FPI_CENTRE_REACH = 432 };

static inline uint32_t fpi_centre_code(int pixels) {
    int sign = pixels >> 31, size = pixels ^ sign,
        fine = FPI_MIN(size, FPI_FINE_STEP * FPI_FINE_STEPS);
    return (uint32_t)(32 + ((fine / FPI_FINE_STEP + (size - fine) / FPI_COARSE_STEP) ^ sign));
}

static inline uint32_t fpi_sector_of(uint32_t direction) {
    return direction / 4 * FPI_SECTORS / 64;
}

/* A posting while a segment is built. */
typedef struct fpi_keyed_posting {
    uint32_t word;
    uint16_t detail;
    uint16_t key; /* the cell, then the sector */
} fpi_keyed_posting;

static inline fpi_keyed_posting fpi_key_posting(uint32_t word, uint16_t detail, uint32_t cell) {
    uint32_t direction = word >> 30 << 6 | (uint32_t)detail >> 12 << 2;
    return (fpi_keyed_posting){word, detail,
                               (uint16_t)(cell * FPI_SECTORS + fpi_sector_of(direction))};
}

#endif
