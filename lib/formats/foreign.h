#ifndef FPI_FORMATS_FOREIGN_H
#define FPI_FORMATS_FOREIGN_H

#include "formats/stream.h"

/* Fails, saying what the stream holds in place of a record that can be read. */
fpi_status fpi_refuse_foreign(fpi_stream *stream, fpi_error *error);

#endif
