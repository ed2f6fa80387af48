#include "match/sketch.h"

#include "core/buffer.h"
#include "core/tune.h"
#include "print/vector_geometry.h"
#include "simd/across.h"

enum { LOOKAHEAD = 6, HALF_SIDE = FPI_STENCIL_SIDE / 2 };

static void read_sketch(const fpi_sketch *restrict sketch, fpi_marks *restrict marks) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < FPI_SKETCH_MARKS; i++) {
        uint16_t low = (uint16_t)sketch->marks[i], high = (uint16_t)(sketch->marks[i] >> 16);
        marks->x[i] = (int16_t)(((int16_t)(low & 0xff80) >> 2) + FPI_MARK_UNIT / 2);
        marks->y[i] = (int16_t)(((int16_t)(high & 0xff80) >> 2) + FPI_MARK_UNIT / 2);
        marks->angle[i] = (uint16_t)(low << 9);
        marks->crowding[i] = (int16_t)((high >> 3 & 15) * FPI_SKETCH_CROWDING);
        count += high != 0;
    }
    marks->count = count;
}

static void cut_stencil(const fpi_marks *query, fpi_stencil *stencil) {
    uint32_t count = FPI_MIN(query->count, (uint32_t)TUNE(STN, 80));
    int reach = 0;
    for (uint32_t i = 0; i < count; i++)
        reach = FPI_MAX(reach, FPI_MAX(abs(query->x[i]), abs(query->y[i])) / FPI_MARK_UNIT);
    float step = (float)FPI_CLAMP(reach + 32, 256, 384) / HALF_SIDE;
    stencil->cells_per_pixel = 1 / step;
    for (int cell = 0; cell < FPI_STENCIL_SIDE * FPI_STENCIL_SIDE; cell += LANES32) {
        vi32 column = vi32_lane_numbers() + cell % FPI_STENCIL_SIDE;
        int row = cell / FPI_STENCIL_SIDE;
        vf32 x = (__builtin_convertvector(column - HALF_SIDE, vf32) + 0.5F) * step;
        float y = ((float)(row - HALF_SIDE) + 0.5F) * step;
        vi32 first = vi32_splat(INT32_MAX), second = first;
        for (uint32_t i = 0; i < count; i++) {
            float dy = y - (float)query->y[i] / FPI_MARK_UNIT;
            if (fabsf(dy) > 64)
                continue;
            vf32 dx = x - (float)query->x[i] / FPI_MARK_UNIT;
            vi32 key = ((vi32)(dx * dx + dy * dy) & -256) | (uint8_t)((query->angle[i] + 128) >> 8);
            second = vi32_min(second, vi32_max(first, key));
            first = vi32_min(first, key);
        }
        vi32 edge = (column == 0) | (column == FPI_STENCIL_SIDE - 1) | -(row == 0 || row == FPI_STENCIL_SIDE - 1);
        vi32 halves[2] = {first, second};
        for (int i = 0; i < 2; i++) {
            vf32 squared = (vf32)vi32_min(halves[i] & -256, (vi32)vf32_splat(63.9F * 63.9F));
            vi32 quarters = __builtin_convertvector(vf32_sqrt(squared) * 4, vi32) | (edge & 255);
            halves[i] = (halves[i] & 255) << 8 | quarters;
        }
        vu32_store(stencil->cells + cell, (vu32)halves[0] | (vu32)halves[1] << 16);
    }
}

VECTOR_INLINE vi16 pair_of(float low, float high) {
    return (vi16)vu32_splat((uint16_t)(int16_t)low | (uint32_t)(uint16_t)(int16_t)high << 16);
}

