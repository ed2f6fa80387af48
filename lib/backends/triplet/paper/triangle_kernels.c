#include "backends/triplet/paper/triangle_kernels.h"

#include "print/vector_geometry.h"

typedef struct segments {
    vi32 dx, dy, direction;
    vf32 length;
} segments;

VECTOR_INLINE vf32 to_floats(vi32 a) {
    return __builtin_convertvector(a, vf32);
}

/* For lanes that are not negative. */
VECTOR_INLINE vi32 rounded(vf32 a) {
    return __builtin_convertvector(a + 0.5F, vi32);
}

VECTOR_INLINE vi32 low_half(vi32 a) {
    return (vi32)((vu32)a << 16) >> 16;
}

VECTOR_INLINE vi32 magnitude(vi32 a) {
    return vi32_max(a, -a);
}

VECTOR_INLINE segments segments_between(const uint32_t *from, const uint32_t *to) {
    vi32 step = (vi32)(vu16_load(to) - vu16_load(from));
    vi32 dx = low_half(step), dy = step >> 16;
    vf32 x = to_floats(dx), y = to_floats(dy);
    return (segments){dx, dy, vf32_direction(x, y), vf32_sqrt(x * x + y * y)};
}

VECTOR_INLINE vi32 height_bin(vi32 height, const int32_t *edges) {
    vi32 bin = {0};
    for (int i = 0; i < FPI_HEIGHT_BINS - 1; i++)
        bin -= height >= edges[i];
    return bin;
}

static void describe(const fpi_triplet_model *model, const fpi_corners corners[3], size_t count,
                     fpi_triangle_features *features) {
    for (size_t i = 0; i < count; i += LANES32) {
        segments opposite[3];
        for (int c = 0; c < 3; c++)
            opposite[c] = segments_between(corners[(c + 1) % 3].positions + i,
                                           corners[(c + 2) % 3].positions + i);
        vi32 twice_area = opposite[2].dx * opposite[0].dy - opposite[2].dy * opposite[0].dx;
        vi32 key = (twice_area >= 0) & 1;
        for (int c = 0; c < 3; c++)
            key = key << 3 | ((vi32_load(corners[c].angles + i) - opposite[c].direction) >> 13 & 7);
        for (size_t h = 0; h < 2; h++) {
            /* Only the lanes past `count` can have a side shorter than a pixel. */
            vf32 side = opposite[2 * h].length;
            side = vf32_choose(side > 0, side, vf32_splat(1));
            vi32 height =
                rounded(to_floats(magnitude(twice_area)) / side * (float)FPI_STEPS_PER_PIXEL);
            key = key << 3 | height_bin(height, model->height_edges[h]);
            vi32_store(features->heights[h] + i, height);
        }
        vi32_store(features->keys + i, key);
        vi32_store(features->directions + i, opposite[2].direction & UINT16_MAX);
    }
}

/* Falls from `limit` for no gap, to 0 for a gap of `limit`. */
VECTOR_INLINE vf32 closeness(vi32 gap, int32_t limit) {
    return to_floats(vi32_max(limit - magnitude(gap), vi32_splat(0)));
}

static void compare(const fpi_triplet_model *model, const fpi_segment_ends *from,
                    const fpi_segment_ends *to, size_t count, uint32_t *tuples) {
    enum { BIN_SHIFT = 16 - FPI_TURN_BITS };
    int32_t length_limit = (int32_t)model->settings[FPI_LENGTH_LIMIT] * FPI_STEPS_PER_PIXEL;
    int32_t angle_limit = FPI_DEGREES((int32_t)model->settings[FPI_ANGLE_LIMIT]);
    float scale = FPI_FULL_WEIGHT / ((float)length_limit * (float)(angle_limit * angle_limit));
    for (size_t i = 0; i < count; i += LANES32) {
        segments query = segments_between(from->in_query + i, to->in_query + i);
        segments print = segments_between(from->in_print + i, to->in_print + i);
        vi32 turn = print.direction - query.direction;
        vi32 stretch = rounded(print.length * (float)FPI_STEPS_PER_PIXEL) -
                       rounded(query.length * (float)FPI_STEPS_PER_PIXEL);
        /* The ends are multiplied first, so that swapping them changes no rounding. */
        vf32 ends = closeness(low_half(vi32_load(from->turns + i) - turn), angle_limit) *
                    closeness(low_half(vi32_load(to->turns + i) - turn), angle_limit);
        vi32 weight = rounded(ends * closeness(stretch, length_limit) * scale);
        vi32 bin = (turn + (1 << (BIN_SHIFT - 1))) >> BIN_SHIFT & (FPI_TURN_BINS - 1);
        vi32_store(tuples + i, weight << FPI_TURN_BITS | bin);
    }
}

const fpi_triangle_kernels FPI_KERNELS(fpi_triangle) = {describe, compare};
