/* A pinned snapshot, less the prints that the live index no longer holds. */
#include "index/contents.h"

#include "core/error.h"

static const fpi_run *copy_of(const fpi_snapshot *live, const fpi_run *run) {
    for (const fpi_run *copy = live->runs; copy < live->runs + live->run_count; copy++)
        if (copy->summary.digest == run->summary.digest && copy->roster.count == run->roster.count)
            return copy;
    return NULL;
}

static fpi_status entry_of(const fpi_run *run, uint32_t number, fpi_entry *entry,
                           fpi_error *error) {
    return fpi_in_file(run->file->name, fpi_run_entry(run, number, entry, error), error);
}

/* A print that replaced this one has its id, but another checksum. */
static fpi_status still_holds(const fpi_snapshot *live, const fpi_entry *entry, bool *held,
                              fpi_error *error) {
    uint32_t number;
    const fpi_run *run = fpi_snapshot_locate(live, entry->id, &number);
    fpi_entry found;
    if (run)
        FPI_TRY(entry_of(run, number, &found, error));
    *held = run && found.record->checksum == entry->record->checksum;
    return FPI_OK;
}

static fpi_status hide_removed(const fpi_snapshot *live, fpi_run *run, uint64_t *bits,
                               fpi_error *error) {
    const fpi_run *copy = copy_of(live, run);
    const fpi_run *known = copy ? copy : run;
    run->removed = known->removed;
    run->removed_bits = fpi_bitmap_spread(known->removed_bits, bits, run->roster.count);
    for (uint32_t number = 0; !copy && number < run->roster.count; number++) {
        if (fpi_bitmap_has(run->removed_bits, number))
            continue;
        fpi_entry entry;
        bool held;
        FPI_TRY(entry_of(run, number, &entry, error));
        FPI_TRY(still_holds(live, &entry, &held, error));
        if (!held) {
            fpi_bitmap_set(bits, number);
            fpi_tally_count(&run->removed, entry.record);
        }
    }
    return FPI_OK;
}

static fpi_status compose(const fpi_snapshot *live, fpi_snapshot *pinned, fpi_snapshot **snapshot,
                          fpi_error *error) {
    FPI_TRY(fpi_snapshot_create(pinned->context, pinned->name, snapshot, error));
    fpi_snapshot *made = *snapshot;
    size_t size =
        ((size_t)fpi_bitmap_words(pinned->stored.prints) + pinned->run_count) * sizeof(uint64_t);
    made->hidden = fpi_allocate_zeroed(made->context, size, error);
    made->sources = (fpi_snapshot **)fpi_allocate(made->context, sizeof(void *), error);
    if (!made->hidden || !made->sources)
        return FPI_ERROR_MEMORY;
    made->sources[made->source_count++] = fpi_snapshot_retain(pinned);
    FPI_TRY(fpi_snapshot_derive(made, error));
    made->state.erasures = live->state.erasures;
    uint64_t *bits = made->hidden;
    for (fpi_run *run = made->runs; run < made->runs + made->run_count; run++) {
        FPI_TRY(hide_removed(live, run, bits, error));
        bits += fpi_bitmap_words(run->roster.count);
    }
    return fpi_snapshot_arrange(made, error);
}

fpi_status fpi_follow_removals(fpi_index *live, fpi_snapshot *pinned, fpi_snapshot *seen,
                               fpi_snapshot **snapshot, fpi_error *error) {
    fpi_snapshot *latest;
    FPI_TRY(fpi_snapshot_acquire(live, &latest, error));
    fpi_status status = FPI_OK;
    if (latest->state.erasures == seen->state.erasures)
        *snapshot = fpi_snapshot_retain(seen);
    else
        status = compose(latest, pinned, snapshot, error);
    fpi_snapshot_release(latest);
    return status;
}
