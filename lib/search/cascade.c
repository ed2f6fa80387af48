#include "search/cascade.h"

#include "core/error.h"
#include "core/gallery.h"
#include "core/sort.h"
#include "match/tables.h"
#include "match/verifier.h"

#include <float.h>

enum { FOLLOWS_PER_TASK = 64, COMPARISONS_PER_TASK = 4 };

struct fpi_cascade {
    fpi_verifier verifier;
    bool checks_ready;
    fpi_verifier_scratch *scratch; /* one for each worker */
    fpi_buffer scores, keys, survivors;

    const fpi_snapshot *snapshot;
    const fpi_hit *hits;
    size_t count;
    fpi_failure failure;
};

fpi_status fpi_cascade_prepare(const fpi_host *host, fpi_cascade **kept, const fpi_probe *probe,
                               fpi_error *error) {
    if (!*kept)
        *kept = fpi_host_zeroed(host, sizeof **kept, error);
    fpi_cascade *cascade = *kept;
    if (cascade && !cascade->scratch)
        cascade->scratch = fpi_host_zeroed(host, host->workers * sizeof *cascade->scratch, error);
    if (!cascade || !cascade->scratch)
        return FPI_ERROR_MEMORY;
    fpi_verifier_prepare(&cascade->verifier, probe, host->simd_level, cascade->scratch);
    cascade->checks_ready = false;
    if (cascade->verifier.marks.count < 3)
        return fpi_fail(error, FPI_ERROR_UNSEARCHABLE,
                        "the query cannot be searched: fewer than 3 of its minutiae lie within %d "
                        "pixels of their middle; is its resolution right?",
                        FPI_MARK_REACH);
    return FPI_OK;
}

void fpi_cascade_release(const fpi_host *host, fpi_cascade *cascade) {
    if (!cascade)
        return;
    fpi_buffer_release(host, &cascade->scores);
    fpi_buffer_release(host, &cascade->keys);
    fpi_buffer_release(host, &cascade->survivors);
    host->release(host, cascade->scratch);
    host->release(host, cascade);
}

static size_t find_sketches(const fpi_cascade *cascade, size_t first, size_t most,
                            const fpi_sketch **sketches) {
    const fpi_gallery *tables = fpi_snapshot_verifier_gallery(cascade->snapshot);
    size_t count = FPI_MIN(cascade->count - first, most);
    uint32_t segment = 0;
    for (size_t i = 0; i < count; i++)
        sketches[i] = fpi_sketch_at(tables, cascade->hits[first + i].slot, &segment);
    return count;
}

static void check_task(void *argument, size_t task, uint32_t worker) {
    (void)worker;
    fpi_cascade *cascade = argument;
    const fpi_sketch *sketches[FPI_MOST_CHECKS];
    size_t first = task * FPI_MOST_CHECKS;
    size_t count = find_sketches(cascade, first, FPI_MOST_CHECKS, sketches);
    fpi_verifier_check(&cascade->verifier, sketches, cascade->hits + first, count,
                       (float *)cascade->scores.data + first);
}

static void follow_task(void *argument, size_t task, uint32_t worker) {
    fpi_cascade *cascade = argument;
    const fpi_sketch *sketches[FOLLOWS_PER_TASK];
    size_t first = task * FOLLOWS_PER_TASK;
    size_t count = find_sketches(cascade, first, FOLLOWS_PER_TASK, sketches);
    float *scores = (float *)cascade->scores.data + first;
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count)
            fpi_sketch_prefetch(sketches[i + 1]);
        scores[i] = fpi_verifier_follow(&cascade->verifier, sketches[i], &cascade->hits[first + i],
                                        &cascade->scratch[worker]);
    }
}

static void compare_task(void *argument, size_t task, uint32_t worker) {
    fpi_cascade *cascade = argument;
    size_t first = task * COMPARISONS_PER_TASK;
    float *scores = cascade->scores.data;
    for (size_t i = first; i < FPI_MIN(first + COMPARISONS_PER_TASK, cascade->count); i++) {
        fpi_print_view print;
        fpi_error error;
        if (fpi_snapshot_print(cascade->snapshot, cascade->hits[i].slot, &print, &error) !=
            FPI_OK) {
            fpi_failure_record(&cascade->failure, &error);
            return;
        }
        scores[i] = fpi_verifier_compare(&cascade->verifier, &print, &cascade->scratch[worker]);
    }
}

