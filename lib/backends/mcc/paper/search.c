/* Retrieval and the Borda vote (the paper's Algorithms 2 and 3). */
#include "backends/mcc/paper/paper.h"

#include "backends/eligible.h"
#include "core/buffer.h"
#include "core/error.h"
#include "core/fetch.h"
#include "print/geometry.h"

#include <string.h>

enum {
    ROUND_LISTS = 32, /* query cylinders whose lists are held at once */
    TILE_PRINTS = 8192,
    FEWEST_FETCHED = 8, /* blocks that are worth asking whether the cache is cold */
    GRADES = MCC_TOP_GRADE + 1,
    DIRECTION_NOISE = 15 /* degrees by which mated minutiae may differ beyond the rotation */
};

/* One query cylinder's list. */
typedef struct list {
    uint32_t bucket_count;
    uint16_t buckets[FPI_MOST_CLUSTERS];
    uint32_t half_points[GRADES]; /* what each grade in the list earns */
} list;

/* Prints of one segment. No two tiles share a print, so their tasks share no memory. */
typedef struct tile {
    const fpi_segment *segment;
    uint32_t first, end;
} tile;

typedef struct search {
    fpi_scene scene;
    fpi_buffer records;
    uint32_t record_count;
    fpi_mcc_rules rules;

    const fpi_host *host;
    const fpi_clusters *clusters;
    const fpi_gallery *gallery;
    uint64_t bucket_sizes[FPI_MOST_CLUSTERS], code_count;
    const fpi_mcc_record *round;
    uint32_t list_count;
    fpi_buffer lists, tiles;
    fpi_buffer grades; /* [list][slot]: each print's best */
    fpi_buffer totals; /* [slot]: half points */
    fpi_buffer hits;
    fpi_failure failure;
} search;

fpi_status fpi_mcc_paper_prepare(const fpi_host *host, const void *opaque, const fpi_probe *probe,
                                 void **query, fpi_error *error) {
    const fpi_mcc_model *model = opaque;
    if (!*query)
        *query = fpi_host_zeroed(host, sizeof(search), error);
    search *self = *query;
    if (!self)
        return FPI_ERROR_MEMORY;
    FPI_TRY(fpi_buffer_reserve(host, &self->records,
                               probe->print->minutia_count * sizeof(fpi_mcc_record), error));
    self->record_count = model->profile->encode(model, host->simd_level, probe->print, 0,
                                                &self->scene, self->records.data);
    if (self->record_count == 0)
        return fpi_fail(error, FPI_ERROR_UNSEARCHABLE,
                        "the query is unsearchable: none of its minutiae has a valid cylinder");
    uint32_t degrees = FPI_MIN(model->settings[MCC_DIRECTION], probe->rotation + DIRECTION_NOISE);
    const fpi_encoder *encoder = model->tables;
    /* In both presets minME equals minVC. */
    float least_cells = encoder->shape.least_valid * (float)encoder->cell_count;
    self->rules = (fpi_mcc_rules){.least_cells = (int32_t)ceilf(least_cells),
                                  .most_turn = (int32_t)FPI_DEGREES(degrees),
                                  .unmatchable_grade = (int32_t)model->settings[MCC_UNMATCHABLE]};
    return FPI_OK;
}

static uint16_t *grades_of(const search *self, size_t number) {
    return (uint16_t *)self->grades.data + number * self->gallery->slot_count;
}

/* Takes buckets, nearest centre first, until they hold a / k codes. */
static void choose_buckets(void *argument, size_t number, uint32_t worker) {
    (void)worker;
    const search *self = argument;
    list *chosen = (list *)self->lists.data + number;
    uint32_t count = self->clusters->count;
    int32_t distances[FPI_MOST_CLUSTERS];
    fpi_cluster_kernels_for(self->host->simd_level)
        ->distances(self->clusters, self->round[number].code, distances);
    chosen->bucket_count = 0;
    for (uint64_t taken = 0; taken * count < self->code_count;) {
        uint32_t nearest = 0;
        for (uint32_t i = 1; i < count; i++)
            nearest = distances[i] < distances[nearest] ? i : nearest;
        distances[nearest] = INT32_MAX;
        chosen->buckets[chosen->bucket_count++] = (uint16_t)nearest;
        taken += self->bucket_sizes[nearest];
    }
}

static uint32_t first_posting_from(const fpi_mcc_block *blocks, fpi_posting_run run,
                                   uint32_t print) {
    while (run.first < run.end) {
        uint32_t middle = run.first + (run.end - run.first) / 2;
        if (blocks[middle / MCC_BLOCK].print[middle % MCC_BLOCK] < print)
            run.first = middle + 1;
        else
            run.end = middle;
    }
    return run.first;
}

