/* Each cell has a lane to itself and takes its neighbours in order, so no width changes a bit. */
#include "backends/mcc/cylinder.h"

#include "backends/mcc/neighbours.h"

enum { WORD_BITS = 32, DEVIATIONS_REACHED = 3 };

/* exp(-x) for x in [0, 4.5], to 3 parts in 10,000. */
VECTOR_INLINE vf32 falling_exp(vf32 x) {
    vf32 root = 0.9999671F + x * (-0.1247875F + x * (0.007586283F + x * -0.0002445061F));
    root *= root;
    root *= root;
    return root * root;
}

static uint32_t row_at(const fpi_cylinder_shape *shape, float across) {
    int row = (int)(across / shape->cell_size + (float)(shape->side + 1) / 2);
    return (uint32_t)FPI_CLAMP(row, 0, (int)shape->side);
}

static void add_neighbour(const fpi_encoder *encoder, place at, uint16_t turn,
                          fpi_cylinder *cylinder) {
    const fpi_cylinder_shape *shape = &encoder->shape;
    float strengths[FPI_MOST_SECTIONS];
    uint32_t sections = shape->sections;
    for (uint32_t s = 0; s < sections; s++)
        strengths[s] =
            encoder->strength[(uint16_t)(encoder->section_centre[s] - turn) >> FPI_DIRECTION_SHIFT];
    float reach = DEVIATIONS_REACHED * shape->space_deviation;
    float scale = 1 / (2 * shape->space_deviation * shape->space_deviation);
    /* The extra pixel keeps rounding from leaving a row to the vector width. */
    uint32_t first = encoder->row_start[row_at(shape, at.across - reach - 1)];
    uint32_t end = encoder->row_start[row_at(shape, at.across + reach + 1)];
    for (uint32_t cell = first - first % LANES32; cell < end; cell += LANES32) {
        vf32 along = vf32_load(encoder->along + cell) - at.along;
        vf32 across = vf32_load(encoder->across + cell) - at.across;
        vf32 squared = along * along + across * across;
        vf32 spatial = (vf32)((vi32)falling_exp(squared * scale) & (squared <= reach * reach));
        for (uint32_t s = 0; s < sections; s++) {
            float *values = cylinder->values[s] + cell;
            vf32_store(values, vf32_load(values) + spatial * strengths[s]);
        }
    }
}

/* Marks the cells that are not strictly inside an edge, and those within the margin of it. */
static void mark_edge(const fpi_encoder *encoder, place from, place to, uint32_t *outside,
                      uint32_t *near) {
    place edge = {to.along - from.along, to.across - from.across};
    float squared_length = edge.along * edge.along + edge.across * edge.across;
    float centre_depth = edge.across * from.along - edge.along * from.across;
    if (centre_depth > (encoder->shape.radius + 1) * sqrtf(squared_length) && squared_length > 0)
        return;
    float inverse = squared_length > 0 ? 1 / squared_length : 0, margin = encoder->shape.margin;
    for (uint32_t cell = 0; cell < encoder->cell_count; cell += LANES32) {
        vf32 along = vf32_load(encoder->along + cell) - from.along;
        vf32 across = vf32_load(encoder->across + cell) - from.across;
        vi32 beyond = across * edge.along - along * edge.across <= 0;
        vf32 share = (along * edge.along + across * edge.across) * inverse;
        share = vf32_choose(share > 1, vf32_splat(1), (vf32)((vi32)share & (share > 0)));
        along -= share * edge.along;
        across -= share * edge.across;
        vi32 close = along * along + across * across <= margin * margin;
        outside[cell / WORD_BITS] |= vi32_bits(beyond) << cell % WORD_BITS;
        near[cell / WORD_BITS] |= vi32_bits(close) << cell % WORD_BITS;
    }
}

/* Returns how many cells are valid. */
static uint32_t make_mask(const fpi_encoder *encoder, const fpi_scene *scene, frame origin,
                          uint32_t *mask) {
    uint32_t outside[FPI_MOST_SECTION_WORDS] = {0}, near[FPI_MOST_SECTION_WORDS] = {0}, valid = 0;
    place from = place_in(origin, scene, scene->hull[scene->hull_count - 1]);
    for (uint32_t corner = 0; corner < scene->hull_count; corner++) {
        place to = place_in(origin, scene, scene->hull[corner]);
        mark_edge(encoder, from, to, outside, near);
        from = to;
    }
    for (uint32_t word = 0; word < encoder->section_words; word++) {
        uint32_t cells = FPI_MIN(encoder->cell_count - word * WORD_BITS, (uint32_t)WORD_BITS);
        mask[word] = (~outside[word] | near[word]) & (uint32_t)((1ULL << cells) - 1);
        valid += (uint32_t)__builtin_popcount(mask[word]);
    }
    return valid;
}

static void make_code(const fpi_encoder *encoder, fpi_cylinder *cylinder) {
    uint32_t *code = cylinder->code;
    for (uint32_t s = 0; s < encoder->shape.sections; s++)
        for (size_t word = 0; word < encoder->section_words; word++) {
            const float *values = cylinder->values[s] + word * WORD_BITS;
            uint32_t bits = 0;
            for (int bit = 0; bit < WORD_BITS; bit += LANES32)
                bits |= vi32_bits(vf32_load(values + bit) >= encoder->shape.threshold) << bit;
            *code++ = bits & cylinder->mask[word];
        }
}

static bool encode(const fpi_encoder *encoder, const fpi_scene *scene, uint32_t centre,
                   fpi_cylinder *cylinder) {
    const fpi_cylinder_shape *shape = &encoder->shape;
    uint16_t angle = scene->points[centre].angle, neighbours[FPI_MAX_MINUTIAE];
    frame origin = frame_of(scene, centre);
    float range = shape->radius + DEVIATIONS_REACHED * shape->space_deviation;
    uint32_t count = find_neighbours(scene, centre, range, neighbours);
    uint32_t valid = make_mask(encoder, scene, origin, cylinder->mask);
    if (count < shape->least_neighbours ||
        (float)valid < shape->least_valid * (float)encoder->cell_count)
        return false;
    for (uint32_t s = 0; s < shape->sections; s++)
        memset(cylinder->values[s], 0, sizeof(float) * WORD_BITS * encoder->section_words);
    for (uint32_t i = 0; i < count; i++)
        add_neighbour(encoder, place_in(origin, scene, neighbours[i]),
                      (uint16_t)(angle - scene->points[neighbours[i]].angle), cylinder);
    make_code(encoder, cylinder);
    return true;
}

const fpi_cylinder_kernels FPI_KERNELS(fpi_cylinder) = {encode};
