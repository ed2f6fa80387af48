#include "match/sketch.h"

#include "core/buffer.h"
#include "match/packed_marks.h"

enum {
    LOOKAHEAD = 6,
    HALF_SIDE = FPI_STENCIL_SIDE / 2,
    STENCIL_REACH = 64, /* pixels: a byte of quarters */
    SKETCH_UNIT = 64,   /* the parts of a pixel in a mark's halves */
    ANY_REACH = 700,    /* pixels: the most whose square fits a lane */
    RIGID_REACH = 256   /* pixels from the pivot beyond which a rigid pose says nothing */
};

/* The rigid check's tolerances, in pixels and FPI_NAT. They widen with the reach from the pivot. */
#define PLACE_VARIANCE 14.0F
#define VARIANCE_PER_SQUARED_REACH 0.005F
#define LOSS_PER_SQUARED_REACH 0.0014F
enum { PERFECT_GAIN = 230, LOSS_PER_TURN = 1152, STENCIL_MARKS = 80 };

/* A latent may lie on any of a full query's marks, which crowd more than its own do. */
enum { REVERSE_GAIN = 180, REVERSE_MARKS = FPI_SKETCH_MARKS };

/* The key of each cell's nearest two marks: the squared distance's bits above the angle. */
VECTOR_INLINE void nearest_two(const fpi_marks *query, uint32_t count, vf32 x, float y,
                               vi32 keys[2]) {
    keys[0] = keys[1] = (vi32)vf32_splat(63.9F * 63.9F) & -256;
    for (uint32_t i = 0; i < count; i++) {
        float dy = y - (float)query->y[i] / FPI_MARK_UNIT;
        if (fabsf(dy) > STENCIL_REACH)
            continue;
        vf32 dx = x - (float)query->x[i] / FPI_MARK_UNIT;
        vi32 key = ((vi32)(dx * dx + dy * dy) & -256) | angle_byte(query->angle[i]);
        keys[1] = vi32_min(keys[1], vi32_max(keys[0], key));
        keys[0] = vi32_min(keys[0], key);
    }
}

VECTOR_INLINE vu32 half_cell(vi32 key) {
    return (vu32)((key & 255) << 8 |
                  __builtin_convertvector(vf32_sqrt((vf32)(key & -256)) * 4, vi32));
}

static void cut_stencil(const fpi_marks *query, bool seeks_latents, fpi_stencil *stencil) {
    uint32_t count = FPI_MIN(query->count, seeks_latents ? REVERSE_MARKS : STENCIL_MARKS);
    stencil->perfect_gain = seeks_latents ? REVERSE_GAIN : PERFECT_GAIN;
    int squared = 0;
    for (uint32_t i = 0; i < query->count; i++)
        squared = FPI_MAX(squared, query->x[i] * query->x[i] + query->y[i] * query->y[i]);
    stencil->radius = (int)sqrtf((float)squared) / FPI_MARK_UNIT;
    float pitch = (float)FPI_CLAMP(stencil->radius + 32, 192, 384) / HALF_SIDE;
    stencil->cells_per_pixel = 1 / pitch;
    for (int cell = 0; cell < FPI_STENCIL_SIDE * FPI_STENCIL_SIDE; cell += LANES32) {
        int row = cell / FPI_STENCIL_SIDE - HALF_SIDE;
        vi32 columns = vi32_lane_numbers() + (cell % FPI_STENCIL_SIDE - HALF_SIDE), keys[2];
        nearest_two(query, count, (__builtin_convertvector(columns, vf32) + 0.5F) * pitch,
                    ((float)row + 0.5F) * pitch, keys);
        vu32_store(stencil->cells + cell, half_cell(keys[0]) | half_cell(keys[1]) << 16);
    }
}

VECTOR_INLINE vi16 pair_of(int low, int high) {
    return (vi16)vu32_splat((uint16_t)low | (uint32_t)high << 16);
}

