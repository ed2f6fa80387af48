/* k-means++ (Arthur and Vassilvitskii) on binary codes. */
#include "backends/mcc/clusters.h"

#include "core/buffer.h"
#include "core/error.h"
#include "core/maths.h"

#include <string.h>

enum { CHUNK_CODES = 2048, LEAST_MEMBERS = 8, AMPLE_CODES_PER_CLUSTER = 100 };

typedef struct training {
    const fpi_host *host;
    const fpi_cluster_kernels *kernels;
    const fpi_codes *codes;
    fpi_clusters *clusters;
    size_t chunk_count;
    uint64_t *chunk_sums; /* of the gaps while seeding, then of the codes that changed cluster */
    uint32_t *gaps;       /* each code's squared distance to the nearest seed */
    uint32_t *labels;
    uint32_t *bit_counts; /* [word][cluster][32] */
    const uint32_t *seed;
} training;

static size_t chunk_end(const training *run, size_t chunk) {
    return FPI_MIN((chunk + 1) * CHUNK_CODES, run->codes->count);
}

static uint64_t sum_over_chunks(training *run, fpi_task_fn task) {
    run->host->parallel_for(run->host, run->chunk_count, task, run);
    uint64_t sum = 0;
    for (size_t chunk = 0; chunk < run->chunk_count; chunk++)
        sum += run->chunk_sums[chunk];
    return sum;
}

static void approach_seed(void *argument, size_t chunk, uint32_t worker) {
    (void)worker;
    training *run = argument;
    run->chunk_sums[chunk] = run->kernels->approach(run->codes, chunk * CHUNK_CODES,
                                                    chunk_end(run, chunk), run->seed, run->gaps);
}

/* The code at which the running sum of the gaps passes `mark`. */
static size_t code_at_mark(const training *run, uint64_t mark) {
    size_t chunk = 0;
    while (mark >= run->chunk_sums[chunk])
        mark -= run->chunk_sums[chunk++];
    size_t code = chunk * CHUNK_CODES;
    while (mark >= run->gaps[code])
        mark -= run->gaps[code++];
    return code;
}

static void choose_seeds(training *run, fpi_kmeans_plan plan) {
    fpi_clusters *clusters = run->clusters;
    memset(run->gaps, 0xff, run->codes->count * sizeof *run->gaps);
    uint64_t random = plan.seed;
    size_t chosen = fpi_random(&random) % run->codes->count;
    for (clusters->count = 0;;) {
        run->seed = fpi_code_at(run->codes, chosen);
        uint8_t *centre = clusters->centres + (size_t)clusters->count++ * clusters->bits;
        for (uint32_t bit = 0; bit < clusters->bits; bit++)
            centre[bit] = run->seed[bit / 32] >> bit % 32 & 1 ? FPI_CENTRE_ONE : 0;
        uint64_t total = sum_over_chunks(run, approach_seed);
        if (total == 0 || clusters->count == plan.clusters)
            return;
        chosen = code_at_mark(run, fpi_random(&random) % total);
    }
}

static void label_chunk(void *argument, size_t chunk, uint32_t worker) {
    (void)worker;
    training *run = argument;
    uint64_t changed = 0;
    for (size_t i = chunk * CHUNK_CODES; i < chunk_end(run, chunk); i++) {
        uint32_t label = run->kernels->nearest(run->clusters, fpi_code_at(run->codes, i));
        changed += label != run->labels[i];
        run->labels[i] = label;
    }
    run->chunk_sums[chunk] = changed;
}

/* Returns whether any code changed cluster. */
static bool assign(training *run) {
    fpi_clusters *clusters = run->clusters;
    fpi_clusters_arrange(clusters);
    uint64_t changed = sum_over_chunks(run, label_chunk);
    memset(clusters->members, 0, clusters->count * sizeof *clusters->members);
    for (size_t i = 0; i < run->codes->count; i++)
        clusters->members[run->labels[i]]++;
    return changed > 0;
}

