#include "backends/mcc/postings.h"

#include "core/buffer.h"
#include "core/error.h"

#include <string.h>

enum {
    PRINTS_PER_TASK = 8,
    TASKS_PER_REPORT = 512,
    POSTINGS_PER_TASK = 256, /* whole blocks */
    BYTES_PER_WRITE = 1 << 21,
    PREFETCH_POSTINGS = 12
};

#define NO_KEY UINT32_MAX
#define ENCODING_SHARE 0.9 /* of a build's time */

/* Every `stride`-th print has a place for each minutia, whether or not that gives a record. */
typedef struct batch {
    const fpi_host *host;
    const fpi_posting_format *format;
    const void *model;
    const fpi_print_source *prints;
    uint32_t stride, print_count;
    bool keyed; /* if not, every record has key 0 */
    size_t place_count;
    uint32_t *first_places, *keys;
    uint8_t *records;
    fpi_scene *scenes;
    size_t first_task;

    uint32_t *directory, *order;
    size_t posting_count, first_posting;
    const fpi_posting_part *part;
    uint8_t *packed;
} batch;

static void release_batch(batch *work) {
    void *blocks[] = {work->first_places, work->keys,  work->records, work->scenes,
                      work->directory,    work->order, work->packed};
    for (size_t i = 0; i < FPI_LENGTH(blocks); i++)
        work->host->release(work->host, blocks[i]);
}

static uint32_t minutiae_of(const fpi_print_source *prints, uint32_t number) {
    fpi_print_view print;
    prints->get(prints, number, &print);
    return print.minutia_count;
}

