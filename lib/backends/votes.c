/*
 * Votes go to bins of neighbouring prints as they are cast, so that each bin can be sorted and
 * tallied inside the cache. Ballots cover consecutive voters and are read in order, so a print's
 * votes come in the same order however the work was shared.
 */
#include "backends/votes.h"

#include "backends/eligible.h"
#include "backends/votes_kernel.h"
#include "core/error.h"
#include "core/gallery.h"
#include "print/geometry.h"

#include <string.h>

enum {
    BINS = FPI_VOTE_SEGMENT_PRINTS / FPI_BIN_PRINTS,
    CAST_BATCH = 512,
    /*
     * Votes are moved in groups: first all their places are taken, and then they are stored. One by
     * one, each place would wait for the store before it, which takes twice as long.
     */
    GROUP = 8,
    VOTES_AHEAD = 24, /* that a bin prefetches, and so keeps spare: more than a group */
    BALLOTS_PER_WORKER = 4,
    MOST_BALLOTS = 64,
    SCORES = 256 /* higher sums tie */
};

struct fpi_ballot {
    fpi_vote_box *box;
    fpi_vote *next[BINS], *end[BINS];
    fpi_buffer bins[BINS];
};

typedef struct workspace {
    fpi_buffer sorted, scratch;
    uint32_t starts[FPI_BIN_PRINTS + 1];
} workspace;

/* What is left of a bin once it is tallied. Its leaders start at its first slot. */
typedef struct tallied_bin {
    uint32_t first_slot, leader_count, first_hit;
    uint16_t score_counts[SCORES];
} tallied_bin;

struct fpi_vote_box {
    const fpi_host *host;
    const fpi_votes_kernels *kernels;
    size_t ballot_count;
    fpi_ballot *ballots;
    workspace *workspaces;
    float sines[256];
    fpi_buffer leaders, tallied, hits;

    const fpi_poll *poll;
    const fpi_gallery *gallery;
    const fpi_segment *segment;
    size_t bin_count;     /* of this segment */
    size_t tallied_count; /* before this segment */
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

static bool make_room(fpi_ballot *ballot) {
    for (size_t bin = 0; bin < ballot->box->bin_count; bin++)
        if ((!ballot->next[bin] || ballot->next[bin] >= ballot->end[bin]) &&
            !widen_bin(ballot, bin))
            return false;
    return true;
}

static uint8_t pivot_steps(int coordinate) {
    return (uint8_t)((coordinate + 128 * FPI_PIVOT_STEP + FPI_PIVOT_STEP / 2) / FPI_PIVOT_STEP -
                     128);
}

/* Under a narrow filter most votes are for nobody, and are cheaper dropped than sorted. */
static size_t keep_eligible(const fpi_vote_box *box, const uint32_t *places, const uint32_t *marks,
                            size_t count, uint32_t *kept_places, uint32_t *kept_marks) {
    const uint64_t *eligible = box->gallery->eligible;
    uint32_t first = box->segment->first_slot, last = box->segment->print_count - 1;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = first + FPI_MIN(places[i] % FPI_VOTE_SEGMENT_PRINTS, last);
        kept_places[kept] = places[i];
        kept_marks[kept] = marks[i];
        kept += eligible[slot / 64] >> slot % 64 & 1;
    }
    return kept;
}

static inline bool cast_group(fpi_ballot *ballot, size_t last_bin, uint64_t pivot,
                              const uint32_t *places, const fpi_vote_pose *poses, size_t count) {
    fpi_vote *votes[GROUP] = {0};
    bool full = false;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        size_t bin = FPI_MIN(places[i] / FPI_BIN_PRINTS % BINS, last_bin);
        votes[i] = ballot->next[bin]++;
        full |= votes[i] >= ballot->end[bin];
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(votes[i] + VOTES_AHEAD - GROUP, 1);
        votes[i]->bits = poses[i].bits | (uint64_t)(places[i] % FPI_BIN_PRINTS) << 32 | pivot;
    }
    return !full || make_room(ballot);
}

