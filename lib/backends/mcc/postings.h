/* From prints to sections of postings, sorted by key and then by print. */
#ifndef FPI_MCC_POSTINGS_H
#define FPI_MCC_POSTINGS_H

#include "backends/mcc/model.h"

enum { MCC_LINE_POSTINGS = 512 }; /* in a cache line of a column */

static inline size_t fpi_column_bytes(size_t postings) {
    return (postings + MCC_LINE_POSTINGS - 1) / MCC_LINE_POSTINGS * (MCC_LINE_POSTINGS / 8);
}

/* Section 0 is the directory: where each key's postings start, and where the last key's end. */
static inline const uint32_t *fpi_postings_directory(const fpi_segment *segment) {
    return (const uint32_t *)segment->sections[0].bytes;
}

static inline uint32_t fpi_postings_count(const fpi_segment *segment) {
    return fpi_postings_directory(segment)[segment->sections[0].size / sizeof(uint32_t) - 1];
}

typedef struct fpi_posting_run {
    uint32_t first, end;
} fpi_posting_run;

/* The postings of the keys in [first_key, end_key), in bounds even if the directory is damaged. */
fpi_posting_run fpi_postings_run(const fpi_segment *segment, uint32_t first_key, uint32_t end_key);

/* `count` directions from `first`, which wrap round. */
typedef struct fpi_direction_range {
    uint32_t first, count;
} fpi_direction_range;

/* Those of a profile's `directions` that hold any angle within `most_turn` of `angle`. */
fpi_direction_range fpi_directions_near(uint32_t directions, uint16_t angle, uint32_t most_turn);

/* Gives the model its clusters, from prints spread over the sample. */
fpi_status fpi_postings_cluster(const fpi_host *host, fpi_mcc_model *model,
                                const fpi_print_source *sample, fpi_error *error);

size_t fpi_postings_cost(const void *model, const fpi_print_view *print);
fpi_status fpi_postings_build(const fpi_host *host, const void *model,
                              const fpi_print_source *prints, fpi_sink *sink, fpi_error *error);
fpi_status fpi_postings_validate(const fpi_host *host, const void *model,
                                 const fpi_segment *segment, uint32_t deep, fpi_error *error);

#define FPI_MCC_SHARED_ENTRIES                                                                     \
    .size = sizeof(fpi_backend), .version = 1, .name = "mcc-cluster",                              \
    .build_cost = fpi_postings_cost, .unload = fpi_mcc_unload, .describe = fpi_mcc_describe,       \
    .build = fpi_postings_build, .validate = fpi_postings_validate

#endif
