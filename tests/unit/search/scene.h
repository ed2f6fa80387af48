/* What most tests of searching start from: FINGERS rolled prints, and nothing enrolled yet. */
#ifndef TESTS_SEARCH_SCENE_H
#define TESTS_SEARCH_SCENE_H

#include "gallery.h"

extern fpi_context *context;
extern fpi_prints *gallery, *probes;
extern fpi_options *options; /* the fast effort, and the top 5 */
extern fpi_index *enrolled;
extern fpi_results *found;

/* Gives the suite's tests the scene. */
TCase *scene_case(Suite *suite);
#define SCENE_SUITE(name, ...) scene_suite(name, (const TTest *const[]){__VA_ARGS__, NULL})
Suite *scene_suite(const char *name, const TTest *const *tests);

void set_option(uint32_t key, int64_t value);
void set_attribute(fpi_prints *prints, size_t number, uint32_t key, uint64_t value);

/* Appends a later take of a finger, turned, and returns its number. */
size_t add_take(fpi_prints *prints, uint64_t finger, simulated_kind kind, float degrees);
size_t add_mirrored_take(fpi_prints *prints, uint64_t finger, simulated_kind kind, float degrees);

/* Searches `enrolled` under `options`, into `found`. */
fpi_status search_probe(size_t number);

/* The number in `gallery` of the candidate at `place`. */
uint64_t found_at(size_t place);

#endif
