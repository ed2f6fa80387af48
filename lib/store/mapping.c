#include "store/mapping.h"

#include "core/error.h"
#include "store/file.h"
#include "store/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LEAST_ROOM = 16 * FPI_PIECE_SIZE, SMALL_PAGE = 4096 };

static size_t reserved_size(const fpi_mapping *mapping) {
    return 2 * mapping->capacity + FPI_PIECE_SIZE;
}

static bool map_at(const fpi_mapping *mapping, const uint8_t *start, int advice) {
    if (mmap((void *)start, mapping->capacity, PROT_READ, MAP_SHARED | MAP_FIXED, mapping->file,
             0) == MAP_FAILED)
        return false;
    (void)madvise((void *)start, mapping->capacity, advice);
    return true;
}

/* The kernel maps a large folio with one entry only where address and offset are both aligned. */
static bool map_aligned(fpi_mapping *mapping) {
    uint8_t *reservation = mmap(NULL, reserved_size(mapping), PROT_NONE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (reservation == MAP_FAILED)
        return false;
    mapping->reservation = reservation;
    mapping->bytes = reservation + -(uintptr_t)reservation % FPI_PIECE_SIZE;
    mapping->streamed = mapping->bytes + mapping->capacity;
    return map_at(mapping, mapping->bytes, MADV_RANDOM) &&
           map_at(mapping, mapping->streamed, MADV_HUGEPAGE);
}

fpi_status fpi_mapping_acquire(const fpi_context *context, int file, uint64_t length,
                               fpi_mapping *known, fpi_mapping **mapping, fpi_error *error) {
    if (known && known->capacity >= length) {
        fpi_reference_add(&known->references);
        *mapping = known;
        return FPI_OK;
    }
    fpi_mapping *made = fpi_allocate_zeroed(context, sizeof *made, error);
    if (!made)
        return FPI_ERROR_MEMORY;
    atomic_init(&made->references, 1);
    made->context = context;
    made->capacity = (length + length / 4 + LEAST_ROOM) / FPI_PIECE_SIZE * FPI_PIECE_SIZE;
    made->file = fcntl(file, F_DUPFD_CLOEXEC, 0);
    if (made->file >= 0 && fstat(made->file, &made->identity) == 0 && map_aligned(made)) {
        *mapping = made;
        return FPI_OK;
    }
    fpi_status status = fpi_fail_system(error, errno, "cannot map");
    fpi_mapping_release(made);
    return status;
}

void fpi_mapping_release(fpi_mapping *mapping) {
    if (!mapping || !fpi_reference_drop(&mapping->references))
        return;
    if (mapping->reservation)
        (void)munmap(mapping->reservation, reserved_size(mapping));
    fpi_file_close(&mapping->file);
    fpi_free(mapping->context, mapping);
}

static void evict_if_patchy(const fpi_mapping *mapping, uint64_t piece) {
    unsigned char cached[FPI_PIECE_SIZE / SMALL_PAGE];
    void *start = (void *)(mapping->bytes + piece);
    if (mincore(start, FPI_PIECE_SIZE, cached) != 0)
        return;
    size_t pages = FPI_PIECE_SIZE / (size_t)sysconf(_SC_PAGESIZE), count = 0;
    for (size_t page = 0; page < pages; page++)
        count += cached[page] & 1;
    if (count > 0 && count < pages) {
        (void)madvise(start, FPI_PIECE_SIZE, MADV_DONTNEED);
        fpi_mapping_pass(mapping, piece, FPI_PIECE_SIZE);
        (void)posix_fadvise(mapping->file, (off_t)piece, FPI_PIECE_SIZE, POSIX_FADV_DONTNEED);
    }
}

void fpi_mapping_evict_patches(const fpi_mapping *mapping, uint64_t offset, uint64_t size) {
    for (uint64_t at = offset / FPI_PIECE_SIZE * FPI_PIECE_SIZE; at < offset + size;
         at += FPI_PIECE_SIZE)
        evict_if_patchy(mapping, at);
}

void fpi_mapping_warm(const fpi_mapping *mapping, uint64_t offset, uint64_t size) {
    uint64_t end = offset + size;
    for (uint64_t at = offset / SMALL_PAGE * SMALL_PAGE; at < end; at += SMALL_PAGE) {
        (void)*(const volatile uint8_t *)&mapping->streamed[at];
        (void)*(const volatile uint8_t *)&mapping->bytes[at];
    }
    fpi_mapping_pass(mapping, offset, size);
}

void fpi_mapping_pass(const fpi_mapping *mapping, uint64_t offset, uint64_t size) {
    uint64_t start = offset / FPI_PIECE_SIZE * FPI_PIECE_SIZE;
    if (mapping)
        (void)madvise((void *)(mapping->streamed + start), offset + size - start, MADV_DONTNEED);
}
