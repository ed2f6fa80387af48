/* From prints to sections of postings sorted by key, for either profile. */
#ifndef FPI_MCC_POSTINGS_H
#define FPI_MCC_POSTINGS_H

#include "backends/mcc/clusters.h"
#include "backends/mcc/cylinder.h"

/*
 * One section: `bytes` of each record from `offset`, in blocks of `block` postings. A block holds
 * the first `element` bytes (1, 4 or 8) of each of its postings, then the next, and so on.
 */
typedef struct fpi_posting_part {
    uint32_t offset, bytes, element, block;
} fpi_posting_part;

typedef struct fpi_posting_format {
    uint32_t record_bytes, code_words;
    uint32_t part_count;
    fpi_posting_part parts[2];
    /* Writes at most one record per minutia and returns how many. `scene` is working memory. */
    uint32_t (*encode)(const void *model, uint32_t simd_level, const fpi_print_view *print,
                       uint32_t number, fpi_scene *scene, void *records);
    uint32_t (*key)(const void *model, uint32_t simd_level, const void *record);
    uint32_t (*key_count)(const void *model);
    uint32_t (*print_of)(const fpi_segment *segment, uint32_t posting);
} fpi_posting_format;

/* Section 0 is the directory: where each key's postings start, and where the last key's end. */
static inline const uint32_t *fpi_postings_directory(const fpi_segment *segment) {
    return (const uint32_t *)segment->sections[0].bytes;
}

typedef struct fpi_posting_run {
    uint32_t first, end;
} fpi_posting_run;

/* The postings of the keys in [first_key, end_key), in bounds even if the directory is damaged. */
fpi_posting_run fpi_postings_run(const fpi_segment *segment, uint32_t first_key, uint32_t end_key);

/* Clusters the codes of up to about `minutiae` minutiae, from prints spread over the sample. */
fpi_status fpi_postings_train(const fpi_host *host, const fpi_posting_format *format,
                              const void *model, const fpi_print_source *sample, size_t minutiae,
                              fpi_kmeans_plan plan, fpi_clusters **clusters, fpi_error *error);

size_t fpi_postings_cost(const fpi_posting_format *format, const fpi_print_view *print);

/* Postings of one key keep the order of their prints. */
fpi_status fpi_postings_build(const fpi_host *host, const fpi_posting_format *format,
                              const void *model, const fpi_print_source *prints, fpi_sink *sink,
                              fpi_error *error);

fpi_status fpi_postings_validate(const fpi_posting_format *format, const void *model,
                                 const fpi_segment *segment, uint32_t deep, fpi_error *error);

#endif
