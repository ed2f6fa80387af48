/* A segment that takes over from earlier ones is the one that its prints alone would give. */
#include "fixture.h"

#include "backends/builtin.h"
#include "index/contents.h"

#include <stdlib.h>
#include <string.h>

/* The default backend, counting the prints that it looks at. */
static fpi_backend watched;
static const fpi_print_source *true_source;
static atomic_uint looks;

static void look(const fpi_print_source *source, uint32_t number, fpi_print_view *print) {
    (void)source;
    looks++;
    true_source->get(true_source, number, print);
}

static fpi_status build_watched(const fpi_host *host, const void *model,
                                const fpi_print_source *prints, fpi_sink *sink, fpi_error *cause) {
    fpi_print_source counted = *(true_source = prints);
    counted.get = look;
    return fpi_triplet_tuned_backend.build(host, model, &counted, sink, cause);
}

static void watch(void) {
    watched = fpi_triplet_tuned_backend;
    watched.name = "toy";
    watched.build = build_watched;
    use_backend(&watched, NULL);
    set_option(FPI_OPTION_REPLACE_FILE, 1);
}

/* Every `step`th finger from `first` to `end`, each under its number. */
static void enrol(fpi_writer *writer, uint64_t first, uint64_t end, uint64_t step,
                  simulated_kind kind) {
    fpi_prints *prints = make_prints(0, 0);
    for (uint64_t finger = first; finger < end; finger += step) {
        fpi_prints_clear(prints);
        ASSERT_OK(simulate_prints(prints, finger, 1, 0, kind, &error));
        ASSERT_OK(fpi_writer_add(writer, prints, &finger, &error));
    }
    fpi_prints_release(prints);
    commit_and_release(writer);
}

static void erase(uint64_t first, uint64_t end, uint64_t step) {
    fpi_writer *writer = open_writer();
    for (uint64_t id = first; id < end; id += step)
        ASSERT_OK(fpi_writer_remove(writer, &id, 1, &error));
    commit_and_release(writer);
    ASSERT_OK(fpi_compact(context, path, options, &error));
}

/* An index of the same prints that has nothing to take over from. */
static fpi_index *built_afresh(fpi_index *index) {
    fpi_array *listing;
    fpi_index *fresh;
    fpi_prints *prints = make_prints(0, 0);
    size_t count;
    ASSERT_OK(fpi_index_verify(index, NULL, &error));
    ASSERT_OK(fpi_index_ids(index, NULL, &listing, &error));
    const uint64_t *ids = fpi_array_cells(listing, &(uint32_t){0}, &count, &(size_t){0});
    ASSERT_OK(fpi_index_read(index, ids, count, prints, &error));
    ASSERT_OK(fpi_index_build(context, prints, ids, NULL, options, &fresh, &error));
    fpi_array_release(listing);
    fpi_prints_release(prints);
    return fresh;
}

static void assert_data_is_as_if_built_afresh(void) {
    fpi_index *indexes[2] = {open_index()};
    indexes[1] = built_afresh(indexes[0]);
    fpi_snapshot *ours, *theirs;
    ASSERT_OK(fpi_snapshot_acquire(indexes[0], &ours, &error));
    ASSERT_OK(fpi_snapshot_acquire(indexes[1], &theirs, &error));
    ck_assert_uint_gt(ours->segment_count, 0);
    ck_assert_uint_eq(ours->segment_count, theirs->segment_count);
    for (uint32_t run = 0; run < ours->segment_count; run++) {
        for (uint32_t part = 0; part < FPI_MAX_PARTS; part++) {
            fpi_segment a = ours->runs[run].shares[part], b = theirs->runs[run].shares[part];
            for (uint32_t i = 0; i < a.section_count; i++) {
                ck_assert_uint_eq(a.sections[i].size, b.sections[i].size);
                ck_assert(!memcmp(a.sections[i].bytes, b.sections[i].bytes, a.sections[i].size));
            }
        }
    }
    fpi_snapshot_release(ours);
    fpi_snapshot_release(theirs);
    fpi_index_release(indexes[0]);
    fpi_index_release(indexes[1]);
}

