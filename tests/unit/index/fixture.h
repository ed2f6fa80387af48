/* Each test has a context that knows the toy backend, options that name it, and a free path. */
#ifndef TESTS_INDEX_FIXTURE_H
#define TESTS_INDEX_FIXTURE_H

#include "support.h"
#include "toy.h"

#include <stdbool.h>

extern fpi_context *context;
extern fpi_options *options;
extern const char *path;

/* Like SUITE_OF, with the fixture round each test. */
#define INDEX_SUITE(name, ...) index_suite(name, (const TTest *const[]){__VA_ARGS__, NULL})
Suite *index_suite(const char *name, const TTest *const *tests);

/* Replaces `context` with one that knows `backend` and not the toy. NULL: the usual allocator. */
void use_backend(const fpi_backend *backend, const fpi_allocator *allocator);
/* Likewise, with a toy that has these flags in place of its own. */
void use_toy_with(uint32_t flags);
void set_option(uint32_t key, int64_t value);
void set_ballast(const char *bytes);

uint64_t next_random(uint64_t *state);

/* Print `number` is always the same, and has a few minutiae. Its id is id_of(number). */
fpi_prints *make_prints(uint32_t first, uint32_t count);
uint64_t id_of(uint32_t number);

fpi_status add_prints(fpi_writer *writer, uint32_t first, uint32_t count);
fpi_writer *create_writer(void);
fpi_writer *open_writer(void);
void commit_and_release(fpi_writer *writer);

/* Prints 0 to count - 1, in a new index at `path`. */
void build_index(uint32_t count);
void append_prints(uint32_t first, uint32_t count);

void remove_prints(uint32_t first, uint32_t count);

fpi_index *open_index(void);
uint64_t file_figure(uint32_t key);

/* Whether print `number` can be read back. */
bool holds(fpi_index *index, uint32_t number);
uint64_t figure(fpi_index *index, uint32_t key);
fpi_status search_for(fpi_index *index, uint32_t number, fpi_results **results);
void assert_finds(fpi_index *index, uint32_t number);

/* The index at `path` verifies, and holds prints 0 to count - 1. */
void assert_holds(uint32_t count);

/* A whole file, in a block of exactly its size, to be freed. */
typedef struct image {
    uint8_t *bytes;
    size_t size;
} image;

image read_image(const char *from);
void write_image(const char *to, const uint8_t *bytes, size_t size);
void assert_file_is(const char *file, image wanted);
int files_in_scratch(void);
int open_descriptors(void);

#endif
