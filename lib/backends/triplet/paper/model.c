#include "backends/triplet/paper/model.h"

#include "backends/settings.h"
#include "backends/triplet/paper/triplets.h"
#include "core/error.h"

#include <string.h>

static const fpi_setting_rule rules[] = {
    [FPI_ORDER_SLACK] = {"order-slack", 0, 50, 6, NULL},
    [FPI_RIDGE_SLACK] = {"ridge-slack", 0, 62, 0, NULL},
    [FPI_LENGTH_LIMIT] = {"length-limit", 1, 200, 12, NULL},
    [FPI_ANGLE_LIMIT] = {"angle-limit", 1, 180, 30, NULL},
    [FPI_TRIPLET_SETTINGS] = {0},
};

enum {
    MOST_SAMPLE_PRINTS = 2048,
    FEWEST_SAMPLE_TRIPLETS = 2000,
    HEIGHT_STEPS = 512 * FPI_STEPS_PER_PIXEL /* greater heights count as this */
};

typedef struct height_counter {
    fpi_extractor extractor;
    uint32_t counts[2][HEIGHT_STEPS + 1];
} height_counter;

typedef struct training {
    const fpi_host *host;
    const fpi_triplet_model *model;
    const fpi_print_source *sample;
    size_t print_count;
    height_counter *counters; /* by worker */
    fpi_failure failure;
} training;

static void count_heights(void *argument, size_t item, uint32_t worker) {
    training *job = argument;
    height_counter *counter = &job->counters[worker];
    fpi_print_view print;
    fpi_triplets set;
    fpi_error error;
    job->sample->get(job->sample, (uint32_t)(item * job->sample->count / job->print_count), &print);
    if (fpi_triplets_extract(job->host, job->model, &print, false, &counter->extractor, &set,
                             &error) != FPI_OK) {
        fpi_failure_record(&job->failure, &error);
        return;
    }
    for (size_t i = 0; i < set.count; i++)
        for (int side = 0; side < 2; side++)
            counter->counts[side][FPI_MIN(set.triplets[i].heights[side], HEIGHT_STEPS)]++;
}

static void set_octiles(const uint32_t *counts, int32_t *edges) {
    uint64_t total = 0, below = 0;
    for (int step = 0; step <= HEIGHT_STEPS; step++)
        total += counts[step];
    if (total < FEWEST_SAMPLE_TRIPLETS)
        return;
    int32_t step = 0;
    for (uint64_t bin = 1; bin < FPI_HEIGHT_BINS; bin++) {
        while (below * FPI_HEIGHT_BINS < total * bin)
            below += counts[step++];
        edges[bin - 1] = step;
    }
}

static fpi_status learn_edges(const fpi_host *host, const fpi_print_source *sample,
                              fpi_triplet_model *model, fpi_error *error) {
    training job = {.host = host,
                    .model = model,
                    .sample = sample,
                    .print_count = FPI_MIN(sample->count, MOST_SAMPLE_PRINTS),
                    .counters = fpi_host_zeroed(host, host->workers * sizeof *job.counters, error)};
    if (!job.counters)
        return FPI_ERROR_MEMORY;
    host->parallel_for(host, job.print_count, count_heights, &job);
    for (int side = 0; side < 2; side++) {
        for (uint32_t worker = 1; worker < host->workers; worker++)
            for (int step = 0; step <= HEIGHT_STEPS; step++)
                job.counters[0].counts[side][step] += job.counters[worker].counts[side][step];
        set_octiles(job.counters[0].counts[side], model->height_edges[side]);
    }
    for (uint32_t worker = 0; worker < host->workers; worker++)
        fpi_extractor_release(host, &job.counters[worker].extractor);
    host->release(host, job.counters);
    return fpi_failure_report(&job.failure, error);
}

fpi_status fpi_triplet_model_train(const fpi_host *host, const fpi_setting *settings,
                                   uint32_t setting_count, const fpi_print_source *sample,
                                   fpi_sink *sink, fpi_error *error) {
    /* What training learns from rolled prints, for samples too small to learn from. */
    fpi_triplet_model model = {.height_edges = {{295, 474, 608, 731, 861, 1018, 1252},
                                                {89, 155, 235, 323, 416, 526, 686}}};
    FPI_TRY(fpi_settings_parse(rules, settings, setting_count, model.settings, error));
    FPI_TRY(learn_edges(host, sample, &model, error));
    FPI_TRY(host->progress(host, 1, error));
    return sink->write(sink, &model, sizeof model, error);
}

fpi_status fpi_triplet_model_load(const fpi_host *host, fpi_section bytes, void **model,
                                  fpi_error *error) {
    const fpi_triplet_model *stored = (const fpi_triplet_model *)bytes.bytes;
    if (bytes.size != sizeof *stored || !fpi_settings_valid(rules, stored->settings))
        return fpi_fail(error, FPI_ERROR_DAMAGED,
                        "the triplet model has the wrong size or a setting out of range");
    *model = host->allocate(host, sizeof *stored, error);
    if (!*model)
        return FPI_ERROR_MEMORY;
    memcpy(*model, stored, sizeof *stored);
    return FPI_OK;
}

void fpi_triplet_model_describe(const void *model, char *text, size_t capacity) {
    fpi_settings_describe(rules, ((const fpi_triplet_model *)model)->settings, text, capacity);
}
