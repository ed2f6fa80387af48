/* A worker takes a block, looks up the query's keys, and scores the matches print by print. */
#include "backends/triplet/paper/search.h"

#include "backends/eligible.h"
#include "backends/triplet/paper/graph.h"
#include "core/error.h"
#include "core/fetch.h"
#include "print/geometry.h"

enum {
    ROTATION_MARGIN = FPI_DEGREES(10), /* a side's direction is noisier than the whole print's */
    RANGES_AHEAD = 3,
    MATCHES_AHEAD = 24,
    POSTINGS_PER_LINE = 8
};

typedef struct posting_range {
    uint32_t start, end;
} posting_range;

typedef struct searcher {
    fpi_block block;
    fpi_buffer ranges;  /* by triplet of the query */
    fpi_buffer found;   /* matches by key; later the tuples, and then scores to select from */
    fpi_buffer matches; /* by print */
    fpi_buffer hits;
    uint64_t worst_wanted; /* as fpi_best_first() gives it */
    uint32_t print_ends[FPI_BLOCK_PRINTS];
    uint32_t first_points[FPI_BLOCK_PRINTS]; /* unlike the block's own, all within its points */
    fpi_segment_ends ends[3];
    fpi_graph graph;
} searcher;

typedef struct triplet_query {
    fpi_extractor extractor;
    fpi_triplets set;
    bool latent;
    uint32_t most_turn;
    searcher searchers[]; /* by worker */
} triplet_query;

typedef struct search_job {
    const fpi_host *host;
    const fpi_triplet_model *model;
    triplet_query *query;
    const fpi_gallery *gallery;
    size_t wanted;
    fpi_failure failure;
} search_job;

/* Two passes, so that the cache misses of each overlap. False if the directory is damaged. */
static bool look_up_keys(const fpi_triplets *set, const fpi_block *block, posting_range *ranges,
                         size_t *total) {
    for (uint32_t i = 0; i < set->count; i++) {
        uint32_t key = set->triplets[i].key, bit = 1U << key % 32;
        fpi_key_group group = block->groups[key / 32];
        uint32_t rank = group.used_before + (uint32_t)__builtin_popcount(group.used & (bit - 1));
        ranges[i] = (posting_range){rank, rank + ((group.used & bit) != 0)};
        if (FPI_MAX(rank, ranges[i].end) > block->entry.key_count)
            return false;
        __builtin_prefetch(&block->starts[rank]);
    }
    *total = 0;
    for (uint32_t i = 0; i < set->count; i++) {
        posting_range range = {block->starts[ranges[i].start], block->starts[ranges[i].end]};
        if (range.start > range.end || range.end > block->entry.posting_count ||
            range.end - range.start > FPI_MOST_REPEATS * block->print_count)
            return false;
        ranges[i] = range;
        *total += range.end - range.start;
    }
    return true;
}

static void fetch_from_disk(const fpi_block *block, const posting_range *ranges, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (ranges[i].start < ranges[i].end)
            fpi_fetch(block->postings + ranges[i].start,
                      (ranges[i].end - ranges[i].start) * sizeof *block->postings);
    fpi_fetch(block->points, block->entry.point_count * sizeof *block->points);
}

/* Appends the postings that pass both filters, tagged with the number of the query's triplet. */
static uint64_t *filter_range(const search_job *job, const fpi_block *block, uint64_t number,
                              posting_range range, uint64_t *out) {
    const triplet_query *query = job->query;
    fpi_triplet triplet = query->set.triplets[number];
    const uint32_t *secondary_keys =
        query->latent || triplet.secondary == FPI_SECONDARY_UNKNOWN ? NULL : block->secondary_keys;
    const uint64_t *postings = block->postings;
    uint32_t first_direction = triplet.direction - query->most_turn, span = 2 * query->most_turn;
    for (uint32_t i = range.start; i < range.end; i++) {
        uint64_t posting = postings[i], direction = posting >> FPI_TAG_SHIFT;
        bool passes = (uint16_t)(direction - first_direction) <= span;
        if (secondary_keys)
            passes &= fpi_secondary_agrees(triplet.secondary, secondary_keys[i],
                                           job->model->settings[FPI_RIDGE_SLACK]);
        *out = posting ^ (direction ^ number) << FPI_TAG_SHIFT;
        out += passes;
    }
    return out;
}

static size_t collect_matches(const search_job *job, const searcher *self) {
    const posting_range *ranges = self->ranges.data;
    uint64_t *found = self->found.data, *end = found;
    for (uint32_t i = 0, count = job->query->set.count; i < count; i++) {
        posting_range ahead = ranges[FPI_MIN(i + RANGES_AHEAD, count - 1)];
        for (uint32_t place = ahead.start; place < ahead.end; place += POSTINGS_PER_LINE)
            __builtin_prefetch(&self->block.postings[place]);
        end = filter_range(job, &self->block, i, ranges[i], end);
    }
    return (size_t)(end - found);
}

