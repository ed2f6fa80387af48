#include "formats/binary/fields.h"

#include "core/buffer.h"

#include <string.h>

enum { MOST_DIGITS = 10, LONGEST_TAG = 2 * MOST_DIGITS + 2, IMAGE_FIELD = 999 };

fpi_slice fpi_slice_take(fpi_slice *rest, uint8_t separator) {
    if (rest->size == 0)
        return *rest;
    const uint8_t *end = memchr(rest->bytes, separator, rest->size);
    fpi_slice taken = {rest->bytes, end ? (size_t)(end - rest->bytes) : rest->size};
    size_t passed = taken.size + (end != NULL);
    *rest = (fpi_slice){rest->bytes + passed, rest->size - passed};
    return taken;
}

int64_t fpi_slice_digits(fpi_slice text, size_t first, size_t count) {
    if (count == 0 || count > MOST_DIGITS || first + count > text.size)
        return -1;
    int64_t number = 0;
    for (size_t i = first; i < first + count; i++) {
        unsigned digit = text.bytes[i] - (unsigned)'0';
        if (digit > 9)
            return -1;
        number = number * 10 + digit;
    }
    return number;
}

bool fpi_slice_number(fpi_slice text, int64_t *number) {
    int64_t plain = fpi_slice_digits(text, 0, text.size);
    if (plain >= 0) {
        *number = plain;
        return true;
    }
    size_t first = 0, end = text.size;
    while (first < end && text.bytes[first] == ' ')
        first++;
    while (first < end && text.bytes[end - 1] == ' ')
        end--;
    bool negative = first < end && text.bytes[first] == '-';
    first += negative || (first < end && text.bytes[first] == '+');
    int64_t magnitude = fpi_slice_digits(text, first, end - first);
    if (magnitude >= 0)
        *number = negative ? -magnitude : magnitude;
    return magnitude >= 0;
}

int64_t fpi_next_number(fpi_slice *subfield, int64_t otherwise) {
    (void)fpi_slice_number(fpi_next_item(subfield), &otherwise);
    return otherwise;
}

char fpi_slice_letter(fpi_slice text) {
    return (char)(text.size ? text.bytes[0] & ~0x20 : 0);
}

bool fpi_take_tag(fpi_slice *rest, int64_t *type, int64_t *number) {
    fpi_slice start = {rest->bytes, FPI_MIN(rest->size, (size_t)LONGEST_TAG)}, after = start;
    fpi_slice tag = fpi_slice_take(&after, ':');
    if (tag.size == start.size)
        return false;
    *rest = (fpi_slice){after.bytes, rest->size - tag.size - 1};
    return fpi_slice_number(fpi_slice_take(&tag, '.'), type) && fpi_slice_number(tag, number);
}

/* Spares reading most tags: one such as "9.012:" shows in its last digit that it is another. */
static bool is_other_field(fpi_slice field, int number) {
    size_t colon = 1;
    while (colon < FPI_MIN(field.size, (size_t)LONGEST_TAG) && field.bytes[colon] != ':')
        colon++;
    int digit = colon < field.size ? field.bytes[colon - 1] - '0' : -1;
    return digit >= 0 && digit != number % 10 && digit != IMAGE_FIELD % 10;
}

fpi_slice fpi_field(fpi_slice record, int number) {
    for (int seen = 0; record.size && seen < IMAGE_FIELD; seen++) { /* no record has more */
        fpi_slice field = fpi_slice_take(&record, FPI_FIELD_END);
        int64_t type, found;
        if (is_other_field(field, number) || !fpi_take_tag(&field, &type, &found))
            continue;
        if (found == IMAGE_FIELD)
            break;
        if (found == number)
            return fpi_slice_take(&field, FPI_RECORD_END);
    }
    return (fpi_slice){record.bytes, 0};
}

int64_t fpi_field_number(fpi_slice record, int number, int64_t otherwise) {
    fpi_slice field = fpi_field(record, number), first = fpi_next_subfield(&field);
    return fpi_next_number(&first, otherwise);
}
