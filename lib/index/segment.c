#include "index/segment.h"

#include "core/error.h"

#include <string.h>

enum {
    BLOCK_BYTES = 1 << 20, /* more than the largest record */
    FIXED_MARGIN = 6 << 20,
    WORKER_MARGIN = 256 << 10
};

struct fpi_record_block {
    fpi_record_block *older;
    size_t used;
    uint8_t bytes[BLOCK_BYTES];
};

fpi_segmenter fpi_segmenter_start(fpi_hosting *hosting, fpi_output *output, fpi_parts parts,
                                  uint32_t most_prints) {
    most_prints = most_prints ? most_prints : UINT32_MAX;
    for (uint32_t part = 0; part < parts.count; part++)
        most_prints = FPI_MIN(most_prints, parts.tables[part]->max_segment_prints);
    return (fpi_segmenter){
        .hosting = hosting, .output = output, .parts = parts, .most_prints = most_prints};
}

void fpi_segmenter_clear(fpi_segmenter *segmenter) {
    if (!segmenter->hosting)
        return;
    const fpi_host *host = &segmenter->hosting->host;
    while (segmenter->blocks) {
        fpi_record_block *block = segmenter->blocks;
        segmenter->blocks = block->older;
        host->release(host, block);
    }
    fpi_buffer_release(host, &segmenter->prints);
    segmenter->summary = (fpi_summary){0};
    memset(segmenter->costs, 0, sizeof segmenter->costs);
}

/* The budget, less a margin for what a build needs however few its prints. */
static size_t usable_bytes(const fpi_hosting *hosting, size_t other_bytes) {
    size_t budget = hosting->budget;
    size_t margin = budget / 8 + FIXED_MARGIN + (size_t)hosting->host.workers * WORKER_MARGIN;
    return budget - FPI_MIN(margin + other_bytes, budget / 8 * 5);
}

/* The list of prints grows, and each part is built, one after another: only the dearest counts. */
static bool has_room(const fpi_segmenter *segmenter, const size_t costs[FPI_MAX_PARTS],
                     size_t other_bytes) {
    size_t dearest = 2 * segmenter->prints.capacity;
    for (uint32_t part = 0; part < segmenter->parts.count; part++)
        dearest = FPI_MAX(dearest, segmenter->costs[part] + costs[part]);
    return segmenter->summary.prints < segmenter->most_prints &&
           segmenter->hosting->used + dearest <= usable_bytes(segmenter->hosting, other_bytes);
}

static fpi_status hold(fpi_segmenter *segmenter, fpi_held_print print, fpi_error *error) {
    const fpi_host *host = &segmenter->hosting->host;
    size_t size = fpi_record_size(print.record);
    fpi_record_block *block = segmenter->blocks;
    if (!block || block->used + size > BLOCK_BYTES) {
        block = host->allocate(host, sizeof *block, error);
        if (!block)
            return FPI_ERROR_MEMORY;
        block->older = segmenter->blocks;
        block->used = 0;
        segmenter->blocks = block;
    }
    print.record = memcpy(block->bytes + block->used, print.record, size);
    block->used += size;
    fpi_summary_count(&segmenter->summary, print.id, print.record);
    return fpi_buffer_append(host, &segmenter->prints, &print, sizeof print, error);
}

fpi_status fpi_segmenter_add(fpi_segmenter *segmenter, fpi_held_print print, size_t other_bytes,
                             fpi_error *error) {
    const fpi_parts *parts = &segmenter->parts;
    fpi_print_view view = fpi_record_view(print.record);
    size_t costs[FPI_MAX_PARTS] = {0};
    for (uint32_t part = 0; part < parts->count; part++)
        costs[part] = parts->tables[part]->build_cost(parts->models[part], &view);
    if (!has_room(segmenter, costs, other_bytes))
        FPI_TRY(fpi_segmenter_flush(segmenter, error));
    for (uint32_t part = 0; part < FPI_MAX_PARTS; part++)
        segmenter->costs[part] += costs[part];
    return hold(segmenter, print, error);
}

