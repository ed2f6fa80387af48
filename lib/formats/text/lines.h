/* Lines of UTF-8 from a stream of UTF-8 or UTF-16, whether they end with LF, CRLF or CR. */
#ifndef FPI_FORMATS_TEXT_LINES_H
#define FPI_FORMATS_TEXT_LINES_H

#include "formats/stream.h"

enum { FPI_LONGEST_LINE = 1 << 20 };

typedef enum fpi_encoding { FPI_UTF8, FPI_UTF16_LITTLE, FPI_UTF16_BIG } fpi_encoding;

/* All zero but for the stream is the start. */
typedef struct fpi_lines {
    fpi_stream *stream;
    const char *line; /* the latest, or NULL after the last */
    uint64_t number;  /* its number, from 1 */
    fpi_encoding encoding;
    bool after_return;
    fpi_buffer text;
} fpi_lines;

/* Whether a file that starts so is text. */
bool fpi_is_text(const uint8_t *bytes, size_t size);

fpi_status fpi_lines_next(fpi_lines *lines, fpi_error *error);
void fpi_lines_release(fpi_lines *lines);

fpi_status fpi_fault_at_line(uint64_t line, fpi_status status, fpi_error *error);

/* Passes `status` on. A fault in the input gets its line, and counts as one of format. */
static inline fpi_status fpi_at_line(uint64_t line, fpi_status status, fpi_error *error) {
    return status == FPI_OK ? FPI_OK : fpi_fault_at_line(line, status, error);
}

#endif
