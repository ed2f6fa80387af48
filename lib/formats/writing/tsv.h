/* The table that keeps all of a print. */
#ifndef FPI_FORMATS_WRITING_TSV_H
#define FPI_FORMATS_WRITING_TSV_H

#include "formats/writing/encoder.h"

fpi_status fpi_write_header(fpi_encoder *encoder, fpi_error *error);
fpi_status fpi_write_rows(fpi_encoder *encoder, const fpi_prints *prints, size_t number,
                          uint64_t subject, fpi_error *error);

#endif
