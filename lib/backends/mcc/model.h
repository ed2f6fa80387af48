/* What the two profiles of mcc-cluster share: a profile says how to encode, and the rest follows.
 */
#ifndef FPI_MCC_MODEL_H
#define FPI_MCC_MODEL_H

#include "backends/mcc/clusters.h"
#include "backends/mcc/scene.h"
#include "backends/settings.h"

/* Every profile's settings begin with these. */
enum { MCC_CLUSTERS, MCC_SEED, MCC_MINUTIAE, MCC_SHARED_SETTINGS, MCC_MOST_SETTINGS = 8 };

typedef struct fpi_mcc_profile fpi_mcc_profile;

typedef struct fpi_mcc_model {
    const fpi_mcc_profile *profile;
    uint32_t settings[MCC_MOST_SETTINGS];
    fpi_clusters *clusters;
    void *tables; /* the profile's own */
} fpi_mcc_model;

/*
 * Section 1: `bytes` of each record from `offset`, in blocks of `block` postings. A block holds
 * the first `element` bytes (2 or 4) of each of its postings, then the next, and so on.
 */
typedef struct fpi_blocked_part {
    uint32_t offset, bytes, element, block;
} fpi_blocked_part;

/* Section 2, if there are any `words` of 64 bits: a column for each bit, a bit for each posting. */
typedef struct fpi_sliced_part {
    uint32_t offset, words;
} fpi_sliced_part;

struct fpi_mcc_profile {
    const fpi_setting_rule *rules;
    size_t table_bytes;
    void (*make_tables)(const uint32_t *settings, void *tables);

    /* Writes at most one record per minutia and returns how many. `scene` is working memory. */
    uint32_t (*encode)(const fpi_mcc_model *model, uint32_t simd_level, const fpi_print_view *print,
                       uint32_t number, fpi_scene *scene, void *records);
    uint32_t record_bytes;
    uint32_t code_words; /* a record begins with the code that is clustered */
    uint32_t dissolve;   /* see fpi_kmeans_plan */
    /* If not NULL, makes up codes for a sample that is too small to learn from. */
    void (*invent)(const fpi_mcc_model *model, uint64_t *random, uint32_t *code);

    /* A posting's key is its cluster times `directions`, plus its angle in so many steps. */
    uint32_t directions;
    uint16_t (*angle_of)(const void *record);
    fpi_blocked_part blocked;
    fpi_sliced_part sliced;
    uint32_t (*print_of)(const fpi_segment *segment, uint32_t posting);
};

fpi_status fpi_mcc_train(const fpi_host *host, const fpi_mcc_profile *profile,
                         const fpi_setting *settings, uint32_t setting_count,
                         const fpi_print_source *sample, fpi_sink *sink, fpi_error *error);
fpi_status fpi_mcc_load(const fpi_host *host, const fpi_mcc_profile *profile, fpi_section bytes,
                        void **loaded, fpi_error *error);
void fpi_mcc_unload(const fpi_host *host, void *opaque);
void fpi_mcc_describe(const void *opaque, char *text, size_t capacity);

#endif
