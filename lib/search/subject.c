/*
 * Search by subject. Each probe is searched alone. The subjects that stand out are then compared
 * with every probe, so that a finger too weak to be found still speaks for its owner or not.
 */
#include "core/error.h"
#include "core/sort.h"
#include "search/fusion.h"

#include <string.h>

enum { WANTED_PER_PROBE = 100 };

typedef struct suspect {
    size_t first_print, print_count; /* among the inquiry's prints */
    size_t first_lead;
    fpi_fusion fusion;
} suspect;

typedef struct inquiry {
    fpi_session session;
    const fpi_prints *probes;
    size_t probe_count;
    /* Of fpi_candidate: what each probe's search found, and then the suspects' prints. */
    fpi_buffer found[FPI_MAX_SUBJECT_PROBES], questioned[FPI_MAX_SUBJECT_PROBES];
    fpi_statistics statistics[FPI_MAX_SUBJECT_PROBES];
    bool searched[FPI_MAX_SUBJECT_PROBES];
    fpi_failure unsearchable;
    fpi_buffer leads, order; /* of fpi_keyed */
    fpi_buffer suspects;
    fpi_buffer slots; /* the suspects' prints */
    fpi_buffer ties;  /* a row for each suspect */
} inquiry;

static const fpi_host *host_of(const inquiry *job) {
    return &job->session.hosting.host;
}

/* The fingers that the probe says it is. */
static uint16_t claimed_fingers(const inquiry *job, size_t probe) {
    uint64_t finger = fpi_prints_get(job->probes, probe, FPI_ATTRIBUTE_FINGER);
    return finger >= 1 && finger <= 10 ? (uint16_t)(1U << finger) : FPI_TRAIT_FINGERS;
}

/* The fingers that it is compared with. */
static uint16_t allowed_fingers(const inquiry *job, size_t probe) {
    uint64_t marked = fpi_prints_get(job->probes, probe, FPI_ATTRIBUTE_POSSIBLE_FINGERS);
    return marked                                                   ? (uint16_t)marked
           : job->session.options.numbers[FPI_OPTION_TRUST_FINGERS] ? claimed_fingers(job, probe)
                                                                    : FPI_TRAIT_FINGERS;
}

static fpi_status search_probe(void *argument, size_t probe, fpi_finder *finder, fpi_error *error) {
    inquiry *job = argument;
    uint16_t fingers = allowed_fingers(job, probe);
    uint32_t wanted =
        FPI_MAX((uint32_t)job->session.options.numbers[FPI_OPTION_TOP], WANTED_PER_PROBE);
    fpi_request request = {.wanted = wanted,
                           .verified = wanted,
                           .sieve.any_traits = fingers == FPI_TRAIT_FINGERS ? 0 : fingers};
    fpi_findings findings;
    fpi_status status = fpi_finder_aim(finder, job->probes, probe, &job->session.options, error);
    if (status == FPI_OK)
        status = fpi_finder_search(finder, &job->session, request, &findings, error);
    if (status == FPI_ERROR_UNSEARCHABLE && probe == 0)
        fpi_failure_record(&job->unsearchable, error);
    if (status != FPI_OK)
        return status == FPI_ERROR_UNSEARCHABLE ? FPI_OK : status;
    job->searched[probe] = true;
    job->statistics[probe] = findings.statistics;
    size_t count = FPI_MIN(findings.count, findings.statistics.of[FPI_STATISTIC_COMPARED]);
    return fpi_buffer_append(host_of(job), &job->found[probe], findings.candidates,
                             count * sizeof(fpi_candidate), error);
}

/* Sorts the keyed items of `buffer`, which grows to make room. */
static fpi_status sort_buffer(const inquiry *job, fpi_buffer *buffer, fpi_error *error) {
    FPI_TRY(fpi_buffer_reserve(host_of(job), buffer, 2 * buffer->size, error));
    size_t count = buffer->size / sizeof(fpi_keyed);
    fpi_sort(buffer->data, (fpi_keyed *)buffer->data + count, count);
    return FPI_OK;
}

