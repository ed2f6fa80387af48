/* Reads finger records one after another, and finds the next one after a bad one. */
#include "formats/binary/finger_record.h"

#include "formats/binary/binary.h"
#include "formats/binary/view.h"
#include "formats/foreign.h"

enum { FIRST_LOOK = 1 << 10, LONGEST_LOOK = 32 << 20 };

static const char MAGIC[] = "FMR";

static bool recognises(const fpi_source *source) {
    return fpi_stream_starts_with(source->stream, MAGIC, sizeof MAGIC);
}

/* How far it is to the next record or the end; 0 if that is further than any record is long. */
static fpi_status measure_to_next(fpi_stream *stream, size_t *size, fpi_error *error) {
    *size = 0;
    for (size_t look = FIRST_LOOK; look <= LONGEST_LOOK && *size == 0; look *= 2) {
        FPI_TRY(fpi_stream_fill(stream, look, error));
        if (stream->size == 0)
            break;
        const uint8_t *next = memmem(stream->bytes + 1, stream->size - 1, MAGIC, sizeof MAGIC);
        *size = next ? (size_t)(next - stream->bytes) : stream->pull ? 0 : stream->size;
    }
    return FPI_OK;
}

static fpi_status pass_bad(fpi_source *source, fpi_finger_record *scratch, fpi_error *error) {
    fpi_stream *stream = source->stream;
    bool is_first = stream->offset == 0;
    size_t size;
    FPI_TRY(measure_to_next(stream, &size, error));
    source->gaps = size ? fpi_finger_record_count_lost(source, size, scratch) : 0;
    fpi_stream_skip(stream, size ? size : stream->size > 0);
    FPI_TRY(fpi_stream_find(stream, MAGIC, sizeof MAGIC, error));
    source->ended = stream->size == 0;
    /* A file that is bad throughout counts as one record. After the last input nothing can shift.
     */
    if (source->gaps == 0 && source->ended && (is_first || source->is_last))
        source->gaps = 1;
    return FPI_OK;
}

fpi_status fpi_pass_finger_record(fpi_source *source, fpi_status status, fpi_error *error) {
    if (fpi_is_bad_input(status) && fpi_source_skips_bad(source)) {
        fpi_finger_record scratch;
        FPI_TRY(pass_bad(source, &scratch, error));
    }
    return status;
}

static fpi_status append_views(fpi_source *source, const fpi_finger_record *record,
                               fpi_prints *views, fpi_error *error) {
    for (uint32_t i = 0; i < record->view_count; i++)
        FPI_TRY(fpi_finger_view_append(source, record->edition, &record->views[i], views, error));
    return fpi_mark_one_subject(views, error);
}

static fpi_status read_record(fpi_source *source, fpi_prints *views, fpi_error *error) {
    fpi_stream *stream = source->stream;
    FPI_TRY(fpi_begin_record(source, error));
    if (source->ended)
        return FPI_OK;
    FPI_TRY(fpi_stream_fill(stream, sizeof MAGIC, error));
    if (memcmp(stream->bytes, MAGIC, FPI_MIN(stream->size, sizeof MAGIC)) != 0)
        return fpi_pass_finger_record(
            source, fpi_refuse_foreign(stream, "another finger minutiae record", error), error);
    fpi_finger_record record;
    fpi_status status = fpi_finger_record_load(source, &record, error);
    if (status != FPI_OK)
        return fpi_pass_finger_record(source, status, error);
    source->gaps = record.view_count;
    status = append_views(source, &record, views, error);
    fpi_stream_skip(stream, record.size);
    return status;
}

const fpi_format fpi_format_finger_record = {
    .names = {"iso-2005", "iso-2011", "ansi-2004", "ansi-2009"},
    .recognises = recognises,
    .read = read_record,
};
