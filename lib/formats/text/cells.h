/* One row of a table, cut into cells that have lost their quotes and margins. */
#ifndef FPI_FORMATS_TEXT_CELLS_H
#define FPI_FORMATS_TEXT_CELLS_H

#include "formats/text/lines.h"

/* As a separator, a space stands for any run of spaces and tabs. */
enum { FPI_BLANKS = ' ' };

/* All zero is an empty row. */
typedef struct fpi_cells {
    fpi_buffer text, starts;
    size_t count; /* up to the last cell that is not empty */
} fpi_cells;

/* Cuts `line`. A quoted cell may run on into the next of `more`, unless that is NULL. */
fpi_status fpi_cells_split(const fpi_host *host, fpi_cells *cells, const char *line, char separator,
                           fpi_lines *more, fpi_error *error);

fpi_status fpi_cells_copy(const fpi_host *host, fpi_cells *copy, const fpi_cells *cells,
                          fpi_error *error);
void fpi_cells_release(const fpi_host *host, fpi_cells *cells);

/* Empty beyond the last. */
static inline const char *fpi_cell(const fpi_cells *cells, size_t place) {
    const char *text = cells->text.data;
    return place < cells->count ? text + ((const uint32_t *)cells->starts.data)[place] : "";
}

#endif
