#include "backends/mcc/tuned/codes.h"

#include "backends/mcc/neighbours.h"
#include "print/vector_geometry.h"

enum {
    BATCH = 64,
    FLOW_SPREAD = 25, /* pixels within which minutiae count about equally for the flow */
    UNKNOWN_QUALITY = 50,
    FULL_FLOW = UNKNOWN_QUALITY << 14, /* what such a minutia adds right where it lies */
    SIDEWAYS = FPI_DEGREES(15) /* this close to a right angle, a neighbour is in both sections */
};

/* Some of a minutia's neighbours, in its own frame. */
typedef struct neighbours {
    uint32_t count;
    float along[BATCH], across[BATCH];
    float weight[BATCH];
    uint16_t turn[BATCH];
    int16_t doubled_cosine[BATCH], doubled_sine[BATCH];
    int32_t distance[BATCH], bearing[BATCH];
} neighbours;

/* Sums of the doubled directions of the minutiae around each flow point. */
typedef struct flow {
    float cosine[MCC_FLOW_POINTS], sine[MCC_FLOW_POINTS];
} flow;

static void look_around(const fpi_scene *scene, uint32_t centre, const uint16_t *found,
                        uint32_t count, neighbours *near) {
    frame origin = frame_of(scene, centre);
    near->count = FPI_MIN(count, (uint32_t)BATCH);
    for (uint32_t i = 0; i < near->count; i++) {
        place at = place_in(origin, scene, found[i]);
        fpi_point point = scene->points[found[i]];
        near->along[i] = at.along;
        near->across[i] = at.across;
        near->turn[i] = (uint16_t)(point.angle - scene->points[centre].angle);
        near->weight[i] = (float)(point.quality ? point.quality + 5 : UNKNOWN_QUALITY);
    }
    for (uint32_t i = 0; i < near->count; i += LANES32) {
        vf32 along = vf32_load(near->along + i), across = vf32_load(near->across + i);
        vi32 distance = __builtin_convertvector(vf32_sqrt(along * along + across * across), vi32);
        vi32_store(near->distance + i, vi32_min(distance, vi32_splat(MCC_REACH - 1)));
        vi32_store(near->bearing + i, vf32_direction(along, across) >> 8 & (MCC_BEARINGS - 1));
    }
    for (uint32_t i = 0; i < near->count; i += LANES16) {
        vu16 doubled = vu16_load(near->turn + i) * 2;
        vi16_store(near->doubled_cosine + i, vi16_cosine(doubled));
        vi16_store(near->doubled_sine + i, vi16_sine(doubled));
    }
}

/* Falls with the sixth power of the distance, so that the nearest minutiae decide. */
VECTOR_INLINE vf32 influence(const fpi_mcc_grid *grid, size_t point, float along, float across) {
    vf32 dx = vf32_load(grid->flow_along + point) - along;
    vf32 dy = vf32_load(grid->flow_across + point) - across;
    vf32 nearness = (float)(FLOW_SPREAD * FLOW_SPREAD) /
                    (dx * dx + dy * dy + (float)(FLOW_SPREAD * FLOW_SPREAD));
    return nearness * nearness * nearness;
}

static flow own_flow(const fpi_mcc_grid *grid) {
    flow sums = {0};
    for (size_t point = 0; point < MCC_FLOW_POINTS; point += LANES32)
        vf32_store(sums.cosine + point, influence(grid, point, 0, 0) * (float)FULL_FLOW);
    return sums;
}

static void add_flow(const fpi_mcc_grid *grid, const neighbours *near, flow *sums) {
    for (size_t point = 0; point < MCC_FLOW_POINTS; point += LANES32) {
        vf32 cosine = vf32_load(sums->cosine + point), sine = vf32_load(sums->sine + point);
        for (uint32_t i = 0; i < near->count; i++) {
            vf32 weight = influence(grid, point, near->along[i], near->across[i]) * near->weight[i];
            cosine += weight * (float)near->doubled_cosine[i];
            sine += weight * (float)near->doubled_sine[i];
        }
        vf32_store(sums->cosine + point, cosine);
        vf32_store(sums->sine + point, sine);
    }
}

static void flow_code(const flow *sums, uint16_t *code) {
    int32_t angles[MCC_FLOW_POINTS];
    for (size_t point = 0; point < MCC_FLOW_POINTS; point += LANES32)
        vi32_store(angles + point,
                   vf32_direction(vf32_load(sums->cosine + point), -vf32_load(sums->sine + point)));
    for (size_t point = 0; point < MCC_FLOW_POINTS; point++)
        code[point] = fpi_mcc_flow_bits((uint16_t)angles[point]);
}

