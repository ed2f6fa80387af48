#include "texts.h"

#include "print/prints.h"

#include <stdio.h>
#include <string.h>

char notes[2048];

fpi_status options_for(fpi_context *context, reading how, fpi_options **options) {
    fpi_status status = fpi_options_create(context, options, &error);
    if (status != FPI_OK)
        return status;
    if (how.convention)
        ASSERT_OK(fpi_options_set_text(*options, FPI_OPTION_CONVENTION, how.convention, &error));
    if (how.format)
        ASSERT_OK(fpi_options_set_text(*options, FPI_OPTION_FORMAT, how.format, &error));
    ASSERT_OK(fpi_options_set(*options, FPI_OPTION_RESOLUTION, how.resolution, &error));
    ASSERT_OK(fpi_options_set(*options, FPI_OPTION_SKIP_BAD, how.skip_bad, &error));
    return FPI_OK;
}

static fpi_status drain(fpi_status status, fpi_reader *reader, fpi_options *options,
                        fpi_prints *prints) {
    if (status == FPI_OK)
        status = fpi_reader_read(reader, prints, SIZE_MAX, &error);
    notes[0] = 0;
    for (size_t i = 0; status == FPI_OK && fpi_reader_note(reader, i); i++)
        snprintf(notes + strlen(notes), sizeof notes - strlen(notes), "%s\n",
                 fpi_reader_note(reader, i));
    fpi_reader_release(reader);
    fpi_options_release(options);
    return status;
}

fpi_status read_bytes(const void *bytes, size_t size, reading how, fpi_prints *prints) {
    fpi_context *context = fpi_prints_context(prints);
    fpi_options *options;
    fpi_reader *reader = NULL;
    fpi_status status = options_for(context, how, &options);
    if (status == FPI_OK)
        status = fpi_reader_open_buffer(context, bytes, size, "input", options, &reader, &error);
    return drain(status, reader, options, prints);
}

fpi_status read_text(const char *text, reading how, fpi_prints *prints) {
    return read_bytes(text, strlen(text), how, prints);
}

fpi_status read_files(const char *const *paths, size_t count, const char *manifest, reading how,
                      fpi_prints *prints) {
    fpi_context *context = fpi_prints_context(prints);
    fpi_options *options;
    fpi_reader *reader = NULL;
    fpi_status status = options_for(context, how, &options);
    if (status == FPI_OK)
        status = fpi_reader_open_many(context, paths, count, manifest, options, &reader, &error);
    return drain(status, reader, options, prints);
}

const char *write_bytes(const char *name, const void *bytes, size_t size) {
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(fwrite(bytes, 1, size, file), size);
    ck_assert_int_eq(fclose(file), 0);
    return path;
}

const char *write_text(const char *name, const char *text) {
    return write_bytes(name, text, strlen(text));
}

/* What stands before all, and in place of each comma and line end. */
static const struct {
    const char *top, *comma, *end;
    bool decimal_commas, capitals, quotes, unended;
    int utf16; /* 1 is little-endian */
} WAYS[WAYS_OF_SAVING] = {
    {"", ",", "\r\n", .unended = true},
    {"", ",", "\r", .capitals = true},
    {"\xef\xbb\xbf", ",", "\n", .quotes = true},
    {"\xff\xfe", "\t", "\r\n", .utf16 = 1},
    {"\xfe\xff", ",", "\n", .utf16 = 2},
    {"", ",", "\n", .utf16 = 1},
    {"", ";", "\r\n", .decimal_commas = true},
    {"", "\t", "\t\t\n", .decimal_commas = true},
    {"", ",", "\n", .decimal_commas = true, .quotes = true},
    {"", " | ", "\n", .capitals = true},
    {"  ", "   ", " \n  ", .decimal_commas = true},
    {"", ", ", "\n", .unended = true},
    {"sep=;\r\n", ";", "\r\n", .quotes = true},
    {"\n,,\n", ",", "\n\n,,,\n", .unended = false},
    {"Trial of the \"new\" scanner\nSaved 2 January\n\n", ",", "\n", .unended = false},
    {"Trial;;\n;;\n", ";", ";\n", .unended = false},
    {"# A remark, with x, and 1 2 3 4 5\n", ",", "\n# another\n", .unended = false},
    {"#TYPE System.Object\r\n", ",", "\r\n", .quotes = true},
    {"", "\xc2\xa0;", "\r\r\n", .unended = false},
};

