/* fpi_reader: walks from input to input and from record to record, and says where a fault lies. */
#include "core/host.h"
#include "formats/binary/view.h"
#include "formats/choice.h"
#include "formats/foreign.h"
#include "formats/listing.h"
#include "formats/names.h"
#include "formats/text/manifest.h"
#include "print/prints.h"

enum { STEPS_PER_REPORT = 1024 };

struct fpi_reader {
    fpi_context *context;
    fpi_hosting hosting;
    fpi_options options;
    fpi_listing listing;
    fpi_manifest *manifest; /* or NULL */

    bool is_buffer, finished;
    size_t next_input;
    uint64_t size_before; /* of the inputs that are done */
    bool folder_has_templates, folder_has_images;

    fpi_stream stream;
    fpi_source source;
    fpi_parser parser;
    const char *label;
    fpi_prints *views; /* of the last record */
    size_t views_given;
    fpi_error failure; /* once set, every read repeats it */
    fpi_view view;
};

void fpi_reader_release(fpi_reader *reader) {
    if (!reader)
        return;
    const fpi_host *host = &reader->hosting.host;
    fpi_parser_release(&reader->parser, &reader->source);
    fpi_buffer_release(host, &reader->source.notes.text);
    fpi_buffer_release(host, &reader->source.notes.starts);
    fpi_buffer_release(host, &reader->view.ridge_count_room);
    fpi_stream_close(&reader->stream);
    fpi_manifest_release(reader->manifest);
    fpi_listing_release(&reader->listing, host);
    fpi_prints_release(reader->views);
    fpi_options_drop(&reader->options);
    fpi_context *context = reader->context;
    fpi_free(context, reader);
    fpi_context_release(context);
}

/* Passes on the `status` of opening. A failure leaves no reader. */
static fpi_status settle(fpi_reader **reader, fpi_status status) {
    if (status != FPI_OK) {
        fpi_reader_release(*reader);
        *reader = NULL;
    }
    return status;
}

static fpi_status create(fpi_context *context, const fpi_options *options, fpi_reader **reader,
                         fpi_error *error) {
    fpi_reader *made = *reader = fpi_allocate_zeroed(context, sizeof *made, error);
    if (!made)
        return FPI_ERROR_MEMORY;
    made->context = fpi_context_retain(context);
    made->options = fpi_options_keep(options);
    /* The memory budget is for training and building. */
    fpi_hosting_init(&made->hosting, context, NULL, "reading");
    made->hosting.control = fpi_control_start(&made->options);
    const fpi_host *host = &made->hosting.host;
    fpi_stream_open_buffer(&made->stream, host, NULL, 0);
    made->source = (fpi_source){.stream = &made->stream,
                                .host = host,
                                .options = &made->options,
                                .view = &made->view,
                                .ended = true};
    fpi_status status = fpi_check_format_name(&made->options, error);
    return settle(reader,
                  status == FPI_OK ? fpi_prints_create(context, &made->views, error) : status);
}

static fpi_status list_inputs(fpi_reader *reader, const char *const *paths, size_t count,
                              const char *manifest, fpi_error *error) {
    const fpi_host *host = &reader->hosting.host;
    if (manifest)
        FPI_TRY(fpi_manifest_load(host, manifest, &reader->manifest, error));
    for (size_t i = 0; i < count; i++) {
        FPI_REQUIRE(paths[i], error);
        FPI_TRY(fpi_listing_add(&reader->listing, host, paths[i], error));
    }
    const char *path;
    for (size_t i = 0; count == 0 && manifest && (path = fpi_manifest_file(reader->manifest, i));
         i++)
        FPI_TRY(fpi_listing_add(&reader->listing, host, path, error));
    if (!fpi_listing_at(&reader->listing, 0))
        return fpi_fail(error, FPI_ERROR_ARGUMENT,
                        "there is nothing to read: no input, and no manifest that names files");
    return FPI_OK;
}

fpi_status fpi_reader_open_many(fpi_context *context, const char *const *paths, size_t count,
                                const char *manifest, const fpi_options *options,
                                fpi_reader **reader, fpi_error *error) {
    FPI_REQUIRE(reader, error);
    *reader = NULL;
    FPI_REQUIRE(context, error);
    if (count)
        FPI_REQUIRE(paths, error);
    FPI_TRY(create(context, options, reader, error));
    return settle(reader, list_inputs(*reader, paths, count, manifest, error));
}

fpi_status fpi_reader_open(fpi_context *context, const char *path, const fpi_options *options,
                           fpi_reader **reader, fpi_error *error) {
    return fpi_reader_open_many(context, &path, 1, NULL, options, reader, error);
}

