/*
 * Votes go to bins of neighbouring prints as they are cast, so that each bin can be sorted and
 * tallied inside the cache. Ballots cover consecutive voters and are read in order, so a print's
 * votes come in the same order however the work was shared.
 */
#include "backends/votes.h"

#include "backends/votes_kernel.h"
#include "core/error.h"
#include "print/geometry.h"

#include <string.h>

enum {
    BINS = FPI_VOTE_SEGMENT_PRINTS / FPI_BIN_PRINTS,
    CAST_BATCH = 512,
    VOTES_AHEAD = 16, /* that a bin prefetches, and so keeps spare */
    BALLOTS_PER_WORKER = 4,
    MOST_BALLOTS = 64,
    SCORES = 4096, /* higher sums tie */
    SCORE_SHIFT = 52,
    HITS_PER_TASK = 16384
};

struct fpi_ballot {
    fpi_vote_box *box;
    fpi_vote *next[BINS], *end[BINS];
    fpi_buffer bins[BINS];
};

typedef struct workspace {
    fpi_buffer sorted, columns;
    uint32_t starts[FPI_BIN_PRINTS + 1];
    uint64_t best[FPI_BIN_PRINTS];
    uint32_t score_counts[SCORES];
} workspace;

struct fpi_vote_box {
    const fpi_host *host;
    const fpi_votes_kernels *kernels;
    size_t ballot_count;
    fpi_ballot *ballots;
    workspace *workspaces;
    fpi_buffer
        leaders; /* by slot: the best vote, with the score in place of its print and weight */
    fpi_buffer hit_starts, hits;

    const fpi_poll *poll;
    const fpi_gallery *gallery;
    const fpi_segment *segment;
    uint32_t least_score;
    fpi_failure failure;
};

static size_t votes_in(const fpi_ballot *ballot, size_t bin) {
    return ballot->next[bin] ? (size_t)(ballot->next[bin] - (fpi_vote *)ballot->bins[bin].data) : 0;
}

static bool reserve(fpi_vote_box *box, fpi_buffer *buffer, size_t bytes) {
    fpi_error error;
    if (box->failure.failed)
        return false;
    if (fpi_buffer_reserve(box->host, buffer, bytes, &error) == FPI_OK)
        return true;
    fpi_failure_record(&box->failure, &error);
    return false;
}

static bool widen_bin(fpi_ballot *ballot, size_t bin) {
    fpi_buffer *buffer = &ballot->bins[bin];
    size_t count = votes_in(ballot, bin);
    buffer->size = count * sizeof(fpi_vote);
    if (!reserve(ballot->box, buffer, 2 * buffer->size + 4096))
        return false;
    ballot->next[bin] = (fpi_vote *)buffer->data + count;
    ballot->end[bin] = (fpi_vote *)buffer->data + buffer->capacity / sizeof(fpi_vote) - VOTES_AHEAD;
    return true;
}

static uint8_t pivot_steps(int coordinate) {
    return (uint8_t)((coordinate + 128 * FPI_PIVOT_STEP + FPI_PIVOT_STEP / 2) / FPI_PIVOT_STEP -
                     128);
}

void fpi_votes_cast(fpi_ballot *ballot, int x, int y, const uint32_t *places, const uint32_t *marks,
                    size_t count) {
    if (FPI_MAX(abs(x), abs(y)) > 127 * FPI_PIVOT_STEP)
        return;
    uint64_t pivot = (uint64_t)pivot_steps(x) << 48 | (uint64_t)pivot_steps(y) << 56;
    uint32_t landings[CAST_BATCH];
    for (size_t first = 0; first < count; first += CAST_BATCH) {
        size_t batch = FPI_MIN(count - first, CAST_BATCH);
        ballot->box->kernels->land(x, y, places + first, marks + first, batch, landings);
        for (size_t i = 0; i < batch; i++) {
            size_t bin = places[first + i] / FPI_BIN_PRINTS % BINS;
            if (ballot->next[bin] == ballot->end[bin] && !widen_bin(ballot, bin))
                return;
            fpi_vote *vote = ballot->next[bin]++;
            __builtin_prefetch(vote + VOTES_AHEAD, 1);
            vote->bits = landings[i] | (uint64_t)(uint16_t)marks[first + i] << 32 | pivot;
        }
    }
}

