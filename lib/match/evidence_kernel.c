#include "match/evidence.h"

#include "match/features.h"
#include "match/skin.h"

enum { SUM_UNIT = 1024 }; /* whole numbers add up the same at any vector width */

enum { EVIDENCE, VARIANCE, TURN, PARTNER_TRUST, PAIR_FACTS };

/* For each side, what is known of each pair, after a row of zeros for the unpaired. */
typedef struct pair_facts {
    float of[FPI_MOST_PAIRS + 1][PAIR_FACTS];
} pair_facts;

static void lay_down(point_columns points, fpi_side *side) {
    sow(points, &side->field);
    for (uint32_t i = 0; i < points.count; i++) {
        side->paired[i] = side->pair_of[side->field.origin[i]] ? 255 : 0;
        side->trust[i] = side->marks->trust[side->field.origin[i]];
    }
}

static void lay_over(const fpi_growth *growth, fpi_side sides[2], pair_facts facts[2]) {
    const fpi_marks *query = growth->query->marks, *print = growth->print;
    int16_t x[FPI_MOST_MARKS], y[FPI_MOST_MARKS];
    uint16_t angle[FPI_MOST_MARKS];
    for (uint32_t first = 0; first < query->count; first += LANES32) {
        places moved =
            predicted(growth->of, first, vf32_splat(growth->cosine), vf32_splat(growth->sine));
        for (uint32_t lane = 0, i = first; lane < LANES32; lane++, i++) {
            x[i] = (int16_t)moved.x[lane];
            y[i] = (int16_t)moved.y[lane];
            angle[i] = (uint16_t)(query->angle[i] + growth->rotation);
        }
    }
    for (size_t side = 0; side < 2; side++) {
        sides[side].marks = side ? print : query;
        memset(sides[side].pair_of, 0, sizeof sides[side].pair_of);
        memset(facts[side].of[0], 0, sizeof facts[side].of[0]);
        for (uint32_t i = 0; i < growth->pair_count; i++) {
            fpi_pair pair = growth->pairs[i];
            int turn = fpi_angle_gap(angle[pair.query], print->angle[pair.print]);
            int trust = side ? query->trust[pair.query] : print->trust[pair.print];
            float *own = facts[side].of[i + 1];
            own[EVIDENCE] = pair.evidence;
            own[VARIANCE] = pair.variance;
            own[TURN] = (float)FPI_MIN(turn, FPI_DEGREES(60)) / FPI_DEGREES(30.0F);
            own[PARTNER_TRUST] = (float)trust / FPI_FULL_TRUST;
            sides[side].pair_of[side ? pair.print : pair.query] = (uint8_t)(i + 1);
        }
    }
    lay_down((point_columns){x, y, angle, query->count}, &sides[0]);
    lay_down((point_columns){print->x, print->y, print->angle, print->count}, &sides[1]);
}

/* The marks of one side that speak for or against the match. */
typedef struct witnesses {
    _Alignas(64) int16_t x[FPI_MOST_MARKS];
    int16_t y[FPI_MOST_MARKS], paired[FPI_MOST_MARKS], trust[FPI_MOST_MARKS];
    uint16_t angle[FPI_MOST_MARKS], places[FPI_MOST_MARKS]; /* in the field */
    float facts[PAIR_FACTS][FPI_MOST_MARKS];
    uint32_t count;
} witnesses;

/*
 * A latent should lie within its mate. A full print may well reach beyond the other, and only its
 * marks near the other's are called. `across` is cut down to them.
 */
