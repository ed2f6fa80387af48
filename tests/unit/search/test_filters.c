/* Filters against a plain reading of their rules, and the other ways to steer a search. */
#include "scene.h"

#include "core/maths.h"

#include <math.h>
#include <unistd.h>

typedef struct rules {
    uint64_t fingers, impressions, all, any, none;
    int64_t subject;
    uint64_t listed_step; /* ids whose number this divides; 0 for no list */
    bool odd_subjects;    /* by predicate */
} rules;

static uint64_t attribute(size_t number, uint32_t key) {
    return fpi_prints_get(gallery, number, key);
}

static bool admits(const rules *rule, size_t n) {
    uint64_t finger = attribute(n, FPI_ATTRIBUTE_FINGER), tags = attribute(n, FPI_ATTRIBUTE_TAGS);
    uint64_t subject = attribute(n, FPI_ATTRIBUTE_SUBJECT);
    return (!rule->fingers || !finger || rule->fingers >> finger & 1) &&
           (!rule->impressions ||
            rule->impressions >> attribute(n, FPI_ATTRIBUTE_IMPRESSION) & 1) &&
           (tags & rule->all) == rule->all && (!rule->any || tags & rule->any) &&
           !(tags & rule->none) && (rule->subject < 0 || subject == (uint64_t)rule->subject) &&
           (!rule->listed_step || n % rule->listed_step == 0) &&
           (!rule->odd_subjects || subject % 2);
}

static int32_t keep_odd_subjects(void *user, size_t count, const uint64_t *ids,
                                 const uint64_t *subjects, const uint64_t *tags, uint8_t *keep) {
    for (size_t i = 0; i < count; i++)
        keep[i] = subjects[i] % 2 && tags[i] == attribute(ids[i] - FIRST_ID, FPI_ATTRIBUTE_TAGS);
    return user != NULL;
}

static void apply(const rules *rule) {
    set_option(FPI_OPTION_FINGERS, (int64_t)rule->fingers);
    set_option(FPI_OPTION_IMPRESSIONS, (int64_t)rule->impressions);
    set_option(FPI_OPTION_TAGS_ALL, (int64_t)rule->all);
    set_option(FPI_OPTION_TAGS_ANY, (int64_t)rule->any);
    set_option(FPI_OPTION_TAGS_NONE, (int64_t)rule->none);
    set_option(FPI_OPTION_SUBJECT, rule->subject);
    uint64_t ids[FINGERS + 1], count = 0;
    for (uint64_t n = 0; rule->listed_step && n <= FINGERS; n += rule->listed_step)
        ids[count++] = FIRST_ID + n;
    ASSERT_OK(fpi_options_set_ids(options, count ? ids : NULL, count, &error));
    fpi_options_set_predicate(options, rule->odd_subjects ? keep_odd_subjects : NULL, NULL);
}

static uint64_t sometimes(uint64_t *random, uint64_t mask) {
    return fpi_random(random) % 4 ? 0 : fpi_random(random) & mask;
}

static void assert_listed(const rules *rule, size_t *admitted) {
    fpi_array *list;
    ASSERT_OK(fpi_index_ids(enrolled, options, &list, &error));
    size_t rows;
    const uint64_t *ids = fpi_array_cells(list, NULL, &rows, NULL);
    *admitted = 0;
    for (size_t n = 0; n < FINGERS; n++)
        if (admits(rule, n) && (*admitted >= rows || ids[(*admitted)++] != FIRST_ID + n))
            ck_abort_msg("print %zu is not listed in its place", n);
    fpi_array_release(list);
    uint64_t count;
    ASSERT_OK(fpi_index_count(enrolled, options, &count, &error));
    ck_assert(count == *admitted && rows == *admitted);
}

START_TEST(random_filters_admit_what_their_rules_say_and_lists_stay_full) {
    const uint64_t tag_bits = 1 | 2 | UINT64_C(1) << 63;
    uint64_t random = 1;
    for (size_t n = 0; n < FINGERS; n++) {
        set_attribute(gallery, n, FPI_ATTRIBUTE_FINGER, fpi_random(&random) % 11);
        set_attribute(gallery, n, FPI_ATTRIBUTE_IMPRESSION, fpi_random(&random) % 4);
        set_attribute(gallery, n, FPI_ATTRIBUTE_TAGS, fpi_random(&random) & tag_bits);
        set_attribute(gallery, n, FPI_ATTRIBUTE_SUBJECT, fpi_random(&random) % 9);
    }
    enrolled = index_of(context, (layout){_i ? "mcc-cluster" : NULL, 70, true}, gallery);
    for (uint64_t round = 0; round < 24; round++) {
        rules rule = {sometimes(&random, 0x7FE),    sometimes(&random, 15),
                      sometimes(&random, tag_bits), sometimes(&random, tag_bits),
                      sometimes(&random, tag_bits), (int64_t)sometimes(&random, 3) - 1,
                      sometimes(&random, 3),        sometimes(&random, 1)};
        apply(&rule);
        size_t admitted;
        assert_listed(&rule, &admitted);
        ASSERT_OK(search_probe(add_take(probes, round, SIMULATED_PLAIN, 0)));
        ck_assert_uint_eq(fpi_results_statistic(found, FPI_STATISTIC_ELIGIBLE), admitted);
        ck_assert_uint_eq(fpi_results_count(found), admitted < 5 ? admitted : 5);
        for (size_t place = 0; place < fpi_results_count(found); place++)
            ck_assert(admits(&rule, found_at(place)));
        ck_assert(!admits(&rule, round) || found_at(0) == round);
    }
}
END_TEST