#define F(v) __builtin_convertvector((vi32)(v), vf32)
VECTOR_INLINE int32_t check_one(const fpi_stencil *stencil, const fpi_sketch *sketch,
                                const fpi_hit *hit) {
    /* Coordinates are in 1/64 pixel and the factors in 1/2^14, so cells come out in 1/2^20. */
    float cosine = fpi_cosine(hit->rotation) * stencil->cells_per_pixel * 0x1p14F;
    float sine = fpi_sine(hit->rotation) * stencil->cells_per_pixel * 0x1p14F;
    vi16 to_column = pair_of(cosine, -sine), to_row = pair_of(sine, cosine);
    vi16 pivot = pair_of((float)FPI_CLAMP(hit->print_x, -511, 511) * 64 - 32, (float)FPI_CLAMP(hit->print_y, -511, 511) * 64 - 32);
    int32_t column_shift = (int32_t)(((float)FPI_CLAMP(hit->query_x, -1023, 1023) * stencil->cells_per_pixel + HALF_SIDE) * 0x1p20F);
    int32_t row_shift = (int32_t)(((float)FPI_CLAMP(hit->query_y, -1023, 1023) * stencil->cells_per_pixel + HALF_SIDE) * 0x1p20F);
    vi32 sum = {0};
    for (uint32_t i = 0; i < (uint32_t)TUNE(RN, 128); i += LANES32) {
        vu32 marks = vu32_load(sketch->marks + i);
        vi16 offset = (vi16)((vu16)(marks & 0xff80ff80) - (vu16)pivot);
        vi32 column = (vi16_dot_pairs(offset, to_column) + column_shift) >> 20;
        vi32 row = (vi16_dot_pairs(offset, to_row) + row_shift) >> 20;
        column = vi32_min(vi32_max(column, vi32_splat(0)), vi32_splat(FPI_STENCIL_SIDE - 1));
        row = vi32_min(vi32_max(row, vi32_splat(0)), vi32_splat(FPI_STENCIL_SIDE - 1));
        vu32 cell = vu32_gather(stencil->cells, (vu32)(row * FPI_STENCIL_SIDE + column));
        vu32 angle = (marks << 9) - hit->rotation;
        vf32 r2 = F(vi16_dot_pairs(offset, offset)) * (1.0F / 4096);
        vf32 var = TUNE(RV0, 14) + r2 * TUNE(RV1, 0.005);
        vf32 d1 = F(cell & 255) / 4, d2 = F(cell >> 16 & 255) / 4;
        vf32 t1 = F((vu32)vi16_magnitude((vi16)(angle - (cell & 0xff00))) & 0xffff) * (360.F / 65536);
        vf32 t2 = F((vu32)vi16_magnitude((vi16)(angle - (cell >> 16 & 0xff00))) & 0xffff) * (360.F / 65536);
        vf32 cost = vf32_min(d1 * d1 / var / 2 + t1 * TUNE(RA, 0.1), d2 * d2 / var / 2 + t2 * TUNE(RA, 0.1));
        vf32 trust = F(marks >> 16 & 7) / 8;
        vf32 gain = TUNE(RP, 7) - cost - F(marks >> 19 & 15) * (TUNE(RC, 1) * 10 / 32) - vf32_min(r2, vf32_splat(40000)) * TUNE(RF, 0.00005);
        vf32 inside = vf32_max(1 - d2 / TUNE(RI, 60), vf32_splat(0));
        vf32 bend = vf32_min(vf32_min(t1, 180 - t1), vf32_splat(TUNE(RBM, 45)));
        gain = vf32_max(gain, vf32_splat(0)) - inside * (trust * TUNE(RM, 2) + TUNE(RM0, 0)) - vf32_max(1 - d1 / TUNE(RBI, 40), vf32_splat(0)) * bend * TUNE(RB, 0.02);
        sum += __builtin_convertvector(gain * 32, vi32) & (marks != 0);
    }
    return vi32_sum(sum);
}

static void check(const fpi_stencil *stencil, const fpi_sketch *const *sketches, const fpi_hit *hits,
                  size_t count, int32_t *scores) {
    for (size_t i = 0; i < count; i++) {
        for (int mark = 0; i + LOOKAHEAD < count && mark < 80; mark += 16)
            __builtin_prefetch(sketches[i + LOOKAHEAD]->marks + mark);
        scores[i] = check_one(stencil, sketches[i], &hits[i]);
    }
}

const fpi_sketch_kernels FPI_KERNELS(fpi_sketch) = {read_sketch, cut_stencil, check};
