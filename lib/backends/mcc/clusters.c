#include "backends/mcc/clusters.h"

#include "core/buffer.h"
#include "core/error.h"

#include <string.h>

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

static size_t size_of_settings(const fpi_setting_rule *rules) {
    size_t count = 0;
    while (rules[count].name)
        count++;
    return count * sizeof(uint32_t);
}

fpi_status fpi_clusters_save(const fpi_clusters *clusters, const fpi_setting_rule *rules,
                             const uint32_t *settings, fpi_sink *sink, fpi_error *error) {
    FPI_TRY(sink->write(sink, settings, size_of_settings(rules), error));
    FPI_TRY(sink->write(sink, &clusters->count, sizeof clusters->count, error));
    FPI_TRY(sink->write(sink, clusters->members, clusters->count * sizeof(uint32_t), error));
    return sink->write(sink, clusters->centres, (size_t)clusters->count * clusters->bits, error);
}

fpi_status fpi_clusters_load(const fpi_host *host, fpi_section model, const fpi_setting_rule *rules,
                             uint32_t *settings, uint32_t bits, fpi_clusters **clusters,
                             fpi_error *error) {
    uint32_t count = 0;
    size_t setting_bytes = size_of_settings(rules), head = setting_bytes + sizeof count;
    if (model.size >= head)
        memcpy(&count, model.bytes + setting_bytes, sizeof count);
    size_t member_bytes = count * sizeof(uint32_t), centre_bytes = (size_t)count * bits;
    if (count == 0 || count > FPI_MOST_CLUSTERS || model.size != head + member_bytes + centre_bytes)
        return fpi_fail(error, FPI_ERROR_DAMAGED,
                        "the mcc-cluster model of %zu bytes does not hold its %u clusters",
                        (size_t)model.size, count);
    memcpy(settings, model.bytes, setting_bytes);
    if (!fpi_settings_valid(rules, settings))
        return fpi_fail(error, FPI_ERROR_DAMAGED,
                        "the mcc-cluster model has a setting out of range");
    *clusters = fpi_clusters_create(host, count, bits, error);
    if (!*clusters)
        return FPI_ERROR_MEMORY;
    memcpy((*clusters)->members, model.bytes + head, member_bytes);
    memcpy((*clusters)->centres, model.bytes + head + member_bytes, centre_bytes);
    fpi_clusters_arrange(*clusters);
    return FPI_OK;
}
