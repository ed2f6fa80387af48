/* The memory of fpi_prints, and the calls that move whole prints. */
#include "print/list.h"

#include <string.h>

fpi_status fpi_prints_create(fpi_context *context, fpi_prints **prints, fpi_error *error) {
    FPI_REQUIRE(prints, error);
    *prints = NULL;
    FPI_REQUIRE(context, error);
    *prints = fpi_allocate_zeroed(context, sizeof **prints, error);
    if (!*prints)
        return FPI_ERROR_MEMORY;
    (*prints)->context = fpi_context_retain(context);
    fpi_hosting_init(&(*prints)->hosting, context, NULL, NULL);
    return FPI_OK;
}

void fpi_prints_release(fpi_prints *prints) {
    if (!prints)
        return;
    const fpi_host *host = &prints->hosting.host;
    fpi_buffer_release(host, &prints->entries);
    fpi_buffer_release(host, &prints->text);
    for (int shelf = 0; shelf < FPI_SHELVES; shelf++)
        fpi_buffer_release(host, &prints->shelves[shelf]);
    fpi_context *context = prints->context;
    fpi_free(context, prints);
    fpi_context_release(context);
}

fpi_context *fpi_prints_context(const fpi_prints *prints) {
    return prints->context;
}

size_t fpi_prints_count(const fpi_prints *prints) {
    return prints ? prints->entries.size / sizeof(fpi_list_entry) : 0;
}

void fpi_prints_truncate(fpi_prints *prints, size_t count) {
    const fpi_list_entry *dropped = fpi_list_at(prints, count);
    if (!dropped)
        return;
    for (int shelf = 0; shelf < FPI_SHELVES; shelf++)
        prints->shelves[shelf].size = dropped->starts[shelf];
    prints->entries.size = count * sizeof *dropped;
    if (count == 0) /* labels lie in any order */
        prints->text.size = 0;
}

void fpi_prints_clear(fpi_prints *prints) {
    fpi_prints_truncate(prints, 0);
}

fpi_status fpi_list_grow(fpi_prints *prints, fpi_buffer *buffer, size_t bytes, const void **items,
                         fpi_error *error) {
    if (buffer->size + bytes <= buffer->capacity)
        return FPI_OK;
    uintptr_t place = items ? (uintptr_t)*items - (uintptr_t)buffer->data : UINTPTR_MAX;
    FPI_TRY(fpi_buffer_reserve(&prints->hosting.host, buffer, buffer->size + bytes, error));
    if (items && place < buffer->size)
        *items = (const char *)buffer->data + place;
    return FPI_OK;
}

fpi_status fpi_prints_reserve(fpi_prints *prints, size_t print_count, size_t minutia_count,
                              fpi_error *error) {
    fpi_buffer *shelves = prints->shelves;
    FPI_TRY(
        fpi_list_grow(prints, &prints->entries, print_count * sizeof(fpi_list_entry), NULL, error));
    FPI_TRY(fpi_list_grow(prints, &shelves[FPI_SHELF_MINUTIAE], minutia_count * sizeof(fpi_minutia),
                          NULL, error));
    return fpi_list_grow(prints, &shelves[FPI_SHELF_POINTS], minutia_count * sizeof(fpi_point),
                         NULL, error);
}

fpi_status fpi_list_add(fpi_prints *prints, fpi_error *error) {
    FPI_TRY(fpi_list_grow(prints, &prints->entries, sizeof(fpi_list_entry), NULL, error));
    fpi_list_entry *added = (fpi_list_entry *)prints->entries.data + fpi_prints_count(prints);
    *added = (fpi_list_entry){.attributes = {[FPI_ATTRIBUTE_IMPRESSION] = FPI_IMPRESSION_UNKNOWN,
                                             [FPI_ATTRIBUTE_SUBJECT] = (uint64_t)FPI_SUBJECT_NONE,
                                             [FPI_ATTRIBUTE_TILT_UNCERTAINTY] = 180}};
    for (int shelf = 0; shelf < FPI_SHELVES; shelf++)
        added->starts[shelf] = prints->shelves[shelf].size;
    prints->entries.size += sizeof *added;
    return FPI_OK;
}