static void fill_ballot(void *argument, size_t number, uint32_t worker) {
    fpi_vote_box *box = argument;
    fpi_ballot *ballot = &box->ballots[number];
    for (size_t bin = 0; bin < BINS; bin++)
        ballot->next[bin] = ballot->bins[bin].data;
    size_t voters = box->poll->voter_count;
    box->poll->vote(box->poll->argument, box->segment, voters * number / box->ballot_count,
                    voters * (number + 1) / box->ballot_count, ballot, worker);
}

static void sort_by_print(const fpi_vote_box *box, size_t bin, uint32_t *starts, fpi_vote *sorted) {
    memset(starts, 0, (FPI_BIN_PRINTS + 1) * sizeof *starts);
    for (const fpi_ballot *ballot = box->ballots; ballot < box->ballots + box->ballot_count;
         ballot++)
        for (const fpi_vote *vote = ballot->bins[bin].data; vote != ballot->next[bin]; vote++)
            starts[vote->landing % FPI_BIN_PRINTS + 1]++;
    for (size_t print = 1; print < FPI_BIN_PRINTS; print++)
        starts[print] += starts[print - 1];
    for (const fpi_ballot *ballot = box->ballots; ballot < box->ballots + box->ballot_count;
         ballot++)
        for (const fpi_vote *vote = ballot->bins[bin].data, *end = ballot->next[bin]; vote != end;
             vote++)
            sorted[starts[vote->landing % FPI_BIN_PRINTS]++] = *vote;
}

/* From bit 0: the landing's x and y in 10 bits each, the rotation, the pivot, and the score. */
static uint64_t leader_of(const fpi_vote *votes, const fpi_vote_columns *columns, uint32_t i, uint32_t score) {
    return (uint64_t)score << SCORE_SHIFT | votes[i].bits >> 48 << 28 |
           (uint32_t)columns->mean_rotation[i] << 12 | (uint32_t)columns->mean_y[i] << 4 | (uint32_t)columns->mean_x[i] >> 6;
}

static fpi_hit hit_of(uint64_t leader, uint32_t slot) {
    uint16_t rotation = (uint16_t)(leader >> 20 << 8);
    int x = (int8_t)(leader >> 28) * FPI_PIVOT_STEP, y = (int8_t)(leader >> 36) * FPI_PIVOT_STEP;
    float cosine = fpi_cosine(rotation), sine = fpi_sine(rotation);
    return (fpi_hit){
        .score = (double)(leader >> SCORE_SHIFT),
        .slot = slot,
        .query_x = (int16_t)x,
        .query_y = (int16_t)y,
        .print_x =
            (int16_t)((int16_t)(leader << 6) / 32 + (int)((float)x * cosine + (float)y * sine)),
        .print_y = (int16_t)((int16_t)(leader >> 10 << 6) / 32 +
                             (int)((float)y * cosine - (float)x * sine)),
        .rotation = rotation,
    };
}

