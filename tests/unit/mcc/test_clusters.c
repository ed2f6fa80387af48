#include "rig.h"

enum { WORDS = 12, BITS = 32 * WORDS, MOST_CODES = 2500 };

static uint32_t codes[MOST_CODES][WORDS];
static fpi_hosting hosting;

static fpi_clusters *cluster(fpi_context *context, size_t count, fpi_kmeans_plan plan) {
    fpi_hosting_init(&hosting, context, NULL, "testing");
    fpi_clusters *clusters;
    ASSERT_OK(fpi_kmeans(&hosting.host, &(fpi_codes){(uint8_t *)codes, count, sizeof *codes, WORDS},
                         plan, &clusters, &error));
    return clusters;
}

/* Code i is pattern `group(i)` with one bit flipped. */
static void plant(size_t count, uint64_t (*group)(size_t number)) {
    uint64_t noise = 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t pattern = group(i) * 1000;
        for (size_t word = 0; word < WORDS; word++)
            codes[i][word] = (uint32_t)fpi_random(&pattern);
        codes[i][fpi_random(&noise) % WORDS] ^= 1U << fpi_random(&noise) % 32;
    }
}

static uint64_t five_even_groups(size_t number) {
    return number % 5;
}

static uint64_t one_large_group_of_six(size_t number) {
    return number % 20 < 5 ? number % 20 : 5;
}

START_TEST(planted_groups_are_found_and_centres_are_means) {
    fpi_context *context = context_at(NULL, 2);
    plant(MOST_CODES, five_even_groups);
    fpi_clusters *clusters = cluster(context, MOST_CODES, (fpi_kmeans_plan){5, 1, 10, 3});
    ck_assert_uint_eq(clusters->count, 5);
    for (size_t group = 0; group < 5; group++) {
        size_t found =
            fpi_cluster_kernels_for(context->simd_level)->nearest(clusters, codes[group]);
        ck_assert_uint_eq(clusters->members[found], MOST_CODES / 5);
        for (size_t bit = 0; bit < BITS; bit += 7) {
            double sum = 0;
            for (size_t i = group; i < MOST_CODES; i += 5)
                sum += codes[i][bit / 32] >> bit % 32 & 1;
            ck_assert_double_eq_tol(clusters->centres[found * BITS + bit],
                                    sum * 5 * FPI_CENTRE_ONE / MOST_CODES, 0.501);
        }
    }
    hosting.host.release(&hosting.host, clusters);
    fpi_context_release(context);
}
END_TEST

START_TEST(a_cluster_over_three_times_the_mean_is_shared_out) {
    fpi_context *context = context_at(NULL, 1);
    plant(400, one_large_group_of_six);
    for (uint32_t factor = 3; factor <= 5; factor += 2) {
        fpi_clusters *clusters = cluster(context, 400, (fpi_kmeans_plan){6, 1, 10, factor});
        ck_assert_uint_eq(clusters->count, factor == 3 ? 5 : 6);
        uint32_t members = 0;
        for (size_t i = 0; i < clusters->count; i++)
            members += clusters->members[i];
        ck_assert_uint_eq(members, 400);
        hosting.host.release(&hosting.host, clusters);
    }
    fpi_context_release(context);
}
END_TEST

static uint64_t four_groups_and_an_outlier(size_t number) {
    return number ? number % 4 : 4;
}

START_TEST(an_ample_sample_leaves_no_centre_that_is_one_code) {
    fpi_context *context = context_at(NULL, 1);
    for (size_t count = 499; count <= 500; count++) {
        memset(codes, 0, sizeof codes);
        for (size_t i = 0; i < count; i++)
            codes[i][four_groups_and_an_outlier(i)] = UINT32_MAX;
        fpi_clusters *clusters = cluster(context, count, (fpi_kmeans_plan){5, 1, 10, 3});
        ck_assert_uint_eq(clusters->count, count == 500 ? 4 : 5);
        hosting.host.release(&hosting.host, clusters);
    }
    fpi_context_release(context);
}
END_TEST

START_TEST(there_are_no_more_clusters_than_distinct_codes) {
    static const size_t COUNTS[] = {0, 1, 2, 90}, EXPECTED[] = {1, 1, 2, 3};
    fpi_context *context = context_at(NULL, 1);
    for (uint32_t i = 0; i < 90; i++)
        codes[i][0] = i % 3;
    for (size_t i = 0; i < FPI_LENGTH(COUNTS); i++) {
        fpi_clusters *clusters = cluster(context, COUNTS[i], (fpi_kmeans_plan){50, 1, 10, 3});
        ck_assert_uint_eq(clusters->count, EXPECTED[i]);
        hosting.host.release(&hosting.host, clusters);
    }
    fpi_context_release(context);
}
END_TEST

static int wrong_distances(const fpi_cluster_kernels *kernels, const fpi_clusters *clusters,
                           const uint32_t *code) {
    int32_t distances[FPI_MOST_CLUSTERS];
    kernels->distances(clusters, code, distances);
    int wrong = 0;
    uint32_t nearest = 0;
    for (uint32_t c = 0; c < clusters->count; c++) {
        int32_t expected = 0;
        for (size_t bit = 0; bit < BITS; bit++) {
            int own = (int)(code[bit / 32] >> bit % 32 & 1) * FPI_CENTRE_ONE;
            int gap = clusters->centres[c * BITS + bit] - own;
            expected += gap * gap - own * own;
        }
        wrong += distances[c] != expected;
        nearest = distances[c] < distances[nearest] ? c : nearest;
    }
    return wrong + (kernels->nearest(clusters, code) != nearest);
}

/* A code of all ones against its own centre would overflow one 16-bit sum. */
START_TEST(distances_are_exact_at_every_level) {
    uint64_t random = 3;
    for (size_t i = 0; i < 300; i++)
        for (size_t word = 0; word < WORDS; word++)
            codes[i][word] = i % 10 ? (uint32_t)fpi_random(&random) : UINT32_MAX;
    for (const char *const *simd = simd_levels(); *simd; simd++) {
        fpi_context *context = context_at(*simd, 1);
        fpi_clusters *clusters = cluster(context, 300, (fpi_kmeans_plan){150, 1, 2, 0});
        ck_assert_uint_eq(clusters->count, 150);
        for (size_t i = 0; i < 12; i++)
            ck_assert_int_eq(
                wrong_distances(fpi_cluster_kernels_for(context->simd_level), clusters, codes[i]),
                0);
        hosting.host.release(&hosting.host, clusters);
        fpi_context_release(context);
    }
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("clusters", planted_groups_are_found_and_centres_are_means,
                    a_cluster_over_three_times_the_mean_is_shared_out,
                    an_ample_sample_leaves_no_centre_that_is_one_code,
                    there_are_no_more_clusters_than_distinct_codes,
                    distances_are_exact_at_every_level);
}
