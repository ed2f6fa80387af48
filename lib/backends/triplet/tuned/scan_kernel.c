/* Every probe misses the cache twice, so cells and postings are fetched well before their turn. */
#include "backends/triplet/tuned/scan_kernel.h"

#include "backends/triplet/tuned/layout.h"
#include "core/tune.h"
#include "simd/across.h"

enum {
    PROBES_AT_ONCE = 256,
    RUNS_AHEAD = 6,
    POSTINGS_AHEAD = 256,
    PIECE = 1024,
    VOTES_AT_ONCE = 1024
};

#ifdef TUNING
extern uint64_t debug_postings, debug_votes, debug_runs;
#endif

typedef struct run {
    const uint32_t *details, *places;
    uint32_t count;
    const fpi_cell_probe *probe;
    const fpi_voter *voter;
} run;

typedef struct scan {
    const fpi_probe_plan *plan;
    const fpi_segment *segment;
    fpi_ballot *ballot;
    const fpi_voter *voter; /* whose votes are waiting */
    size_t vote_count;
    uint32_t places[VOTES_AT_ONCE + PIECE + 64], marks[VOTES_AT_ONCE + PIECE + 64];
} scan;

static void cast_waiting(scan *state) {
#ifdef TUNING
    debug_votes += state->vote_count;
#endif
    if (state->vote_count)
        fpi_votes_cast(state->ballot, state->voter->x, state->voter->y, state->places, state->marks, state->vote_count);
    state->vote_count = 0;
}

static inline int reach_of(const fpi_probe_plan *plan, const fpi_voter *voter) {
    return FPI_MIN(plan->rotation + voter->slack, 128);
}

VECTOR_INLINE vi32 weighted_squares(vu32 stored, uint32_t own, int16_t weight) {
    vu8 gap = vi8_magnitude((vi8)(stored & 0x0e0e0e) - (vi8)vu32_splat(own));
    return vi16_dot_pairs(vu8_square_pairs(gap), vi16_splat(weight));
}

VECTOR_INLINE void sift(scan *state, const run *from, uint32_t first, uint32_t end) {
    const fpi_voter voter = *from->voter;
    const fpi_cell_probe probe = *from->probe;
    const uint32_t *details = from->details, *places = from->places;
    int reach = reach_of(state->plan, &voter);
    size_t count = state->vote_count;
    const int16_t gcw = (int16_t)(TUNE(GCW, 0.2) * TUNE(WU, 4) * 256); const int32_t wmin = (int32_t)(TUNE(WMIN, 2.5) * TUNE(WU, 4) * 256);
    for (uint32_t i = first; i < end; i += LANES32) {
        vu32 detail = vu32_load(details + i);
        vi32 weight = voter.weight - weighted_squares(detail << 1, probe.lengths, voter.length_weight) -
                      weighted_squares(detail >> 2, probe.angles, voter.angle_weight) -
                      vi16_dot_pairs((vi16)(detail >> FPI_DETAIL_CROWDING_SHIFT & 7), vi16_splat(gcw));
        vu32 rotation = ((detail >> 24 | 1) - voter.direction) & 255;
        vi32 passes = (weight >= wmin) & ((vi32)vi8_magnitude((vi8)rotation) <= reach) &
                      (vi32_lane_numbers() < (int32_t)(end - i));
        uint32_t bits = vi32_bits(passes);
        vu32_store_chosen(state->places + count, vu32_load(places + i), bits);
        vu32_store_chosen(state->marks + count, ((vu32)weight & 0xff00) | rotation, bits);
        count += (size_t)__builtin_popcount(bits);
    }
    state->vote_count = count;
}

VECTOR_INLINE void fetch(const run *ahead) {
    uint32_t count = FPI_MIN(ahead->count, POSTINGS_AHEAD) + 15;
    for (uint32_t i = 0; i < count; i += 16) {
        __builtin_prefetch(ahead->details + i);
        __builtin_prefetch(ahead->places + i);
    }
}

static void read_runs(scan *state, const run *runs, size_t count) {
    for (size_t i = 0; i < FPI_MIN(count, RUNS_AHEAD); i++)
        fetch(&runs[i]);
    for (size_t i = 0; i < count; i++) {
        if (i + RUNS_AHEAD < count)
            fetch(&runs[i + RUNS_AHEAD]);
#ifdef TUNING
        debug_postings += runs[i].count; debug_runs++;
#endif
        for (uint32_t first = 0; first < runs[i].count; first += PIECE) {
            if (runs[i].voter != state->voter || state->vote_count >= VOTES_AT_ONCE)
                cast_waiting(state);
            state->voter = runs[i].voter;
            sift(state, &runs[i], first, FPI_MIN(first + PIECE, runs[i].count));
        }
    }
}

