#include "backends/builtin.h"

const fpi_backend *const fpi_builtin_backends[] = {
    &fpi_triplet_tuned_backend,
    &fpi_triplet_paper_backend,
    &fpi_mcc_paper_backend,
    &fpi_mcc_tuned_backend,
    NULL,
};
