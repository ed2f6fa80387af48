/* Prints from text: NBIS .xyt and .min files, and tables with named columns. */
#ifndef FPI_FORMATS_TEXT_TEXT_H
#define FPI_FORMATS_TEXT_TEXT_H

#include "formats/stream.h"

/* Its errors name the line, and leave the file's name to the caller. */
typedef struct fpi_text fpi_text;

/* Whether a file that starts so is text in an encoding that can be read. */
bool fpi_is_text(const uint8_t *bytes, size_t size);

/* It keeps `stream` and `options`, and reads nothing yet. */
fpi_status fpi_text_open(fpi_stream *stream, const fpi_options *options, fpi_text **text,
                         fpi_error *error);
void fpi_text_close(fpi_text *text);

typedef enum fpi_text_outcome {
    FPI_TEXT_END,  /* there is no more to read, whether or not the call failed */
    FPI_TEXT_PRINT /* one print was appended, or on failure passed over */
} fpi_text_outcome;

/* A print's label stays empty unless the table gives one. */
fpi_status fpi_text_next(fpi_text *text, fpi_prints *prints, fpi_text_outcome *outcome,
                         fpi_error *error);

#endif