START_TEST(an_empty_list_admits_nothing_and_a_predicate_can_cancel) {
    enrolled = index_of(context, (layout){0}, gallery);
    size_t probe = add_take(probes, 1, SIMULATED_PLAIN, 0);
    ASSERT_OK(fpi_options_set_ids(options, &(uint64_t){0}, 0, &error));
    ASSERT_OK(search_probe(probe));
    ck_assert_uint_eq(fpi_results_count(found), 0);
    ASSERT_OK(fpi_options_set_ids(options, NULL, 0, &error));
    fpi_options_set_predicate(options, keep_odd_subjects, &probe);
    ASSERT_FAILS(search_probe(probe), FPI_ERROR_CANCELLED, "predicate");
}
END_TEST

/* Drops the best candidate, and ranks the others by rising id. */
static int32_t rescore(void *user, const fpi_prints *list, size_t probe,
                       const fpi_prints *candidates, double *scores) {
    *(size_t *)user = fpi_prints_count(candidates);
    for (size_t i = 0; i < fpi_prints_count(candidates); i++)
        scores[i] = i ? -(double)(fpi_prints_get(candidates, i, FPI_ATTRIBUTE_ID) - FIRST_ID) : NAN;
    return !same_print(list, probe, probes, 0);
}

START_TEST(a_shortlist_holds_the_mate_and_a_rescorer_has_the_last_word) {
    enrolled = index_of(context, (layout){0}, gallery);
    set_option(FPI_OPTION_SHORTLIST, 1);
    ASSERT_OK(search_probe(add_take(probes, 9, SIMULATED_PLAIN, 0)));
    ck_assert(found_at(0) == 9 && isnan(fpi_results_rates(found)[0]));
    ck_assert_uint_eq(fpi_results_statistic(found, FPI_STATISTIC_COMPARED), 0);
    ck_assert_uint_gt(fpi_results_statistic(found, FPI_STATISTIC_SHORTLISTED), 5);

    size_t given = 0;
    fpi_options_set_rescorer(options, rescore, &given);
    set_option(FPI_OPTION_RESCORED, 30);
    set_option(FPI_OPTION_SHORTLIST, 0);
    ASSERT_OK(search_probe(0));
    ck_assert_uint_eq(given, 30);
    for (size_t place = 0; place < 5; place++) {
        ck_assert(found_at(place) != 9 && (!place || found_at(place) > found_at(place - 1)));
        ck_assert(fpi_results_scores(found)[place] == -(double)found_at(place));
        ck_assert(fpi_results_rates(found)[place] > 0.001);
    }
    ASSERT_FAILS(search_probe(add_take(probes, 2, SIMULATED_PLAIN, 0)), FPI_ERROR_CANCELLED,
                 "rescorer");
}
END_TEST

static int32_t dawdle(void *user, const char *stage, double fraction) {
    (void)user, (void)stage, (void)fraction;
    return usleep(2000);
}

START_TEST(a_stopped_search_says_why_and_gives_no_answer) {
    enrolled = index_of(context, (layout){0}, gallery);
    add_take(probes, 1, SIMULATED_LATENT, 0);
    fpi_options_set_progress(options, dawdle, NULL);
    ASSERT_OK(search_probe(0));
    set_option(FPI_OPTION_DEADLINE, 1);
    ASSERT_FAILS(search_probe(0), FPI_ERROR_DEADLINE, "deadline");
    ASSERT_FAILS(fpi_search_batch(enrolled, probes, options, &found, &error), FPI_ERROR_DEADLINE,
                 "");
    ck_assert_ptr_null(found);

    fpi_cancellation *cancellation;
    ASSERT_OK(fpi_cancellation_create(context, &cancellation, &error));
    fpi_options_set_cancellation(options, cancellation);
    fpi_cancellation_request(cancellation);
    fpi_cancellation_release(cancellation);
    ASSERT_FAILS(fpi_search_subject(enrolled, probes, options, &found, &error), FPI_ERROR_CANCELLED,
                 "cancelled");
    ck_assert_ptr_null(found);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("filters");
    TCase *all = scene_case(suite);
    tcase_add_loop_test(all, random_filters_admit_what_their_rules_say_and_lists_stay_full, 0, 2);
    tcase_add_test(all, an_empty_list_admits_nothing_and_a_predicate_can_cancel);
    tcase_add_test(all, a_shortlist_holds_the_mate_and_a_rescorer_has_the_last_word);
    tcase_add_test(all, a_stopped_search_says_why_and_gives_no_answer);
    return suite;
}
