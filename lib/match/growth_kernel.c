#include "match/growth.h"

#include "core/buffer.h"
#include "match/skin.h"
#include "print/vector_geometry.h"

#define RADIANS_PER_UNIT ((float)(2 * FPI_PI / FPI_TURN))
#define PERFECT_PAIR 10.7F /* the log odds of an exact pair, before its variance and crowding */
#define LEAST_LEAD 0.3F    /* of a pair over a miss, for it to be taken */

enum { TAKEN = 0x4000, OUTSIDE_PIXELS = 48 };

static void sprout(const fpi_marks *marks, fpi_sprout *made) {
    made->marks = marks;
    for (uint32_t i = 0; i < marks->count; i += LANES16) {
        int16_t cosines[LANES16], sines[LANES16];
        vi16_store(cosines, vi16_cosine(vu16_load(marks->angle + i)));
        vi16_store(sines, vi16_sine(vu16_load(marks->angle + i)));
        for (uint32_t half = 0, at = i; half < LANES16; half += LANES32, at += LANES32) {
            vf32 chance = 0.03F + vf32_load_widened(marks->trust + at) * (0.85F / FPI_FULL_TRUST);
            vf32_store(made->x + at, vf32_load_widened(marks->x + at) * (1.0F / FPI_MARK_UNIT));
            vf32_store(made->y + at, vf32_load_widened(marks->y + at) * (1.0F / FPI_MARK_UNIT));
            vf32_store(made->reluctance + at, 1 / (chance + 0.2F));
            vf32_store(made->cosine + at, vf32_load_widened(cosines + half) * 0x1p-14F);
            vf32_store(made->sine + at, vf32_load_widened(sines + half) * 0x1p-14F);
            vf32_store(made->found + at, vf32_rough_log(chance));
            vf32_store(made->missed + at, vf32_rough_log(1 - chance));
        }
    }
}

static void plant(fpi_pose pose, fpi_growth *growth) {
    growth->query = pose.query;
    predict_from(pose, growth);
    const fpi_marks *print = growth->print = pose.print;
    for (uint32_t i = 0; i < print->count; i += LANES16) {
        vu16 crowding = vu16_load(print->crowding + i);
        vu16_store(growth->handicap + i,
                   crowding |
                       ((vu16)(vi16_lane_numbers() + (int16_t)i >= (int16_t)print->count) & TAKEN));
    }
    growth->score = growth->best = 0;
    growth->visited = growth->pair_count = 0;
    growth->rotation = pose.rotation;
    growth->cosine = fpi_cosine(pose.rotation);
    growth->sine = fpi_sine(pose.rotation);
    growth->turn_x = growth->cosine * pose.turn_precision;
    growth->turn_y = growth->sine * pose.turn_precision;
    growth->turn_variance = 1 / pose.turn_precision;
}

/* One step of every growth that goes on, each in a lane. */
enum { STEP_LANES = 16 };
_Static_assert(FPI_MOST_GROWTHS <= (int)STEP_LANES, "each growth has a lane");
typedef float floats[STEP_LANES];
typedef int32_t integers[STEP_LANES];

typedef struct steps {
    size_t count;
    fpi_growth *growths[FPI_MOST_GROWTHS];
    /* The mark whose turn it is, and what is known so far. */
    _Alignas(64) integers mark;
    integers angle, rotation;
    floats base_x, base_y, lever_x, lever_y, variance, ridge_cosine, ridge_sine, found, missed;
    floats cosine, sine, turn_x, turn_y, turn_variance;
    /* Where it should lie, with the errors' inverse deviations in Q15: each in both halves. */
    integers aim_x, aim_y, aim_angle, along_x, along_y, across_x, across_y;
    floats spread;
    /* The print's best mark there, and how near its nearest is. */
    integers cost, distance, mate_x, mate_y, mate_angle;
    floats evidence, lead;
    floats scale, surprise_x, surprise_y;
} steps;

VECTOR_INLINE void choose_mark(steps *step, size_t lane) {
    const fpi_growth *growth = step->growths[lane];
    const fpi_sprout *query = growth->query;
    uint32_t k = take_next(growth->of.queue, growth->mark_count);
    step->mark[lane] = (int32_t)k;
    step->angle[lane] = query->marks->angle[k];
    step->ridge_cosine[lane] = query->cosine[k];
    step->ridge_sine[lane] = query->sine[k];
    step->found[lane] = query->found[k];
    step->missed[lane] = query->missed[k];
    step->base_x[lane] = growth->of.base_x[k];
    step->base_y[lane] = growth->of.base_y[k];
    step->lever_x[lane] = growth->of.lever_x[k];
    step->lever_y[lane] = growth->of.lever_y[k];
    step->variance[lane] = growth->of.variance[k];
    step->rotation[lane] = growth->rotation;
    step->cosine[lane] = growth->cosine;
    step->sine[lane] = growth->sine;
    step->turn_variance[lane] = growth->turn_variance;
}

