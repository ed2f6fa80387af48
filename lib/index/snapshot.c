/* From the sections of one commit to the galleries and prints that a search reads. */
#include "index/contents.h"

#include "core/error.h"

#include <inttypes.h>
#include <string.h>

void fpi_summary_add(fpi_summary *total, const fpi_summary *more) {
    total->prints += more->prints;
    total->unsearchable += more->unsearchable;
    total->minutiae += more->minutiae;
    total->highest_id = FPI_MAX(total->highest_id, more->highest_id);
}

void fpi_summary_count(fpi_summary *total, uint64_t id, const fpi_record *record) {
    fpi_summary_add(total, &(fpi_summary){1, record->unsearchable, record->minutia_count, id, {0}});
}

fpi_status fpi_snapshot_create(fpi_context *context, const char *name, fpi_snapshot **snapshot,
                               fpi_error *error) {
    size_t name_size = strlen(name) + 1;
    fpi_snapshot *made = fpi_allocate_zeroed(context, sizeof *made + name_size, error);
    *snapshot = made;
    if (!made)
        return FPI_ERROR_MEMORY;
    atomic_init(&made->references, 1);
    made->context = fpi_context_retain(context);
    fpi_hosting_init(&made->hosting, context, NULL, NULL);
    made->store.host = &made->hosting.host;
    memcpy(made->name, name, name_size);
    return FPI_OK;
}

void fpi_snapshot_release(fpi_snapshot *snapshot) {
    if (!snapshot || !fpi_reference_drop(&snapshot->references))
        return;
    fpi_context *context = snapshot->context;
    fpi_store_close(&snapshot->store);
    fpi_centroids_release(snapshot->centroids);
    fpi_free(context, snapshot->segments);
    for (int part = 0; part < FPI_MAX_PARTS; part++)
        fpi_free(context, snapshot->part_segments[part]);
    fpi_free(context, snapshot->sections);
    fpi_free(context, snapshot);
    fpi_context_release(context);
}

static fpi_status allocate_segments(fpi_snapshot *snapshot, fpi_error *error) {
    const fpi_extent *extents = snapshot->store.sections.data;
    size_t count = snapshot->store.sections.size / sizeof *extents, segments = 0;
    snapshot->sections = fpi_allocate(snapshot->context, count * sizeof(fpi_section), error);
    if (!snapshot->sections)
        return FPI_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        snapshot->sections[i] = fpi_store_bytes(&snapshot->store, &extents[i]);
        segments += extents[i].type == FPI_SECTION_SUMMARY;
    }
    for (uint32_t part = 0; part < snapshot->parts.count; part++) {
        snapshot->part_segments[part] =
            fpi_allocate(snapshot->context, segments * sizeof(fpi_segment), error);
        if (!snapshot->part_segments[part])
            return FPI_ERROR_MEMORY;
    }
    snapshot->segments =
        fpi_allocate(snapshot->context, segments * sizeof(fpi_segment_prints), error);
    return snapshot->segments ? FPI_OK : FPI_ERROR_MEMORY;
}

fpi_status fpi_snapshot_validate(const fpi_snapshot *snapshot, const fpi_host *host,
                                 uint32_t segment, uint32_t part, bool deep, fpi_error *error) {
    const fpi_backend *table = snapshot->parts.tables[part];
    const fpi_segment *share = &snapshot->part_segments[part][segment];
    fpi_status status =
        share->section_count > FPI_MAX_SECTIONS || share->print_count > table->max_segment_prints
            ? fpi_fail(error, FPI_ERROR_DAMAGED, "too many sections or prints")
            : table->validate(host, snapshot->parts.models[part], share, deep, error);
    if (status == FPI_ERROR_DAMAGED)
        fpi_error_prefix(error, "damaged: segment %u, part %s", segment, table->name);
    return status;
}

static fpi_status read_part(fpi_snapshot *snapshot, fpi_cursor *cursor, uint32_t part,
                            fpi_error *error) {
    uint32_t number = snapshot->segment_count;
    size_t first = cursor->next;
    const fpi_extent *extent;
    FPI_TRY(fpi_cursor_expect(cursor, FPI_SECTION_DATA, part, &extent, error));
    while (extent)
        extent = fpi_cursor_accept(cursor, FPI_SECTION_DATA, part);
    snapshot->part_segments[part][number] =
        (fpi_segment){.first_slot = snapshot->total.prints,
                      .print_count = snapshot->segments[number].summary.prints,
                      .section_count = (uint32_t)(cursor->next - first),
                      .sections = &snapshot->sections[first]};
    return fpi_snapshot_validate(snapshot, &snapshot->hosting.host, number, part, false, error);
}

static fpi_status read_segment(fpi_snapshot *snapshot, fpi_cursor *cursor, fpi_error *error) {
    fpi_summary summary;
    const fpi_extent *directory, *records;
    FPI_TRY(fpi_cursor_read(cursor, FPI_SECTION_SUMMARY, 0, &summary, sizeof summary, error));
    FPI_TRY(fpi_cursor_expect(cursor, FPI_SECTION_DIRECTORY, 0, &directory, error));
    FPI_TRY(fpi_cursor_expect(cursor, FPI_SECTION_RECORDS, 0, &records, error));
    if (summary.prints == 0 || summary.prints > UINT32_MAX - snapshot->total.prints ||
        directory->size != summary.prints * sizeof(fpi_directory_entry))
        return fpi_fail(error, FPI_ERROR_DAMAGED, "damaged: segment %u cannot hold %u prints",
                        snapshot->segment_count, summary.prints);
    snapshot->segments[snapshot->segment_count] = (fpi_segment_prints){
        .first_slot = snapshot->total.prints,
        .summary = summary,
        .directory_extent = directory,
        .directory = (const void *)fpi_store_bytes(&snapshot->store, directory).bytes,
        .records = fpi_store_bytes(&snapshot->store, records)};
    for (uint32_t part = 0; part < snapshot->parts.count; part++)
        FPI_TRY(read_part(snapshot, cursor, part, error));
    fpi_summary_add(&snapshot->total, &summary);
    snapshot->segment_count++;
    return FPI_OK;
}

