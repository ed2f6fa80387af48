/* Settings, training and indexing. */
#include "backends/builtin.h"
#include "backends/mcc/tuned/tuned.h"
#include "print/geometry.h"

#include <stddef.h>
#include <string.h>

static const fpi_setting_rule RULES[] = {
    [MCC_CLUSTERS] = {"clusters", 1, FPI_MOST_CLUSTERS, 256, NULL},
    [MCC_SEED] = {"seed", 0, UINT32_MAX, 1, NULL},
    [MCC_MINUTIAE] = {"minutiae", 3, FPI_MAX_MINUTIAE, 112, NULL},
    {0},
};

static uint8_t grade_of(const fpi_mcc_codes *codes, uint32_t rank) {
    uint32_t words[MCC_CELL_BITS / 32], fill = 0;
    memcpy(words, codes->cells, sizeof words);
    for (size_t i = 0; i < FPI_LENGTH(words); i++)
        fill += (uint32_t)__builtin_popcount(words[i]);
    return (uint8_t)(FPI_MIN(fill / MCC_FILL_STEP, MCC_GRADES - 1U) * MCC_GRADES +
                     FPI_MIN(rank / MCC_RANK_STEP, MCC_GRADES - 1U));
}

static uint32_t encode(const fpi_mcc_model *model, uint32_t simd_level, const fpi_print_view *print,
                       uint32_t number, fpi_scene *scene, void *records) {
    fpi_scene_init(scene, print, model->settings[MCC_MINUTIAE], 0);
    fpi_point middle = fpi_print_middle(print);
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene->count; i++) {
        int x = scene->points[i].x - middle.x, y = scene->points[i].y - middle.y;
        if (!fpi_vote_reaches(x, y))
            continue;
        fpi_mcc_tuned_record *record = (fpi_mcc_tuned_record *)records + count++;
        fpi_mcc_code_kernels_for(simd_level)->encode(model->tables, scene, i, &record->codes);
        record->posting = (fpi_mcc_posting){fpi_vote_place(number, x, y),
                                            fpi_mcc_angle_byte(scene->points[i].angle),
                                            grade_of(&record->codes, scene->ranks[i])};
    }
    return count;
}

static uint16_t angle_of(const void *record) {
    return (uint16_t)(((const fpi_mcc_tuned_record *)record)->posting.angle << 8);
}

static uint32_t print_of(const fpi_segment *segment, uint32_t posting) {
    return ((const fpi_mcc_posting *)segment->sections[1].bytes)[posting].place %
           FPI_VOTE_SEGMENT_PRINTS;
}

/* Ridges that bend and fan out evenly, by up to a right angle in 100 pixels but mostly far less. */
static void invent(const fpi_mcc_model *model, uint64_t *random, uint32_t *code) {
    const fpi_mcc_grid *grid = model->tables;
    double strength = fpi_random_unit(random), slopes[3];
    for (size_t i = 0; i < FPI_LENGTH(slopes); i++)
        slopes[i] = (fpi_random_unit(random) - fpi_random_unit(random)) * FPI_HALF_TURN / 100;
    uint16_t flow[MCC_FLOW_POINTS];
    for (size_t i = 0; i < MCC_FLOW_POINTS; i++) {
        double turn = slopes[0] * grid->flow_along[i] + slopes[1] * grid->flow_across[i];
        flow[i] = fpi_mcc_flow_bits((uint16_t)(int)(strength * turn + 20 * slopes[2]));
    }
    memcpy(code, flow, sizeof flow);
}

static void make_tables(const uint32_t *settings, void *tables) {
    (void)settings;
    fpi_mcc_grid_init(tables);
}

static const fpi_mcc_profile PROFILE = {
    .rules = RULES,
    .table_bytes = sizeof(fpi_mcc_grid),
    .make_tables = make_tables,
    .record_bytes = sizeof(fpi_mcc_tuned_record),
    .code_words = MCC_FLOW_BITS / 32,
    .blocked = {offsetof(fpi_mcc_tuned_record, posting), sizeof(fpi_mcc_posting), sizeof(uint16_t),
                1},
    .sliced = {offsetof(fpi_mcc_tuned_record, codes.cells), MCC_CELL_BITS / 64},
    .encode = encode,
    .directions = MCC_DIRECTIONS,
    .angle_of = angle_of,
    .print_of = print_of,
    .invent = invent,
};

static fpi_status train(const fpi_host *host, const fpi_setting *settings, uint32_t setting_count,
                        const fpi_print_source *sample, fpi_sink *sink, fpi_error *error) {
    return fpi_mcc_train(host, &PROFILE, settings, setting_count, sample, sink, error);
}

static fpi_status load(const fpi_host *host, fpi_section bytes, void **model, fpi_error *error) {
    return fpi_mcc_load(host, &PROFILE, bytes, model, error);
}

const fpi_backend fpi_mcc_tuned_backend = {
    FPI_MCC_SHARED_ENTRIES,
    .profile = "default",
    .flags = FPI_BACKEND_LEARNS | FPI_BACKEND_ROUGH,
    .max_segment_prints = FPI_VOTE_SEGMENT_PRINTS,
    .train = train,
    .load = load,
    .prepare = fpi_mcc_tuned_prepare,
    .search = fpi_mcc_tuned_search,
    .release_query = fpi_mcc_tuned_release_query,
};
