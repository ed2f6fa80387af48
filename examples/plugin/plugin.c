#include "lsh.h"

static void unload(const fpi_host *host, void *model) {
    host->release(host, model);
}

static const fpi_backend BACKEND = {
    .size = sizeof(fpi_backend),
    .version = 1,
    .name = "mcc-lsh",
    .profile = "default",
    .flags = FPI_BACKEND_FINAL_SCORES,
    .max_segment_prints = MOST_SEGMENT_PRINTS,
    .build_cost = lsh_build_cost,
    .train = lsh_train,
    .load = lsh_load,
    .unload = unload,
    .describe = lsh_describe,
    .build = lsh_build,
    .validate = lsh_validate,
    .prepare = lsh_prepare,
    .search = lsh_search,
    .release_query = lsh_release_query,
};

const fpi_backend *const *fpi_plugin_backends(void) {
    static const fpi_backend *const backends[] = {&BACKEND, NULL};
    return backends;
}
