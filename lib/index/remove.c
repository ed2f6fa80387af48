/* Removing prints: from those that wait, and from the runs of the base and of the transaction. */
#include "index/writer.h"

#include "core/error.h"
#include "store/checksum.h"

#include <inttypes.h>

static void show_change(fpi_run *run, const fpi_change *change) {
    if (change->removed_bits) {
        run->removed_bits =
            (fpi_bitmap){change->removed_bits, NULL, fpi_bitmap_words(run->roster.count)};
        run->removed = change->removed;
    }
}

fpi_status fpi_writer_look(fpi_writer *writer, fpi_error *error) {
    fpi_job *job = &writer->job;
    if (writer->view && writer->written_in_view == job->segmenter.runs)
        return FPI_OK;
    fpi_snapshot_release(writer->view);
    fpi_snapshot *view;
    fpi_status status = fpi_snapshot_create(job->context, writer->path, &view, error);
    writer->view = view;
    FPI_TRY(status);
    FPI_TRY(fpi_output_view(job->output, job->context, &writer->view->store, error));
    FPI_TRY(fpi_snapshot_read_runs(writer->view, job->centroids, error));
    writer->written_in_view = job->segmenter.runs;
    for (uint32_t i = 0; i < writer->view->run_count; i++) {
        if (i == writer->changes.size / sizeof(fpi_change))
            FPI_TRY(fpi_buffer_append(&writer->unbudgeted.host, &writer->changes, &(fpi_change){0},
                                      sizeof(fpi_change), error));
        show_change(&writer->view->runs[i], (fpi_change *)writer->changes.data + i);
    }
    return FPI_OK;
}

static fpi_status mark(fpi_writer *writer, fpi_run *run, uint32_t number, fpi_error *error) {
    fpi_change *change = (fpi_change *)writer->changes.data + run->number;
    fpi_entry entry;
    FPI_TRY(fpi_run_entry(run, number, &entry, error));
    if (!change->removed_bits) {
        size_t size = fpi_bitmap_words(run->roster.count) * sizeof(uint64_t);
        change->removed_bits = fpi_host_zeroed(&writer->unbudgeted.host, size, error);
        if (!change->removed_bits)
            return FPI_ERROR_MEMORY;
        fpi_bitmap_spread(run->removed_bits, change->removed_bits, run->roster.count);
        change->removed = run->removed;
    }
    fpi_bitmap_set(change->removed_bits, number);
    fpi_tally_count(&change->removed, entry.record);
    show_change(run, change);
    writer->prints--;
    fpi_state *state = &writer->job.state;
    state->erasures = fpi_stir(fpi_stir(state->erasures, state->transactions), number);
    return FPI_OK;
}

static fpi_status erase_from_run(fpi_writer *writer, fpi_run *run, fpi_key_kind kind, uint64_t key,
                                 fpi_error *error) {
    uint32_t number;
    if (kind == FPI_BY_ID)
        return fpi_run_find(run, key, &number) ? mark(writer, run, number, error) : FPI_OK;
    fpi_buffer *numbers = &writer->numbers;
    numbers->size = 0;
    FPI_TRY(fpi_run_find_subject(run, key, 0, &writer->unbudgeted.host, numbers, error));
    for (size_t i = 0; i < numbers->size / sizeof number; i++)
        FPI_TRY(mark(writer, run, ((const uint32_t *)numbers->data)[i], error));
    return FPI_OK;
}

fpi_status fpi_writer_erase(fpi_writer *writer, fpi_key_kind kind, uint64_t key, fpi_error *error) {
    const fpi_snapshot *base = writer->job.base;
    bool may_be_new = kind == FPI_BY_SUBJECT || fpi_id_set_has(&writer->added, key);
    if (may_be_new) {
        fpi_batch *waiting = writer->backend ? &writer->sample : &writer->job.segmenter.waiting;
        uint32_t before = waiting->count;
        FPI_TRY(fpi_batch_drop(waiting, kind, key, error));
        writer->prints -= before - waiting->count;
    }
    uint32_t runs = (base ? base->run_count : 0) + (may_be_new ? writer->job.segmenter.runs : 0);
    if (runs > 0)
        FPI_TRY(fpi_writer_look(writer, error));
    for (uint32_t i = 0; i < runs; i++)
        FPI_TRY(erase_from_run(writer, &writer->view->runs[i], kind, key, error));
    return FPI_OK;
}

static fpi_status remove_all(fpi_writer *writer, fpi_key_kind kind, const uint64_t *keys,
                             size_t count, fpi_error *error) {
    const fpi_host *host = &writer->job.hosting.host;
    FPI_TRY(fpi_writer_enter(writer, error));
    if (count > 0 && !keys)
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "the list of ids is NULL");
    for (size_t i = 0; i < count; i++) {
        if (i % FPI_PRINTS_PER_CHECK == FPI_PRINTS_PER_CHECK - 1)
            FPI_TRY(fpi_control_report(&writer->job.hosting.control, "removing",
                                       (double)i / (double)count, error));
        uint32_t before = writer->prints;
        FPI_TRY(fpi_writer_erase(writer, kind, keys[i], error));
        if (writer->prints == before)
            return fpi_fail(error, FPI_ERROR_NOT_FOUND, "%s %" PRIu64 " is not enrolled",
                            kind == FPI_BY_ID ? "id" : "subject", keys[i]);
    }
    return host->check_stop(host, error);
}

fpi_status fpi_writer_remove(fpi_writer *writer, const uint64_t *ids, size_t count,
                             fpi_error *error) {
    FPI_REQUIRE(writer, error);
    return fpi_writer_leave(writer, remove_all(writer, FPI_BY_ID, ids, count, error), error);
}

fpi_status fpi_writer_remove_subject(fpi_writer *writer, uint64_t subject, fpi_error *error) {
    FPI_REQUIRE(writer, error);
    return fpi_writer_leave(writer, remove_all(writer, FPI_BY_SUBJECT, &subject, 1, error), error);
}
