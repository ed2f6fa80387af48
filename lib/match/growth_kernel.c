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
VECTOR_INLINE void enqueue(const fpi_sprout *query, fpi_growth *growth, uint32_t i, vf32 variance) {
    vi32 key = (vi32)((variance + 4) * vf32_load(query->reluctance + i));
    key = (key & -FPI_MOST_MARKS) | (vi32_lane_numbers() + (int32_t)i);
    vi32_store(growth->queue + i,
               vi32_choose(vi32_load(growth->queue + i) == VISITED, vi32_splat(VISITED), key));
    vf32_store(growth->variance + i, variance);
}

static void plant(const fpi_sprout *query, const fpi_marks *print, const fpi_pose *pose,
                  fpi_growth *growth) {
    int32_t count = (int32_t)query->marks->count;
    for (uint32_t i = 0; i < (uint32_t)count; i += LANES32) {
        vf32 from_pose = semivariance(query, i, pose->query_x, pose->query_y);
        vf32_store(growth->from_pose + i, from_pose);
        vf32_store(growth->base_x + i, vf32_splat(pose->print_x));
        vf32_store(growth->base_y + i, vf32_splat(pose->print_y));
        vf32_store(growth->lever_x + i, vf32_load(query->x + i) - pose->query_x);
        vf32_store(growth->lever_y + i, vf32_load(query->y + i) - pose->query_y);
        vi32_store(growth->queue + i, (vi32_lane_numbers() + (int32_t)i >= count) & VISITED);
        enqueue(query, growth, i, 2 * from_pose + POSE_VARIANCE);
    }
    for (uint32_t i = 0; i < print->count; i += LANES16) {
        vu16 crowding = vu16_load(print->crowding + i);
        vu16_store(growth->handicap + i,
                   crowding |
                       ((vu16)(vi16_lane_numbers() + (int16_t)i >= (int16_t)print->count) & TAKEN));
    }
    growth->pair_count = 0;
    growth->rotation = pose->rotation;
    growth->cosine = fpi_cosine(pose->rotation);
    growth->sine = fpi_sine(pose->rotation);
    growth->turn_x = growth->cosine * pose->turn_precision;
    growth->turn_y = growth->sine * pose->turn_precision;
    growth->turn_variance = 1 / pose->turn_precision;
}

