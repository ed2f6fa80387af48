#include "search/cascade.h"

#include "core/error.h"
#include "core/fetch.h"
#include "core/sort.h"
#include "core/tasks.h"
#include "index/centroids.h"
#include "match/tables.h"

enum { FOLLOWS_PER_TASK = 8 * FPI_MOST_GROWTHS };

struct fpi_cascade {
    fpi_standing_query query;
    fpi_lookup lookup;
    bool stencil_ready;
    fpi_comparer_scratch *scratch;

    fpi_centroids *centroids; /* those that `backend_query` belongs to */
    void *backend_query;
    bool backend_ready;
    atomic_bool cold; /* as the latest step of checks found the cache */

    const fpi_snapshot *snapshot;
    fpi_shortlist list;
    fpi_buffer scores, keys, survivors;
};

static bool same_lookup(fpi_lookup a, fpi_lookup b) {
    return a.probe_number == b.probe_number && a.mirrored == b.mirrored &&
           a.seeks_latents == b.seeks_latents && a.rotation == b.rotation && a.effort == b.effort;
}

fpi_status fpi_cascade_prepare(const fpi_host *host, fpi_cascade **kept, fpi_lookup lookup,
                               fpi_comparer_scratch *scratch, fpi_error *error) {
    if (!*kept)
        *kept = fpi_host_zeroed(host, sizeof **kept, error);
    fpi_cascade *cascade = *kept;
    if (!cascade)
        return FPI_ERROR_MEMORY;
    if (same_lookup(cascade->lookup, lookup))
        return FPI_OK;
    cascade->lookup = lookup;
    cascade->scratch = scratch;
    cascade->stencil_ready = cascade->backend_ready = false;
    fpi_standing_query_prepare(&cascade->query, lookup.probe, lookup.mirrored, lookup.rotation,
                               host->simd_level, &scratch->verifying);
    cascade->query.probe.effort = FPI_MIN(lookup.effort, FPI_EFFORT_THOROUGH);
    cascade->query.probe.seeks_latents = lookup.seeks_latents;
    return FPI_OK;
}

static void forget_backend(const fpi_host *host, fpi_cascade *cascade) {
    if (cascade->backend_query)
        fpi_centroids_table(cascade->centroids)->release_query(host, cascade->backend_query);
    fpi_centroids_release(cascade->centroids);
    cascade->centroids = NULL;
    cascade->backend_query = NULL;
    cascade->backend_ready = false;
}

void fpi_cascade_release(const fpi_host *host, fpi_cascade *cascade) {
    if (!cascade)
        return;
    forget_backend(host, cascade);
    fpi_buffer_release(host, &cascade->scores);
    fpi_buffer_release(host, &cascade->keys);
    fpi_buffer_release(host, &cascade->survivors);
    host->release(host, cascade);
}

static fpi_status prepare_backend(const fpi_host *host, fpi_cascade *cascade,
                                  fpi_centroids *centroids, fpi_error *error) {
    if (!cascade->centroids || !fpi_centroids_equal(cascade->centroids, centroids)) {
        forget_backend(host, cascade);
        cascade->centroids = fpi_centroids_retain(centroids);
    }
    if (!cascade->backend_ready)
        FPI_TRY(fpi_centroids_table(centroids)->prepare(
            host, fpi_centroids_model(cascade->centroids), &cascade->query.probe,
            &cascade->backend_query, error));
    cascade->backend_ready = true;
    return FPI_OK;
}

fpi_status fpi_cascade_vote(const fpi_host *host, fpi_cascade *cascade,
                            const fpi_selection *selection, uint32_t wanted, fpi_shortlist *list,
                            fpi_error *error) {
    const fpi_snapshot *snapshot = selection->snapshot;
    FPI_TRY(prepare_backend(host, cascade, fpi_snapshot_centroids(snapshot), error));
    fpi_gallery gallery = *fpi_snapshot_gallery(snapshot);
    gallery.eligible = selection->slots;
    gallery.eligible_count = selection->count;
    for (uint32_t slot = gallery.slot_count; slot < fpi_snapshot_slot_count(snapshot); slot++)
        gallery.eligible_count -= fpi_selection_has(selection, slot);
    *list = (fpi_shortlist){0};
    if (!gallery.eligible_count)
        return FPI_OK;
    fpi_status status =
        fpi_centroids_table(cascade->centroids)
            ->search(host, fpi_centroids_model(cascade->centroids), cascade->backend_query,
                     &gallery, wanted, &list->hits, &list->count, error);
    if (status == FPI_ERROR_DAMAGED)
        fpi_error_prefix(error, "%s", fpi_snapshot_name(snapshot));
    return status;
}

static size_t find_sketches(const fpi_cascade *cascade, size_t first, size_t most,
                            const fpi_sketch **sketches) {
    size_t count = FPI_MIN(cascade->list.count - first, most);
    const fpi_gallery *tables = fpi_snapshot_verifier_gallery(cascade->snapshot);
    uint32_t segment = 0;
    for (size_t i = 0; i < count; i++)
        sketches[i] = fpi_sketch_at(tables, cascade->list.hits[first + i].slot, &segment);
    return count;
}

