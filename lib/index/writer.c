/* fpi_writer: how a transaction starts and ends. */
#include "index/writer.h"

#include "core/error.h"
#include "index/compact.h"
#include "index/registry.h"

#include <string.h>

static void end_transaction(fpi_writer *writer) {
    const fpi_host *host = &writer->unbudgeted.host;
    const fpi_change *changes = writer->changes.data;
    for (size_t i = 0; i < writer->changes.size / sizeof *changes; i++)
        host->release(host, changes[i].removed_bits);
    fpi_buffer_release(host, &writer->changes);
    fpi_buffer_release(host, &writer->record);
    fpi_buffer_release(host, &writer->numbers);
    fpi_id_set_release(host, &writer->added);
    fpi_batch_clear(&writer->sample);
    fpi_snapshot_release(writer->view);
    writer->view = NULL;
    fpi_job_close(&writer->job);
}

void fpi_writer_release(fpi_writer *writer) {
    if (!writer)
        return;
    fpi_context *context = fpi_context_retain(writer->job.context);
    end_transaction(writer);
    fpi_job_end(&writer->job);
    fpi_free(context, writer);
    fpi_context_release(context);
}

fpi_status fpi_writer_learn(fpi_writer *writer, fpi_error *error) {
    fpi_batch_close(&writer->sample);
    const fpi_entry *sample = writer->sample.entries.data;
    FPI_TRY(fpi_job_train(&writer->job, writer->backend, sample, writer->sample.count, error));
    FPI_TRY(fpi_job_begin_file(&writer->job, error));
    writer->backend = NULL;
    for (uint32_t i = 0; i < writer->sample.count; i++)
        FPI_TRY(fpi_segmenter_add(&writer->job.segmenter, sample[i], error));
    fpi_batch_clear(&writer->sample);
    return FPI_OK;
}

static fpi_status start_creating(fpi_writer *writer, const fpi_centroids *centroids,
                                 fpi_error *error) {
    fpi_job *job = &writer->job;
    if (centroids) {
        job->centroids = fpi_centroids_retain((fpi_centroids *)centroids);
        FPI_TRY(fpi_centroids_check_options(centroids, &job->options, error));
    } else {
        /* Training on nothing refuses bad settings now, and is all that some backends need. */
        const fpi_backend *backend;
        FPI_TRY(fpi_backend_choose(job->context, &job->options, &backend, error));
        FPI_TRY(fpi_job_train(job, backend, NULL, 0, error));
        writer->backend = job->state.provisional ? backend : NULL;
    }
    FPI_TRY(fpi_job_open(job, writer->path, error));
    return writer->backend ? FPI_OK : fpi_job_begin_file(job, error);
}

static fpi_status start_appending(fpi_writer *writer, fpi_error *error) {
    fpi_job *job = &writer->job;
    FPI_TRY(fpi_path_anchor(writer->path, writer->absolute_path, error));
    FPI_TRY(fpi_job_open(job, writer->path, error));
    writer->slots = job->base->stored.prints;
    writer->prints = fpi_snapshot_live_prints(job->base);
    job->segmenter = fpi_segmenter_start(&job->hosting, job->output, job->centroids, &job->options);
    return FPI_OK;
}

static fpi_status start(fpi_context *context, const char *path, fpi_write_mode mode,
                        const fpi_centroids *centroids, const fpi_options *options,
                        fpi_writer **writer, fpi_error *error) {
    size_t path_size = strlen(path) + 1;
    fpi_writer *made = fpi_allocate_zeroed(context, sizeof *made + path_size, error);
    if (!made)
        return FPI_ERROR_MEMORY;
    fpi_job_start(&made->job, context, mode, options);
    fpi_hosting_init(&made->unbudgeted, context, NULL, NULL);
    made->sample.host = &made->unbudgeted.host;
    made->last_subject = FPI_NO_SUBJECT;
    memcpy(made->path, path, path_size);
    fpi_status status = mode == FPI_APPENDING ? start_appending(made, error)
                                              : start_creating(made, centroids, error);
    made->job.state.transactions++;
    if (status == FPI_OK) {
        *writer = made;
    } else {
        fpi_writer_release(made);
        fpi_error_prefix(error, "%s", path);
    }
    return status;
}

