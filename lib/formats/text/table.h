/* The one reader of tables: finds the header and the separator, then gives row after row. */
#ifndef FPI_FORMATS_TEXT_TABLE_H
#define FPI_FORMATS_TEXT_TABLE_H

#include "formats/text/cells.h"
#include "formats/text/columns.h"
#include "formats/text/words.h"

typedef struct fpi_table_kind {
    uint32_t columns;                  /* all that it may have */
    bool (*suffice)(uint32_t columns); /* to make a line its header */
    /* A table of bare numbers has between so many columns, in order from this one. */
    size_t least_bare, most_bare;
    fpi_column first_bare;
    bool (*is_foreign)(const char *line); /* NULL, or whether this starts another format */
    const char *expected;                 /* ends "line 1 is ..." */
} fpi_table_kind;

typedef struct fpi_layout {
    uint32_t columns;
    uint16_t places[FPI_COLUMNS];
    size_t width;
    char separator; /* 0 while there is no table */
    bool bare;
    size_t unknown_count;
    fpi_excerpt unknown; /* the first heading that names no column */
} fpi_layout;

typedef struct fpi_table {
    const fpi_table_kind *kind;
    fpi_lines lines;
    fpi_layout layout;
    fpi_cells row;  /* empty after the last */
    uint64_t line;  /* where the row starts */
    bool restarted; /* a header stands just above the row */
} fpi_table;

/*
 * Reads up to the first row, or stops at a foreign line. Whether or not this succeeds, the table
 * must be released.
 */
fpi_status fpi_table_start(fpi_table *table, const fpi_table_kind *kind, fpi_stream *stream,
                           fpi_error *error);
fpi_status fpi_table_next(fpi_table *table, fpi_error *error);
void fpi_table_release(fpi_table *table);

/* Fails if the row's cells cannot be matched to the columns. The caller names the line. */
fpi_status fpi_table_check_row(const fpi_table *table, fpi_error *error);

typedef fpi_status (*fpi_row_fn)(void *user, const fpi_table *table, fpi_error *error);

/* Calls `take` for each row of a file, and names the file and the line in errors. */
fpi_status fpi_table_load(const fpi_host *host, const char *path, const fpi_table_kind *kind,
                          fpi_row_fn take, void *user, fpi_error *error);

/* Empty if there is no such column. */
static inline const char *fpi_layout_cell(const fpi_layout *layout, const fpi_cells *row,
                                          fpi_column column) {
    return layout->columns >> column & 1 ? fpi_cell(row, layout->places[column]) : "";
}

static inline const char *fpi_table_cell(const fpi_table *table, fpi_column column) {
    return fpi_layout_cell(&table->layout, &table->row, column);
}

#endif
