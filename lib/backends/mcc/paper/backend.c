/* Settings, training and indexing (the paper's Algorithm 1). */
#include "backends/builtin.h"
#include "backends/mcc/paper/paper.h"

#include <string.h>

static const char *const PRESET_NAMES[] = {"sdk", "icarcv"};
static const char *const SWITCH_NAMES[] = {"off", "on"};
static const char *const UNMATCHABLE_NAMES[] = {"dropped", "listed"};

static const fpi_setting_rule RULES[] = {
    [MCC_CLUSTERS] = {"clusters", 1, FPI_MOST_CLUSTERS, 100, NULL},
    [MCC_SEED] = {"seed", 0, UINT32_MAX, 1, NULL},
    [MCC_MINUTIAE] = {"minutiae", 3, FPI_MAX_MINUTIAE, 80, NULL},
    [MCC_PRESET] = {"preset", 0, 1, 0, PRESET_NAMES},
    [MCC_MASKS] = {"masks", 0, 1, 1, SWITCH_NAMES},
    [MCC_DIRECTION] = {"direction", 0, 180, 30, NULL},
    [MCC_UNMATCHABLE] = {"unmatchable", 0, 1, 0, UNMATCHABLE_NAMES},
    [MCC_QUALITY] = {"quality", 0, 100, 0, NULL},
    {0},
};

/* The two presets of the MCC SDK that have 1280 bits. */
static const fpi_cylinder_shape PRESETS[] = {
    {.side = 16,
     .sections = MCC_SECTIONS,
     .cell_size = 70.0F / 8,
     .radius = 70,
     .space_deviation = 7,
     .direction_deviation = 30,
     .threshold = 0.002F,
     .margin = 15,
     .least_valid = 0.3F,
     .least_neighbours = 1},
    {.side = 16,
     .sections = MCC_SECTIONS,
     .cell_size = 75.0F / 8,
     .radius = 75,
     .space_deviation = 6,
     .direction_deviation = 25,
     .threshold = 0.005F,
     .margin = 75,
     .least_valid = 0.2F,
     .least_neighbours = 1},
};

void fpi_mcc_paper_scene(const fpi_mcc_model *model, const fpi_print_view *print,
                         fpi_scene *scene) {
    fpi_scene_init(scene, print, model->settings[MCC_MINUTIAE], model->settings[MCC_QUALITY]);
    fpi_scene_wrap(scene);
}

bool fpi_mcc_paper_record(const fpi_mcc_model *model, uint32_t simd_level, const fpi_scene *scene,
                          uint32_t centre, fpi_mcc_record *record) {
    fpi_cylinder cylinder;
    if (!fpi_cylinder_kernels_for(simd_level)->encode(model->tables, scene, centre, &cylinder))
        return false;
    memcpy(record->code, cylinder.code, sizeof record->code);
    for (size_t word = 0; word < MCC_SECTION_WORDS; word++)
        record->mask[word] = model->settings[MCC_MASKS] ? cylinder.mask[word] : UINT32_MAX;
    record->angle = scene->points[centre].angle;
    return true;
}

static uint32_t encode(const fpi_mcc_model *model, uint32_t simd_level, const fpi_print_view *print,
                       uint32_t number, fpi_scene *scene, void *records) {
    fpi_mcc_paper_scene(model, print, scene);
    fpi_mcc_record *made = records;
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene->count; i++)
        if (fpi_mcc_paper_record(model, simd_level, scene, i, &made[count]))
            made[count++].print = number;
    return count;
}

static uint16_t angle_of(const void *record) {
    return (uint16_t)((const fpi_mcc_record *)record)->angle;
}

static uint32_t print_of(const fpi_segment *segment, uint32_t posting) {
    const fpi_mcc_block *blocks = (const fpi_mcc_block *)segment->sections[1].bytes;
    return blocks[posting / MCC_BLOCK].print[posting % MCC_BLOCK];
}

static void make_tables(const uint32_t *settings, void *tables) {
    fpi_encoder_init(tables, &PRESETS[settings[MCC_PRESET]]);
}

static const fpi_mcc_profile PROFILE = {
    .rules = RULES,
    .table_bytes = sizeof(fpi_encoder),
    .make_tables = make_tables,
    .encode = encode,
    .record_bytes = sizeof(fpi_mcc_record),
    .code_words = MCC_CODE_WORDS,
    .dissolve = 3,
    .directions = MCC_BUCKET_DIRECTIONS,
    .angle_of = angle_of,
    .blocked = {0, sizeof(fpi_mcc_record), sizeof(uint32_t), MCC_BLOCK},
    .print_of = print_of,
};

static fpi_status train(const fpi_host *host, const fpi_setting *settings, uint32_t setting_count,
                        const fpi_print_source *sample, fpi_sink *sink, fpi_error *error) {
    return fpi_mcc_train(host, &PROFILE, settings, setting_count, sample, sink, error);
}

static fpi_status load(const fpi_host *host, fpi_section bytes, void **model, fpi_error *error) {
    return fpi_mcc_load(host, &PROFILE, bytes, model, error);
}

const fpi_backend fpi_mcc_paper_backend = {
    FPI_MCC_SHARED_ENTRIES,
    .profile = "paper",
    .flags = FPI_BACKEND_FINAL_SCORES | FPI_BACKEND_LEARNS,
    .max_segment_prints = 1 << 20, /* so that postings can be numbered in 32 bits */
    .train = train,
    .load = load,
    .prepare = fpi_mcc_paper_prepare,
    .search = fpi_mcc_paper_search,
    .release_query = fpi_mcc_paper_release_query,
};
