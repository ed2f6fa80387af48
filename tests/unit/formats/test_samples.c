/* Public files, against the values that their README lists. */
#include "records.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static fpi_prints *prints;

static fpi_status read_sample(const char *name) {
    char relative[300];
    snprintf(relative, sizeof relative, "samples/%s", name);
    return read_path(data_path(relative), prints);
}

/* A row is "| finger | minutiae | raw | x, y, angle |". Without an image, y starts with H. */
static void assert_row(char *row, const char *name, size_t view) {
    char *at = row;
    unsigned long finger = strtoul(at + 1, &at, 10), count = strtoul(at + 2, &at, 10);
    at = strchr(at + 2, '|');
    float x = strtof(at + 1, &at), y = at[2] == 'H' ? NAN : strtof(at + 1, NULL);
    float angle = strtof(strchr(at + 1, ',') + 1, NULL);
    ck_assert_msg(minutia_count(prints, view) == count, "%s has %s", name, outline(prints));
    ck_assert_uint_eq(fpi_prints_get(prints, view, FPI_ATTRIBUTE_FINGER), finger);
    const fpi_minutia *first = fpi_prints_minutiae(prints, view, NULL);
    ck_assert_msg(fabsf(first->x - x) < 0.01F && !(fabsf(first->y - y) > 0.01F) &&
                      fabsf(first->angle - angle) < 0.01F,
                  "%s starts with %g, %g, %g", name, first->x, first->y, first->angle);
}

/* Returns whether rows are to be checked. */
static bool open_section(const char *name) {
    if (strncmp(name, "iso", 3) != 0 && strncmp(name, "an", 2) != 0)
        return false;
    if (strstr(name, "no-minutiae"))
        ASSERT_FAILS(read_sample(name), FPI_ERROR_NO_MINUTIAE, "extractor");
    else if (strstr(name, "valid1.15"))
        ASSERT_FAILS(read_sample(name), FPI_ERROR_NO_MINUTIAE, "only palms");
    else
        ASSERT_OK(read_sample(name));
    return fpi_prints_count(prints) > 0;
}

START_TEST(each_binary_sample_gives_its_listed_values) {
    const char *path = data_path("samples/README.md");
    if (!path)
        return;
    FILE *readme = fopen(path, "r");
    char line[1000], name[200] = "";
    size_t files = 0, view = 0;
    for (bool checking = false; fgets(line, sizeof line, readme);) {
        if (sscanf(line, "## %199s", name) == 1) {
            ck_assert_msg(!checking || view == fpi_prints_count(prints), "before %s", name);
            checking = open_section(name);
            files += checking;
            view = 0;
        } else if (checking && line[0] == '|' && line[2] >= '0' && line[2] <= '9') {
            assert_row(line, name, view++);
        }
    }
    fclose(readme);
    ck_assert_uint_ge(files, 23);
}
END_TEST

START_TEST(damaged_extended_data_keeps_what_fits) {
    if (!data_path("samples"))
        return;
    size_t count;
    ASSERT_OK(read_sample("iso2005/Appendix-C2_Example.raw"));
    ck_assert(fpi_prints_ridge_counts(prints, 1, &count) && count == 2);
    ASSERT_OK(read_sample("iso2005/fmr.iso2005"));
    const fpi_core *core = fpi_prints_cores(prints, 1, &count);
    ck_assert(count == 2 && core->x == 150 && core->y == 250 && core->angle == 90 * 1.40625F);
    const fpi_delta *deltas = fpi_prints_deltas(prints, 1, &count);
    ck_assert(count == 4 && deltas[0].has_angles && !deltas[1].has_angles);
    ASSERT_OK(read_sample("ansi2004/fmr.ansi2004"));
    ck_assert(fpi_prints_ridge_counts(prints, 2, NULL) && fpi_prints_cores(prints, 2, NULL) &&
              fpi_prints_deltas(prints, 2, NULL));
}
END_TEST

START_TEST(the_reference_print_agrees_across_its_encodings) {
    fpi_prints *all = reference_prints();
    for (size_t pair = 0, count = fpi_prints_count(all); pair < count * count; pair++) {
        size_t a = pair / count, b = pair % count;
        assert_minutiae_near(all, a, fpi_prints_minutiae(all, b, NULL), 48, 1, 1);
        const fpi_core *p = fpi_prints_cores(all, a, NULL), *q = fpi_prints_cores(all, b, NULL);
        ck_assert(fabsf(p->x - q->x) <= 1 && fabsf(p->y - q->y) <= 1);
        const fpi_ridge_count *first = fpi_prints_ridge_counts(all, a, NULL);
        ck_assert(first->from == 0 && first->to == 32 && first->count == 4);
    }
    fpi_prints_release(all);
}
END_TEST

Suite *test_suite(void) {
    prints = new_prints();
    return SUITE_OF("samples", each_binary_sample_gives_its_listed_values,
                    damaged_extended_data_keeps_what_fits,
                    the_reference_print_agrees_across_its_encodings);
}
