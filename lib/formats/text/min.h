/* The .min files of NBIS's MINDTCT. */
#ifndef FPI_FORMATS_TEXT_MIN_H
#define FPI_FORMATS_TEXT_MIN_H

#include "formats/text/lines.h"

bool fpi_min_starts(const char *line);

/* Reads from the latest of `lines` to the end, and appends the one print. */
fpi_status fpi_min_read(fpi_lines *lines, double scale, fpi_prints *prints, fpi_error *error);

#endif
