/* Accuracy on real plain fingers. */
#include "harness.h"

#include "print/geometry.h"

#include <stdio.h>
#include <string.h>

enum { FINGERS = 100, TOP = 20 };

typedef struct impression {
    char label[64]; /* the finger and the impression's number */
    fpi_print_view print;
} impression;

/* Lines are `finger,impression,x,y,angle,quality`, with those of one impression together. */
static size_t read_impressions(FILE *file, impression *impressions, size_t most) {
    char line[sizeof impressions->label];
    size_t count = 0;
    fpi_point *points = NULL;
    ck_assert_ptr_nonnull(fgets(line, sizeof line, file));
    while (fgets(line, sizeof line, file)) {
        char *field = strchr(strchr(line, ',') + 1, ',');
        *field = '\0';
        if (count == 0 || strcmp(line, impressions[count - 1].label) != 0) {
            if (count == most)
                break;
            points = test_memory(FPI_MAX_MINUTIAE * sizeof *points);
            memcpy(impressions[count].label, line, sizeof line);
            impressions[count++].print = (fpi_print_view){.minutiae = points};
        }
        fpi_point *point = &points[impressions[count - 1].print.minutia_count++];
        point->x = (int16_t)strtol(field + 1, &field, 10);
        point->y = (int16_t)strtol(field + 1, &field, 10);
        point->angle = (uint16_t)FPI_DEGREES(strtol(field + 1, &field, 10));
    }
    return count;
}

/* The first fingers that have two impressions. */
static void read_pairs(const char *path, fpi_print_view *first, fpi_print_view *second) {
    static impression impressions[3 * FINGERS];
    FILE *file = fopen(path, "r");
    ck_assert_ptr_nonnull(file);
    size_t count = read_impressions(file, impressions, FPI_LENGTH(impressions)), pairs = 0;
    ck_assert_int_eq(fclose(file), 0);
    for (size_t i = 1; i < count && pairs < FINGERS; i++) {
        const char *label = impressions[i].label;
        if (strncmp(label, impressions[i - 1].label, strcspn(label, ",") + 1) == 0) {
            first[pairs] = impressions[i - 1].print;
            second[pairs++] = impressions[i].print;
        }
    }
    ck_assert_uint_eq(pairs, FINGERS);
}

START_TEST(three_quarters_of_real_mates_reach_the_top_twenty) {
    const char *path = data_path("benchmark/data/plain-minex3.csv");
    if (!path)
        return;
    fpi_print_view gallery[FINGERS], queries[FINGERS];
    read_pairs(path, gallery, queries);
    test_rig rig;
    rig_start(&rig, context_at(NULL, 1));
    ASSERT_OK(rig_train(&rig, NULL, 0, gallery, FINGERS));
    ASSERT_OK(rig_add_segment(&rig, gallery, FINGERS));
    int found = 0;
    for (size_t finger = 0; finger < FINGERS; finger++) {
        double scores[FINGERS];
        test_probe probe = {queries[finger], .rotation = 180};
        ASSERT_OK(rig_search(&rig, probe, scores));
        int rank = 0;
        for (int other = 0; other < FINGERS; other++)
            rank += scores[other] >= scores[finger];
        found += rank <= TOP;
    }
    ck_assert_int_ge(found, FINGERS * 3 / 4);
    rig_stop(&rig);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("triplet real", three_quarters_of_real_mates_reach_the_top_twenty);
}