fpi_status fpi_reader_open_buffer(fpi_context *context, const void *bytes, size_t size,
                                  const char *name, const fpi_options *options, fpi_reader **reader,
                                  fpi_error *error) {
    FPI_REQUIRE(reader, error);
    *reader = NULL;
    FPI_REQUIRE(context, error);
    if (size)
        FPI_REQUIRE(bytes, error);
    FPI_TRY(create(context, options, reader, error));
    const fpi_host *host = &(*reader)->hosting.host;
    (*reader)->is_buffer = true;
    fpi_stream_open_buffer(&(*reader)->stream, host, bytes, size);
    return settle(reader, fpi_listing_add_name(&(*reader)->listing, host, name ? name : "buffer",
                                               name != NULL, size, error));
}

uint64_t fpi_reader_offset(const fpi_reader *reader) {
    return reader ? reader->size_before + reader->stream.offset : 0;
}

uint64_t fpi_reader_size(const fpi_reader *reader) {
    return reader && !reader->listing.has_pipe ? reader->listing.size : 0;
}

const char *fpi_reader_note(const fpi_reader *reader, size_t number) {
    const fpi_notes *notes = reader ? &reader->source.notes : NULL;
    if (!notes || number >= notes->starts.size / sizeof(size_t))
        return NULL;
    return (const char *)notes->text.data + ((const size_t *)notes->starts.data)[number];
}

static fpi_status located(const fpi_reader *reader, fpi_status status, fpi_error *error) {
    if (status != FPI_OK)
        fpi_source_locate(&reader->source, error);
    return status;
}

/* What a file in a folder is, if that plainly is no template. A damaged one must not pass. */
static const char *bystander(fpi_reader *reader, const fpi_format *format) {
    const char *name = fpi_base_name(reader->source.name);
    if (format->recognises && !format->is_text)
        return NULL;
    fpi_foreign found = fpi_foreign_of(&reader->stream);
    reader->folder_has_images |= found.kind == FPI_FOREIGN_IMAGE;
    if (found.kind == FPI_FOREIGN_IMAGE || found.kind == FPI_FOREIGN_OWN)
        return found.description;
    return fpi_name_is_document(name) ||
                   (format == &fpi_format_unknown && found.kind == FPI_FOREIGN_PROSE &&
                    !fpi_name_is_template(name))
               ? "a document"
               : NULL;
}

static fpi_status start_input(fpi_reader *reader, const fpi_input *input, fpi_error *error) {
    fpi_source *source = &reader->source;
    const char *path = fpi_listing_path(&reader->listing, input);
    source->name = !reader->is_buffer && fpi_is_standard_input(path) ? "standard input" : path;
    source->is_last = !fpi_listing_at(&reader->listing, reader->next_input);
    source->is_text = true; /* no record to name yet */
    source->record = source->offset = source->line = source->noted = 0;
    reader->label = path + input->label;
    if (reader->manifest && !fpi_manifest_enter(reader->manifest, path))
        return FPI_OK;
    if (!reader->is_buffer)
        FPI_TRY(fpi_stream_reopen(&reader->stream, path, error));
    const fpi_format *format;
    FPI_TRY(located(reader, fpi_choose_format(source, &format, error), error));
    const char *other = input->found ? bystander(reader, format) : NULL;
    if (other)
        return fpi_source_note(source, error, "passed over: it is %s", other);
    reader->folder_has_templates |= input->found;
    source->is_text = format->is_text;
    source->ended = false;
    return fpi_parser_switch(&reader->parser, format, source, error);
}

static fpi_status end_input(fpi_reader *reader, const fpi_input *input, fpi_error *error) {
    FPI_TRY(fpi_parser_switch(&reader->parser, NULL, &reader->source, error));
    reader->size_before += FPI_MAX(input->size, reader->stream.offset);
    fpi_stream_restart(&reader->stream, NULL);
    if (!input->ends_folder)
        return FPI_OK;
    bool templates = reader->folder_has_templates, images = reader->folder_has_images;
    reader->folder_has_templates = reader->folder_has_images = false;
    if (templates)
        return FPI_OK;
    return fpi_fail(error, images ? FPI_ERROR_NO_MINUTIAE : FPI_ERROR_FORMAT, "%.*s: %s",
                    (int)input->label, fpi_listing_path(&reader->listing, input),
                    images ? "the folder holds only images, which hold no minutiae and need an "
                             "extractor"
                           : "the folder holds no templates");
}

/* The manifest's messages name it themselves. */
static fpi_status note_manifest(fpi_reader *reader, const char *text, fpi_error *error) {
    return text ? fpi_notes_add(&reader->source.notes, &reader->hosting.host, text, error) : FPI_OK;
}

