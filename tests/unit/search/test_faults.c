/* The default profile under odd prints, damage and failed allocations, and its large segments. */
#include "gallery.h"

#include "backends/builtin.h"
#include "backends/triplet/tuned/layout.h"
#include "core/error.h"
#include "core/host.h"
#include "core/maths.h"
#include "index/snapshot.h"
#include "print/prints.h"

#include <stdlib.h>

static const request QUICK = {FPI_EFFORT_FAST, 3, 180};

/* On a grid of that pitch, or scattered over a square of that size if `pitch` is 0. */
static void append_pattern(fpi_prints *prints, size_t count, float extent, float pitch) {
    static fpi_minutia minutiae[FPI_MAX_MINUTIAE];
    uint64_t seed = count;
    for (size_t i = 0; i < count; i++) {
        size_t row = i / 16;
        float x = (float)fpi_random_unit(&seed), y = (float)fpi_random_unit(&seed);
        minutiae[i] = (fpi_minutia){.x = extent * (x - 0.5F) + pitch * (float)(i % 16),
                                    .y = extent * (y - 0.5F) + pitch * (float)row,
                                    .angle = pitch > 0 ? 0 : 360 * (float)fpi_random_unit(&seed)};
    }
    ASSERT_OK(fpi_prints_append(prints, minutiae, count, &error));
}

START_TEST(odd_prints_enrol_and_find_themselves) {
    fpi_context *context = context_at(NULL, 2);
    fpi_prints *prints = rolled_fingers(FINGERS);
    append_pattern(prints, FPI_MAX_MINUTIAE, 900, 0);
    append_pattern(prints, 256, 0, 12);
    append_pattern(prints, 12, 1400, 0); /* no triangle is small enough to look up */
    append_pattern(prints, FPI_MAX_MINUTIAE, 90, 0);
    append_pattern(prints, 6, 2 * FPI_MAX_COORDINATE, 0);
    append_pattern(prints, 2, 100, 0);
    fpi_index *index = index_of(context, (layout){0}, prints);
    fpi_results *results;
    for (size_t number = FINGERS; number < FINGERS + 4; number++) {
        ASSERT_OK(search_for(context, index, QUICK, prints, number, &results));
        if (number < FINGERS + 3)
            ck_assert_uint_eq(fpi_results_ids(results)[0] - FIRST_ID, number);
        fpi_results_release(results);
    }
    ASSERT_FAILS(search_for(context, index, QUICK, prints, FINGERS + 4, &results),
                 FPI_ERROR_UNSEARCHABLE, "middle");
    ASSERT_FAILS(search_for(context, index, QUICK, prints, FINGERS + 5, &results),
                 FPI_ERROR_UNSEARCHABLE, "fewer than 3");
    fpi_index_release(index);
    fpi_prints_release(prints);
    fpi_context_release(context);
}
END_TEST

/* Every hit of the backend alone for a latent of finger 1, by slot. */
static void shortlist(fpi_context *context, const fpi_gallery *gallery, uint32_t rotation,
                      float degrees, fpi_hit *by_slot) {
    simulated_print latent;
    simulate_print(1, 1, SIMULATED_LATENT, &latent);
    simulate_move(&latent, degrees, 0, 0);
    fpi_prints *probes = new_prints();
    append_simulated(probes, &latent);
    fpi_print_view view = fpi_prints_view(probes, 0);
    fpi_probe probe = {sizeof probe, 1, rotation, FPI_EFFORT_BALANCED, &view, 0};
    fpi_hosting hosting;
    fpi_hosting_init(&hosting, context, NULL, "testing");
    const fpi_backend *backend = &fpi_triplet_tuned_backend;
    void *query = NULL;
    const fpi_hit *hits;
    size_t count;
    ASSERT_OK(backend->prepare(&hosting.host, NULL, &probe, &query, &error));
    ASSERT_OK(
        backend->search(&hosting.host, NULL, query, gallery, UINT32_MAX, &hits, &count, &error));
    memset(by_slot, 0, gallery->slot_count * sizeof *by_slot);
    for (size_t i = 0; i < count; i++) {
        if (hits[i].slot >= gallery->slot_count)
            ck_abort_msg("slot %u is unknown", hits[i].slot);
        by_slot[hits[i].slot] = hits[i];
    }
    backend->release_query(&hosting.host, query);
    fpi_prints_release(probes);
}

static fpi_snapshot *snapshot_of(fpi_context *context, layout how, const fpi_prints *prints) {
    fpi_index *index = index_of(context, how, prints);
    fpi_snapshot *snapshot;
    ASSERT_OK(fpi_snapshot_acquire(index, &snapshot, &error));
    fpi_index_release(index);
    return snapshot;
}

