#include "index/segment.h"

#include "core/error.h"

#include <string.h>

enum {
    FIXED_MARGIN = 6 << 20,
    WORKER_MARGIN = 256 << 10,
    /* The list of entries, and as much again twice over for growing and for sorting it. */
    LIST_BYTES = 3 * sizeof(fpi_entry)
};

fpi_segmenter fpi_segmenter_start(fpi_hosting *hosting, fpi_output *output,
                                  const fpi_centroids *centroids, const fpi_options *options) {
    fpi_parts parts = fpi_centroids_parts(centroids);
    uint32_t most_prints = (uint32_t)options->numbers[FPI_OPTION_SEGMENT_PRINTS];
    most_prints = most_prints ? most_prints : UINT32_MAX;
    for (uint32_t part = 0; part < parts.count; part++)
        most_prints = FPI_MIN(most_prints, parts.tables[part]->max_segment_prints);
    return (fpi_segmenter){.hosting = hosting,
                           .output = output,
                           .centroids = centroids,
                           .parts = parts,
                           .most_prints = most_prints,
                           .waiting.host = &hosting->host};
}

/* The budget, less a margin for what a build needs however few its prints. */
static size_t usable_bytes(const fpi_segmenter *segmenter) {
    size_t budget = segmenter->hosting->budget, workers = segmenter->hosting->host.workers;
    size_t margin = budget / 8 + FIXED_MARGIN + workers * WORKER_MARGIN;
    return budget - FPI_MIN(margin + segmenter->other_bytes, budget / 8 * 5);
}

double fpi_segmenter_fullness(const fpi_segmenter *segmenter, const fpi_summary *summary) {
    size_t room = usable_bytes(segmenter) - FPI_PIECE_SIZE - FPI_BATCH_BLOCK;
    return FPI_MAX((double)summary->tally.prints / segmenter->most_prints,
                   (double)summary->build_bytes / (double)room);
}

/* The list of prints grows, and each part is built, one after another: only the dearest counts. */
static bool has_room(const fpi_segmenter *segmenter, const size_t costs[FPI_MAX_PARTS]) {
    size_t dearest = 2 * segmenter->waiting.entries.capacity;
    for (uint32_t part = 0; part < segmenter->parts.count; part++)
        dearest = FPI_MAX(dearest, segmenter->costs[part] + costs[part]);
    return segmenter->waiting.count < segmenter->most_prints &&
           segmenter->hosting->used + dearest <= usable_bytes(segmenter);
}

fpi_status fpi_segmenter_add(fpi_segmenter *segmenter, fpi_entry entry, fpi_error *error) {
    const fpi_parts *parts = &segmenter->parts;
    fpi_print_view view = fpi_record_view(entry.record);
    size_t costs[FPI_MAX_PARTS] = {0};
    for (uint32_t part = 0; part < parts->count; part++)
        costs[part] = parts->tables[part]->build_cost(parts->models[part], &view);
    if (!has_room(segmenter, costs))
        FPI_TRY(fpi_segmenter_flush(segmenter, false, error));
    for (uint32_t part = 0; part < FPI_MAX_PARTS; part++)
        segmenter->costs[part] += costs[part];
    return fpi_batch_add(&segmenter->waiting, entry, error);
}

static fpi_status note_donation(fpi_segmenter *segmenter, const fpi_run *run, uint32_t number,
                                fpi_error *error) {
    fpi_buffer *donations = &segmenter->donations;
    fpi_donation *all = donations->data;
    size_t count = donations->size / sizeof *all;
    if (count == 0 || all[count - 1].run != run)
        return fpi_buffer_append(&segmenter->hosting->host, donations,
                                 &(fpi_donation){run, number, number + 1, 1}, sizeof *all, error);
    all[count - 1].end = number + 1;
    all[count - 1].count++;
    return FPI_OK;
}

