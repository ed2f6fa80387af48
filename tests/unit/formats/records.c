#include "records.h"

#include "core/maths.h"

#include <stdlib.h>
#include <string.h>

size_t begin_record(bytes *out, uint8_t views) {
    size_t start = out->size;
    put_bytes(out, "FMR\0 20", 8);
    put(out, 0, 6); /* length and device */
    put(out, 400 << 16 | 500, 4);
    put(out, 197 << 16 | 197, 4);
    put(out, (uint64_t)views << 8, 2);
    return start;
}

void end_record(bytes *out, size_t start) {
    patch(out, start + LENGTH_AT, out->size - start, 4);
}

void put_view(bytes *out, uint8_t count, const void *extended, size_t extended_size) {
    put(out, 0x02005000 | count, 4);
    for (uint64_t i = 0; i < count; i++) {
        put(out, 0x4000 | (10 + i), 2);
        put(out, 20 + i * i, 2);
        put(out, 64 << 8 | 50, 2);
    }
    put(out, extended_size, 2);
    put_bytes(out, extended, extended_size);
}

void put_record(bytes *out, uint8_t count, const void *extended, size_t extended_size) {
    size_t start = begin_record(out, 1);
    put_view(out, count, extended, extended_size);
    end_record(out, start);
}

static uint32_t below(uint64_t *seed, uint32_t limit) {
    return (uint32_t)(fpi_random(seed) % limit);
}

static void put_random_minutiae(bytes *out, uint64_t *seed, uint32_t count, fpi_prints *expected) {
    fpi_minutia minutiae[UINT8_MAX];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t x = below(seed, 1 << 14), y = below(seed, 1 << 14), angle = below(seed, 256);
        uint8_t quality = (uint8_t)below(seed, 101), type = (uint8_t)below(seed, 3);
        minutiae[i] = (fpi_minutia){(float)x, (float)y, (float)angle * 1.40625F, quality, type, 0};
        put(out, (uint32_t)type << 14 | x, 2);
        put(out, y, 2);
        put(out, angle << 8 | quality, 2);
    }
    ASSERT_OK(fpi_prints_append(expected, minutiae, count, &error));
}

static void put_random_extras(bytes *out, uint64_t *seed, uint32_t minutiae, fpi_prints *expected) {
    fpi_ridge_count counts[8];
    uint32_t count = 1 + below(seed, 8), x = below(seed, 1 << 14);
    put(out, (5 + 3 * count) + 11, 2);
    put(out, 1 << 16 | (5 + 3 * count), 4);
    put(out, 0, 1);
    for (uint32_t i = 0; i < count; i++) {
        uint16_t from = (uint16_t)below(seed, minutiae - 1);
        counts[i] = (fpi_ridge_count){from, (uint16_t)(from + 1), (uint16_t)below(seed, 256)};
        put(out, (uint64_t)(from + 1) << 16 | (uint64_t)(from + 2) << 8 | counts[i].count, 3);
    }
    put(out, 2 << 16 | 11, 4);
    put(out, 1 << 16 | 0x4000 | x, 3);
    put(out, 300 << 16 | 128 << 8, 4); /* y, angle, and no deltas */
    ASSERT_OK(fpi_prints_set_ridge_counts(expected, counts, count, &error));
    ASSERT_OK(fpi_prints_set_cores(expected, &(fpi_core){(float)x, 300, 180, 1}, 1, &error));
}

static void put_random_view(bytes *out, uint64_t *seed, fpi_prints *expected) {
    uint32_t finger = below(seed, 11), impression = below(seed, 9);
    uint32_t count = below(seed, below(seed, 8) ? 30 : 256);
    put(out, finger << 24 | below(seed, 16) << 20 | impression << 16 | count, 4);
    put_random_minutiae(out, seed, count, expected);
    size_t last = fpi_prints_count(expected) - 1;
    ASSERT_OK(fpi_prints_set(expected, last, FPI_ATTRIBUTE_FINGER, finger, &error));
    ASSERT_OK(fpi_prints_set(expected, last, FPI_ATTRIBUTE_IMPRESSION, impression, &error));
    if (count > 1 && below(seed, 2))
        put_random_extras(out, seed, count, expected);
    else
        put(out, 0, 2);
}

void put_random_records(bytes *out, uint64_t seed, size_t count, fpi_prints *expected) {
    while (count--) {
        uint8_t views = (uint8_t)below(&seed, 4);
        size_t start = begin_record(out, views);
        while (views--)
            put_random_view(out, &seed, expected);
        end_record(out, start);
    }
}

fpi_status read_bytes(const void *data, size_t size, fpi_prints *prints) {
    void *exact = size ? memcpy(malloc(size), data, size) : NULL; /* so that ASan sees overruns */
    fpi_context *context = context_at(NULL, 1);
    fpi_reader *reader;
    ASSERT_OK(fpi_reader_open_buffer(context, exact, size, "input", NULL, &reader, &error));
    fpi_context_release(context);
    fpi_prints_clear(prints);
    fpi_status status = fpi_reader_read(reader, prints, SIZE_MAX, &error);
    fpi_reader_release(reader);
    free(exact);
    return status;
}

void assert_same_prints(const fpi_prints *a, const fpi_prints *b) {
    ck_assert_uint_eq(fpi_prints_count(a), fpi_prints_count(b));
    for (size_t i = 0; i < fpi_prints_count(a); i++)
        ck_assert_msg(same_print(a, i, b, i), "print %zu differs", i);
}
