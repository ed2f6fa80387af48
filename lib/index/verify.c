/* fpi_index_verify: the checksums first, then what the bytes mean. */
#include "index/contents.h"

#include "core/error.h"

#include <inttypes.h>
#include <string.h>

enum { RECORDS_PER_CHECK = 4096 };
static const double CHECKSUMS_SHARE = 0.4;

/* Each step reports from 0 to 1, and the caller sees that within the step's share of the whole. */
typedef struct gauge {
    const fpi_options *options;
    double start, share;
} gauge;

static int32_t report(void *user, const char *stage, double fraction) {
    const gauge *step = user;
    double whole = FPI_MIN(step->start + step->share * fraction, 1.0);
    return step->options->progress(step->options->progress_user, stage, whole);
}

static void next_step(gauge *step, double share) {
    step->start += step->share;
    step->share = share;
}

static fpi_status fault_in(const fpi_run *run, const char *fault, fpi_error *error) {
    return fpi_fail(error, FPI_ERROR_DAMAGED, "damaged: in run %u, %s", run->number, fault);
}

static fpi_status verify_entry(const fpi_run *run, uint32_t number, fpi_entry *entry,
                               fpi_error *error) {
    const fpi_roster *roster = &run->roster;
    FPI_TRY(fpi_run_entry(run, number, entry, error));
    if (number > 0 && entry->id <= roster->ids[number - 1])
        return fault_in(run, "the ids do not rise", error);
    if (roster->traits[number] != fpi_record_traits(entry->record) ||
        roster->impressions[number] != entry->record->impression)
        return fault_in(run, "the roster disagrees with the records", error);
    return FPI_OK;
}

static fpi_status verify_records(const fpi_run *run, const fpi_host *host, fpi_error *error) {
    fpi_summary found = {0};
    fpi_tally removed = {0};
    for (uint32_t number = 0; number < run->roster.count; number++) {
        if (number % RECORDS_PER_CHECK == 0)
            FPI_TRY(host->check_stop(host, error));
        fpi_entry entry;
        FPI_TRY(verify_entry(run, number, &entry, error));
        fpi_summary_count(&found, &entry);
        if (fpi_bitmap_has(run->removed_bits, number))
            fpi_tally_count(&removed, entry.record);
    }
    if (memcmp(&found, &run->summary, offsetof(fpi_summary, reserved)) != 0)
        return fault_in(run, "the summary disagrees with the records", error);
    if (memcmp(&removed, &run->removed, sizeof removed) != 0)
        return fault_in(run, "the tally of removals disagrees with the records", error);
    uint64_t next_id = run->file->state.next_id;
    if (found.highest_id >= next_id && next_id != UINT64_MAX)
        return fault_in(run, "an id is above the highest ever used", error);
    return FPI_OK;
}

static bool subjects_are_listed(const fpi_run *run) {
    const uint64_t *subjects = run->roster.subjects;
    uint32_t with_subject = 0;
    for (uint32_t number = 0; number < run->roster.count; number++)
        with_subject += subjects[number] != FPI_NO_SUBJECT;
    for (uint32_t place = 0, last = 0; place < run->with_subject; place++) {
        uint32_t number = run->by_subject[place];
        if (number >= run->roster.count || subjects[number] == FPI_NO_SUBJECT)
            return false;
        if (place > 0 && (subjects[number] == subjects[last] ? number <= last
                                                             : subjects[number] < subjects[last]))
            return false;
        last = number;
    }
    return with_subject == run->with_subject;
}

static fpi_status verify_run(const fpi_run *run, const fpi_host *host, gauge *step, double share,
                             fpi_error *error) {
    fpi_run streamed = fpi_run_streamed(run);
    FPI_TRY(verify_records(&streamed, host, error));
    if (!subjects_are_listed(run))
        return fault_in(run, "the list of subjects disagrees with the roster", error);
    uint32_t parts = run->file->parts.count;
    for (uint32_t part = 0; part < parts; part++) {
        next_step(step, share / parts);
        FPI_TRY(host->progress(host, 0, error));
        if (fpi_run_is_segment(run))
            FPI_TRY(fpi_run_validate(run, host, part, true, error));
    }
    fpi_run_pass(run);
    return FPI_OK;
}

static fpi_status verify_file(const fpi_snapshot *snapshot, const fpi_host *host, gauge *step,
                              double share, fpi_error *error) {
    next_step(step, share * CHECKSUMS_SHARE);
    FPI_TRY(fpi_store_verify(&snapshot->store, host, error));
    double per_print = share * (1 - CHECKSUMS_SHARE) / FPI_MAX(snapshot->stored.prints, 1);
    for (const fpi_run *run = snapshot->runs; run < snapshot->runs + snapshot->run_count; run++)
        FPI_TRY(verify_run(run, host, step, per_print * run->roster.count, error));
    fpi_clash clash;
    FPI_TRY(fpi_snapshot_find_clash(snapshot, host, &clash, error));
    if (clash.runs[0])
        return fpi_fail(error, FPI_ERROR_DAMAGED, "damaged: it lists id %" PRIu64 " twice",
                        clash.id);
    return FPI_OK;
}

static fpi_status verify(const fpi_snapshot *snapshot, const fpi_host *host, gauge *step,
                         double per_byte, fpi_error *error) {
    for (size_t i = 0; i < snapshot->source_count; i++)
        FPI_TRY(verify(snapshot->sources[i], host, step, per_byte, error));
    if (snapshot->source_count > 0)
        return FPI_OK;
    fpi_status status =
        verify_file(snapshot, host, step, per_byte * (double)snapshot->bytes, error);
    return fpi_in_file(snapshot->name, status, error);
}

fpi_status fpi_index_verify(fpi_index *index, const fpi_options *options, fpi_error *error) {
    FPI_REQUIRE(index, error);
    fpi_snapshot *snapshot;
    FPI_TRY(fpi_snapshot_acquire(index, &snapshot, error));
    gauge step = {.options = options};
    fpi_hosting hosting;
    fpi_hosting_init(&hosting, snapshot->context, NULL, "verifying");
    hosting.control = fpi_control_start(options);
    hosting.control.progress = options && options->progress ? report : NULL;
    hosting.control.progress_user = &step;
    fpi_status status = verify(snapshot, &hosting.host, &step, 1 / (double)snapshot->bytes, error);
    step.start = 1;
    if (status == FPI_OK)
        status = fpi_in_file(snapshot->name, hosting.host.progress(&hosting.host, 1, error), error);
    fpi_snapshot_release(snapshot);
    return status;
}