/* A point of the print as a mark's halves hold it. */
VECTOR_INLINE vi16 point_of(int x, int y) {
    return pair_of(
        FPI_CLAMP(x, -FPI_SKETCH_REACH, FPI_SKETCH_REACH) * SKETCH_UNIT - SKETCH_UNIT / 2,
        FPI_CLAMP(y, -FPI_SKETCH_REACH, FPI_SKETCH_REACH) * SKETCH_UNIT - SKETCH_UNIT / 2);
}

VECTOR_INLINE vi16 offsets_from(vu32 marks, vi16 point) {
    return (vi16)((vu16)(marks & 0xff80ff80) - (vu16)point);
}

typedef struct selection {
    float cosine, sine;
    uint32_t count;
    uint32_t marks[FPI_SKETCH_MARKS + 2 * LANES32]; /* then zeros, to a whole vector */
} selection;

/* Keeps the marks within `radius` of the query's middle or, if that is smaller, `reach` of the
 * pivot. */
VECTOR_INLINE void select_marks(const fpi_sketch *sketch, const fpi_hit *hit, int radius, int reach,
                                selection *kept) {
    float cosine = kept->cosine = fpi_cosine(hit->rotation),
          sine = kept->sine = fpi_sine(hit->rotation);
    float x = radius < reach ? hit->query_x : 0, y = radius < reach ? hit->query_y : 0;
    vi16 centre = point_of(hit->print_x - (int)(x * cosine + y * sine),
                           hit->print_y - (int)(y * cosine - x * sine));
    uint32_t limit = (uint32_t)FPI_MIN(radius, reach) * SKETCH_UNIT, count = 0;
    for (uint32_t i = 0; i < FPI_SKETCH_MARKS; i += LANES32) {
        vu32 marks = vu32_load(sketch->marks + i);
        vi16 offsets = offsets_from(marks, centre);
        uint32_t bits =
            vi32_bits((vi16_dot_pairs(offsets, offsets) < (int32_t)(limit * limit)) & (marks != 0));
        vu32_store_chosen(kept->marks + count, marks, bits);
        count += (uint32_t)__builtin_popcount(bits);
    }
    vu32_store(kept->marks + count, vu32_splat(0));
    kept->count = count;
}

static void read_sketch(const fpi_stencil *stencil, const fpi_sketch *sketch, const fpi_hit *hit,
                        fpi_marks *restrict marks) {
    selection kept;
    select_marks(sketch, hit, stencil->radius + 40, ANY_REACH, &kept);
    vu32_store(kept.marks + kept.count + LANES32, vu32_splat(0));
    marks->count = kept.count;
    for (uint32_t first = 0; first < kept.count; first += LANES16) {
        for (size_t i = first; i < first + LANES16; i++) {
            uint16_t low = (uint16_t)kept.marks[i], high = (uint16_t)(kept.marks[i] >> 16);
            marks->x[i] = (int16_t)(((int16_t)(low & 0xff80) >> 2) + FPI_MARK_UNIT / 2);
            marks->y[i] = (int16_t)(((int16_t)(high & 0xff80) >> 2) + FPI_MARK_UNIT / 2);
            marks->angle[i] = (uint16_t)(low << 9);
            marks->trust[i] = (int16_t)((high & 7) * 32);
            marks->crowding[i] = (int16_t)((high >> 3 & 15) * FPI_SKETCH_CROWDING);
        }
    }
}

VECTOR_INLINE vi16 in_both_halves(vu32 low) {
    return (vi16)((low & UINT16_MAX) | low << 16);
}

