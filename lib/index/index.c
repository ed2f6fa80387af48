/* fpi_index: a name, and the latest snapshot seen under it. */
#include "index/contents.h"

#include "core/error.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

struct fpi_index {
    fpi_context *context;
    atomic_int guard; /* the process that is reading or changing `latest`, or 0 */
    fpi_snapshot *latest;
    char path[PATH_MAX]; /* absolute, so that the working directory may change */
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
    FPI_TRY(fpi_snapshot_read(*snapshot, old->centroids, error));
    advance(index, old, *snapshot);
    return FPI_OK;
}

fpi_status fpi_snapshot_acquire(fpi_index *index, fpi_snapshot **snapshot, fpi_error *error) {
    take_guard(index);
    fpi_snapshot *seen = index->latest;
    fpi_reference_add(&seen->references);
    drop_guard(index);
    *snapshot = seen;
    if (fpi_store_is_current(&seen->store, index->path))
        return FPI_OK;
    fpi_status status = fpi_in_file(seen->name, reload(index, seen, snapshot, error), error);
    fpi_snapshot_release(seen);
    if (status != FPI_OK) {
        fpi_snapshot_release(*snapshot);
        *snapshot = NULL;
    }
    return status;
}

fpi_context *fpi_index_context(const fpi_index *index) {
    return index->context;
}

static fpi_status start_opening(fpi_context *context, const char *name, fpi_index **index,
                                fpi_error *error) {
    *index = fpi_allocate_zeroed(context, sizeof **index, error);
    if (!*index)
        return FPI_ERROR_MEMORY;
    (*index)->context = fpi_context_retain(context);
    return fpi_snapshot_create(context, name, &(*index)->latest, error);
}

static fpi_status finish_opening(const char *name, fpi_status status, fpi_index **index,
                                 fpi_error *error) {
    if (status == FPI_OK)
        status = fpi_snapshot_read((*index)->latest, NULL, error);
    if (status != FPI_OK) {
        fpi_index_release(*index);
        *index = NULL;
    }
    return fpi_in_file(name, status, error);
}

static fpi_status open_path(fpi_index *index, const char *path, fpi_error *error) {
    FPI_TRY(fpi_store_open(&index->latest->store, index->context, path, FPI_INDEX_FILE, error));
    char folder[PATH_MAX] = "";
    if (path[0] != '/' && !getcwd(folder, sizeof folder))
        return fpi_fail_system(error, errno, "cannot find the working directory");
    if (snprintf(index->path, sizeof index->path, "%s/%s", folder, path + (path[0] == '/')) >=
        (int)sizeof index->path)
        return fpi_fail_system(error, ENAMETOOLONG, "cannot open");
    return FPI_OK;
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

void fpi_index_release(fpi_index *index) {
    if (!index)
        return;
    fpi_context *context = index->context;
    fpi_snapshot_release(index->latest);
    fpi_free(context, index);
    fpi_context_release(context);
}

fpi_status fpi_index_get(fpi_index *index, uint32_t key, uint64_t *value, fpi_error *error) {
    FPI_REQUIRE(value, error);
    *value = 0;
    FPI_REQUIRE(index, error);
    fpi_snapshot *snapshot;
    FPI_TRY(fpi_snapshot_acquire(index, &snapshot, error));
    const uint64_t figures[] = {
        [FPI_INDEX_PRINTS] = snapshot->total.prints,
        [FPI_INDEX_UNSEARCHABLE] = snapshot->total.unsearchable,
        [FPI_INDEX_MINUTIAE] = snapshot->total.minutiae,
        [FPI_INDEX_SEGMENTS] = snapshot->segment_count,
        [FPI_INDEX_BYTES] = snapshot->store.length,
        [FPI_INDEX_FORMAT_VERSION] = snapshot->store.headers[snapshot->store.slot].version,
    };
    fpi_snapshot_release(snapshot);
    if (key == 0 || key >= FPI_LENGTH(figures))
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "no figure of an index has key %u", key);
    *value = figures[key];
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
