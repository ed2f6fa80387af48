#include "match/growth.h"

#include "core/buffer.h"
#include "match/model.h"
#include "print/vector_geometry.h"
#include "simd/across.h"

#define RADIANS_PER_UNIT ((float)(2 * FPI_PI / FPI_TURN))
#define POSE_VARIANCE 16.0F
#define PERFECT_PAIR 10.7F /* the log odds of an exact pair, before its variance and crowding */
#define LEAST_LEAD 0.3F    /* of a pair over a miss, for it to be taken */

enum { TAKEN = 0x4000, VISITED = INT32_MAX, OUTSIDE_PIXELS = 48 };

/* The noise was fitted to the pairs that were found, which are the better behaved. */
static inline fpi_noise allowed_noise(void) {
    fpi_noise noise = fpi_fitted_noise;
    noise.along *= 2;
    noise.across *= 1.5F;
    noise.strain += 0.0013F;
    noise.angle *= 1.25F;
    noise.flip += 0.003F;
    return noise;
}

/* Half the variance of the skin's movement between each query mark and a point. */
VECTOR_INLINE vf32 semivariance(const fpi_sprout *query, uint32_t i, float x, float y) {
    vf32 dx = vf32_load(query->x + i) - x, dy = vf32_load(query->y + i) - y;
    vf32 squared = dx * dx + dy * dy;
    fpi_noise noise = allowed_noise();
    return vf32_sqrt(squared) * (noise.drift / 2) + squared * (noise.strain / 2);
}

/* Positive floats order as their bits do, which leaves the low bits for the mark's place. */
VECTOR_INLINE void enqueue(const fpi_sprout *query, fpi_predictions of, uint32_t i, vf32 variance) {
    vi32 key = (vi32)((variance + 4) * vf32_load(query->reluctance + i));
    key = (key & -FPI_MOST_MARKS) | (vi32_lane_numbers() + (int32_t)i);
    vi32_store(of.queue + i, key | ((vi32_load(of.queue + i) == VISITED) & VISITED));
    vf32_store(of.variance + i, variance);
}

static size_t row_length(uint32_t marks) {
    return (size_t)(marks + LANES32 - 1) / LANES32 * LANES32;
}

static fpi_growth *give_room(fpi_grove *grove, size_t number, size_t length) {
    fpi_growth *growth = &grove->growths[number];
    float *rows = grove->predictions + number * 6 * length;
    growth->of = (fpi_predictions){rows,
                                   rows + length,
                                   rows + 2 * length,
                                   rows + 3 * length,
                                   rows + 4 * length,
                                   rows + 5 * length,
                                   grove->queues + number * length};
    /* The spare row keeps the growths from sharing cache sets. */
    growth->factor = grove->factors + number * (FPI_TRIAL_PAIRS + 1) * length;
    return growth;
}