/* The cell's entry, or NULL if it has no postings. */
static inline const uint8_t *find_cell(const fpi_segment *segment, uint32_t cell) {
    const fpi_section *sections = segment->sections;
    uint64_t word = ((const uint64_t *)sections[FPI_CELL_BITS].bytes)[cell / 64];
    if (!(word >> cell % 64 & 1))
        return NULL;
    size_t size = fpi_cell_size(segment->print_count);
    size_t rank = ((const uint32_t *)sections[FPI_CELL_RANKS].bytes)[cell / 64] +
                  (size_t)__builtin_popcountll(word & (((uint64_t)1 << cell % 64) - 1));
    return (rank + 2) * size <= sections[FPI_CELL_STARTS].size ? sections[FPI_CELL_STARTS].bytes + rank * size : NULL;
}

/* Adds the one or two runs of a cell that hold the voter's range of directions. */
static inline size_t add_runs(const scan *state, const uint8_t *entry, run whole, run *runs) {
    const fpi_section *sections = state->segment->sections;
    size_t size = fpi_cell_size(state->segment->print_count);
    const uint32_t *form = (const uint32_t *)sections[FPI_FORM_STARTS].bytes + whole.probe->cell / FPI_FORM_CELLS;
    uint32_t start = *(const uint32_t *)entry, end = *(const uint32_t *)(entry + size);
    if (start < form[0] || end < start || end > form[1])
        return 0; /* damaged */
    whole.details = (const uint32_t *)sections[FPI_POSTINGS].bytes + form[0] + start;
    whole.places = whole.details + (form[1] - form[0]);
    whole.count = end - start;
    runs[0] = runs[1] = whole;
    int reach = reach_of(state->plan, whole.voter);
    if (size == sizeof(uint32_t) || reach > 100)
        return 1;
    const uint8_t *sectors = ((const fpi_sectored_cell *)entry)->sectors;
    uint32_t low = fpi_sector_of((uint8_t)(whole.voter->direction - reach));
    uint32_t high = fpi_sector_of((uint8_t)(whole.voter->direction + reach));
    uint32_t from = low ? (uint32_t)((uint64_t)sectors[low - 1] * whole.count / 256) : 0;
    uint32_t to = high < FPI_SECTORS - 1 ? (uint32_t)((uint64_t)(sectors[high] + 1) * whole.count / 256) : whole.count;
    bool wraps = high < low;
    if (wraps && to >= from)
        return 1;
    runs[0].count = to;
    run *upper = &runs[wraps];
    upper->details += from;
    upper->places += from;
    upper->count -= FPI_MIN(from, upper->count);
    return 1 + (size_t)wraps;
}

static void vote(const fpi_probe_plan *plan, const fpi_segment *segment, size_t first, size_t end,
                 fpi_ballot *ballot) {
    if (first == end)
        return;
    const fpi_voter *voters = plan->voters.data, *voter = voters + first;
    const fpi_cell_probe *probes = plan->probes.data;
    scan state = {.plan = plan, .segment = segment, .ballot = ballot};
    uint32_t last = voters[end - 1].end_probe;
    for (uint32_t next = voter->first_probe; next < last; next += PROBES_AT_ONCE) {
        uint32_t count = FPI_MIN(last - next, PROBES_AT_ONCE);
        const uint8_t *entries[PROBES_AT_ONCE];
        for (uint32_t i = 0; i < count; i++) {
            entries[i] = find_cell(segment, probes[next + i].cell);
            __builtin_prefetch(entries[i]);
        }
        run runs[2 * PROBES_AT_ONCE];
        size_t run_count = 0;
        for (uint32_t i = 0; i < count; i++) {
            voter += next + i == voter->end_probe;
            if (entries[i])
                run_count += add_runs(&state, entries[i], (run){.probe = &probes[next + i], .voter = voter}, runs + run_count);
        }
        read_runs(&state, runs, run_count);
    }
    cast_waiting(&state);
}

const fpi_triplet_scan_kernels FPI_KERNELS(fpi_triplet_scan) = {vote};
