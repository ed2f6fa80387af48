/* Comparing a store with its checksums. */
#include "store/store.h"

#include "core/error.h"
#include "store/checksum.h"
#include "store/file.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

enum { PIECES_PER_REPORT = 128, SLOT_READS = 5, SLOT_PAUSE_NS = 1000000 };

/* An extent's checksum is a sum over the pieces of the file, so threads can share the work. */
typedef struct summing {
    const uint8_t *bytes;
    uint64_t origin; /* where `bytes` lie in the file */
    uint64_t start, end;
    _Atomic uint64_t sum;
} summing;

static size_t piece_count(const summing *job) {
    if (job->start >= job->end)
        return 0;
    return (job->end - 1) / FPI_PIECE_SIZE - job->start / FPI_PIECE_SIZE + 1;
}

static uint64_t piece_start(const summing *job, size_t piece) {
    return FPI_CLAMP((job->start / FPI_PIECE_SIZE + piece) * FPI_PIECE_SIZE, job->start, job->end);
}

static void add_piece(void *argument, size_t piece, uint32_t worker) {
    (void)worker;
    summing *job = argument;
    uint64_t start = piece_start(job, piece);
    job->sum += fpi_checksum(start, job->bytes + (start - job->origin),
                             piece_start(job, piece + 1) - start);
}

static fpi_status compare(uint64_t sum, const fpi_extent *extent, const char *what,
                          fpi_error *error) {
    if (sum == extent->checksum)
        return FPI_OK;
    return fpi_fail(error, FPI_ERROR_DAMAGED,
                    "damaged: %s at bytes %" PRIu64 " to %" PRIu64 " fails its checksum", what,
                    extent->offset, fpi_extent_end(extent) - 1);
}

static fpi_status check(const uint8_t *bytes, uint64_t origin, const fpi_extent *extent,
                        const char *what, fpi_error *error) {
    summing job = {bytes, origin, extent->offset, fpi_extent_end(extent), 0};
    for (size_t piece = 0; piece < piece_count(&job); piece++)
        add_piece(&job, piece, 0);
    return compare(job.sum, extent, what, error);
}

fpi_status fpi_store_check(const fpi_store *store, const fpi_extent *extent, const char *what,
                           fpi_error *error) {
    return check(store->bytes, 0, extent, what, error);
}

/* Each gigabyte that is touched through the mapping costs as much as twenty small reads. */
fpi_status fpi_store_read(const fpi_store *store, const fpi_extent *extent, const char *what,
                          void *padded, fpi_error *error) {
    size_t size = fpi_extent_end(extent) - extent->offset;
    if (store->mapping)
        FPI_TRY(fpi_file_read(store->mapping->file, padded, size, extent->offset, error));
    else
        memcpy(padded, store->bytes + extent->offset, size);
    return check(padded, extent->offset, extent, what, error);
}

fpi_status fpi_store_copy(const fpi_store *store, const fpi_extent *extent, fpi_sink *sink,
                          fpi_error *error) {
    summing job = {fpi_store_stream(store), 0, extent->offset, fpi_extent_end(extent), 0};
    for (size_t piece = 0; piece < piece_count(&job); piece++) {
        uint64_t start = piece_start(&job, piece);
        uint64_t end = FPI_MIN(piece_start(&job, piece + 1), extent->offset + extent->size);
        add_piece(&job, piece, 0);
        FPI_TRY(sink->write(sink, job.bytes + start, end - start, error));
        fpi_mapping_pass(store->mapping, start, end - start);
    }
    return compare(job.sum, extent, "the section", error);
}

typedef struct auditing {
    const fpi_store *store;
    const fpi_host *host;
    uint64_t done;
    fpi_buffer listed; /* by one of the earlier tables */
} auditing;

static fpi_status verify_section(auditing *audit, const fpi_extent *extent, fpi_error *error) {
    const fpi_host *host = audit->host;
    summing job = {fpi_store_stream(audit->store), 0, extent->offset, fpi_extent_end(extent), 0};
    while (job.start < job.end) {
        size_t count = FPI_MIN(piece_count(&job), PIECES_PER_REPORT);
        host->parallel_for(host, count, add_piece, &job);
        uint64_t size = piece_start(&job, count) - job.start;
        fpi_mapping_pass(audit->store->mapping, job.start, size);
        audit->done += size;
        job.start += size;
        FPI_TRY(host->progress(host, (double)audit->done / (double)audit->store->length, error));
    }
    return compare(job.sum, extent, "the section", error);
}

static bool is_in_use(const fpi_store *store, const fpi_extent *extent) {
    const fpi_extent *sections = store->sections.data;
    for (size_t i = 0; i < store->sections.size / sizeof *sections; i++)
        if (sections[i].offset == extent->offset && sections[i].size == extent->size)
            return true;
    return false;
}

/* Each section that is no longer in use is in the table of the commit that wrote it. */
static fpi_status verify_history(auditing *audit, fpi_error *error) {
    const fpi_store *store = audit->store;
    for (fpi_extent table = store->headers[store->slot].table; table.size != 0;) {
        FPI_TRY(fpi_store_read_table(store, table, &audit->listed, &table, error));
        const fpi_extent *listed = audit->listed.data;
        for (size_t i = 0; i < audit->listed.size / sizeof *listed; i++)
            if (listed[i].offset > table.offset && !is_in_use(store, &listed[i]))
                FPI_TRY(verify_section(audit, &listed[i], error));
    }
    return FPI_OK;
}

/* A slot that a writer is in the middle of is whole again a moment later. */
static fpi_status verify_slot(const fpi_store *store, size_t number, fpi_error *error) {
    for (int i = 0; i < (store->mapping ? SLOT_READS : 1); i++) {
        if (i > 0)
            (void)nanosleep(&(struct timespec){.tv_nsec = SLOT_PAUSE_NS}, NULL);
        fpi_slot slot;
        memcpy(&slot, store->bytes + number * FPI_SLOT_SIZE, sizeof slot);
        if (fpi_slot_is_intact(&slot))
            return FPI_OK;
    }
    return fpi_fail(error, FPI_ERROR_DAMAGED,
                    "damaged: the header at byte %zu fails its checksum; its twin is in use, and "
                    "the next commit repairs it",
                    number * FPI_SLOT_SIZE);
}

fpi_status fpi_store_verify(const fpi_store *store, const fpi_host *host, fpi_error *error) {
    auditing audit = {.store = store, .host = host};
    const fpi_extent *sections = store->sections.data;
    for (size_t i = 0; i < store->sections.size / sizeof *sections; i++)
        FPI_TRY(verify_section(&audit, &sections[i], error));
    fpi_status status = verify_history(&audit, error);
    fpi_buffer_release(store->host, &audit.listed);
    FPI_TRY(status);
    /* Last, so that the mildest damage hides no other. */
    for (size_t i = 0; i < FPI_SLOTS; i++)
        FPI_TRY(verify_slot(store, i, error));
    return FPI_OK;
}
