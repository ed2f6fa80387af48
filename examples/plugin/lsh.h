/*
 * MCC-LSH (Cappelli, Ferrara and Maltoni, 2011): each minutia's cylinder of 312 bits is filed in
 * 32 hash tables, under 24 of those bits. Cylinders that share many buckets are alike.
 */
#ifndef LSH_H
#define LSH_H

#include <fpindex_backend.h>
#include <stdbool.h>
#include <stdio.h>

enum { TABLES, KEY_BITS, LEAST_BITS, EXPONENT, DIRECTION, DISTANCE, SEED, SETTINGS };

enum {
    SIDE = 8,
    LAYERS = 6,
    CODE_BITS = 52 * LAYERS, /* of the 8 by 8 cells, 52 lie within the circle */
    MOST_TABLES = 32,
    MOST_KEY_BITS = 24,
    REACH = 28, /* pixels within which a minutia adds to a cell: three deviations */
    TURN_SHIFT = 5,
    WHOLE_WEIGHT = 1 << 20 /* integers sum alike in any order, and so on any number of threads */
};

typedef struct lsh_model {
    uint32_t settings[SETTINGS];
    int first_bit[SIDE][SIDE];                  /* of each cell's layers; -1 outside the circle */
    float nearness[REACH * REACH + 1];          /* by squared distance */
    float accord[65536 >> TURN_SHIFT][LAYERS];  /* by the turn from one minutia to the other */
    uint32_t key_parts[CODE_BITS][MOST_TABLES]; /* what a set bit adds to each table's key */
    uint32_t weights[MOST_TABLES + 1];          /* by the number of shared buckets */
} lsh_model;

/* A segment's sections. Cylinders are numbered like the minutiae, print after print. */
enum { CYLINDERS, POSTINGS, BUCKETS, SECTIONS };

typedef struct lsh_cylinder {
    uint16_t print, angle;
    int16_t x, y;
} lsh_cylinder;

/* A posting is a sector of the angle above a cylinder's number. They rise within each bucket. */
enum { NUMBER_BITS = 27, SECTOR_BITS = 5, NUMBER_MASK = (1 << NUMBER_BITS) - 1 };

/* Buckets rise by name: the table's number above the key. A last one marks the postings' end. */
typedef struct lsh_bucket {
    uint32_t name, start;
} lsh_bucket;

/* So that prints, cylinders and postings can be numbered in the bits above. */
enum { MOST_SEGMENT_PRINTS = 1 << 16 };

void lsh_shape_cylinders(lsh_model *model);

/* Gives the key for each table, or 0 if it has too few bits. False if the cylinder is not valid. */
bool lsh_hash_cylinder(const lsh_model *model, const fpi_print_view *print, uint32_t centre,
                       uint32_t keys[MOST_TABLES]);

fpi_status lsh_train(const fpi_host *host, const fpi_setting *settings, uint32_t setting_count,
                     const fpi_print_source *sample, fpi_sink *sink, fpi_error *error);
fpi_status lsh_load(const fpi_host *host, fpi_section bytes, void **loaded, fpi_error *error);
void lsh_describe(const void *opaque, char *text, size_t capacity);

size_t lsh_build_cost(const void *model, const fpi_print_view *print);
fpi_status lsh_build(const fpi_host *host, const void *model, const fpi_print_source *prints,
                     fpi_sink *sink, fpi_error *error);
fpi_status lsh_validate(const fpi_host *host, const void *model, const fpi_segment *segment,
                        uint32_t deep, fpi_error *error);

fpi_status lsh_prepare(const fpi_host *host, const void *opaque, const fpi_probe *probe,
                       void **query, fpi_error *error);
fpi_status lsh_search(const fpi_host *host, const void *model, void *query,
                      const fpi_gallery *gallery, uint32_t wanted, const fpi_hit **hits,
                      size_t *hit_count, fpi_error *error);
void lsh_release_query(const fpi_host *host, void *query);

/* A segment's sections as arrays. Their contents are not to be trusted. */
typedef struct lsh_index {
    const lsh_cylinder *cylinders;
    const uint32_t *postings;
    const lsh_bucket *buckets;
    size_t cylinder_count, posting_count, bucket_count; /* without the last bucket */
} lsh_index;

static inline lsh_index lsh_index_of(const fpi_segment *segment) {
    const fpi_section *sections = segment->sections;
    return (lsh_index){(const lsh_cylinder *)sections[CYLINDERS].bytes,
                       (const uint32_t *)sections[POSTINGS].bytes,
                       (const lsh_bucket *)sections[BUCKETS].bytes,
                       sections[CYLINDERS].size / sizeof(lsh_cylinder),
                       sections[POSTINGS].size / sizeof(uint32_t),
                       sections[BUCKETS].size / sizeof(lsh_bucket) - 1};
}

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define TRY(call)                                                                                  \
    do {                                                                                           \
        fpi_status tried = (call);                                                                 \
        if (tried != FPI_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

/* The error may be NULL. */
#define FAIL(error, code, ...)                                                                     \
    ((error) ? (*(error) = (fpi_error){.status = (code)},                                          \
                snprintf((error)->message, sizeof(error)->message, __VA_ARGS__), (code))           \
             : (code))

#endif
