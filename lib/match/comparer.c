#include "match/comparer.h"

#include "core/error.h"

/* Trying a print both ways doubles a stranger's chances. */
#define BOTH_WAYS_COST 0.69F

static bool is_latent(const fpi_marked_print *print) {
    return fpi_impression_is_latent(print->view.impression);
}

void fpi_standing_query_prepare(fpi_standing_query *query, const fpi_marked_print *print,
                                bool mirrored, uint32_t rotation, uint32_t simd_level,
                                fpi_verifier_scratch *scratch) {
    fpi_stance_take(&query->stance, print, mirrored);
    query->probe = (fpi_probe){.size = sizeof(fpi_probe),
                               .latent = is_latent(print),
                               .rotation = rotation,
                               .print = &query->stance.view};
    fpi_verifier_prepare(&query->verifier, &query->probe, simd_level, scratch);
}

static fpi_status check_stance(const fpi_standing_query *query, fpi_error *error) {
    const char *defect = fpi_print_defect(&query->stance.view);
    if (defect)
        return fpi_fail(error, FPI_ERROR_UNSEARCHABLE, "within its region of interest, %s", defect);
    if (query->verifier.marks.count < 3)
        return fpi_fail(error, FPI_ERROR_UNSEARCHABLE,
                        "fewer than 3 of its minutiae lie within %d pixels of their middle; is its "
                        "resolution right?",
                        FPI_MARK_REACH);
    return FPI_OK;
}

fpi_status fpi_comparer_prepare(fpi_comparer *comparer, const fpi_marked_print *probe,
                                uint32_t rotation, uint32_t simd_level,
                                fpi_comparer_scratch *scratch, fpi_error *error) {
    comparer->probe = *probe;
    comparer->simd_level = simd_level;
    comparer->rotation = rotation;
    for (int mirrored = 0; mirrored < 2; mirrored++) {
        if (!fpi_may_stand(probe, mirrored))
            continue;
        fpi_standing_query_prepare(&comparer->stances[mirrored], probe, mirrored,
                                   fpi_marked_rotation(probe, rotation), simd_level,
                                   &scratch->verifying);
        FPI_TRY(check_stance(&comparer->stances[mirrored], error));
        fpi_verifier_describe_as_print(&comparer->stances[mirrored].verifier,
                                       &comparer->as_print[mirrored]);
    }
    return FPI_OK;
}

/* Most enrolled prints have no markup, and are read where they lie. */
static const fpi_print_view *standing_view(const fpi_marked_print *candidate, bool mirrored,
                                           fpi_comparer_scratch *scratch) {
    if (!mirrored && !candidate->tilt)
        return &candidate->view;
    fpi_stance_take(&scratch->candidate.stance, candidate, mirrored);
    return &scratch->candidate.stance.view;
}

/* Fills in the scores for the stances that `verdict` names. Returns the verifier's other print. */
static const fpi_print_view *compare_standing(const fpi_comparer *comparer,
                                              const fpi_marked_print *candidate,
                                              fpi_verdict *verdict, fpi_comparer_scratch *scratch) {
    const fpi_standing_query *query = &comparer->stances[verdict->probe_mirrored];
    const fpi_print_view *other = &query->stance.view;
    if (is_latent(candidate)) {
        /* Two latents have no upright print between them to measure a tilt from. */
        uint32_t rotation = is_latent(&comparer->probe)
                                ? comparer->rotation
                                : fpi_marked_rotation(candidate, comparer->rotation);
        fpi_standing_query_prepare(&scratch->candidate, candidate, verdict->candidate_mirrored,
                                   rotation, comparer->simd_level, &scratch->verifying);
        verdict->score = fpi_verifier_compare_marks(
            &scratch->candidate.verifier, &query->verifier.marks,
            &comparer->as_print[verdict->probe_mirrored], &scratch->verifying);
    } else {
        other = standing_view(candidate, verdict->candidate_mirrored, scratch);
        verdict->score = fpi_verifier_compare(&query->verifier, other, &scratch->verifying);
    }
    bool doubted = comparer->probe.mirroring == FPI_MIRRORED_POSSIBLY ||
                   candidate->mirroring == FPI_MIRRORED_POSSIBLY;
    float cost = doubted ? BOTH_WAYS_COST : 0;
    verdict->score -= cost;
    verdict->grown = scratch->verifying.grown - cost;
    return other;
}

fpi_verdict fpi_comparer_run(const fpi_comparer *comparer, const fpi_marked_print *candidate,
                             fpi_comparer_scratch *scratch) {
    fpi_verdict best = {.score = -INFINITY, .grown = -INFINITY};
    for (int stances = 0; candidate->view.minutia_count && stances < 4; stances++) {
        fpi_verdict tried = {.probe_mirrored = stances & 1, .candidate_mirrored = stances >> 1};
        if (!fpi_may_stand(&comparer->probe, tried.probe_mirrored) ||
            !fpi_may_stand(candidate, tried.candidate_mirrored))
            continue;
        compare_standing(comparer, candidate, &tried, scratch);
        best = tried.score > best.score ? tried : best;
    }
    return best;
}

/* Marks are reordered, so each is traced back by where it lies. Twins are told apart by `taken`. */
static uint32_t minutia_of_mark(const fpi_print_view *print, const fpi_marks *marks, uint16_t mark,
                                bool *taken) {
    fpi_point middle = fpi_print_middle(print);
    uint32_t place = 0;
    for (const fpi_point *point = print->minutiae;
         taken[place] || (point->x - middle.x) * FPI_MARK_UNIT != marks->x[mark] ||
         (point->y - middle.y) * FPI_MARK_UNIT != marks->y[mark] ||
         point->angle != marks->angle[mark];
         point++)
        place++;
    taken[place] = true;
    return place;
}

size_t fpi_comparer_pairs(const fpi_comparer *comparer, const fpi_marked_print *candidate,
                          fpi_verdict verdict, fpi_comparer_scratch *scratch,
                          fpi_minutia_pair *pairs) {
    if (isinf(verdict.score))
        return 0;
    const fpi_print_view *other = compare_standing(comparer, candidate, &verdict, scratch);
    const fpi_standing_query *probe = &comparer->stances[verdict.probe_mirrored];
    bool swapped = is_latent(candidate);
    const fpi_standing_query *query = swapped ? &scratch->candidate : probe;
    const fpi_stance *other_stance = swapped ? &probe->stance : &scratch->candidate.stance;
    const fpi_growth *growth = scratch->verifying.grove.growths;
    bool taken[2][FPI_MAX_MINUTIAE] = {0};
    for (uint32_t i = 0; i < growth->pair_count; i++) {
        uint32_t in_query = query->stance.origins[minutia_of_mark(
            &query->stance.view, &query->verifier.marks, growth->pairs[i].query, taken[0])];
        uint32_t in_other = minutia_of_mark(other, growth->print, growth->pairs[i].print, taken[1]);
        in_other = other == &other_stance->view ? other_stance->origins[in_other] : in_other;
        pairs[i] = swapped ? (fpi_minutia_pair){in_other, in_query}
                           : (fpi_minutia_pair){in_query, in_other};
    }
    return growth->pair_count;
}
