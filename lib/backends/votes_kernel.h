#ifndef FPI_BACKENDS_VOTES_KERNEL_H
#define FPI_BACKENDS_VOTES_KERNEL_H

#include "simd/level.h"

enum {
    FPI_BIN_PRINTS = 2048, /* so that one bin's votes fit the cache */
    FPI_VOTE_PADDING = 128,
    FPI_LANDING_STEP = 4,
    FPI_PIVOT_STEP = 8,
    FPI_SUPPORT_STEP = 2
};

/* Where the query's middle lands, in steps that wrap, with a rotation and a weight. */
typedef union fpi_vote_pose {
    uint32_t bits;
    struct {
        uint8_t x, y, rotation, weight;
    };
} fpi_vote_pose;

typedef union fpi_vote {
    uint64_t bits;
    struct {
        fpi_vote_pose pose;
        uint16_t print;          /* within its bin */
        int8_t pivot_x, pivot_y; /* the query's point */
    };
} fpi_vote;

enum { FPI_VOTE_COLUMNS = 7 };

static inline size_t fpi_tally_scratch_size(size_t count) {
    return FPI_VOTE_COLUMNS * (count + (size_t)2 * FPI_VOTE_PADDING) +
           (FPI_BIN_PRINTS + 1) * sizeof(uint64_t);
}

typedef struct fpi_votes_kernels {
    void (*land)(int x, int y, const uint32_t *places, const uint32_t *marks, size_t count,
                 fpi_vote_pose *poses);
    /*
     * Takes a bin's votes in order of print, with one more to spare. Gives each print's leader: its
     * best supported vote, moved to the mean of those that agree, with their sum for a weight.
     */
    size_t (*tally)(fpi_vote *votes, size_t count, int shift_tolerance, int turn_tolerance,
                    void *scratch, fpi_vote *leaders);
} fpi_votes_kernels;

FPI_DECLARE_KERNELS(fpi_votes);

#endif
