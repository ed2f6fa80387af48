/* fpi_writer: checks ids, trains if it has to, and passes records on to be cut into segments. */
#include "core/error.h"
#include "index/registry.h"
#include "index/sample.h"
#include "index/segment.h"
#include "print/prints.h"

#include <string.h>

struct fpi_writer {
    fpi_context *context;
    fpi_options options;
    fpi_hosting hosting;
    fpi_output *output; /* NULL once the transaction has ended */
    const fpi_backend *backend;
    fpi_centroids *centroids; /* NULL while the sample is gathered */
    fpi_sample sample;
    fpi_segmenter segmenter;
    fpi_buffer record; /* of the print being added */
    uint32_t prints;   /* those of the base included */

    /* Ids grow with the gallery, so they make segments smaller but never break the budget. */
    fpi_hosting id_hosting;
    fpi_id_set ids;
    fpi_snapshot *base; /* the index appended to, until its ids are in `ids` */

    char path[];
};

static void end_transaction(fpi_writer *writer) {
    const fpi_host *host = &writer->hosting.host;
    fpi_snapshot_release(writer->base);
    fpi_id_set_release(&writer->id_hosting.host, &writer->ids);
    fpi_buffer_release(host, &writer->record);
    fpi_segmenter_clear(&writer->segmenter);
    fpi_sample_release(host, &writer->sample);
    fpi_output_release(writer->output);
    writer->base = NULL;
    writer->output = NULL;
}

void fpi_writer_release(fpi_writer *writer) {
    if (!writer)
        return;
    fpi_context *context = writer->context;
    end_transaction(writer);
    fpi_centroids_release(writer->centroids);
    fpi_free(context, writer);
    fpi_context_release(context);
}

static void start_segments(fpi_writer *writer) {
    writer->segmenter = fpi_segmenter_start(
        &writer->hosting, writer->output, fpi_centroids_parts(writer->centroids),
        (uint32_t)writer->options.numbers[FPI_OPTION_SEGMENT_PRINTS]);
}

/* What precedes the segments of a new index. */
static fpi_status write_preamble(fpi_writer *writer, fpi_error *error) {
    start_segments(writer);
    const fpi_parts *parts = &writer->segmenter.parts;
    FPI_TRY(fpi_centroids_write(writer->centroids, writer->output, error));
    for (uint32_t part = FPI_BACKEND_PART + 1; part < parts->count; part++)
        FPI_TRY(fpi_label_write(writer->output, part, parts->tables[part], error));
    return FPI_OK;
}

static fpi_status train(fpi_writer *writer, fpi_error *error) {
    fpi_hosting *hosting = &writer->hosting;
    fpi_held_source sample = fpi_held_source_of(writer->sample.prints, writer->sample.count);
    hosting->stage = "training";
    hosting->control.progress = sample.source.count > 0 ? writer->options.progress : NULL;
    fpi_status status =
        fpi_centroids_learn(writer->context, &hosting->host, writer->backend, &writer->options,
                            &sample.source, &writer->centroids, error);
    hosting->stage = "indexing";
    hosting->control.progress = writer->options.progress;
    return status;
}

static fpi_status enrol(fpi_writer *writer, fpi_held_print print, fpi_error *error) {
    return fpi_segmenter_add(&writer->segmenter, print, writer->id_hosting.used, error);
}

static fpi_status learn_from_sample(fpi_writer *writer, fpi_error *error) {
    FPI_TRY(fpi_sample_finish(writer->context, &writer->sample, error));
    FPI_TRY(train(writer, error));
    FPI_TRY(write_preamble(writer, error));
    for (uint32_t i = 0; i < writer->sample.count; i++)
        FPI_TRY(enrol(writer, writer->sample.prints[i], error));
    fpi_sample_release(&writer->hosting.host, &writer->sample);
    return FPI_OK;
}

static fpi_status adopt(fpi_writer *writer, const fpi_centroids *centroids, fpi_error *error) {
    writer->centroids = fpi_centroids_retain((fpi_centroids *)centroids);
    return fpi_centroids_check_options(centroids, &writer->options, error);
}

static fpi_status start_creating(fpi_writer *writer, const fpi_centroids *centroids,
                                 fpi_error *error) {
    const fpi_host *host = &writer->hosting.host;
    if (centroids) {
        FPI_TRY(adopt(writer, centroids, error));
    } else {
        /* Training on nothing refuses bad settings now, and is all that some backends need. */
        FPI_TRY(fpi_backend_choose(writer->context, &writer->options, &writer->backend, error));
        FPI_TRY(train(writer, error));
    }
    FPI_TRY(fpi_output_create(host, writer->path, FPI_INDEX_FILE,
                              writer->options.numbers[FPI_OPTION_REPLACE_FILE], &writer->output,
                              error));
    if (centroids || !(writer->backend->flags & FPI_BACKEND_LEARNS))
        return write_preamble(writer, error);
    fpi_centroids_release(writer->centroids);
    writer->centroids = NULL;
    return fpi_sample_start(host, &writer->sample, writer->output, error);
}

