#ifndef FPI_BACKENDS_VOTES_KERNEL_H
#define FPI_BACKENDS_VOTES_KERNEL_H

#include "simd/level.h"

enum {
    FPI_BIN_PRINT_BITS = 11, /* so that one bin's votes fit the first cache */
    FPI_BIN_PRINTS = 1 << FPI_BIN_PRINT_BITS,
    FPI_VOTE_WINDOW = 63, /* a vote meets this many others on each side, which bounds the work */
    FPI_VOTE_PADDING = 128
};

/* A vote as a pose, in 8 bytes. */
typedef union fpi_vote {
    uint64_t bits;
    struct {
        /* From bit 0: the print within its bin; then x and y, 10 bits each, of where the query's
         * middle lands, in units of 2 pixels. */
        uint32_t landing;
        uint8_t rotation, weight;
        int8_t pivot_x, pivot_y; /* the query's point, in units of 8 pixels */
    };
} fpi_vote;

enum { FPI_LANDING_X_SHIFT = 12, FPI_LANDING_Y_SHIFT = 22, FPI_PIVOT_STEP = 8 };

/* One bin's votes in order of print, padded on both sides. x, y and rotation fill their lanes. */
typedef struct fpi_vote_columns {
    uint16_t *print, *x, *y, *rotation, *weight;
    /* Over each vote and those that agree with it: the sum of the weights, and the mean pose. */
    uint16_t *support, *mean_x, *mean_y, *mean_rotation;
} fpi_vote_columns;

enum { FPI_VOTE_COLUMNS = sizeof(fpi_vote_columns) / sizeof(uint16_t *) };

typedef struct fpi_votes_kernels {
    void (*land)(int x, int y, const uint32_t *places, const uint32_t *marks, size_t count,
                 uint32_t *landings);
    void (*tally)(const fpi_vote *votes, size_t count, int shift_tolerance, int turn_tolerance,
                  const fpi_vote_columns *columns);
} fpi_votes_kernels;

FPI_DECLARE_KERNELS(fpi_votes);

#endif
