#include "commands.h"
#include "inputs.h"
#include "target.h"

#include <inttypes.h>

enum {
    MOST_PRINTS = 20000,
    MOST_MINUTIAE = 3000000,
    BUDGET_PER_MINUTIA = 256 /* leaves most of --memory to the training itself */
};

/*
 * One print from each run of `stride`, which doubles whenever the sample is full. The print is
 * chosen at random, since a fixed step could meet only one finger of each person.
 */
struct sample {
    fpi_prints *prints, *spare;
    uint64_t minutiae, most_minutiae;
    uint64_t seen, stride, chosen; /* searchable prints; `chosen` is a place in the current run */
    uint64_t random;
};

static uint64_t random_below(struct sample *sample, uint64_t limit) {
    sample->random = sample->random * 6364136223846793005U + 1442695040888963407U;
    return (sample->random >> 32) % limit;
}

static bool keep(struct job *job, struct sample *sample, const fpi_prints *source, size_t number) {
    size_t count;
    fpi_prints_minutiae(source, number, &count);
    sample->minutiae += count;
    return fpi_prints_append_copy(sample->prints, source, number, &job->error) == FPI_OK;
}

static bool halve(struct job *job, struct sample *sample) {
    fpi_prints *full = sample->prints;
    sample->prints = sample->spare;
    sample->spare = full;
    fpi_prints_clear(sample->prints);
    sample->minutiae = 0;
    sample->stride *= 2;
    for (size_t pair = 0; pair < fpi_prints_count(full); pair += 2)
        if (!keep(job, sample, full, pair + random_below(sample, 2)))
            return false;
    return true;
}

static bool offer(struct job *job, struct sample *sample, const fpi_prints *source, size_t number) {
    bool full =
        fpi_prints_count(sample->prints) >= MOST_PRINTS || sample->minutiae > sample->most_minutiae;
    if (full && sample->seen % (2 * sample->stride) == 0 && !halve(job, sample))
        return false;
    uint64_t place = sample->seen++ % sample->stride;
    if (place == 0)
        sample->chosen = random_below(sample, sample->stride);
    return place != sample->chosen || keep(job, sample, source, number);
}

static bool sample_batch(struct job *job, struct batch *batch, void *sample) {
    for (size_t i = 0; i < fpi_prints_count(batch->prints); i++) {
        const char *problem = print_problem(batch->prints, i);
        if (problem)
            report_unsearchable(job, batch->prints, i, "print", batch->first + i, problem);
        else if (!offer(job, sample, batch->prints, i))
            return false;
    }
    return true;
}

static bool train(struct job *job, struct sample *sample) {
    fpi_error *error = &job->error;
    if (fpi_prints_create(job->context, &sample->prints, error) ||
        fpi_prints_create(job->context, &sample->spare, error) ||
        !read_inputs(job, "sampling", LARGEST_BATCH, sample_batch, sample))
        return false;
    if (sample->seen == 0)
        return fail(job, "the input holds no searchable print to train on");
    if (fpi_centroids_train(job->context, sample->prints, job->options, &job->centroids, error) ||
        fpi_centroids_save(job->centroids, job->target, job->options, error))
        return false;
    announce(job, job->target, "trained %s, profile %s, on %zu of %" PRIu64 " prints",
             fpi_centroids_backend(job->centroids), fpi_centroids_profile(job->centroids),
             fpi_prints_count(sample->prints), sample->seen + job->unsearchable);
    return true;
}

bool run_train(struct job *job) {
    struct sample sample = {.most_minutiae = MOST_MINUTIAE, .stride = 1};
    if (job->memory && job->memory / BUDGET_PER_MINUTIA < MOST_MINUTIAE)
        sample.most_minutiae = job->memory / BUDGET_PER_MINUTIA;
    bool done = check_target(job, job->target, FILE_CENTROIDS) && train(job, &sample);
    fpi_prints_release(sample.prints);
    fpi_prints_release(sample.spare);
    return done;
}
