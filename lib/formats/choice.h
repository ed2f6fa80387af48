/* Which format reads an input. */
#ifndef FPI_FORMATS_CHOICE_H
#define FPI_FORMATS_CHOICE_H

#include "formats/format.h"

/* Reads nothing, and says what the input holds instead. */
extern const fpi_format fpi_format_unknown;

/* Refuses an FPI_OPTION_FORMAT that names no format. */
fpi_status fpi_check_format_name(const fpi_options *options, fpi_error *error);

fpi_status fpi_choose_format(fpi_source *source, const fpi_format **format, fpi_error *error);

/* The same for bytes that were decoded from text, and so are not text again. */
fpi_status fpi_choose_binary_format(fpi_source *source, const fpi_format **format,
                                    fpi_error *error);

#endif
