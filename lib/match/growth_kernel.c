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

/* Where a query mark should lie in the print, with the errors' inverse deviations in Q15. */
typedef struct target {
    int16_t x, y;
    uint16_t angle;
    int16_t along_x, along_y, across_x, across_y;
} target;

typedef struct nearest {
    uint16_t cost, distance;
} nearest;

VECTOR_INLINE nearest cost_marks(target aim, fpi_growth *growth, int16_t angle_scale,
                                 int16_t flip_cost) {
    const fpi_marks *print = growth->print;
    vu16 least = vu16_splat(UINT16_MAX), closest = least;
    for (uint32_t i = 0, count = print->count; i < count; i += LANES16) {
        vi16 dx = vi16_clamp(vi16_load(print->x + i) - aim.x, 1023) * 32;
        vi16 dy = vi16_clamp(vi16_load(print->y + i) - aim.y, 1023) * 32;
        vi16 along =
            vi16_mul_q15(dx, vi16_splat(aim.along_x)) + vi16_mul_q15(dy, vi16_splat(aim.along_y));
        vi16 across =
            vi16_mul_q15(dx, vi16_splat(aim.across_x)) + vi16_mul_q15(dy, vi16_splat(aim.across_y));
        vu16 turn = vu16_load(print->angle + i) - aim.angle;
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
    return (nearest){vu16_least(least), vu16_least(closest) / (32 * FPI_MARK_UNIT)};
}

VECTOR_INLINE uint16_t place_of_cost(const fpi_growth *growth, uint16_t cost) {
    vu16 first = vu16_splat(UINT16_MAX), places = (vu16)vi16_lane_numbers();
    for (uint32_t i = 0; i < growth->print->count; i += LANES16, places += LANES16)
        first = vu16_min(first, places | (vu16)(vu16_load(growth->costs + i) != cost));
    return vu16_least(first);
}

/* The natural logarithm to within 0.03, from a float's bits. */
static inline float quick_log(float a) {
    int32_t bits;
    memcpy(&bits, &a, sizeof bits);
    return ((float)bits * 0x1p-23F - 126.94F) * 0.6931472F;
}

/* log(e^a + e^b), to within 0.09. */
static inline float log_sum(float a, float b) {
    float overlap = FPI_MAX(2.4F - fabsf(a - b), 0);
    return FPI_MAX(a, b) + overlap * overlap * 0.12F;
}

VECTOR_INLINE target aim_at(uint32_t k, float spread, fpi_noise noise, const fpi_growth *growth) {
    const fpi_sprout *query = growth->query;
    /* Scaled so that half the squared error comes out in FPI_NAT, and so that the lanes hold it. */
    float along = 46341 / sqrtf(FPI_MAX(spread + noise.along, 4.1F));
    float across = 46341 / sqrtf(FPI_MAX(spread + noise.across, 4.1F));
    float ridge_x = query->cosine[k] * growth->cosine - query->sine[k] * growth->sine;
    float ridge_y = -query->sine[k] * growth->cosine - query->cosine[k] * growth->sine;
    target aim = {
        .angle = (uint16_t)(query->marks->angle[k] + growth->rotation),
        .along_x = (int16_t)(ridge_x * along),
        .along_y = (int16_t)(ridge_y * along),
        .across_x = (int16_t)(-ridge_y * across),
        .across_y = (int16_t)(ridge_x * across),
    };
    fpi_growth_predict(growth, k, &aim.x, &aim.y);
    return aim;
}

/* One step of one growth. */
typedef struct visit {
    fpi_growth *growth;
    uint32_t mark;
    float spread;
    target aim;
    nearest found;
    lesson told;
} visit;

VECTOR_INLINE void choose_mark(fpi_noise noise, visit *step) {
    fpi_growth *growth = step->growth;
    uint32_t k = step->mark = take_next(growth->of.queue, growth->mark_count);
    float lever_x = growth->of.lever_x[k], lever_y = growth->of.lever_y[k];
    step->spread = growth->of.variance[k] +
                   (lever_x * lever_x + lever_y * lever_y) * growth->turn_variance / 2;
    step->aim = aim_at(k, step->spread, noise, growth);
}

/* Adds the step's evidence, and tells whether it found a pair. */
VECTOR_INLINE bool judge(fpi_noise noise, const visit *step) {
    static const float miss_shares[] = {0.8F, 0.4F}; /* a miss beyond the print's edge says less */
    fpi_growth *growth = step->growth;
    const fpi_sprout *query = growth->query;
    float missed = query->missed[step->mark] * miss_shares[step->found.distance >= OUTSIDE_PIXELS];
    float paired = query->found[step->mark] + PERFECT_PAIR -
                   quick_log(step->spread + (noise.along + noise.across) / 2) -
                   (float)step->found.cost / FPI_NAT;
    float evidence = log_sum(paired, missed);
    growth->score += evidence;
    growth->best = FPI_MAX(growth->best, growth->score);
    growth->visited++;
    growth->pairs[growth->pair_count] = (fpi_pair){(uint16_t)step->mark, 0, evidence, step->spread};
    return (paired - missed >= LEAST_LEAD) & (growth->pair_count < FPI_MOST_PAIRS);
}

/* Both where the mate lies and where it points bear on the rotation. */
VECTOR_INLINE void take_pair(fpi_noise noise, visit *step) {
    fpi_growth *growth = step->growth;
    const fpi_marks *print = growth->print;
    uint32_t k = step->mark;
    uint16_t mate = growth->pairs[growth->pair_count].print =
        place_of_cost(growth, step->found.cost);
    growth->handicap[mate] = TAKEN;
    float scale = 1 / sqrtf(growth->of.variance[k] + (noise.along + noise.across) / 2);
    lesson told = step->told = (lesson){
        scale,
        ((float)print->x[mate] / FPI_MARK_UNIT - growth->of.base_x[k]) * scale,
        ((float)print->y[mate] / FPI_MARK_UNIT - growth->of.base_y[k]) * scale,
        growth->of.lever_x[k] * scale,
        growth->of.lever_y[k] * scale,
    };
    float precision = 1 / (noise.angle * noise.angle);
    uint16_t turn =
        (uint16_t)(growth->rotation + (int16_t)((print->angle[mate] - step->aim.angle) * 2) / 2);
    growth->turn_x += told.lever_x * told.surprise_x + told.lever_y * told.surprise_y +
                      fpi_cosine(turn) * precision;
    growth->turn_y += told.lever_y * told.surprise_x - told.lever_x * told.surprise_y +
                      fpi_sine(turn) * precision;
}

VECTOR_INLINE void settle_rotation(fpi_growth *growth) {
    float turn_x = growth->turn_x, turn_y = growth->turn_y;
    growth->turn_variance = 1 / sqrtf(turn_x * turn_x + turn_y * turn_y + 1e-6F);
    growth->cosine = turn_x * growth->turn_variance;
    growth->sine = turn_y * growth->turn_variance;
    growth->rotation = fpi_direction(turn_x, -turn_y);
}

/* A growth ends at any of these. */
typedef struct limits {
    uint32_t marks, pairs;
    float patience;
} limits;

static size_t keep_growing(visit *steps, size_t count, limits most) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const fpi_growth *growth = steps[kept].growth = steps[i].growth;
        kept += (growth->visited < growth->mark_count) & (growth->pair_count < most.pairs) &
                (growth->score > growth->best - most.patience);
    }
    return kept;
}

