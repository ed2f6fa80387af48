/* Names the files that people give by mistake. */
#ifndef FPI_FORMATS_FOREIGN_H
#define FPI_FORMATS_FOREIGN_H

#include "formats/format.h"

typedef enum fpi_foreign_kind {
    FPI_FOREIGN_IMAGE,
    FPI_FOREIGN_OWN,     /* one of the library's files */
    FPI_FOREIGN_WRAPPED, /* templates may lie within */
    FPI_FOREIGN_PROSE,
    FPI_FOREIGN_TEXT,
    FPI_FOREIGN_DATA
} fpi_foreign_kind;

typedef struct fpi_foreign {
    fpi_foreign_kind kind;
    const char *description;
} fpi_foreign;

/* What the window holds, supposing that no format knows it. */
fpi_foreign fpi_foreign_of(const fpi_stream *stream);

/* Fails, saying what the stream holds in place of the `expected` format. */
fpi_status fpi_refuse_foreign(fpi_stream *stream, const char *expected, fpi_error *error);

#endif