static fpi_status write_prints(const fpi_segmenter *segmenter, fpi_error *error) {
    fpi_output *output = segmenter->output;
    const fpi_summary *summary = &segmenter->summary;
    const fpi_held_print *prints = segmenter->prints.data;
    FPI_TRY(fpi_output_whole(output, FPI_SECTION_SUMMARY, 0, summary, sizeof *summary, error));
    FPI_TRY(fpi_output_section(output, FPI_SECTION_DIRECTORY, 0, error));
    fpi_directory_entry entry = {0};
    for (uint32_t i = 0; i < summary->prints; i++) {
        entry.id = prints[i].id;
        FPI_TRY(fpi_output_write(output, &entry, sizeof entry, error));
        entry.offset += fpi_record_size(prints[i].record);
    }
    FPI_TRY(fpi_output_section(output, FPI_SECTION_RECORDS, 0, error));
    for (uint32_t i = 0; i < summary->prints; i++)
        FPI_TRY(
            fpi_output_write(output, prints[i].record, fpi_record_size(prints[i].record), error));
    return FPI_OK;
}

/* It remembers a failure, so that a backend which overlooks one cannot commit a broken segment. */
typedef struct part_sink {
    fpi_sink sink;
    fpi_output *output;
    uint32_t part, sections;
    fpi_failure failure;
} part_sink;

static fpi_status write_bytes(fpi_sink *sink, const void *bytes, size_t count, fpi_error *error) {
    part_sink *to = (part_sink *)sink;
    fpi_error cause;
    if (!to->failure.failed && fpi_output_write(to->output, bytes, count, &cause) != FPI_OK)
        fpi_failure_record(&to->failure, &cause);
    return fpi_failure_report(&to->failure, error);
}

static fpi_status start_section(part_sink *to, fpi_error *error) {
    if (++to->sections > FPI_MAX_SECTIONS)
        return fpi_fail(error, FPI_ERROR_LIMIT, "the backend wrote more than %d sections",
                        FPI_MAX_SECTIONS);
    return fpi_output_section(to->output, FPI_SECTION_DATA, to->part, error);
}

static fpi_status next_section(fpi_sink *sink, fpi_error *error) {
    part_sink *to = (part_sink *)sink;
    fpi_error cause;
    if (!to->failure.failed && start_section(to, &cause) != FPI_OK)
        fpi_failure_record(&to->failure, &cause);
    return fpi_failure_report(&to->failure, error);
}

static fpi_status write_part(const fpi_segmenter *segmenter, uint32_t part, fpi_error *error) {
    fpi_held_source held = fpi_held_source_of(segmenter->prints.data, segmenter->summary.prints);
    part_sink to = {.sink = {sizeof(fpi_sink), write_bytes, next_section},
                    .output = segmenter->output,
                    .part = part};
    FPI_TRY(start_section(&to, error));
    /* The backend does nearly all of the work, so progress is its progress. */
    fpi_hosting *hosting = segmenter->hosting;
    fpi_progress_fn progress = hosting->control.progress;
    hosting->control.progress = part == FPI_BACKEND_PART ? progress : NULL;
    fpi_status status = segmenter->parts.tables[part]->build(
        &hosting->host, segmenter->parts.models[part], &held.source, &to.sink, error);
    hosting->control.progress = progress;
    FPI_TRY(fpi_failure_report(&to.failure, error));
    return status;
}

fpi_status fpi_segmenter_flush(fpi_segmenter *segmenter, fpi_error *error) {
    if (segmenter->summary.prints == 0)
        return FPI_OK;
    const fpi_host *host = &segmenter->hosting->host;
    FPI_TRY(host->progress(host, 0, error));
    FPI_TRY(write_prints(segmenter, error));
    for (uint32_t part = 0; part < segmenter->parts.count; part++)
        FPI_TRY(write_part(segmenter, part, error));
    fpi_segmenter_clear(segmenter);
    return host->progress(host, 1, error);
}