static size_t keep_eligible(const fpi_gallery *gallery, uint32_t first_slot, const searcher *self,
                            size_t count) {
    if (!gallery->eligible)
        return count;
    uint64_t *found = self->found.data;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        /* A damaged posting may name a print beyond the block's last. */
        uint32_t print = FPI_MIN(fpi_posting_print(found[i]), self->block.print_count - 1);
        found[kept] = found[i];
        kept += fpi_is_eligible(gallery, first_slot + print);
    }
    return kept;
}

/* A counting sort. Returns the most matches that one print has. */
static uint32_t group_by_print(searcher *self, size_t count) {
    const uint64_t *found = self->found.data;
    uint64_t *matches = self->matches.data;
    uint32_t *places = memset(self->print_ends, 0, sizeof self->print_ends), most = 0;
    for (size_t i = 0; i < count; i++)
        places[fpi_posting_print(found[i])]++;
    for (uint32_t print = 0, place = 0; print < FPI_BLOCK_PRINTS; print++) {
        uint32_t own = places[print];
        places[print] = place;
        place += own;
        most = FPI_MAX(most, own);
    }
    for (size_t i = 0; i < count; i++)
        matches[places[fpi_posting_print(found[i])]++] = found[i];
    return most;
}

/* The point that a corner names, or in a damaged block one that is safe to read. */
static const fpi_point *point_at(const searcher *self, uint64_t match, int corner) {
    size_t number =
        (size_t)self->first_points[fpi_posting_print(match)] + fpi_posting_corner(match, corner);
    return &self->block.points[FPI_MIN(number, self->block.entry.point_count)];
}

/* Batches run across prints, so that the vectors are full however few matches each print has. */
static void compare_sides(searcher *self, size_t total, uint32_t *const tuples[3]) {
    const fpi_graph *graph = &self->graph;
    const fpi_triplets query = *graph->query;
    const uint64_t *matches = self->matches.data;
    bool sparse = total < self->block.entry.point_count / POSTINGS_PER_LINE * 2;
    for (size_t first = 0; first < total; first += FPI_TRIANGLE_BATCH) {
        size_t count = FPI_MIN(total - first, FPI_TRIANGLE_BATCH);
        for (size_t i = 0; i < count; i++) {
            uint64_t match = matches[first + i];
            uint64_t ahead = matches[FPI_MIN(first + i + MATCHES_AHEAD, total - 1)];
            const uint16_t *corners = query.triplets[match >> FPI_TAG_SHIFT].corners;
            for (int c = 0; c < 3; c++) {
                if (sparse)
                    __builtin_prefetch(point_at(self, ahead, c));
                fpi_segment_ends_set(&self->ends[c], i, &query.points[corners[c]],
                                     point_at(self, match, c));
            }
        }
        for (int c = 0; c < 3; c++)
            graph->kernels->compare(graph->model, &self->ends[c], &self->ends[(c + 1) % 3], count,
                                    tuples[c] + first);
    }
}

static void score_prints(searcher *self, uint32_t first_slot, uint32_t *const tuples[3]) {
    for (uint32_t number = 0; number < self->block.print_count; number++) {
        uint32_t start = number ? self->print_ends[number - 1] : 0, slot = first_slot + number;
        if (start == self->print_ends[number])
            continue;
        fpi_matched_print print = {
            .matches = (const uint64_t *)self->matches.data + start,
            .tuples = {tuples[0] + start, tuples[1] + start, tuples[2] + start},
            .count = self->print_ends[number] - start,
            .points = self->block.points + self->first_points[number],
            .last_point = self->block.entry.point_count - self->first_points[number],
            .triangle_count = self->block.prints[number].triangle_count,
        };
        double score = fpi_graph_score(&self->graph, &print);
        if (fpi_best_first(score) <= self->worst_wanted && score > 0) {
            *(fpi_hit *)((char *)self->hits.data + self->hits.size) =
                (fpi_hit){.score = score, .slot = slot};
            self->hits.size += sizeof(fpi_hit);
        }
    }
}

/* Keeps a worker's hits few, so that little is left for one thread to rank. */
static fpi_status drop_worst_hits(const search_job *job, searcher *self, fpi_error *error) {
    fpi_hit *hits = self->hits.data;
    size_t count = self->hits.size / sizeof *hits, kept = 0;
    if (count <= 2 * job->wanted)
        return FPI_OK;
    FPI_TRY(fpi_buffer_reserve(job->host, &self->found, count * sizeof(uint64_t), error));
    uint64_t *keys = self->found.data;
    for (size_t i = 0; i < count; i++)
        keys[i] = fpi_best_first(hits[i].score);
    self->worst_wanted = fpi_select(keys, count, job->wanted - 1);
    for (size_t i = 0; i < count; i++)
        if (fpi_best_first(hits[i].score) <= self->worst_wanted)
            hits[kept++] = hits[i];
    self->hits.size = kept * sizeof *hits;
    return FPI_OK;
}

