/* From the verifier's scores to false-alarm rates, and from those to decisions. */
#ifndef FPI_MATCH_RATES_H
#define FPI_MATCH_RATES_H

#include "core/options.h"
#include "core/shared.h"

enum {
    FPI_RAREST_KNOT = 10, /* strangers that reach the first knot; each next one doubles them */
    FPI_LEAST_KNOTS = 5,  /* those that give the slope beyond the data */
    FPI_MOST_KNOTS = 40
};

/* The scores that so many of the pairs of strangers reach, falling strictly. Files hold it as it
 * is. */
typedef struct fpi_rate_curve {
    uint64_t pairs, knot_count;
    double scores[FPI_MOST_KNOTS];
} fpi_rate_curve;

enum { FPI_FULL_PAIR, FPI_LATENT_PAIR, FPI_PAIR_KINDS };

/* A curve without pairs stands for the built-in one. */
struct fpi_calibration {
    fpi_shared shared;
    fpi_rate_curve curves[FPI_PAIR_KINDS];
};

extern const fpi_rate_curve fpi_fitted_rates[FPI_PAIR_KINDS];

/* `calibration` may be NULL. */
const fpi_rate_curve *fpi_rate_curve_for(const fpi_calibration *calibration, bool latent);

/* Minus the logarithm of the chance that one stranger reaches `score`: 0 or more. */
double fpi_surprise(const fpi_rate_curve *curve, double score);

typedef struct fpi_assessment {
    double rate;
    uint32_t flags; /* of fpi_candidate_flag */
} fpi_assessment;

/* The chance that any of `strangers` is this surprising, and whether that passes the threshold. */
fpi_assessment fpi_assess_surprise(const fpi_options *options, double surprise, double strangers);

/* The same for one pair's score, with all its flags but the mirrored one. */
fpi_assessment fpi_assess(const fpi_options *options, double score, bool latent, double strangers);

/* What `count` candidates with these flags come to. */
uint32_t fpi_decide(const fpi_options *options, const uint32_t *flags, size_t count);

#endif
