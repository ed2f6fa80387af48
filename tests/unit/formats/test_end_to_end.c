/* What is read from a file reaches the search. */
#include "records.h"

#include <stdio.h>

enum { FINGERS = 40 };

static fpi_prints *prints;

static fpi_index *index_of(const fpi_prints *gallery) {
    fpi_context *context = context_at(NULL, 1);
    fpi_index *index;
    ASSERT_OK(fpi_index_build(context, gallery, NULL, NULL, test_options(), &index, &error));
    fpi_context_release(context);
    return index;
}

static fpi_index *enrol_specimens(void) {
    for (uint64_t finger = 0; finger < FINGERS; finger++) {
        specimen view = specimen_of(finger, 255);
        put_finger_record(&input, finger % EDITIONS, &view, 1, 197, 197);
    }
    ASSERT_OK(read_bytes(input.data, input.size, prints));
    return index_of(prints);
}

typedef struct answer {
    uint64_t id; /* UINT64_MAX for none */
    double score;
} answer;

/* The best candidate for the only print of `probes`. */
static answer search(fpi_index *index, const fpi_prints *probes) {
    fpi_results *results;
    ck_assert_uint_eq(fpi_prints_count(probes), 1);
    ASSERT_OK(fpi_search_batch(index, probes, NULL, &results, &error));
    answer best = fpi_results_count(results)
                      ? (answer){*fpi_results_ids(results), *fpi_results_scores(results)}
                      : (answer){UINT64_MAX, 0};
    fpi_results_release(results);
    return best;
}

static answer search_as(fpi_index *index, block kind, const specimen *view, const char *markup) {
    input.size = 0;
    PUT_TRANSACTION(&input, type9_of(kind, 1, view, markup), TYPE14);
    ASSERT_OK(read_bytes(input.data, input.size, prints));
    return search(index, prints);
}

/* Another impression of the finger. It is mirrored after it is turned. */
static specimen mark_of(uint64_t finger, float degrees, bool mirrored) {
    specimen view = specimen_of(finger, 255);
    simulate_print(finger, 1, SIMULATED_PLAIN, &view.print);
    simulate_move(&view.print, degrees, 50, 50);
    view.print.impression = FPI_IMPRESSION_LATENT;
    for (size_t i = 0; mirrored && i < view.print.count; i++) {
        view.print.minutiae[i].x = SPECIMEN_WIDTH - view.print.minutiae[i].x;
        view.print.minutiae[i].angle = 180 - view.print.minutiae[i].angle;
    }
    return view;
}

static double score_of_mate(answer best, uint64_t finger) {
    return best.id == finger ? best.score : 0;
}

START_TEST(turned_and_mirrored_markups_find_their_mates) {
    fpi_index *index = enrol_specimens();
    for (int finger = 0; finger < 12; finger++) {
        int tilt = (finger % 2 ? 1 : -1) * (65 + 5 * finger), mirroring = finger % 3;
        specimen mark = mark_of(finger, (float)tilt, mirroring);
        const char *flag = (const char *[]){"", ";9.315:L", ";9.315:U"}[mirroring];
        char markup[100];
        int seen = mirroring ? -tilt : tilt; /* the tilt is that of the image as it is */
        snprintf(markup, sizeof markup, "9.301:%d~15%s", seen, flag);
        answer best = search_as(index, EFS, &mark, markup);
        ck_assert_msg(best.id == (uint64_t)finger, "finger %d is missed", finger);
        ck_assert_uint_eq(search_as(index, EFS, &mark, mirroring ? flag + 1 : "").id, finger);
        /* Wrong markup is obeyed too. */
        snprintf(markup, sizeof markup, "9.301:%d~15%s", -seen, mirroring ? ";9.315:L" : "");
        ck_assert_double_lt(score_of_mate(search_as(index, EFS, &mark, markup), finger),
                            best.score / 2);
    }
    fpi_index_release(index);
}
END_TEST

START_TEST(fingers_and_regions_narrow_the_search) {
    fpi_index *index = enrol_specimens();
    specimen mark = mark_of(3, 0, false);
    answer best = search_as(index, EFS, &mark, "9.302:4|9");
    ck_assert_uint_eq(best.id, 3);
    ck_assert_uint_ne(search_as(index, EFS, &mark, "9.302:5|9").id, 3);
    answer half = search_as(index, EFS, &mark, "9.300:2650~5500~200~100");
    ck_assert_double_lt(half.score, best.score * 0.8);
    fpi_index_release(index);
}
END_TEST

static double score_with(fpi_index *index, const specimen *view, block kind, int more_ridges,
                         float core_shift) {
    specimen changed = *view;
    changed.core.x += core_shift;
    for (size_t i = 0; i < SPECIMEN_RIDGE_COUNTS; i++)
        changed.ridge_counts[i].count += more_ridges;
    return search_as(index, kind, &changed, "").score;
}

START_TEST(ridge_counts_and_cores_reach_the_secondary_key) {
    specimen view = specimen_of(1, 3); /* one triplet, and a count for one of its sides */
    ASSERT_OK(fpi_options_set_text(test_options(), FPI_OPTION_PROFILE, "paper", &error));
    for (edition kind = 0; kind < EDITIONS; kind++) {
        input.size = 0;
        put_finger_record(&input, kind, &view, 1, 197, 197);
        ASSERT_OK(read_bytes(input.data, input.size, prints));
        fpi_index *index = index_of(prints);
        double alike = score_with(index, &view, kind % BLOCKS, 0, 0);
        ck_assert_double_lt(score_with(index, &view, kind % BLOCKS, 5, 0), alike);
        ck_assert_double_lt(score_with(index, &view, M1, 0, 400),
                            score_with(index, &view, M1, 0, 0));
        fpi_index_release(index);
    }
}
END_TEST

START_TEST(each_encoding_of_the_reference_print_finds_the_others) {
    fpi_prints *references = reference_prints(), *gallery = new_prints();
    for (size_t enrolled = 0; enrolled < fpi_prints_count(references); enrolled++) {
        fpi_prints_clear(gallery);
        ASSERT_OK(simulate_prints(gallery, 0, FINGERS, 0, SIMULATED_ROLLED, &error));
        ASSERT_OK(fpi_prints_append_copy(gallery, references, enrolled, &error));
        fpi_index *index = index_of(gallery);
        for (size_t probe = 0; probe < fpi_prints_count(references); probe++) {
            fpi_prints_clear(prints);
            ASSERT_OK(fpi_prints_append_copy(prints, references, probe, &error));
            ck_assert_uint_eq(search(index, prints).id, FINGERS);
        }
        fpi_index_release(index);
    }
    fpi_prints_release(gallery);
    fpi_prints_release(references);
}
END_TEST

Suite *test_suite(void) {
    prints = new_prints();
    return SUITE_OF("end_to_end", turned_and_mirrored_markups_find_their_mates,
                    fingers_and_regions_narrow_the_search,
                    ridge_counts_and_cores_reach_the_secondary_key,
                    each_encoding_of_the_reference_print_finds_the_others);
}