fpi_status fpi_writer_create(fpi_context *context, const char *path, const fpi_centroids *centroids,
                             const fpi_options *options, fpi_writer **writer, fpi_error *error) {
    FPI_REQUIRE(writer, error);
    *writer = NULL;
    FPI_REQUIRE(context, error);
    FPI_REQUIRE(path, error);
    return start(context, path, FPI_CREATING, centroids, options, writer, error);
}

fpi_status fpi_writer_open(fpi_context *context, const char *path, const fpi_options *options,
                           fpi_writer **writer, fpi_error *error) {
    FPI_REQUIRE(writer, error);
    *writer = NULL;
    FPI_REQUIRE(context, error);
    FPI_REQUIRE(path, error);
    return start(context, path, FPI_APPENDING, NULL, options, writer, error);
}

void fpi_writer_set_control(fpi_writer *writer, const fpi_options *options) {
    if (!writer)
        return;
    fpi_options given = fpi_options_or_defaults(options), *own = &writer->job.options;
    fpi_options_set_progress(own, given.progress, given.progress_user);
    fpi_options_set_cancellation(own, given.cancellation);
    own->numbers[FPI_OPTION_DEADLINE] = given.numbers[FPI_OPTION_DEADLINE];
}

void fpi_writer_set_sequence(fpi_writer *writer, uint64_t sequence) {
    if (writer)
        writer->job.state.sequence = sequence;
}

fpi_status fpi_writer_get(const fpi_writer *writer, uint32_t key, uint64_t *value,
                          fpi_error *error) {
    FPI_REQUIRE(value, error);
    *value = 0;
    FPI_REQUIRE(writer, error);
    const fpi_state *state = &writer->job.state;
    if (key == FPI_INDEX_PRINTS)
        *value = writer->prints;
    else if (key == FPI_INDEX_SEQUENCE)
        *value = state->sequence;
    else if (key == FPI_INDEX_NEXT_ID)
        *value = state->next_id;
    else if (key == FPI_INDEX_COMPACTION_STATUS)
        *value = (uint32_t)state->compaction_status;
    else
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "no figure of a writer has key %u", key);
    return FPI_OK;
}

fpi_status fpi_writer_enter(fpi_writer *writer, fpi_error *error) {
    fpi_job *job = &writer->job;
    if (!job->output)
        return fpi_fail(error, FPI_ERROR_ARGUMENT,
                        "the writer has committed or failed, and can only be released");
    /* A build in memory is one call, with one deadline. */
    if (writer->job.mode != FPI_IN_MEMORY)
        job->hosting.control = fpi_control_start(&job->options);
    return job->hosting.host.check_stop(&job->hosting.host, error);
}

fpi_status fpi_writer_leave(fpi_writer *writer, fpi_status status, fpi_error *error) {
    if (status != FPI_OK)
        end_transaction(writer);
    return fpi_in_file(writer->path, status, error);
}

static fpi_status commit(fpi_writer *writer, fpi_error *error) {
    FPI_TRY(fpi_writer_enter(writer, error));
    if (writer->backend)
        FPI_TRY(fpi_writer_learn(writer, error));
    FPI_TRY(fpi_writer_settle(writer, error));
    return fpi_job_commit(&writer->job, error);
}

fpi_status fpi_writer_commit(fpi_writer *writer, fpi_error *error) {
    FPI_REQUIRE(writer, error);
    fpi_status status = commit(writer, error);
    bool due = status == FPI_OK && fpi_compaction_is_due(&writer->job);
    end_transaction(writer);
    if (due)
        fpi_compact_unasked(&writer->job, writer->absolute_path);
    return fpi_in_file(writer->path, status, error);
}

fpi_status fpi_index_build(fpi_context *context, const fpi_prints *prints, const uint64_t *ids,
                           const fpi_centroids *centroids, const fpi_options *options,
                           fpi_index **index, fpi_error *error) {
    static const char name[] = "index in memory";
    FPI_REQUIRE(index, error);
    *index = NULL;
    FPI_REQUIRE(context, error);
    FPI_REQUIRE(prints, error);
    fpi_writer *writer = NULL;
    FPI_TRY(start(context, name, FPI_IN_MEMORY, centroids, options, &writer, error));
    fpi_status status = fpi_writer_add(writer, prints, ids, error);
    if (status == FPI_OK)
        status = fpi_in_file(name, commit(writer, error), error);
    if (status == FPI_OK)
        status = fpi_index_open_output(context, name, writer->job.output, index, error);
    fpi_writer_release(writer);
    return status;
}
