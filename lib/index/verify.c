/* fpi_index_verify: the checksums first, then what the bytes mean. */
#include "index/contents.h"

#include "core/error.h"

#include <string.h>

enum { RECORDS_PER_TASK = 4096 };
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

typedef struct record_check {
    const fpi_snapshot *snapshot;
    const fpi_segment_prints *segment;
    fpi_summary *found; /* one for each worker */
    fpi_failure failure;
} record_check;

static void check_records(void *argument, size_t item, uint32_t worker) {
    record_check *job = argument;
    size_t end = FPI_MIN((item + 1) * RECORDS_PER_TASK, job->segment->summary.prints);
    for (uint32_t number = (uint32_t)(item * RECORDS_PER_TASK); number < end; number++) {
        const fpi_record *record;
        fpi_error error;
        fpi_status status =
            fpi_snapshot_record(job->snapshot, job->segment, number, &record, &error);
        if (status == FPI_OK && !fpi_record_is_sound(record))
            status = fpi_fail(&error, FPI_ERROR_DAMAGED,
                              "damaged: print %u of segment %td holds impossible values", number,
                              job->segment - job->snapshot->segments);
        if (status != FPI_OK) {
            fpi_failure_record(&job->failure, &error);
            return;
        }
        fpi_summary_count(&job->found[worker], job->segment->directory[number].id, record);
    }
}

static fpi_status verify_records(const fpi_snapshot *snapshot, const fpi_host *host,
                                 uint32_t number, fpi_error *error) {
    record_check job = {.snapshot = snapshot, .segment = &snapshot->segments[number]};
    job.found = fpi_host_zeroed(host, host->workers * sizeof *job.found, error);
    if (!job.found)
        return FPI_ERROR_MEMORY;
    host->parallel_for(host, (job.segment->summary.prints - 1) / RECORDS_PER_TASK + 1,
                       check_records, &job);
    fpi_summary found = {0};
    for (uint32_t worker = 0; worker < host->workers; worker++)
        fpi_summary_add(&found, &job.found[worker]);
    host->release(host, job.found);
    FPI_TRY(fpi_failure_report(&job.failure, error));
    if (memcmp(&found, &job.segment->summary, offsetof(fpi_summary, reserved)) != 0)
        return fpi_fail(error, FPI_ERROR_DAMAGED,
                        "damaged: the summary of segment %u disagrees with its records", number);
    return FPI_OK;
}

static fpi_status verify_ids(const fpi_snapshot *snapshot, const fpi_host *host, fpi_error *error) {
    fpi_id_set ids = {0};
    fpi_status status = fpi_snapshot_collect_ids(snapshot, host, &ids, error);
    fpi_id_set_release(host, &ids);
    return status;
}

static fpi_status verify(const fpi_snapshot *snapshot, const fpi_host *host, gauge *step,
                         fpi_error *error) {
    next_step(step, CHECKSUMS_SHARE);
    FPI_TRY(fpi_store_verify(&snapshot->store, host, error));
    for (uint32_t i = 0; i < snapshot->segment_count; i++) {
        FPI_TRY(verify_records(snapshot, host, i, error));
        double share = (double)snapshot->segments[i].summary.prints / snapshot->total.prints;
        for (uint32_t part = 0; part < snapshot->parts.count; part++) {
            next_step(step, (1 - CHECKSUMS_SHARE) * share / snapshot->parts.count);
            FPI_TRY(host->progress(host, 0, error));
            FPI_TRY(fpi_snapshot_validate(snapshot, host, i, part, true, error));
        }
    }
    FPI_TRY(verify_ids(snapshot, host, error));
    step->start = 1;
    return host->progress(host, 1, error);
}

fpi_status fpi_index_verify(fpi_index *index, const fpi_options *options, fpi_error *error) {
    FPI_REQUIRE(index, error);
    fpi_snapshot *snapshot;
    FPI_TRY(fpi_snapshot_acquire(index, &snapshot, error));
    gauge step = {.options = options};
    fpi_hosting hosting;
    fpi_hosting_init(&hosting, snapshot->context, NULL, "verifying");
    hosting.control.progress = options && options->progress ? report : NULL;
    hosting.control.progress_user = &step;
    fpi_status status = verify(snapshot, &hosting.host, &step, error);
    status = fpi_in_file(snapshot->name, status, error);
    fpi_snapshot_release(snapshot);
    return status;
}