static void tally_bin(void *argument, size_t bin, uint32_t worker) {
    fpi_vote_box *box = argument;
    workspace *space = &box->workspaces[worker];
    size_t count = 0;
    for (size_t number = 0; number < box->ballot_count; number++)
        count += votes_in(&box->ballots[number], bin);
    size_t stride = count + (size_t)2 * FPI_VOTE_PADDING;
    if (!reserve(box, &space->sorted, count * sizeof(fpi_vote)) ||
        !reserve(box, &space->columns, FPI_VOTE_COLUMNS * stride * sizeof(uint16_t)))
        return;
    const fpi_vote *sorted = space->sorted.data;
    uint16_t *column = (uint16_t *)space->columns.data + FPI_VOTE_PADDING;
    fpi_vote_columns columns = {column,
                                column + stride,
                                column + 2 * stride,
                                column + 3 * stride,
                                column + 4 * stride,
                                column + 5 * stride, column + 6 * stride, column + 7 * stride, column + 8 * stride};
    sort_by_print(box, bin, space->starts, space->sorted.data);
    box->kernels->tally(sorted, count, box->poll->shift_tolerance, box->poll->turn_tolerance,
                        &columns);

    /* The last of a print's votes writes last, and no load waits for a store. */
    memset(space->best, 0, sizeof space->best);
    uint64_t running = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t rank = (uint64_t)columns.print[i] << 48 | (uint64_t)columns.support[i] << 32 | i;
        running = FPI_MAX(running, rank);
        space->best[columns.print[i]] = running;
    }

    const uint64_t *eligible = box->gallery->eligible;
    uint32_t first = (uint32_t)bin * FPI_BIN_PRINTS;
    uint32_t prints = FPI_MIN(box->segment->print_count - first, FPI_BIN_PRINTS);
    for (uint32_t print = 0; print < prints; print++) {
        uint32_t slot = box->segment->first_slot + first + print;
        uint32_t score = FPI_MIN((uint16_t)(space->best[print] >> 32), SCORES - 1);
        if (eligible && !(eligible[slot / 64] >> slot % 64 & 1))
            score = 0;
        space->score_counts[score]++;
        ((uint64_t *)box->leaders.data)[slot] =
            count ? leader_of(sorted, &columns, (uint32_t)space->best[print], score) : 0;
    }
}

static uint32_t least_wanted_score(const fpi_vote_box *box, uint32_t wanted) {
    uint64_t above = 0;
    uint32_t score = SCORES;
    while (score > 1 && above < wanted) {
        score--;
        for (uint32_t worker = 0; worker < box->host->workers; worker++)
            above += box->workspaces[worker].score_counts[score];
    }
    return score;
}

static void count_hits(void *argument, size_t task, uint32_t worker) {
    (void)worker;
    const fpi_vote_box *box = argument;
    const uint64_t *leaders = box->leaders.data;
    size_t count = 0, end = FPI_MIN((task + 1) * HITS_PER_TASK, box->gallery->slot_count);
    for (size_t slot = task * HITS_PER_TASK; slot < end; slot++)
        count += leaders[slot] >> SCORE_SHIFT >= box->least_score;
    ((size_t *)box->hit_starts.data)[task + 1] = count;
}

static void write_hits(void *argument, size_t task, uint32_t worker) {
    (void)worker;
    const fpi_vote_box *box = argument;
    const uint64_t *leaders = box->leaders.data;
    size_t first = task * HITS_PER_TASK, count = 0;
    size_t length = FPI_MIN(box->gallery->slot_count - first, HITS_PER_TASK);
    uint16_t chosen[HITS_PER_TASK];
    for (size_t i = 0; i < length; i++) {
        chosen[count] = (uint16_t)i;
        count += leaders[first + i] >> SCORE_SHIFT >= box->least_score;
    }
    fpi_hit *hits = (fpi_hit *)box->hits.data + ((size_t *)box->hit_starts.data)[task];
    for (size_t i = 0; i < count; i++)
        hits[i] = hit_of(leaders[first + chosen[i]], (uint32_t)(first + chosen[i]));
}

