#include "backends/mcc/clusters.h"

#include "backends/mcc/cylinder.h"
#include "core/buffer.h"
#include "simd/bits.h"

enum {
    HALF_TILE = FPI_CLUSTER_TILE / 2,
    TILE_VECTORS = FPI_CLUSTER_TILE / VECTOR_BYTES,
    ROWS_PER_SUM = UINT16_MAX / FPI_CENTRE_ONE
};

/* Takes twice the dot product with the set bits in `rows` off a tile's distances. */
VECTOR_INLINE void subtract_rows(const uint8_t *tile, const uint32_t *rows, uint32_t count,
                                 int32_t *distances) {
    /* Byte pairs are added whole; what the high bytes put in is taken out at the end. */
    vu16 pairs[TILE_VECTORS] = {0}, highs[TILE_VECTORS] = {0};
    for (uint32_t i = 0; i < count; i++)
        for (size_t v = 0; v < TILE_VECTORS; v++) {
            vu16 loaded = vu16_load(tile + rows[i] + v * VECTOR_BYTES);
            pairs[v] += loaded;
            highs[v] += loaded >> 8;
        }
    uint16_t sums[FPI_CLUSTER_TILE];
    for (size_t v = 0; v < TILE_VECTORS; v++) {
        vu16_store(sums + v * LANES16, pairs[v] - (highs[v] << 8));
        vu16_store(sums + HALF_TILE + v * LANES16, highs[v]);
    }
    for (int i = 0; i < FPI_CLUSTER_TILE; i++)
        distances[i] -= 2 * FPI_CENTRE_ONE * sums[i];
}

static void find_distances(const fpi_clusters *clusters, const uint32_t *code, int32_t *distances) {
    uint32_t rows[32 * FPI_MOST_CODE_WORDS], count = 0;
    for (uint32_t word = 0; word < clusters->bits / 32; word++)
        for (uint32_t bits = code[word]; bits; bits &= bits - 1)
            rows[count++] = (32 * word + (uint32_t)__builtin_ctz(bits)) * FPI_CLUSTER_TILE;
    for (size_t first = 0; first < clusters->count; first += FPI_CLUSTER_TILE) {
        memcpy(distances + first, clusters->norms + first, FPI_CLUSTER_TILE * sizeof *distances);
        for (uint32_t row = 0; row < count; row += ROWS_PER_SUM)
            subtract_rows(clusters->tiles + first * clusters->bits, rows + row,
                          FPI_MIN(count - row, (uint32_t)ROWS_PER_SUM), distances + first);
    }
}

static uint32_t nearest(const fpi_clusters *clusters, const uint32_t *code) {
    int32_t distances[FPI_MOST_CLUSTERS], least = INT32_MAX, count = (int32_t)clusters->count;
    find_distances(clusters, code, distances);
    for (int32_t i = 0; i < count; i++)
        least = FPI_MIN(least, distances[i]);
    int32_t first = count;
    for (int32_t i = 0; i < count; i++) {
        int32_t tied = distances[i] == least ? i : count;
        first = FPI_MIN(first, tied);
    }
    return (uint32_t)first;
}

static uint64_t approach(const fpi_codes *codes, size_t first, size_t end, const uint32_t *seed,
                         uint32_t *gaps) {
    uint64_t sum = 0;
    for (size_t i = first; i < end; i++) {
        const uint32_t *code = fpi_code_at(codes, i);
        uint32_t gap = 0;
        for (uint32_t word = 0; word < codes->code_words; word++)
            gap += (uint32_t)__builtin_popcount(code[word] ^ seed[word]);
        gaps[i] = FPI_MIN(gaps[i], gap);
        sum += gaps[i];
    }
    return sum;
}

static void weigh(const fpi_clusters *clusters, const int16_t *weights, int32_t *products) {
    for (size_t cluster = 0; cluster < clusters->count; cluster++) {
        const uint8_t *centre = clusters->centres + cluster * clusters->bits;
        int32_t sum = 0;
        for (size_t bit = 0; bit < clusters->bits; bit++)
            sum += (int16_t)centre[bit] * weights[bit];
        products[cluster] = sum;
    }
}

const fpi_cluster_kernels FPI_KERNELS(fpi_cluster) = {find_distances, nearest, approach, weigh};
