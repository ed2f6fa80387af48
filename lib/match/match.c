/* fpi_match: one comparison, explained in the caller's own numbering and coordinates. */
#include "match/match.h"

#include "core/error.h"
#include "match/comparer.h"
#include "match/rates.h"

/* A minutia's direction tells the rotation as well as a partner this many pixels away does. */
#define DIRECTION_LEVER 20.0

struct fpi_match {
    fpi_prints *prints;
    double figures[FPI_MATCH_SHIFT_Y + 1];
    size_t pair_count;
    fpi_minutia_pair pairs[FPI_MOST_PAIRS];
};

typedef struct workspace {
    fpi_comparer comparer;
    fpi_comparer_scratch scratch;
} workspace;

typedef struct place {
    double x, y, radians;
} place;

/* Side 0 is the probe, and side 1 the candidate. */
static place paired_place(const fpi_match *match, size_t side, size_t pair, bool mirrored) {
    const fpi_minutia *minutia = fpi_prints_minutiae(match->prints, side, NULL) +
                                 (side ? match->pairs[pair].candidate : match->pairs[pair].probe);
    double radians = minutia->angle * (FPI_PI / 180);
    return mirrored && !side ? (place){-minutia->x, minutia->y, FPI_PI - radians}
                             : (place){minutia->x, minutia->y, radians};
}

/* The rigid move that fits the pairs best, by least squares. */
static void fit_pose(fpi_match *match, bool mirrored) {
    place middles[2] = {{0}};
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < match->pair_count; i++) {
            place at = paired_place(match, side, i, mirrored);
            middles[side].x += at.x / (double)match->pair_count;
            middles[side].y += at.y / (double)match->pair_count;
        }
    }
    double cosine = 0, sine = 0;
    for (size_t i = 0; i < match->pair_count; i++) {
        place from = paired_place(match, 0, i, mirrored), to = paired_place(match, 1, i, mirrored);
        double x = from.x - middles[0].x, y = from.y - middles[0].y;
        double to_x = to.x - middles[1].x, to_y = to.y - middles[1].y;
        double turn = to.radians - from.radians;
        cosine += x * to_x + y * to_y + DIRECTION_LEVER * DIRECTION_LEVER * fpi_cos(turn);
        sine += y * to_x - x * to_y + DIRECTION_LEVER * DIRECTION_LEVER * fpi_sin(turn);
    }
    double degrees = (int16_t)fpi_direction((float)cosine, (float)-sine) * (360.0 / FPI_TURN);
    cosine = fpi_cos(degrees * (FPI_PI / 180));
    sine = fpi_sin(degrees * (FPI_PI / 180));
    match->figures[FPI_MATCH_ROTATION] = degrees;
    match->figures[FPI_MATCH_SHIFT_X] =
        middles[1].x - (middles[0].x * cosine + middles[0].y * sine);
    match->figures[FPI_MATCH_SHIFT_Y] =
        middles[1].y - (middles[0].y * cosine - middles[0].x * sine);
}

static fpi_status compare(fpi_match *match, const fpi_options *options, workspace *space,
                          fpi_error *error) {
    const fpi_marked_print probe =
        fpi_prints_probe(match->prints, 0, options->numbers[FPI_OPTION_LATENT]);
    fpi_marked_print candidate = fpi_prints_marked(match->prints, 1);
    candidate.corner_count = 0; /* as an index would keep it */
    fpi_verifier_scratch_init(&space->scratch.verifying);
    fpi_status status = fpi_comparer_prepare(
        &space->comparer, &probe, (uint32_t)options->numbers[FPI_OPTION_ROTATION],
        fpi_prints_context(match->prints)->simd_level, &space->scratch, error);
    if (status != FPI_OK) {
        fpi_error_prefix(error, "the probe cannot be compared");
        return status;
    }
    fpi_verdict verdict = fpi_comparer_run(&space->comparer, &candidate, &space->scratch);
    match->pair_count =
        fpi_comparer_pairs(&space->comparer, &candidate, verdict, &space->scratch, match->pairs);
    bool mirrored = verdict.probe_mirrored != verdict.candidate_mirrored;
    bool latent = fpi_impression_is_latent(probe.view.impression) ||
                  fpi_impression_is_latent(candidate.view.impression);
    fpi_assessment assessed = fpi_assess(options, verdict.score, latent, 1);
    for (size_t key = 0; key < FPI_LENGTH(match->figures); key++)
        match->figures[key] = NAN;
    match->figures[FPI_MATCH_SCORE] = verdict.score;
    match->figures[FPI_MATCH_RATE] = assessed.rate;
    match->figures[FPI_MATCH_FLAGS] = assessed.flags | (mirrored ? FPI_CANDIDATE_MIRRORED : 0);
    match->figures[FPI_MATCH_DECISION] = fpi_decide(options, &assessed.flags, 1);
    if (match->pair_count)
        fit_pose(match, mirrored);
    return FPI_OK;
}

fpi_status fpi_match_create(fpi_prints *prints, const fpi_options *options, fpi_match **match,
                            fpi_error *error) {
    const fpi_context *context = fpi_prints_context(prints);
    fpi_match *made = fpi_allocate_zeroed(context, sizeof *made, error);
    if (!made) {
        fpi_prints_release(prints);
        return FPI_ERROR_MEMORY;
    }
    made->prints = prints;
    workspace *space = fpi_allocate(context, sizeof *space, error);
    fpi_status status = space ? compare(made, options, space, error) : FPI_ERROR_MEMORY;
    fpi_free(context, space);
    if (status == FPI_OK)
        *match = made;
    else
        fpi_match_release(made);
    return status;
}

static fpi_status append_sound(fpi_prints *both, const fpi_prints *prints, size_t number,
                               const char *role, fpi_error *error) {
    FPI_TRY(fpi_prints_append_copy(both, prints, number, error));
    const char *defect = fpi_prints_defect(prints, number);
    return defect ? fpi_fail(error, FPI_ERROR_UNSEARCHABLE, "the %s cannot be compared: %s", role,
                             defect)
                  : FPI_OK;
}

fpi_status fpi_compare(fpi_context *context, const fpi_prints *probes, size_t probe,
                       const fpi_prints *candidates, size_t candidate, const fpi_options *options,
                       fpi_match **match, fpi_error *error) {
    FPI_REQUIRE(match, error);
    *match = NULL;
    fpi_prints *both;
    FPI_TRY(fpi_prints_create(context, &both, error));
    fpi_status status = append_sound(both, probes, probe, "probe", error);
    if (status == FPI_OK)
        status = append_sound(both, candidates, candidate, "candidate", error);
    if (status != FPI_OK) {
        fpi_prints_release(both);
        return status;
    }
    fpi_options chosen = fpi_options_or_defaults(options);
    return fpi_match_create(both, &chosen, match, error);
}

double fpi_match_get(const fpi_match *match, uint32_t key) {
    return match && key < FPI_LENGTH(match->figures) ? match->figures[key] : NAN;
}

const fpi_minutia_pair *fpi_match_pairs(const fpi_match *match, size_t *count) {
    if (count)
        *count = match ? match->pair_count : 0;
    return match ? match->pairs : NULL;
}

const fpi_prints *fpi_match_prints(const fpi_match *match) {
    return match ? match->prints : NULL;
}

void fpi_match_release(fpi_match *match) {
    if (!match)
        return;
    fpi_prints *prints = match->prints;
    fpi_free(fpi_prints_context(prints), match);
    fpi_prints_release(prints);
}
