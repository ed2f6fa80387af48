/* fpi_index: a file or other handles, and the latest snapshot seen there. */
#include "index/contents.h"

#include "core/error.h"
#include "store/file.h"

#include <sched.h>
#include <unistd.h>

struct fpi_index {
    atomic_uint references;
    fpi_context *context;
    atomic_int guard; /* the process that is reading or changing `latest`, or 0 */
    fpi_snapshot *latest;
    char path[PATH_MAX];  /* absolute, so that the working directory may change */
    fpi_snapshot *pinned; /* if so, its one source is the handle that was pinned */
    size_t source_count;
    fpi_index *sources[];
};

/*
 * Held for a few instructions. A mutex would stay locked for ever in a child that was forked at the
 * wrong moment, whereas this one is taken over.
 */
static void take_guard(fpi_index *index) {
    int process = getpid();
    while (atomic_exchange_explicit(&index->guard, process, memory_order_acquire) == process) {
        while (atomic_load_explicit(&index->guard, memory_order_relaxed) == process)
            (void)sched_yield();
    }
}

static void drop_guard(fpi_index *index) {
    atomic_store_explicit(&index->guard, 0, memory_order_release);
}

/* If another thread got there first, its snapshot stays: it may be the newer one. */
static void advance(fpi_index *index, fpi_snapshot *from, fpi_snapshot *to) {
    take_guard(index);
    bool first = index->latest == from;
    if (first) {
        fpi_reference_add(&to->references);
        index->latest = to;
    }
    drop_guard(index);
    if (first)
        fpi_snapshot_release(from);
}

static fpi_status reload(fpi_index *index, fpi_snapshot *old, fpi_snapshot **snapshot,
                         fpi_error *error) {
    FPI_TRY(fpi_snapshot_create(index->context, old->name, snapshot, error));
    FPI_TRY(fpi_store_reopen(&(*snapshot)->store, &old->store, index->path, error));
    return fpi_snapshot_read(*snapshot, old->centroids, error);
}

static fpi_status follow(fpi_index *index, fpi_snapshot *seen, fpi_snapshot **snapshot,
                         fpi_error *error) {
    if (index->pinned)
        return fpi_follow_removals(index->sources[0], index->pinned, seen, snapshot, error);
    if (index->source_count > 0)
        return fpi_follow_shards(index->sources, index->source_count, seen, snapshot, error);
    if (!fpi_store_is_current(&seen->store, index->path))
        return fpi_in_file(seen->name, reload(index, seen, snapshot, error), error);
    *snapshot = fpi_snapshot_retain(seen);
    return FPI_OK;
}

fpi_status fpi_snapshot_acquire(fpi_index *index, fpi_snapshot **snapshot, fpi_error *error) {
    take_guard(index);
    fpi_snapshot *seen = fpi_snapshot_retain(index->latest);
    drop_guard(index);
    *snapshot = NULL;
    fpi_status status = follow(index, seen, snapshot, error);
    if (status != FPI_OK) {
        fpi_snapshot_release(*snapshot);
        *snapshot = NULL;
    } else if (*snapshot != seen) {
        advance(index, seen, *snapshot);
    }
    fpi_snapshot_release(seen);
    return status;
}

fpi_context *fpi_index_context(const fpi_index *index) {
    return index->context;
}

static fpi_status create(fpi_context *context, fpi_index *const *sources, size_t count,
                         fpi_index **index, fpi_error *error) {
    fpi_index *made = fpi_allocate_zeroed(context, sizeof *made + count * sizeof(void *), error);
    *index = made;
    if (!made)
        return FPI_ERROR_MEMORY;
    atomic_init(&made->references, 1);
    made->context = fpi_context_retain(context);
    made->source_count = count;
    for (size_t i = 0; i < count; i++) {
        made->sources[i] = sources[i];
        fpi_reference_add(&sources[i]->references);
    }
    return FPI_OK;
}

static fpi_status keep_if_good(fpi_status status, fpi_index **index) {
    if (status != FPI_OK) {
        fpi_index_release(*index);
        *index = NULL;
    }
    return status;
}

static fpi_status start_opening(fpi_context *context, const char *name, fpi_index **index,
                                fpi_error *error) {
    FPI_TRY(create(context, NULL, 0, index, error));
    return fpi_snapshot_create(context, name, &(*index)->latest, error);
}

static fpi_status finish_opening(const char *name, fpi_status status, fpi_index **index,
                                 fpi_error *error) {
    if (status == FPI_OK)
        status = fpi_snapshot_read((*index)->latest, NULL, error);
    return fpi_in_file(name, keep_if_good(status, index), error);
}

