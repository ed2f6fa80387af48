/* What both profiles must do. */
#include "rig.h"

#include "backends/mcc/tuned/tuned.h"
#include "core/error.h"
#include "index/centroids.h"

#include <stdlib.h>

enum { FINGERS = 24 };

static recipe usual;
static fpi_prints *prints;
static rig self;
static fpi_hit hits[MOST_PRINTS], others[MOST_PRINTS];

static void start(int profile) {
    usual = (recipe){profile ? "default" : "paper", .settings = {{"clusters", "12"}}};
    prints = simulated(FINGERS, 0, SIMULATED_PLAIN);
    rig_start(&self, usual, prints);
    ASSERT_OK(rig_search(&self, fpi_prints_view(prints, 2), hits));
    ck_assert_double_gt(hits[2].score, profile ? 100 * MCC_NATS_PER_WEIGHT : 100);
}

static void stop(void) {
    rig_stop(&self);
    fpi_prints_release(prints);
}

static void assert_same_answer(recipe how) {
    rig other;
    rig_start(&other, how, prints);
    ck_assert(fpi_centroids_equal(fpi_snapshot_centroids(self.snapshot),
                                  fpi_snapshot_centroids(other.snapshot)));
    const fpi_segment *ours = self.gallery.segments, *theirs = other.gallery.segments;
    ck_assert_int_eq(other.gallery.segment_count > 1, how.segment_prints > 0);
    for (uint32_t i = 0; !how.segment_prints && i < ours->section_count; i++)
        ck_assert(
            ours->sections[i].size == theirs->sections[i].size &&
            !memcmp(ours->sections[i].bytes, theirs->sections[i].bytes, ours->sections[i].size));
    ASSERT_OK(rig_search(&other, fpi_prints_view(prints, 2), others));
    ck_assert_mem_eq(hits, others, sizeof hits);
    rig_stop(&other);
}

START_TEST(levels_threads_and_segments_give_one_answer) {
    start(_i);
    recipe how = usual;
    for (const char *const *simd = simd_levels(); *simd; simd++) {
        how.simd = *simd;
        assert_same_answer(how);
    }
    how.threads = 3;
    assert_same_answer(how);
    how.segment_prints = 7;
    assert_same_answer(how);
}
END_TEST

START_TEST(only_eligible_prints_come_and_the_best_are_among_the_wanted) {
    start(_i);
    self.wanted = 3;
    ASSERT_OK(rig_search(&self, fpi_prints_view(prints, 2), others));
    for (size_t slot = 0; slot < FINGERS; slot++) {
        int ahead = 0;
        for (size_t other = 0; other < FINGERS; other++)
            ahead += hits[other].score > hits[slot].score;
        ck_assert(others[slot].score == hits[slot].score || (ahead >= 3 && others[slot].score < 0));
    }
    self.wanted = MOST_PRINTS;
    const uint64_t odd_slots = 0xaaaaaaaaaaaaaaaaU;
    self.gallery.eligible = &odd_slots;
    ASSERT_OK(rig_search(&self, fpi_prints_view(prints, 2), others));
    for (size_t slot = 0; slot < FINGERS; slot++)
        ck_assert(slot % 2 ? others[slot].score >= hits[slot].score : others[slot].score < 0);
}
END_TEST

START_TEST(odd_prints_and_samples_work) {
    start(_i);
    fpi_prints *odd = new_prints(), *sample = new_prints();
    append_random(odd, 1, FPI_MAX_MINUTIAE, 1500);
    append_random(odd, 2, 0, 0);
    append_random(odd, 3, 100, 3);
    append_random(odd, 4, 5, FPI_MAX_COORDINATE);
    for (int copy = 0; copy < 3; copy++)
        append_random(odd, 5, 40, 200);
    for (int round = 0; round < 2; round++) {
        rig other;
        usual.sample = sample;
        rig_start(&other, usual, odd);
        ASSERT_OK(rig_search(&other, fpi_prints_view(odd, round ? 0 : 4), others));
        ck_assert(others[round ? 0 : 4].score > (_i ? 100 * MCC_NATS_PER_WEIGHT : 100) &&
                  others[1].score < 0);
        ck_assert(others[4].score == others[5].score && others[5].score == others[6].score);
        ASSERT_FAILS(rig_search(&other, fpi_prints_view(odd, 3), others), FPI_ERROR_UNSEARCHABLE,
                     "minutiae");
        rig_stop(&other);
        append_random(sample, 5, 40, 200);
    }
    fpi_prints_release(sample);
    fpi_prints_release(odd);
}
END_TEST

/* Copies end at their slack, so that the sanitizers see any read beyond it. */
static uint8_t *copy_of(fpi_section section) {
    uint8_t *copy = calloc(section.size + FPI_SECTION_SLACK, 1);
    ck_assert_ptr_nonnull(copy);
    return memcpy(copy, section.bytes, section.size);
}