/* Each lead is a subject, and the probe and the place that found one of its prints. */
static fpi_status gather_leads(inquiry *job, fpi_error *error) {
    for (size_t probe = 0; probe < job->probe_count; probe++) {
        const fpi_candidate *found = job->found[probe].data;
        for (size_t i = 0; i < job->found[probe].size / sizeof *found; i++) {
            fpi_keyed lead = {fpi_snapshot_id(job->session.snapshot, found[i].slot),
                              (uint64_t)probe << 32 | i};
            FPI_TRY(fpi_buffer_append(host_of(job), &job->leads, &lead, sizeof lead, error));
        }
    }
    return sort_buffer(job, &job->leads, error);
}

static const fpi_candidate *candidate_of(const inquiry *job, fpi_keyed lead) {
    return (const fpi_candidate *)job->found[lead.value >> 32].data + (uint32_t)lead.value;
}

static bool same_subject(const inquiry *job, fpi_keyed a, fpi_keyed b) {
    return a.key == b.key && (a.key != (uint64_t)FPI_SUBJECT_NONE ||
                              candidate_of(job, a)->slot == candidate_of(job, b)->slot);
}

/* Orders the subjects by what the searches alone have shown. Each value is their first lead. */
static fpi_status rank_leads(inquiry *job, fpi_error *error) {
    fpi_keyed *leads = job->leads.data;
    size_t count = job->leads.size / sizeof *leads;
    for (size_t i = 0; i < count; i++)
        leads[i].key = fpi_subject_at(job->session.snapshot, candidate_of(job, leads[i])->slot);
    fpi_sort(leads, leads + count, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        double best[FPI_MAX_SUBJECT_PROBES] = {0}, sum = 0;
        for (; end < count && same_subject(job, leads[first], leads[end]); end++) {
            double surprise = fpi_candidate_surprise(&job->session, candidate_of(job, leads[end]));
            best[leads[end].value >> 32] = FPI_MAX(best[leads[end].value >> 32], surprise);
        }
        for (size_t probe = 0; probe < job->probe_count; probe++)
            sum += best[probe];
        fpi_keyed subject = {fpi_best_first(sum), first};
        FPI_TRY(fpi_buffer_append(host_of(job), &job->order, &subject, sizeof subject, error));
    }
    return sort_buffer(job, &job->order, error);
}

/* A subject whose list lacks the print that led to it would silently lose that evidence. */
static fpi_status check_listed(const inquiry *job, size_t first, uint32_t slot, fpi_error *error) {
    for (size_t i = first; i < job->slots.size / sizeof slot; i++)
        if (((const uint32_t *)job->slots.data)[i] == slot)
            return FPI_OK;
    return fpi_fail(error, FPI_ERROR_DAMAGED,
                    "%s: damaged: a print is not listed under its subject",
                    fpi_snapshot_name(job->session.snapshot));
}

static fpi_status add_suspect(inquiry *job, size_t first_lead, fpi_error *error) {
    uint32_t slot = candidate_of(job, ((const fpi_keyed *)job->leads.data)[first_lead])->slot;
    uint64_t subject = fpi_subject_at(job->session.snapshot, slot);
    suspect added = {.first_print = job->slots.size / sizeof slot, .first_lead = first_lead};
    if (subject == (uint64_t)FPI_SUBJECT_NONE)
        FPI_TRY(fpi_buffer_append(host_of(job), &job->slots, &slot, sizeof slot, error));
    else
        FPI_TRY(fpi_snapshot_find_subject(job->session.snapshot, subject, host_of(job), &job->slots,
                                          error));
    FPI_TRY(check_listed(job, added.first_print, slot, error));
    uint32_t *slots = (uint32_t *)job->slots.data + added.first_print;
    for (size_t i = 0; i < job->slots.size / sizeof slot - added.first_print; i++)
        if (fpi_selection_has(&job->session.selection, slots[i]))
            slots[added.print_count++] = slots[i];
    job->slots.size = (added.first_print + added.print_count) * sizeof slot;
    return fpi_buffer_append(host_of(job), &job->suspects, &added, sizeof added, error);
}

