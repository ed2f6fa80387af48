/* Tables of whole numbers: lists of ids, and of queries with their true mates. */
#include "core/array.h"
#include "core/error.h"
#include "core/host.h"
#include "formats/text/table.h"

#include <string.h>

static bool has_both(uint32_t columns) {
    return columns == FPI_COLUMN_RANGE(QUERY, MATE);
}

static const fpi_table_kind MATES = {
    .columns = FPI_COLUMN_RANGE(QUERY, MATE),
    .suffice = has_both,
    .least_bare = 2,
    .most_bare = 2,
    .first_bare = FPI_COLUMN_QUERY,
    .expected = "neither a header that names the columns query and id, nor two whole numbers",
};

static bool has_id(uint32_t columns) {
    return columns & FPI_COLUMN(ID);
}

/* The other columns are not read, but tell a header between blanks from a title. */
static const fpi_table_kind IDS = {
    .columns = FPI_COLUMN_RANGE(ID, IMPRESSION) | FPI_COLUMN_RANGE(LABEL, TAGS),
    .suffice = has_id,
    .least_bare = 1,
    .most_bare = 1,
    .first_bare = FPI_COLUMN_ID,
    .expected = "neither a header that names the column id, nor one whole number",
};

static fpi_status take_number(fpi_buffer *numbers, const fpi_table *table, fpi_column column,
                              fpi_error *error) {
    uint64_t number;
    FPI_TRY(fpi_column_whole(column, fpi_table_cell(table, column), &number, error));
    return fpi_buffer_append(table->lines.stream->host, numbers, &number, sizeof number, error);
}

static fpi_status take_pair(void *numbers, const fpi_table *table, fpi_error *error) {
    FPI_TRY(fpi_table_check_row(table, error));
    FPI_TRY(take_number(numbers, table, FPI_COLUMN_QUERY, error));
    return take_number(numbers, table, FPI_COLUMN_MATE, error);
}

static fpi_status take_id(void *numbers, const fpi_table *table, fpi_error *error) {
    const fpi_layout *layout = &table->layout;
    /* Spaces in a label, as in a listing for the terminal, cannot shift the first column. */
    if (layout->separator != FPI_BLANKS || layout->bare || layout->places[FPI_COLUMN_ID] > 0)
        FPI_TRY(fpi_table_check_row(table, error));
    const char *cell = fpi_table_cell(table, FPI_COLUMN_ID);
    if (layout->bare && strchr(cell, ','))
        return fpi_fail(error, FPI_ERROR_FORMAT,
                        "\"%s\" is no id; put one whole number on each line, or name a column id",
                        fpi_excerpt_of(cell).text);
    return take_number(numbers, table, FPI_COLUMN_ID, error);
}

static fpi_status load(fpi_context *context, const char *path, const fpi_table_kind *kind,
                       fpi_row_fn take, fpi_array **array, fpi_error *error) {
    *array = NULL;
    FPI_REQUIRE(context, error);
    FPI_REQUIRE(path, error);
    fpi_hosting hosting;
    fpi_hosting_init(&hosting, context, NULL, NULL);
    fpi_buffer numbers = {0};
    fpi_status status = fpi_table_load(&hosting.host, path, kind, take, &numbers, error);
    size_t columns = kind->most_bare, rows = numbers.size / sizeof(uint64_t) / columns;
    if (status == FPI_OK && rows == 0)
        status = fpi_fail(error, FPI_ERROR_FORMAT, "%s lists no %s", path,
                          kind == &MATES ? "mates: it needs the columns query and id" : "id");
    if (status == FPI_OK)
        status = fpi_array_create(context, FPI_CELL_UINT64, rows, columns, array, error);
    if (status == FPI_OK)
        memcpy((*array)->cells, numbers.data, numbers.size);
    fpi_buffer_release(&hosting.host, &numbers);
    return status;
}

fpi_status fpi_mates_load(fpi_context *context, const char *path, fpi_array **mates,
                          fpi_error *error) {
    FPI_REQUIRE(mates, error);
    return load(context, path, &MATES, take_pair, mates, error);
}

fpi_status fpi_ids_load(fpi_context *context, const char *path, fpi_array **ids, fpi_error *error) {
    FPI_REQUIRE(ids, error);
    return load(context, path, &IDS, take_id, ids, error);
}
