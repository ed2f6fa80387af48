#include "backends/mcc/clusters.h"

#include "core/buffer.h"

enum { HALF_TILE = FPI_CLUSTER_TILE / 2, HEAD_BYTES = 64 };

static size_t whole_tiles(uint32_t count) {
    return ((size_t)count + FPI_CLUSTER_TILE - 1) / FPI_CLUSTER_TILE * FPI_CLUSTER_TILE;
}

fpi_clusters *fpi_clusters_create(const fpi_host *host, uint32_t count, uint32_t bits,
                                  fpi_error *error) {
    size_t room = whole_tiles(count);
    uint8_t *block = fpi_host_zeroed(host, HEAD_BYTES + room * 2 * (sizeof(int32_t) + bits), error);
    if (!block)
        return NULL;
    fpi_clusters *clusters = (fpi_clusters *)block;
    clusters->count = count;
    clusters->bits = bits;
    clusters->members = (uint32_t *)(block + HEAD_BYTES);
    clusters->norms = (int32_t *)(clusters->members + room);
    clusters->centres = (uint8_t *)(clusters->norms + room);
    clusters->tiles = clusters->centres + room * bits;
    return clusters;
}

void fpi_clusters_arrange(fpi_clusters *clusters) {
    size_t bits = clusters->bits;
    for (size_t cluster = 0; cluster < clusters->count; cluster++) {
        size_t within = cluster % FPI_CLUSTER_TILE;
        uint8_t *column = clusters->tiles + (cluster - within) * bits + within % HALF_TILE * 2 +
                          within / HALF_TILE;
        const uint8_t *centre = clusters->centres + cluster * bits;
        int32_t norm = 0;
        for (size_t bit = 0; bit < bits; bit++) {
            column[bit * FPI_CLUSTER_TILE] = centre[bit];
            norm += centre[bit] * centre[bit];
        }
        clusters->norms[cluster] = norm;
    }
}
