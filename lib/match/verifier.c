#include "match/verifier.h"

#include "core/tune.h"
#include "match/model.h"

#include <string.h>

#define NO_MATCH (-INFINITY)

void fpi_verifier_prepare(fpi_verifier *verifier, const fpi_probe *probe, uint32_t simd_level,
                          fpi_verifier_scratch *scratch) {
    verifier->simd_level = simd_level;
    verifier->rotation = FPI_DEGREES((int)probe->rotation);
    fpi_marks_kernels_for(simd_level)->prepare(probe->print, probe->latent, &scratch->preparing, &verifier->marks);
    fpi_sprout_prepare(&verifier->marks, &verifier->sprout);
    fpi_seeds_kernels_for(simd_level)->describe(&verifier->marks, (uint32_t)TUNE(QS, 64), (uint32_t)TUNE(QR, 6), &verifier->stars);
}

void fpi_verifier_prepare_checks(fpi_verifier *verifier) {
    fpi_sketch_kernels_for(verifier->simd_level)->cut_stencil(&verifier->marks, &verifier->stencil);
}

/* Most prints are near upright, so a match that is not must be a little stronger. */
static float tilt_cost(uint16_t rotation) {
    int beyond = fpi_angle_gap(rotation, 0) - FPI_DEGREES((int)TUNE(TC0, 30));
    return (float)FPI_CLAMP(beyond, 0, FPI_DEGREES(30)) * (TUNE(TC, 1.5) / FPI_DEGREES(30.0F));
}

static float rotation_cost(const fpi_verifier *verifier, uint16_t rotation) {
    int excess = fpi_angle_gap(rotation, 0) - verifier->rotation - FPI_DEGREES(10);
    return excess > 0 ? INFINITY : tilt_cost(rotation);
}

void fpi_verifier_check(const fpi_verifier *verifier, const fpi_sketch *const *sketches,
                        const fpi_hit *hits, size_t count, float *scores) {
    int32_t fits[FPI_MOST_CHECKS];
    fpi_sketch_kernels_for(verifier->simd_level)->check(&verifier->stencil, sketches, hits, count, fits);
    for (size_t i = 0; i < count; i++)
        scores[i] = (float)fits[i] / FPI_NAT - tilt_cost(hits[i].rotation) + (float)hits[i].score * TUNE(VW, 0.05);
}

static float grow(const fpi_verifier *verifier, const fpi_pose *pose, float patience,
                  fpi_verifier_scratch *scratch) {
    float score = fpi_growth_kernels_for(verifier->simd_level)->grow(&verifier->sprout, &scratch->marks, pose, patience, &scratch->growth);
    return score - rotation_cost(verifier, fpi_growth_rotation(&scratch->growth));
}

float fpi_verifier_follow(const fpi_verifier *verifier, const fpi_sketch *sketch, const fpi_hit *hit,
                          fpi_verifier_scratch *scratch) {
    fpi_sketch_kernels_for(verifier->simd_level)->read(sketch, &scratch->marks);
    fpi_pose pose = {hit->query_x, hit->query_y, hit->print_x, hit->print_y, hit->rotation, TUNE(HPR, 200)};
    return grow(verifier, &pose, TUNE(PAT2, 6), scratch);
}

static fpi_pose pose_of_pair(const fpi_marks *query, uint16_t q, const fpi_marks *print, uint16_t p) {
    return (fpi_pose){(float)query->x[q] / FPI_MARK_UNIT, (float)query->y[q] / FPI_MARK_UNIT,
                      (float)print->x[p] / FPI_MARK_UNIT, (float)print->y[p] / FPI_MARK_UNIT,
                      (uint16_t)(print->angle[p] - query->angle[q]), TUNE(SPR, 10)};
}

/* Tries the seeds, and returns the score of the best and the pose that reaches it. */
static float best_pose(const fpi_verifier *verifier, fpi_verifier_scratch *scratch, fpi_pose *best) {
    const fpi_seeds_kernels *kernels = fpi_seeds_kernels_for(verifier->simd_level);
    fpi_seed seeds[FPI_MOST_SEEDS];
    kernels->describe(&scratch->marks, (uint32_t)TUNE(GS, 96), (uint32_t)TUNE(GR, 12), &scratch->stars);
    uint32_t count = kernels->find(&verifier->stars, &scratch->stars, verifier->rotation + FPI_DEGREES(20), (uint32_t)TUNE(NS, 12), seeds);
    float best_score = NO_MATCH;
    uint16_t partners[FPI_MOST_MARKS] = {0}; /* in the best match so far, from 1 */
    uint32_t repeats = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (partners[seeds[i].query] == seeds[i].print + 1 && ++repeats > (uint32_t)TUNE(REP, 16))
            continue;
        fpi_pose pose = pose_of_pair(&verifier->marks, seeds[i].query, &scratch->marks, seeds[i].print);
        float score = grow(verifier, &pose, TUNE(PAT3, 4), scratch);
        if (score <= best_score)
            continue;
        best_score = score;
        *best = pose;
        if (TUNE(KEEPROT, 1)) { best->rotation = fpi_growth_rotation(&scratch->growth); best->turn_precision = TUNE(FPR, 50); }
        memset(partners, 0, sizeof partners);
        for (uint32_t pair = 0; pair < scratch->growth.pair_count; pair++)
            partners[scratch->growth.pairs[pair].query] = scratch->growth.pairs[pair].print + 1;
    }
    return best_score;
}

float fpi_verifier_compare(const fpi_verifier *verifier, const fpi_print_view *print,
                           fpi_verifier_scratch *scratch) {
    fpi_marks_kernels_for(verifier->simd_level)->prepare(print, fpi_impression_is_latent(print->impression), &scratch->preparing, &scratch->marks);
    fpi_pose pose;
    float seeded = best_pose(verifier, scratch, &pose);
    if (seeded == NO_MATCH)
        return NO_MATCH;
    float regrown = grow(verifier, &pose, TUNE(PAT4, 15), scratch);
    scratch->grown = FPI_MAX(seeded, regrown);
    return scratch->grown * fpi_fitted_growth.slope + fpi_fitted_growth.offset + TUNE(EW, 1) * fpi_evidence_kernels_for(verifier->simd_level)->weigh(&verifier->marks, &scratch->marks, &scratch->growth, &scratch->weighing);
}
