/* Every probe misses the cache twice, so cells and postings are fetched well before their turn. */
#include "backends/triplet/tuned/scan_kernel.h"

#include "backends/triplet/tuned/layout.h"
#include "core/fetch.h"
#include "simd/across.h"

enum {
    PROBES_AT_ONCE = 256,
    RUNS_AHEAD = 6,
    POSTINGS_AHEAD = 256,
    PIECE = 1024,
    VOTES_AT_ONCE = 1024
};

typedef struct run {
    const uint8_t *words; /* aligned to 2 only */
    const int16_t *details;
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

/* From a centre's code to the vote box's step. */
VECTOR_INLINE vu32 place_steps(vu32 code) {
    vi32 odd = (vi32)(code & 63) * 2 - 63; /* half steps from the middle */
    vi32 fine =
        vi32_min(vi32_max(odd, vi32_splat(-2 * FPI_FINE_STEPS)), vi32_splat(2 * FPI_FINE_STEPS));
    vi32 halves = odd * FPI_COARSE_STEP - fine * (FPI_COARSE_STEP - FPI_FINE_STEP);
    return (vu32)(halves + 2 * FPI_VOTE_REACH) / (2 * FPI_VOTE_STEP);
}

static void cast_waiting(scan *state) {
    for (size_t i = 0; i < state->vote_count; i += LANES32) {
        vu32 word = vu32_load(state->places + i);
        vu32_store(state->places + i,
                   (word & (FPI_VOTE_SEGMENT_PRINTS - 1)) |
                       place_steps(word >> FPI_VOTE_PRINT_BITS) << FPI_VOTE_PRINT_BITS |
                       place_steps(word >> (FPI_VOTE_PRINT_BITS + 6)) << (FPI_VOTE_PRINT_BITS + 7));
    }
    if (state->vote_count)
        fpi_votes_cast(state->ballot, state->voter->x, state->voter->y, state->places, state->marks,
                       state->vote_count);
    state->vote_count = 0;
}

/* What the 16 values of one nibble of a detail take from a vote's weight. */
VECTOR_INLINE vu8 losses(const fpi_voter *voter, const fpi_cell_probe *probe, int nibble) {
    uint32_t lengths = voter->length_losses[probe->lengths[nibble]];
    vu8 angles = (vu8)vu32_splat(voter->angle_losses[probe->angles[nibble]]);
    static const uint8_t quarters[16] = {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3};
    return vu8_add_saturated((vu8)vu32_splat(lengths), vu8_lookup(angles, vu8_table(quarters)));
}

/* The low byte of each lane does the work. */
VECTOR_INLINE void sift(scan *state, const run *from, uint32_t first, uint32_t end) {
    const fpi_voter *voter = from->voter;
    const vu8 tables[3] = {losses(voter, from->probe, 0), losses(voter, from->probe, 1),
                           losses(voter, from->probe, 2)};
    const vu8 perfect = (vu8)vu32_splat(voter->weight);
    const uint32_t direction = voter->direction - 2U; /* from the middle of a stored step */
    const int reach = state->plan->rotation, least = voter->least_weight;
    const uint8_t *words = from->words;
    const int16_t *details = from->details;
    size_t count = state->vote_count;
    for (uint32_t i = first; i < end; i += LANES32) {
        vu32 detail = (vu32)vi32_load_widened(details + i),
             word = vu32_load(words + i * sizeof(uint32_t));
        vu8 weight = perfect;
        for (int nibble = 0; nibble < 3; nibble++)
            weight =
                vu8_sub_saturated(weight, vu32_lookup(tables[nibble], detail >> 4 * nibble & 15));
        vu32 rotation = ((word >> 30 << 6 | (detail >> 10 & 0x3c)) - direction) & 255;
        uint32_t bits =
            vi32_bits(((vi32)weight >= least) & ((vi32)vi8_magnitude((vi8)rotation) <= reach) &
                      (vi32_lane_numbers() < (int32_t)(end - i)));
        vu32_store_chosen(state->places + count, word, bits);
        vu32_store_chosen(state->marks + count, (vu32)weight << 8 | rotation, bits);
        count += (size_t)__builtin_popcount(bits);
    }
    state->vote_count = count;
}

VECTOR_INLINE void fetch(const run *ahead) {
    size_t count = FPI_MIN(ahead->count, POSTINGS_AHEAD) + 15;
    for (size_t i = 0; i < count; i += 32) {
        __builtin_prefetch(ahead->details + i);
        __builtin_prefetch(ahead->words + i * sizeof(uint32_t));
        __builtin_prefetch(ahead->words + (i + 16) * sizeof(uint32_t));
    }
}

static void fetch_from_disk(const run *runs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        fpi_fetch(runs[i].words, runs[i].count * sizeof(uint32_t));
        fpi_fetch(runs[i].details, runs[i].count * sizeof(int16_t));
    }
}

static void read_runs(scan *state, const run *runs, size_t count) {
    for (size_t i = 0; i < FPI_MIN(count, RUNS_AHEAD); i++)
        fetch(&runs[i]);
    for (size_t i = 0; i < count; i++) {
        if (i + RUNS_AHEAD < count)
            fetch(&runs[i + RUNS_AHEAD]);
        for (uint32_t first = 0; first < runs[i].count; first += PIECE) {
            if (runs[i].voter != state->voter || state->vote_count >= VOTES_AT_ONCE)
                cast_waiting(state);
            state->voter = runs[i].voter;
            sift(state, &runs[i], first, FPI_MIN(first + PIECE, runs[i].count));
        }
    }
}