static fpi_status finish(fpi_reader *reader, fpi_error *error) {
    reader->finished = true;
    fpi_error unmatched;
    if (!reader->manifest || fpi_manifest_finish(reader->manifest, &unmatched) == FPI_OK)
        return FPI_OK;
    if (fpi_source_skips_bad(&reader->source))
        return note_manifest(reader, unmatched.message, error);
    *error = unmatched;
    return error->status;
}

static fpi_status turn_to_next_input(fpi_reader *reader, fpi_error *error) {
    const fpi_input *done = fpi_listing_at(&reader->listing, reader->next_input - 1);
    if (done)
        FPI_TRY(end_input(reader, done, error));
    else if (reader->manifest)
        FPI_TRY(note_manifest(reader, fpi_manifest_note(reader->manifest), error));
    const fpi_input *next = fpi_listing_at(&reader->listing, reader->next_input++);
    return next ? start_input(reader, next, error) : finish(reader, error);
}

static fpi_status leave_gaps(fpi_reader *reader, fpi_error *error) {
    fpi_error fault = *error;
    if (!fpi_source_skips_bad(&reader->source) || !fpi_is_bad_input(fault.status))
        return fault.status;
    if (reader->source.gaps == 0)
        return fpi_fail(error, fault.status,
                        "%.900s; it cannot be skipped, as the numbers of later prints are in doubt",
                        fault.message);
    for (uint32_t gap = 0; gap < reader->source.gaps; gap++)
        FPI_TRY(fpi_prints_append_gap(reader->views, fault.message, error));
    return FPI_OK;
}

static fpi_status read_record(fpi_reader *reader, fpi_error *error) {
    fpi_source *source = &reader->source;
    fpi_prints_clear(reader->views);
    reader->views_given = 0;
    fpi_status status = fpi_parser_read(&reader->parser, source, reader->views, error);
    if (located(reader, status, error) != FPI_OK) {
        fpi_prints_clear(reader->views);
        status = leave_gaps(reader, error);
    }
    source->record++;
    return status;
}

static fpi_status label_last(const fpi_reader *reader, fpi_prints *prints, fpi_error *error) {
    size_t last = fpi_prints_count(prints) - 1;
    return *fpi_prints_label(prints, last) || !*reader->label
               ? FPI_OK
               : fpi_prints_set_label(prints, last, reader->label, error);
}

static fpi_status give_view(fpi_reader *reader, fpi_prints *prints, fpi_error *error) {
    size_t before = fpi_prints_count(prints);
    FPI_TRY(fpi_prints_append_copy(prints, reader->views, reader->views_given++, error));
    fpi_status status = label_last(reader, prints, error);
    if (status == FPI_OK && reader->manifest)
        status = fpi_manifest_apply(reader->manifest, prints, error);
    if (status == FPI_OK)
        return FPI_OK;
    fpi_prints_truncate(prints, before);
    if (status != FPI_ERROR_FORMAT || !fpi_source_skips_bad(&reader->source))
        return status;
    FPI_TRY(fpi_prints_append_gap(prints, error->message, error));
    return label_last(reader, prints, error);
}

static fpi_status report(const fpi_reader *reader, fpi_error *error) {
    const fpi_host *host = &reader->hosting.host;
    double size = (double)fpi_reader_size(reader), offset = (double)fpi_reader_offset(reader);
    return host->progress(host, size > 0 ? FPI_MIN(offset / size, 1) : 0, error);
}

static fpi_status read_views(fpi_reader *reader, fpi_prints *prints, size_t most,
                             fpi_error *error) {
    for (size_t step = 0; most > 0 && !reader->finished; step++) {
        if (step % STEPS_PER_REPORT == 0)
            FPI_TRY(report(reader, error));
        if (reader->views_given < fpi_prints_count(reader->views)) {
            FPI_TRY(give_view(reader, prints, error));
            most--;
        } else {
            FPI_TRY(reader->source.ended ? turn_to_next_input(reader, error)
                                         : read_record(reader, error));
        }
    }
    return FPI_OK;
}

fpi_status fpi_reader_read(fpi_reader *reader, fpi_prints *prints, size_t most, fpi_error *error) {
    FPI_REQUIRE(reader, error);
    FPI_REQUIRE(prints, error);
    reader->source.notes.text.size = reader->source.notes.starts.size = 0;
    reader->hosting.control = fpi_control_start(&reader->options);
    fpi_error *failure = &reader->failure;
    size_t before = fpi_prints_count(prints);
    if (failure->status == FPI_OK)
        failure->status = read_views(reader, prints, most, failure);
    if (failure->status == FPI_ERROR_CANCELLED || failure->status == FPI_ERROR_DEADLINE)
        fpi_prints_truncate(prints, before);
    if (failure->status != FPI_OK && error)
        *error = *failure;
    return failure->status;
}
