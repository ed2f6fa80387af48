#include "backends/builtin.h"

const fpi_backend *const fpi_builtin_backends[] = {
    NULL,
};
