/* ISO 19794-2:2005 and ANSI 378-2004 records. */
#ifndef FPI_FORMATS_WRITING_RECORDS_H
#define FPI_FORMATS_WRITING_RECORDS_H

#include "formats/writing/encoder.h"

/* Adds a view to the open record, or to a new one if that is full. */
fpi_status fpi_write_view(fpi_encoder *encoder, const fpi_prints *prints, size_t number,
                          fpi_error *error);

/* Does nothing if no record is open. */
fpi_status fpi_write_record(fpi_encoder *encoder, fpi_error *error);

#endif