START_TEST(a_segment_with_sectors_votes_as_one_without) {
    fpi_context *context = context_at(NULL, 2);
    fpi_prints *prints = new_prints();
    for (int turn = 0; turn < 120; turn++) { /* fills every sector of the same cells */
        simulated_print print;
        simulate_print(1, 0, SIMULATED_ROLLED, &print);
        simulate_move(&print, (float)turn * 3, 0, 0);
        append_simulated(prints, &print);
    }
    while (fpi_prints_count(prints) < FPI_SECTORED_PRINTS)
        ASSERT_OK(fpi_prints_append(prints, NULL, 0, &error));
    fpi_snapshot *whole = snapshot_of(context, (layout){0}, prints);
    fpi_snapshot *split =
        snapshot_of(context, (layout){.segment_prints = FPI_SECTORED_PRINTS - 1}, prints);
    static fpi_hit ours[FPI_SECTORED_PRINTS], theirs[FPI_SECTORED_PRINTS];
    for (uint32_t rotation = 15; rotation <= 135; rotation += 30) {
        shortlist(context, fpi_snapshot_gallery(whole), rotation, (float)rotation * 2, ours);
        shortlist(context, fpi_snapshot_gallery(split), rotation, (float)rotation * 2, theirs);
        ck_assert_double_gt(ours[rotation * 2 / 3].score, 5);
        ck_assert(memcmp((char *)ours, (char *)theirs, sizeof ours) == 0);
    }
    fpi_snapshot_release(split);
    fpi_snapshot_release(whole);
    fpi_prints_release(prints);
    fpi_context_release(context);
}
END_TEST

START_TEST(damaged_sections_are_refused_or_stay_in_bounds) {
    fpi_context *context = context_at(NULL, 1);
    fpi_prints *prints = rolled_fingers(20);
    fpi_snapshot *snapshot = snapshot_of(context, (layout){0}, prints);
    fpi_gallery gallery = *fpi_snapshot_gallery(snapshot);
    fpi_segment segment = *gallery.segments;
    fpi_section sections[FPI_TUNED_SECTIONS];
    segment.sections = memcpy(sections, segment.sections, sizeof sections);
    gallery.segments = &segment;
    uint64_t random = 1;
    for (int damaged = 0; damaged < FPI_TUNED_SECTIONS; damaged++) {
        fpi_section intact = sections[damaged];
        uint8_t *bytes = calloc(intact.size + FPI_SECTION_SLACK, 1);
        ck_assert_ptr_nonnull(bytes);
        sections[damaged].bytes = memcpy(bytes, intact.bytes, intact.size);
        for (size_t i = 0; i < intact.size / 8; i++)
            bytes[fpi_random(&random) % intact.size] = (uint8_t)fpi_random(&random);
        fpi_hit hits[20];
        if (fpi_triplet_tuned_backend.validate(NULL, NULL, &segment, 0, &error) == FPI_OK)
            shortlist(context, &gallery, 45, 0, hits);
        if (damaged != FPI_POSTINGS) /* any bits are a posting */
            ASSERT_FAILS(fpi_triplet_tuned_backend.validate(NULL, NULL, &segment, 1, &error),
                         FPI_ERROR_DAMAGED, "directory");
        sections[damaged] = intact;
        free(bytes);
    }
    fpi_snapshot_release(snapshot);
    fpi_prints_release(prints);
    fpi_context_release(context);
}
END_TEST

static fpi_prints *few;

static fpi_status build_few(fpi_context *context) {
    return enrol(context, (layout){0}, few, scratch_path("few"));
}

static fpi_status open_and_search(fpi_context *context) {
    fpi_index *index;
    fpi_results *results;
    FPI_TRY(fpi_index_open(context, scratch_path("index"), &index, &error));
    fpi_status status = search_for(context, index, QUICK, few, 0, &results);
    ck_assert(status == FPI_OK ? fpi_results_ids(results)[0] == FIRST_ID : !results);
    fpi_results_release(results);
    fpi_index_release(index);
    return status;
}

START_TEST(any_allocation_may_fail) {
    fpi_context *context = context_at(NULL, 1);
    fpi_prints *prints = rolled_fingers(FINGERS);
    ASSERT_OK(enrol(context, (layout){0}, prints, scratch_path("index")));
    few = new_prints();
    ASSERT_OK(simulate_prints(few, 0, 1, 1, SIMULATED_LATENT, &error));
    fail_each_allocation(1, build_few);
    fail_each_allocation(2, open_and_search);
    fpi_prints_release(few);
    fpi_prints_release(prints);
    fpi_context_release(context);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("faults", odd_prints_enrol_and_find_themselves,
                    a_segment_with_sectors_votes_as_one_without,
                    damaged_sections_are_refused_or_stay_in_bounds, any_allocation_may_fail);
}
