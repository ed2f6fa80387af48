/* Turns a plan's visits into votes. */
#include "backends/mcc/tuned/tuned.h"

#include "core/error.h"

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

static void vote_on_keys(const search *self, const fpi_segment *segment, fpi_mcc_visit visit,
                         uint32_t first, uint32_t end, fpi_ballot *ballot, fpi_mcc_scan *scan) {
    const fpi_mcc_asker *asker = (const fpi_mcc_asker *)self->plan.askers.data + visit.asker;
    uint32_t key = visit.cluster * MCC_DIRECTIONS;
    fpi_posting_run rest = fpi_postings_run(segment, key + first, key + end);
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
    for (size_t i = first; i < end && self->host->check_stop(self->host, NULL) == FPI_OK; i++) {
        fpi_mcc_visit visit = ((const fpi_mcc_visit *)self->plan.visits.data)[i];
        uint16_t angle = ((const fpi_mcc_asker *)self->plan.askers.data)[visit.asker].angle;
        fpi_direction_range near = fpi_directions_near(MCC_DIRECTIONS, angle, self->plan.most_turn);
        uint32_t before_wrap = FPI_MIN(near.count, MCC_DIRECTIONS - near.first);
        vote_on_keys(self, segment, visit, near.first, near.first + before_wrap, ballot,
                     self->scans + worker);
        vote_on_keys(self, segment, visit, 0, near.count - before_wrap, ballot,
                     self->scans + worker);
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