START_TEST(damage_is_refused_or_stays_in_bounds) {
    start(_i);
    fpi_segment segment = *self.gallery.segments;
    fpi_section sections[3];
    memcpy(sections, segment.sections, segment.section_count * sizeof *sections);
    segment.sections = sections;
    self.gallery.segments = &segment;
    uint64_t random = 1;
    for (uint32_t trial = 0; trial < 12; trial++) {
        fpi_section *section = &sections[trial % segment.section_count], intact = *section;
        uint8_t *bytes = copy_of(intact);
        for (size_t i = 0; i < intact.size / 8; i++)
            bytes[fpi_random(&random) % (intact.size - 4)] = (uint8_t)fpi_random(&random);
        section->bytes = bytes;
        ASSERT_OK(self.backend->validate(self.host, self.model, &segment, 0, &error));
        ASSERT_OK(rig_search(&self, fpi_prints_view(prints, trial), others));
        if (section < sections + 2) /* any bits are a code */
            ASSERT_FAILS(self.backend->validate(self.host, self.model, &segment, 1, &error),
                         FPI_ERROR_DAMAGED, "mcc-cluster");
        section->size -= 4;
        ASSERT_FAILS(self.backend->validate(self.host, self.model, &segment, 0, &error),
                     FPI_ERROR_DAMAGED, "sections");
        *section = intact;
        free(bytes);
    }
    segment.section_count--;
    ASSERT_FAILS(self.backend->validate(self.host, self.model, &segment, 0, &error),
                 FPI_ERROR_DAMAGED, "sections");
}
END_TEST

START_TEST(bad_models_and_settings_are_refused) {
    start(_i);
    static uint32_t words[400] = {[MCC_CLUSTERS] = 1, [MCC_MINUTIAE] = 50, [MCC_MOST_SETTINGS] = 1};
    fpi_section bytes = {(const uint8_t *)words,
                         4 * (MCC_MOST_SETTINGS + 2) + self.model->clusters->bits};
    void *model;
    ASSERT_OK(self.backend->load(self.host, bytes, &model, &error));
    self.backend->unload(self.host, model);
    words[MCC_MINUTIAE] = 0;
    ASSERT_FAILS(self.backend->load(self.host, bytes, &model, &error), FPI_ERROR_DAMAGED,
                 "setting");
    for (bytes.size--; bytes.size > 0; bytes.size /= 8)
        ASSERT_FAILS(self.backend->load(self.host, bytes, &model, &error), FPI_ERROR_DAMAGED,
                     "clusters");
    ck_assert_ptr_nonnull(strstr(fpi_centroids_settings(fpi_snapshot_centroids(self.snapshot)),
                                 "clusters=12 seed=1"));
    usual.settings[0][1] = "4097";
    ASSERT_FAILS(build_index(self.context, usual, prints, scratch_path("bad")), FPI_ERROR_ARGUMENT,
                 "1 to 4096");
}
END_TEST

static fpi_status discard(fpi_sink *sink, const void *bytes, size_t count, fpi_error *cause) {
    (void)sink, (void)bytes, (void)count, (void)cause;
    return FPI_OK;
}

static fpi_status next_section(fpi_sink *sink, fpi_error *cause) {
    return discard(sink, NULL, 0, cause);
}

static void lend(const fpi_print_source *source, uint32_t number, fpi_print_view *print) {
    (void)source;
    *print = fpi_prints_view(prints, number);
}

static fpi_status train_build_and_search(fpi_context *context) {
    rig failing = self;
    fpi_hosting_init(&failing.hosting, context, NULL, "testing");
    failing.host = &failing.hosting.host;
    failing.query = NULL;
    fpi_print_source source = {.size = sizeof source, .count = 2, .get = lend};
    fpi_sink sink = {sizeof sink, discard, next_section};
    FPI_TRY(self.backend->train(failing.host, &(fpi_setting){"clusters", "2"}, 1, &source, &sink,
                                &error));
    FPI_TRY(self.backend->build(failing.host, self.model, &source, &sink, &error));
    fpi_status status = rig_search(&failing, fpi_prints_view(prints, 2), others);
    self.backend->release_query(failing.host, failing.query);
    return status;
}

START_TEST(any_allocation_may_fail) {
    start(_i);
    fail_each_allocation(2, train_build_and_search);
    ck_assert_mem_eq(hits, others, sizeof hits);
}
END_TEST

static int checks_left;

static fpi_status stop_in_time(const fpi_host *host, fpi_error *cause) {
    (void)host;
    return checks_left-- > 0 ? FPI_OK : fpi_fail(cause, FPI_ERROR_DEADLINE, "time is up");
}

START_TEST(a_search_stops_midway_and_the_next_is_whole) {
    start(_i);
    self.hosting.host.check_stop = stop_in_time;
    checks_left = 5;
    ASSERT_FAILS(rig_search(&self, fpi_prints_view(prints, 2), others), FPI_ERROR_DEADLINE,
                 "is up");
    checks_left = INT32_MAX;
    ASSERT_OK(rig_search(&self, fpi_prints_view(prints, 2), others));
    ck_assert_mem_eq(hits, others, sizeof hits);
}
END_TEST

Suite *test_suite(void) {
    const TTest *tests[] = {levels_threads_and_segments_give_one_answer,
                            only_eligible_prints_come_and_the_best_are_among_the_wanted,
                            odd_prints_and_samples_work,
                            damage_is_refused_or_stays_in_bounds,
                            bad_models_and_settings_are_refused,
                            any_allocation_may_fail,
                            a_search_stops_midway_and_the_next_is_whole};
    Suite *suite = suite_create("profiles");
    TCase *both = tcase_create("both");
    tcase_add_checked_fixture(both, NULL, stop);
    for (size_t i = 0; i < FPI_LENGTH(tests); i++)
        tcase_add_loop_test(both, tests[i], 0, 2);
    suite_add_tcase(suite, both);
    return suite;
}