fpi_status fpi_snapshot_read(fpi_snapshot *snapshot, fpi_centroids *known, fpi_error *error) {
    fpi_cursor cursor = {&snapshot->store, 0};
    FPI_TRY(fpi_centroids_read(snapshot->context, &cursor, known, &snapshot->centroids, error));
    snapshot->parts = fpi_centroids_parts(snapshot->centroids);
    for (uint32_t part = FPI_BACKEND_PART + 1; part < snapshot->parts.count; part++) {
        fpi_part_label label;
        FPI_TRY(fpi_label_read(&cursor, part, &label, error));
        FPI_TRY(fpi_label_check(&label, snapshot->parts.tables[part], error));
    }
    FPI_TRY(allocate_segments(snapshot, error));
    while (!fpi_cursor_ended(&cursor))
        FPI_TRY(read_segment(snapshot, &cursor, error));
    for (uint32_t part = 0; part < snapshot->parts.count; part++)
        snapshot->galleries[part] = (fpi_gallery){.size = sizeof(fpi_gallery),
                                                  .slot_count = snapshot->total.prints,
                                                  .segment_count = snapshot->segment_count,
                                                  .segments = snapshot->part_segments[part]};
    return FPI_OK;
}

const char *fpi_snapshot_name(const fpi_snapshot *snapshot) {
    return snapshot->name;
}

fpi_centroids *fpi_snapshot_centroids(const fpi_snapshot *snapshot) {
    return snapshot->centroids;
}

const fpi_gallery *fpi_snapshot_gallery(const fpi_snapshot *snapshot) {
    return &snapshot->galleries[FPI_BACKEND_PART];
}

const fpi_gallery *fpi_snapshot_verifier_gallery(const fpi_snapshot *snapshot) {
    return snapshot->parts.count > FPI_VERIFIER_PART ? &snapshot->galleries[FPI_VERIFIER_PART]
                                                     : NULL;
}

static const fpi_segment_prints *segment_of(const fpi_snapshot *snapshot, uint32_t slot) {
    const fpi_segment_prints *first = snapshot->segments;
    for (uint32_t count = snapshot->segment_count; count > 1; count -= count / 2)
        first += first[count / 2].first_slot <= slot ? count / 2 : 0;
    return first;
}

uint64_t fpi_snapshot_id(const fpi_snapshot *snapshot, uint32_t slot) {
    if (slot >= snapshot->total.prints)
        return UINT64_MAX; /* fpi_snapshot_print() will refuse it */
    const fpi_segment_prints *segment = segment_of(snapshot, slot);
    return segment->directory[slot - segment->first_slot].id;
}

fpi_status fpi_snapshot_record(const fpi_snapshot *snapshot, const fpi_segment_prints *segment,
                               uint32_t number, const fpi_record **record, fpi_error *error) {
    fpi_directory_entry entry = segment->directory[number];
    *record = fpi_record_find(segment->records, entry.offset, entry.id);
    if (*record)
        return FPI_OK;
    return fpi_fail(error, FPI_ERROR_DAMAGED,
                    "damaged: print %u of segment %td, listed as id %" PRIu64
                    ", fails its checksum",
                    number, segment - snapshot->segments, entry.id);
}

fpi_status fpi_snapshot_print(const fpi_snapshot *snapshot, uint32_t slot, fpi_print_view *print,
                              fpi_error *error) {
    if (slot >= snapshot->total.prints)
        return fpi_fail(error, FPI_ERROR_DAMAGED,
                        "%s: damaged: it refers to print %u, and holds %u", snapshot->name, slot,
                        snapshot->total.prints);
    const fpi_segment_prints *segment = segment_of(snapshot, slot);
    const fpi_record *record;
    fpi_status status =
        fpi_snapshot_record(snapshot, segment, slot - segment->first_slot, &record, error);
    if (status != FPI_OK)
        return fpi_in_file(snapshot->name, status, error);
    *print = fpi_record_view(record);
    return FPI_OK;
}

fpi_status fpi_snapshot_collect_ids(const fpi_snapshot *snapshot, const fpi_host *host,
                                    fpi_id_set *ids, fpi_error *error) {
    for (uint32_t i = 0; i < snapshot->segment_count; i++) {
        const fpi_segment_prints *segment = &snapshot->segments[i];
        FPI_TRY(fpi_store_check(&snapshot->store, segment->directory_extent,
                                "a segment's directory", error));
        for (uint32_t number = 0; number < segment->summary.prints; number++) {
            uint64_t id = segment->directory[number].id;
            fpi_status status = fpi_id_set_add(host, ids, id, error);
            if (status == FPI_ERROR_DUPLICATE_ID)
                return fpi_fail(error, FPI_ERROR_DAMAGED, "damaged: it lists id %" PRIu64 " twice",
                                id);
            FPI_TRY(status);
        }
    }
    return FPI_OK;
}