static void plant(const fpi_sprout *query, uint32_t marks, fpi_pose pose, fpi_growth *growth) {
    const fpi_predictions of = growth->of;
    for (uint32_t i = 0; i < marks; i += LANES32) {
        vf32 from_pose = semivariance(query, i, pose.query_x, pose.query_y);
        vf32_store(of.from_pose + i, from_pose);
        vf32_store(of.base_x + i, vf32_splat(pose.print_x));
        vf32_store(of.base_y + i, vf32_splat(pose.print_y));
        vf32_store(of.lever_x + i, vf32_load(query->x + i) - pose.query_x);
        vf32_store(of.lever_y + i, vf32_load(query->y + i) - pose.query_y);
        vi32_store(of.queue + i, (vi32_lane_numbers() + (int32_t)i >= (int32_t)marks) & VISITED);
        enqueue(query, of, i, 2 * from_pose + POSE_VARIANCE);
    }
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

VECTOR_INLINE uint32_t take_next(int32_t *queue, uint32_t count) {
    vi32 least = vi32_splat(VISITED);
    for (uint32_t i = 0; i < count; i += LANES32)
        least = vi32_min(least, vi32_load(queue + i));
    uint32_t place = (uint32_t)vi32_least(least) % FPI_MOST_MARKS;
    queue[place] = VISITED;
    return place;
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

/* What a pair tells, over its deviation. */
typedef struct lesson {
    float scale, surprise_x, surprise_y, lever_x, lever_y;
} lesson;

/* Conditions every prediction on the growth's newest pair. */
VECTOR_INLINE void learn(const fpi_sprout *query, size_t length, lesson told, fpi_growth *growth) {
    const fpi_predictions of = growth->of;
    size_t k = growth->pairs[growth->pair_count].query;
    float shared = of.from_pose[k] + POSE_VARIANCE, x = query->x[k], y = query->y[k];
    const float *factor = growth->factor;
    float *row = growth->factor + growth->pair_count++ * length;
    for (uint32_t i = 0; i < length; i += LANES32) {
        vf32 covariance = vf32_load(of.from_pose + i) + shared - semivariance(query, i, x, y);
        vf32 explained = {0};
        for (const float *earlier = factor; earlier < row; earlier += length)
            explained += vf32_load(earlier + i) * earlier[k];
        vf32 gain = (covariance - explained) * told.scale;
        vf32_store(row + i, gain);
        vf32_store(of.base_x + i, vf32_load(of.base_x + i) + gain * told.surprise_x);
        vf32_store(of.base_y + i, vf32_load(of.base_y + i) + gain * told.surprise_y);
        vf32_store(of.lever_x + i, vf32_load(of.lever_x + i) - gain * told.lever_x);
        vf32_store(of.lever_y + i, vf32_load(of.lever_y + i) - gain * told.lever_y);
        enqueue(query, of, i, vf32_max(vf32_load(of.variance + i) - gain * gain, vf32_splat(0)));
    }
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

VECTOR_INLINE target aim_at(const fpi_sprout *query, uint32_t k, float spread, fpi_noise noise,
                            const fpi_growth *growth) {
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

VECTOR_INLINE void choose_mark(const fpi_sprout *query, uint32_t marks, fpi_noise noise,
                               visit *step) {
    fpi_growth *growth = step->growth;
    uint32_t k = step->mark = take_next(growth->of.queue, marks);
    float lever_x = growth->of.lever_x[k], lever_y = growth->of.lever_y[k];
    step->spread = growth->of.variance[k] +
                   (lever_x * lever_x + lever_y * lever_y) * growth->turn_variance / 2;
    step->aim = aim_at(query, k, step->spread, noise, growth);
}

/* Adds the step's evidence, and tells whether it found a pair. */
VECTOR_INLINE bool judge(const fpi_sprout *query, fpi_noise noise, const visit *step) {
    static const float miss_shares[] = {0.8F, 0.4F}; /* a miss beyond the print's edge says less */
    fpi_growth *growth = step->growth;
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
        kept += (growth->visited < most.marks) & (growth->pair_count < most.pairs) &
                (growth->score > growth->best - most.patience);
    }
    return kept;
}

/* Each loop has no branch that depends on a result, so its turns overlap. */
static void grow(const fpi_sprout *query, const fpi_pose *poses, size_t count, limits most,
                 fpi_grove *grove) {
    const fpi_noise noise = allowed_noise();
    const int16_t angle_scale = (int16_t)(32768 * FPI_NAT * RADIANS_PER_UNIT / noise.angle);
    const int16_t flip_cost = (int16_t)(-quick_log(noise.flip) * FPI_NAT);
    const size_t length = row_length(most.marks);
    visit steps[FPI_MOST_GROWTHS];
    for (size_t i = 0; i < count; i++)
        plant(query, most.marks, poses[i], steps[i].growth = give_room(grove, i, length));
    while ((count = keep_growing(steps, count, most))) {
        for (size_t i = 0; i < count; i++)
            choose_mark(query, most.marks, noise, &steps[i]);
        for (size_t i = 0; i < count; i++)
            steps[i].found = cost_marks(steps[i].aim, steps[i].growth, angle_scale, flip_cost);
        visit *paired[FPI_MOST_GROWTHS];
        size_t pairs = 0;
        for (size_t i = 0; i < count; i++) {
            paired[pairs] = &steps[i];
            pairs += judge(query, noise, &steps[i]);
        }
        for (size_t i = 0; i < pairs; i++)
            take_pair(noise, paired[i]);
        for (size_t i = 0; i < pairs; i++)
            settle_rotation(paired[i]->growth);
        for (size_t i = 0; i < pairs; i++)
            learn(query, length, paired[i]->told, paired[i]->growth);
    }
}

static void try_poses(const fpi_sprout *query, const fpi_pose *poses, uint32_t count,
                      float patience, fpi_grove *grove) {
    uint32_t marks = FPI_MIN(query->marks->count, FPI_TRIAL_MARKS);
    grow(query, poses, count, (limits){marks, FPI_TRIAL_PAIRS, patience}, grove);
}

static void grow_fully(const fpi_sprout *query, fpi_pose pose, float patience, fpi_grove *grove) {
    grow(query, &pose, 1, (limits){query->marks->count, UINT32_MAX, patience}, grove);
}

const fpi_growth_kernels FPI_KERNELS(fpi_growth) = {try_poses, grow_fully};
