/* From the runs of a snapshot to the galleries and rosters that a search reads. */
#include "index/contents.h"

#include "core/error.h"
#include "store/checksum.h"

#include <string.h>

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

fpi_snapshot *fpi_snapshot_retain(const fpi_snapshot *snapshot) {
    fpi_snapshot *shared = (fpi_snapshot *)snapshot;
    if (shared)
        fpi_reference_add(&shared->references);
    return shared;
}

void fpi_snapshot_release(fpi_snapshot *snapshot) {
    if (!snapshot || !fpi_reference_drop(&snapshot->references))
        return;
    fpi_context *context = snapshot->context;
    fpi_store_close(&snapshot->store);
    fpi_centroids_release(snapshot->centroids);
    for (size_t i = 0; i < snapshot->source_count; i++)
        fpi_snapshot_release(snapshot->sources[i]);
    void *blocks[] = {snapshot->sections,
                      (void *)snapshot->sources,
                      snapshot->hidden,
                      snapshot->runs,
                      snapshot->rosters,
                      snapshot->part_segments[FPI_BACKEND_PART],
                      snapshot->part_segments[FPI_VERIFIER_PART],
                      snapshot};
    for (size_t i = 0; i < FPI_LENGTH(blocks); i++)
        fpi_free(context, blocks[i]);
    fpi_context_release(context);
}

static void merge_state(fpi_state *state, const fpi_state *more) {
    state->sequence = FPI_MAX(state->sequence, more->sequence);
    state->next_id = FPI_MAX(state->next_id, more->next_id);
    state->transactions = FPI_MAX(state->transactions, more->transactions);
    state->erasures = fpi_stir(fpi_stir(0, state->erasures), more->erasures);
    state->provisional &= more->provisional;
    state->compaction_status = FPI_MAX(state->compaction_status, more->compaction_status);
}

fpi_status fpi_snapshot_derive(fpi_snapshot *snapshot, fpi_error *error) {
    const fpi_snapshot *first = snapshot->sources[0];
    snapshot->centroids = fpi_centroids_retain(first->centroids);
    snapshot->parts = first->parts;
    snapshot->settings = first->settings;
    snapshot->state = first->state;
    size_t runs = 0;
    for (size_t i = 0; i < snapshot->source_count; i++)
        runs += snapshot->sources[i]->run_count;
    snapshot->runs = fpi_allocate(snapshot->context, runs * sizeof(fpi_run), error);
    if (!snapshot->runs)
        return FPI_ERROR_MEMORY;
    for (size_t i = 0; i < snapshot->source_count; i++) {
        const fpi_snapshot *source = snapshot->sources[i];
        memcpy(snapshot->runs + snapshot->run_count, source->runs,
               source->run_count * sizeof(fpi_run));
        snapshot->run_count += source->run_count;
        snapshot->bytes += source->bytes;
        snapshot->dead_bytes += source->dead_bytes;
        if (i > 0)
            merge_state(&snapshot->state, &source->state);
    }
    return FPI_OK;
}

static fpi_status put_segments_first(fpi_snapshot *snapshot, fpi_error *error) {
    fpi_run *runs = fpi_allocate(snapshot->context, snapshot->run_count * sizeof *runs, error);
    if (!runs)
        return FPI_ERROR_MEMORY;
    for (uint32_t i = 0; i < snapshot->run_count; i++)
        if (fpi_run_is_segment(&snapshot->runs[i]))
            runs[snapshot->segment_count++] = snapshot->runs[i];
    for (uint32_t i = 0, next = snapshot->segment_count; i < snapshot->run_count; i++)
        if (!fpi_run_is_segment(&snapshot->runs[i]))
            runs[next++] = snapshot->runs[i];
    fpi_free(snapshot->context, snapshot->runs);
    snapshot->runs = runs;
    return FPI_OK;
}