VECTOR_INLINE void store_in_both_halves(int32_t *to, vi32 low) {
    vu32_store(to, ((vu32)low & UINT16_MAX) | (vu32)low << 16);
}

VECTOR_INLINE void take_aim(steps *step, size_t i, fpi_noise noise) {
    vf32 lever_x = vf32_load(step->lever_x + i), lever_y = vf32_load(step->lever_y + i);
    vf32 spread = vf32_load(step->variance + i) + (lever_x * lever_x + lever_y * lever_y) *
                                                      vf32_load(step->turn_variance + i) * 0.5F;
    vf32_store(step->spread + i, spread);
    /* Scaled so that half the squared error comes out in FPI_NAT, and so that the lanes hold it. */
    vf32 along = 46341 / vf32_sqrt(vf32_max(spread + noise.along, vf32_splat(4.1F)));
    vf32 across = 46341 / vf32_sqrt(vf32_max(spread + noise.across, vf32_splat(4.1F)));
    vf32 cosine = vf32_load(step->cosine + i), sine = vf32_load(step->sine + i);
    vf32 own_x = vf32_load(step->ridge_cosine + i), own_y = vf32_load(step->ridge_sine + i);
    vf32 ridge_x = own_x * cosine - own_y * sine, ridge_y = -own_y * cosine - own_x * sine;
    store_in_both_halves(step->along_x + i, __builtin_convertvector(ridge_x * along, vi32));
    store_in_both_halves(step->along_y + i, __builtin_convertvector(ridge_y * along, vi32));
    store_in_both_halves(step->across_x + i, __builtin_convertvector(-ridge_y * across, vi32));
    store_in_both_halves(step->across_y + i, __builtin_convertvector(ridge_x * across, vi32));
    fpi_predictions of = {.base_x = step->base_x,
                          .base_y = step->base_y,
                          .lever_x = step->lever_x,
                          .lever_y = step->lever_y};
    places aim = predicted(of, i, cosine, sine);
    store_in_both_halves(step->aim_x + i, aim.x);
    store_in_both_halves(step->aim_y + i, aim.y);
    store_in_both_halves(step->aim_angle + i,
                         vi32_load(step->angle + i) + vi32_load(step->rotation + i));
}

VECTOR_INLINE void cost_marks(steps *step, size_t lane, int16_t angle_scale, int16_t flip_cost) {
    fpi_growth *growth = step->growths[lane];
    const fpi_marks *print = growth->print;
    vi16 x = (vi16)vi32_splat(step->aim_x[lane]), y = (vi16)vi32_splat(step->aim_y[lane]);
    vu16 angle = (vu16)vi32_splat(step->aim_angle[lane]);
    vi16 along_x = (vi16)vi32_splat(step->along_x[lane]);
    vi16 along_y = (vi16)vi32_splat(step->along_y[lane]);
    vi16 across_x = (vi16)vi32_splat(step->across_x[lane]);
    vi16 across_y = (vi16)vi32_splat(step->across_y[lane]);
    vu16 least = vu16_splat(UINT16_MAX), closest = least;
    for (size_t i = 0, count = print->count; i < count; i += LANES16) {
        vi16 dx = vi16_clamp(vi16_load(print->x + i) - x, 1023) * 32;
        vi16 dy = vi16_clamp(vi16_load(print->y + i) - y, 1023) * 32;
        vi16 along = vi16_mul_q15(dx, along_x) + vi16_mul_q15(dy, along_y);
        vi16 across = vi16_mul_q15(dx, across_x) + vi16_mul_q15(dy, across_y);
        vu16 turn = vu16_load(print->angle + i) - angle;
        vu16 bend = (vu16)vi16_mul_q15((vi16)(vi16_magnitude((vi16)(turn * 2)) >> 1),
                                       vi16_splat(angle_scale));
        vu16 flipped = (vu16)((vi16)(turn + FPI_QUARTER_TURN) >> 15 & flip_cost);
        vu16 handicap = vu16_load(growth->handicap + i);
        vu16 cost = vu16_add_saturated((vu16)vi16_mul_q15(along, along) +
                                           (vu16)vi16_mul_q15(across, across),
                                       bend + flipped + handicap);
        vu16_store(growth->costs + i, cost);
        least = vu16_min(least, cost);
        vu16 distance = vu16_max(vi16_magnitude(dx), vi16_magnitude(dy));
        closest = vu16_min(closest, distance | (handicap & TAKEN) * 2);
    }
    step->cost[lane] = vu16_least(least);
    step->distance[lane] = vu16_least(closest);
}

