#include "backends/votes_kernel.h"

#include "backends/votes.h"
#include "print/vector_geometry.h"

enum { PULL_SCALE = 4 };

/* x is worked out in the low half of each 32-bit lane and y in the high half. */
static void land(int x, int y, const uint32_t *places, const uint32_t *marks, size_t count,
                 uint32_t *landings) {
    vi16 with_cosine = (vi16)vu32_splat((uint16_t)x | (uint32_t)y << 16);
    vi16 with_sine = (vi16)vu32_splat((uint16_t)y | (uint32_t)-x << 16);
    for (size_t i = 0; i < count; i += LANES32) {
        vu32 place = vu32_load(places + i), rotation = vu32_load(marks + i) & UINT8_MAX;
        vu16 angle = (vu16)(rotation << 8 | rotation << 24);
        vi16 half_turned = vi16_mul_q15(vi16_cosine(angle), with_cosine) +
                           vi16_mul_q15(vi16_sine(angle), with_sine);
        vi16 cell = (vi16)((place >> FPI_VOTE_PRINT_BITS & 127) | (place >> 25) << 16);
        vi16 half_point = cell * (FPI_VOTE_STEP / 2) + (FPI_VOTE_STEP / 4 - FPI_VOTE_REACH / 2);
        vu32 landing = (vu32)(half_point - half_turned);
        vu32_store(landings + i, (place & (FPI_BIN_PRINTS - 1)) |
                                     (landing & 1023) << FPI_LANDING_X_SHIFT |
                                     (landing >> 16) << FPI_LANDING_Y_SHIFT);
    }
}

static void unpack(const fpi_vote *restrict votes, size_t count, uint16_t *restrict print,
                   uint16_t *restrict x, uint16_t *restrict y, uint16_t *restrict rotation,
                   uint16_t *restrict weight) {
    for (size_t i = 0; i < count; i++) {
        uint32_t low = (uint32_t)votes[i].bits, high = (uint32_t)(votes[i].bits >> 32);
        print[i] = low & (FPI_BIN_PRINTS - 1);
        x[i] = (uint16_t)(low >> FPI_LANDING_X_SHIFT << 6);
        y[i] = (uint16_t)(low >> FPI_LANDING_Y_SHIFT << 6);
        rotation[i] = (uint16_t)(high << 8);
        weight[i] = (uint16_t)high >> 8;
    }
    for (ptrdiff_t i = 0; i < FPI_VOTE_PADDING; i++) {
        /* Each differs from all that it can meet. */
        print[-1 - i] = print[count + (size_t)i] = (uint16_t)(FPI_BIN_PRINTS + i);
    }
}

typedef struct poses {
    vu16 print, x, y, rotation;
} poses;

VECTOR_INLINE poses poses_at(const fpi_vote_columns *columns, ptrdiff_t i) {
    return (poses){vu16_load(columns->print + i), vu16_load(columns->x + i),
                   vu16_load(columns->y + i), vu16_load(columns->rotation + i)};
}

VECTOR_INLINE vu16 scaled_square(vi16 gap, vi16 scale) {
    vi16 scaled = vi16_mul_q15(gap, scale);
    return (vu16)vi16_mul_q15(scaled, scaled);
}

/* `sum` over `weight`, which is positive, rounded to the nearest. */
VECTOR_INLINE vu16 mean_of(vu16 sum, vu16 weight) {
    vf32 even = __builtin_convertvector((vi32)((vu32)sum << 16) >> 16, vf32) / __builtin_convertvector((vi32)weight & UINT16_MAX, vf32);
    vf32 odd = __builtin_convertvector((vi32)sum >> 16, vf32) / __builtin_convertvector((vi32)((vu32)weight >> 16), vf32);
    return (vu16)(((vu32)__builtin_convertvector(even + 65536.5F, vi32) & UINT16_MAX) |
                  (vu32)__builtin_convertvector(odd + 65536.5F, vi32) << 16);
}

static void tally(const fpi_vote *votes, size_t count, int shift_tolerance, int turn_tolerance,
                  const fpi_vote_columns *shared_columns) {
    const fpi_vote_columns columns = *shared_columns; /* a copy, which no store can alias */
    unpack(votes, count, columns.print, columns.x, columns.y, columns.rotation, columns.weight);
    /* A gap of one tolerance becomes 512, and so 8 when squared. */
    vi16 shift_scale = vi16_splat((int16_t)FPI_MIN(32767, 512 * 32768 / (32 * shift_tolerance)));
    vi16 turn_scale = vi16_splat((int16_t)FPI_MIN(32767, 512 * 32768 / FPI_DEGREES(turn_tolerance)));
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i += LANES16) {
        poses own = poses_at(&columns, i);
        vu16 support = vu16_load(columns.weight + i), pull_x = {0}, pull_y = {0}, pull_turn = {0};
        for (ptrdiff_t step = 1; step <= FPI_VOTE_WINDOW; step++) {
            vi16 any = {0};
            for (ptrdiff_t at = i - step; at <= i + step; at += 2 * step) {
                poses other = poses_at(&columns, at);
                vi16 same = own.print == other.print;
                vi16 dx = (vi16)(other.x - own.x), dy = (vi16)(other.y - own.y), turn = (vi16)(other.rotation - own.rotation);
                vu16 gap = vu16_add_saturated(scaled_square(dx, shift_scale) + scaled_square(dy, shift_scale), scaled_square(turn, turn_scale));
                vu16 closeness = vu16_min(vu16_sub_saturated(vu16_splat(12), gap), vu16_splat(8));
                vu16 share = (vu16_load(columns.weight + at) & (vu16)same) * closeness >> 3;
                support += share;
                /* In the steps that a vote keeps, and divided by PULL_SCALE so that they fit. */
                pull_x += (vu16)vi16_mul_q15(dx, (vi16)share * (512 / PULL_SCALE));
                pull_y += (vu16)vi16_mul_q15(dy, (vi16)share * (512 / PULL_SCALE));
                pull_turn += (vu16)vi16_mul_q15(turn, (vi16)share * (128 / PULL_SCALE));
                any |= same;
            }
            if (!vi8_bits((vi8)any))
                break;
        }
        vu16 weight = support / PULL_SCALE + 1;
        vu16_store(columns.support + i, support);
        vu16_store(columns.mean_x + i, own.x + (mean_of(pull_x, weight) << 6));
        vu16_store(columns.mean_y + i, own.y + (mean_of(pull_y, weight) << 6));
        vu16_store(columns.mean_rotation + i, own.rotation + (mean_of(pull_turn, weight) << 8));
    }
}

const fpi_votes_kernels FPI_KERNELS(fpi_votes) = {land, tally};
