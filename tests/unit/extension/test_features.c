#include "../mcc/reference.h"
#include "../triplet/reference.h"
#include "handles.h"
#include "index/centroids.h"
#include "print/prints.h"

#include <math.h>

enum { SIDE = 16, CODE_BYTES = 160, BITS = 8 * CODE_BYTES };

/* `setting` may be NULL. */
static fpi_centroids *trained(const fpi_prints *sample, const char *backend, const char *setting,
                              const char *value, fpi_status *status) {
    fpi_context *context = fpi_prints_context(sample);
    fpi_options *options;
    fpi_centroids *centroids = NULL;
    *status = fpi_options_create(context, &options, &error);
    if (*status != FPI_OK)
        return NULL;
    ASSERT_OK(fpi_options_set_text(options, FPI_OPTION_BACKEND, backend, &error));
    ASSERT_OK(fpi_options_set_text(options, FPI_OPTION_PROFILE, "paper", &error));
    if (setting)
        ASSERT_OK(fpi_options_set_setting(options, setting, value, &error));
    *status = fpi_centroids_train(context, sample, options, &centroids, &error);
    fpi_options_release(options);
    return centroids;
}

typedef struct study {
    fpi_prints *prints;
    fpi_centroids *centroids;
    fpi_array *arrays[FPI_FEATURE_TRIPLETS + 1];
    size_t rows;
} study;

static study start(const char *backend, const char *setting, const char *value) {
    study self = {.prints = new_prints()};
    fpi_status status;
    ASSERT_OK(simulate_prints(self.prints, 7, 1, 0, SIMULATED_PLAIN, &error));
    self.centroids = trained(self.prints, backend, setting, value, &status);
    ASSERT_OK(status);
    return self;
}

static void stop(study *self) {
    fpi_prints_release(self->prints);
    fpi_centroids_release(self->centroids);
    for (size_t i = 0; i <= FPI_FEATURE_TRIPLETS; i++)
        fpi_array_release(self->arrays[i]);
}

/* Of the last print. */
static const void *cells(study *self, uint32_t feature, uint32_t type, size_t columns) {
    ASSERT_OK(fpi_centroids_features(self->centroids, feature, self->prints,
                                     fpi_prints_count(self->prints) - 1, &self->arrays[feature],
                                     &error));
    uint32_t its_type;
    size_t its_columns;
    const void *all = fpi_array_cells(self->arrays[feature], &its_type, &self->rows, &its_columns);
    ck_assert(its_type == type && its_columns == columns);
    return all;
}

static int bit_at(const uint8_t *bytes, size_t place) {
    return bytes[place / 8] >> (7 - place % 8) & 1;
}

/* Returns how many bits are set. */
static int check_cylinder(const fpi_print_view *print, uint32_t minutia, const uint8_t *code,
                          const uint8_t *mask) {
    static reference_cylinder expected;
    reference_preset preset = REFERENCE_PRESETS[0];
    reference_encode(preset, print, minutia, &expected);
    int set = 0, wrong = 0;
    for (int section = 0; section < MCC_SECTIONS; section++)
        for (int place = 0, cell = -1; place < SIDE * SIDE; place++) {
            int row = place / SIDE, bit = bit_at(code, section * SIDE * SIDE + place);
            int valid = bit_at(mask, section * SIDE * SIDE + place);
            if (hypot(row - 7.5, place % SIDE - 7.5) > 8) {
                wrong += bit + valid;
                continue;
            }
            double value = expected.values[section][++cell];
            if (fabs(expected.outside[cell] - preset.margin) > 0.1)
                wrong += valid != (expected.outside[cell] <= preset.margin);
            if (!expected.borderline[cell] && fabs(value / preset.threshold - 1) > 0.02)
                wrong += bit != (valid && value >= preset.threshold);
            set += bit;
        }
    ck_assert_int_eq(wrong, 0);
    return set;
}

START_TEST(cylinders_equal_the_reference_and_keep_the_callers_numbers) {
    study self = start("mcc-cluster", "quality", "20");
    simulated_print print;
    simulate_print(7, 0, SIMULATED_PLAIN, &print);
    for (size_t i = 0; i < print.count; i++)
        print.minutiae[i].quality = i < 3 ? 5 : 60;
    ASSERT_OK(fpi_prints_append(self.prints, print.minutiae, print.count, &error));
    fpi_print_view kept = fpi_prints_view(self.prints, 1);
    kept.minutiae += 3;
    kept.minutia_count -= 3;
    const uint8_t *codes = cells(&self, FPI_FEATURE_CYLINDER_CODES, FPI_CELL_UINT8, CODE_BYTES);
    const uint8_t *masks = cells(&self, FPI_FEATURE_CYLINDER_MASKS, FPI_CELL_UINT8, CODE_BYTES);
    const uint32_t *minutiae = cells(&self, FPI_FEATURE_CYLINDER_MINUTIAE, FPI_CELL_UINT32, 1);
    ck_assert_uint_gt(self.rows, print.count / 2);
    int set = 0;
    for (size_t row = 0; row < self.rows; row++) {
        ck_assert_uint_ge(minutiae[row], 3);
        set += check_cylinder(&kept, minutiae[row] - 3, codes + row * CODE_BYTES,
                              masks + row * CODE_BYTES);
    }
    ck_assert_int_gt(set, 1000);
    stop(&self);
}
END_TEST

