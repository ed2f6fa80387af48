#include "core/buffer.h"
#include "match/features.h"

/* Extractors disagree on the scale of quality, so it counts only relative to the print's own. */
static bool compare_qualities(const fpi_print_view *print, int16_t relative[101],
                              int16_t rank[101]) {
    uint32_t counts[101] = {0}, below = 0, total = print->minutia_count, high = 1;
    for (uint32_t i = 0; i < total; i++)
        counts[FPI_MIN(print->minutiae[i].quality, 100)]++;
    uint32_t known = total - counts[0];
    bool informative = 2 * known > total;
    for (uint32_t quality = 1; quality <= 100; quality++) {
        informative &= counts[quality] < known;
        rank[quality] = (int16_t)((2 * below + counts[quality]) * 255 / (2 * known + 1));
        high = 10 * below < 9 * known ? quality : high;
        below += counts[quality];
    }
    for (uint32_t quality = 1; quality <= 100; quality++)
        relative[quality] = (int16_t)FPI_MIN(quality * 224 / high, 255);
    relative[0] = rank[0] = 0;
    return informative;
}

static uint32_t spread_out(const fpi_print_view *print, fpi_marks_scratch *scratch, bool *graded) {
    int16_t relative[101], rank[101];
    *graded = compare_qualities(print, relative, rank);
    fpi_point middle = fpi_print_middle(print);
    uint32_t count = 0;
    for (uint32_t i = 0; i < print->minutia_count; i++) {
        fpi_point point = print->minutiae[i];
        int x = point.x - middle.x, y = point.y - middle.y;
        int quality = *graded ? FPI_MIN(point.quality, 100) : 0;
        if (FPI_MAX(abs(x), abs(y)) > FPI_MARK_REACH)
            continue;
        scratch->x[count] = (int16_t)(x * FPI_MARK_UNIT);
        scratch->y[count] = (int16_t)(y * FPI_MARK_UNIT);
        scratch->angle[count] = point.angle;
        scratch->quality[count] = relative[quality];
        scratch->rank[count++] = rank[quality];
    }
    for (uint32_t i = count; i % 64; i++) {
        scratch->x[i] = scratch->y[i] = scratch->quality[i] = scratch->rank[i] = 0;
        scratch->angle[i] = 0;
    }
    return count;
}

/* The logistic function, to within 0.02. */
VECTOR_INLINE vf32 chance_of(vf32 log_odds) {
    vf32 against = vf32_max(1 - vf32_max(log_odds, vf32_splat(-4)) * (1.0F / 16), vf32_splat(0));
    for (int squaring = 0; squaring < 4; squaring++)
        against *= against;
    return 1 / (1 + against);
}

static void assess(uint32_t count, bool graded, bool latent, fpi_marks_scratch *scratch) {
    for (uint32_t i = 0; i < count; i += LANES32) {
        vf32 inputs[FPI_TRUST_INPUTS];
        surrounding_inputs(&scratch->around, i, inputs);
        vf32 *own = inputs + SURROUNDING_INPUTS;
        own[0] = vf32_load_widened(scratch->quality + i) * (1.0F / 255);
        own[1] = vf32_load_widened(scratch->rank + i) * (1.0F / 255);
        own[2] = vf32_splat(graded);
        own[3] = vf32_splat(latent);
        own[4] = rough_log(vf32_splat((float)count / 64));
        if (scratch->inputs)
            record_inputs(scratch->inputs + i, FPI_MINUTIA_ROOM, inputs, FPI_TRUST_INPUTS);
        vf32 trust = chance_of(network_output(&fpi_fitted_trust, inputs, FPI_TRUST_INPUTS));
        vf32 crowding = 0.7F * inputs[0] - 0.6F * rough_log(trust);
        vi32_store(scratch->trust + i,
                   __builtin_convertvector(trust * (FPI_FULL_TRUST * 256), vi32));
        vi32_store(scratch->crowding + i, __builtin_convertvector(crowding * FPI_NAT, vi32));
    }
}

/* Ties go by position, so that the order of the input does not matter. */
static void order_by_trust(uint32_t count, fpi_marks_scratch *scratch) {
    int32_t *keys = scratch->trust;
    for (uint32_t i = 0; i < count; i++)
        keys[i] =
            keys[i] << 15 |
            (((scratch->x[i] >> 4) * 181 + (scratch->y[i] >> 4) + scratch->angle[i]) & 0x7fff);
    for (uint32_t i = 0; i < count; i += LANES32) {
        vi32 own = vi32_load(keys + i), numbers = vi32_lane_numbers() + (int32_t)i, ahead = {0};
        for (int32_t j = 0; j < (int32_t)count; j++)
            ahead -= keys[j] > own + (numbers > j);
        vi32_store(scratch->order + i, ahead);
    }
}

static void prepare(const fpi_print_view *print, bool latent, fpi_marks_scratch *scratch,
                    fpi_marks *marks) {
    bool graded;
    uint32_t count = spread_out(print, scratch, &graded);
    point_columns points = {scratch->x, scratch->y, scratch->angle, count};
    survey(points, points, scratch->quality, true, &scratch->around);
    assess(count, graded, latent, scratch);
    order_by_trust(count, scratch);

    memset(marks, 0, sizeof *marks);
    marks->count = FPI_MIN(count, FPI_MOST_MARKS);
    marks->latent = latent;
    for (uint32_t i = 0; i < count; i++) {
        int32_t place = scratch->order[i];
        if (place >= FPI_MOST_MARKS)
            continue;
        marks->x[place] = scratch->x[i];
        marks->y[place] = scratch->y[i];
        marks->angle[place] = scratch->angle[i];
        marks->trust[place] = (int16_t)(scratch->trust[i] >> 23);
        marks->crowding[place] = (int16_t)FPI_MAX(scratch->crowding[i], 0);
    }
}

const fpi_marks_kernels FPI_KERNELS(fpi_marks) = {prepare};
