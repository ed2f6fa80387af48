#include "job.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

bool numbers_append(struct job *job, struct numbers *numbers, uint64_t value) {
    if (numbers->count == numbers->room) {
        size_t room = 2 * numbers->room + 16;
        uint64_t *items = reallocarray(numbers->items, room, sizeof *items);
        if (!items)
            return fail(job, "out of memory");
        numbers->items = items;
        numbers->room = room;
    }
    numbers->items[numbers->count++] = value;
    return true;
}

int compare_numbers(const void *one, const void *other) {
    uint64_t first = *(const uint64_t *)one, second = *(const uint64_t *)other;
    return (first > second) - (first < second);
}

void numbers_sort(struct numbers *numbers) {
    if (numbers->count)
        qsort(numbers->items, numbers->count, sizeof *numbers->items, compare_numbers);
}

void numbers_make_set(struct numbers *numbers) {
    numbers_sort(numbers);
    size_t kept = 0;
    for (size_t i = 0; i < numbers->count; i++)
        if (kept == 0 || numbers->items[i] != numbers->items[kept - 1])
            numbers->items[kept++] = numbers->items[i];
    numbers->count = kept;
}

size_t first_at_least(const uint64_t *numbers, size_t count, size_t stride, uint64_t limit) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (numbers[middle * stride] < limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const char *parse_digits(const char *text, uint64_t *value) {
    if (!isdigit((unsigned char)*text))
        return NULL;
    char *rest;
    errno = 0;
    *value = strtoull(text, &rest, 10);
    return errno ? NULL : rest;
}

/* The step of FNV-1a. */
uint64_t checksum(uint64_t sum, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3U;
    return sum;
}
