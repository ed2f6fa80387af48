/* A growing list of ids or other whole numbers. */
#ifndef CLI_NUMBERS_H
#define CLI_NUMBERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct job;

/* All zero is an empty list. Its owner frees the items. */
struct numbers {
    uint64_t *items;
    size_t count, room;
};

bool numbers_append(struct job *job, struct numbers *numbers, uint64_t value);

void numbers_sort(struct numbers *numbers);

/* Leaves each number once, rising. */
void numbers_make_set(struct numbers *numbers);

/* For qsort() and bsearch(), of numbers or of structures that start with one. */
int compare_numbers(const void *one, const void *other);

/* The first of `count` rising numbers, which lie `stride` apart, that reaches `limit`; or `count`.
 */
size_t first_at_least(const uint64_t *numbers, size_t count, size_t stride, uint64_t limit);

/* Reads the decimal number that `text` starts with. Returns what follows it, or NULL. */
const char *parse_digits(const char *text, uint64_t *value);

/* Mixes `size` bytes into the checksum `sum`. */
uint64_t checksum(uint64_t sum, const void *bytes, size_t size);

#endif