static fpi_status search_block(const search_job *job, searcher *self, const fpi_segment *segment,
                               uint32_t number, fpi_error *error) {
    const fpi_host *host = job->host;
    const fpi_triplets *set = &job->query->set;
    uint32_t first_slot = segment->first_slot + number * FPI_BLOCK_PRINTS;
    FPI_TRY(host->check_stop(host, error));
    FPI_TRY(fpi_block_open(segment, number, &self->block, error));
    if (!fpi_any_eligible(job->gallery, first_slot, first_slot + self->block.print_count))
        return FPI_OK;
    FPI_TRY(fpi_buffer_reserve(host, &self->ranges, set->count * sizeof(posting_range), error));
    size_t postings;
    long reads = fpi_disk_reads();
    if (!look_up_keys(set, &self->block, self->ranges.data, &postings))
        return fpi_block_damaged(number, "directory", error);
    if (fpi_cache_is_cold(&reads))
        fetch_from_disk(&self->block, self->ranges.data, set->count);
    FPI_TRY(fpi_buffer_reserve(host, &self->found,
                               3 * (postings + FPI_TRIANGLE_LANES) * sizeof(uint32_t), error));
    size_t count = keep_eligible(job->gallery, first_slot, self, collect_matches(job, self));
    size_t stride = count + FPI_TRIANGLE_LANES;
    FPI_TRY(fpi_buffer_reserve(host, &self->matches, count * sizeof(uint64_t), error));
    FPI_TRY(fpi_graph_reserve(host, &self->graph, group_by_print(self, count), error));
    FPI_TRY(fpi_buffer_reserve(host, &self->hits,
                               self->hits.size + FPI_BLOCK_PRINTS * sizeof(fpi_hit), error));
    for (uint32_t print = 0; print < self->block.print_count; print++)
        self->first_points[print] =
            FPI_MIN(self->block.prints[print].first_point, self->block.entry.point_count);
    uint32_t *room = self->found.data, *const tuples[3] = {room, room + stride, room + 2 * stride};
    compare_sides(self, count, tuples);
    score_prints(self, first_slot, tuples);
    return drop_worst_hits(job, self, error);
}

static void search_task(void *argument, size_t item, uint32_t worker) {
    search_job *job = argument;
    const fpi_segment *segment = job->gallery->segments;
    for (; item >= fpi_block_count(segment->print_count); segment++)
        item -= fpi_block_count(segment->print_count);
    fpi_error error;
    if (search_block(job, &job->query->searchers[worker], segment, (uint32_t)item, &error) !=
        FPI_OK)
        fpi_failure_record(&job->failure, &error);
}

fpi_status fpi_triplet_query_search(const fpi_host *host, const void *model, void *query,
                                    const fpi_gallery *gallery, uint32_t wanted,
                                    const fpi_hit **hits, size_t *hit_count, fpi_error *error) {
    search_job job = {
        .host = host, .model = model, .query = query, .gallery = gallery, .wanted = wanted};
    searcher *searchers = job.query->searchers;
    for (searcher *self = searchers; self < searchers + host->workers; self++) {
        self->hits.size = 0;
        self->worst_wanted = UINT64_MAX;
        self->graph.model = model;
        self->graph.kernels = fpi_triangle_kernels_for(host->simd_level);
        self->graph.query = &job.query->set;
    }
    size_t blocks = 0;
    for (uint32_t i = 0; i < gallery->segment_count; i++)
        blocks += fpi_block_count(gallery->segments[i].print_count);
    host->parallel_for(host, blocks, search_task, &job);
    FPI_TRY(fpi_failure_report(&job.failure, error));
    for (uint32_t worker = 1; worker < host->workers; worker++)
        FPI_TRY(fpi_buffer_append(host, &searchers->hits, searchers[worker].hits.data,
                                  searchers[worker].hits.size, error));
    *hits = searchers->hits.data;
    *hit_count = searchers->hits.size / sizeof **hits;
    return FPI_OK;
}

fpi_status fpi_triplet_query_prepare(const fpi_host *host, const void *model,
                                     const fpi_probe *probe, void **query, fpi_error *error) {
    if (!*query)
        *query =
            fpi_host_zeroed(host, sizeof(triplet_query) + host->workers * sizeof(searcher), error);
    triplet_query *self = *query;
    if (!self)
        return FPI_ERROR_MEMORY;
    self->latent = probe->latent;
    self->most_turn = FPI_DEGREES(probe->rotation) + ROTATION_MARGIN;
    FPI_TRY(
        fpi_triplets_extract(host, model, probe->print, true, &self->extractor, &self->set, error));
    if (self->set.count == 0)
        return fpi_fail(error, FPI_ERROR_UNSEARCHABLE, "the query's minutiae form no triangle");
    return FPI_OK;
}

void fpi_triplet_query_release(const fpi_host *host, void *query) {
    triplet_query *self = query;
    if (!self)
        return;
    for (searcher *worker = self->searchers; worker < self->searchers + host->workers; worker++) {
        fpi_buffer_release(host, &worker->ranges);
        fpi_buffer_release(host, &worker->found);
        fpi_buffer_release(host, &worker->matches);
        fpi_buffer_release(host, &worker->hits);
        fpi_buffer_release(host, &worker->graph.memory);
    }
    fpi_extractor_release(host, &self->extractor);
    host->release(host, self);
}
