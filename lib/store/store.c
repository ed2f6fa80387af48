#include "store/store.h"

#include "core/error.h"
#include "store/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { HEADER_READS = 3 };

static bool lies_before(const fpi_extent *extent, uint64_t limit) {
    return extent->offset >= FPI_HEADERS_SIZE && extent->offset % FPI_SECTION_ALIGNMENT == 0 &&
           extent->offset <= limit && extent->size <= limit - extent->offset;
}

static fpi_status bad_table(const fpi_extent *table, fpi_error *error) {
    return fpi_fail(error, FPI_ERROR_DAMAGED,
                    "damaged: the table at byte %" PRIu64 " is out of bounds or malformed",
                    table->offset);
}

static fpi_status take_header(fpi_store *store, const fpi_slot slots[FPI_SLOTS], uint64_t size,
                              fpi_error *error) {
    for (unsigned i = 0; i < FPI_SLOTS; i++)
        store->headers[i] = slots[i].header;
    const fpi_extent *table = &store->headers[store->slot].table;
    if (!lies_before(table, INT64_MAX))
        return bad_table(table, error);
    store->length = fpi_extent_end(table);
    if (size < store->length)
        return fpi_fail(error, FPI_ERROR_FORMAT,
                        "truncated: it has %" PRIu64 " of its %" PRIu64 " bytes", size,
                        store->length);
    return FPI_OK;
}

fpi_status fpi_store_read_table(const fpi_store *store, fpi_extent table, fpi_buffer *sections,
                                fpi_extent *previous, fpi_error *error) {
    if (table.size < FPI_TABLE_HEAD_SIZE || table.size % sizeof table != 0)
        return bad_table(&table, error);
    sections->size = 0;
    FPI_TRY(
        fpi_buffer_reserve(store->host, sections, fpi_extent_end(&table) - table.offset, error));
    FPI_TRY(fpi_store_read(store, &table, "the table", sections->data, error));
    fpi_extent *entries = sections->data;
    *previous = entries[0];
    if (previous->size != 0 && !lies_before(previous, table.offset))
        return bad_table(&table, error);
    size_t first = FPI_TABLE_HEAD_SIZE / sizeof table;
    for (size_t i = first; i < table.size / sizeof table; i++)
        if (!lies_before(&entries[i], table.offset))
            return bad_table(&table, error);
    sections->size = table.size - FPI_TABLE_HEAD_SIZE;
    memmove(entries, &entries[first], sections->size);
    return FPI_OK;
}

static fpi_status read_sections(fpi_store *store, fpi_error *error) {
    fpi_extent previous;
    return fpi_store_read_table(store, store->headers[store->slot].table, &store->sections,
                                &previous, error);
}

static fpi_status read_header(fpi_store *store, int file, fpi_file_kind kind, fpi_error *error) {
    fpi_slot slots[FPI_SLOTS];
    fpi_status status = FPI_ERROR_DAMAGED;
    /* A read that is held up can catch a writer at each slot in turn. */
    for (int i = 0; i < HEADER_READS && status == FPI_ERROR_DAMAGED; i++) {
        memset(slots, 0, sizeof slots);
        ssize_t count = pread(file, slots, sizeof slots, 0);
        if (count < 0)
            return fpi_fail_system(error, errno, "cannot read the headers");
        status = fpi_slots_choose(slots, (size_t)count, kind, &store->slot, error);
    }
    FPI_TRY(status);
    uint64_t size; /* asked for after the header, which a writer changes last */
    FPI_TRY(fpi_file_size(file, &size, error));
    return take_header(store, slots, size, error);
}

static fpi_status read_file(fpi_store *store, const fpi_context *context, int file,
                            fpi_file_kind kind, fpi_mapping *known, fpi_error *error) {
    FPI_TRY(read_header(store, file, kind, error));
    FPI_TRY(fpi_mapping_acquire(context, file, store->length, known, &store->mapping, error));
    store->bytes = store->mapping->bytes;
    return read_sections(store, error);
}

fpi_status fpi_store_open(fpi_store *store, const fpi_context *context, const char *path,
                          fpi_file_kind kind, fpi_error *error) {
    int file;
    FPI_TRY(fpi_file_open(AT_FDCWD, path, O_RDONLY, &file, error));
    fpi_status status = read_file(store, context, file, kind, NULL, error);
    fpi_file_close(&file);
    return status;
}

fpi_status fpi_store_open_file(fpi_store *store, const fpi_context *context, int file,
                               fpi_mapping *known, fpi_error *error) {
    return read_file(store, context, file, FPI_INDEX_FILE, known, error);
}

fpi_status fpi_store_open_buffer(fpi_store *store, const void *bytes, size_t size,
                                 fpi_error *error) {
    fpi_slot slots[FPI_SLOTS] = {0};
    size_t count = FPI_MIN(size, sizeof slots);
    memcpy(slots, bytes, count);
    FPI_TRY(fpi_slots_choose(slots, count, FPI_INDEX_FILE, &store->slot, error));
    FPI_TRY(take_header(store, slots, size, error));
    store->bytes = bytes;
    return read_sections(store, error);
}

/* True if `path` names another file now. If not, `facts` are those of the mapped one. */
static bool was_replaced(const fpi_mapping *mapping, const char *path, struct stat *facts) {
    if (stat(path, facts) == 0)
        return !fpi_same_file(facts, &mapping->identity);
    return fstat(mapping->file, facts) != 0;
}

fpi_status fpi_store_reopen(fpi_store *store, const fpi_store *previous, const char *path,
                            fpi_error *error) {
    fpi_mapping *mapping = previous->mapping;
    struct stat facts;
    if (was_replaced(mapping, path, &facts))
        return fpi_store_open(store, mapping->context, path, FPI_INDEX_FILE, error);
    return fpi_store_open_file(store, mapping->context, mapping->file, mapping, error);
}

bool fpi_store_is_current(const fpi_store *store, const char *path) {
    if (!store->mapping)
        return true;
    struct stat facts;
    return !was_replaced(store->mapping, path, &facts) &&
           (uint64_t)facts.st_size >= store->length &&
           memcmp(store->bytes, &store->headers[0], sizeof(fpi_header)) == 0 &&
           memcmp(store->bytes + FPI_SLOT_SIZE, &store->headers[1], sizeof(fpi_header)) == 0;
}

void fpi_store_close(fpi_store *store) {
    fpi_buffer_release(store->host, &store->sections);
    fpi_mapping_release(store->mapping);
    store->mapping = NULL;
}