fpi_status fpi_segmenter_add_run(fpi_segmenter *segmenter, const fpi_run *run, fpi_error *error) {
    const fpi_host *host = &segmenter->hosting->host;
    const fpi_store *store = &run->file->store;
    fpi_run streamed = fpi_run_streamed(run);
    bool donates =
        fpi_run_is_segment(run) && fpi_centroids_equal(run->file->centroids, segmenter->centroids);
    for (uint32_t number = 0; number < run->roster.count; number++) {
        if (number % FPI_PRINTS_PER_CHECK == 0)
            FPI_TRY(host->check_stop(host, error));
        if (fpi_bitmap_has(run->removed_bits, number))
            continue;
        fpi_entry entry;
        segmenter->damaged = run;
        FPI_TRY(fpi_run_entry(&streamed, number, &entry, error));
        segmenter->damaged = NULL;
        FPI_TRY(fpi_segmenter_add(segmenter, entry, error));
        if (donates)
            FPI_TRY(note_donation(segmenter, run, number, error));
    }
    fpi_mapping_pass(store->mapping, (uint64_t)(run->records.bytes - store->bytes),
                     run->records.size);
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

static fpi_status build_part(const fpi_segmenter *segmenter, uint32_t part,
                             const fpi_print_source *prints, fpi_error *error) {
    part_sink to = {.sink = {sizeof(fpi_sink), write_bytes, next_section},
                    .output = segmenter->output,
                    .part = part};
    FPI_TRY(start_section(&to, error));
    fpi_status status = segmenter->parts.tables[part]->build(
        &segmenter->hosting->host, segmenter->parts.models[part], prints, &to.sink, error);
    FPI_TRY(fpi_failure_report(&to.failure, error));
    return status;
}

static fpi_status write_part(const fpi_segmenter *segmenter, uint32_t part, fpi_error *error) {
    fpi_hosting *hosting = segmenter->hosting;
    fpi_entry_source held =
        fpi_entry_source_of(segmenter->waiting.entries.data, segmenter->waiting.count);
    /* The backend's build is nearly all of the work, so progress is its progress. */
    fpi_progress_fn progress = hosting->control.progress;
    hosting->control.progress = NULL;
    fpi_offer offer = {0};
    fpi_status status = FPI_OK;
    if (segmenter->parts.tables[part]->flags & FPI_BACKEND_REUSES)
        status = fpi_offer_make(&hosting->host, &segmenter->donations, part, &offer, &held, error);
    hosting->control.progress = part == FPI_BACKEND_PART ? progress : NULL;
    if (status == FPI_OK)
        status = build_part(segmenter, part, &held.source, error);
    hosting->control.progress = progress;
    fpi_offer_release(&hosting->host, &segmenter->donations, &offer);
    return status;
}

static fpi_status write_prints(fpi_segmenter *segmenter, fpi_error *error) {
    fpi_batch *batch = &segmenter->waiting;
    fpi_batch_close(batch);
    FPI_TRY(fpi_batch_sort(batch, error));
    const fpi_entry *entries = batch->entries.data;
    fpi_summary summary = {.build_bytes = FPI_MAX(segmenter->costs[FPI_BACKEND_PART],
                                                  segmenter->costs[FPI_VERIFIER_PART])};
    for (uint32_t i = 0; i < batch->count; i++) {
        fpi_summary_count(&summary, &entries[i]);
        summary.build_bytes += fpi_record_size(entries[i].record) + LIST_BYTES;
    }
    segmenter->digest += summary.digest;
    return fpi_run_write(batch->host, segmenter->output, &summary, entries, error);
}

static fpi_status write_run(fpi_segmenter *segmenter, bool as_tail, fpi_error *error) {
    const fpi_host *host = &segmenter->hosting->host;
    FPI_TRY(host->progress(host, 0, error));
    FPI_TRY(write_prints(segmenter, error));
    for (uint32_t part = 0; !as_tail && part < segmenter->parts.count; part++)
        FPI_TRY(write_part(segmenter, part, error));
    segmenter->runs++;
    return host->progress(host, 1, error);
}

fpi_status fpi_segmenter_flush(fpi_segmenter *segmenter, bool as_tail, fpi_error *error) {
    if (segmenter->waiting.count > 0)
        FPI_TRY(write_run(segmenter, as_tail, error));
    fpi_segmenter_clear(segmenter);
    return FPI_OK;
}

void fpi_segmenter_clear(fpi_segmenter *segmenter) {
    if (!segmenter->hosting)
        return;
    fpi_batch_clear(&segmenter->waiting);
    fpi_buffer_release(&segmenter->hosting->host, &segmenter->donations);
    memset(segmenter->costs, 0, sizeof segmenter->costs);
}

bool fpi_segmenter_suits_tail(const fpi_segmenter *segmenter, uint64_t prints, uint32_t most) {
    return fpi_parts_allow_tail(&segmenter->parts) && prints <= most &&
           prints < segmenter->most_prints;
}
