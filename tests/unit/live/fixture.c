#include "fixture.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

fpi_context *context;
fpi_options *options;
const char *path;

static enum method in_use;

static void set_up(void) {
    context = context_at(NULL, 1);
    use_method(TRIPLET);
    path = scratch_path("gallery.fpi");
}

static void tear_down(void) {
    fpi_options_release(options);
    fpi_context_release(context);
    options = NULL;
}

Suite *live_suite(const char *name, const live_test *tests) {
    TCase *with_fixture = tcase_create(name);
    tcase_add_checked_fixture(with_fixture, set_up, tear_down);
    for (; tests->test; tests++)
        tcase_add_loop_test(with_fixture, tests->test, 0, tests->rounds);
    Suite *suite = suite_create(name);
    suite_add_tcase(suite, with_fixture);
    return suite;
}

void use_method(enum method method) {
    in_use = method;
    fpi_options_release(options);
    options = new_options();
}

enum method method_in_use(void) {
    return in_use;
}

fpi_status create_options(fpi_context *owner, fpi_options **made, fpi_error *cause) {
    bool mcc = in_use == MCC || in_use == MCC_PAPER, paper = in_use >= TRIPLET_PAPER;
    const char *backend = mcc ? "mcc-cluster" : "triplet-hash";
    FPI_TRY(fpi_options_create(owner, made, cause));
    FPI_TRY(fpi_options_set_text(*made, FPI_OPTION_BACKEND, backend, cause));
    FPI_TRY(fpi_options_set_text(*made, FPI_OPTION_PROFILE, paper ? "paper" : "default", cause));
    if (mcc) /* few, so that training is quick and files are small */
        FPI_TRY(fpi_options_set_setting(*made, "clusters", "4", cause));
    FPI_TRY(fpi_options_set(*made, FPI_OPTION_EFFORT, FPI_EFFORT_EXHAUSTIVE, cause));
    FPI_TRY(fpi_options_set(*made, FPI_OPTION_SEGMENT_PRINTS, SEGMENT_PRINTS, cause));
    return fpi_options_set(*made, FPI_OPTION_REPLACE_FILE, 1, cause);
}

fpi_options *new_options(void) {
    fpi_options *made;
    ASSERT_OK(create_options(context, &made, &error));
    return made;
}

void set_option(fpi_options *target, uint32_t key, int64_t value) {
    ASSERT_OK(fpi_options_set(target, key, value, &error));
}

uint32_t random_below(uint64_t *state, size_t limit) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*state >> 32) * limit >> 32);
}

fpi_index *open_index(const char *file) {
    fpi_index *index;
    ASSERT_OK(fpi_index_open(context, file, &index, &error));
    return index;
}

uint64_t figure(fpi_index *index, uint32_t key) {
    uint64_t value;
    ASSERT_OK(fpi_index_get(index, key, &value, &error));
    return value;
}

uint64_t figure_of_file(const char *file, uint32_t key) {
    fpi_index *index = open_index(file);
    uint64_t value = figure(index, key);
    fpi_index_release(index);
    return value;
}

image read_image(const char *file) {
    struct stat facts;
    int source = open(file, O_RDONLY);
    if (source < 0 && errno == ENOENT)
        return (image){0};
    ck_assert_int_eq(fstat(source, &facts), 0);
    image content = {malloc((size_t)facts.st_size + 1), (size_t)facts.st_size};
    ck_assert_int_eq(read(source, content.bytes, content.size), facts.st_size);
    close(source);
    return content;
}

/* Always a new file, since handles may still map the old one. */
void write_image(const char *file, image content) {
    ck_assert(unlink(file) == 0 || errno == ENOENT);
    if (!content.bytes)
        return;
    int target = open(file, O_WRONLY | O_CREAT, 0600);
    ck_assert_int_eq(write(target, content.bytes, content.size), content.size);
    close(target);
}

bool same_image(image a, image b) {
    if (!a.bytes || !b.bytes)
        return a.bytes == b.bytes;
    return a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

static int entries_of(const char *folder) {
    int count = -2; /* "." and ".." */
    DIR *listing = opendir(folder);
    ck_assert_ptr_nonnull(listing);
    while (readdir(listing))
        count++;
    closedir(listing);
    return count;
}

int files_in_scratch(void) {
    return entries_of(scratch_path("."));
}

int open_descriptors(void) {
    return entries_of("/proc/self/fd");
}

void assert_child_passes(pid_t child) {
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}
