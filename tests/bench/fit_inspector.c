/* Shows the fitting script what the verifier's models are given in one comparison. */
#include "match/verifier.h"
#include "print/prints.h"

#include <stdlib.h>
#include <string.h>

enum { MARK_ROWS = 4 + FPI_TRUST_INPUTS, SIDE_ROWS = FPI_EVIDENCE_INPUTS + 1 };

/* fit_inspector.py declares the same. The query comes first in each pair of things. */
typedef struct inspection {
    float score, grown;
    /* x and y in pixels, the angle in radians, the partner's place or -1, the trust inputs */
    float marks[2][MARK_ROWS][FPI_MOST_MARKS];
    float evidence[2][SIDE_ROWS][FPI_MOST_MARKS];
    int32_t counts[2];
} inspection;

typedef struct inspector {
    fpi_verifier verifier;
    fpi_verifier_scratch scratch;
    float trust_inputs[FPI_TRUST_INPUTS][FPI_MINUTIA_ROOM];
} inspector;

FPI_API int inspect(const fpi_prints *queries, size_t query, const fpi_prints *gallery,
                    size_t print, uint32_t rotation, inspection *found);

static int32_t copy_marks(const inspector *state, const fpi_marks *marks,
                          float rows[MARK_ROWS][FPI_MOST_MARKS]) {
    const int32_t *places = state->scratch.preparing.order;
    for (uint32_t i = 0, copied = 0; copied < marks->count; i++) {
        int32_t place = places[i];
        if (place >= FPI_MOST_MARKS)
            continue;
        rows[0][place] = (float)marks->x[place] / FPI_MARK_UNIT;
        rows[1][place] = (float)marks->y[place] / FPI_MARK_UNIT;
        rows[2][place] = (float)(marks->angle[place] * 2 * FPI_PI / FPI_TURN);
        rows[3][place] = -1;
        for (int input = 0; input < FPI_TRUST_INPUTS; input++)
            rows[4 + input][place] = state->trust_inputs[input][i];
        copied++;
    }
    return (int32_t)marks->count;
}

/* Returns 0 if the prints could not be aligned at all. */
int inspect(const fpi_prints *queries, size_t query, const fpi_prints *gallery, size_t print,
            uint32_t rotation, inspection *found) {
    static inspector state;
    fpi_print_view views[2] = {fpi_prints_view(queries, query), fpi_prints_view(gallery, print)};
    fpi_probe probe = {.latent = fpi_impression_is_latent(views[0].impression),
                       .rotation = rotation,
                       .print = &views[0]};
    memset(found, 0, sizeof *found);
    state.scratch.preparing.inputs = &state.trust_inputs[0][0];
    state.scratch.weighing.inputs = &found->evidence[0][0][0];
    fpi_verifier_prepare(&state.verifier, &probe, fpi_simd_detect(), &state.scratch);
    found->counts[0] = copy_marks(&state, &state.verifier.marks, found->marks[0]);
    found->score = fpi_verifier_compare(&state.verifier, &views[1], &state.scratch);
    found->counts[1] = copy_marks(&state, &state.scratch.marks, found->marks[1]);
    found->grown = state.scratch.grown;
    if (isinf(found->score))
        return 0;
    const fpi_growth *growth = state.scratch.grove.growths;
    for (const fpi_pair *pair = growth->pairs; pair < growth->pairs + growth->pair_count; pair++) {
        found->marks[0][3][pair->query] = pair->print;
        found->marks[1][3][pair->print] = pair->query;
    }
    return 1;
}