static void stamp_cells(const fpi_mcc_grid *grid, const neighbours *near, void *stamps) {
    fpi_mcc_stamp *sections = stamps;
    for (uint32_t i = 0; i < near->count; i++) {
        int turn = fpi_angle_gap(near->turn[i], 0);
        uint64_t with = -(uint64_t)(turn < FPI_QUARTER_TURN + SIDEWAYS);
        uint64_t against = -(uint64_t)(turn > FPI_QUARTER_TURN - SIDEWAYS);
        for (size_t word = 0; word < FPI_LENGTH(sections->words); word++) {
            uint64_t cells = grid->by_distance[near->distance[i]].words[word] &
                             grid->by_bearing[near->bearing[i]].words[word];
            sections[0].words[word] |= cells & with;
            sections[1].words[word] |= cells & against;
        }
    }
}

static void mark_cells(const fpi_mcc_grid *grid, const neighbours *near, void *cells_wanted) {
    bool *wanted = cells_wanted;
    for (uint32_t i = 0; i < near->count; i++) {
        uint32_t ring = grid->ring_at[near->distance[i]];
        if (ring == MCC_RINGS)
            continue;
        int first = grid->ring_start[ring], cells = grid->ring_start[ring + 1] - first;
        int cell = first + (2 * near->bearing[i] + 1) * cells / (2 * MCC_BEARINGS);
        wanted[(fpi_angle_gap(near->turn[i], 0) > FPI_QUARTER_TURN) * MCC_RING_CELLS + cell] = true;
    }
}

typedef void cell_marker(const fpi_mcc_grid *grid, const neighbours *near, void *marks);

VECTOR_INLINE flow survey(const fpi_mcc_grid *grid, const fpi_scene *scene, uint32_t centre,
                          cell_marker *mark, void *marks) {
    uint16_t found[FPI_MAX_MINUTIAE];
    uint32_t count = find_neighbours(scene, centre, MCC_REACH, found);
    neighbours near = {0};
    flow sums = own_flow(grid);
    for (uint32_t first = 0; first < count; first += BATCH) {
        look_around(scene, centre, found + first, count - first, &near);
        add_flow(grid, &near, &sums);
        mark(grid, &near, marks);
    }
    return sums;
}

static void encode(const fpi_mcc_grid *grid, const fpi_scene *scene, uint32_t centre,
                   fpi_mcc_codes *codes) {
    fpi_mcc_stamp sections[2] = {0};
    flow sums = survey(grid, scene, centre, stamp_cells, sections);
    flow_code(&sums, codes->flow);
    for (size_t section = 0; section < 2; section++)
        memcpy(codes->cells[section], &sections[section], MCC_SECTION_BYTES);
}

static void weigh_flow(const flow *sums, int16_t *weights) {
    uint16_t code[MCC_FLOW_POINTS];
    flow_code(sums, code);
    /* The length that one minutia gives at a distance of FLOW_SPREAD. */
    float half_sure = (float)FULL_FLOW / 8;
    for (size_t point = 0; point < MCC_FLOW_POINTS; point++) {
        float length = sqrtf(sums->cosine[point] * sums->cosine[point] +
                             sums->sine[point] * sums->sine[point]);
        int weight = (int)(255 * length / (length + half_sure));
        for (size_t bit = 0; bit < MCC_FLOW_POINT_BITS; bit++)
            *weights++ = (int16_t)(code[point] >> bit & 1 ? weight : -weight);
    }
}

static void ask(const fpi_mcc_grid *grid, const fpi_scene *scene, uint32_t centre,
                fpi_mcc_question *question) {
    bool wanted[MCC_CELL_BITS] = {0};
    flow sums = survey(grid, scene, centre, mark_cells, wanted);
    weigh_flow(&sums, question->flow_weights);
    question->cell_count = 0;
    for (uint32_t cell = 0; cell < MCC_RING_CELLS; cell++)
        for (uint32_t bit = cell; bit < MCC_CELL_BITS; bit += MCC_RING_CELLS)
            if (wanted[bit] && question->cell_count < MCC_MOST_ASKED)
                question->cells[question->cell_count++] = (uint16_t)bit;
}

const fpi_mcc_code_kernels FPI_KERNELS(fpi_mcc_code) = {encode, ask};
