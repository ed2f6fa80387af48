#include "records.h"

#include "core/maths.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

bytes input;
char notes[4096];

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

static fpi_context *test_context(void) {
    static fpi_context *context;
    return context ? context : (context = context_at(NULL, 1));
}

fpi_options *test_options(void) {
    static fpi_options *options;
    if (!options)
        ASSERT_OK(fpi_options_create(test_context(), &options, &error));
    return options;
}

void set_option(uint32_t key, int64_t value) {
    ASSERT_OK(fpi_options_set(test_options(), key, value, &error));
}

void set_format(const char *name) {
    ASSERT_OK(fpi_options_set_text(test_options(), FPI_OPTION_FORMAT, name, &error));
}

fpi_status read_with(fpi_reader *reader, fpi_prints *prints) {
    fpi_prints_clear(prints);
    fpi_status status = fpi_reader_read(reader, prints, SIZE_MAX, &error);
    *notes = '\0';
    for (size_t i = 0, used = 0; fpi_reader_note(reader, i); i++, used = strlen(notes))
        snprintf(notes + used, sizeof notes - used, "%s\n", fpi_reader_note(reader, i));
    fpi_reader_release(reader);
    return status;
}

fpi_status read_bytes(const void *data, size_t size, fpi_prints *prints) {
    void *exact = size ? memcpy(malloc(size), data, size) : NULL; /* so that ASan sees overruns */
    fpi_reader *reader;
    fpi_status status = fpi_reader_open_buffer(test_context(), exact, size, "input", test_options(),
                                               &reader, &error);
    status = status == FPI_OK ? read_with(reader, prints) : status;
    free(exact);
    return status;
}

fpi_status read_path(const char *path, fpi_prints *prints) {
    fpi_reader *reader;
    fpi_status status = fpi_reader_open(test_context(), path, test_options(), &reader, &error);
    return status == FPI_OK ? read_with(reader, prints) : status;
}

fpi_prints *reference_prints(void) {
    const char *const names[] = {
        "samples/an2k-standard/type-9-14-std.an2", "samples/an2k-iafis/type-9-4-iafis.an2",
        "samples/an2k-m1/type-9-13-9-14-m1.an2", "samples/an2k-m1/pass-type-9-14-m1.an2"};
    fpi_prints *all = new_prints(), *views = new_prints();
    for (size_t i = 0; i < sizeof names / sizeof *names && data_path(names[i]); i++) {
        ASSERT_OK(read_path(data_path(names[i]), views));
        ASSERT_OK(fpi_prints_append_copy(all, views, fpi_prints_count(views) - 1, &error));
    }
    fpi_prints_release(views);
    return all;
}

const char *save_input(const char *name) {
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    ck_assert(file && fwrite(input.data, 1, input.size, file) == input.size && fclose(file) == 0);
    input.size = 0;
    return path;
}

size_t minutia_count(const fpi_prints *prints, size_t number) {
    size_t count;
    fpi_prints_minutiae(prints, number, &count);
    return count;
}

const char *outline(const fpi_prints *prints) {
    static bytes text;
    text.size = 0;
    for (size_t i = 0; i < fpi_prints_count(prints); i++)
        if (fpi_prints_fault(prints, i))
            put_text(&text, " -");
        else
            put_text(&text, " %zu", minutia_count(prints, i));
    return text.size ? (const char *)text.data + 1 : "";
}

float degrees_apart(float a, float b) {
    return fabsf(remainderf(a - b, 360));
}

void assert_minutiae_near(const fpi_prints *prints, size_t number, const fpi_minutia *wanted,
                          size_t count, float pixels, float degrees) {
    ck_assert_uint_eq(minutia_count(prints, number), count);
    const fpi_minutia *got = fpi_prints_minutiae(prints, number, NULL);
    for (size_t i = 0; i < count; i++)
        if (fabsf(got[i].x - wanted[i].x) > pixels || fabsf(got[i].y - wanted[i].y) > pixels ||
            degrees_apart(got[i].angle, wanted[i].angle) > degrees)
            ck_abort_msg("minutia %zu of print %zu is (%g, %g, %g), not (%g, %g, %g)", i, number,
                         got[i].x, got[i].y, got[i].angle, wanted[i].x, wanted[i].y,
                         wanted[i].angle);
}

void assert_specimen(const fpi_prints *prints, size_t number, const specimen *wanted,
                     float pixels) {
    const simulated_print *print = &wanted->print;
    assert_minutiae_near(prints, number, print->minutiae, print->count, pixels, 1.001F);
    size_t same_types = 0, count;
    for (size_t i = 0; i < print->count; i++)
        same_types += fpi_prints_minutiae(prints, number, NULL)[i].type == print->minutiae[i].type;
    ck_assert_uint_eq(same_types, print->count);
    ck_assert_uint_eq(fpi_prints_get(prints, number, FPI_ATTRIBUTE_FINGER), wanted->finger);
    ck_assert_uint_eq(fpi_prints_get(prints, number, FPI_ATTRIBUTE_IMPRESSION), print->impression);
    const fpi_core *core = fpi_prints_cores(prints, number, &count);
    ck_assert(count == 1 &&
              hypotf(core->x - wanted->core.x, core->y - wanted->core.y) < 2 * pixels);
    const fpi_delta *delta = fpi_prints_deltas(prints, number, &count);
    ck_assert(count == 1 &&
              hypotf(delta->x - wanted->delta.x, delta->y - wanted->delta.y) < 2 * pixels);
    const fpi_ridge_count *counts = fpi_prints_ridge_counts(prints, number, &count);
    ck_assert_uint_eq(count, SPECIMEN_RIDGE_COUNTS);
    ck_assert_mem_eq(counts, wanted->ridge_counts, sizeof wanted->ridge_counts);
}

void assert_directions(const fpi_prints *prints, size_t number, const specimen *wanted) {
    const fpi_core *core = fpi_prints_cores(prints, number, NULL);
    const fpi_delta *delta = fpi_prints_deltas(prints, number, NULL);
    ck_assert(core->has_angle && core->angle == wanted->core.angle && delta->has_angles);
    for (int i = 0; i < 3; i++)
        ck_assert_float_eq(delta->angles[i], wanted->delta.angles[i]);
}

void assert_same_prints(const fpi_prints *a, const fpi_prints *b) {
    ck_assert_uint_eq(fpi_prints_count(a), fpi_prints_count(b));
    for (size_t i = 0; i < fpi_prints_count(a); i++)
        ck_assert_msg(same_print(a, i, b, i), "print %zu differs", i);
}
