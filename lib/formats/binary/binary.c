#include "formats/binary/binary.h"

/* Longer runs of zeros are holes where records were, and skipping them would shift the ids. */
enum { MOST_PADDING = 64 << 10 };

fpi_status fpi_begin_record(fpi_source *source, fpi_error *error) {
    fpi_stream *stream = source->stream;
    source->offset = stream->offset;
    for (size_t padding = 0; padding <= MOST_PADDING; padding++) {
        FPI_TRY(fpi_stream_fill(stream, padding + 1, error));
        if (padding == stream->size || !fpi_is_padding(stream->bytes[padding])) {
            fpi_stream_skip(stream, padding);
            source->offset = stream->offset;
            source->ended = stream->size == 0;
            return FPI_OK;
        }
    }
    return fpi_fail(error, FPI_ERROR_FORMAT, "damaged: more than %d bytes of padding in a row",
                    MOST_PADDING);
}

fpi_status fpi_require_bytes(fpi_stream *stream, size_t size, const char *part, fpi_error *error) {
    FPI_TRY(fpi_stream_fill(stream, size, error));
    if (stream->size < size)
        return fpi_fail(error, FPI_ERROR_FORMAT,
                        "truncated: the input ends %zu bytes into the record, within its %s",
                        stream->size, part);
    return FPI_OK;
}