/* Each half of a lane tries one of the cell's two marks. */
VECTOR_INLINE vi32 evidence_of(vu32 marks, vu32 cells, vf32 squared_reach, uint16_t rotation,
                               int perfect_gain) {
    vi32 sharpness = __builtin_convertvector(
        65536 / (PLACE_VARIANCE + squared_reach * VARIANCE_PER_SQUARED_REACH), vi32);
    vi16 distance = (vi16)((vu16)cells & UINT8_MAX), scaled = distance * 128;
    vu16 turn = vi16_magnitude(
        (vi16)((vu16)in_both_halves(marks << 9) - rotation - ((vu16)cells & 0xff00)));
    vi16 losses = vi16_mul_q15(vi16_mul_q15(scaled, scaled), in_both_halves((vu32)sharpness)) +
                  vi16_mul_q15((vi16)(turn >> 1), vi16_splat(LOSS_PER_TURN));
    vi32 gain = perfect_gain - vi32_min((vi32)losses & UINT16_MAX, (vi32)((vu32)losses >> 16)) -
                vi16_dot_pairs((vi16)(marks >> 19 & 15), vi16_splat(FPI_SKETCH_CROWDING)) -
                __builtin_convertvector(squared_reach * LOSS_PER_SQUARED_REACH, vi32);
    /* A trusted mark among the query's marks should have met one. */
    vi32 inside = (vi32)(UINT8_MAX - ((vu32)distance >> 16));
    return vi32_max(gain, vi32_splat(0)) -
           (vi16_dot_pairs((vi16)inside, (vi16)(marks >> 16 & 7)) >> 5);
}

/* Offsets are in 1/64 pixel and the factors in 1/2^14, so cells come out in 1/2^20. */
VECTOR_INLINE int32_t score_marks(const fpi_stencil *stencil, const selection *kept,
                                  const fpi_hit *hit) {
    float scale = stencil->cells_per_pixel;
    int cosine = (int)(kept->cosine * scale * 0x1p14F), sine = (int)(kept->sine * scale * 0x1p14F);
    vi16 pivot = point_of(hit->print_x, hit->print_y), to_column = pair_of(cosine, -sine),
         to_row = pair_of(sine, cosine);
    int32_t column_shift =
        (int32_t)(((float)FPI_CLAMP(hit->query_x, -1023, 1023) * scale + HALF_SIDE) * 0x1p20F);
    int32_t row_shift =
        (int32_t)(((float)FPI_CLAMP(hit->query_y, -1023, 1023) * scale + HALF_SIDE) * 0x1p20F);
    vi32 sum = {0};
    for (uint32_t i = 0; i < kept->count; i += LANES32) {
        vu32 marks = vu32_load(kept->marks + i);
        vi16 offsets = offsets_from(marks, pivot);
        vu32 column = (vu32)(vi16_dot_pairs(offsets, to_column) + column_shift) >> 20;
        vu32 row = (vu32)(vi16_dot_pairs(offsets, to_row) + row_shift) >> 20;
        vi32 counts = ((vi32)(column | row) < FPI_STENCIL_SIDE) & (marks != 0);
        vu32 cells = vu32_gather(stencil->cells, (row * FPI_STENCIL_SIDE + column) & (vu32)counts);
        vf32 squared_reach =
            __builtin_convertvector((vi32)((vu32)vi16_dot_pairs(offsets, offsets) >> 12), vf32);
        sum +=
            evidence_of(marks, cells, squared_reach, hit->rotation, stencil->perfect_gain) & counts;
    }
    return vi32_sum(sum);
}

/* A sketch is scored one turn after it is selected, so that no load waits for those stores. */
static void check(const fpi_stencil *stencil, const fpi_sketch *const *sketches,
                  const fpi_hit *hits, size_t count, int32_t *scores) {
    selection kept[2];
    for (size_t i = 0; i <= count; i++) {
        if (i + LOOKAHEAD < count)
            fpi_sketch_prefetch(sketches[i + LOOKAHEAD]);
        if (i < count)
            select_marks(sketches[i], &hits[i], stencil->radius + 16, RIGID_REACH, &kept[i % 2]);
        if (i > 0)
            scores[i - 1] = score_marks(stencil, &kept[(i - 1) % 2], &hits[i - 1]);
    }
}

const fpi_sketch_kernels FPI_KERNELS(fpi_sketch) = {read_sketch, cut_stencil, check};