static fpi_status list_hits(fpi_vote_box *box, const fpi_hit **hits, size_t *hit_count,
                            fpi_error *error) {
    const fpi_host *host = box->host;
    size_t tasks = ((size_t)box->gallery->slot_count + HITS_PER_TASK - 1) / HITS_PER_TASK;
    FPI_TRY(fpi_buffer_reserve(host, &box->hit_starts, (tasks + 1) * sizeof(size_t), error));
    size_t *starts = box->hit_starts.data;
    starts[0] = 0;
    host->parallel_for(host, tasks, count_hits, box);
    for (size_t task = 0; task < tasks; task++)
        starts[task + 1] += starts[task];
    FPI_TRY(fpi_buffer_reserve(host, &box->hits, starts[tasks] * sizeof(fpi_hit), error));
    host->parallel_for(host, tasks, write_hits, box);
    *hits = box->hits.data;
    *hit_count = starts[tasks];
    return FPI_OK;
}

static fpi_status create_box(const fpi_host *host, fpi_vote_box **made, fpi_error *error) {
    fpi_vote_box *box = fpi_host_zeroed(host, sizeof *box, error);
    if (!box)
        return FPI_ERROR_MEMORY;
    box->kernels = fpi_votes_kernels_for(host->simd_level);
    box->ballot_count =
        host->workers > 1 ? FPI_MIN(host->workers * BALLOTS_PER_WORKER, MOST_BALLOTS) : 1;
    box->ballots = fpi_host_zeroed(host, box->ballot_count * sizeof *box->ballots, error);
    box->workspaces = fpi_host_zeroed(host, host->workers * sizeof *box->workspaces, error);
    if (!box->ballots || !box->workspaces) {
        fpi_votes_release(host, box);
        return FPI_ERROR_MEMORY;
    }
    for (size_t number = 0; number < box->ballot_count; number++)
        box->ballots[number].box = box;
    *made = box;
    return FPI_OK;
}

fpi_status fpi_votes_collect(const fpi_host *host, fpi_vote_box **kept, const fpi_poll *poll,
                             const fpi_gallery *gallery, uint32_t wanted, const fpi_hit **hits,
                             size_t *hit_count, fpi_error *error) {
    if (!*kept)
        FPI_TRY(create_box(host, kept, error));
    fpi_vote_box *box = *kept;
    box->host = host;
    box->poll = poll;
    box->gallery = gallery;
    box->failure.failed = false;
    FPI_TRY(fpi_buffer_reserve(host, &box->leaders, gallery->slot_count * sizeof(uint64_t), error));
    for (uint32_t worker = 0; worker < host->workers; worker++)
        memset(box->workspaces[worker].score_counts, 0, sizeof box->workspaces->score_counts);
    for (uint32_t number = 0; number < gallery->segment_count; number++) {
        box->segment = &gallery->segments[number];
        if (box->segment->print_count > FPI_VOTE_SEGMENT_PRINTS)
            return fpi_fail(error, FPI_ERROR_DAMAGED, "segment %u holds too many prints", number);
        host->parallel_for(host, box->ballot_count, fill_ballot, box);
        host->parallel_for(host, (box->segment->print_count + FPI_BIN_PRINTS - 1) / FPI_BIN_PRINTS,
                           tally_bin, box);
        FPI_TRY(fpi_failure_report(&box->failure, error));
    }
    box->least_score = least_wanted_score(box, wanted);
    return list_hits(box, hits, hit_count, error);
}

void fpi_votes_release(const fpi_host *host, fpi_vote_box *box) {
    if (!box)
        return;
    for (size_t number = 0; box->ballots && number < box->ballot_count; number++)
        for (size_t bin = 0; bin < BINS; bin++)
            fpi_buffer_release(host, &box->ballots[number].bins[bin]);
    for (uint32_t worker = 0; box->workspaces && worker < host->workers; worker++) {
        fpi_buffer_release(host, &box->workspaces[worker].sorted);
        fpi_buffer_release(host, &box->workspaces[worker].columns);
    }
    fpi_buffer_release(host, &box->leaders);
    fpi_buffer_release(host, &box->hit_starts);
    fpi_buffer_release(host, &box->hits);
    host->release(host, box->workspaces);
    host->release(host, box->ballots);
    host->release(host, box);
}