static fpi_status number_slots(fpi_snapshot *snapshot, fpi_error *error) {
    snapshot->rosters =
        fpi_allocate(snapshot->context, snapshot->run_count * sizeof(fpi_roster), error);
    if (!snapshot->rosters)
        return FPI_ERROR_MEMORY;
    for (uint32_t i = 0; i < snapshot->run_count; i++) {
        fpi_run *run = &snapshot->runs[i];
        if (run->roster.count > UINT32_MAX - snapshot->stored.prints)
            return fpi_fail(error, FPI_ERROR_LIMIT, "an index holds at most %u prints", UINT32_MAX);
        run->roster.first_slot = snapshot->stored.prints;
        snapshot->rosters[i] = run->roster;
        fpi_tally_add(&snapshot->stored, &run->summary.tally);
        fpi_tally_add(&snapshot->removed, &run->removed);
        if (!fpi_run_is_segment(run))
            snapshot->tail_prints += fpi_run_live_prints(run);
    }
    return FPI_OK;
}

static fpi_status make_gallery(fpi_snapshot *snapshot, uint32_t part, fpi_error *error) {
    fpi_segment *segments =
        fpi_allocate(snapshot->context, snapshot->segment_count * sizeof *segments, error);
    snapshot->part_segments[part] = segments;
    if (!segments)
        return FPI_ERROR_MEMORY;
    fpi_gallery *gallery = &snapshot->galleries[part];
    *gallery = (fpi_gallery){
        .size = sizeof *gallery, .segment_count = snapshot->segment_count, .segments = segments};
    for (uint32_t i = 0; i < snapshot->segment_count; i++) {
        segments[i] = snapshot->runs[i].shares[part];
        segments[i].first_slot = gallery->slot_count;
        gallery->slot_count += segments[i].print_count;
    }
    gallery->eligible_count = gallery->slot_count;
    return FPI_OK;
}

fpi_status fpi_snapshot_arrange(fpi_snapshot *snapshot, fpi_error *error) {
    FPI_TRY(put_segments_first(snapshot, error));
    FPI_TRY(number_slots(snapshot, error));
    for (uint32_t part = 0; part < snapshot->parts.count; part++)
        FPI_TRY(make_gallery(snapshot, part, error));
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

const fpi_roster *fpi_snapshot_rosters(const fpi_snapshot *snapshot, size_t *count) {
    *count = snapshot->run_count;
    return snapshot->rosters;
}

uint32_t fpi_snapshot_slot_count(const fpi_snapshot *snapshot) {
    return snapshot->stored.prints;
}

uint64_t fpi_snapshot_figure(const fpi_snapshot *snapshot, uint32_t key) {
    const fpi_tally *stored = &snapshot->stored, *removed = &snapshot->removed;
    const uint64_t figures[] = {
        [FPI_INDEX_PRINTS] = fpi_snapshot_live_prints(snapshot),
        [FPI_INDEX_UNSEARCHABLE] = stored->unsearchable - removed->unsearchable,
        [FPI_INDEX_MINUTIAE] = stored->minutiae - removed->minutiae,
        [FPI_INDEX_SEGMENTS] = snapshot->segment_count,
        [FPI_INDEX_BYTES] = snapshot->bytes,
        [FPI_INDEX_FORMAT_VERSION] = FPI_FORMAT_VERSION,
        [FPI_INDEX_SEQUENCE] = snapshot->state.sequence,
        [FPI_INDEX_NEXT_ID] = snapshot->state.next_id,
        [FPI_INDEX_REMOVED] = removed->prints,
        [FPI_INDEX_TAIL] = snapshot->tail_prints,
        [FPI_INDEX_DEAD_BYTES] = snapshot->dead_bytes,
        [FPI_INDEX_LATENTS] = stored->latents - removed->latents,
        [FPI_INDEX_COMPACTION_STATUS] = (uint32_t)snapshot->state.compaction_status,
    };
    return key < FPI_LENGTH(figures) ? figures[key] : 0;
}