static void add(saved *file, const char *text, size_t length, int utf16) {
    ck_assert_uint_lt(file->size + 2 * length, sizeof file->bytes);
    for (size_t i = 0; i < length; i++, file->size += utf16 ? 2 : 1)
        file->bytes[file->size + (utf16 == 2)] = text[i];
}

saved save_as(const char *csv, size_t way) {
    saved file = {0};
    int utf16 = WAYS[way].utf16;
    add(&file, WAYS[way].top, strlen(WAYS[way].top), 0);
    for (const char *at = csv; *at; at++) {
        add(&file, "\"", WAYS[way].quotes, utf16);
        for (; *at != ',' && *at != '\n'; at++) {
            char letter = *at;
            if (WAYS[way].capitals && at < strchr(csv, '\n') && letter >= 'a' && letter <= 'z')
                letter -= 'a' - 'A';
            if (WAYS[way].decimal_commas && letter == '.' && at[1] <= '9')
                letter = ',';
            add(&file, &letter, 1, utf16);
        }
        add(&file, "\"", WAYS[way].quotes, utf16);
        const char *after = *at == ',' ? WAYS[way].comma : WAYS[way].end;
        add(&file, after, at[1] || !WAYS[way].unended ? strlen(after) : 0, utf16);
    }
    return file;
}

#define ASSERT_SAME_LIST(getter)                                                                   \
    do {                                                                                           \
        size_t count, other_count;                                                                 \
        const void *items = getter(a, i, &count), *others = getter(b, i, &other_count);            \
        ck_assert_msg(                                                                             \
            count == other_count &&                                                                \
                (!count || memcmp(items, others, count * sizeof *getter(a, i, NULL)) == 0),        \
            #getter " of print %zu", i);                                                           \
    } while (0)

void assert_identical(const fpi_prints *a, const fpi_prints *b) {
    ck_assert_uint_eq(fpi_prints_count(a), fpi_prints_count(b));
    for (size_t i = 0; i < fpi_prints_count(a); i++) {
        for (uint32_t key = FPI_ATTRIBUTE_IMPRESSION; key <= FPI_ATTRIBUTE_HEIGHT; key++)
            ck_assert_msg(fpi_prints_get(a, i, key) == fpi_prints_get(b, i, key),
                          "attribute %u of print %zu", key, i);
        ck_assert_str_eq(fpi_prints_label(a, i), fpi_prints_label(b, i));
        ASSERT_SAME_LIST(fpi_prints_minutiae);
        ASSERT_SAME_LIST(fpi_prints_ridge_counts);
        ASSERT_SAME_LIST(fpi_prints_cores);
        ASSERT_SAME_LIST(fpi_prints_deltas);
        ASSERT_SAME_LIST(fpi_prints_region);
    }
}

size_t minutia_count(const fpi_prints *prints, size_t number) {
    size_t count;
    fpi_prints_minutiae(prints, number, &count);
    return count;
}

void assert_minutia(const fpi_prints *prints, size_t number, size_t place, fpi_minutia wanted) {
    ck_assert_uint_lt(place, minutia_count(prints, number));
    fpi_minutia got = fpi_prints_minutiae(prints, number, NULL)[place];
    ck_assert_float_eq_tol(got.x, wanted.x, 0.001F);
    ck_assert_float_eq_tol(got.y, wanted.y, 0.001F);
    ck_assert_float_eq_tol(got.angle, wanted.angle, 0.001F);
    ck_assert_uint_eq(got.quality, wanted.quality);
    ck_assert_uint_eq(got.type, wanted.type);
}
