/*
 * Labels in cells. One that a spreadsheet would run, convert or break up starts with an apostrophe,
 * and only then are \xHH escapes read in it.
 */
#ifndef FPI_FORMATS_TEXT_LABEL_H
#define FPI_FORMATS_TEXT_LABEL_H

#include "core/buffer.h"

typedef struct fpi_cell_label {
    char text[FPI_MAX_LABEL + 1];
} fpi_cell_label;

fpi_status fpi_cell_label_read(const char *cell, fpi_cell_label *label, fpi_error *error);

#endif
