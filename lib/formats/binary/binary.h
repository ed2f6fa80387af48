/* The formats of the standards, and what they share. */
#ifndef FPI_FORMATS_BINARY_BINARY_H
#define FPI_FORMATS_BINARY_BINARY_H

#include "formats/format.h"

/* ISO 19794-2:2005 and 2011, and ANSI INCITS 378-2004, 2009 and AM1. */
extern const fpi_format fpi_format_finger_record;
extern const fpi_format fpi_format_card;
/* ANSI/NIST-ITL, in its traditional encoding. */
extern const fpi_format fpi_format_transaction;
/* Any of the three above. */
extern const fpi_format fpi_format_base64;

/* For fpi_source_note_once(). */
enum fpi_note_kind {
    FPI_NOTE_LENGTH,
    FPI_NOTE_ANGLE,
    FPI_NOTE_NO_RESOLUTION,
    FPI_NOTE_DPI,
    FPI_NOTE_WRAPPED_COORDINATE
};

/* Moves past the padding after the last record, and marks the place or the end. */
fpi_status fpi_begin_record(fpi_source *source, fpi_error *error);

/* Zero bytes, and the line ends that transfers and editors add. */
static inline bool fpi_is_padding(uint8_t byte) {
    return byte == 0 || byte == '\n' || byte == '\r' || byte == 0x1a;
}

/* Fails as truncated, within the `part` named, unless the window can reach `size`. */
fpi_status fpi_require_bytes(fpi_stream *stream, size_t size, const char *part, fpi_error *error);

/*
 * Moves past what failed with `status` to the next finger record or the end, and sets the gaps if
 * that leaves no doubt about them. Returns `status`, or a failure of its own.
 */
fpi_status fpi_pass_finger_record(fpi_source *source, fpi_status status, fpi_error *error);

#endif