fpi_status fpi_list_finish(fpi_prints *prints, fpi_status status) {
    if (status != FPI_OK)
        fpi_prints_truncate(prints, fpi_prints_count(prints) - 1);
    return status;
}

static fpi_list_entry *last_of(const fpi_prints *prints) {
    return (fpi_list_entry *)prints->entries.data + fpi_prints_count(prints) - 1;
}

fpi_status fpi_list_shelve(fpi_prints *prints, fpi_shelf shelf, const void *items, size_t bytes,
                           fpi_error *error) {
    fpi_buffer *buffer = &prints->shelves[shelf];
    size_t start = last_of(prints)->starts[shelf];
    FPI_TRY(fpi_list_grow(prints, buffer, bytes, &items, error));
    if (bytes)
        memmove((char *)buffer->data + start, items, bytes);
    buffer->size = start + bytes;
    return FPI_OK;
}

const void *fpi_list_items(const fpi_prints *prints, size_t number, fpi_shelf shelf,
                           size_t item_size, size_t *count) {
    const fpi_list_entry *print = fpi_list_at(prints, number);
    size_t bytes = 0;
    if (print)
        bytes = (print == last_of(prints) ? prints->shelves[shelf].size : print[1].starts[shelf]) -
                print->starts[shelf];
    if (count)
        *count = bytes / item_size;
    return bytes ? (const char *)prints->shelves[shelf].data + print->starts[shelf] : NULL;
}

static char *text_at(const fpi_prints *prints, size_t field) {
    return field ? (char *)prints->text.data + field - 1 : NULL;
}

fpi_status fpi_list_set_text(fpi_prints *prints, size_t *field, const char *text,
                             fpi_error *error) {
    size_t size = strlen(text) + 1;
    const void *source = text;
    if (!*field || strlen(text_at(prints, *field)) + 1 < size) {
        FPI_TRY(fpi_list_grow(prints, &prints->text, size, &source, error));
        *field = prints->text.size + 1;
        prints->text.size += size;
    }
    memmove((char *)prints->text.data + *field - 1, source, size);
    return FPI_OK;
}

const char *fpi_prints_label(const fpi_prints *prints, size_t number) {
    const fpi_list_entry *print = fpi_list_at(prints, number);
    return print && print->label ? text_at(prints, print->label) : "";
}

const char *fpi_prints_fault(const fpi_prints *prints, size_t number) {
    const fpi_list_entry *print = fpi_list_at(prints, number);
    return print ? text_at(prints, print->fault) : NULL;
}

fpi_status fpi_prints_append_gap(fpi_prints *prints, const char *fault, fpi_error *error) {
    FPI_TRY(fpi_list_add(prints, error));
    return fpi_list_finish(prints,
                           fpi_list_set_text(prints, &last_of(prints)->fault, fault, error));
}

static fpi_status copy_to_last(fpi_prints *prints, const fpi_prints *source, size_t number,
                               fpi_error *error) {
    const fpi_list_entry *original = (const fpi_list_entry *)source->entries.data + number;
    fpi_list_entry *copy = last_of(prints);
    memcpy(copy->attributes, original->attributes, sizeof copy->attributes);
    for (fpi_shelf shelf = 0; shelf < FPI_SHELVES; shelf++) {
        size_t bytes;
        const void *items = fpi_list_items(source, number, shelf, 1, &bytes);
        FPI_TRY(fpi_list_shelve(prints, shelf, items, bytes, error));
    }
    if (original->label)
        FPI_TRY(fpi_list_set_text(prints, &copy->label, text_at(source, original->label), error));
    if (original->fault)
        FPI_TRY(fpi_list_set_text(prints, &copy->fault, text_at(source, original->fault), error));
    return FPI_OK;
}

fpi_status fpi_prints_append_copy(fpi_prints *prints, const fpi_prints *source, size_t number,
                                  fpi_error *error) {
    FPI_REQUIRE(prints, error);
    if (prints == source)
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "a list cannot copy from itself");
    if (!fpi_list_at(source, number))
        return fpi_list_lacks(source, number, error);
    FPI_TRY(fpi_list_add(prints, error));
    return fpi_list_finish(prints, copy_to_last(prints, source, number, error));
}
