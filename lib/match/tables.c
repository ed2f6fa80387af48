#include "match/tables.h"

static size_t build_cost(const void *model, const fpi_print_view *print) {
    (void)model, (void)print;
    return 0;
}

static fpi_status build(const fpi_host *host, const void *model, const fpi_print_source *prints,
                        fpi_sink *sink, fpi_error *error) {
    (void)host, (void)model, (void)prints, (void)sink, (void)error;
    return FPI_OK;
}

static fpi_status validate(const fpi_host *host, const void *model, const fpi_segment *segment,
                           uint32_t deep, fpi_error *error) {
    (void)host, (void)model, (void)segment, (void)deep, (void)error;
    return FPI_OK;
}

const fpi_backend fpi_verifier_tables = {
    .size = sizeof(fpi_backend),
    .version = 1,
    .name = "verifier",
    .profile = "default",
    .max_segment_prints = UINT32_MAX,
    .build_cost = build_cost,
    .build = build,
    .validate = validate,
};
