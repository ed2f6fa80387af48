/*
 * Grows a match from a pose. The skin's distortion is a Gaussian process: each pair tightens the
 * prediction for the query's other minutiae, and the best predicted one is looked for next.
 *
 * Each step waits for the one before, so several matches grow side by side to keep the core busy.
 */
#ifndef FPI_MATCH_GROWTH_H
#define FPI_MATCH_GROWTH_H

#include "core/buffer.h"
#include "match/marks.h"
#include "print/geometry.h"

enum {
    FPI_MOST_PAIRS = 128,
    FPI_MOST_GROWTHS = 12,
    /* So many of the query's best marks, and so many pairs, show whether a pose is right. */
    FPI_TRIAL_MARKS = 64,
    FPI_TRIAL_PAIRS = 32
};

/* The query's marks in the form that every growth starts from. */
typedef struct fpi_sprout {
    const fpi_marks *marks;
    _Alignas(64) float x[FPI_MOST_MARKS];
    float y[FPI_MOST_MARKS];
    float reluctance[FPI_MOST_MARKS]; /* doubtful marks are visited later */
    float cosine[FPI_MOST_MARKS], sine[FPI_MOST_MARKS];
    float found[FPI_MOST_MARKS], missed[FPI_MOST_MARKS]; /* log chances */
} fpi_sprout;

/* The query's point lies on the print's point, both in pixels from their middles. */
typedef struct fpi_pose {
    const fpi_sprout *query;
    const fpi_marks *print;
    float query_x, query_y, print_x, print_y;
    uint16_t rotation;
    float turn_precision; /* of the rotation, in radians^-2 */
} fpi_pose;

typedef struct fpi_pair {
    uint16_t query, print; /* places among the marks */
    float evidence;        /* what it added to the score */
    float variance;        /* of the prediction that it met */
} fpi_pair;

/* A query mark is predicted at `base` plus the turned `lever`, with this variance. */
typedef struct fpi_predictions {
    float *base_x, *base_y, *lever_x, *lever_y, *variance;
    float *from_pose; /* the semivariance to the pose's point */
    int32_t *queue;
} fpi_predictions;

typedef struct fpi_growth {
    const fpi_sprout *query;
    const fpi_marks *print;
    float score, best;   /* the log odds now, and the best that they have been */
    uint32_t mark_count; /* of the query, as far as they are used */
    uint32_t visited, pair_count;
    uint16_t rotation;
    float cosine, sine;
    float turn_x, turn_y; /* all that speaks for the rotation, as a vector */
    float turn_variance;
    fpi_predictions of;
    float *factor; /* Cholesky, a row for each pair */
    fpi_pair pairs[FPI_MOST_PAIRS];
    _Alignas(64) uint16_t handicap[FPI_MOST_MARKS],
        costs[FPI_MOST_MARKS]; /* of the print's marks */
} fpi_growth;

/* The growths' rows are packed to the query's size, so that all of them fit the cache. */
typedef struct fpi_grove {
    fpi_growth growths[FPI_MOST_GROWTHS];
    _Alignas(64) float predictions[FPI_MOST_GROWTHS * 6 * FPI_TRIAL_MARKS];
    int32_t queues[FPI_MOST_GROWTHS * FPI_TRIAL_MARKS];
    float factors[FPI_MOST_PAIRS * FPI_MOST_MARKS];
} fpi_grove;

_Static_assert(FPI_MOST_MARKS <= FPI_MOST_GROWTHS * FPI_TRIAL_MARKS &&
                   FPI_MOST_GROWTHS * (FPI_TRIAL_PAIRS + 1) * FPI_TRIAL_MARKS <=
                       FPI_MOST_PAIRS * FPI_MOST_MARKS,
               "a grove has room for all of its trials, or for one full growth");

/* A growth stops on falling `patience` below its best. */
typedef struct fpi_growth_kernels {
    void (*sprout)(const fpi_marks *marks, fpi_sprout *sprout);
    /* Grows a match from each pose, within the limits of a trial. */
    void (*try_poses)(const fpi_pose *poses, uint32_t count, float patience, fpi_grove *grove);
    /* Grows one match over all of the marks, as the grove's first. */
    void (*grow_fully)(fpi_pose pose, float patience, fpi_grove *grove);
} fpi_growth_kernels;

FPI_DECLARE_KERNELS(fpi_growth);

#endif