static void call_witnesses(const fpi_side *side, const pair_facts *facts,
                           fpi_surroundings *restrict across, witnesses *restrict called) {
    const fpi_field *field = &side->field;
    uint32_t count = 0;
    for (uint32_t i = 0; i < field->count; i++) {
        called->places[count] = (uint16_t)i;
        count += side->marks->latent | (across->wide[i] != 0);
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = called->places[i];
        called->x[i] = field->x[place];
        called->y[i] = field->y[place];
        called->angle[i] = field->angle[place];
        called->paired[i] = side->paired[place];
        called->trust[i] = side->trust[place];
        for (size_t fact = 0; fact < PAIR_FACTS; fact++)
            called->facts[fact][i] = facts->of[side->pair_of[field->origin[place]]][fact];
        across->wide[i] = across->wide[place];
        across->valued[i] = across->valued[place];
        across->pull_x[i] = across->pull_x[place];
        across->pull_y[i] = across->pull_y[place];
        across->near[i] = across->near[place];
        across->bend[i] = across->bend[place];
        across->nearest[i] = across->nearest[place];
    }
    for (uint32_t i = count; i % LANES32; i++)
        for (size_t fact = 0; fact < PAIR_FACTS; fact++)
            called->facts[fact][i] = 0;
    called->count = count;
}

static void record_inputs(const fpi_side *side, const witnesses *called, uint32_t first,
                          const vf32 *inputs, float *rows) {
    for (uint32_t i = first; i < FPI_MIN(first + LANES32, called->count); i++)
        for (size_t row = 0; row <= FPI_EVIDENCE_INPUTS; row++)
            rows[row * FPI_MOST_MARKS + side->field.origin[called->places[i]]] =
                row < FPI_EVIDENCE_INPUTS ? inputs[row][i - first] : 1;
}

static int32_t weigh_side(size_t number, const pair_facts *facts, fpi_evidence_scratch *scratch) {
    const fpi_side *side = &scratch->sides[number], *other = &scratch->sides[!number];
    witnesses called;
    survey(points_of(&side->field), NULL, &other->field, other->trust, &scratch->other);
    call_witnesses(side, facts, &scratch->other, &called);
    survey((point_columns){called.x, called.y, called.angle, called.count}, called.places,
           &side->field, side->paired, &scratch->own);
    vi32 sum = {0};
    for (uint32_t i = 0; i < called.count; i += LANES32) {
        vf32 inputs[FPI_EVIDENCE_INPUTS];
        surrounding_inputs(&scratch->own, i, inputs);
        surrounding_inputs(&scratch->other, i, inputs + SURROUNDING_INPUTS);
        vf32 *pair = inputs + SURROUNDING_INPUTS + SURROUNDING_INPUTS;
        pair[0] = vf32_load_widened(called.paired + i) * (1.0F / 255);
        pair[1] = vf32_load(called.facts[EVIDENCE] + i) * 0.5F;
        pair[2] = vf32_rough_log(1 + vf32_load(called.facts[VARIANCE] + i) * 0.1F);
        pair[3] = vf32_load(called.facts[TURN] + i);
        pair[4] = vf32_load(called.facts[PARTNER_TRUST] + i);
        pair[5] = vf32_load_widened(called.trust + i) * (1.0F / FPI_FULL_TRUST);
        pair[6] = vf32_splat(side->marks->latent);
        pair[7] = vf32_splat(other->marks->latent);
        if (scratch->inputs)
            record_inputs(side, &called, i, inputs,
                          scratch->inputs + number * (FPI_EVIDENCE_INPUTS + 1) * FPI_MOST_MARKS);
        vf32 part = network_output(&fpi_fitted_evidence, inputs, FPI_EVIDENCE_INPUTS);
        sum += __builtin_convertvector(part * SUM_UNIT, vi32) &
               (vi32_lane_numbers() < (int32_t)(called.count - i));
    }
    return vi32_sum(sum);
}

static float weigh(const fpi_growth *growth, fpi_evidence_scratch *scratch) {
    pair_facts facts[2];
    lay_over(growth, scratch->sides, facts);
    int32_t sum = weigh_side(0, &facts[0], scratch);
    return (float)(sum + weigh_side(1, &facts[1], scratch)) / SUM_UNIT;
}

const fpi_evidence_kernels FPI_KERNELS(fpi_evidence) = {weigh};
