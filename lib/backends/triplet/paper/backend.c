/* Hernández-Palancar and Muñoz-Briseño's triplet index, as published. */
#include "backends/builtin.h"
#include "backends/triplet/paper/blocks.h"
#include "backends/triplet/paper/search.h"

static void unload(const fpi_host *host, void *model) {
    host->release(host, model);
}

const fpi_backend fpi_triplet_paper_backend = {
    .size = sizeof(fpi_backend),
    .version = 1,
    .name = "triplet-hash",
    .profile = "paper",
    .flags = FPI_BACKEND_FINAL_SCORES | FPI_BACKEND_LEARNS,
    .max_segment_prints = 1 << 24,
    .build_cost = fpi_blocks_build_cost,
    .train = fpi_triplet_model_train,
    .load = fpi_triplet_model_load,
    .unload = unload,
    .describe = fpi_triplet_model_describe,
    .build = fpi_blocks_build,
    .validate = fpi_blocks_validate,
    .prepare = fpi_triplet_query_prepare,
    .search = fpi_triplet_query_search,
    .release_query = fpi_triplet_query_release,
};
