/* Finds fingers that are enrolled twice, by searching for each print among those before it. */
#include "core/error.h"
#include "search/answer.h"

#include <string.h>

#define USUAL_THRESHOLD 1e-4

struct fpi_duplicates {
    fpi_shared shared;
    size_t count;
    fpi_duplicate pairs[];
};

typedef struct checking {
    fpi_session session;
    const fpi_prints *prints; /* NULL if the ids are enrolled in the session's index */
    const uint64_t *ids;
    fpi_buffer *found; /* of fpi_duplicate, for each id */
    const fpi_host *found_host;
} checking;

static bool is_known_repeat(const fpi_prints *prints, size_t number, const fpi_enrolled *other) {
    uint64_t finger = fpi_prints_get(prints, number, FPI_ATTRIBUTE_FINGER);
    return other->particulars.subject != (uint64_t)FPI_SUBJECT_NONE &&
           other->particulars.subject == fpi_prints_get(prints, number, FPI_ATTRIBUTE_SUBJECT) &&
           (!finger || !other->view.finger || finger == other->view.finger);
}

static fpi_status note_pair(const checking *job, size_t place, const fpi_prints *prints,
                            size_t number, const fpi_candidate *candidate, fpi_error *error) {
    const fpi_snapshot *snapshot = job->session.snapshot;
    fpi_assessment assessed = fpi_assess_candidate(&job->session, candidate);
    fpi_duplicate pair = {job->ids[place], fpi_snapshot_id(snapshot, candidate->slot),
                          candidate->score, assessed.rate};
    if (!(assessed.flags & FPI_CANDIDATE_PASSES) || pair.id == pair.other)
        return FPI_OK;
    fpi_enrolled other;
    FPI_TRY(fpi_snapshot_enrolled(snapshot, candidate->slot, &other, error));
    return is_known_repeat(prints, number, &other)
               ? FPI_OK
               : fpi_buffer_append(job->found_host, &job->found[place], &pair, sizeof pair, error);
}

static fpi_status check_print(const checking *job, size_t place, const fpi_prints *prints,
                              size_t number, fpi_finder *finder, fpi_error *error) {
    if (fpi_impression_is_latent((uint8_t)fpi_prints_get(prints, number, FPI_ATTRIBUTE_IMPRESSION)))
        return FPI_OK;
    uint32_t top = (uint32_t)job->session.options.numbers[FPI_OPTION_TOP];
    fpi_request request = {.wanted = top,
                           .verified = top,
                           .sieve = {.no_traits = FPI_TRAIT_LATENT,
                                     .bounds_ids = !job->prints,
                                     .id_bound = job->ids[place]}};
    fpi_findings findings;
    FPI_TRY(fpi_finder_aim(finder, prints, number, &job->session.options, error));
    FPI_TRY(fpi_finder_search(finder, &job->session, request, &findings, error));
    /* Many copies of one print would otherwise give pairs without end. */
    for (size_t i = 0, listed = job->found[place].size; i < findings.count; i++)
        if (job->found[place].size - listed < top * sizeof(fpi_duplicate))
            FPI_TRY(note_pair(job, place, prints, number, &findings.candidates[i], error));
    return FPI_OK;
}

static fpi_status check_one(void *argument, size_t place, fpi_finder *finder, fpi_error *error) {
    const checking *job = argument;
    fpi_status status = FPI_OK;
    uint32_t slot;
    if (job->prints) {
        status = check_print(job, place, job->prints, place, finder, error);
    } else if (fpi_snapshot_find(job->session.snapshot, job->ids[place], &slot)) {
        fpi_prints *enrolled;
        FPI_TRY(fpi_prints_create(job->session.context, &enrolled, error));
        status = fpi_snapshot_copy_print(job->session.snapshot, slot, enrolled, error);
        if (status == FPI_OK)
            status = check_print(job, place, enrolled, 0, finder, error);
        fpi_prints_release(enrolled);
    }
    return status == FPI_ERROR_UNSEARCHABLE ? FPI_OK : status;
}

typedef struct task {
    fpi_hosting hosting;
    fpi_options options;
    const uint64_t *ids;
    size_t count;
    fpi_buffer *found;
} task;