START_TEST(a_lone_centre_is_the_mean_of_the_codes) {
    study self = start("mcc-cluster", "clusters", "1");
    const float *centre = cells(&self, FPI_FEATURE_CLUSTER_CENTRES, FPI_CELL_FLOAT, BITS);
    ck_assert_uint_eq(self.rows, 1);
    const uint8_t *codes = cells(&self, FPI_FEATURE_CYLINDER_CODES, FPI_CELL_UINT8, CODE_BYTES);
    for (size_t bit = 0; bit < BITS; bit++) {
        double mean = 0;
        for (size_t row = 0; row < self.rows; row++)
            mean += bit_at(codes + row * CODE_BYTES, bit) / (double)self.rows;
        ck_assert_double_eq_tol(centre[bit], mean, 1.0 / 255);
    }
    stop(&self);
}
END_TEST

START_TEST(triplets_equal_the_reference) {
    study self = start("triplet-hash", NULL, NULL);
    fpi_print_view print = fpi_prints_view(self.prints, 0);
    reference_print expected = reference_extract(fpi_centroids_model(self.centroids), print, false);
    const uint32_t *rows = cells(&self, FPI_FEATURE_TRIPLETS, FPI_CELL_UINT32, 5);
    ck_assert_uint_eq(self.rows, expected.count);
    int found = 0;
    for (const uint32_t *row = rows; row < rows + 5 * self.rows; row += 5)
        for (int i = 0; i < expected.count; i++) {
            bool same = (int)row[3] == expected.triplets[i].key;
            for (int c = 0; c < 3; c++) {
                fpi_point corner = expected.points[expected.triplets[i].corners[c]];
                same &=
                    corner.x == print.minutiae[row[c]].x && corner.y == print.minutiae[row[c]].y;
            }
            found += same;
        }
    ck_assert_int_eq(found, expected.count);
    stop(&self);
}
END_TEST

START_TEST(an_empty_print_has_no_rows_and_wrong_requests_are_named) {
    study self = start("triplet-hash", NULL, NULL);
    ASSERT_OK(fpi_prints_append(self.prints, NULL, 0, &error));
    cells(&self, FPI_FEATURE_TRIPLETS, FPI_CELL_UINT32, 5);
    ck_assert_uint_eq(self.rows, 0);
    fpi_array *array;
    ASSERT_FAILS(fpi_centroids_features(self.centroids, FPI_FEATURE_CYLINDER_CODES, self.prints, 0,
                                        &array, &error),
                 FPI_ERROR_BACKEND, "needs centroids of mcc-cluster (paper)");
    ASSERT_FAILS(fpi_centroids_features(self.centroids, 6, self.prints, 0, &array, &error),
                 FPI_ERROR_ARGUMENT, "no feature 6");
    ASSERT_FAILS(fpi_centroids_features(self.centroids, FPI_FEATURE_TRIPLETS, self.prints, 2,
                                        &array, &error),
                 FPI_ERROR_ARGUMENT, "no print 2");
    ck_assert_ptr_null(array);
    stop(&self);
}
END_TEST

static fpi_status give_every_feature(fpi_context *context) {
    fpi_prints *prints;
    fpi_status status = fpi_prints_create(context, &prints, &error);
    if (status == FPI_OK)
        status = simulate_prints(prints, 0, 1, 0, SIMULATED_LATENT, &error);
    for (uint32_t feature = FPI_FEATURE_CYLINDER_MINUTIAE;
         feature <= FPI_FEATURE_TRIPLETS && status == FPI_OK; feature++) {
        fpi_centroids *centroids =
            trained(prints, feature == FPI_FEATURE_TRIPLETS ? "triplet-hash" : "mcc-cluster", NULL,
                    NULL, &status);
        fpi_array *array = NULL;
        if (status == FPI_OK)
            status = fpi_centroids_features(centroids, feature, prints, 0, &array, &error);
        fpi_array_release(array);
        fpi_centroids_release(centroids);
    }
    fpi_prints_release(prints);
    return status;
}

START_TEST(a_failed_allocation_leaks_nothing) {
    fail_each_allocation(1, give_every_feature);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("features", cylinders_equal_the_reference_and_keep_the_callers_numbers,
                    a_lone_centre_is_the_mean_of_the_codes, triplets_equal_the_reference,
                    an_empty_print_has_no_rows_and_wrong_requests_are_named,
                    a_failed_allocation_leaks_nothing);
}
