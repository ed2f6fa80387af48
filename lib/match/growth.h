/*
 * Grows a match from a pose. The skin's distortion is a Gaussian process: each pair tightens the
 * prediction for the query's other minutiae, and the best predicted one is looked for next.
 */
#ifndef FPI_MATCH_GROWTH_H
#define FPI_MATCH_GROWTH_H

#include "core/buffer.h"
#include "match/marks.h"
#include "print/geometry.h"

enum { FPI_MOST_PAIRS = 128 };

/* The query's point lies on the print's point, both in pixels from their middles. */
typedef struct fpi_pose {
    float query_x, query_y, print_x, print_y;
    uint16_t rotation;
    float turn_precision; /* of the rotation, in radians^-2 */
} fpi_pose;

typedef struct fpi_pair {
    uint16_t query, print; /* places among the marks */
    float evidence;        /* what it added to the score */
    float variance;        /* of the prediction that it met */
} fpi_pair;

/* The query's marks in the form that every growth starts from. */
typedef struct fpi_sprout {
    const fpi_marks *marks;
    _Alignas(64) float x[FPI_MOST_MARKS];
    float y[FPI_MOST_MARKS];
    float reluctance[FPI_MOST_MARKS]; /* doubtful marks are visited later */
    float cosine[FPI_MOST_MARKS], sine[FPI_MOST_MARKS];
    float found[FPI_MOST_MARKS], missed[FPI_MOST_MARKS]; /* log chances */
} fpi_sprout;

typedef struct fpi_growth {
    uint16_t rotation;
    float cosine, sine;
    float turn_x, turn_y; /* all that speaks for the rotation, as a vector */
    float turn_variance;
    uint32_t pair_count;
    fpi_pair pairs[FPI_MOST_PAIRS];

    /* A query mark is predicted at `base` plus the turned `lever`, with this variance. */
    _Alignas(64) float base_x[FPI_MOST_MARKS];
    float base_y[FPI_MOST_MARKS], lever_x[FPI_MOST_MARKS], lever_y[FPI_MOST_MARKS];
    float variance[FPI_MOST_MARKS];

    float from_pose[FPI_MOST_MARKS]; /* the semivariance to the pose's point */
    int32_t queue[FPI_MOST_MARKS];
    uint16_t handicap[FPI_MOST_MARKS], costs[FPI_MOST_MARKS]; /* of the print's marks */
    float factor[FPI_MOST_PAIRS * FPI_MOST_MARKS];            /* Cholesky, a row for each pair */
} fpi_growth;

/* Where query mark `i` should lie among the print's marks. */
static inline void fpi_growth_predict(const fpi_growth *growth, uint32_t i, int16_t *x,
                                      int16_t *y) {
    float right =
        growth->base_x[i] + growth->lever_x[i] * growth->cosine + growth->lever_y[i] * growth->sine;
    float down =
        growth->base_y[i] + growth->lever_y[i] * growth->cosine - growth->lever_x[i] * growth->sine;
    *x = (int16_t)(FPI_CLAMP(right, -FPI_MARK_REACH, FPI_MARK_REACH) * FPI_MARK_UNIT);
    *y = (int16_t)(FPI_CLAMP(down, -FPI_MARK_REACH, FPI_MARK_REACH) * FPI_MARK_UNIT);
}

typedef struct fpi_growth_kernels {
    /* Returns the best log odds reached, and stops on falling `patience` below it. */
    float (*grow)(const fpi_sprout *query, const fpi_marks *print, const fpi_pose *pose,
                  float patience, fpi_growth *growth);
} fpi_growth_kernels;

FPI_DECLARE_KERNELS(fpi_growth);

void fpi_sprout_prepare(const fpi_marks *marks, fpi_sprout *sprout);

#endif
