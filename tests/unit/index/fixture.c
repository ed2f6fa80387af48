#include "fixture.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

fpi_context *context;
fpi_options *options;
const char *path;

static void set_up(void) {
    use_backend(&toy_backend, NULL);
    ASSERT_OK(fpi_options_create(context, &options, &error));
    ASSERT_OK(fpi_options_set_text(options, FPI_OPTION_BACKEND, "toy", &error));
    path = scratch_path("gallery.fpi");
}

static void tear_down(void) {
    fpi_options_release(options);
    fpi_context_release(context);
    context = NULL;
}

Suite *index_suite(const char *name, const TTest *const *tests) {
    TCase *with_fixture = tcase_create(name);
    tcase_add_checked_fixture(with_fixture, set_up, tear_down);
    while (*tests)
        tcase_add_test(with_fixture, *tests++);
    Suite *suite = suite_create(name);
    suite_add_tcase(suite, with_fixture);
    return suite;
}

void use_backend(const fpi_backend *backend, const fpi_allocator *allocator) {
    fpi_context_release(context);
    ASSERT_OK(fpi_context_create(allocator, 1, &context, &error));
    ASSERT_OK(fpi_context_register(context, backend, &error));
}

void use_toy_with(uint32_t flags) {
    static fpi_backend changed;
    changed = toy_backend;
    changed.flags = flags;
    use_backend(&changed, NULL);
}

void set_option(uint32_t key, int64_t value) {
    ASSERT_OK(fpi_options_set(options, key, value, &error));
}

void set_ballast(const char *bytes) {
    ASSERT_OK(fpi_options_set_setting(options, "ballast", bytes, &error));
}

uint64_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 33;
}

fpi_prints *make_prints(uint32_t first, uint32_t count) {
    fpi_prints *prints;
    ASSERT_OK(fpi_prints_create(context, &prints, &error));
    for (uint32_t number = first; number < first + count; number++) {
        fpi_minutia minutiae[9] = {{.x = 0}, {.x = 9}, {.y = 9}};
        uint64_t state = number;
        size_t length = 5 + number % 5;
        for (size_t i = 3; i < length; i++)
            minutiae[i] = (fpi_minutia){.x = (float)(next_random(&state) % 500),
                                        .y = (float)(next_random(&state) % 500),
                                        .angle = (float)(next_random(&state) % 360)};
        ASSERT_OK(fpi_prints_append(prints, minutiae, length, &error));
        ASSERT_OK(fpi_prints_set(prints, number - first, FPI_ATTRIBUTE_IMPRESSION,
                                 FPI_IMPRESSION_LIVE_PLAIN, &error));
    }
    return prints;
}

uint64_t id_of(uint32_t number) {
    return number * 0xD1342543DE82EF95U;
}

fpi_status add_prints(fpi_writer *writer, uint32_t first, uint32_t count) {
    fpi_prints *prints = make_prints(first, count);
    uint64_t *ids = calloc(count + 1, sizeof *ids);
    for (uint32_t i = 0; i < count; i++)
        ids[i] = id_of(first + i);
    fpi_status status = fpi_writer_add(writer, prints, ids, &error);
    free(ids);
    fpi_prints_release(prints);
    return status;
}

fpi_writer *create_writer(void) {
    fpi_writer *writer;
    ASSERT_OK(fpi_writer_create(context, path, NULL, options, &writer, &error));
    return writer;
}

fpi_writer *open_writer(void) {
    fpi_writer *writer;
    ASSERT_OK(fpi_writer_open(context, path, options, &writer, &error));
    return writer;
}

void commit_and_release(fpi_writer *writer) {
    ASSERT_OK(fpi_writer_commit(writer, &error));
    fpi_writer_release(writer);
}

void build_index(uint32_t count) {
    fpi_writer *writer = create_writer();
    ASSERT_OK(add_prints(writer, 0, count));
    commit_and_release(writer);
}

void append_prints(uint32_t first, uint32_t count) {
    fpi_writer *writer = open_writer();
    ASSERT_OK(add_prints(writer, first, count));
    commit_and_release(writer);
}

void remove_prints(uint32_t first, uint32_t count) {
    fpi_writer *writer = open_writer();
    for (uint32_t number = first; number < first + count; number++)
        ASSERT_OK(fpi_writer_remove(writer, &(uint64_t){id_of(number)}, 1, &error));
    commit_and_release(writer);
}

fpi_index *open_index(void) {
    fpi_index *index;
    ASSERT_OK(fpi_index_open(context, path, &index, &error));
    return index;
}

uint64_t figure(fpi_index *index, uint32_t key) {
    uint64_t value;
    ASSERT_OK(fpi_index_get(index, key, &value, &error));
    return value;
}

uint64_t file_figure(uint32_t key) {
    fpi_index *index = open_index();
    uint64_t value = figure(index, key);
    fpi_index_release(index);
    return value;
}

bool holds(fpi_index *index, uint32_t number) {
    fpi_prints *prints = make_prints(0, 0);
    fpi_status status = fpi_index_read(index, &(uint64_t){id_of(number)}, 1, prints, &error);
    fpi_prints_release(prints);
    if (status != FPI_OK)
        ASSERT_FAILS(status, FPI_ERROR_NOT_FOUND, "is not enrolled");
    return status == FPI_OK;
}

fpi_status search_for(fpi_index *index, uint32_t number, fpi_results **results) {
    fpi_prints *probe = make_prints(number, 1);
    fpi_status status = fpi_search_batch(index, probe, NULL, results, &error);
    fpi_prints_release(probe);
    return status;
}

void assert_finds(fpi_index *index, uint32_t number) {
    fpi_results *results;
    ASSERT_OK(search_for(index, number, &results));
    ck_assert_uint_gt(fpi_results_count(results), 0);
    ck_assert_uint_eq(fpi_results_ids(results)[0], id_of(number));
    ck_assert_double_eq(fpi_results_scores(results)[0], TOY_COPY_SCORE);
    fpi_results_release(results);
}

void assert_holds(uint32_t count) {
    fpi_index *index = open_index();
    ASSERT_OK(fpi_index_verify(index, NULL, &error));
    ck_assert_uint_eq(figure(index, FPI_INDEX_PRINTS), count);
    for (uint32_t back = 0; back < count; back += 1 + count / 5)
        assert_finds(index, count - 1 - back);
    fpi_index_release(index);
}

image read_image(const char *from) {
    struct stat facts;
    FILE *file = fopen(from, "rb");
    ck_assert_msg(file && fstat(fileno(file), &facts) == 0, "cannot read %s", from);
    image read = {malloc((size_t)facts.st_size), (size_t)facts.st_size};
    ck_assert_uint_eq(fread(read.bytes, 1, read.size, file), read.size);
    fclose(file);
    return read;
}

void write_image(const char *to, const uint8_t *bytes, size_t size) {
    FILE *file = fopen(to, "wb");
    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(fwrite(bytes, 1, size, file), size);
    ck_assert_int_eq(fclose(file), 0);
}

void assert_file_is(const char *file, image wanted) {
    image found = read_image(file);
    ck_assert_uint_eq(found.size, wanted.size);
    ck_assert(memcmp(found.bytes, wanted.bytes, wanted.size) == 0);
    free(found.bytes);
}

static int count_entries(const char *folder) {
    DIR *listing = opendir(folder);
    ck_assert_ptr_nonnull(listing);
    int count = -2;
    while (readdir(listing))
        count++;
    closedir(listing);
    return count;
}

int files_in_scratch(void) {
    return count_entries(scratch_path("."));
}

int open_descriptors(void) {
    return count_entries("/proc/self/fd");
}
