#include "backends/mcc/postings.h"

#include "backends/mcc/packing.h"
#include "core/buffer.h"
#include "core/error.h"
#include "print/geometry.h"

#include <string.h>

enum {
    PRINTS_PER_TASK = 8,
    TASKS_PER_REPORT = 512,
    TRAINING_MINUTIAE = 1 << 16,
    TRAINING_ROUNDS = 20,
    LEAST_CODES_PER_CLUSTER = 8
};

#define NO_KEY UINT32_MAX
#define ENCODING_SHARE 0.9 /* of a build's time */

/* Every `stride`-th print has a place for each minutia, whether or not that gives a record. */
typedef struct batch {
    const fpi_host *host;
    const fpi_mcc_model *model;
    const fpi_print_source *prints;
    uint32_t stride, print_count;
    size_t place_count, spare_places;
    uint32_t *first_places, *keys;
    uint8_t *records;
    fpi_scene *scenes;
    size_t first_task;

    uint32_t *directory, *order;
} batch;

static void release_batch(batch *work) {
    void *blocks[] = {work->first_places, work->keys,      work->records,
                      work->scenes,       work->directory, work->order};
    for (size_t i = 0; i < FPI_LENGTH(blocks); i++)
        work->host->release(work->host, blocks[i]);
}

static uint32_t minutiae_of(const fpi_print_source *prints, uint32_t number) {
    fpi_print_view print;
    prints->get(prints, number, &print);
    return print.minutia_count;
}

static uint32_t count_keys(const fpi_mcc_model *model) {
    return model->clusters->count * model->profile->directions;
}

static uint32_t key_of(const fpi_mcc_model *model, uint32_t simd_level, const void *record) {
    const fpi_mcc_profile *profile = model->profile;
    uint32_t cluster = fpi_cluster_kernels_for(simd_level)->nearest(model->clusters, record);
    return cluster * profile->directions +
           profile->angle_of(record) * profile->directions / FPI_TURN;
}

static void encode_prints(void *argument, size_t item, uint32_t worker) {
    const batch *work = argument;
    const fpi_mcc_profile *profile = work->model->profile;
    uint32_t level = work->host->simd_level;
    uint32_t first = (uint32_t)(work->first_task + item) * PRINTS_PER_TASK;
    for (uint32_t i = first; i < FPI_MIN(first + PRINTS_PER_TASK, work->print_count); i++) {
        fpi_print_view print;
        work->prints->get(work->prints, i * work->stride, &print);
        uint8_t *record = work->records + (size_t)work->first_places[i] * profile->record_bytes;
        uint32_t *keys = work->keys + work->first_places[i];
        uint32_t count =
            profile->encode(work->model, level, &print, i, work->scenes + worker, record);
        for (uint32_t k = 0; k < count; k++, record += profile->record_bytes)
            keys[k] = work->model->clusters ? key_of(work->model, level, record) : 0;
        for (uint32_t k = count; k < print.minutia_count; k++)
            keys[k] = NO_KEY;
    }
}

static fpi_status encode_batch(batch *work, double progress_share, fpi_error *error) {
    const fpi_host *host = work->host;
    work->print_count = (uint32_t)(((size_t)work->prints->count + work->stride - 1) / work->stride);
    work->first_places = host->allocate(host, work->print_count * sizeof(uint32_t), error);
    if (!work->first_places)
        return FPI_ERROR_MEMORY;
    for (uint32_t i = 0; i < work->print_count; i++) {
        work->first_places[i] = (uint32_t)work->place_count;
        work->place_count += minutiae_of(work->prints, i * work->stride);
    }
    work->keys = host->allocate(host, work->place_count * sizeof(uint32_t), error);
    work->records = host->allocate(
        host, (work->place_count + work->spare_places) * work->model->profile->record_bytes, error);
    work->scenes = fpi_host_zeroed(host, host->workers * sizeof(fpi_scene), error);
    if (!work->keys || !work->records || !work->scenes)
        return FPI_ERROR_MEMORY;
    size_t tasks = (work->print_count + PRINTS_PER_TASK - 1) / PRINTS_PER_TASK;
    for (; work->first_task < tasks; work->first_task += TASKS_PER_REPORT) {
        FPI_TRY(
            host->progress(host, progress_share * (double)work->first_task / (double)tasks, error));
        host->parallel_for(host, FPI_MIN(tasks - work->first_task, (size_t)TASKS_PER_REPORT),
                           encode_prints, work);
    }
    return FPI_OK;
}

fpi_status fpi_postings_cluster(const fpi_host *host, fpi_mcc_model *model,
                                const fpi_print_source *sample, fpi_error *error) {
    const fpi_mcc_profile *profile = model->profile;
    fpi_kmeans_plan plan = {model->settings[MCC_CLUSTERS], model->settings[MCC_SEED],
                            TRAINING_ROUNDS, profile->dissolve};
    size_t offered = 0;
    for (uint32_t i = 0; i < sample->count; i++)
        offered += minutiae_of(sample, i);
    batch work = {.host = host, .model = model, .prints = sample};
    work.stride = (uint32_t)(offered / TRAINING_MINUTIAE + 1);
    work.spare_places = profile->invent ? (size_t)plan.clusters * LEAST_CODES_PER_CLUSTER : 0;
    fpi_status status = encode_batch(&work, 0, error);
    if (status == FPI_OK) {
        size_t bytes = profile->record_bytes;
        fpi_codes codes = {work.records, 0, bytes, profile->code_words};
        for (size_t place = 0; place < work.place_count; place++)
            if (work.keys[place] != NO_KEY)
                memmove(work.records + codes.count++ * bytes, work.records + place * bytes, bytes);
        for (uint64_t random = plan.seed; profile->invent && codes.count < work.spare_places;)
            profile->invent(model, &random, (uint32_t *)(work.records + codes.count++ * bytes));
        status = fpi_kmeans(host, &codes, plan, &model->clusters, error);
    }
    release_batch(&work);
    return status;
}

