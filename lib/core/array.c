#include "core/array.h"

#include "core/error.h"

fpi_status fpi_array_create(fpi_context *context, uint32_t type, size_t rows, size_t columns,
                            fpi_array **array, fpi_error *error) {
    size_t row_size = columns * (type == FPI_CELL_UINT8 ? 1 : type == FPI_CELL_UINT64 ? 8 : 4);
    if (rows > SIZE_MAX / 4 / row_size)
        return fpi_fail(error, FPI_ERROR_MEMORY, "no memory holds %zu rows", rows);
    *array = fpi_shared_create(context, sizeof **array + rows * row_size, error);
    if (!*array)
        return FPI_ERROR_MEMORY;
    (*array)->type = type;
    (*array)->rows = rows;
    (*array)->columns = columns;
    return FPI_OK;
}

const void *fpi_array_cells(const fpi_array *array, uint32_t *type, size_t *rows, size_t *columns) {
    if (type)
        *type = array ? array->type : 0;
    if (rows)
        *rows = array ? array->rows : 0;
    if (columns)
        *columns = array ? array->columns : 0;
    return array ? array->cells : NULL;
}

void fpi_array_release(fpi_array *array) {
    fpi_shared_release(array);
}
