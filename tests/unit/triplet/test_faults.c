/* Damaged sections, failed allocations and queries with nothing to look up. */
#include "harness.h"

#include "backends/builtin.h"
#include "core/error.h"
#include "core/maths.h"

#include <string.h>

enum { PRINTS = 3 };

static fpi_print_view *small_gallery(void) {
    fpi_print_view *prints = simulated_views(PRINTS, 0, SIMULATED_LATENT);
    add_ridge_counts(&prints[0], 50, 9);
    return prints;
}

static fpi_status validate(const test_rig *rig, uint32_t deep) {
    return fpi_triplet_paper_backend.validate(rig->host, rig->model, rig->segments, deep, &error);
}

START_TEST(searches_stay_in_bounds_on_damaged_sections) {
    fpi_print_view *prints = small_gallery();
    test_rig rig;
    rig_enrol(&rig, context_at(NULL, 1), prints, PRINTS);
    uint8_t *intact = test_memory(rig.buffers[0][FPI_BLOCKS_SECTION].size);
    uint64_t seed = 1;
    int refused = 0, answered = 0;
    for (int round = 0; round < 600; round++) {
        fpi_buffer *section = &rig.buffers[0][round % 5 ? 0 : 1];
        uint8_t *bytes = section->data;
        memcpy(intact, bytes, section->size);
        /* Most rounds spare the key groups, where damage ends a search early. */
        size_t first = round % 5 > 1 ? FPI_KEY_GROUPS * sizeof(fpi_key_group) : 0;
        for (int hits = round % 5 ? 1 + round % 40 : 1; hits--;)
            bytes[first + fpi_random(&seed) % (section->size - first)] = (uint8_t)fpi_random(&seed);
        double scores[PRINTS];
        ASSERT_OK(validate(&rig, 0));
        fpi_status status =
            rig_search(&rig, (test_probe){prints[round % PRINTS], .rotation = 180}, scores);
        if (status != FPI_OK) {
            ASSERT_FAILS(status, FPI_ERROR_DAMAGED, "block 0");
            ASSERT_FAILS(validate(&rig, 1), FPI_ERROR_DAMAGED, "block 0");
        }
        refused += status != FPI_OK;
        answered += status == FPI_OK;
        memcpy(bytes, intact, section->size);
    }
    ck_assert_int_gt(refused, 50);
    ck_assert_int_gt(answered, 50);
    rig_stop(&rig);
}
END_TEST

START_TEST(validation_names_the_damaged_part) {
    test_rig rig;
    rig_enrol(&rig, context_at(NULL, 1), small_gallery(), PRINTS);
    fpi_block block;
    ASSERT_OK(fpi_block_open(rig.segments, 0, &block, &error));
    block.postings[7] |= 2000 << FPI_PRINT_BITS;
    ASSERT_FAILS(validate(&rig, 1), FPI_ERROR_DAMAGED, "posting");
    block.groups[9].used ^= 1;
    ASSERT_FAILS(validate(&rig, 1), FPI_ERROR_DAMAGED, "directory");
    rig.sections[0][FPI_BLOCKS_SECTION].size -= 8;
    ASSERT_FAILS(validate(&rig, 1), FPI_ERROR_DAMAGED, "size");
    rig.sections[0][FPI_BLOCK_TABLE_SECTION].size -= 8;
    ASSERT_FAILS(validate(&rig, 0), FPI_ERROR_DAMAGED, "do not fit 3 prints");

    fpi_triplet_model model = *rig.model;
    void *loaded;
    fpi_section bytes = {(const uint8_t *)&model, sizeof model - 4};
    ASSERT_FAILS(fpi_triplet_model_load(rig.host, bytes, &loaded, &error), FPI_ERROR_DAMAGED,
                 "model");
    bytes.size = sizeof model;
    model.settings[FPI_LENGTH_LIMIT] = 0;
    ASSERT_FAILS(fpi_triplet_model_load(rig.host, bytes, &loaded, &error), FPI_ERROR_DAMAGED,
                 "model");
    rig_stop(&rig);
}
END_TEST

static fpi_status train_build_and_search(test_rig *rig, const fpi_print_view *prints) {
    double scores[PRINTS];
    FPI_TRY(rig_train(rig, NULL, 0, prints, PRINTS));
    FPI_TRY(rig_add_segment(rig, prints, PRINTS));
    FPI_TRY(rig_search(rig, (test_probe){prints[1], .rotation = 180, .wanted = 1}, scores));
    ck_assert_double_gt(scores[1], 1);
    return FPI_OK;
}

START_TEST(each_failed_allocation_is_an_error_without_a_leak) {
    fpi_print_view *prints = small_gallery();
    for (long failing = 1, calls = 1; failing <= calls + 1; failing++) {
        counting_allocator counter;
        counting_allocator_init(&counter, 0);
        fpi_context *context;
        ASSERT_OK(fpi_context_create(&counter.allocator, 1, &context, &error));
        counter.calls = 0;
        counter.fail_at = failing;
        test_rig rig;
        rig_start(&rig, context);
        fpi_status status = train_build_and_search(&rig, prints);
        calls = counter.calls;
        ck_assert_int_eq(status, failing <= calls ? FPI_ERROR_MEMORY : FPI_OK);
        rig_stop(&rig);
        ck_assert_int_eq(counter.live, 0);
    }
}
END_TEST

START_TEST(a_query_without_a_triangle_is_unsearchable) {
    test_rig rig;
    double scores[PRINTS];
    rig_enrol(&rig, context_at(NULL, 1), small_gallery(), PRINTS);
    ASSERT_FAILS(rig_search(&rig, (test_probe){.print = lattice_view(9, 1)}, scores),
                 FPI_ERROR_UNSEARCHABLE, "no triangle");
    rig_stop(&rig);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("triplet faults", searches_stay_in_bounds_on_damaged_sections,
                    validation_names_the_damaged_part,
                    each_failed_allocation_is_an_error_without_a_leak,
                    a_query_without_a_triangle_is_unsearchable);
}