static fpi_status open_path(fpi_index *index, const char *path, fpi_error *error) {
    FPI_TRY(fpi_store_open(&index->latest->store, index->context, path, FPI_INDEX_FILE, error));
    return fpi_path_anchor(path, index->path, error);
}

fpi_status fpi_index_open(fpi_context *context, const char *path, fpi_index **index,
                          fpi_error *error) {
    FPI_REQUIRE(index, error);
    *index = NULL;
    FPI_REQUIRE(context, error);
    FPI_REQUIRE(path, error);
    fpi_status status = start_opening(context, path, index, error);
    if (status == FPI_OK)
        status = open_path(*index, path, error);
    return finish_opening(path, status, index, error);
}

fpi_status fpi_index_open_buffer(fpi_context *context, const void *bytes, size_t size,
                                 fpi_index **index, fpi_error *error) {
    static const char name[] = "index buffer";
    FPI_REQUIRE(index, error);
    *index = NULL;
    FPI_REQUIRE(context, error);
    FPI_REQUIRE(bytes, error);
    if ((uintptr_t)bytes % 8 != 0)
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "%s: it must be aligned to 8 bytes", name);
    fpi_status status = start_opening(context, name, index, error);
    if (status == FPI_OK)
        status = fpi_store_open_buffer(&(*index)->latest->store, bytes, size, error);
    return finish_opening(name, status, index, error);
}

fpi_status fpi_index_open_output(fpi_context *context, const char *name, const fpi_output *output,
                                 fpi_index **index, fpi_error *error) {
    fpi_status status = start_opening(context, name, index, error);
    if (status == FPI_OK)
        status = fpi_output_open(output, context, &(*index)->latest->store, error);
    return finish_opening(name, status, index, error);
}

fpi_status fpi_index_join(fpi_index *const *shards, size_t count, fpi_index **index,
                          fpi_error *error) {
    FPI_REQUIRE(index, error);
    *index = NULL;
    if (count == 0)
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "there are no shards to join");
    FPI_REQUIRE(shards, error);
    for (size_t i = 0; i < count; i++)
        FPI_REQUIRE(shards[i], error);
    FPI_TRY(create(shards[0]->context, shards, count, index, error));
    return keep_if_good(fpi_follow_shards(shards, count, NULL, &(*index)->latest, error), index);
}

fpi_status fpi_index_pin(fpi_index *index, fpi_index **pinned, fpi_error *error) {
    FPI_REQUIRE(pinned, error);
    *pinned = NULL;
    FPI_REQUIRE(index, error);
    FPI_TRY(create(index->context, &index, 1, pinned, error));
    fpi_status status = fpi_snapshot_acquire(index, &(*pinned)->pinned, error);
    (*pinned)->latest = fpi_snapshot_retain((*pinned)->pinned);
    return keep_if_good(status, pinned);
}

void fpi_index_release(fpi_index *index) {
    if (!index || !fpi_reference_drop(&index->references))
        return;
    fpi_context *context = index->context;
    fpi_snapshot_release(index->latest);
    fpi_snapshot_release(index->pinned);
    for (size_t i = 0; i < index->source_count; i++)
        fpi_index_release(index->sources[i]);
    fpi_free(context, index);
    fpi_context_release(context);
}

fpi_status fpi_index_get(fpi_index *index, uint32_t key, uint64_t *value, fpi_error *error) {
    FPI_REQUIRE(value, error);
    *value = 0;
    FPI_REQUIRE(index, error);
    if (key < FPI_INDEX_PRINTS || key > FPI_INDEX_COMPACTION_STATUS)
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "no figure of an index has key %u", key);
    fpi_snapshot *snapshot;
    FPI_TRY(fpi_snapshot_acquire(index, &snapshot, error));
    *value = fpi_snapshot_figure(snapshot, key);
    fpi_snapshot_release(snapshot);
    return FPI_OK;
}

fpi_status fpi_index_centroids(fpi_index *index, fpi_centroids **centroids, fpi_error *error) {
    FPI_REQUIRE(centroids, error);
    *centroids = NULL;
    FPI_REQUIRE(index, error);
    fpi_snapshot *snapshot;
    FPI_TRY(fpi_snapshot_acquire(index, &snapshot, error));
    *centroids = fpi_centroids_retain(snapshot->centroids);
    fpi_snapshot_release(snapshot);
    return FPI_OK;
}
