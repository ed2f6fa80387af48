/* For kernels: what surrounds a minutia, and the networks that weigh it. */
#ifndef FPI_MATCH_FEATURES_H
#define FPI_MATCH_FEATURES_H

#include "core/buffer.h"
#include "match/marks.h"
#include "match/model.h"
#include "print/vector_geometry.h"
#include "simd/across.h"

static inline uint32_t band_of(int y) {
    return (uint32_t)(y + FPI_BANDS / 2 * FPI_BAND_HEIGHT) / FPI_BAND_HEIGHT;
}

/* Up to FPI_MINUTIA_ROOM points within FPI_MARK_REACH, with room to fill their last vector. */
typedef struct point_columns {
    const int16_t *x, *y;
    const uint16_t *angle;
    uint32_t count;
} point_columns;

static inline void sow(point_columns points, fpi_field *restrict field) {
    uint16_t *starts = memset(field->band_starts, 0, sizeof field->band_starts);
    for (uint32_t i = 0; i < points.count; i++)
        starts[band_of(points.y[i])]++;
    for (uint32_t band = 0, end = 0; band <= FPI_BANDS; band++)
        starts[band] = (uint16_t)(end += starts[band]);
    for (uint32_t i = points.count; i--;) {
        uint32_t place = --starts[band_of(points.y[i])];
        field->x[place] = points.x[i];
        field->y[place] = points.y[i];
        field->angle[place] = points.angle[i];
        field->origin[place] = (uint16_t)i;
    }
    field->count = points.count;
}

static inline point_columns points_of(const fpi_field *field) {
    return (point_columns){field->x, field->y, field->angle, field->count};
}

enum { SURROUNDING_RADIUS = 64 };

/*
 * The points come in the order of their bands, and `values`, 0 to 255, go with `others`. A point
 * does not count the one at its place in `selves`, if that is not NULL.
 */
VECTOR_INLINE void survey(point_columns points, const uint16_t *selves, const fpi_field *others,
                          const int16_t *values, fpi_surroundings *around) {
    enum {
        LIMIT = SURROUNDING_RADIUS * FPI_MARK_UNIT - 1,
        BEYOND = LIMIT * LIMIT / 32, /* where a point counts for nothing, and may be passed over */
        BANDS_AROUND = (LIMIT + 1) / FPI_BAND_HEIGHT
    };
    for (uint32_t i = 0; i < points.count; i += LANES16) {
        vi16 x = vi16_load(points.x + i), y = vi16_load(points.y + i);
        vu16 angle = vu16_load(points.angle + i), nearest = vu16_splat(BEYOND);
        vu16 wide = {0}, valued = {0}, pull_x = {0}, pull_y = {0}, near = {0}, bend = {0};
        uint32_t top = FPI_MAX(band_of(points.y[i]), BANDS_AROUND) - BANDS_AROUND;
        uint32_t bottom = band_of(points.y[FPI_MIN(i + LANES16, points.count) - 1]) + BANDS_AROUND;
        uint32_t j = others->band_starts[top];
        uint32_t end = others->band_starts[FPI_MIN(bottom + 1, FPI_BANDS)];
        vu16 self_ahead = selves ? vu16_load(selves + i) - (uint16_t)j : (vu16){0};
        for (; j < end; j++, self_ahead -= 1) {
            vi16 dx = vi16_clamp((vi16)((uint16_t)others->x[j] - (vu16)x), LIMIT) * 32;
            vi16 dy = vi16_clamp((vi16)((uint16_t)others->y[j] - (vu16)y), LIMIT) * 32;
            vu16 squared = ((vu16)vi16_mul_q15(dx, dx) + (vu16)vi16_mul_q15(dy, dy));
            squared |= selves ? (vu16)(self_ahead == 0) : (vu16){0};
            nearest = vu16_min(nearest, squared);
            vi16 fall = (vi16)vu16_sub_saturated(vu16_splat(INT16_MAX), squared);
            vi16 weight = fall >> 7, steep = vi16_mul_q15(fall, fall);
            steep = vi16_mul_q15(steep, steep) >> 7;
            wide += (vu16)weight;
            valued += (vu16)vi16_mul_q15(fall, vi16_splat(values[j]));
            pull_x += (vu16)vi16_mul_q15(weight, dx);
            pull_y += (vu16)vi16_mul_q15(weight, dy);
            near += (vu16)steep;
            vu16 turn = vi16_magnitude((vi16)((others->angle[j] - angle) * 2)) >> 1;
            bend += (vu16)vi16_mul_q15(steep, (vi16)turn);
        }
        vu16_store(around->wide + i, wide);
        vu16_store(around->valued + i, valued);
        vu16_store(around->pull_x + i, pull_x);
        vu16_store(around->pull_y + i, pull_y);
        vu16_store(around->near + i, near);
        vu16_store(around->bend + i, bend);
        vu16_store(around->nearest + i, nearest);
    }
}

/* A sum of weights as a count of minutiae. One that wrapped, in an absurd crowd, stays positive. */
VECTOR_INLINE vf32 summed(const int16_t *sums) {
    return __builtin_convertvector(vi32_load_widened(sums) & UINT16_MAX, vf32) * (1.0F / 255);
}

enum { SURROUNDING_INPUTS = 6 };

/* The surroundings of the points from `i` on, each on a scale of about 1. */
VECTOR_INLINE void surrounding_inputs(const fpi_surroundings *around, uint32_t i, vf32 *inputs) {
    vf32 wide = summed(around->wide + i), near = summed(around->near + i);
    vf32 pull_x = vf32_load_widened(around->pull_x + i);
    vf32 pull_y = vf32_load_widened(around->pull_y + i);
    inputs[0] = vf32_rough_log(1 + wide);
    inputs[1] = vf32_rough_log(1 + near);
    inputs[2] = summed(around->valued + i) / (wide + 0.5F);
    inputs[3] = vf32_sqrt(pull_x * pull_x + pull_y * pull_y) / (wide + 0.1F) * (2.0F / 255);
    inputs[4] = summed(around->bend + i) / (near + 0.1F) * 8;
    inputs[5] = vf32_sqrt(vf32_load_widened(around->nearest + i) * (1.0F / 8192));
}

VECTOR_INLINE vf32 network_output(const fpi_network *network, const vf32 *inputs, int count) {
    vf32 output = vf32_splat(network->bias);
    for (int unit = 0; unit < network->unit_count; unit++) {
        vf32 sum = vf32_splat(network->units[unit].bias);
        for (int input = 0; input < count; input++)
            sum += network->units[unit].weights[input] * inputs[input];
        output += network->units[unit].output * vf32_max(sum, vf32_splat(0));
    }
    return output;
}

#endif
