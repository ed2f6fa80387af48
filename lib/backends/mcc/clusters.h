/* Cluster centres of binary codes, in integers so that training is the same everywhere. */
#ifndef FPI_MCC_CLUSTERS_H
#define FPI_MCC_CLUSTERS_H

#include "simd/level.h"

enum {
    FPI_MOST_CLUSTERS = 4096,
    FPI_CENTRE_ONE = 255, /* a centre's coordinate if all its members have the bit */
    FPI_CLUSTER_TILE = 128
};

/* Records that begin with a code. */
typedef struct fpi_codes {
    uint8_t *records;
    size_t count, record_bytes;
    uint32_t code_words;
} fpi_codes;

static inline const uint32_t *fpi_code_at(const fpi_codes *codes, size_t number) {
    return (const uint32_t *)(codes->records + number * codes->record_bytes);
}

/* One block, for the host to release. */
typedef struct fpi_clusters {
    uint32_t count, bits;
    uint32_t *members; /* in the sample */
    int32_t *norms;    /* squared */
    uint8_t *centres;  /* [cluster][bit] */
    /* [tile][bit][FPI_CLUSTER_TILE]; bytes 2i and 2i + 1 are the tile's clusters i and 64 + i. */
    uint8_t *tiles;
} fpi_clusters;

/* With every centre at 0. */
fpi_clusters *fpi_clusters_create(const fpi_host *host, uint32_t count, uint32_t bits,
                                  fpi_error *error);

/* Brings the norms and the tiles up to date with the centres. */
void fpi_clusters_arrange(fpi_clusters *clusters);

typedef struct fpi_kmeans_plan {
    uint32_t clusters, seed, rounds;
    uint32_t dissolve; /* drops clusters of more than so many times the mean size; 0 drops none */
} fpi_kmeans_plan;

/* k-means++. It finds at least one cluster, and fewer than planned if the codes are too few. */
fpi_status fpi_kmeans(const fpi_host *host, const fpi_codes *codes, fpi_kmeans_plan plan,
                      fpi_clusters **clusters, fpi_error *error);

typedef struct fpi_cluster_kernels {
    /* Squared distances to the centres, less the code's own norm. It fills whole tiles. */
    void (*distances)(const fpi_clusters *clusters, const uint32_t *code, int32_t *distances);
    /* The lowest of those that tie. */
    uint32_t (*nearest)(const fpi_clusters *clusters, const uint32_t *code);
    /* Lowers each of `gaps[first..end)` to its code's distance from `seed`; returns their sum. */
    uint64_t (*approach)(const fpi_codes *codes, size_t first, size_t end, const uint32_t *seed,
                         uint32_t *gaps);
    /* Each centre's dot product with `weights`, one for each bit. */
    void (*weigh)(const fpi_clusters *clusters, const int16_t *weights, int32_t *products);
} fpi_cluster_kernels;

FPI_DECLARE_KERNELS(fpi_cluster);

#endif