/* Keeps the best `wanted` hits and their ties, with their new scores. Rejected ones go. */
static fpi_status keep_best(const fpi_host *host, fpi_cascade *cascade, size_t wanted,
                            fpi_error *error) {
    const float *scores = cascade->scores.data;
    uint64_t last = fpi_best_first(-FLT_MAX);
    if (wanted < cascade->count) {
        FPI_TRY(fpi_buffer_reserve(host, &cascade->keys, cascade->count * sizeof(uint64_t), error));
        uint64_t *keys = cascade->keys.data;
        for (size_t i = 0; i < cascade->count; i++)
            keys[i] = fpi_best_first(scores[i]);
        uint64_t cut = fpi_select(keys, cascade->count, wanted - 1);
        last = FPI_MIN(last, cut);
    }
    if (cascade->hits != cascade->survivors.data)
        FPI_TRY(
            fpi_buffer_reserve(host, &cascade->survivors, cascade->count * sizeof(fpi_hit), error));
    fpi_hit *survivors = cascade->survivors.data;
    size_t kept = 0;
    for (size_t i = 0; i < cascade->count; i++) {
        if (fpi_best_first(scores[i]) > last)
            continue;
        survivors[kept] = cascade->hits[i];
        survivors[kept++].score = scores[i];
    }
    cascade->hits = survivors;
    cascade->count = kept;
    return FPI_OK;
}

static fpi_status run_stage(const fpi_host *host, fpi_cascade *cascade, fpi_task_fn task,
                            size_t per_task, size_t wanted, fpi_error *error) {
    FPI_TRY(fpi_buffer_reserve(host, &cascade->scores, cascade->count * sizeof(float), error));
    host->parallel_for(host, (cascade->count + per_task - 1) / per_task, task, cascade);
    FPI_TRY(fpi_failure_report(&cascade->failure, error));
    return keep_best(host, cascade, wanted, error);
}

static fpi_status list_everyone(const fpi_host *host, fpi_cascade *cascade, fpi_error *error) {
    const fpi_gallery *gallery = fpi_snapshot_gallery(cascade->snapshot);
    FPI_TRY(fpi_buffer_reserve(host, &cascade->survivors, gallery->slot_count * sizeof(fpi_hit),
                               error));
    fpi_hit *hits = cascade->survivors.data;
    cascade->hits = hits;
    cascade->count = 0;
    for (uint32_t slot = 0; slot < gallery->slot_count; slot++)
        if (fpi_is_eligible(gallery, slot))
            hits[cascade->count++] = (fpi_hit){.slot = slot};
    return FPI_OK;
}

fpi_status fpi_cascade_run(const fpi_host *host, fpi_cascade *cascade, const fpi_snapshot *snapshot,
                           const fpi_search_plan *plan, const fpi_hit **hits, size_t *count,
                           fpi_error *error) {
    cascade->snapshot = snapshot;
    cascade->failure.failed = false;
    if (plan->compares_all) {
        FPI_TRY(list_everyone(host, cascade, error));
    } else {
        cascade->hits = *hits;
        cascade->count = *count;
        if (!cascade->checks_ready)
            fpi_verifier_prepare_checks(&cascade->verifier);
        cascade->checks_ready = true;
        FPI_TRY(run_stage(host, cascade, check_task, FPI_MOST_CHECKS, plan->followed, error));
        FPI_TRY(run_stage(host, cascade, follow_task, FOLLOWS_PER_TASK, plan->compared, error));
    }
    FPI_TRY(run_stage(host, cascade, compare_task, COMPARISONS_PER_TASK, SIZE_MAX, error));
    *hits = cascade->hits;
    *count = cascade->count;
    return FPI_OK;
}