static void grade_key(const search *self, const fpi_mcc_record *query, tile part, uint32_t key,
                      long *reads, uint16_t *best) {
    const fpi_mcc_block *blocks = (const fpi_mcc_block *)part.segment->sections[1].bytes;
    fpi_posting_run run = fpi_postings_run(part.segment, key, key + 1);
    uint32_t block_count = run.end / MCC_BLOCK - run.first / MCC_BLOCK;
    if (run.first < run.end && block_count >= FEWEST_FETCHED && fpi_cache_is_cold(reads))
        fpi_fetch(blocks + run.first / MCC_BLOCK, block_count * sizeof *blocks);
    run.first = first_posting_from(blocks, run, part.first);
    run.end = first_posting_from(blocks, run, part.end);
    if (run.first < run.end)
        fpi_mcc_paper_kernels_for(self->host->simd_level)
            ->grade(query, self->rules, blocks, run, part.first, part.end, best);
}

static void grade_ineligible(const fpi_gallery *gallery, tile part, uint16_t grade,
                             uint16_t *best) {
    for (uint32_t print = part.first; gallery->eligible && print < part.end; print++)
        best[print] =
            fpi_is_eligible(gallery, part.segment->first_slot + print) ? best[print] : grade;
}

static void grade_tile(void *argument, size_t item, uint32_t worker) {
    (void)worker;
    search *self = argument;
    fpi_error stopped;
    if (self->host->check_stop(self->host, &stopped) != FPI_OK) {
        fpi_failure_record(&self->failure, &stopped);
        return;
    }
    size_t number = item % self->list_count;
    const list *chosen = (const list *)self->lists.data + number;
    tile part = ((const tile *)self->tiles.data)[item / self->list_count];
    const fpi_segment *segment = part.segment;
    uint16_t *best = grades_of(self, number) + segment->first_slot;
    memset(best + part.first, 0, (part.end - part.first) * sizeof *best);
    if (!fpi_any_eligible(self->gallery, segment->first_slot + part.first,
                          segment->first_slot + part.end))
        return;
    /* The kernel passes over prints whose grade cannot rise. */
    grade_ineligible(self->gallery, part, MCC_TOP_GRADE, best);
    /* Codes beyond the direction limit need not be read, unless they are listed all the same. */
    const fpi_mcc_record *query = self->round + number;
    fpi_direction_range near = fpi_directions_near(
        MCC_BUCKET_DIRECTIONS, (uint16_t)query->angle,
        self->rules.unmatchable_grade ? FPI_HALF_TURN : (uint32_t)self->rules.most_turn);
    long reads = fpi_disk_reads();
    for (uint32_t i = 0; i < chosen->bucket_count; i++)
        for (uint32_t direction = near.first; direction < near.first + near.count; direction++)
            grade_key(self, query, part,
                      chosen->buckets[i] * MCC_BUCKET_DIRECTIONS +
                          direction % MCC_BUCKET_DIRECTIONS,
                      &reads, best);
    grade_ineligible(self->gallery, part, 0, best);
}

/*
 * A counting sort that stops at the ranks. Prints that tie share the mean of their ranks v, which
 * is what an arbitrary order would give them on average, and earn n - v.
 */
static void rank_list(void *argument, size_t number, uint32_t worker) {
    (void)worker;
    const search *self = argument;
    uint32_t *table = ((list *)self->lists.data)[number].half_points;
    const uint16_t *grades = grades_of(self, number);
    uint32_t slots = self->gallery->slot_count, behind = slots;
    uint16_t highest = 0;
    for (uint32_t slot = 0; slot < slots; slot++)
        highest = FPI_MAX(highest, grades[slot]);
    memset(table, 0, (highest + 1U) * sizeof *table);
    for (uint32_t slot = 0; slot < slots; slot++)
        table[grades[slot]]++;
    for (uint32_t grade = highest; grade > 0; grade--) {
        uint32_t tied = table[grade];
        table[grade] = 2 * behind - tied - 1;
        behind -= tied;
    }
    table[0] = 0;
}

/* The low bit marks a listed print, since the last of all earns nothing. */
static void add_votes(void *argument, size_t item, uint32_t worker) {
    (void)worker;
    const search *self = argument;
    tile part = ((const tile *)self->tiles.data)[item];
    size_t first = part.segment->first_slot + part.first, end = first + part.end - part.first;
    uint64_t *totals = self->totals.data;
    if (self->round == self->records.data)
        memset(totals + first, 0, (end - first) * sizeof *totals);
    for (size_t number = 0; number < self->list_count; number++) {
        const uint32_t *half_points = ((const list *)self->lists.data)[number].half_points;
        const uint16_t *grades = grades_of(self, number);
        for (size_t slot = first; slot < end; slot++)
            totals[slot] =
                (totals[slot] + ((uint64_t)half_points[grades[slot]] << 1)) | (grades[slot] != 0);
    }
}