VECTOR_INLINE uint32_t take_next(fpi_growth *growth, uint32_t count) {
    vi32 least = vi32_splat(VISITED);
    for (uint32_t i = 0; i < count; i += LANES32)
        least = vi32_min(least, vi32_load(growth->queue + i));
    int32_t key = vi32_least(least);
    uint32_t place = (uint32_t)key % FPI_MOST_MARKS, first = place / LANES32 * LANES32;
    /* A whole vector is stored, as a narrow store would stall the next load. */
    vi32 keys = vi32_load(growth->queue + first);
    vi32_store(growth->queue + first, keys | ((keys == key) & VISITED));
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

VECTOR_INLINE nearest cost_marks(const fpi_marks *print, target aim, int16_t angle_scale,
                                 int16_t flip_cost, fpi_growth *growth) {
    vu16 least = vu16_splat(UINT16_MAX), closest = least;
    for (uint32_t i = 0; i < print->count; i += LANES16) {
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

VECTOR_INLINE uint32_t place_of_cost(const fpi_growth *growth, uint16_t cost) {
    for (uint32_t i = 0;; i += LANES16) {
        uint64_t bits = vi8_bits((vi8)(vu16_load(growth->costs + i) == cost));
        if (bits)
            return i + (uint32_t)__builtin_ctzll(bits) / 2;
    }
}

/* Conditions every prediction on query mark `k` having been seen at (x, y). */
VECTOR_INLINE void learn(const fpi_sprout *query, uint32_t k, float x, float y, float variance,
                         fpi_growth *growth) {
    uint32_t count = query->marks->count, stride = (count + 15) / 16 * 16;
    float scale = 1 / sqrtf(variance), shared = growth->from_pose[k] + POSE_VARIANCE;
    float surprise_x = (x - growth->base_x[k]) * scale,
          surprise_y = (y - growth->base_y[k]) * scale;
    float lever_x = growth->lever_x[k] * scale, lever_y = growth->lever_y[k] * scale;
    float *row = growth->factor + (size_t)growth->pair_count * stride;
    for (uint32_t i = 0; i < count; i += LANES32) {
        vf32 covariance = vf32_load(growth->from_pose + i) + shared -
                          semivariance(query, i, query->x[k], query->y[k]);
        vf32 explained = {0};
        for (const float *earlier = growth->factor; earlier < row; earlier += stride)
            explained += vf32_load(earlier + i) * earlier[k];
        vf32 gain = (covariance - explained) * scale;
        vf32_store(row + i, gain);
        vf32_store(growth->base_x + i, vf32_load(growth->base_x + i) + gain * surprise_x);
        vf32_store(growth->base_y + i, vf32_load(growth->base_y + i) + gain * surprise_y);
        vf32_store(growth->lever_x + i, vf32_load(growth->lever_x + i) - gain * lever_x);
        vf32_store(growth->lever_y + i, vf32_load(growth->lever_y + i) - gain * lever_y);
        enqueue(query, growth, i,
                vf32_max(vf32_load(growth->variance + i) - gain * gain, vf32_splat(0)));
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

/* Both where the mate lies and where it points bear on the rotation. */
VECTOR_INLINE void take_pair(const fpi_sprout *query, const fpi_marks *print, fpi_pair pair,
                             uint16_t aimed_angle, fpi_noise noise, fpi_growth *growth) {
    uint32_t k = pair.query;
    float x = (float)print->x[pair.print] / FPI_MARK_UNIT,
          y = (float)print->y[pair.print] / FPI_MARK_UNIT;
    float variance = growth->variance[k] + (noise.along + noise.across) / 2;
    float reach_x = (x - growth->base_x[k]) / variance,
          reach_y = (y - growth->base_y[k]) / variance;
    float lever_x = growth->lever_x[k], lever_y = growth->lever_y[k];
    float precision = 1 / (noise.angle * noise.angle);
    uint16_t turn =
        (uint16_t)(growth->rotation + (int16_t)((print->angle[pair.print] - aimed_angle) * 2) / 2);
    float turn_x = growth->turn_x +=
        lever_x * reach_x + lever_y * reach_y + fpi_cosine(turn) * precision;
    float turn_y = growth->turn_y +=
        lever_y * reach_x - lever_x * reach_y + fpi_sine(turn) * precision;
    growth->turn_variance = 1 / sqrtf(turn_x * turn_x + turn_y * turn_y + 1e-6F);
    growth->cosine = turn_x * growth->turn_variance;
    growth->sine = turn_y * growth->turn_variance;
    growth->rotation = fpi_direction(turn_x, -turn_y);
    learn(query, k, x, y, variance, growth);
    growth->handicap[pair.print] = TAKEN;
    growth->pairs[growth->pair_count++] = pair;
}

static float grow(const fpi_sprout *query, const fpi_marks *print, const fpi_pose *pose,
                  float patience, fpi_growth *growth) {
    const fpi_noise noise = allowed_noise();
    const int16_t angle_scale = (int16_t)(32768 * FPI_NAT * RADIANS_PER_UNIT / noise.angle);
    const int16_t flip_cost = (int16_t)(-quick_log(noise.flip) * FPI_NAT);
    plant(query, print, pose, growth);
    float score = 0, best = 0;
    uint32_t count = query->marks->count;
    for (uint32_t visited = 0; visited < count && score > best - patience; visited++) {
        uint32_t k = take_next(growth, count);
        float lever_x = growth->lever_x[k], lever_y = growth->lever_y[k];
        float spread = growth->variance[k] +
                       (lever_x * lever_x + lever_y * lever_y) * growth->turn_variance / 2;
        target aim = aim_at(query, k, spread, noise, growth);
        nearest found = cost_marks(print, aim, angle_scale, flip_cost, growth);

        /* A miss beyond the print's edge says less. */
        float missed = query->missed[k] * (found.distance < OUTSIDE_PIXELS ? 0.8F : 0.4F);
        float paired = query->found[k] + PERFECT_PAIR -
                       quick_log(spread + (noise.along + noise.across) / 2) -
                       (float)found.cost / FPI_NAT;
        float evidence = log_sum(paired, missed);
        score += evidence;
        best = FPI_MAX(best, score);
        if (paired - missed >= LEAST_LEAD && growth->pair_count < FPI_MOST_PAIRS)
            take_pair(query, print,
                      (fpi_pair){(uint16_t)k, (uint16_t)place_of_cost(growth, found.cost), evidence,
                                 spread},
                      aim.angle, noise, growth);
    }
    return best;
}

const fpi_growth_kernels FPI_KERNELS(fpi_growth) = {grow};
