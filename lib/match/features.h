/* For kernels: what surrounds a minutia, and the networks that weigh it. */
#ifndef FPI_MATCH_FEATURES_H
#define FPI_MATCH_FEATURES_H

#include "match/marks.h"
#include "match/model.h"
#include "print/vector_geometry.h"
#include "simd/across.h"

typedef struct point_columns {
    const int16_t *x, *y;
    const uint16_t *angle;
    uint32_t count;
} point_columns;

enum { SURROUNDING_RADIUS = 64 };

/* `values`, 0 to 255, go with `others`. With `same`, a point does not count itself. */
static inline void survey(point_columns points, point_columns others, const int16_t *values,
                          bool same, fpi_surroundings *around) {
    enum { LIMIT = SURROUNDING_RADIUS * FPI_MARK_UNIT - 1 };
    for (uint32_t i = 0; i < points.count; i += LANES16) {
        vi16 x = vi16_load(points.x + i), y = vi16_load(points.y + i);
        vu16 angle = vu16_load(points.angle + i), nearest = vu16_splat(INT16_MAX);
        vu16 wide = {0}, valued = {0}, pull_x = {0}, pull_y = {0}, near = {0}, bend = {0};
        vi16 others_ahead = same ? vi16_lane_numbers() + (int16_t)i : vi16_splat(-1);
        for (uint32_t j = 0; j < others.count; j++, others_ahead -= 1) {
            vi16 dx = vi16_clamp(others.x[j] - x, LIMIT) * 32;
            vi16 dy = vi16_clamp(others.y[j] - y, LIMIT) * 32;
            vu16 squared = ((vu16)vi16_mul_q15(dx, dx) + (vu16)vi16_mul_q15(dy, dy)) |
                           (vu16)(others_ahead == 0);
            nearest = vu16_min(nearest, squared);
            vi16 fall = (vi16)vu16_sub_saturated(vu16_splat(INT16_MAX), squared);
            vi16 weight = fall >> 7, steep = vi16_mul_q15(fall, fall);
            steep = vi16_mul_q15(steep, steep) >> 7;
            wide += (vu16)weight;
            valued += (vu16)vi16_mul_q15(fall, vi16_splat(values[j]));
            pull_x += (vu16)vi16_mul_q15(weight, dx);
            pull_y += (vu16)vi16_mul_q15(weight, dy);
            near += (vu16)steep;
            vu16 turn = vi16_magnitude((vi16)((others.angle[j] - angle) * 2)) >> 1;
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

/* The natural logarithm to within 0.005, for positive lanes. */
VECTOR_INLINE vf32 rough_log(vf32 a) {
    vf32 rest = (vf32)(((vi32)a & 0x7fffff) | 0x3f800000) - 1;
    vf32 exponent = __builtin_convertvector(((vi32)a >> 23) - 127, vf32);
    return (exponent + rest * (1.3466F - 0.3466F * rest)) * 0.6931472F;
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
    inputs[0] = rough_log(1 + wide);
    inputs[1] = rough_log(1 + near);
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

VECTOR_INLINE void record_inputs(float *rows, size_t row_length, const vf32 *inputs, int count) {
    for (int input = 0; input < count; input++)
        vf32_store(rows + (size_t)input * row_length, inputs[input]);
}

#endif
