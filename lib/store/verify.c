/* Comparing a store with its checksums. */
#include "store/store.h"

#include "core/error.h"
#include "store/checksum.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

enum { PIECES_PER_REPORT = 128, SLOT_READS = 5, SLOT_PAUSE_NS = 1000000 };

/* An extent's checksum is a sum over the pieces of the file, so threads can share the work. */
typedef struct summing {
    const uint8_t *bytes;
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
    job->sum += fpi_checksum(start, job->bytes + start, piece_start(job, piece + 1) - start);
}

static fpi_status compare(uint64_t sum, const fpi_extent *extent, const char *what,
                          fpi_error *error) {
    if (sum == extent->checksum)
        return FPI_OK;
    return fpi_fail(error, FPI_ERROR_DAMAGED,
                    "damaged: %s at bytes %" PRIu64 " to %" PRIu64 " fails its checksum", what,
                    extent->offset, fpi_extent_end(extent) - 1);
}

fpi_status fpi_store_check(const fpi_store *store, const fpi_extent *extent, const char *what,
                           fpi_error *error) {
    summing job = {store->bytes, extent->offset, fpi_extent_end(extent), 0};
    for (size_t piece = 0; piece < piece_count(&job); piece++)
        add_piece(&job, piece, 0);
    return compare(job.sum, extent, what, error);
}

static fpi_status verify_section(const fpi_store *store, const fpi_host *host,
                                 const fpi_extent *extent, fpi_error *error) {
    summing job = {store->bytes, extent->offset, fpi_extent_end(extent), 0};
    while (job.start < job.end) {
        size_t count = FPI_MIN(piece_count(&job), PIECES_PER_REPORT);
        host->parallel_for(host, count, add_piece, &job);
        job.start = piece_start(&job, count);
        FPI_TRY(host->progress(host, (double)job.start / (double)store->length, error));
    }
    return compare(job.sum, extent, "the section", error);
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
    const fpi_extent *tables = store->tables.data, *sections = store->sections.data;
    for (size_t i = 0; i < store->tables.size / sizeof *tables; i++)
        FPI_TRY(fpi_store_check(store, &tables[i], "the table", error));
    for (size_t i = 0; i < store->sections.size / sizeof *sections; i++)
        FPI_TRY(verify_section(store, host, &sections[i], error));
    /* Last, so that the mildest damage hides no other. */
    for (size_t i = 0; i < FPI_SLOTS; i++)
        FPI_TRY(verify_slot(store, i, error));
    return FPI_OK;
}