size_t fpi_postings_cost(const void *model, const fpi_print_view *print) {
    const fpi_mcc_profile *profile = ((const fpi_mcc_model *)model)->profile;
    size_t slices = profile->sliced.words ? sizeof(uint64_t) : 0;
    return sizeof(uint32_t) +
           print->minutia_count * (profile->record_bytes + 2 * sizeof(uint32_t) + slices);
}

static void sort_by_key(batch *work, uint32_t key_count) {
    uint32_t *directory = work->directory;
    for (size_t place = 0; place < work->place_count; place++)
        if (work->keys[place] != NO_KEY)
            directory[work->keys[place]]++;
    for (uint32_t key = 0; key < key_count; key++)
        directory[key + 1] += directory[key];
    for (size_t place = work->place_count; place-- > 0;)
        if (work->keys[place] != NO_KEY)
            work->order[--directory[work->keys[place]]] = (uint32_t)place;
}

static fpi_status write_sections(batch *work, fpi_sink *sink, fpi_error *error) {
    const fpi_host *host = work->host;
    uint32_t key_count = count_keys(work->model);
    size_t directory_bytes = (key_count + 1) * sizeof(uint32_t);
    work->directory = fpi_host_zeroed(host, directory_bytes, error);
    work->order = host->allocate(host, work->place_count * sizeof(uint32_t), error);
    if (!work->directory || !work->order)
        return FPI_ERROR_MEMORY;
    sort_by_key(work, key_count);
    FPI_TRY(sink->write(sink, work->directory, directory_bytes, error));
    fpi_sorted_records sorted = {work->model->profile, work->records, work->order,
                                 work->directory[key_count]};
    FPI_TRY(fpi_pack(host, &sorted, sink, error));
    return host->progress(host, 1, error);
}

fpi_status fpi_postings_build(const fpi_host *host, const void *model,
                              const fpi_print_source *prints, fpi_sink *sink, fpi_error *error) {
    batch work = {.host = host, .model = model, .prints = prints, .stride = 1};
    fpi_status status = encode_batch(&work, ENCODING_SHARE, error);
    if (status == FPI_OK)
        status = write_sections(&work, sink, error);
    release_batch(&work);
    return status;
}

fpi_posting_run fpi_postings_run(const fpi_segment *segment, uint32_t first_key, uint32_t end_key) {
    const uint32_t *directory = fpi_postings_directory(segment);
    uint32_t end = FPI_MIN(directory[end_key], fpi_postings_count(segment));
    return (fpi_posting_run){FPI_MIN(directory[first_key], end), end};
}

fpi_direction_range fpi_directions_near(uint32_t directions, uint16_t angle, uint32_t most_turn) {
    uint32_t step = FPI_TURN / directions, middle = angle + FPI_TURN;
    uint32_t low = (middle - most_turn) / step, high = (middle + most_turn) / step;
    return (fpi_direction_range){low % directions, FPI_MIN(high - low + 1, directions)};
}

static fpi_status validate_key(const fpi_mcc_profile *profile, const fpi_segment *segment,
                               uint32_t key, fpi_error *error) {
    const uint32_t *directory = fpi_postings_directory(segment);
    if (directory[key] > directory[key + 1] || directory[key + 1] > fpi_postings_count(segment) ||
        directory[0] != 0)
        return fpi_fail(error, FPI_ERROR_DAMAGED,
                        "the mcc-cluster directory is out of order at key %u", key);
    for (uint32_t posting = directory[key], previous = 0; posting < directory[key + 1]; posting++) {
        uint32_t print = profile->print_of(segment, posting);
        if (print < previous || print >= segment->print_count)
            return fpi_fail(error, FPI_ERROR_DAMAGED,
                            "mcc-cluster posting %u names print %u of %u, after print %u", posting,
                            print, segment->print_count, previous);
        previous = print;
    }
    return FPI_OK;
}

fpi_status fpi_postings_validate(const fpi_host *host, const void *model,
                                 const fpi_segment *segment, uint32_t deep, fpi_error *error) {
    (void)host;
    const fpi_mcc_profile *profile = ((const fpi_mcc_model *)model)->profile;
    uint32_t key_count = count_keys(model);
    if (segment->section_count != (profile->sliced.words ? 3 : 2) ||
        segment->sections[0].size != (key_count + 1) * sizeof(uint32_t))
        return fpi_fail(error, FPI_ERROR_DAMAGED,
                        "the mcc-cluster sections do not fit the model's %u keys", key_count);
    uint32_t count = fpi_postings_count(segment);
    if (segment->sections[1].size != fpi_blocked_bytes(profile, count) ||
        (profile->sliced.words &&
         segment->sections[2].size != fpi_column_bytes(count) * 64 * profile->sliced.words))
        return fpi_fail(error, FPI_ERROR_DAMAGED,
                        "the mcc-cluster sections are not the size of their %u postings", count);
    for (uint32_t key = 0; deep && key < key_count; key++)
        FPI_TRY(validate_key(profile, segment, key, error));
    return FPI_OK;
}