/* Beyond the top, as many as cost each probe half of what its own comparisons did. */
static fpi_status choose_suspects(inquiry *job, fpi_error *error) {
    size_t budget = 0, top = (size_t)job->session.options.numbers[FPI_OPTION_TOP];
    for (size_t probe = 0; probe < job->probe_count; probe++)
        budget = FPI_MAX(budget, job->statistics[probe].of[FPI_STATISTIC_COMPARED] / 2);
    const fpi_keyed *order = job->order.data;
    for (size_t i = 0; i < job->order.size / sizeof *order &&
                       (i < top || job->slots.size / sizeof(uint32_t) < budget);
         i++)
        FPI_TRY(add_suspect(job, order[i].value, error));
    size_t bytes = job->suspects.size / sizeof(suspect) * job->probe_count * sizeof(fpi_tie);
    return fpi_buffer_reserve(host_of(job), &job->ties, bytes, error);
}

/* The probe's own search has compared some of the suspect's prints already. */
static size_t recall_scores(const inquiry *job, size_t probe, const suspect *whose,
                            fpi_candidate *prints) {
    const fpi_keyed *leads = job->leads.data, *first = leads + whose->first_lead;
    const fpi_keyed *end = leads + job->leads.size / sizeof *leads;
    size_t recalled = 0;
    for (const fpi_keyed *lead = first; lead < end && same_subject(job, *first, *lead); lead++) {
        for (size_t i = 0; lead->value >> 32 == probe && i < whose->print_count; i++) {
            if (prints[i].slot == candidate_of(job, *lead)->slot) {
                prints[i] = *candidate_of(job, *lead);
                recalled++;
            }
        }
    }
    return recalled;
}

static fpi_status question_suspects(void *argument, size_t probe, fpi_finder *finder,
                                    fpi_error *error) {
    inquiry *job = argument;
    const uint32_t *slots = job->slots.data;
    size_t count = job->slots.size / sizeof *slots;
    FPI_TRY(fpi_buffer_reserve(host_of(job), &job->questioned[probe], count * sizeof(fpi_candidate),
                               error));
    fpi_candidate *prints = job->questioned[probe].data;
    uint16_t allowed = job->searched[probe] ? allowed_fingers(job, probe) : 0;
    for (size_t i = 0; i < count; i++) {
        bool compared = fpi_traits_at(job->session.snapshot, slots[i]) & allowed;
        prints[i] = (fpi_candidate){.verified = compared ? NAN : -INFINITY, .slot = slots[i]};
        job->statistics[probe].of[FPI_STATISTIC_COMPARED] += compared;
    }
    const suspect *suspects = job->suspects.data;
    for (size_t i = 0; i < job->suspects.size / sizeof *suspects; i++)
        job->statistics[probe].of[FPI_STATISTIC_COMPARED] -=
            recall_scores(job, probe, &suspects[i], prints + suspects[i].first_print);
    if (job->searched[probe]) {
        FPI_TRY(fpi_finder_aim(finder, job->probes, probe, &job->session.options, error));
        FPI_TRY(fpi_finder_verify(finder, job->session.snapshot, prints, count, error));
    }
    for (size_t i = 0; i < job->suspects.size / sizeof *suspects; i++) {
        fpi_tie *tie = (fpi_tie *)job->ties.data + i * job->probe_count + probe;
        *tie = fpi_tie_to(&job->session, claimed_fingers(job, probe),
                          prints + suspects[i].first_print, suspects[i].print_count);
        tie->searched = job->searched[probe];
    }
    return FPI_OK;
}

static const fpi_tie *ties_of(const inquiry *job, size_t number) {
    return (const fpi_tie *)job->ties.data + number * job->probe_count;
}

static fpi_status rank_suspects(inquiry *job, fpi_error *error) {
    suspect *suspects = job->suspects.data;
    fpi_keyed *order = job->order.data;
    size_t count = 0;
    for (size_t i = 0; i < job->suspects.size / sizeof *suspects; i++) {
        fpi_fusion fusion = suspects[i].fusion =
            fpi_fuse(&job->session, ties_of(job, i), job->probe_count, suspects[i].print_count);
        if (fusion.slot != FPI_NO_SLOT)
            order[count++] = (fpi_keyed){fpi_snapshot_id(job->session.snapshot, fusion.slot), i};
    }
    job->order.size = count * sizeof *order;
    FPI_TRY(sort_buffer(job, &job->order, error));
    order = job->order.data;
    for (size_t i = 0; i < count; i++)
        order[i].key = fpi_best_first(suspects[order[i].value].fusion.score);
    return sort_buffer(job, &job->order, error);
}

