#include "formats/text/lines.h"

#include "formats/format.h"

#include <inttypes.h>
#include <string.h>

enum { STRIDE = 256 }; /* bounds the search for a kind of line end that the file does not use */
enum { SNIFFED = 256, LONGEST_CHARACTER = 4, LINES_PER_CHECK = 1 << 14, DOS_END = 0x1a };

static bool is_textual(uint8_t byte) {
    return byte >= ' ' || (byte >= '\t' && byte <= '\r') || byte == DOS_END;
}

/* Without a byte-order mark, UTF-16 shows in the zero bytes of its first two characters. */
static fpi_encoding encoding_of(const uint8_t *bytes, size_t size) {
    for (size_t low = 0; low < 2 && size >= 2; low++)
        if ((bytes[low] == 0xff && bytes[1 - low] == 0xfe) ||
            (size >= 4 && is_textual(bytes[low]) && is_textual(bytes[2 + low]) && !bytes[1 - low] &&
             !bytes[3 - low]))
            return low ? FPI_UTF16_BIG : FPI_UTF16_LITTLE;
    return FPI_UTF8;
}

static uint32_t unit_at(const uint8_t *bytes, fpi_encoding encoding) {
    if (encoding == FPI_UTF8)
        return bytes[0];
    return encoding == FPI_UTF16_BIG ? (uint32_t)bytes[0] << 8 | bytes[1]
                                     : (uint32_t)bytes[1] << 8 | bytes[0];
}

bool fpi_is_text(const uint8_t *bytes, size_t size) {
    fpi_encoding encoding = encoding_of(bytes, size);
    size_t step = encoding == FPI_UTF8 ? 1 : 2;
    for (size_t at = 0; at + step <= FPI_MIN(size, (size_t)SNIFFED); at += step) {
        uint32_t unit = unit_at(bytes + at, encoding);
        if (unit < ' ' && !is_textual((uint8_t)unit))
            return false;
    }
    return true;
}

fpi_status fpi_fault_at_line(uint64_t line, fpi_status status, fpi_error *error) {
    if (status != FPI_ERROR_ARGUMENT && !fpi_is_bad_input(status))
        return status;
    status = status == FPI_ERROR_LIMIT ? status : FPI_ERROR_FORMAT;
    fpi_error_prefix(error, "line %" PRIu64, line);
    if (error)
        error->status = status;
    return status;
}

static size_t encode(uint32_t code, uint8_t bytes[LONGEST_CHARACTER]) {
    size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        bytes[i] = (uint8_t)(0x80 | (code & 0x3f));
    bytes[0] = (uint8_t)(length == 1 ? code : 0xff00U >> length | code);
    return length;
}

static fpi_status take_utf16(fpi_lines *lines, fpi_error *error) {
    fpi_stream *stream = lines->stream;
    uint32_t code = unit_at(stream->bytes, lines->encoding);
    size_t size = 2;
    if (code >> 11 == 0xd800 >> 11) {
        uint32_t low = stream->size >= 4 ? unit_at(stream->bytes + 2, lines->encoding) : 0;
        if (code >= 0xdc00 || low >> 10 != 0xdc00 >> 10)
            return fpi_fail(error, FPI_ERROR_FORMAT, "this is not valid UTF-16");
        code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
        size = 4;
    }
    fpi_stream_skip(stream, size);
    uint8_t bytes[LONGEST_CHARACTER];
    return fpi_buffer_append(stream->host, &lines->text, bytes, encode(code, bytes), error);
}

static size_t length_before(const uint8_t *bytes, size_t size, int mark) {
    const uint8_t *found = memchr(bytes, mark, size);
    return found ? (size_t)(found - bytes) : size;
}

/* Takes bytes that cannot end the line, as the first is known to be. */
static fpi_status take_utf8(fpi_lines *lines, fpi_error *error) {
    fpi_stream *stream = lines->stream;
    size_t count = FPI_MIN(stream->size, (size_t)STRIDE);
    count = length_before(stream->bytes, count, '\n');
    count = length_before(stream->bytes, count, '\r');
    count = length_before(stream->bytes, count, 0);
    FPI_TRY(fpi_buffer_append(stream->host, &lines->text, stream->bytes, count, error));
    fpi_stream_skip(stream, count);
    return FPI_OK;
}

/* `*ended` is set if the line has an end of its own. */
static fpi_status take_line(fpi_lines *lines, bool *ended, fpi_error *error) {
    fpi_stream *stream = lines->stream;
    size_t step = lines->encoding == FPI_UTF8 ? 1 : 2;
    while (!*ended) {
        FPI_TRY(fpi_stream_fill(stream, LONGEST_CHARACTER, error));
        if (stream->size < step)
            return stream->size ? fpi_fail(error, FPI_ERROR_FORMAT, "the UTF-16 text is cut short")
                                : FPI_OK;
        uint32_t unit = unit_at(stream->bytes, lines->encoding);
        if (unit == 0)
            return fpi_fail(error, FPI_ERROR_FORMAT,
                            "this is binary or UTF-32; save it as CSV or TSV in UTF-8");
        if (unit == '\r' || unit == '\n') {
            *ended = unit == '\r' || !lines->after_return;
            fpi_stream_skip(stream, step);
        } else {
            FPI_TRY(step == 1 ? take_utf8(lines, error) : take_utf16(lines, error));
        }
        lines->after_return = unit == '\r';
        if (lines->text.size > FPI_LONGEST_LINE)
            return fpi_fail(error, FPI_ERROR_LIMIT, "the line is longer than the limit of %d bytes",
                            FPI_LONGEST_LINE);
    }
    return FPI_OK;
}

fpi_status fpi_lines_next(fpi_lines *lines, fpi_error *error) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    fpi_stream *stream = lines->stream;
    if (lines->number++ == 0) {
        FPI_TRY(fpi_stream_fill(stream, LONGEST_CHARACTER, error));
        lines->encoding = encoding_of(stream->bytes, stream->size);
    }
    if (lines->number % LINES_PER_CHECK == 0)
        FPI_TRY(stream->host->check_stop(stream->host, error));
    lines->line = NULL;
    lines->text.size = 0;
    bool ended = false;
    FPI_TRY(fpi_at_line(lines->number, take_line(lines, &ended, error), error));
    if (!ended && lines->text.size == 0)
        return FPI_OK;
    FPI_TRY(fpi_buffer_reserve(stream->host, &lines->text, lines->text.size + 1, error));
    ((char *)lines->text.data)[lines->text.size] = 0;
    /* Files that were joined have a mark in the middle. */
    for (lines->line = lines->text.data;
         *lines->line == *byte_order_mark && strncmp(lines->line, byte_order_mark, 3) == 0;)
        lines->line += 3;
    return FPI_OK;
}

void fpi_lines_release(fpi_lines *lines) {
    fpi_buffer_release(lines->stream->host, &lines->text);
}