void fpi_votes_cast(fpi_ballot *ballot, int x, int y, const uint32_t *places, const uint32_t *marks,
                    size_t count) {
    if (FPI_MAX(abs(x), abs(y)) > 127 * FPI_PIVOT_STEP || ballot->box->failure.failed)
        return;
    uint64_t pivot = (uint64_t)pivot_steps(x) << 48 | (uint64_t)pivot_steps(y) << 56;
    fpi_vote_pose poses[CAST_BATCH];
    uint32_t kept_places[CAST_BATCH + 16], kept_marks[CAST_BATCH + 16];
    const fpi_gallery *gallery = ballot->box->gallery;
    bool narrow = gallery->eligible && gallery->eligible_count < gallery->slot_count / 4 * 3;
    for (size_t first = 0; first < count; first += CAST_BATCH) {
        size_t batch = FPI_MIN(count - first, CAST_BATCH);
        const uint32_t *place = places + first, *mark = marks + first;
        if (narrow) {
            batch = keep_eligible(ballot->box, place, mark, batch, kept_places, kept_marks);
            place = kept_places;
            mark = kept_marks;
        }
        ballot->box->kernels->land(x, y, place, mark, batch, poses);
        size_t i = 0, last_bin = ballot->box->bin_count - 1;
        for (; i + GROUP <= batch; i += GROUP)
            if (!cast_group(ballot, last_bin, pivot, place + i, poses + i, GROUP))
                return;
        if (!cast_group(ballot, last_bin, pivot, place + i, poses + i, batch - i))
            return;
    }
}

static void fill_ballot(void *argument, size_t number, uint32_t worker) {
    fpi_vote_box *box = argument;
    fpi_ballot *ballot = &box->ballots[number];
    for (size_t bin = 0; bin < BINS; bin++)
        ballot->next[bin] = ballot->bins[bin].data;
    if (!make_room(ballot))
        return;
    size_t voters = box->poll->voter_count;
    box->poll->vote(box->poll->argument, box->segment, voters * number / box->ballot_count,
                    voters * (number + 1) / box->ballot_count, ballot, worker);
}

static inline void sort_group(const fpi_vote *votes, size_t count, uint32_t *starts,
                              fpi_vote *sorted) {
    uint32_t places[GROUP] = {0};
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        places[i] = starts[votes[i].print]++;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        sorted[places[i]] = votes[i];
}

static void sort_by_print(const fpi_vote_box *box, size_t bin, uint32_t *starts, fpi_vote *sorted) {
    memset(starts, 0, (FPI_BIN_PRINTS + 1) * sizeof *starts);
    for (const fpi_ballot *ballot = box->ballots; ballot < box->ballots + box->ballot_count;
         ballot++)
        for (const fpi_vote *vote = ballot->bins[bin].data; vote != ballot->next[bin]; vote++)
            starts[vote->print + 1]++;
    for (size_t print = 1; print < FPI_BIN_PRINTS; print++)
        starts[print] += starts[print - 1];
    for (const fpi_ballot *ballot = box->ballots; ballot < box->ballots + box->ballot_count;
         ballot++) {
        const fpi_vote *votes = ballot->bins[bin].data;
        size_t count = votes_in(ballot, bin);
        for (; count >= GROUP; count -= GROUP, votes += GROUP)
            sort_group(votes, GROUP, starts, sorted);
        sort_group(votes, count, starts, sorted);
    }
}

static void tally_bin(void *argument, size_t bin, uint32_t worker) {
    fpi_vote_box *box = argument;
    workspace *space = &box->workspaces[worker];
    size_t count = 0;
    for (size_t number = 0; number < box->ballot_count; number++)
        count += votes_in(&box->ballots[number], bin);
    if (!reserve(box, &space->sorted, (count + 1) * sizeof(fpi_vote)) ||
        !reserve(box, &space->scratch, fpi_tally_scratch_size(count)))
        return;
    sort_by_print(box, bin, space->starts, space->sorted.data);

    /* A damaged posting may name a print past the segment's end. */
    uint32_t first = (uint32_t)bin * FPI_BIN_PRINTS;
    count = space->starts[FPI_MIN(box->segment->print_count - first, FPI_BIN_PRINTS) - 1];
    tallied_bin *result = (tallied_bin *)box->tallied.data + box->tallied_count + bin;
    *result = (tallied_bin){.first_slot = box->segment->first_slot + first};
    fpi_vote *leaders = (fpi_vote *)box->leaders.data + result->first_slot;
    result->leader_count =
        (uint32_t)box->kernels->tally(space->sorted.data, count, box->poll->shift_tolerance,
                                      box->poll->turn_tolerance, space->scratch.data, leaders);
    for (fpi_vote *leader = leaders; leader < leaders + result->leader_count; leader++) {
        if (!fpi_is_eligible(box->gallery, result->first_slot + leader->print))
            leader->pose.weight = 0;
        result->score_counts[leader->pose.weight]++;
    }
}

/* Sets the least score that is listed and where each bin's hits go, and returns how many. */
static size_t place_hits(fpi_vote_box *box, uint32_t wanted) {
    tallied_bin *bins = box->tallied.data, *end = bins + box->tallied_count;
    uint32_t totals[SCORES] = {0}, listed = 0;
    for (const tallied_bin *bin = bins; bin < end; bin++)
        for (size_t score = 0; score < SCORES; score++)
            totals[score] += bin->score_counts[score];
    for (box->least_score = SCORES; box->least_score > 1 && listed < wanted;)
        listed += totals[--box->least_score];
    listed = 0;
    for (tallied_bin *bin = bins; bin < end; bin++) {
        bin->first_hit = listed;
        for (size_t score = box->least_score; score < SCORES; score++)
            listed += bin->score_counts[score];
    }
    return listed;
}