/* Moves 32 coordinates of every centre to the mean of its members. */
static void average_word(void *argument, size_t word, uint32_t worker) {
    (void)worker;
    training *run = argument;
    fpi_clusters *clusters = run->clusters;
    uint32_t *counts = run->bit_counts + word * clusters->count * 32;
    memset(counts, 0, sizeof *counts * clusters->count * 32);
    for (size_t i = 0; i < run->codes->count; i++)
        for (uint32_t bits = fpi_code_at(run->codes, i)[word]; bits; bits &= bits - 1)
            counts[run->labels[i] * 32 + (uint32_t)__builtin_ctz(bits)]++;
    for (size_t cluster = 0; cluster < clusters->count; cluster++) {
        uint32_t members = clusters->members[cluster];
        uint8_t *centre = clusters->centres + cluster * clusters->bits + word * 32;
        for (size_t bit = 0; members && bit < 32; bit++)
            centre[bit] =
                (uint8_t)((counts[cluster * 32 + bit] * FPI_CENTRE_ONE + members / 2) / members);
    }
}

/* Bound one side only, and beyond the mean size, so that a cluster always stays. */
static void keep_sizes(training *run, size_t least, size_t most) {
    fpi_clusters *clusters = run->clusters;
    size_t kept = 0, bits = clusters->bits;
    for (size_t cluster = 0; cluster < clusters->count; cluster++)
        if (clusters->members[cluster] >= least && clusters->members[cluster] <= most)
            memmove(clusters->centres + kept++ * bits, clusters->centres + cluster * bits, bits);
    if (kept == clusters->count)
        return;
    clusters->count = (uint32_t)kept;
    assign(run);
}

static fpi_status train(training *run, fpi_kmeans_plan plan, fpi_error *error) {
    const fpi_host *host = run->host;
    choose_seeds(run, plan);
    memset(run->labels, 0xff, run->codes->count * sizeof *run->labels);
    for (uint32_t round = 0; assign(run) && round < plan.rounds; round++) {
        host->parallel_for(host, run->codes->code_words, average_word, run);
        FPI_TRY(host->progress(host, (round + 1.0) / plan.rounds, error));
    }
    /* The centre of a handful of codes shows them, and would outlast their owners' erasure. */
    if (run->codes->count >= (size_t)AMPLE_CODES_PER_CLUSTER * run->clusters->count)
        keep_sizes(run, LEAST_MEMBERS, SIZE_MAX);
    if (plan.dissolve)
        keep_sizes(run, 0, plan.dissolve * run->codes->count / run->clusters->count);
    return FPI_OK;
}

fpi_status fpi_kmeans(const fpi_host *host, const fpi_codes *codes, fpi_kmeans_plan plan,
                      fpi_clusters **clusters, fpi_error *error) {
    uint32_t bits = 32 * codes->code_words;
    plan.clusters = (uint32_t)FPI_CLAMP(codes->count, 1, plan.clusters);
    *clusters = fpi_clusters_create(host, plan.clusters, bits, error);
    if (!*clusters || codes->count == 0)
        return *clusters ? FPI_OK : FPI_ERROR_MEMORY;
    training run = {.host = host,
                    .kernels = fpi_cluster_kernels_for(host->simd_level),
                    .codes = codes,
                    .clusters = *clusters,
                    .chunk_count = (codes->count + CHUNK_CODES - 1) / CHUNK_CODES};
    size_t words = 2 * run.chunk_count + 2 * codes->count + (size_t)plan.clusters * bits;
    run.chunk_sums = host->allocate(host, words * sizeof(uint32_t), error);
    if (!run.chunk_sums)
        return FPI_ERROR_MEMORY;
    run.gaps = (uint32_t *)(run.chunk_sums + run.chunk_count);
    run.labels = run.gaps + codes->count;
    run.bit_counts = run.labels + codes->count;
    fpi_status status = train(&run, plan, error);
    host->release(host, run.chunk_sums);
    return status;
}
