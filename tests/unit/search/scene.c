#include "scene.h"

fpi_context *context;
fpi_prints *gallery, *probes;
fpi_options *options;
fpi_index *enrolled;
fpi_results *found;

static void start(void) {
    context = context_at(NULL, 2);
    gallery = rolled_fingers(FINGERS);
    probes = new_prints();
    ASSERT_OK(fpi_options_create(context, &options, &error));
    set_option(FPI_OPTION_EFFORT, FPI_EFFORT_FAST);
    set_option(FPI_OPTION_TOP, 5);
}

static void stop(void) {
    fpi_results_release(found);
    fpi_index_release(enrolled);
    fpi_options_release(options);
    fpi_prints_release(probes);
    fpi_prints_release(gallery);
    fpi_context_release(context);
}

TCase *scene_case(Suite *suite) {
    TCase *all = tcase_create("all");
    tcase_add_checked_fixture(all, start, stop);
    suite_add_tcase(suite, all);
    return all;
}

Suite *scene_suite(const char *name, const TTest *const *tests) {
    Suite *suite = suite_create(name);
    for (TCase *all = scene_case(suite); *tests; tests++)
        tcase_add_test(all, *tests);
    return suite;
}

void set_option(uint32_t key, int64_t value) {
    ASSERT_OK(fpi_options_set(options, key, value, &error));
}

void set_attribute(fpi_prints *prints, size_t number, uint32_t key, uint64_t value) {
    ASSERT_OK(fpi_prints_set(prints, number, key, value, &error));
}

static size_t add(fpi_prints *prints, uint64_t finger, simulated_kind kind, float degrees,
                  bool mirrored) {
    simulated_print print;
    simulate_print(finger, 1, kind, &print);
    for (fpi_minutia *each = print.minutiae; mirrored && each < print.minutiae + print.count;
         each++)
        *each =
            (fpi_minutia){1024 - each->x, each->y, 180 - each->angle, each->quality, each->type, 0};
    simulate_move(&print, degrees, 0, 0);
    append_simulated(prints, &print);
    return fpi_prints_count(prints) - 1;
}

size_t add_take(fpi_prints *prints, uint64_t finger, simulated_kind kind, float degrees) {
    return add(prints, finger, kind, degrees, false);
}

size_t add_mirrored_take(fpi_prints *prints, uint64_t finger, simulated_kind kind, float degrees) {
    return add(prints, finger, kind, degrees, true);
}

fpi_status search_probe(size_t number) {
    fpi_results_release(found);
    found = NULL;
    fpi_query *query;
    ASSERT_OK(fpi_query_create(context, options, &query, &error));
    fpi_status status = fpi_query_set_print(query, probes, number, &error);
    if (status == FPI_OK)
        status = fpi_search(enrolled, query, &found, &error);
    fpi_query_release(query);
    return status;
}

uint64_t found_at(size_t place) {
    ck_assert_uint_lt(place, fpi_results_count(found));
    return fpi_results_ids(found)[place] - FIRST_ID;
}