/* log(e^a + e^b), to within 0.09. */
VECTOR_INLINE vf32 log_sum(vf32 a, vf32 b) {
    vf32 overlap = vf32_max(2.4F - vf32_max(a - b, b - a), vf32_splat(0));
    return vf32_max(a, b) + overlap * overlap * 0.12F;
}

VECTOR_INLINE void judge(steps *step, size_t i, fpi_noise noise) {
    /* A miss beyond the print's edge says less. */
    vi32 inside = vi32_load(step->distance + i) < OUTSIDE_PIXELS * 32 * FPI_MARK_UNIT;
    vf32 missed =
        vf32_load(step->missed + i) * vf32_choose(inside, vf32_splat(0.8F), vf32_splat(0.4F));
    vf32 paired = vf32_load(step->found + i) + PERFECT_PAIR -
                  vf32_rough_log(vf32_load(step->spread + i) + (noise.along + noise.across) / 2) -
                  __builtin_convertvector(vi32_load(step->cost + i), vf32) * (1.0F / FPI_NAT);
    vf32_store(step->evidence + i, log_sum(paired, missed));
    vf32_store(step->lead + i, paired - missed);
}

/* Tells whether the step found a pair. */
VECTOR_INLINE bool add_evidence(const steps *step, size_t lane) {
    fpi_growth *growth = step->growths[lane];
    growth->score += step->evidence[lane];
    growth->best = FPI_MAX(growth->best, growth->score);
    growth->visited++;
    return (step->lead[lane] >= LEAST_LEAD) & (growth->pair_count < FPI_MOST_PAIRS);
}

VECTOR_INLINE void take_pair(steps *step, size_t lane) {
    fpi_growth *growth = step->growths[lane];
    const fpi_marks *print = growth->print;
    uint16_t cost = (uint16_t)step->cost[lane];
    vu16 first = vu16_splat(UINT16_MAX), numbers = (vu16)vi16_lane_numbers();
    for (size_t i = 0; i < print->count; i += LANES16, numbers += LANES16)
        first = vu16_min(first, numbers | (vu16)(vu16_load(growth->costs + i) != cost));
    uint16_t mate = vu16_least(first);
    growth->handicap[mate] = TAKEN;
    growth->pairs[growth->pair_count] =
        (fpi_pair){(uint16_t)step->mark[lane], mate, step->evidence[lane], step->spread[lane]};
    step->mate_x[lane] = print->x[mate];
    step->mate_y[lane] = print->y[mate];
    step->mate_angle[lane] = print->angle[mate];
    step->turn_x[lane] = growth->turn_x;
    step->turn_y[lane] = growth->turn_y;
}

VECTOR_INLINE vf32 from_low_halves(vi16 halves, float unit) {
    return __builtin_convertvector((vi32)((vu32)halves << 16) >> 16, vf32) * unit;
}

/* Both where the mate lies and where it points bear on the rotation. */
VECTOR_INLINE void turn_to_pairs(steps *step, size_t i, fpi_noise noise) {
    vf32 scale = 1 / vf32_sqrt(vf32_load(step->variance + i) + (noise.along + noise.across) / 2);
    vf32 surprise_x = (from_low_halves(vi16_load(step->mate_x + i), 1.0F / FPI_MARK_UNIT) -
                       vf32_load(step->base_x + i)) *
                      scale;
    vf32 surprise_y = (from_low_halves(vi16_load(step->mate_y + i), 1.0F / FPI_MARK_UNIT) -
                       vf32_load(step->base_y + i)) *
                      scale;
    vf32 lever_x = vf32_load(step->lever_x + i) * scale;
    vf32 lever_y = vf32_load(step->lever_y + i) * scale;
    vu16 gap = vu16_load(step->mate_angle + i) - vu16_load(step->aim_angle + i);
    vu16 turn = vu16_load(step->rotation + i) + (vu16)((vi16)(gap * 2) >> 1);
    float precision = 0x1p-14F / (noise.angle * noise.angle);
    vf32 turn_x = vf32_load(step->turn_x + i) + lever_x * surprise_x + lever_y * surprise_y +
                  from_low_halves(vi16_cosine(turn), precision);
    vf32 turn_y = vf32_load(step->turn_y + i) + lever_y * surprise_x - lever_x * surprise_y +
                  from_low_halves(vi16_sine(turn), precision);
    vf32_store(step->scale + i, scale);
    vf32_store(step->surprise_x + i, surprise_x);
    vf32_store(step->surprise_y + i, surprise_y);
    vf32_store(step->turn_x + i, turn_x);
    vf32_store(step->turn_y + i, turn_y);
    vf32_store(step->turn_variance + i, 1 / vf32_sqrt(turn_x * turn_x + turn_y * turn_y + 1e-6F));
    vi32_store(step->rotation + i, vf32_direction(turn_x, -turn_y) & UINT16_MAX);
}

