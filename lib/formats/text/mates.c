/* fpi_mates_load: a table of queries and their true mates. */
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

static fpi_status take_pair(void *pairs, const fpi_table *table, fpi_error *error) {
    uint64_t pair[2];
    for (fpi_column column = FPI_COLUMN_QUERY; column <= FPI_COLUMN_MATE; column++)
        FPI_TRY(fpi_column_whole(column, fpi_table_cell(table, column),
                                 &pair[column - FPI_COLUMN_QUERY], error));
    return fpi_buffer_append(table->lines.stream->host, pairs, pair, sizeof pair, error);
}

fpi_status fpi_mates_load(fpi_context *context, const char *path, fpi_array **mates,
                          fpi_error *error) {
    FPI_REQUIRE(mates, error);
    *mates = NULL;
    FPI_REQUIRE(context, error);
    FPI_REQUIRE(path, error);
    fpi_hosting hosting;
    fpi_hosting_init(&hosting, context, NULL, NULL);
    fpi_buffer pairs = {0};
    fpi_status status = fpi_table_load(&hosting.host, path, &MATES, take_pair, &pairs, error);
    if (status == FPI_OK && pairs.size == 0)
        status = fpi_fail(error, FPI_ERROR_FORMAT,
                          "%s lists no mates: it needs the columns query and id", path);
    if (status == FPI_OK)
        status = fpi_array_create(context, FPI_CELL_UINT64, pairs.size / sizeof(uint64_t[2]), 2,
                                  mates, error);
    if (status == FPI_OK)
        memcpy((*mates)->cells, pairs.data, pairs.size);
    fpi_buffer_release(&hosting.host, &pairs);
    return status;
}
