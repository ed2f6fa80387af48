/* Prints from text: NBIS .xyt and .min files, and tables with named columns. */
#ifndef FPI_FORMATS_TEXT_TEXT_H
#define FPI_FORMATS_TEXT_TEXT_H

#include "formats/format.h"

extern const fpi_format fpi_format_text;

#endif
