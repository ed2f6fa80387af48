#include "store/mapping.h"

#include "core/error.h"
#include "store/file.h"
#include "store/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

enum { LEAST_ROOM = 16 * FPI_PIECE_SIZE, SMALL_PAGE = 4096 };

/* The kernel maps a large folio with one entry only where address and offset are both aligned. */
static bool map_aligned(fpi_mapping *mapping) {
    uint8_t *reservation = mmap(NULL, mapping->capacity + FPI_PIECE_SIZE, PROT_NONE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (reservation == MAP_FAILED)
        return false;
    mapping->reservation = reservation;
    uint8_t *start = reservation + -(uintptr_t)reservation % FPI_PIECE_SIZE;
    if (mmap(start, mapping->capacity, PROT_READ, MAP_SHARED | MAP_FIXED, mapping->file, 0) ==
        MAP_FAILED)
        return false;
    (void)madvise(start, mapping->capacity, MADV_HUGEPAGE);
    mapping->bytes = start;
    return true;
}

fpi_status fpi_mapping_create(const fpi_context *context, int file, uint64_t length,
                              fpi_mapping **mapping, fpi_error *error) {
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
        (void)munmap(mapping->reservation, mapping->capacity + FPI_PIECE_SIZE);
    fpi_file_close(&mapping->file);
    fpi_free(mapping->context, mapping);
}

void fpi_mapping_warm(const fpi_mapping *mapping, uint64_t offset, uint64_t size) {
    for (uint64_t at = offset / SMALL_PAGE * SMALL_PAGE; at < offset + size; at += SMALL_PAGE)
        (void)*(const volatile uint8_t *)&mapping->bytes[at];
}
