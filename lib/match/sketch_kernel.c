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

VECTOR_INLINE vi16 pair_of(int low, int high) {
    return (vi16)vu32_splat((uint16_t)low | (uint32_t)high << 16);
}

/* A hit's pose, as it takes the sketch's marks to the stencil's cells. */
typedef struct overlay {
    vi16 pivot, to_column, to_row;
    int32_t column_shift, row_shift;
    uint16_t rotation;
} overlay;

/* Coordinates are in 1/64 pixel and the factors in 1/2^14, so cells come out in 1/2^20. */
VECTOR_INLINE overlay overlay_of(const fpi_stencil *stencil, const fpi_hit *hit) {
    float scale = stencil->cells_per_pixel;
    float cosine = fpi_cosine(hit->rotation) * scale * 0x1p14F, sine = fpi_sine(hit->rotation) * scale * 0x1p14F;
    return (overlay){
        .pivot = pair_of(FPI_CLAMP(hit->print_x, -511, 511) * 64 - 32, FPI_CLAMP(hit->print_y, -511, 511) * 64 - 32),
        .to_column = pair_of((int)cosine, (int)-sine),
        .to_row = pair_of((int)sine, (int)cosine),
        .column_shift = (int32_t)(((float)FPI_CLAMP(hit->query_x, -1023, 1023) * scale + HALF_SIDE) * 0x1p20F),
        .row_shift = (int32_t)(((float)FPI_CLAMP(hit->query_y, -1023, 1023) * scale + HALF_SIDE) * 0x1p20F),
        .rotation = hit->rotation,
    };
}

/* The marks that fall on the stencil near the pivot: a minority, and the only ones that count. */
typedef struct landed {
    uint32_t marks[FPI_SKETCH_MARKS + LANES32];
    uint32_t cells[FPI_SKETCH_MARKS + LANES32]; /* and, in the high half, the squared reach */
    uint32_t count;
} landed;

VECTOR_INLINE void land(const fpi_stencil *stencil, const fpi_sketch *sketch, const fpi_hit *hit, landed *found) {
    overlay pose = overlay_of(stencil, hit);
    uint32_t count = 0;
    const int32_t farthest = (int32_t)(TUNE(RFAR, 180) * TUNE(RFAR, 180));
    for (uint32_t i = 0; i < FPI_SKETCH_MARKS; i += LANES32) {
        vu32 marks = vu32_load(sketch->marks + i);
        vi16 offset = (vi16)((vu16)(marks & 0xff80ff80) - (vu16)pose.pivot);
        vu32 column = (vu32)(vi16_dot_pairs(offset, pose.to_column) + pose.column_shift) >> 20;
        vu32 row = (vu32)(vi16_dot_pairs(offset, pose.to_row) + pose.row_shift) >> 20;
        vu32 reach = (vu32)vi16_dot_pairs(offset, offset) >> 12;
        uint32_t bits = vi32_bits(((vi32)(column | row) < FPI_STENCIL_SIDE) & ((vi32)reach < farthest) & (marks != 0));
        vu32_store_chosen(found->marks + count, marks, bits);
        vu32_store_chosen(found->cells + count, reach << 16 | (row * FPI_STENCIL_SIDE + column), bits);
        count += (uint32_t)__builtin_popcount(bits);
    }
    vu32_store(found->marks + count, vu32_splat(0));
    vu32_store(found->cells + count, vu32_splat(0));
    found->count = count;
}

VECTOR_INLINE vi16 in_both_halves(vu32 low) {
    return (vi16)((low & UINT16_MAX) | low << 16);
}

/* Each half of a lane tries one of the cell's two marks. The pose blurs with reach. */
VECTOR_INLINE int32_t score_landed(const fpi_stencil *stencil, const landed *found, uint16_t rotation) {
    vi32 sum = {0};
    for (uint32_t i = 0; i < found->count; i += LANES32) {
        vu32 marks = vu32_load(found->marks + i), places = vu32_load(found->cells + i);
        vu32 cells = vu32_gather(stencil->cells, places & UINT16_MAX);
        vf32 reach = __builtin_convertvector((vi32)(places >> 16), vf32);
        vi32 sharpness = __builtin_convertvector(32768.0F * 2 / (TUNE(RV0, 14) + reach * TUNE(RV1, 0.005)), vi32);
        vi16 distance = (vi16)((vu16)cells & UINT8_MAX), quarters = distance * 128;
        vu16 turn = vi16_magnitude((vi16)((vu16)in_both_halves(marks << 9) - rotation - ((vu16)cells & 0xff00)));
        vi16 cost = vi16_mul_q15(vi16_mul_q15(quarters, quarters), in_both_halves((vu32)sharpness)) +
                    vi16_mul_q15((vi16)(turn >> 1), vi16_splat((int16_t)(TUNE(RA, 0.1) * 360 * 32)));
        vi32 least = vi32_min((vi32)cost & UINT16_MAX, (vi32)((vu32)cost >> 16));
        vi32 gain = (int32_t)(TUNE(RP, 7.2) * FPI_NAT) - least - vi16_dot_pairs((vi16)(marks >> 19 & 15), vi16_splat(FPI_SKETCH_CROWDING)) -
                    __builtin_convertvector(reach * (TUNE(RF, 0.00005) * FPI_NAT), vi32);
        /* A trusted mark among the query's marks should have met one. */
        vi32 inside = (vi32)(UINT8_MAX - ((vu32)distance >> 16));
        vi32 loss = vi16_dot_pairs((vi16)inside, (vi16)(marks >> 16 & 7)) >> (int)TUNE(RMS, 6);
        sum += vi32_max(gain, vi32_splat(0)) - loss;
    }
    return vi32_sum(sum);
}

/* A sketch is scored one turn after it lands, when its narrow stores have left the way clear. */
static void check(const fpi_stencil *stencil, const fpi_sketch *const *sketches, const fpi_hit *hits,
                  size_t count, int32_t *scores) {
    landed found[2];
    for (size_t i = 0; i <= count; i++) {
        for (int mark = 0; i + LOOKAHEAD < count && mark < FPI_SKETCH_MARKS; mark += 16)
            __builtin_prefetch(sketches[i + LOOKAHEAD]->marks + mark);
        if (i < count)
            land(stencil, sketches[i], &hits[i], &found[i % 2]);
        if (i > 0)
            scores[i - 1] = score_landed(stencil, &found[(i - 1) % 2], hits[i - 1].rotation);
    }
}

const fpi_sketch_kernels FPI_KERNELS(fpi_sketch) = {read_sketch, cut_stencil, check};
