/* From the sections of one commit to the runs of a snapshot. */
#include "index/contents.h"

#include "core/error.h"

#include <inttypes.h>

static fpi_status read_preamble(fpi_snapshot *snapshot, fpi_cursor *cursor, fpi_centroids *known,
                                fpi_error *error) {
    FPI_TRY(fpi_centroids_read(snapshot->context, cursor, known, &snapshot->centroids, error));
    snapshot->parts = fpi_centroids_parts(snapshot->centroids);
    for (uint32_t part = FPI_BACKEND_PART + 1; part < snapshot->parts.count; part++) {
        fpi_part_label label;
        FPI_TRY(fpi_label_read(cursor, part, &label, error));
        FPI_TRY(fpi_label_check(&label, snapshot->parts.tables[part], error));
    }
    const fpi_extent *settings;
    FPI_TRY(fpi_cursor_expect(cursor, FPI_SECTION_SETTINGS, 0, &settings, error));
    if (settings->size > FPI_MAX_SETTINGS * sizeof(fpi_setting))
        return fpi_fail(error, FPI_ERROR_DAMAGED, "damaged: it has too many settings");
    snapshot->settings = fpi_store_bytes(&snapshot->store, settings);
    return fpi_store_check(&snapshot->store, settings, "the settings", error);
}

static fpi_status allocate_runs(fpi_snapshot *snapshot, fpi_error *error) {
    const fpi_extent *extents = snapshot->store.sections.data;
    size_t count = snapshot->store.sections.size / sizeof *extents, runs = 0;
    snapshot->sections = fpi_allocate(snapshot->context, count * sizeof(fpi_section), error);
    if (!snapshot->sections)
        return FPI_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        snapshot->sections[i] = fpi_store_bytes(&snapshot->store, &extents[i]);
        runs += extents[i].type == FPI_SECTION_SUMMARY;
    }
    snapshot->runs = fpi_allocate(snapshot->context, runs * sizeof(fpi_run), error);
    return snapshot->runs ? FPI_OK : FPI_ERROR_MEMORY;
}

static fpi_status read_share(fpi_cursor *cursor, fpi_run *run, uint32_t part, fpi_error *error) {
    size_t first = cursor->next;
    const fpi_extent *extent;
    FPI_TRY(fpi_cursor_expect(cursor, FPI_SECTION_DATA, part, &extent, error));
    while (extent)
        extent = fpi_cursor_accept(cursor, FPI_SECTION_DATA, part);
    run->shares[part] = (fpi_segment){.print_count = run->roster.count,
                                      .section_count = (uint32_t)(cursor->next - first),
                                      .sections = &run->file->sections[first]};
    return FPI_OK;
}

static fpi_status read_run(fpi_snapshot *snapshot, fpi_cursor *cursor, fpi_error *error) {
    fpi_run run = {
        .file = snapshot, .number = snapshot->run_count, .first_section = (uint32_t)cursor->next};
    FPI_TRY(fpi_run_read(cursor, &run, error));
    const fpi_extent *next = fpi_cursor_peek(cursor);
    if (!fpi_parts_allow_tail(&snapshot->parts) || (next && next->type == FPI_SECTION_DATA))
        for (uint32_t part = 0; part < snapshot->parts.count; part++)
            FPI_TRY(read_share(cursor, &run, part, error));
    run.section_count = (uint32_t)cursor->next - run.first_section;
    snapshot->runs[snapshot->run_count++] = run;
    return FPI_OK;
}

static fpi_run *run_at(const fpi_snapshot *snapshot, uint64_t offset) {
    for (uint32_t i = 0; i < snapshot->run_count; i++)
        if (fpi_run_extents(&snapshot->runs[i])->offset == offset)
            return &snapshot->runs[i];
    return NULL;
}

/* Checked whole on opening, so that damage cannot bring a removed print back. */
static fpi_status read_removals(fpi_snapshot *snapshot, fpi_cursor *cursor, fpi_error *error) {
    const fpi_extent *extent = fpi_cursor_peek(cursor);
    FPI_TRY(fpi_store_check(&snapshot->store, extent, "the list of removals", error));
    fpi_section bytes = fpi_store_bytes(&snapshot->store, extent);
    const fpi_removals *removals = (const void *)bytes.bytes;
    fpi_run *run = bytes.size > sizeof *removals ? run_at(snapshot, removals->run) : NULL;
    if (!run || run->removals_section != 0 || removals->tally.prints > run->roster.count ||
        !fpi_bitmap_read(
            (fpi_section){(const uint8_t *)(removals + 1), bytes.size - sizeof *removals},
            run->roster.count, &run->removed_bits))
        return fpi_fail(error, FPI_ERROR_DAMAGED,
                        "damaged: the removals at byte %" PRIu64 " fit no run", extent->offset);
    run->removals_section = (uint32_t)cursor->next;
    run->removed = removals->tally;
    return fpi_cursor_expect(cursor, FPI_SECTION_REMOVALS, 0, &extent, error);
}

