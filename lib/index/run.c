#include "index/run.h"

#include "core/error.h"
#include "core/fetch.h"
#include "core/sort.h"

#include <inttypes.h>

enum { IDS, SUBJECTS, TAGS, OFFSETS, TRAITS, IMPRESSIONS, COLUMNS, ROW_BYTES = 35 };
static const uint8_t WIDTHS[COLUMNS] = {8, 8, 8, 8, 2, 1};

static fpi_status write_roster(fpi_output *output, const fpi_entry *entries, uint32_t count,
                               fpi_error *error) {
    FPI_TRY(fpi_output_section(output, FPI_SECTION_ROSTER, 0, error));
    for (int column = 0; column < COLUMNS; column++) {
        uint64_t offset = 0;
        for (const fpi_entry *entry = entries; entry < entries + count; entry++) {
            const fpi_record *record = entry->record;
            uint64_t row[COLUMNS] = {
                entry->id,         entry->subject, entry->tags, offset, fpi_record_traits(record),
                record->impression};
            FPI_TRY(fpi_output_write(output, &row[column], WIDTHS[column], error));
            offset += fpi_record_size(record);
        }
    }
    return FPI_OK;
}

static fpi_status write_subjects(const fpi_host *host, fpi_output *output, const fpi_entry *entries,
                                 size_t count, fpi_error *error) {
    fpi_keyed *order = host->allocate(host, 2 * count * sizeof *order, error);
    if (!order)
        return FPI_ERROR_MEMORY;
    size_t listed = 0;
    for (size_t i = 0; i < count; i++)
        if (entries[i].subject != FPI_NO_SUBJECT)
            order[listed++] = (fpi_keyed){entries[i].subject, i};
    fpi_sort(order, order + listed, listed);
    fpi_status status = fpi_output_section(output, FPI_SECTION_SUBJECTS, 0, error);
    for (size_t i = 0; i < listed && status == FPI_OK; i++)
        status = fpi_output_write(output, &order[i].value, sizeof(uint32_t), error);
    host->release(host, order);
    return status;
}

fpi_status fpi_run_write(const fpi_host *host, fpi_output *output, const fpi_summary *summary,
                         const fpi_entry *entries, fpi_error *error) {
    uint32_t count = summary->tally.prints;
    FPI_TRY(fpi_output_whole(output, FPI_SECTION_SUMMARY, 0, summary, sizeof *summary, error));
    FPI_TRY(write_roster(output, entries, count, error));
    FPI_TRY(write_subjects(host, output, entries, count, error));
    FPI_TRY(fpi_output_section(output, FPI_SECTION_RECORDS, 0, error));
    for (uint32_t i = 0; i < count; i++)
        FPI_TRY(
            fpi_output_write(output, entries[i].record, fpi_record_size(entries[i].record), error));
    return FPI_OK;
}

fpi_status fpi_run_read(fpi_cursor *cursor, fpi_run *run, fpi_error *error) {
    const fpi_extent *roster, *subjects, *records;
    FPI_TRY(
        fpi_cursor_read(cursor, FPI_SECTION_SUMMARY, 0, &run->summary, sizeof run->summary, error));
    size_t count = run->summary.tally.prints;
    FPI_TRY(fpi_cursor_expect(cursor, FPI_SECTION_ROSTER, 0, &roster, error));
    FPI_TRY(fpi_cursor_expect(cursor, FPI_SECTION_SUBJECTS, 0, &subjects, error));
    FPI_TRY(fpi_cursor_expect(cursor, FPI_SECTION_RECORDS, 0, &records, error));
    if (count == 0 || roster->size != count * ROW_BYTES ||
        subjects->size > count * sizeof(uint32_t))
        return fpi_fail(error, FPI_ERROR_DAMAGED, "damaged: run %u cannot hold %zu prints",
                        run->number, count);
    /* Filters read whole columns, and searches all over them, so they are best read at once. */
    const uint64_t *wide = (const uint64_t *)(fpi_store_stream(cursor->store) + roster->offset);
    const uint16_t *traits = (const uint16_t *)(wide + TRAITS * count);
    run->roster = (fpi_roster){.count = (uint32_t)count,
                               .ids = wide,
                               .subjects = wide + SUBJECTS * count,
                               .tags = wide + TAGS * count,
                               .traits = traits,
                               .impressions = (const uint8_t *)(traits + count),
                               .any_traits = run->summary.any_traits};
    run->offsets = wide + OFFSETS * count;
    run->by_subject = (const uint32_t *)fpi_store_bytes(cursor->store, subjects).bytes;
    run->with_subject = (uint32_t)(subjects->size / sizeof(uint32_t));
    run->records = fpi_store_bytes(cursor->store, records);
    return FPI_OK;
}

fpi_status fpi_run_entry(const fpi_run *run, uint32_t number, fpi_entry *entry, fpi_error *error) {
    const fpi_roster *roster = &run->roster;
    *entry = (fpi_entry){roster->ids[number], roster->subjects[number], roster->tags[number], NULL};
    bool intact = fpi_entry_locate(entry, run->records, run->offsets[number]);
    if (intact && fpi_record_is_sound(entry->record))
        return FPI_OK;
    return fpi_fail(
        error, FPI_ERROR_DAMAGED, "damaged: print %u of run %u, listed as id %" PRIu64 ", %s",
        number, run->number, entry->id, intact ? "holds impossible values" : "fails its checksum");
}

void fpi_run_fetch(const fpi_run *run, uint32_t number) {
    uint64_t start = run->offsets[number];
    uint64_t end = number + 1 < run->roster.count ? run->offsets[number + 1] : run->records.size;
    if (start < end && end <= run->records.size)
        fpi_fetch(run->records.bytes + start, end - start);
}

uint32_t fpi_run_seek(const fpi_run *run, uint32_t first, uint64_t id) {
    for (uint32_t end = run->roster.count; first < end;) {
        uint32_t middle = first + (end - first) / 2;
        if (run->roster.ids[middle] < id)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

bool fpi_run_find(const fpi_run *run, uint64_t id, uint32_t *number) {
    if (id < run->summary.lowest_id || id > run->summary.highest_id)
        return false;
    *number = fpi_run_seek(run, 0, id);
    return *number < run->roster.count && run->roster.ids[*number] == id &&
           !fpi_bitmap_has(run->removed_bits, *number);
}

/* Past the end of the list, and where it is damaged, there is no subject. */
static uint64_t subject_at(const fpi_run *run, uint32_t place) {
    if (place >= run->with_subject || run->by_subject[place] >= run->roster.count)
        return FPI_NO_SUBJECT;
    return run->roster.subjects[run->by_subject[place]];
}

fpi_status fpi_run_find_subject(const fpi_run *run, uint64_t subject, uint32_t shift,
                                const fpi_host *host, fpi_buffer *numbers, fpi_error *error) {
    uint32_t place = 0;
    for (uint32_t end = run->with_subject; place < end;) {
        uint32_t middle = place + (end - place) / 2;
        if (subject_at(run, middle) < subject)
            place = middle + 1;
        else
            end = middle;
    }
    for (; subject != FPI_NO_SUBJECT && subject_at(run, place) == subject; place++) {
        uint32_t number = run->by_subject[place], shifted = shift + number;
        if (!fpi_bitmap_has(run->removed_bits, number))
            FPI_TRY(fpi_buffer_append(host, numbers, &shifted, sizeof shifted, error));
    }
    return FPI_OK;
}
