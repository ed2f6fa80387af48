#include "reference.h"
#include "rig.h"

static const char *const PRESETS[] = {"sdk", "icarcv"};
static fpi_scene scene;
static fpi_cylinder cylinder;

static fpi_encoder encoder_of(size_t preset) {
    fpi_prints *none = new_prints();
    rig self;
    rig_start(&self, (recipe){"paper", .settings = {{"preset", PRESETS[preset]}}}, none);
    fpi_encoder encoder = *(const fpi_encoder *)self.model->tables;
    rig_stop(&self);
    fpi_prints_release(none);
    return encoder;
}

static bool encode(const fpi_encoder *encoder, const fpi_print_view *print, uint32_t centre) {
    fpi_scene_init(&scene, print, FPI_MAX_MINUTIAE, 0);
    fpi_scene_wrap(&scene);
    return fpi_cylinder_kernels_for(fpi_simd_detect())->encode(encoder, &scene, centre, &cylinder);
}

/* Returns how many bits were set. Only cells within rounding of a threshold may differ. */
static int compare(const fpi_encoder *encoder, reference_preset preset, fpi_print_view print,
                   uint32_t centre) {
    static reference_cylinder expected;
    reference_encode(preset, &print, centre, &expected);
    bool valid = encode(encoder, &print, centre);
    int cells = 0, set = 0, wrong = 0;
    for (int cell = 0; cell < REFERENCE_CELLS; cell++) {
        int inside = bit_of(cylinder.mask, 0, cell);
        cells += inside;
        if (fabs(expected.outside[cell] - preset.margin) > 0.1)
            wrong += inside != (expected.outside[cell] <= preset.margin);
        for (int s = 0; valid && s < MCC_SECTIONS && !expected.borderline[cell]; s++) {
            double value = expected.values[s][cell];
            wrong += fabs(cylinder.values[s][cell] - value) > 0.02 * value + 1e-5;
            if (fabs(value / preset.threshold - 1) > 0.02)
                wrong += bit_of(cylinder.code, s, cell) != (inside && value >= preset.threshold);
            set += bit_of(cylinder.code, s, cell);
        }
    }
    ck_assert_int_eq(wrong, 0);
    ck_assert(valid == (expected.neighbours > 0 && cells >= preset.least_valid * REFERENCE_CELLS));
    return set;
}

START_TEST(cylinders_equal_the_reference) {
    fpi_prints *prints = simulated(2, 1, SIMULATED_LATENT);
    append_random(prints, 1, 40, 250);
    append_random(prints, 2, 6, 400);
    for (size_t preset = 0; preset < 2; preset++) {
        fpi_encoder encoder = encoder_of(preset);
        ck_assert_uint_eq(encoder.cell_count, REFERENCE_CELLS);
        int set = 0;
        for (size_t number = 0; number < fpi_prints_count(prints); number++) {
            fpi_print_view print = fpi_prints_view(prints, number);
            for (uint32_t centre = 0; centre < print.minutia_count; centre += 2)
                set += compare(&encoder, REFERENCE_PRESETS[preset], print, centre);
        }
        ck_assert_int_gt(set, 1000);
    }
    fpi_prints_release(prints);
}
END_TEST

START_TEST(a_flat_hull_is_a_segment) {
    const fpi_point line[] = {
        {0, 0, 100, 0, 0}, {60, 30, 9000, 0, 0}, {20, 10, 0, 0, 0}, {0, 0, 7, 0, 0}};
    for (size_t preset = 0; preset < 2; preset++) {
        fpi_encoder encoder = encoder_of(preset);
        for (uint32_t count = 2; count <= FPI_LENGTH(line); count++)
            compare(&encoder, REFERENCE_PRESETS[preset],
                    (fpi_print_view){line, .minutia_count = count}, 0);
    }
    fpi_encoder wide = encoder_of(1);
    const fpi_point twins[] = {{5, 5, 0, 0, 0}, {5, 5, 0, 0, 0}};
    ck_assert(encode(&wide, &(fpi_print_view){twins, .minutia_count = 2}, 0));
    ck_assert(!encode(&wide, &(fpi_print_view){twins, .minutia_count = 1}, 0));
}
END_TEST

/* One parallel neighbour gives the product of the two terms' peaks, falling off as a Gaussian. */
START_TEST(one_neighbour_sets_a_disc_of_the_known_size) {
    static const double PEAKS[] = {0.04388, 0.05653}, REACHES[] = {17.4, 13.2};
    const fpi_point points[] = {
        {0}, {31, -4, 0, 0, 0}, {-300, 300, 0, 0, 0}, {300, 300, 0, 0, 0}, {0, -300, 0, 0, 0}};
    for (size_t preset = 0; preset < 2; preset++) {
        fpi_encoder encoder = encoder_of(preset);
        ck_assert(encode(&encoder, &(fpi_print_view){points, .minutia_count = 5}, 0));
        double sigma = REFERENCE_PRESETS[preset].space_deviation;
        for (int cell = 0; cell < REFERENCE_CELLS; cell++) {
            double distance = hypot(encoder.along[cell] - 31.0, encoder.across[cell] + 4.0);
            if (fabs(distance - REACHES[preset]) > 0.1)
                ck_assert_int_eq(bit_of(cylinder.code, 2, cell), distance < REACHES[preset]);
            if (distance < sigma)
                ck_assert_double_eq_tol(cylinder.values[2][cell] *
                                            exp(pow(distance / sigma, 2) / 2),
                                        PEAKS[preset], 1e-4);
        }
    }
}
END_TEST

static uint32_t kept(const uint8_t qualities[5], uint32_t most, uint32_t least_quality) {
    fpi_point points[5] = {0};
    for (size_t i = 0; i < 5; i++)
        points[i].quality = qualities[i];
    fpi_scene_init(&scene, &(fpi_print_view){points, .minutia_count = 5}, most, least_quality);
    return scene.count;
}

START_TEST(the_best_minutiae_stay_with_their_ties_and_the_unknown) {
    ck_assert_uint_eq(kept((uint8_t[]){10, 50, 30, 40, 20}, 3, 0), 3);
    ck_assert_uint_eq(scene.ranks[0] + 10 * scene.ranks[1] + 100 * scene.ranks[2], 120);
    ck_assert_uint_eq(kept((uint8_t[]){10, 50, 30, 30, 30}, 3, 0), 4);
    ck_assert_uint_eq(kept((uint8_t[]){10, 50, 30, 0, 20}, 5, 30), 3);
    ck_assert_uint_eq(kept((uint8_t[]){0, 0, 0, 0, 0}, 3, 90), 5);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("cylinder", cylinders_equal_the_reference, a_flat_hull_is_a_segment,
                    one_neighbour_sets_a_disc_of_the_known_size,
                    the_best_minutiae_stay_with_their_ties_and_the_unknown);
}