/* Each loop has no branch that depends on a result, so its turns overlap. */
static void grow(const fpi_pose *poses, size_t count, limits most, fpi_grove *grove) {
    const fpi_noise noise = allowed_noise();
    const int16_t angle_scale = (int16_t)(32768 * FPI_NAT * RADIANS_PER_UNIT / noise.angle);
    const int16_t flip_cost = (int16_t)(-quick_log(noise.flip) * FPI_NAT);
    visit steps[FPI_MOST_GROWTHS];
    for (size_t i = 0, taken = 0; i < count; i++) {
        fpi_growth *growth = steps[i].growth = &grove->growths[i];
        growth->mark_count = FPI_MIN(poses[i].query->marks->count, most.marks);
        give_room(grove, taken, growth);
        taken += row_length(growth);
        plant(poses[i], growth);
    }
    while ((count = keep_growing(steps, count, most))) {
        for (size_t i = 0; i < count; i++)
            choose_mark(noise, &steps[i]);
        for (size_t i = 0; i < count; i++)
            steps[i].found = cost_marks(steps[i].aim, steps[i].growth, angle_scale, flip_cost);
        visit *paired[FPI_MOST_GROWTHS];
        size_t pairs = 0;
        for (size_t i = 0; i < count; i++) {
            paired[pairs] = &steps[i];
            pairs += judge(noise, &steps[i]);
        }
        for (size_t i = 0; i < pairs; i++)
            take_pair(noise, paired[i]);
        for (size_t i = 0; i < pairs; i++)
            settle_rotation(paired[i]->growth);
        for (size_t i = 0; i < pairs; i++)
            learn(paired[i]->told, paired[i]->growth);
    }
}

static void try_poses(const fpi_pose *poses, uint32_t count, float patience, fpi_grove *grove) {
    grow(poses, count, (limits){FPI_TRIAL_MARKS, FPI_TRIAL_PAIRS, patience}, grove);
}

static void grow_fully(fpi_pose pose, float patience, fpi_grove *grove) {
    grow(&pose, 1, (limits){FPI_MOST_MARKS, UINT32_MAX, patience}, grove);
}

const fpi_growth_kernels FPI_KERNELS(fpi_growth) = {sprout, try_poses, grow_fully};
