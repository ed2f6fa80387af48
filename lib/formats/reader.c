/* fpi_reader: walks from record to record, and says where a fault lies. */
#include "core/error.h"
#include "core/host.h"
#include "formats/iso2005.h"

#include <inttypes.h>
#include <stdio.h>

/* Longer runs of zeros are holes where records were, and skipping them would shift the ids. */
enum { MOST_PADDING = 64 << 10 };

struct fpi_reader {
    fpi_context *context;
    fpi_hosting hosting;
    fpi_stream stream;
    fpi_iso_record record;
    uint64_t records_done;
    fpi_error failure; /* once set, every read repeats it */
    char name[512];    /* leaves a message room for the cause */
    fpi_iso_scratch scratch;
};

static fpi_status create(fpi_context *context, const char *name, fpi_reader **reader,
                         fpi_error *error) {
    fpi_reader *made = fpi_allocate(context, sizeof *made, error);
    if (!made)
        return FPI_ERROR_MEMORY;
    made->context = fpi_context_retain(context);
    fpi_hosting_init(&made->hosting, context, NULL, NULL);
    made->record = (fpi_iso_record){0};
    made->records_done = 0;
    made->failure.status = FPI_OK;
    (void)snprintf(made->name, sizeof made->name, "%s", name);
    *reader = made;
    return FPI_OK;
}

fpi_status fpi_reader_open(fpi_context *context, const char *path, const fpi_options *options,
                           fpi_reader **reader, fpi_error *error) {
    (void)options;
    FPI_REQUIRE(reader, error);
    *reader = NULL;
    FPI_REQUIRE(context, error);
    FPI_REQUIRE(path, error);
    FPI_TRY(create(context, path, reader, error));
    fpi_status status = fpi_stream_open(&(*reader)->stream, &(*reader)->hosting.host, path, error);
    if (status != FPI_OK) {
        fpi_reader_release(*reader);
        *reader = NULL;
    }
    return status;
}

fpi_status fpi_reader_open_buffer(fpi_context *context, const void *bytes, size_t size,
                                  const char *name, const fpi_options *options, fpi_reader **reader,
                                  fpi_error *error) {
    (void)options;
    FPI_REQUIRE(reader, error);
    *reader = NULL;
    FPI_REQUIRE(context, error);
    if (size)
        FPI_REQUIRE(bytes, error);
    FPI_TRY(create(context, name ? name : "buffer", reader, error));
    fpi_stream_open_buffer(&(*reader)->stream, &(*reader)->hosting.host, bytes, size);
    return FPI_OK;
}

void fpi_reader_release(fpi_reader *reader) {
    if (!reader)
        return;
    fpi_context *context = reader->context;
    fpi_stream_close(&reader->stream);
    fpi_free(context, reader);
    fpi_context_release(context);
}

uint64_t fpi_reader_offset(const fpi_reader *reader) {
    return reader ? reader->stream.offset : 0;
}

static fpi_status skip_padding(fpi_stream *stream, fpi_error *error) {
    for (size_t zeros = 0; zeros <= MOST_PADDING; zeros++) {
        FPI_TRY(fpi_stream_fill(stream, zeros + 1, error));
        if (zeros == stream->size || stream->bytes[zeros] != 0) {
            fpi_stream_skip(stream, zeros);
            return FPI_OK;
        }
    }
    return fpi_fail(error, FPI_ERROR_FORMAT, "damaged: more than %d zero bytes in a row",
                    MOST_PADDING);
}

static void leave_record(fpi_reader *reader) {
    fpi_stream_skip(&reader->stream, reader->record.size);
    reader->records_done++;
}

/* Goes on to a record that has a view left, or to the end of the input. */
static fpi_status find_view(fpi_reader *reader, fpi_error *error) {
    fpi_stream *stream = &reader->stream;
    while (reader->record.views_left == 0) {
        FPI_TRY(reader->records_done ? skip_padding(stream, error)
                                     : fpi_stream_fill(stream, 1, error));
        if (stream->size == 0)
            return reader->records_done ? FPI_OK
                                        : fpi_fail(error, FPI_ERROR_FORMAT, "the input is empty");
        FPI_TRY(fpi_iso_load_record(stream, &reader->record, error));
        if (reader->record.views_left == 0)
            leave_record(reader);
    }
    return FPI_OK;
}

static fpi_status read_views(fpi_reader *reader, fpi_prints *prints, size_t most,
                             fpi_error *error) {
    for (; most > 0; most--) {
        FPI_TRY(find_view(reader, error));
        if (reader->record.views_left == 0)
            break;
        fpi_iso_view view = fpi_iso_next_view(&reader->stream, &reader->record);
        FPI_TRY(fpi_iso_append_view(&view, &reader->scratch, prints, error));
        if (reader->record.views_left == 0)
            leave_record(reader);
    }
    return FPI_OK;
}

fpi_status fpi_reader_read(fpi_reader *reader, fpi_prints *prints, size_t most, fpi_error *error) {
    FPI_REQUIRE(reader, error);
    FPI_REQUIRE(prints, error);
    fpi_error *failure = &reader->failure;
    if (failure->status == FPI_OK && read_views(reader, prints, most, failure) != FPI_OK)
        fpi_error_prefix(failure, "%s: record %" PRIu64 " at byte %" PRIu64, reader->name,
                         reader->records_done, reader->stream.offset);
    if (failure->status != FPI_OK && error)
        *error = *failure;
    return failure->status;
}