static fpi_status survey_gallery(search *self, fpi_error *error) {
    memset(self->bucket_sizes, 0, self->clusters->count * sizeof *self->bucket_sizes);
    self->code_count = self->tiles.size = 0;
    for (uint32_t i = 0; i < self->gallery->segment_count; i++) {
        const fpi_segment *segment = &self->gallery->segments[i];
        for (uint32_t bucket = 0; bucket < self->clusters->count; bucket++) {
            fpi_posting_run run = fpi_postings_run(segment, bucket * MCC_BUCKET_DIRECTIONS,
                                                   (bucket + 1) * MCC_BUCKET_DIRECTIONS);
            self->bucket_sizes[bucket] += run.end - run.first;
            self->code_count += run.end - run.first;
        }
        for (uint32_t first = 0; first < segment->print_count; first += TILE_PRINTS) {
            tile part = {segment, first, FPI_MIN(first + TILE_PRINTS, segment->print_count)};
            FPI_TRY(fpi_buffer_append(self->host, &self->tiles, &part, sizeof part, error));
        }
    }
    return FPI_OK;
}

static fpi_status make_room(search *self, fpi_error *error) {
    size_t slots = self->gallery->slot_count;
    size_t lists = FPI_MIN(self->record_count, (uint32_t)ROUND_LISTS);
    FPI_TRY(fpi_buffer_reserve(self->host, &self->lists, lists * sizeof(list), error));
    FPI_TRY(fpi_buffer_reserve(self->host, &self->grades, lists * slots * sizeof(uint16_t), error));
    FPI_TRY(fpi_buffer_reserve(self->host, &self->totals, slots * sizeof(uint64_t), error));
    return fpi_buffer_reserve(self->host, &self->hits, slots * sizeof(fpi_hit), error);
}

/* Leaves out what a histogram of the totals shows to be behind the `wanted` best. */
static size_t collect_hits(const search *self, uint32_t wanted) {
    enum { BINS = 4096 };
    const uint64_t *totals = self->totals.data;
    uint32_t slots = self->gallery->slot_count, counts[BINS] = {0}, shift = 0, bin = BINS;
    while (4ULL * slots * self->record_count >> shift >= BINS)
        shift++;
    for (uint32_t slot = 0; slot < slots; slot++)
        counts[totals[slot] >> shift]++;
    for (uint32_t ahead = 0; bin > 0 && ahead < wanted;)
        ahead += counts[--bin];
    fpi_hit *hits = self->hits.data;
    size_t count = 0;
    for (uint32_t slot = 0; slot < slots; slot++)
        if (totals[slot] >> shift >= bin && totals[slot] & 1)
            hits[count++] = (fpi_hit){.score = (double)(totals[slot] >> 1) / 2, .slot = slot};
    return count;
}

fpi_status fpi_mcc_paper_search(const fpi_host *host, const void *model, void *query,
                                const fpi_gallery *gallery, uint32_t wanted, const fpi_hit **hits,
                                size_t *hit_count, fpi_error *error) {
    search *self = query;
    self->host = host;
    self->clusters = ((const fpi_mcc_model *)model)->clusters;
    self->gallery = gallery;
    self->failure.failed = false;
    FPI_TRY(survey_gallery(self, error));
    FPI_TRY(make_room(self, error));
    size_t tile_count = self->tiles.size / sizeof(tile);
    for (uint32_t first = 0; first < self->record_count; first += ROUND_LISTS) {
        self->round = (const fpi_mcc_record *)self->records.data + first;
        self->list_count = FPI_MIN(self->record_count - first, (uint32_t)ROUND_LISTS);
        host->parallel_for(host, self->list_count, choose_buckets, self);
        host->parallel_for(host, tile_count * self->list_count, grade_tile, self);
        FPI_TRY(fpi_failure_report(&self->failure, error));
        host->parallel_for(host, self->list_count, rank_list, self);
        host->parallel_for(host, tile_count, add_votes, self);
        FPI_TRY(
            host->progress(host, (double)(first + self->list_count) / self->record_count, error));
    }
    *hit_count = collect_hits(self, wanted);
    *hits = self->hits.data;
    return FPI_OK;
}

void fpi_mcc_paper_release_query(const fpi_host *host, void *query) {
    search *self = query;
    if (!self)
        return;
    fpi_buffer *buffers[] = {&self->records, &self->lists,  &self->tiles,
                             &self->grades,  &self->totals, &self->hits};
    for (size_t i = 0; i < FPI_LENGTH(buffers); i++)
        fpi_buffer_release(host, buffers[i]);
    host->release(host, self);
}
