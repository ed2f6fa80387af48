#include "search/findings.h"

#include "core/sort.h"

#include <math.h>

/* An item for each candidate, and then room to sort those or to copy the candidates. */
static fpi_keyed *make_room(const fpi_host *host, fpi_buffer *room, size_t count,
                            fpi_error *error) {
    size_t each = sizeof(fpi_keyed) + FPI_MAX(sizeof(fpi_keyed), sizeof(fpi_candidate));
    return fpi_buffer_reserve(host, room, count * each, error) == FPI_OK ? room->data : NULL;
}

/* Keeps the candidates whose places are the first `count` values of `order`, in that order. */
static void rearrange(fpi_findings *findings, fpi_keyed *order, size_t count) {
    fpi_candidate *ranked = (fpi_candidate *)(order + count);
    for (size_t i = 0; i < count; i++)
        ranked[i] = findings->candidates[order[i].value];
    memcpy(findings->candidates, ranked, count * sizeof *ranked);
    findings->count = count;
}

fpi_status fpi_findings_rank(const fpi_host *host, fpi_buffer *room, const fpi_snapshot *snapshot,
                             fpi_findings *findings, fpi_error *error) {
    fpi_keyed *order = make_room(host, room, findings->count, error);
    if (!order)
        return FPI_ERROR_MEMORY;
    size_t count = 0;
    for (size_t i = 0; i < findings->count; i++)
        if (findings->candidates[i].score > -INFINITY)
            order[count++] =
                (fpi_keyed){fpi_snapshot_id(snapshot, findings->candidates[i].slot), i};
    fpi_sort(order, order + count, count);
    for (size_t i = 0; i < count; i++)
        order[i].key = fpi_best_first(findings->candidates[order[i].value].score);
    fpi_sort(order, order + count, count);
    rearrange(findings, order, count);
    return FPI_OK;
}

fpi_status fpi_findings_fold(const fpi_host *host, fpi_buffer *room, fpi_findings *findings,
                             fpi_error *error) {
    fpi_keyed *order = make_room(host, room, findings->count, error);
    if (!order)
        return FPI_ERROR_MEMORY;
    const fpi_candidate *candidates = findings->candidates;
    for (size_t i = 0; i < findings->count; i++)
        order[i] = (fpi_keyed){candidates[i].slot, i};
    fpi_sort(order, order + findings->count, findings->count);
    size_t count = 0;
    for (size_t i = 0; i < findings->count; i++) {
        if (!count || order[i].key != order[count - 1].key)
            order[count++] = order[i];
        else if (candidates[order[i].value].score > candidates[order[count - 1].value].score)
            order[count - 1] = order[i];
    }
    rearrange(findings, order, count);
    return FPI_OK;
}
