#include "match/rates.h"

#include "core/buffer.h"
#include "core/maths.h"

#include <math.h>

#define LOG_2 0.6931471805599453

const fpi_rate_curve *fpi_rate_curve_for(const fpi_calibration *calibration, bool latent) {
    return calibration && calibration->curves[latent].pairs ? &calibration->curves[latent]
                                                            : &fpi_fitted_rates[latent];
}

/*
 * Linear between the knots, and along the outermost few beyond them. Scores are log odds, so a
 * steeper fall than theirs at the rare end is taken for luck.
 */
double fpi_surprise(const fpi_rate_curve *curve, double score) {
    enum { SPAN = FPI_LEAST_KNOTS - 1 };
    const double *scores = curve->scores;
    size_t last = curve->knot_count - 1, knot = 0;
    while (knot < last && scores[knot + 1] >= score)
        knot++;
    double halving = score > scores[0] ? FPI_MAX((scores[0] - scores[SPAN]) / SPAN, LOG_2)
                     : knot == last    ? (scores[last - SPAN] - scores[last]) / SPAN
                                       : scores[knot] - scores[knot + 1];
    double doublings = (double)knot + (scores[knot] - score) / halving;
    return FPI_MAX(fpi_log((double)curve->pairs / FPI_RAREST_KNOT) - doublings * LOG_2, 0);
}

/* 1 - e^-x, exact for a small x too. */
static double chance_of_any(double expected) {
    return expected < 1e-5 ? expected * (1 - expected / 2) : 1 - fpi_exp(-FPI_MIN(expected, 50));
}

fpi_assessment fpi_assess_surprise(const fpi_options *options, double surprise, double strangers) {
    double chance = fpi_exp(-FPI_MIN(surprise, 600));
    double hazard = chance < 1e-5 ? chance : chance < 1 ? -fpi_log(1 - chance) : 50;
    double rate = chance_of_any(hazard * FPI_MAX(strangers, 1));
    return (fpi_assessment){rate, rate <= options->threshold ? FPI_CANDIDATE_PASSES : 0};
}

fpi_assessment fpi_assess(const fpi_options *options, double score, bool latent, double strangers) {
    const fpi_rate_curve *curve = fpi_rate_curve_for(options->calibration, latent);
    fpi_assessment made = fpi_assess_surprise(options, fpi_surprise(curve, score), strangers);
    made.flags |= (latent ? FPI_CANDIDATE_LATENT : 0) |
                  (score > curve->scores[0] ? FPI_CANDIDATE_EXTRAPOLATED : 0);
    return made;
}

uint32_t fpi_decide(const fpi_options *options, const uint32_t *flags, size_t count) {
    uint32_t decision = options->threshold > 0 ? FPI_DECISION_NO_HIT : FPI_DECISION_NONE;
    for (size_t i = 0; i < count && decision != FPI_DECISION_HIT; i++)
        if (flags[i] & FPI_CANDIDATE_PASSES)
            decision = flags[i] & FPI_CANDIDATE_LATENT ? FPI_DECISION_EXAMINE : FPI_DECISION_HIT;
    return decision;
}

const char *fpi_decision_text(uint32_t decision) {
    static const char *const texts[] = {[FPI_DECISION_NONE] = "undecided",
                                        [FPI_DECISION_NO_HIT] = "no hit",
                                        [FPI_DECISION_HIT] = "hit",
                                        [FPI_DECISION_EXAMINE] = "candidate for an examiner"};
    return texts[decision < FPI_LENGTH(texts) ? decision : FPI_DECISION_NONE];
}