static fpi_status check_against(task *whole, fpi_index *index, const fpi_prints *prints,
                                fpi_span span, fpi_error *error) {
    checking job = {.prints = prints,
                    .ids = whole->ids,
                    .found = whole->found,
                    .found_host = &whole->hosting.host};
    fpi_status status = fpi_session_start(&job.session, index, &whole->options, "checking", error);
    job.session.hosting.control = whole->hosting.control;
    if (status == FPI_OK)
        status = fpi_session_for_each(&job.session, whole->count, check_one, &job, span, error);
    fpi_session_end(&job.session);
    return status;
}

/* The default backend learns nothing, so it suits a batch of any size. */
static fpi_status check_among(task *whole, fpi_index *index, const fpi_prints *prints,
                              fpi_error *error) {
    fpi_options building = fpi_options_or_defaults(NULL);
    building.cancellation = whole->options.cancellation;
    building.numbers[FPI_OPTION_DEADLINE] = fpi_control_time_left(&whole->hosting.control);
    fpi_index *batch;
    FPI_TRY(fpi_index_build(fpi_index_context(index), prints, whole->ids, NULL, &building, &batch,
                            error));
    fpi_status status = check_against(whole, batch, NULL, (fpi_span){0.8, 1}, error);
    fpi_index_release(batch);
    return status;
}

static fpi_status collect(const task *whole, fpi_context *context, fpi_duplicates **duplicates,
                          fpi_error *error) {
    size_t bytes = 0;
    for (size_t i = 0; i < whole->count; i++)
        bytes += whole->found[i].size;
    fpi_duplicates *made = *duplicates = fpi_shared_create(context, sizeof *made + bytes, error);
    if (!made)
        return FPI_ERROR_MEMORY;
    for (const fpi_buffer *found = whole->found; found < whole->found + whole->count; found++) {
        if (found->size)
            memcpy(made->pairs + made->count, found->data, found->size);
        made->count += found->size / sizeof(fpi_duplicate);
    }
    return FPI_OK;
}

static fpi_status find_duplicates(fpi_index *index, const fpi_prints *prints, const uint64_t *ids,
                                  size_t count, const fpi_options *options,
                                  fpi_duplicates **duplicates, fpi_error *error) {
    FPI_REQUIRE(index, error);
    if (count)
        FPI_REQUIRE(ids, error);
    fpi_context *context = fpi_index_context(index);
    task whole = {.options = fpi_options_or_defaults(options), .ids = ids, .count = count};
    whole.options.threshold =
        whole.options.threshold > 0 ? whole.options.threshold : USUAL_THRESHOLD;
    whole.options.numbers[FPI_OPTION_LATENT] = 0;
    fpi_hosting_init(&whole.hosting, context, &whole.options, "checking");
    const fpi_host *host = &whole.hosting.host;
    whole.found = fpi_host_zeroed(host, count * sizeof *whole.found, error);
    if (!whole.found)
        return FPI_ERROR_MEMORY;
    bool among = prints && count > 1;
    fpi_status status = check_against(&whole, index, prints, (fpi_span){0, among ? 0.8 : 1}, error);
    if (status == FPI_OK && among)
        status = check_among(&whole, index, prints, error);
    if (status == FPI_OK)
        status = collect(&whole, context, duplicates, error);
    for (size_t i = 0; i < count; i++)
        fpi_buffer_release(host, &whole.found[i]);
    host->release(host, whole.found);
    return status;
}

fpi_status fpi_dedupe(fpi_index *index, const uint64_t *ids, size_t count,
                      const fpi_options *options, fpi_duplicates **duplicates, fpi_error *error) {
    FPI_REQUIRE(duplicates, error);
    *duplicates = NULL;
    return find_duplicates(index, NULL, ids, count, options, duplicates, error);
}

fpi_status fpi_dedupe_new(fpi_index *index, const fpi_prints *prints, const uint64_t *ids,
                          const fpi_options *options, fpi_duplicates **duplicates,
                          fpi_error *error) {
    FPI_REQUIRE(duplicates, error);
    *duplicates = NULL;
    FPI_REQUIRE(prints, error);
    return find_duplicates(index, prints, ids, fpi_prints_count(prints), options, duplicates,
                           error);
}

const fpi_duplicate *fpi_duplicates_pairs(const fpi_duplicates *duplicates, size_t *count) {
    if (count)
        *count = duplicates ? duplicates->count : 0;
    return duplicates ? duplicates->pairs : NULL;
}

void fpi_duplicates_release(fpi_duplicates *duplicates) {
    fpi_shared_release(duplicates);
}
