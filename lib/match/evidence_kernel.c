#include "match/evidence.h"

#include "match/features.h"

enum { SUM_UNIT = 1024 }; /* whole numbers add up the same at any vector width */

static void note_pair(fpi_side *side, uint16_t place, const fpi_pair *pair, int turn,
                      int16_t partner_trust) {
    side->paired[place] = 255;
    side->evidence[place] = pair->evidence;
    side->variance[place] = pair->variance;
    side->turn[place] = (float)turn / FPI_DEGREES(30.0F);
    side->partner_trust[place] = (float)partner_trust / FPI_FULL_TRUST;
}

static void lay_over(const fpi_marks *query, const fpi_marks *print, const fpi_growth *growth,
                     fpi_evidence_scratch *scratch) {
    fpi_side *moved = &scratch->query, *fixed = &scratch->print;
    memset(moved, 0, sizeof *moved);
    memset(fixed, 0, sizeof *fixed);
    for (uint32_t i = 0; i < query->count; i++) {
        fpi_growth_predict(growth, i, &moved->x[i], &moved->y[i]);
        moved->angle[i] = (uint16_t)(query->angle[i] + growth->rotation);
    }
    memcpy(fixed->x, print->x, sizeof fixed->x);
    memcpy(fixed->y, print->y, sizeof fixed->y);
    memcpy(fixed->angle, print->angle, sizeof fixed->angle);
    for (const fpi_pair *pair = growth->pairs; pair < growth->pairs + growth->pair_count; pair++) {
        int turn = fpi_angle_gap(moved->angle[pair->query], fixed->angle[pair->print]);
        turn = turn < FPI_DEGREES(60) ? turn : FPI_DEGREES(60);
        note_pair(moved, pair->query, pair, turn, print->trust[pair->print]);
        note_pair(fixed, pair->print, pair, turn, query->trust[pair->query]);
    }
}

static int32_t weigh_side(const fpi_side *side, const fpi_marks *marks, const fpi_side *other_side,
                          const fpi_marks *other_marks, float *record,
                          fpi_evidence_scratch *scratch) {
    point_columns points = {side->x, side->y, side->angle, marks->count};
    point_columns others = {other_side->x, other_side->y, other_side->angle, other_marks->count};
    survey(points, points, side->paired, true, &scratch->own);
    survey(points, others, other_marks->trust, false, &scratch->other);
    vi32 sum = {0};
    for (uint32_t i = 0; i < marks->count; i += LANES32) {
        /* A latent should lie within its mate. A full print may well reach beyond the other. */
        vi32 counts = (vi32_lane_numbers() + (int32_t)i < (int32_t)marks->count) &
                      (vi32_load_widened(scratch->other.wide + i) + (int)marks->latent != 0);
        vf32 inputs[FPI_EVIDENCE_INPUTS + 1];
        surrounding_inputs(&scratch->own, i, inputs);
        surrounding_inputs(&scratch->other, i, inputs + SURROUNDING_INPUTS);
        vf32 *pair = inputs + SURROUNDING_INPUTS + SURROUNDING_INPUTS;
        pair[0] = vf32_load_widened(side->paired + i) * (1.0F / 255);
        pair[1] = vf32_load(side->evidence + i) * 0.5F;
        pair[2] = rough_log(1 + vf32_load(side->variance + i) * 0.1F);
        pair[3] = vf32_load(side->turn + i);
        pair[4] = vf32_load(side->partner_trust + i);
        pair[5] = vf32_load_widened(marks->trust + i) * (1.0F / FPI_FULL_TRUST);
        pair[6] = vf32_splat(marks->latent);
        pair[7] = vf32_splat(other_marks->latent);
        inputs[FPI_EVIDENCE_INPUTS] = __builtin_convertvector(-counts, vf32);
        if (record)
            record_inputs(record + i, FPI_MOST_MARKS, inputs, FPI_EVIDENCE_INPUTS + 1);
        if (vi32_bits(counts)) {
            vf32 part = network_output(&fpi_fitted_evidence, inputs, FPI_EVIDENCE_INPUTS);
            sum += __builtin_convertvector(part * SUM_UNIT, vi32) & counts;
        }
    }
    return vi32_sum(sum);
}

static float weigh(const fpi_marks *query, const fpi_marks *print, const fpi_growth *growth,
                   fpi_evidence_scratch *scratch) {
    lay_over(query, print, growth, scratch);
    float *second = scratch->inputs
                        ? scratch->inputs + (size_t)(FPI_EVIDENCE_INPUTS + 1) * FPI_MOST_MARKS
                        : NULL;
    int32_t sum =
        weigh_side(&scratch->query, query, &scratch->print, print, scratch->inputs, scratch);
    sum += weigh_side(&scratch->print, print, &scratch->query, query, second, scratch);
    return (float)sum / SUM_UNIT;
}

const fpi_evidence_kernels FPI_KERNELS(fpi_evidence) = {weigh};