static fpi_status start_appending(fpi_writer *writer, fpi_error *error) {
    FPI_TRY(fpi_snapshot_create(writer->context, writer->path, &writer->base, error));
    FPI_TRY(fpi_output_append(&writer->hosting.host, writer->context, writer->path,
                              &writer->base->store, &writer->output, error));
    FPI_TRY(fpi_snapshot_read(writer->base, NULL, error));
    FPI_TRY(adopt(writer, writer->base->centroids, error));
    writer->prints = writer->base->total.prints;
    start_segments(writer);
    return FPI_OK;
}

static fpi_status start(fpi_context *context, const char *path, bool appending,
                        const fpi_centroids *centroids, const fpi_options *options,
                        fpi_writer **writer, fpi_error *error) {
    size_t path_size = strlen(path) + 1;
    fpi_writer *made = fpi_allocate_zeroed(context, sizeof *made + path_size, error);
    if (!made)
        return FPI_ERROR_MEMORY;
    made->context = fpi_context_retain(context);
    made->options = fpi_options_or_defaults(options);
    fpi_hosting_init(&made->hosting, context, &made->options, "indexing");
    fpi_hosting_init(&made->id_hosting, context, NULL, NULL);
    memcpy(made->path, path, path_size);
    fpi_status status =
        appending ? start_appending(made, error) : start_creating(made, centroids, error);
    if (status == FPI_OK)
        *writer = made;
    else
        fpi_writer_release(made);
    return fpi_in_file(path, status, error);
}

fpi_status fpi_writer_create(fpi_context *context, const char *path, const fpi_centroids *centroids,
                             const fpi_options *options, fpi_writer **writer, fpi_error *error) {
    FPI_REQUIRE(writer, error);
    *writer = NULL;
    FPI_REQUIRE(context, error);
    FPI_REQUIRE(path, error);
    return start(context, path, false, centroids, options, writer, error);
}

fpi_status fpi_writer_open(fpi_context *context, const char *path, const fpi_options *options,
                           fpi_writer **writer, fpi_error *error) {
    FPI_REQUIRE(writer, error);
    *writer = NULL;
    FPI_REQUIRE(context, error);
    FPI_REQUIRE(path, error);
    return start(context, path, true, NULL, options, writer, error);
}

/* Ids above all that are enrolled, the usual case, cost nothing that grows with the index. */
static fpi_status claim_id(fpi_writer *writer, uint64_t id, fpi_error *error) {
    const fpi_host *host = &writer->id_hosting.host;
    if (writer->base && id <= writer->base->total.highest_id) {
        FPI_TRY(fpi_snapshot_collect_ids(writer->base, host, &writer->ids, error));
        fpi_snapshot_release(writer->base);
        writer->base = NULL;
    }
    return fpi_id_set_add(host, &writer->ids, id, error);
}

static fpi_status add_print(fpi_writer *writer, uint64_t id, const fpi_print_view *print,
                            fpi_error *error) {
    FPI_TRY(claim_id(writer, id, error));
    fpi_record head = fpi_record_head(print);
    FPI_TRY(
        fpi_buffer_reserve(&writer->hosting.host, &writer->record, fpi_record_size(&head), error));
    fpi_record *record = writer->record.data;
    *record = head;
    fpi_record_fill(record, id, print);
    fpi_held_print held = {id, record};
    if (writer->centroids)
        return enrol(writer, held, error);
    FPI_TRY(fpi_sample_add(&writer->sample, held, error));
    return writer->sample.count == FPI_SAMPLE_PRINTS ? learn_from_sample(writer, error) : FPI_OK;
}

static fpi_status check_live(const fpi_writer *writer, fpi_error *error) {
    return writer->output
               ? FPI_OK
               : fpi_fail(error, FPI_ERROR_ARGUMENT,
                          "the writer has committed or failed, and can only be released");
}

static fpi_status add_prints(fpi_writer *writer, const fpi_prints *prints, const uint64_t *ids,
                             fpi_error *error) {
    FPI_TRY(check_live(writer, error));
    size_t count = fpi_prints_count(prints);
    if (!prints || (count > 0 && !ids))
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "fpi_writer_add: prints or ids is NULL");
    if (count > UINT32_MAX - writer->prints)
        return fpi_fail(error, FPI_ERROR_LIMIT, "an index holds at most %u prints", UINT32_MAX);
    writer->prints += (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        fpi_print_view print = fpi_prints_view(prints, i);
        FPI_TRY(add_print(writer, ids[i], &print, error));
    }
    return FPI_OK;
}

fpi_status fpi_writer_add(fpi_writer *writer, const fpi_prints *prints, const uint64_t *ids,
                          fpi_error *error) {
    FPI_REQUIRE(writer, error);
    fpi_status status = add_prints(writer, prints, ids, error);
    if (status != FPI_OK)
        end_transaction(writer);
    return fpi_in_file(writer->path, status, error);
}

static fpi_status commit(fpi_writer *writer, fpi_error *error) {
    FPI_TRY(check_live(writer, error));
    if (!writer->centroids)
        FPI_TRY(learn_from_sample(writer, error));
    FPI_TRY(fpi_segmenter_flush(&writer->segmenter, error));
    return fpi_output_commit(writer->output, error);
}

fpi_status fpi_writer_commit(fpi_writer *writer, fpi_error *error) {
    FPI_REQUIRE(writer, error);
    fpi_status status = commit(writer, error);
    end_transaction(writer);
    return fpi_in_file(writer->path, status, error);
}
