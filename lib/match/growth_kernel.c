#include "match/growth.h"

#include "core/buffer.h"
#include "core/tune.h"
#include "match/model.h"
#include "print/vector_geometry.h"
#include "simd/across.h"

#define POSE_VARIANCE TUNE(PV, 16)
#define RADIANS_PER_UNIT ((float)(2 * FPI_PI / FPI_TURN))

enum { TAKEN = 0x4000, VISITED = INT32_MAX, OUTSIDE_PIXELS = 48 };

/* Half the variance of the skin's movement between each query mark and a point. */
VECTOR_INLINE vf32 semivariance(const fpi_sprout *query, uint32_t i, float x, float y) {
    vf32 dx = vf32_load(query->x + i) - x, dy = vf32_load(query->y + i) - y;
    vf32 squared = dx * dx + dy * dy;
    return vf32_sqrt(squared) * (fpi_fitted_noise.drift / 2 * TUNE(NDR, 1)) +
           squared * (TUNE(NST, 0.0015) / 2);
}

/* Positive floats order as their bits do, which leaves the low bits for the mark's place. */
VECTOR_INLINE void enqueue(fpi_growth *growth, uint32_t i, vf32 variance) {
    vi32 key = (vi32)((variance + 4) * vf32_load(growth->reluctance + i));
    key = (key & -FPI_MOST_MARKS) | (vi32_lane_numbers() + (int32_t)i);
    vi32_store(growth->queue + i, vi32_choose(vi32_load(growth->queue + i) == VISITED,
                                              vi32_splat(VISITED), key));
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
        vf32_store(growth->reluctance + i, vf32_load(query->reluctance + i));
        vi32_store(growth->queue + i, (vi32_lane_numbers() + (int32_t)i >= count) & VISITED);
        enqueue(growth, i, 2 * from_pose + POSE_VARIANCE);
    }
    for (uint32_t i = 0; i < print->count; i += LANES16) {
        vu16 crowding = vu16_load(print->crowding + i);
        vu16_store(growth->handicap + i,
                   crowding | ((vu16)(vi16_lane_numbers() + (int16_t)i >= (int16_t)print->count) & TAKEN));
    }
    growth->pair_count = 0;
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
        vi16 along = vi16_mul_q15(dx, vi16_splat(aim.along_x)) +
                     vi16_mul_q15(dy, vi16_splat(aim.along_y));
        vi16 across = vi16_mul_q15(dx, vi16_splat(aim.across_x)) +
                      vi16_mul_q15(dy, vi16_splat(aim.across_y));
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
    float surprise_x = (x - growth->base_x[k]) * scale, surprise_y = (y - growth->base_y[k]) * scale;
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
        enqueue(growth, i, vf32_max(vf32_load(growth->variance + i) - gain * gain, vf32_splat(0)));
    }
}

/* Scalar rough_log. */
static inline float quick_log(float a) {
    int32_t bits;
    memcpy(&bits, &a, sizeof bits);
    return ((float)bits * 0x1p-23F - 126.94F) * 0.6931472F;
}

static float grow(const fpi_sprout *query, const fpi_marks *print, const fpi_pose *pose,
                  float patience, fpi_growth *growth) {
    fpi_noise noise = fpi_fitted_noise; noise.along *= TUNE(NAL, 2); noise.across *= TUNE(NAC, 1.5); noise.flip = TUNE(NFL, 0.003);
    const float mean_noise = (noise.along + noise.across) / 2;
    const float angle_precision = TUNE(APR, 0.6) / (noise.angle * noise.angle);
    const int16_t angle_scale = (int16_t)(32768 * FPI_NAT * RADIANS_PER_UNIT / noise.angle * TUNE(ASC, 0.8));
    const int16_t flip_cost = (int16_t)(-quick_log(noise.flip) * FPI_NAT);
    plant(query, print, pose, growth);

    float cosine = growth->cosine = fpi_cosine(pose->rotation), sine = growth->sine = fpi_sine(pose->rotation);
    float turn_x = cosine * pose->turn_precision, turn_y = sine * pose->turn_precision;
    float turn_variance = 1 / pose->turn_precision, score = 0, best = 0;
    uint16_t rotation = pose->rotation;
    uint32_t count = query->marks->count;
    for (uint32_t step = 0; step < count && score > best - patience; step++) {
        uint32_t k = take_next(growth, count);
        float lever_x = growth->lever_x[k], lever_y = growth->lever_y[k];
        float spread = growth->variance[k] +
                       (lever_x * lever_x + lever_y * lever_y) * turn_variance * TUNE(TVS, 0.5);
        /* Scaled so that half the squared error comes out in FPI_NAT. */
        float along = 46341 / sqrtf(FPI_MAX(spread + noise.along, 4.1F));
        float across = 46341 / sqrtf(FPI_MAX(spread + noise.across, 4.1F));
        float ridge_x = query->cosine[k] * cosine - query->sine[k] * sine;
        float ridge_y = -query->sine[k] * cosine - query->cosine[k] * sine;
        target aim = {
0,0,
            (uint16_t)(query->marks->angle[k] + rotation),
            (int16_t)(ridge_x * along), (int16_t)(ridge_y * along),
            (int16_t)(-ridge_y * across), (int16_t)(ridge_x * across),
        };
        fpi_growth_predict(growth, k, &aim.x, &aim.y);
        nearest found = cost_marks(print, aim, angle_scale, flip_cost, growth);
        float missed = query->missed[k] * (found.distance < TUNE(OUT, OUTSIDE_PIXELS) ? TUNE(MIN_, 0.8) : TUNE(MOUT, 0.4));
        float evidence = query->found[k] + TUNE(PEAK, 10.7) - quick_log(spread + mean_noise) -
                         (float)found.cost / FPI_NAT;
        float lead = evidence - missed, blend = FPI_MAX(2.4F - fabsf(lead), 0);
        evidence = FPI_MAX(evidence, missed) + blend * blend * 0.12F; /* the log of their sum */
        score += evidence;
        best = FPI_MAX(best, score);
        if (lead < TUNE(ACC, 0.3) || growth->pair_count == FPI_MOST_PAIRS)
            continue;

        uint32_t mate = place_of_cost(growth, found.cost);
        float x = (float)print->x[mate] / FPI_MARK_UNIT, y = (float)print->y[mate] / FPI_MARK_UNIT;
        float variance = growth->variance[k] + mean_noise;
        float reach_x = (x - growth->base_x[k]) / variance, reach_y = (y - growth->base_y[k]) / variance;
        uint16_t turn = (uint16_t)(rotation + (int16_t)((print->angle[mate] - aim.angle) * 2) / 2);
        turn_x += lever_x * reach_x + lever_y * reach_y + fpi_cosine(turn) * angle_precision;
        turn_y += lever_y * reach_x - lever_x * reach_y + fpi_sine(turn) * angle_precision;
        turn_variance = 1 / sqrtf(turn_x * turn_x + turn_y * turn_y + 1e-6F);
        cosine = growth->cosine = turn_x * turn_variance;
        sine = growth->sine = turn_y * turn_variance;
        rotation = fpi_direction(turn_x, -turn_y);
        learn(query, k, x, y, variance, growth);
        growth->handicap[mate] = TAKEN;
        growth->pairs[growth->pair_count++] =
            (fpi_pair){(uint16_t)k, (uint16_t)mate, evidence, spread};
    }
    return best + TUNE(ENDW, 0) * (score - best);
}

const fpi_growth_kernels FPI_KERNELS(fpi_growth) = {grow};
