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
    int16_t relative[101], rank[101], x[FPI_MINUTIA_ROOM], y[FPI_MINUTIA_ROOM];
    uint16_t angle[FPI_MINUTIA_ROOM];
    uint8_t quality[FPI_MINUTIA_ROOM];
    *graded = compare_qualities(print, relative, rank);
    fpi_point middle = fpi_print_middle(print);
    uint32_t count = 0;
    for (uint32_t i = 0; i < print->minutia_count; i++) {
        fpi_point point = print->minutiae[i];
        int right = point.x - middle.x, down = point.y - middle.y;
        x[count] = (int16_t)(right * FPI_MARK_UNIT);
        y[count] = (int16_t)(down * FPI_MARK_UNIT);
        angle[count] = point.angle;
        quality[count] = *graded ? FPI_MIN(point.quality, 100) : 0;
        count += FPI_MAX(abs(right), abs(down)) <= FPI_MARK_REACH;
    }
    sow((point_columns){x, y, angle, count}, &scratch->field);
    for (uint32_t i = 0; i < count; i++) {
        scratch->quality[i] = relative[quality[scratch->field.origin[i]]];
        scratch->rank[i] = rank[quality[scratch->field.origin[i]]];
        scratch->field.origin[i] = (uint16_t)i; /* from here on, its own place */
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
        own[4] = vf32_rough_log(vf32_splat((float)count / 64));
        for (size_t input = 0; scratch->inputs && input < FPI_TRUST_INPUTS; input++)
            vf32_store(scratch->inputs + input * FPI_MINUTIA_ROOM + i, inputs[input]);
        vf32 trust = chance_of(network_output(&fpi_fitted_trust, inputs, FPI_TRUST_INPUTS));
        vf32 crowding = 0.7F * inputs[0] - 0.6F * vf32_rough_log(trust);
        vi32_store(scratch->trust + i,
                   __builtin_convertvector(trust * (FPI_FULL_TRUST * 256), vi32));
        vi32_store(scratch->crowding + i, __builtin_convertvector(crowding * FPI_NAT, vi32));
    }
}

/* Ties go by position, so that the order of the input does not matter. */
static void order_by_trust(uint32_t count, fpi_marks_scratch *scratch) {
    const fpi_field *field = &scratch->field;
    int32_t *keys = scratch->trust;
    for (uint32_t i = 0; i < count; i++)
        keys[i] = keys[i] << 15 |
                  (((field->x[i] >> 4) * 181 + (field->y[i] >> 4) + field->angle[i]) & 0x7fff);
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
    const fpi_field *field = &scratch->field;
    survey(points_of(field), field->origin, field, scratch->quality, &scratch->around);
    assess(count, graded, latent, scratch);
    order_by_trust(count, scratch);

    memset(marks, 0, sizeof *marks);
    marks->count = FPI_MIN(count, FPI_MOST_MARKS);
    marks->latent = latent;
    for (uint32_t i = 0; i < count; i++) {
        int32_t place = scratch->order[i];
        if (place >= FPI_MOST_MARKS)
            continue;
        marks->x[place] = field->x[i];
        marks->y[place] = field->y[i];
        marks->angle[place] = field->angle[i];
        marks->trust[place] = (int16_t)(scratch->trust[i] >> 23);
        marks->crowding[place] = (int16_t)FPI_MAX(scratch->crowding[i], 0);
    }
}

const fpi_marks_kernels FPI_KERNELS(fpi_marks) = {prepare};
