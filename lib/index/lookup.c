/* The prints of a snapshot, by slot, id and subject. */
#include "index/contents.h"

#include "core/error.h"
#include "core/fetch.h"

#include <inttypes.h>

enum { READS_AT_ONCE = 128 };

static const fpi_run *run_of(const fpi_snapshot *snapshot, uint32_t slot) {
    const fpi_roster *first = snapshot->rosters;
    for (uint32_t count = snapshot->run_count; count > 1; count -= count / 2)
        first += first[count / 2].first_slot <= slot ? count / 2 : 0;
    return &snapshot->runs[first - snapshot->rosters];
}

uint64_t fpi_snapshot_id(const fpi_snapshot *snapshot, uint32_t slot) {
    if (slot >= snapshot->stored.prints)
        return UINT64_MAX; /* fpi_snapshot_enrolled() will refuse it */
    const fpi_roster *roster = &run_of(snapshot, slot)->roster;
    return roster->ids[slot - roster->first_slot];
}

static fpi_status entry_at(const fpi_snapshot *snapshot, uint32_t slot, fpi_entry *entry,
                           fpi_error *error) {
    if (slot >= snapshot->stored.prints)
        return fpi_fail(error, FPI_ERROR_DAMAGED,
                        "%s: damaged: it refers to print %u, and holds %u", snapshot->name, slot,
                        snapshot->stored.prints);
    const fpi_run *run = run_of(snapshot, slot);
    return fpi_in_file(run->file->name,
                       fpi_run_entry(run, slot - run->roster.first_slot, entry, error), error);
}

fpi_status fpi_snapshot_enrolled(const fpi_snapshot *snapshot, uint32_t slot, fpi_enrolled *print,
                                 fpi_error *error) {
    fpi_entry entry;
    FPI_TRY(entry_at(snapshot, slot, &entry, error));
    *print = (fpi_enrolled){entry.id, fpi_record_view(entry.record), fpi_entry_particulars(&entry)};
    return FPI_OK;
}

fpi_status fpi_snapshot_copy_print(const fpi_snapshot *snapshot, uint32_t slot, fpi_prints *prints,
                                   fpi_error *error) {
    fpi_entry entry;
    FPI_TRY(entry_at(snapshot, slot, &entry, error));
    fpi_print_view print = fpi_record_print(entry.record);
    fpi_particulars particulars = fpi_entry_particulars(&entry);
    return fpi_prints_append_stored(prints, entry.id, &print, &particulars, error);
}

void fpi_snapshot_fetch(const fpi_snapshot *snapshot, uint32_t slot) {
    if (slot >= snapshot->stored.prints)
        return;
    const fpi_run *run = run_of(snapshot, slot);
    fpi_run_fetch(run, slot - run->roster.first_slot);
}

void fpi_snapshot_drop_removed(const fpi_snapshot *snapshot, uint64_t *slots) {
    for (const fpi_run *run = snapshot->runs; run < snapshot->runs + snapshot->run_count; run++) {
        uint32_t shift = run->roster.first_slot % 64;
        for (uint32_t i = 0; i < run->removed_bits.count; i++) {
            uint64_t bits = run->removed_bits.words[i];
            uint64_t *to =
                slots + run->roster.first_slot / 64 + fpi_bitmap_place(run->removed_bits, i);
            to[0] &= ~(bits << shift);
            if (shift != 0 && bits >> (64 - shift) != 0)
                to[1] &= ~(bits >> (64 - shift));
        }
    }
}

const fpi_run *fpi_snapshot_locate(const fpi_snapshot *snapshot, uint64_t id, uint32_t *number) {
    for (const fpi_run *run = snapshot->runs; run < snapshot->runs + snapshot->run_count; run++)
        if (fpi_run_find(run, id, number))
            return run;
    return NULL;
}

bool fpi_snapshot_find(const fpi_snapshot *snapshot, uint64_t id, uint32_t *slot) {
    uint32_t number;
    const fpi_run *run = fpi_snapshot_locate(snapshot, id, &number);
    if (run)
        *slot = run->roster.first_slot + number;
    return run != NULL;
}

fpi_status fpi_snapshot_find_subject(const fpi_snapshot *snapshot, uint64_t subject,
                                     const fpi_host *host, fpi_buffer *slots, fpi_error *error) {
    for (const fpi_run *run = snapshot->runs; run < snapshot->runs + snapshot->run_count; run++)
        FPI_TRY(fpi_run_find_subject(run, subject, run->roster.first_slot, host, slots, error));
    return FPI_OK;
}

static fpi_status read_batch(const fpi_snapshot *snapshot, const uint64_t *ids, size_t count,
                             bool cold, fpi_prints *prints, fpi_error *error) {
    uint32_t slots[READS_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        if (!fpi_snapshot_find(snapshot, ids[i], &slots[i]))
            return fpi_fail(error, FPI_ERROR_NOT_FOUND, "%s: id %" PRIu64 " is not enrolled",
                            snapshot->name, ids[i]);
        if (cold)
            fpi_snapshot_fetch(snapshot, slots[i]);
    }
    for (size_t i = 0; i < count; i++)
        FPI_TRY(fpi_snapshot_copy_print(snapshot, slots[i], prints, error));
    return FPI_OK;
}

static fpi_status read_prints(const fpi_snapshot *snapshot, const uint64_t *ids, size_t count,
                              fpi_prints *prints, fpi_error *error) {
    long reads = count > READS_AT_ONCE ? fpi_disk_reads() : 0;
    for (size_t first = 0; first < count; first += READS_AT_ONCE) {
        bool cold = first > 0 && fpi_cache_is_cold(&reads);
        FPI_TRY(read_batch(snapshot, ids + first, FPI_MIN(count - first, READS_AT_ONCE), cold,
                           prints, error));
    }
    return FPI_OK;
}

fpi_status fpi_index_read(fpi_index *index, const uint64_t *ids, size_t count, fpi_prints *prints,
                          fpi_error *error) {
    FPI_REQUIRE(index, error);
    FPI_REQUIRE(prints, error);
    if (count)
        FPI_REQUIRE(ids, error);
    fpi_snapshot *snapshot;
    FPI_TRY(fpi_snapshot_acquire(index, &snapshot, error));
    size_t before = fpi_prints_count(prints);
    fpi_status status = read_prints(snapshot, ids, count, prints, error);
    if (status != FPI_OK)
        fpi_prints_truncate(prints, before);
    fpi_snapshot_release(snapshot);
    return status;
}
