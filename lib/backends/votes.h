/*
 * The vote box. A vote says that a point of the query lies at a place in a print, under some
 * rotation. A print scores the largest sum of its votes that agree on the pose, which is the hint.
 */
#ifndef FPI_BACKENDS_VOTES_H
#define FPI_BACKENDS_VOTES_H

#include "core/buffer.h"

enum {
    FPI_VOTE_PRINT_BITS = 18,
    FPI_VOTE_SEGMENT_PRINTS = 1 << FPI_VOTE_PRINT_BITS,
    FPI_VOTE_REACH = 512, /* places lie less than this from the print's middle, in x and in y */
    FPI_VOTE_STEP = 8
};

static inline bool fpi_vote_reaches(int x, int y) {
    return x >= -FPI_VOTE_REACH && x < FPI_VOTE_REACH && y >= -FPI_VOTE_REACH && y < FPI_VOTE_REACH;
}

/* A print's number in its segment and a point measured from its middle, as postings keep them. */
static inline uint32_t fpi_vote_place(uint32_t print, int x, int y) {
    return print | (uint32_t)(x + FPI_VOTE_REACH) / FPI_VOTE_STEP << FPI_VOTE_PRINT_BITS |
           (uint32_t)(y + FPI_VOTE_REACH) / FPI_VOTE_STEP << (FPI_VOTE_PRINT_BITS + 7);
}

/* `rotation` is the print's angle less the query's, 256 to the turn. */
static inline uint32_t fpi_vote_mark(uint8_t rotation, uint8_t weight) {
    return (uint32_t)weight << 8 | rotation;
}

typedef struct fpi_vote_box fpi_vote_box;
typedef struct fpi_ballot fpi_ballot;

/*
 * Casts `count` votes for the query's point (x, y), measured from its middle. Both arrays may be
 * read up to 64 bytes past their end. Places need no checking. Large batches are quicker.
 */
void fpi_votes_cast(fpi_ballot *ballot, int x, int y, const uint32_t *places, const uint32_t *marks,
                    size_t count);

typedef struct fpi_poll {
    /* A voter is one feature of the query, such as a cylinder or a triplet. */
    size_t voter_count;
    /* Casts the votes of voters `first` to `end` - 1, in order. It runs inside a task. */
    void (*vote)(void *argument, const fpi_segment *segment, size_t first, size_t end,
                 fpi_ballot *ballot, uint32_t worker);
    void *argument;
    /* Votes agree within so many pixels (where the query's middle lands) and degrees. */
    int shift_tolerance, turn_tolerance;
    double nats_per_weight; /* turns a sum of weights into a hit's score; sums tie above 510 */
} fpi_poll;

/* Does the work of fpi_backend.search. `*kept` starts as NULL and serves the next query. */
fpi_status fpi_votes_collect(const fpi_host *host, fpi_vote_box **kept, const fpi_poll *poll,
                             const fpi_gallery *gallery, uint32_t wanted, const fpi_hit **hits,
                             size_t *hit_count, fpi_error *error);

void fpi_votes_release(const fpi_host *host, fpi_vote_box *box);

#endif