static fpi_status check_step(void *argument, size_t task, uint32_t worker, fpi_error *error) {
    (void)worker, (void)error;
    fpi_cascade *cascade = argument;
    const fpi_sketch *sketches[FPI_MOST_CHECKS];
    size_t first = task * FPI_MOST_CHECKS;
    size_t count = find_sketches(cascade, first, FPI_MOST_CHECKS, sketches);
    long reads = fpi_disk_reads();
    for (size_t i = 0, fetched = cascade->cold ? count : 0; i < fetched; i++)
        fpi_fetch(sketches[i], sizeof(fpi_sketch));
    fpi_verifier_check(&cascade->query.verifier, sketches, cascade->list.hits + first, count,
                       (float *)cascade->scores.data + first);
    cascade->cold = fpi_cache_is_cold(&reads);
    return FPI_OK;
}

static fpi_status follow_step(void *argument, size_t task, uint32_t worker, fpi_error *error) {
    (void)error;
    fpi_cascade *cascade = argument;
    const fpi_sketch *sketches[FOLLOWS_PER_TASK];
    size_t first = task * FOLLOWS_PER_TASK;
    size_t count = find_sketches(cascade, first, FOLLOWS_PER_TASK, sketches);
    fpi_verifier_follow(&cascade->query.verifier, sketches, cascade->list.hits + first, count,
                        &cascade->scratch[worker].verifying, (float *)cascade->scores.data + first);
    return FPI_OK;
}

static uint64_t id_at(const fpi_cascade *cascade, size_t place) {
    return fpi_snapshot_id(cascade->snapshot, cascade->list.hits[place].slot);
}

/*
 * Ties at the cut are kept, so that the order of the prints never matters. Of thousands of copies
 * of one print, the `wanted` lowest ids are enough: the answer would list those first.
 */
static fpi_status keep_best(const fpi_host *host, fpi_cascade *cascade, size_t wanted,
                            fpi_error *error) {
    const float *scores = cascade->scores.data;
    fpi_shortlist list = cascade->list;
    FPI_TRY(fpi_buffer_reserve(host, &cascade->keys, list.count * sizeof(uint64_t), error));
    uint64_t *keys = cascade->keys.data;
    for (size_t i = 0; i < list.count; i++)
        keys[i] = fpi_best_first(scores[i]);
    uint64_t last = fpi_cutoff(keys, list.count, wanted);
    size_t ties = 0, kept = 0;
    for (size_t i = 0; i < list.count; i++)
        if (fpi_best_first(scores[i]) == last)
            keys[ties++] = id_at(cascade, i);
    uint64_t last_id = fpi_cutoff(keys, ties, wanted);
    if (list.hits != cascade->survivors.data)
        FPI_TRY(fpi_buffer_reserve(host, &cascade->survivors, list.count * sizeof(fpi_hit), error));
    fpi_hit *survivors = cascade->survivors.data;
    for (size_t i = 0; i < list.count; i++) {
        uint64_t key = fpi_best_first(scores[i]);
        if (key > last || (key == last && id_at(cascade, i) > last_id))
            continue;
        survivors[kept] = list.hits[i];
        survivors[kept++].score = scores[i];
    }
    cascade->list = (fpi_shortlist){survivors, kept};
    return FPI_OK;
}

static fpi_status run_stage(const fpi_host *host, fpi_cascade *cascade, fpi_step_fn step,
                            size_t per_step, size_t wanted, fpi_error *error) {
    size_t count = cascade->list.count;
    FPI_TRY(fpi_buffer_reserve(host, &cascade->scores, count * sizeof(float), error));
    FPI_TRY(fpi_run_steps(host, (count + per_step - 1) / per_step, step, cascade, (fpi_span){0},
                          error));
    return keep_best(host, cascade, wanted, error);
}

fpi_status fpi_cascade_check(const fpi_host *host, fpi_cascade *cascade,
                             const fpi_snapshot *snapshot, fpi_search_plan plan,
                             fpi_shortlist *list, size_t *followed, fpi_error *error) {
    cascade->snapshot = snapshot;
    cascade->list = *list;
    if (!cascade->stencil_ready)
        fpi_verifier_prepare_checks(&cascade->query.verifier, cascade->lookup.seeks_latents);
    cascade->stencil_ready = true;
    FPI_TRY(run_stage(host, cascade, check_step, FPI_MOST_CHECKS, plan.followed, error));
    *followed = cascade->list.count;
    FPI_TRY(run_stage(host, cascade, follow_step, FOLLOWS_PER_TASK, plan.compared, error));
    *list = cascade->list;
    return FPI_OK;
}

bool fpi_cascade_is_cold(const fpi_cascade *cascade) {
    return cascade && cascade->cold;
}
