/* Each test has a context, options that name one of the built-in methods, and a free path. */
#ifndef TESTS_LIVE_FIXTURE_H
#define TESTS_LIVE_FIXTURE_H

#include "support.h"

#include "core/error.h"

#include <stdbool.h>
#include <sys/types.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

enum { SEGMENT_PRINTS = 8 };

enum method { TRIPLET, MCC, TRIPLET_PAPER, MCC_PAPER, METHODS };

extern fpi_context *context;
extern fpi_options *options;
extern const char *path;

/* A test, run `rounds` times with `_i` counting them. */
typedef struct live_test {
    const TTest *test;
    int rounds;
} live_test;

#define LIVE_SUITE(name, ...) live_suite(name, (const live_test[]){__VA_ARGS__, {NULL, 0}})
Suite *live_suite(const char *name, const live_test *tests);

/* Tests start with TRIPLET. */
void use_method(enum method method);
enum method method_in_use(void);

/*
 * They name the method in use, ask for an exhaustive search and allow replacing files. They also
 * limit segments to SEGMENT_PRINTS, or a small gallery would have none.
 */
fpi_status create_options(fpi_context *owner, fpi_options **made, fpi_error *cause);
fpi_options *new_options(void);
void set_option(fpi_options *target, uint32_t key, int64_t value);

uint32_t random_below(uint64_t *state, size_t limit);

fpi_index *open_index(const char *file);
uint64_t figure(fpi_index *index, uint32_t key);
uint64_t figure_of_file(const char *file, uint32_t key);

/* A whole file, to be freed. An absent one has no bytes. */
typedef struct image {
    uint8_t *bytes;
    size_t size;
} image;

image read_image(const char *file);
void write_image(const char *file, image content);
bool same_image(image a, image b);
int files_in_scratch(void);
int open_descriptors(void);

/* Waits for `child`, which must exit with 0. */
void assert_child_passes(pid_t child);

#endif