static fpi_status read_state(fpi_snapshot *snapshot, fpi_cursor *cursor, fpi_error *error) {
    snapshot->state_section = (uint32_t)cursor->next;
    return fpi_cursor_read(cursor, FPI_SECTION_STATE, 0, &snapshot->state, sizeof snapshot->state,
                           error);
}

fpi_status fpi_snapshot_read_runs(fpi_snapshot *snapshot, fpi_centroids *known, fpi_error *error) {
    fpi_cursor cursor = {&snapshot->store, 0};
    FPI_TRY(read_preamble(snapshot, &cursor, known, error));
    FPI_TRY(allocate_runs(snapshot, error));
    for (const fpi_extent *next; (next = fpi_cursor_peek(&cursor)) != NULL;) {
        if (next->type == FPI_SECTION_REMOVALS)
            FPI_TRY(read_removals(snapshot, &cursor, error));
        else if (next->type == FPI_SECTION_STATE && snapshot->state_section == 0)
            FPI_TRY(read_state(snapshot, &cursor, error));
        else
            FPI_TRY(read_run(snapshot, &cursor, error));
    }
    return FPI_OK;
}

fpi_status fpi_run_validate(const fpi_run *run, const fpi_host *host, uint32_t part, bool deep,
                            fpi_error *error) {
    const fpi_parts *parts = &run->file->parts;
    const fpi_backend *table = parts->tables[part];
    fpi_segment share = run->shares[part];
    fpi_section streamed[FPI_MAX_SECTIONS];
    fpi_status status;
    if (share.section_count > FPI_MAX_SECTIONS || share.print_count > table->max_segment_prints) {
        status = fpi_fail(error, FPI_ERROR_DAMAGED, "too many sections or prints");
    } else {
        /* Outside the stream, what has left the cache would come back a page at a time. */
        share = deep ? fpi_run_streamed_share(run, part, streamed) : share;
        status = table->validate(host, parts->models[part], &share, deep, error);
    }
    if (status == FPI_ERROR_DAMAGED)
        fpi_error_prefix(error, "damaged: run %u, part %s", run->number, table->name);
    return status;
}

static uint64_t padded_bytes(const fpi_extent *extents, size_t count) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += fpi_extent_end(&extents[i]) - extents[i].offset;
    return bytes;
}

/* What no table in force lists, and the removed prints' share of the rest. */
static void weigh(fpi_snapshot *snapshot) {
    const fpi_store *store = &snapshot->store;
    uint64_t live = FPI_HEADERS_SIZE + padded_bytes(&store->headers[store->slot].table, 1) +
                    padded_bytes(store->sections.data, store->sections.size / sizeof(fpi_extent));
    for (const fpi_run *run = snapshot->runs; run < snapshot->runs + snapshot->run_count; run++)
        live -= padded_bytes(fpi_run_extents(run), run->section_count) / run->roster.count *
                run->removed.prints;
    snapshot->bytes = store->length;
    snapshot->dead_bytes = store->length - FPI_MIN(live, store->length);
}

fpi_status fpi_snapshot_read(fpi_snapshot *snapshot, fpi_centroids *known, fpi_error *error) {
    FPI_TRY(fpi_snapshot_read_runs(snapshot, known, error));
    if (snapshot->state_section == 0)
        return fpi_fail(error, FPI_ERROR_DAMAGED, "damaged: it has no state");
    FPI_TRY(fpi_snapshot_arrange(snapshot, error));
    for (uint32_t i = 0; i < snapshot->segment_count; i++)
        for (uint32_t part = 0; part < snapshot->parts.count; part++)
            FPI_TRY(
                fpi_run_validate(&snapshot->runs[i], &snapshot->hosting.host, part, false, error));
    weigh(snapshot);
    return FPI_OK;
}
