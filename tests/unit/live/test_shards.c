/* Three shards, joined and merged, against one index of the same prints. */
#include "ledger.h"

#include <stdio.h>
#include <string.h>

enum { SHARDS = 3, SHARD_PRINTS = 30, PRINTS = SHARDS * SHARD_PRINTS, PROBES = 12 };

static ledger whole, parts[SHARDS];
static const char *shard_paths[SHARDS];

/* The ids go round the shards, and so do the prints of one subject. */
static void build_shards(void) {
    fpi_centroids *centroids = train_centroids();
    set_option(options, FPI_OPTION_SEGMENT_PRINTS, SHARD_PRINTS);
    build_index(path, centroids, &whole, PRINTS);
    for (uint32_t shard = 0; shard < SHARDS; shard++) {
        char name[16];
        snprintf(name, sizeof name, "shard-%u.fpi", shard);
        shard_paths[shard] = scratch_path(name);
        transaction change =
            begin_index(context, shard_paths[shard], centroids, options, &parts[shard]);
        for (uint32_t id = shard; id < PRINTS; id += SHARDS) {
            parts[shard].next_number = id;
            add_under_id(&change, id);
        }
        ASSERT_OK(end_transaction(&change));
    }
    fpi_centroids_release(centroids);
}

static fpi_status join_files(const char *const *files, size_t count, fpi_index **joined) {
    fpi_index *shards[SHARDS];
    for (size_t i = 0; i < count; i++)
        shards[i] = open_index(files[i]);
    fpi_status status = fpi_index_join(shards, count, joined, &error);
    for (size_t i = 0; i < count; i++)
        fpi_index_release(shards[i]);
    return status;
}

static void assert_same_answer(fpi_results *single, fpi_results *other) {
    ASSERT_SAME_RESULTS(single, other);
    ck_assert_uint_gt(fpi_results_count(single), 0);
    ck_assert_mem_eq(fpi_results_rates(single), fpi_results_rates(other),
                     fpi_results_count(single) * sizeof(double));
    ck_assert_str_eq(fpi_results_label(single, 0), fpi_results_label(other, 0));
    fpi_results_release(single);
    fpi_results_release(other);
}

static void assert_answers_as_one(fpi_index *other) {
    ck_assert_pstr_eq(prints_differ(other, &whole), NULL);
    fpi_index *indexes[] = {open_index(path), other};
    fpi_prints *probes = members(0, 0), *hand = members(3, 3);
    ASSERT_OK(simulate_prints(probes, 0, PROBES, 1, SIMULATED_PLAIN, &error));
    fpi_results *results[2][PROBES + 1];
    for (int i = 0; i < 2; i++) {
        ASSERT_OK(fpi_search_batch(indexes[i], probes, options, results[i], &error));
        ASSERT_OK(fpi_search_subject(indexes[i], hand, options, &results[i][PROBES], &error));
    }
    for (int probe = 0; probe <= PROBES; probe++)
        assert_same_answer(results[0][probe], results[1][probe]);
    fpi_prints_release(hand);
    fpi_prints_release(probes);
    fpi_index_release(indexes[0]);
}

static void assert_merge_answers_as_one(fpi_index *joined) {
    const char *merged_path = scratch_path("merged.fpi");
    ASSERT_OK(fpi_index_save(joined, merged_path, options, &error));
    fpi_index *merged = open_index(merged_path);
    ASSERT_OK(fpi_index_verify(merged, NULL, &error));
    ck_assert_uint_eq(figure(merged, FPI_INDEX_NEXT_ID), whole.next_id);
    assert_answers_as_one(merged);
    fpi_index_release(merged);
}

START_TEST(shards_and_their_merge_answer_as_one_index) {
    use_method(_i);
    set_option(options, FPI_OPTION_EFFORT, FPI_EFFORT_BALANCED);
    build_shards();
    fpi_index *joined;
    ASSERT_OK(join_files(shard_paths, SHARDS, &joined));
    assert_answers_as_one(joined);
    assert_merge_answers_as_one(joined);
    fpi_index_release(joined);
}
END_TEST

START_TEST(a_joined_index_follows_its_shards) {
    use_method(_i);
    build_shards();
    fpi_index *joined;
    ASSERT_OK(join_files(shard_paths, SHARDS, &joined));
    for (uint32_t shard = 0; shard < SHARDS; shard++) {
        parts[shard].next_number = whole.next_number;
        transaction change = begin_transaction(context, shard_paths[shard], NULL, &parts[shard]);
        add_under_id(&change, whole.next_id);
        remove_id(&change, shard);
        ASSERT_OK(end_transaction(&change));
        commit_members(path, &whole, 1);
        commit_removal(path, &whole, shard);
    }
    ASSERT_OK(fpi_compact(context, shard_paths[1], NULL, &error));
    assert_search_agrees(joined, &whole, 0, options);
    assert_search_agrees(joined, &whole, PRINTS + 2, options);
    if (method_in_use() != MCC_PAPER) /* its Borda count also counts removed prints */
        assert_answers_as_one(joined);
    ASSERT_OK(fpi_compact(context, path, options, &error));
    assert_merge_answers_as_one(joined);
    fpi_index_release(joined);
}
END_TEST

static void assert_clash(fpi_status got, fpi_status wanted, int first, int second) {
    ASSERT_FAILS(got, wanted, shard_paths[first]);
    ASSERT_FAILS(got, wanted, shard_paths[second]);
}

START_TEST(a_shared_id_is_refused_by_name_even_if_it_comes_later) {
    build_shards();
    fpi_index *joined, *refused;
    fpi_results *results;
    ASSERT_OK(join_files(shard_paths, SHARDS, &joined));
    transaction change = begin_transaction(context, shard_paths[2], NULL, &parts[2]);
    add_under_id(&change, 87);
    ASSERT_OK(end_transaction(&change));
    assert_clash(join_files(shard_paths, SHARDS, &refused), FPI_ERROR_DUPLICATE_ID, 0, 2);
    ck_assert_ptr_nonnull(strstr(error.message, "87"));
    assert_clash(search_member(joined, 1, NULL, &results, &error), FPI_ERROR_DUPLICATE_ID, 0, 2);
    assert_clash(fpi_index_save(joined, path, options, &error), FPI_ERROR_DUPLICATE_ID, 0, 2);
    const char *twice[] = {shard_paths[1], shard_paths[1]};
    assert_clash(join_files(twice, 2, &refused), FPI_ERROR_DUPLICATE_ID, 1, 1);

    commit_removal(shard_paths[0], &parts[0], 87); /* the print has now moved */
    ck_assert_uint_eq(figure(joined, FPI_INDEX_PRINTS), PRINTS);
    fpi_index_release(joined);
}
END_TEST

START_TEST(other_centroids_are_refused_by_name) {
    fpi_index *refused;
    use_method(MCC);
    build_shards();
    for (enum method other = 0; other < METHODS; other++) {
        use_method(other);
        build_index(shard_paths[1], NULL, &(ledger){.next_id = PRINTS}, SHARD_PRINTS);
        assert_clash(join_files(shard_paths, SHARDS, &refused), FPI_ERROR_BACKEND, 0, 1);
    }
}
END_TEST

Suite *test_suite(void) {
    return LIVE_SUITE("shards", {shards_and_their_merge_answer_as_one_index, METHODS},
                      {a_joined_index_follows_its_shards, METHODS},
                      {a_shared_id_is_refused_by_name_even_if_it_comes_later, 1},
                      {other_centroids_are_refused_by_name, 1});
}
