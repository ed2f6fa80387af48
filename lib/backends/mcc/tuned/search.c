/* Turns a plan's visits into votes. */
#include "backends/mcc/tuned/tuned.h"

#include "core/error.h"
#include "core/fetch.h"

enum { VISITS_AT_ONCE = 16 };

typedef struct search {
    const fpi_host *host;
    fpi_mcc_plan plan;
    const fpi_mcc_scan_kernels *kernels;
    fpi_mcc_scan *scans; /* one for each worker */
    fpi_vote_box *box;
} search;

fpi_status fpi_mcc_tuned_prepare(const fpi_host *host, const void *model, const fpi_probe *probe,
                                 void **query, fpi_error *error) {
    if (!*query)
        *query = fpi_host_zeroed(host, sizeof(search), error);
    search *self = *query;
    if (self && !self->scans)
        self->scans = fpi_host_zeroed(host, host->workers * sizeof *self->scans, error);
    if (!self || !self->scans)
        return FPI_ERROR_MEMORY;
    self->kernels = fpi_mcc_scan_kernels_for(host->simd_level);
    return fpi_mcc_plan_make(host, model, probe, &self->plan, error);
}

static const fpi_mcc_asker *asker_of(const search *self, fpi_mcc_visit visit) {
    return (const fpi_mcc_asker *)self->plan.askers.data + visit.asker;
}

/* The postings whose direction is near enough. The second run is those that wrap round. */
static void find_runs(const search *self, const fpi_segment *segment, fpi_mcc_visit visit,
                      fpi_posting_run runs[2]) {
    fpi_direction_range near =
        fpi_directions_near(MCC_DIRECTIONS, asker_of(self, visit)->angle, self->plan.most_turn);
    uint32_t before_wrap = FPI_MIN(near.count, MCC_DIRECTIONS - near.first);
    uint32_t key = visit.cluster * MCC_DIRECTIONS;
    runs[0] = fpi_postings_run(segment, key + near.first, key + near.first + before_wrap);
    runs[1] = fpi_postings_run(segment, key, key + near.count - before_wrap);
}

static void fetch_from_disk(const fpi_segment *segment, const fpi_mcc_question *question,
                            fpi_posting_run run) {
    if (run.first >= run.end)
        return;
    size_t stride = fpi_column_bytes(fpi_postings_count(segment));
    for (uint32_t i = 0; i < question->cell_count; i++)
        fpi_fetch(segment->sections[2].bytes + question->cells[i] * stride + run.first / 8,
                  (run.end + 7) / 8 - run.first / 8);
    fpi_fetch((const fpi_mcc_posting *)segment->sections[1].bytes + run.first,
              (run.end - run.first) * sizeof(fpi_mcc_posting));
}

static void vote_on_run(const search *self, const fpi_segment *segment, fpi_mcc_visit visit,
                        fpi_posting_run rest, fpi_ballot *ballot, fpi_mcc_scan *scan) {
    const fpi_mcc_asker *asker = asker_of(self, visit);
    while (rest.first < rest.end) {
        uint32_t room = MCC_SCAN_POSTINGS - rest.first % MCC_LINE_POSTINGS;
        fpi_posting_run run = {rest.first, rest.first + FPI_MIN(rest.end - rest.first, room)};
        size_t votes = self->kernels->scan(segment, run, asker, visit, self->plan.worth, scan);
        fpi_votes_cast(ballot, asker->x, asker->y, scan->places, scan->marks, votes);
        rest.first = run.end;
    }
}

static void vote(void *argument, const fpi_segment *segment, size_t first, size_t end,
                 fpi_ballot *ballot, uint32_t worker) {
    const search *self = argument;
    long reads = fpi_disk_reads();
    for (; first < end && self->host->check_stop(self->host, NULL) == FPI_OK;
         first += VISITS_AT_ONCE) {
        const fpi_mcc_visit *visits = (const fpi_mcc_visit *)self->plan.visits.data + first;
        size_t count = 2 * FPI_MIN(end - first, (size_t)VISITS_AT_ONCE);
        fpi_posting_run runs[2 * VISITS_AT_ONCE];
        for (size_t i = 0; i < count; i += 2)
            find_runs(self, segment, visits[i / 2], runs + i);
        bool cold = fpi_cache_is_cold(&reads);
        for (size_t i = 0; cold && i < count; i++)
            fetch_from_disk(segment, &asker_of(self, visits[i / 2])->question, runs[i]);
        for (size_t i = 0; i < count; i++)
            vote_on_run(self, segment, visits[i / 2], runs[i], ballot, self->scans + worker);
    }
}

fpi_status fpi_mcc_tuned_search(const fpi_host *host, const void *model, void *query,
                                const fpi_gallery *gallery, uint32_t wanted, const fpi_hit **hits,
                                size_t *hit_count, fpi_error *error) {
    (void)model;
    search *self = query;
    self->host = host;
    fpi_poll poll = {self->plan.visits.size / sizeof(fpi_mcc_visit),
                     vote,
                     self,
                     self->plan.shift_tolerance,
                     self->plan.turn_tolerance,
                     MCC_NATS_PER_WEIGHT};
    FPI_TRY(fpi_votes_collect(host, &self->box, &poll, gallery, wanted, hits, hit_count, error));
    return host->check_stop(host, error); /* a stop lasts, so a poll that was cut short ends here */
}

void fpi_mcc_tuned_release_query(const fpi_host *host, void *query) {
    search *self = query;
    if (!self)
        return;
    fpi_votes_release(host, self->box);
    fpi_mcc_plan_release(host, &self->plan);
    host->release(host, self->scans);
    host->release(host, self);
}