VECTOR_INLINE void learn_from_pair(const steps *step, size_t lane) {
    fpi_growth *growth = step->growths[lane];
    growth->turn_x = step->turn_x[lane];
    growth->turn_y = step->turn_y[lane];
    growth->turn_variance = step->turn_variance[lane];
    growth->cosine = growth->turn_x * growth->turn_variance;
    growth->sine = growth->turn_y * growth->turn_variance;
    growth->rotation = (uint16_t)step->rotation[lane];
    float scale = step->scale[lane];
    learn((lesson){scale, step->surprise_x[lane], step->surprise_y[lane],
                   step->lever_x[lane] * scale, step->lever_y[lane] * scale},
          growth);
}

/* A growth ends at any of these. */
typedef struct limits {
    uint32_t marks, pairs;
    float patience;
} limits;

static size_t keep_growing(steps *step, limits most) {
    size_t kept = 0;
    for (size_t lane = 0; lane < step->count; lane++) {
        const fpi_growth *growth = step->growths[kept] = step->growths[lane];
        kept += (growth->visited < growth->mark_count) & (growth->pair_count < most.pairs) &
                (growth->score > growth->best - most.patience);
    }
    return step->count = kept;
}

/* No loop has a branch that depends on a result, so the turns of each overlap. */
VECTOR_INLINE void take_step(steps *step) {
    const fpi_noise noise = allowed_noise();
    const int16_t angle_scale = (int16_t)(32768 * FPI_NAT * RADIANS_PER_UNIT / noise.angle);
    const int16_t flip_cost = (int16_t)(-vf32_rough_log(vf32_splat(noise.flip))[0] * FPI_NAT);
    const size_t count = step->count;
    size_t paired[FPI_MOST_GROWTHS] = {0}, pairs = 0;
    for (size_t lane = 0; lane < count; lane++)
        choose_mark(step, lane);
    for (size_t i = 0; i < count; i += LANES32)
        take_aim(step, i, noise);
    for (size_t lane = 0; lane < count; lane++)
        cost_marks(step, lane, angle_scale, flip_cost);
    for (size_t i = 0; i < count; i += LANES32)
        judge(step, i, noise);
    for (size_t lane = 0; lane < count; lane++) {
        paired[pairs] = lane;
        pairs += add_evidence(step, lane);
    }
    for (size_t pair = 0; pair < pairs; pair++)
        take_pair(step, paired[pair]);
    for (size_t i = 0; pairs && i < count; i += LANES32)
        turn_to_pairs(step, i, noise);
    for (size_t pair = 0; pair < pairs; pair++)
        learn_from_pair(step, paired[pair]);
}

static void grow(const fpi_pose *poses, size_t count, limits most, fpi_grove *grove) {
    steps step = {.count = count};
    for (size_t lane = 0; lane < FPI_MOST_GROWTHS; lane++)
        step.growths[lane] = &grove->growths[lane];
    for (size_t i = 0, taken = 0; i < count; i++) {
        fpi_growth *growth = step.growths[i];
        growth->mark_count = FPI_MIN(poses[i].query->marks->count, most.marks);
        give_room(grove, taken, growth);
        taken += row_length(growth);
        plant(poses[i], growth);
    }
    while (keep_growing(&step, most))
        take_step(&step);
}

static void try_poses(const fpi_pose *poses, uint32_t count, float patience, fpi_grove *grove) {
    grow(poses, count, (limits){FPI_TRIAL_MARKS, FPI_TRIAL_PAIRS, patience}, grove);
}

static void grow_fully(fpi_pose pose, float patience, fpi_grove *grove) {
    grow(&pose, 1, (limits){FPI_MOST_MARKS, UINT32_MAX, patience}, grove);
}

const fpi_growth_kernels FPI_KERNELS(fpi_growth) = {sprout, try_poses, grow_fully};