static int16_t within_reach(uint8_t landing, float turned_pivot) {
    int point =
        landing * FPI_LANDING_STEP + FPI_LANDING_STEP / 2 - 1 + (int)(turned_pivot + 4096.5F);
    return (int16_t)((point + FPI_VOTE_REACH) % (2 * FPI_VOTE_REACH) - FPI_VOTE_REACH);
}

static void write_hits(void *argument, size_t number, uint32_t worker) {
    (void)worker;
    const fpi_vote_box *box = argument;
    const tallied_bin *bin = (const tallied_bin *)box->tallied.data + number;
    const fpi_vote *leaders = (const fpi_vote *)box->leaders.data + bin->first_slot;
    fpi_vote chosen[FPI_BIN_PRINTS];
    size_t count = 0;
    for (size_t i = 0; i < bin->leader_count; i++) {
        chosen[count] = leaders[i];
        count += leaders[i].pose.weight >= box->least_score;
    }
    fpi_hit *hits = (fpi_hit *)box->hits.data + bin->first_hit;
    for (size_t i = 0; i < count; i++) {
        fpi_vote_pose pose = chosen[i].pose;
        int x = chosen[i].pivot_x * FPI_PIVOT_STEP, y = chosen[i].pivot_y * FPI_PIVOT_STEP;
        float sine = box->sines[pose.rotation], cosine = box->sines[(uint8_t)(pose.rotation + 64)];
        hits[i] = (fpi_hit){
            .score = pose.weight * box->poll->nats_per_weight * FPI_SUPPORT_STEP,
            .slot = bin->first_slot + chosen[i].print,
            .query_x = (int16_t)x,
            .query_y = (int16_t)y,
            .print_x = within_reach(pose.x, (float)x * cosine + (float)y * sine),
            .print_y = within_reach(pose.y, (float)y * cosine - (float)x * sine),
            .rotation = (uint16_t)(pose.rotation << 8),
        };
    }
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
    for (size_t angle = 0; angle < FPI_LENGTH(box->sines); angle++)
        box->sines[angle] = fpi_sine((uint16_t)(angle << 8));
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
    box->tallied_count = 0;
    size_t most_bins = gallery->slot_count / FPI_BIN_PRINTS + gallery->segment_count;
    FPI_TRY(fpi_buffer_reserve(host, &box->tallied, most_bins * sizeof(tallied_bin), error));
    FPI_TRY(fpi_buffer_reserve(host, &box->leaders, gallery->slot_count * sizeof(fpi_vote), error));
    for (uint32_t number = 0; number < gallery->segment_count; number++) {
        box->segment = &gallery->segments[number];
        if (box->segment->print_count > FPI_VOTE_SEGMENT_PRINTS)
            return fpi_fail(error, FPI_ERROR_DAMAGED, "segment %u holds too many prints", number);
        uint32_t first = box->segment->first_slot;
        if (!fpi_any_eligible(gallery, first, first + box->segment->print_count))
            continue;
        FPI_TRY(host->check_stop(host, error));
        box->bin_count = (box->segment->print_count + FPI_BIN_PRINTS - 1) / FPI_BIN_PRINTS;
        host->parallel_for(host, box->ballot_count, fill_ballot, box);
        host->parallel_for(host, box->bin_count, tally_bin, box);
        FPI_TRY(fpi_failure_report(&box->failure, error));
        box->tallied_count += box->bin_count;
    }
    *hit_count = place_hits(box, wanted);
    FPI_TRY(fpi_buffer_reserve(host, &box->hits, *hit_count * sizeof(fpi_hit), error));
    host->parallel_for(host, box->tallied_count, write_hits, box);
    *hits = box->hits.data;
    return FPI_OK;
}

void fpi_votes_release(const fpi_host *host, fpi_vote_box *box) {
    if (!box)
        return;
    for (size_t number = 0; box->ballots && number < box->ballot_count; number++)
        for (size_t bin = 0; bin < BINS; bin++)
            fpi_buffer_release(host, &box->ballots[number].bins[bin]);
    for (uint32_t worker = 0; box->workspaces && worker < host->workers; worker++) {
        fpi_buffer_release(host, &box->workspaces[worker].sorted);
        fpi_buffer_release(host, &box->workspaces[worker].scratch);
    }
    fpi_buffer_release(host, &box->leaders);
    fpi_buffer_release(host, &box->tallied);
    fpi_buffer_release(host, &box->hits);
    host->release(host, box->workspaces);
    host->release(host, box->ballots);
    host->release(host, box);
}
