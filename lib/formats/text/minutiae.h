/* Tables with a row for each minutia, of one print or of many. */
#ifndef FPI_FORMATS_TEXT_MINUTIAE_H
#define FPI_FORMATS_TEXT_MINUTIAE_H

#include "formats/format.h"
#include "formats/text/convention.h"
#include "formats/text/map.h"
#include "formats/text/table.h"

/* A print's first row, which says all that holds for the whole print. */
typedef struct fpi_first_row {
    fpi_layout layout;
    fpi_cells cells;
    uint64_t line;
} fpi_first_row;

static inline const char *fpi_first_cell(const fpi_first_row *first, fpi_column column) {
    return fpi_layout_cell(&first->layout, &first->cells, column);
}

/* The prints since the latest header, so that one whose rows lie apart is caught. */
typedef struct fpi_seen_prints {
    fpi_map lines;
    uint64_t count, last_number;
    bool in_sequence;            /* the last print's number is one more than that before it */
    uint64_t run_start, run_end; /* consecutive numbers, which need no more room than this */
} fpi_seen_prints;

/* The state of the source. */
typedef struct fpi_minutiae_table {
    fpi_table table;
    fpi_seen_prints seen;
    bool is_decimal[2]; /* the point, and the comma, have been seen to be */
    /* The print that is being read. */
    fpi_first_row first;
    const char *first_cells[FPI_COLUMNS]; /* to which every later row is compared */
    fpi_convention convention;
    fpi_buffer rows, ridge_counts;
    uint64_t doubtful_lines[2];                       /* with a number like 1.234, or 1,234 */
    char type_words[FPI_MINUTIA_BIFURCATION + 1][24]; /* how each was last spelt */
} fpi_minutiae_table;

/* Reads the print that the table's row starts. */
fpi_status fpi_minutiae_table_read(fpi_source *source, fpi_prints *views, fpi_error *error);
void fpi_minutiae_table_release(const fpi_host *host, fpi_minutiae_table *state);

#endif