/* The second erasure takes the segment below the size from which it lists sectors. */
START_TEST(erasing_indexes_no_print_again) {
    watch();
    enrol(create_writer(), 0, 8300, 1, SIMULATED_LATENT);
    for (uint64_t first = 0; first < 2; first++) {
        looks = 0;
        erase(first, 8300, 100);
        ck_assert_uint_eq(looks, 0);
        assert_data_is_as_if_built_afresh();
    }
}
END_TEST

/* The second segment gives 10 of its prints to the first, and then the third 20 to the second. */
START_TEST(a_segment_that_gives_only_a_few_prints_is_not_read) {
    watch();
    set_option(FPI_OPTION_SEGMENT_PRINTS, 100);
    enrol(create_writer(), 0, 300, 1, SIMULATED_PLAIN);
    looks = 0;
    erase(9, 300, 10);
    ck_assert_uint_eq(looks, 10 + 20);
    assert_data_is_as_if_built_afresh();
}
END_TEST

START_TEST(merging_prints_whose_ids_alternate_changes_no_shortlist) {
    enum { PRINTS = 900, PROBES = 12 };
    watch();
    enrol(create_writer(), 2, PRINTS, 3, SIMULATED_PLAIN);
    for (uint64_t first = 0; first < 2; first++)
        enrol(open_writer(), first, PRINTS, 3, SIMULATED_PLAIN);
    ck_assert_uint_eq(looks, PRINTS);
    ck_assert_uint_eq(file_figure(FPI_INDEX_SEGMENTS), 1);
    fpi_index *merged = open_index(), *fresh = built_afresh(merged);
    fpi_prints *probes = make_prints(0, 0);
    fpi_results *ours[PROBES], *theirs[PROBES];
    ASSERT_OK(simulate_prints(probes, 400, PROBES, 1, SIMULATED_PLAIN, &error));
    set_option(FPI_OPTION_SHORTLIST, 1);
    ASSERT_OK(fpi_search_batch(merged, probes, options, ours, &error));
    ASSERT_OK(fpi_search_batch(fresh, probes, options, theirs, &error));
    for (size_t i = 0; i < PROBES; i++) {
        ck_assert_uint_eq(fpi_results_ids(ours[i])[0], 400 + i);
        ASSERT_SAME_RESULTS(ours[i], theirs[i]);
        fpi_results_release(ours[i]);
        fpi_results_release(theirs[i]);
    }
    fpi_prints_release(probes);
    fpi_index_release(merged);
    fpi_index_release(fresh);
}
END_TEST

START_TEST(damaged_data_is_not_taken_over_and_so_is_mended) {
    watch();
    for (uint32_t part = 0; part < FPI_MAX_PARTS; part++) {
        enrol(create_writer(), 0, 250, 1, SIMULATED_LATENT);
        fpi_index *index = open_index();
        fpi_snapshot *snapshot;
        ASSERT_OK(fpi_snapshot_acquire(index, &snapshot, &error));
        fpi_section data = snapshot->runs[0].shares[part].sections[0];
        image file = read_image(path);
        file.bytes[data.bytes - snapshot->store.bytes + data.size / 2] ^= 1;
        fpi_snapshot_release(snapshot);
        fpi_index_release(index);
        write_image(path, file.bytes, file.size);
        free(file.bytes);
        looks = 0;
        erase(0, 1, 1);
        ck_assert_uint_eq(looks, part == FPI_BACKEND_PART ? 249 : 0);
        assert_data_is_as_if_built_afresh();
    }
}
END_TEST

Suite *test_suite(void) {
    return INDEX_SUITE("reuse", erasing_indexes_no_print_again,
                       a_segment_that_gives_only_a_few_prints_is_not_read,
                       merging_prints_whose_ids_alternate_changes_no_shortlist,
                       damaged_data_is_not_taken_over_and_so_is_mended);
}