static void encode_prints(void *argument, size_t item, uint32_t worker) {
    const batch *work = argument;
    const fpi_posting_format *format = work->format;
    uint32_t level = work->host->simd_level;
    uint32_t first = (uint32_t)(work->first_task + item) * PRINTS_PER_TASK;
    for (uint32_t i = first; i < FPI_MIN(first + PRINTS_PER_TASK, work->print_count); i++) {
        fpi_print_view print;
        work->prints->get(work->prints, i * work->stride, &print);
        uint8_t *record = work->records + (size_t)work->first_places[i] * format->record_bytes;
        uint32_t *keys = work->keys + work->first_places[i];
        uint32_t count =
            format->encode(work->model, level, &print, i, work->scenes + worker, record);
        for (uint32_t k = 0; k < count; k++, record += format->record_bytes)
            keys[k] = work->keyed ? format->key(work->model, level, record) : 0;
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
    work->records = host->allocate(host, work->place_count * work->format->record_bytes, error);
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

fpi_status fpi_postings_train(const fpi_host *host, const fpi_posting_format *format,
                              const void *model, const fpi_print_source *sample, size_t minutiae,
                              fpi_kmeans_plan plan, fpi_clusters **clusters, fpi_error *error) {
    size_t offered = 0;
    for (uint32_t i = 0; i < sample->count; i++)
        offered += minutiae_of(sample, i);
    batch work = {.host = host, .format = format, .model = model, .prints = sample};
    work.stride = (uint32_t)(offered / minutiae + 1);
    fpi_status status = encode_batch(&work, 0, error);
    if (status == FPI_OK) {
        size_t bytes = format->record_bytes;
        fpi_codes codes = {work.records, 0, bytes, format->code_words};
        for (size_t place = 0; place < work.place_count; place++)
            if (work.keys[place] != NO_KEY)
                memmove(work.records + codes.count++ * bytes, work.records + place * bytes, bytes);
        status = fpi_kmeans(host, &codes, plan, clusters, error);
    }
    release_batch(&work);
    return status;
}

size_t fpi_postings_cost(const fpi_posting_format *format, const fpi_print_view *print) {
    return sizeof(uint32_t) + print->minutia_count * (format->record_bytes + 2 * sizeof(uint32_t));
}

static void sort_by_key(batch *work, uint32_t key_count) {
    uint32_t *directory = work->directory;
    for (size_t place = 0; place < work->place_count; place++)
        if (work->keys[place] != NO_KEY)
            directory[work->keys[place]]++;
    for (uint32_t key = 0; key < key_count; key++)
        directory[key + 1] += directory[key];
    work->posting_count = directory[key_count];
    for (size_t place = work->place_count; place-- > 0;)
        if (work->keys[place] != NO_KEY)
            work->order[--directory[work->keys[place]]] = (uint32_t)place;
}

static inline void spread(uint8_t *to, const uint8_t *from, fpi_posting_part part, size_t element) {
    for (size_t byte = 0; byte < part.bytes; byte += element)
        memcpy(to + byte * part.block, from + byte, element);
}

static void pack_postings(void *argument, size_t item, uint32_t worker) {
    (void)worker;
    const batch *work = argument;
    fpi_posting_part part = *work->part;
    size_t first = work->first_posting + item * POSTINGS_PER_TASK;
    size_t count = FPI_MIN(work->posting_count - first, (size_t)POSTINGS_PER_TASK);
    size_t record_bytes = work->format->record_bytes;
    const uint8_t *fields = work->records + part.offset;
    uint8_t *packed = work->packed + item * POSTINGS_PER_TASK * part.bytes;
    if (count < POSTINGS_PER_TASK)
        memset(packed, 0, (size_t)POSTINGS_PER_TASK * part.bytes);
    for (size_t i = 0; i < count; i++) {
        size_t ahead = FPI_MIN(first + i + PREFETCH_POSTINGS, work->posting_count - 1);
        __builtin_prefetch(fields + work->order[ahead] * record_bytes);
        __builtin_prefetch(fields + work->order[ahead] * record_bytes + part.bytes - 1);
        size_t lane = (uint32_t)i % part.block;
        uint8_t *to = packed + (i - lane) * part.bytes + lane * part.element;
        const uint8_t *from = fields + work->order[first + i] * record_bytes;
        /* With constant sizes the copies become plain moves. */
        if (part.element == sizeof(uint8_t))
            spread(to, from, part, sizeof(uint8_t));
        else if (part.element == sizeof(uint32_t))
            spread(to, from, part, sizeof(uint32_t));
        else
            spread(to, from, part, sizeof(uint64_t));
    }
}

static size_t part_size(const fpi_posting_part *part, size_t postings) {
    return (postings + part->block - 1) / part->block * part->block * part->bytes;
}

static fpi_status write_part(batch *work, fpi_sink *sink, fpi_error *error) {
    size_t step =
        (size_t)BYTES_PER_WRITE / POSTINGS_PER_TASK / work->part->bytes * POSTINGS_PER_TASK;
    FPI_TRY(sink->next_section(sink, error));
    for (work->first_posting = 0; work->first_posting < work->posting_count;
         work->first_posting += step) {
        size_t count = FPI_MIN(work->posting_count - work->first_posting, step);
        work->host->parallel_for(work->host, (count + POSTINGS_PER_TASK - 1) / POSTINGS_PER_TASK,
                                 pack_postings, work);
        FPI_TRY(sink->write(sink, work->packed, part_size(work->part, count), error));
    }
    return FPI_OK;
}

static fpi_status write_sections(batch *work, fpi_sink *sink, fpi_error *error) {
    const fpi_host *host = work->host;
    uint32_t key_count = work->format->key_count(work->model);
    size_t directory_bytes = (key_count + 1) * sizeof(uint32_t);
    work->directory = fpi_host_zeroed(host, directory_bytes, error);
    work->order = host->allocate(host, work->place_count * sizeof(uint32_t), error);
    work->packed = host->allocate(host, BYTES_PER_WRITE, error);
    if (!work->directory || !work->order || !work->packed)
        return FPI_ERROR_MEMORY;
    sort_by_key(work, key_count);
    FPI_TRY(sink->write(sink, work->directory, directory_bytes, error));
    for (uint32_t part = 0; part < work->format->part_count; part++) {
        work->part = &work->format->parts[part];
        FPI_TRY(write_part(work, sink, error));
    }
    return host->progress(host, 1, error);
}

fpi_status fpi_postings_build(const fpi_host *host, const fpi_posting_format *format,
                              const void *model, const fpi_print_source *prints, fpi_sink *sink,
                              fpi_error *error) {
    batch work = {.host = host,
                  .format = format,
                  .model = model,
                  .prints = prints,
                  .stride = 1,
                  .keyed = true};
    fpi_status status = encode_batch(&work, ENCODING_SHARE, error);
    if (status == FPI_OK)
        status = write_sections(&work, sink, error);
    release_batch(&work);
    return status;
}

static uint32_t posting_count(const fpi_segment *segment) {
    return fpi_postings_directory(segment)[segment->sections[0].size / sizeof(uint32_t) - 1];
}

fpi_posting_run fpi_postings_run(const fpi_segment *segment, uint32_t first_key, uint32_t end_key) {
    const uint32_t *directory = fpi_postings_directory(segment);
    uint32_t end = FPI_MIN(directory[end_key], posting_count(segment));
    return (fpi_posting_run){FPI_MIN(directory[first_key], end), end};
}

static fpi_status validate_key(const fpi_posting_format *format, const fpi_segment *segment,
                               uint32_t key, fpi_error *error) {
    const uint32_t *directory = fpi_postings_directory(segment);
    if (directory[key] > directory[key + 1] || directory[key + 1] > posting_count(segment) ||
        directory[0] != 0)
        return fpi_fail(error, FPI_ERROR_DAMAGED,
                        "the mcc-cluster directory is out of order at key %u", key);
    for (uint32_t posting = directory[key], previous = 0; posting < directory[key + 1]; posting++) {
        uint32_t print = format->print_of(segment, posting);
        if (print < previous || print >= segment->print_count)
            return fpi_fail(error, FPI_ERROR_DAMAGED,
                            "mcc-cluster posting %u names print %u of %u, after print %u", posting,
                            print, segment->print_count, previous);
        previous = print;
    }
    return FPI_OK;
}

fpi_status fpi_postings_validate(const fpi_posting_format *format, const void *model,
                                 const fpi_segment *segment, uint32_t deep, fpi_error *error) {
    uint32_t key_count = format->key_count(model);
    if (segment->section_count != 1 + format->part_count ||
        segment->sections[0].size != (key_count + 1) * sizeof(uint32_t))
        return fpi_fail(error, FPI_ERROR_DAMAGED,
                        "the mcc-cluster sections do not fit the model's %u keys", key_count);
    for (uint32_t part = 0; part < format->part_count; part++)
        if (segment->sections[1 + part].size !=
            part_size(&format->parts[part], posting_count(segment)))
            return fpi_fail(error, FPI_ERROR_DAMAGED,
                            "mcc-cluster section %u is not the size of its %u postings", 1 + part,
                            posting_count(segment));
    for (uint32_t key = 0; deep && key < key_count; key++)
        FPI_TRY(validate_key(format, segment, key, error));
    return FPI_OK;
}
