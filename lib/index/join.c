/* One snapshot made of those of several shards. */
#include "index/contents.h"

#include "core/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static fpi_status check_alike(const fpi_snapshot *a, const fpi_snapshot *b, fpi_error *error) {
    const fpi_centroids *first = a->centroids, *second = b->centroids;
    if (fpi_centroids_equal(first, second))
        return FPI_OK;
    if (fpi_centroids_table(first) != fpi_centroids_table(second))
        return fpi_fail(error, FPI_ERROR_BACKEND,
                        "%s and %s cannot be joined: their backends are %s (%s) and %s (%s)",
                        a->name, b->name, fpi_centroids_backend(first),
                        fpi_centroids_profile(first), fpi_centroids_backend(second),
                        fpi_centroids_profile(second));
    if (strcmp(fpi_centroids_settings(first), fpi_centroids_settings(second)) != 0)
        return fpi_fail(error, FPI_ERROR_BACKEND,
                        "%s and %s cannot be joined: their settings are \"%s\" and \"%s\"", a->name,
                        b->name, fpi_centroids_settings(first), fpi_centroids_settings(second));
    return fpi_fail(error, FPI_ERROR_BACKEND,
                    "%s and %s cannot be joined: their centroids were trained apart; give every "
                    "shard the same centroids when it is built",
                    a->name, b->name);
}

/* `seen` keeps its mappings alive, so the same address is the same run. */
static bool was_seen(const fpi_snapshot *seen, const fpi_run *run) {
    for (uint32_t i = 0; i < seen->run_count; i++)
        if (seen->runs[i].offsets == run->offsets)
            return true;
    return false;
}

static void look_up_all(const fpi_snapshot *snapshot, const fpi_run *run, fpi_clash *clash) {
    for (uint32_t i = 0; i < run->roster.count; i++) {
        if (fpi_bitmap_has(run->removed_bits, i))
            continue;
        for (uint32_t other = 0, number; other < snapshot->run_count; other++)
            if (&snapshot->runs[other] != run &&
                fpi_run_find(&snapshot->runs[other], run->roster.ids[i], &number))
                *clash = (fpi_clash){{run, &snapshot->runs[other]}, run->roster.ids[i]};
    }
}

/* Looks up only the prints of new runs. False if merging all ids would be quicker. */
static bool check_new_runs(const fpi_snapshot *snapshot, const fpi_snapshot *seen,
                           fpi_clash *clash) {
    uint64_t lookups = 0;
    for (const fpi_run *run = snapshot->runs; run < snapshot->runs + snapshot->run_count; run++) {
        if (was_seen(seen, run))
            continue;
        lookups += (uint64_t)run->roster.count * snapshot->run_count;
        if (lookups > snapshot->stored.prints)
            return false;
        look_up_all(snapshot, run, clash);
    }
    return true;
}

static fpi_status check_ids(const fpi_snapshot *snapshot, const fpi_snapshot *seen,
                            fpi_error *error) {
    fpi_clash clash = {0};
    if (!seen || !check_new_runs(snapshot, seen, &clash))
        FPI_TRY(fpi_snapshot_find_clash(snapshot, &snapshot->hosting.host, &clash, error));
    if (!clash.runs[0])
        return FPI_OK;
    bool swap = clash.runs[0] > clash.runs[1];
    return fpi_fail(error, FPI_ERROR_DUPLICATE_ID,
                    "%s and %s cannot be joined: both hold id %" PRIu64,
                    clash.runs[swap]->file->name, clash.runs[!swap]->file->name, clash.id);
}

static fpi_status name_after(fpi_index *first, size_t count, fpi_snapshot **snapshot,
                             fpi_error *error) {
    fpi_snapshot *source;
    FPI_TRY(fpi_snapshot_acquire(first, &source, error));
    char name[sizeof error->message];
    (void)snprintf(name, sizeof name, "%s%s", source->name,
                   count > 1 ? " and the shards joined to it" : "");
    fpi_snapshot_release(source);
    return fpi_snapshot_create(fpi_index_context(first), name, snapshot, error);
}

static fpi_status compose(fpi_index *const *shards, size_t count, fpi_snapshot *made,
                          fpi_error *error) {
    made->sources = (fpi_snapshot **)fpi_allocate(made->context, count * sizeof(void *), error);
    if (!made->sources)
        return FPI_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        FPI_TRY(fpi_snapshot_acquire(shards[i], &made->sources[i], error));
        made->source_count++;
        FPI_TRY(check_alike(made->sources[0], made->sources[i], error));
    }
    FPI_TRY(fpi_snapshot_derive(made, error));
    return fpi_in_file(made->name, fpi_snapshot_arrange(made, error), error);
}

fpi_status fpi_follow_shards(fpi_index *const *shards, size_t count, fpi_snapshot *seen,
                             fpi_snapshot **snapshot, fpi_error *error) {
    bool same = seen != NULL;
    for (size_t i = 0; same && i < count; i++) {
        fpi_snapshot *latest;
        FPI_TRY(fpi_snapshot_acquire(shards[i], &latest, error));
        same = latest == seen->sources[i];
        fpi_snapshot_release(latest);
    }
    if (same) {
        *snapshot = fpi_snapshot_retain(seen);
        return FPI_OK;
    }
    FPI_TRY(name_after(shards[0], count, snapshot, error));
    FPI_TRY(compose(shards, count, *snapshot, error));
    return check_ids(*snapshot, seen, error);
}
