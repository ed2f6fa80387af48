/* Settings, training and indexing (the paper's Algorithm 1). */
#include "backends/builtin.h"
#include "backends/mcc/paper/paper.h"
#include "backends/settings.h"
#include "core/buffer.h"
#include "core/error.h"

#include <string.h>

enum { TRAINING_MINUTIAE = 1 << 16, TRAINING_ROUNDS = 30, DISSOLVE_FACTOR = 3 };

static const char *const PRESET_NAMES[] = {"sdk", "icarcv"};
static const char *const SWITCH_NAMES[] = {"off", "on"};
static const char *const UNMATCHABLE_NAMES[] = {"dropped", "listed"};

static const fpi_setting_rule RULES[] = {
    [MCC_CLUSTERS] = {"clusters", 1, FPI_MOST_CLUSTERS, 100, NULL},
    [MCC_PRESET] = {"preset", 0, 1, 0, PRESET_NAMES},
    [MCC_MASKS] = {"masks", 0, 1, 1, SWITCH_NAMES},
    [MCC_DIRECTION] = {"direction", 0, 180, 135, NULL},
    [MCC_UNMATCHABLE] = {"unmatchable", 0, 1, 0, UNMATCHABLE_NAMES},
    [MCC_QUALITY] = {"quality", 0, 100, 0, NULL},
    [MCC_MINUTIAE] = {"minutiae", 3, FPI_MAX_MINUTIAE, FPI_MAX_MINUTIAE, NULL},
    [MCC_SEED] = {"seed", 0, UINT32_MAX, 1, NULL},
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

static uint32_t encode(const void *opaque, uint32_t simd_level, const fpi_print_view *print,
                       uint32_t number, fpi_scene *scene, void *records) {
    const fpi_mcc_paper_model *model = opaque;
    fpi_scene_init(scene, print, model->settings[MCC_MINUTIAE], model->settings[MCC_QUALITY]);
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene->count; i++) {
        fpi_cylinder cylinder;
        if (!fpi_cylinder_kernels_for(simd_level)->encode(&model->encoder, scene, i, &cylinder))
            continue;
        fpi_mcc_record *record = (fpi_mcc_record *)records + count++;
        memcpy(record->code, cylinder.code, sizeof record->code);
        for (size_t word = 0; word < MCC_SECTION_WORDS; word++)
            record->mask[word] = model->settings[MCC_MASKS] ? cylinder.mask[word] : UINT32_MAX;
        record->print = number;
        record->angle = scene->points[i].angle;
    }
    return count;
}

static uint32_t key(const void *opaque, uint32_t simd_level, const void *record) {
    const fpi_mcc_paper_model *model = opaque;
    return fpi_cluster_kernels_for(simd_level)->nearest(model->clusters, record);
}

static uint32_t key_count(const void *model) {
    return ((const fpi_mcc_paper_model *)model)->clusters->count;
}

static uint32_t print_of(const fpi_segment *segment, uint32_t posting) {
    const fpi_mcc_block *blocks = (const fpi_mcc_block *)segment->sections[1].bytes;
    return blocks[posting / MCC_BLOCK].print[posting % MCC_BLOCK];
}

const fpi_posting_format fpi_mcc_paper_format = {
    .record_bytes = sizeof(fpi_mcc_record),
    .code_words = MCC_CODE_WORDS,
    .part_count = 1,
    .parts = {{0, sizeof(fpi_mcc_record), sizeof(uint32_t), MCC_BLOCK}},
    .encode = encode,
    .key = key,
    .key_count = key_count,
    .print_of = print_of,
};

static fpi_status train(const fpi_host *host, const fpi_setting *settings, uint32_t setting_count,
                        const fpi_print_source *sample, fpi_sink *sink, fpi_error *error) {
    fpi_mcc_paper_model model = {0};
    FPI_TRY(fpi_settings_parse(RULES, settings, setting_count, model.settings, error));
    fpi_encoder_init(&model.encoder, &PRESETS[model.settings[MCC_PRESET]]);
    fpi_kmeans_plan plan = {model.settings[MCC_CLUSTERS], model.settings[MCC_SEED], TRAINING_ROUNDS,
                            DISSOLVE_FACTOR};
    fpi_status status = fpi_postings_train(host, &fpi_mcc_paper_format, &model, sample,
                                           TRAINING_MINUTIAE, plan, &model.clusters, error);
    if (status == FPI_OK)
        status = fpi_clusters_save(model.clusters, RULES, model.settings, sink, error);
    host->release(host, model.clusters);
    return status;
}

static void unload(const fpi_host *host, void *model) {
    host->release(host, ((fpi_mcc_paper_model *)model)->clusters);
    host->release(host, model);
}

static fpi_status load(const fpi_host *host, fpi_section bytes, void **loaded, fpi_error *error) {
    fpi_mcc_paper_model *model = fpi_host_zeroed(host, sizeof *model, error);
    if (!model)
        return FPI_ERROR_MEMORY;
    fpi_status status = fpi_clusters_load(host, bytes, RULES, model->settings, 32 * MCC_CODE_WORDS,
                                          &model->clusters, error);
    if (status != FPI_OK) {
        unload(host, model);
        return status;
    }
    fpi_encoder_init(&model->encoder, &PRESETS[model->settings[MCC_PRESET]]);
    *loaded = model;
    return FPI_OK;
}

static void describe(const void *model, char *text, size_t capacity) {
    fpi_settings_describe(RULES, ((const fpi_mcc_paper_model *)model)->settings, text, capacity);
}

static size_t build_cost(const void *model, const fpi_print_view *print) {
    (void)model;
    return fpi_postings_cost(&fpi_mcc_paper_format, print);
}

static fpi_status build(const fpi_host *host, const void *model, const fpi_print_source *prints,
                        fpi_sink *sink, fpi_error *error) {
    return fpi_postings_build(host, &fpi_mcc_paper_format, model, prints, sink, error);
}

static fpi_status validate(const fpi_host *host, const void *model, const fpi_segment *segment,
                           uint32_t deep, fpi_error *error) {
    (void)host;
    return fpi_postings_validate(&fpi_mcc_paper_format, model, segment, deep, error);
}

const fpi_backend fpi_mcc_paper_backend = {
    .size = sizeof(fpi_backend),
    .version = 1,
    .name = "mcc-cluster",
    .profile = "paper",
    .flags = FPI_BACKEND_FINAL_SCORES | FPI_BACKEND_LEARNS,
    .max_segment_prints = 1 << 20, /* so that postings can be numbered in 32 bits */
    .build_cost = build_cost,
    .train = train,
    .load = load,
    .unload = unload,
    .describe = describe,
    .build = build,
    .validate = validate,
    .prepare = fpi_mcc_paper_prepare,
    .search = fpi_mcc_paper_search,
    .release_query = fpi_mcc_paper_release_query,
};
