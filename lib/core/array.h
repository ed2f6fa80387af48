#ifndef FPI_CORE_ARRAY_H
#define FPI_CORE_ARRAY_H

#include "core/shared.h"

/* Its maker fills the cells, and may lower `rows`, before anyone else sees it. */
struct fpi_array {
    fpi_shared shared;
    uint32_t type;
    size_t rows, columns;
    uint64_t cells[];
};

/* All cells are 0. */
fpi_status fpi_array_create(fpi_context *context, uint32_t type, size_t rows, size_t columns,
                            fpi_array **array, fpi_error *error);

#endif