static inline const fpi_form *form_of(const fpi_segment *segment, uint32_t cell) {
    return (const fpi_form *)segment->sections[FPI_FORM_STARTS].bytes + cell / FPI_FORM_CELLS;
}

/* Item `bit` of a `section` that lists, from `first` on, those whose bits are set. NULL if it is
 * not listed, or if the section is too short for it and the `after` bytes that follow. */
static inline const uint8_t *listed(fpi_section section, size_t size, size_t after, uint64_t bits,
                                    size_t first, uint32_t bit) {
    size_t place = first + (size_t)__builtin_popcountll(bits & (((uint64_t)1 << bit) - 1));
    bool present = bits >> bit & ((place + 1) * size + after <= section.size);
    return present ? section.bytes + place * size : NULL;
}

static inline const uint8_t *find_row(const fpi_segment *segment, uint32_t cell) {
    const fpi_form *form = form_of(segment, cell);
    return listed(segment->sections[FPI_ROWS], sizeof(fpi_row), 0, form->rows, form->first_row,
                  cell % FPI_FORM_CELLS / FPI_ROW_CELLS);
}

static inline const uint8_t *find_cell(const fpi_segment *segment, const fpi_row *row,
                                       uint32_t cell) {
    size_t size = fpi_cell_size(segment->print_count);
    return listed(segment->sections[FPI_CELL_STARTS], size, size, row->cells, row->first_cell,
                  cell % FPI_ROW_CELLS);
}

/* Gives each probe's entry, or NULL if its cell has no postings. */
static inline void find_cells(const fpi_segment *segment, const fpi_cell_probe *probes,
                              uint32_t count, bool cold, const uint8_t **entries) {
    for (uint32_t i = 0; i < count; i++)
        __builtin_prefetch(entries[i] = find_row(segment, probes[i].cell));
    for (uint32_t i = 0; i < count; i++) {
        if (entries[i])
            entries[i] = find_cell(segment, (const fpi_row *)entries[i], probes[i].cell);
        __builtin_prefetch(entries[i]);
        if (cold && entries[i])
            fpi_fetch(entries[i], 2 * sizeof(fpi_sectored_cell));
    }
}

/* Adds the one or two runs of a cell that hold the voter's range of directions. */
static inline size_t add_runs(const scan *state, const uint8_t *entry, run whole, run *runs) {
    const fpi_section *sections = state->segment->sections;
    size_t size = fpi_cell_size(state->segment->print_count);
    const fpi_form *form = form_of(state->segment, whole.probe->cell);
    size_t first = form[0].first_posting, last = form[1].first_posting;
    uint32_t start = *(const uint32_t *)entry, end = *(const uint32_t *)(entry + size);
    if (start < first || end < start || end > last ||
        last * FPI_POSTING_BYTES > sections[FPI_POSTINGS].size)
        return 0; /* damaged */
    const uint8_t *postings = sections[FPI_POSTINGS].bytes + first * FPI_POSTING_BYTES;
    whole.words = postings + (start - first) * sizeof(uint32_t);
    whole.details =
        (const int16_t *)(postings + (last - first) * sizeof(uint32_t)) + (start - first);
    whole.count = end - start;
    runs[0] = runs[1] = whole;
    int reach = state->plan->rotation;
    if (size == sizeof(uint32_t) || reach > 100)
        return 1;
    const uint8_t *sectors = ((const fpi_sectored_cell *)entry)->sectors;
    uint32_t low = fpi_sector_of((uint8_t)(whole.voter->direction - reach));
    uint32_t high = fpi_sector_of((uint8_t)(whole.voter->direction + reach));
    uint32_t from = low ? (uint32_t)((uint64_t)sectors[low - 1] * whole.count / 256) : 0;
    uint32_t to = high < FPI_SECTORS - 1
                      ? (uint32_t)((uint64_t)(sectors[high] + 1) * whole.count / 256)
                      : whole.count;
    bool wraps = high < low;
    if (wraps && to >= from)
        return 1;
    runs[0].count = to;
    run *upper = &runs[wraps];
    upper->details += from;
    upper->words += from * sizeof(uint32_t);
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
    long reads = fpi_disk_reads();
    for (uint32_t next = voter->first_probe; next < last; next += PROBES_AT_ONCE) {
        bool cold = fpi_cache_is_cold(&reads);
        uint32_t count = FPI_MIN(last - next, PROBES_AT_ONCE);
        const uint8_t *entries[PROBES_AT_ONCE];
        find_cells(segment, probes + next, count, cold, entries);
        run runs[2 * PROBES_AT_ONCE];
        size_t run_count = 0;
        for (uint32_t i = 0; i < count; i++) {
            voter += next + i == voter->end_probe;
            if (entries[i])
                run_count +=
                    add_runs(&state, entries[i], (run){.probe = &probes[next + i], .voter = voter},
                             runs + run_count);
        }
        if (cold)
            fetch_from_disk(runs, run_count);
        read_runs(&state, runs, run_count);
    }
    cast_waiting(&state);
}

const fpi_triplet_scan_kernels FPI_KERNELS(fpi_triplet_scan) = {vote};