static fpi_status report(const inquiry *job, uint64_t start, fpi_results **results,
                         fpi_error *error) {
    fpi_statistics total = {0};
    for (size_t probe = 0; probe < job->probe_count; probe++)
        for (size_t key = 0; key < FPI_LENGTH(total.of); key++)
            total.of[key] += job->statistics[probe].of[key];
    total.of[FPI_STATISTIC_ELIGIBLE] = job->session.selection.count;
    total.of[FPI_STATISTIC_NANOSECONDS] = fpi_nanoseconds() - start;
    const fpi_keyed *order = job->order.data;
    size_t count = FPI_MIN(job->order.size / sizeof *order,
                           (size_t)job->session.options.numbers[FPI_OPTION_TOP]);
    FPI_TRY(fpi_results_create(&job->session, job->probes, 0, job->probe_count, count, total,
                               results, error));
    for (size_t i = 0; i < count; i++) {
        const fpi_tie *ties = ties_of(job, order[i].value);
        uint32_t partners[FPI_MAX_SUBJECT_PROBES];
        for (size_t probe = 0; probe < job->probe_count; probe++)
            partners[probe] = ties[probe].slot;
        fpi_fusion fusion = ((const suspect *)job->suspects.data)[order[i].value].fusion;
        FPI_TRY(fpi_results_append(*results, fusion.slot, fusion.score, fusion.assessment, partners,
                                   error));
    }
    return FPI_OK;
}

static fpi_status inquire(inquiry *job, fpi_results **results, fpi_error *error) {
    uint64_t start = fpi_nanoseconds();
    fpi_session *session = &job->session;
    if (session->options.rescorer || session->options.numbers[FPI_OPTION_SHORTLIST])
        return fpi_fail(error, FPI_ERROR_ARGUMENT,
                        "a search by subject takes neither a rescorer nor the shortlist option");
    FPI_TRY(fpi_session_for_each(session, job->probe_count, search_probe, job, (fpi_span){0, 0.8},
                                 error));
    if (!memchr(job->searched, true, job->probe_count))
        return fpi_fail(error, FPI_ERROR_UNSEARCHABLE,
                        "none of the subject's prints can be searched; the first: %.900s",
                        job->unsearchable.error.message);
    FPI_TRY(gather_leads(job, error));
    FPI_TRY(rank_leads(job, error));
    FPI_TRY(choose_suspects(job, error));
    FPI_TRY(fpi_session_for_each(session, job->probe_count, question_suspects, job,
                                 (fpi_span){0.8, 1}, error));
    FPI_TRY(rank_suspects(job, error));
    return report(job, start, results, error);
}

fpi_status fpi_search_subject(fpi_index *index, const fpi_prints *prints,
                              const fpi_options *options, fpi_results **results, fpi_error *error) {
    FPI_REQUIRE(results, error);
    *results = NULL;
    FPI_REQUIRE(index, error);
    inquiry job = {.probes = prints, .probe_count = fpi_prints_count(prints)};
    if (job.probe_count == 0 || job.probe_count > FPI_MAX_SUBJECT_PROBES)
        return fpi_fail(error, job.probe_count ? FPI_ERROR_LIMIT : FPI_ERROR_ARGUMENT,
                        "a search by subject takes 1 to %d prints, not %zu", FPI_MAX_SUBJECT_PROBES,
                        job.probe_count);
    fpi_status status = fpi_session_start(&job.session, index, options, "searching", error);
    if (status == FPI_OK)
        status = inquire(&job, results, error);
    fpi_buffer *buffers[] = {&job.leads, &job.order, &job.suspects, &job.slots, &job.ties};
    for (size_t i = 0; i < FPI_LENGTH(buffers); i++)
        fpi_buffer_release(host_of(&job), buffers[i]);
    for (size_t probe = 0; probe < job.probe_count; probe++) {
        fpi_buffer_release(host_of(&job), &job.found[probe]);
        fpi_buffer_release(host_of(&job), &job.questioned[probe]);
    }
    fpi_session_end(&job.session);
    if (status != FPI_OK) {
        fpi_results_release(*results);
        *results = NULL;
    }
    return status;
}
