/* For kernels: the Gaussian process that predicts where the query's marks lie. */
#ifndef FPI_MATCH_SKIN_H
#define FPI_MATCH_SKIN_H

#include "core/buffer.h"
#include "match/growth.h"
#include "match/model.h"
#include "simd/across.h"

#define POSE_VARIANCE 16.0F

enum { VISITED = INT32_MAX };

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

static inline size_t row_length(const fpi_growth *growth) {
    return (size_t)(growth->mark_count + LANES32 - 1) / LANES32 * LANES32;
}

/* Its rows follow those of the growths before it, whose lengths add up to `taken`. */
static inline void give_room(fpi_grove *grove, size_t taken, fpi_growth *growth) {
    size_t length = row_length(growth);
    float *rows = grove->predictions + 6 * taken;
    growth->of = (fpi_predictions){rows,
                                   rows + length,
                                   rows + 2 * length,
                                   rows + 3 * length,
                                   rows + 4 * length,
                                   rows + 5 * length,
                                   grove->queues + taken};
    /* The spare row keeps the growths from sharing cache sets. */
    growth->factor = grove->factors + (FPI_TRIAL_PAIRS + 1) * taken;
}

static inline void predict_from(fpi_pose pose, const fpi_growth *growth) {
    const fpi_sprout *query = growth->query;
    const fpi_predictions of = growth->of;
    for (uint32_t i = 0, marks = growth->mark_count; i < marks; i += LANES32) {
        vf32 from_pose = semivariance(query, i, pose.query_x, pose.query_y);
        vf32_store(of.from_pose + i, from_pose);
        vf32_store(of.base_x + i, vf32_splat(pose.print_x));
        vf32_store(of.base_y + i, vf32_splat(pose.print_y));
        vf32_store(of.lever_x + i, vf32_load(query->x + i) - pose.query_x);
        vf32_store(of.lever_y + i, vf32_load(query->y + i) - pose.query_y);
        vi32_store(of.queue + i, (vi32_lane_numbers() + (int32_t)i >= (int32_t)marks) & VISITED);
        enqueue(query, of, i, 2 * from_pose + POSE_VARIANCE);
    }
}

typedef struct places {
    vi32 x, y;
} places;

VECTOR_INLINE vi32 in_mark_units(vf32 pixels) {
    pixels = vf32_max(vf32_min(pixels, vf32_splat(FPI_MARK_REACH)), vf32_splat(-FPI_MARK_REACH));
    return __builtin_convertvector(pixels * FPI_MARK_UNIT, vi32);
}

/* Where the marks from `i` on should lie among the print's. */
VECTOR_INLINE places predicted(fpi_predictions of, size_t i, vf32 cosine, vf32 sine) {
    vf32 lever_x = vf32_load(of.lever_x + i), lever_y = vf32_load(of.lever_y + i);
    return (places){in_mark_units(vf32_load(of.base_x + i) + lever_x * cosine + lever_y * sine),
                    in_mark_units(vf32_load(of.base_y + i) + lever_y * cosine - lever_x * sine)};
}

VECTOR_INLINE uint32_t take_next(int32_t *queue, uint32_t count) {
    vi32 least = vi32_splat(VISITED);
    for (uint32_t i = 0; i < count; i += LANES32)
        least = vi32_min(least, vi32_load(queue + i));
    uint32_t place = (uint32_t)vi32_least(least) % FPI_MOST_MARKS;
    queue[place] = VISITED;
    return place;
}

/* What a pair tells, over its deviation. */
typedef struct lesson {
    float scale, surprise_x, surprise_y, lever_x, lever_y;
} lesson;

/* Conditions every prediction on the growth's newest pair. */
VECTOR_INLINE void learn(lesson told, fpi_growth *growth) {
    const fpi_sprout *query = growth->query;
    const fpi_predictions of = growth->of;
    size_t length = row_length(growth), k = growth->pairs[growth->pair_count].query;
    float shared = of.from_pose[k] + POSE_VARIANCE, x = query->x[k], y = query->y[k];
    const float *factor = growth->factor;
    float *row = growth->factor + growth->pair_count++ * length;
    for (uint32_t i = 0; i < length; i += LANES32) {
        vf32 covariance = vf32_load(of.from_pose + i) + shared - semivariance(query, i, x, y);
        vf32 explained = {0};
        const float *earlier = factor;
        for (; earlier + length < row; earlier += 2 * length) /* in twos, to wait for fewer sums */
            explained += vf32_load(earlier + i) * earlier[k] +
                         vf32_load(earlier + length + i) * earlier[length + k];
        if (earlier < row)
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

#endif
