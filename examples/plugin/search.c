/*
 * For each cylinder of the query, a print earns the weight of its cylinder that shares most
 * buckets. Its score is the mean. No code is read.
 */
#include "lsh.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { DIRECTION_NOISE = 15 }; /* degrees by which mated minutiae differ beyond the rotation */

typedef struct asker {
    fpi_point point;
    uint32_t keys[MOST_TABLES];
} asker;

/* A print's sum so far, and the most buckets that it shares with one asker, counted from 1. */
typedef struct tally {
    uint32_t total;
    uint16_t asker, best;
} tally;

typedef struct run {
    const uint32_t *first, *end;
} run;

typedef struct block {
    void *bytes;
    size_t size;
} block;

typedef struct lsh_query {
    asker askers[FPI_MAX_MINUTIAE];
    uint32_t asker_count;
    int most_turn;
    block shared;  /* [worker][cylinder]: bytes that count buckets, all 0 between tasks */
    block tallies; /* [worker][slot] */
    block hits;

    const fpi_host *host;
    const lsh_model *model;
    const fpi_gallery *gallery;
    size_t most_cylinders;
    atomic_bool damaged;
} lsh_query;

fpi_status lsh_prepare(const fpi_host *host, const void *opaque, const fpi_probe *probe,
                       void **query, fpi_error *error) {
    const lsh_model *model = opaque;
    lsh_query *self = *query;
    if (!self) {
        *query = self = host->allocate(host, sizeof *self, error);
        if (!self)
            return FPI_ERROR_MEMORY;
        memset(self, 0, sizeof *self);
    }
    uint32_t degrees = MIN(model->settings[DIRECTION], probe->rotation + DIRECTION_NOISE);
    self->most_turn = (int)(degrees * 65536 / 360);
    self->asker_count = 0;
    uint32_t any_key = 0;
    for (uint32_t i = 0; i < probe->print->minutia_count; i++) {
        asker *next = &self->askers[self->asker_count];
        next->point = probe->print->minutiae[i];
        self->asker_count += lsh_hash_cylinder(model, probe->print, i, next->keys);
        for (int table = 0; table < MOST_TABLES; table++)
            any_key |= next->keys[table];
    }
    return any_key ? FPI_OK
                   : FAIL(error, FPI_ERROR_UNSEARCHABLE,
                          "the query's minutiae lie too far apart to give a key");
}

/* Binary searches in step, so that their cache misses overlap. */
static void find_buckets(lsh_index index, const uint32_t names[MOST_TABLES],
                         const lsh_bucket *found[MOST_TABLES]) {
    for (int table = 0; table < MOST_TABLES; table++)
        found[table] = index.buckets;
    for (size_t left = index.bucket_count; left > 1; left -= left / 2)
        for (int table = 0; table < MOST_TABLES; table++)
            found[table] += (found[table][left / 2].name <= names[table]) * (left / 2);
}

static const uint32_t *first_from_sector(run bucket, uint32_t sector) {
    while (bucket.first < bucket.end) {
        const uint32_t *middle = bucket.first + (bucket.end - bucket.first) / 2;
        if (*middle >> NUMBER_BITS < sector)
            bucket.first = middle + 1;
        else
            bucket.end = middle;
    }
    return bucket.first;
}

/* The parts of the asker's buckets that may point its way: two each, where the sectors wrap. */
static size_t find_runs(lsh_query *self, lsh_index index, const asker *own,
                        run runs[2 * MOST_TABLES]) {
    uint32_t names[MOST_TABLES];
    const lsh_bucket *found[MOST_TABLES];
    for (uint32_t table = 0; table < MOST_TABLES; table++)
        names[table] = table << MOST_KEY_BITS | own->keys[table];
    find_buckets(index, names, found);
    uint32_t from = (uint16_t)(own->point.angle - self->most_turn), sectors = 1 << SECTOR_BITS;
    uint32_t first = from >> (16 - SECTOR_BITS);
    uint32_t end = MIN(((from + 2 * self->most_turn) >> (16 - SECTOR_BITS)) + 1, first + sectors);
    size_t count = 0;
    for (int table = 0; table < MOST_TABLES && index.bucket_count > 0; table++) {
        const lsh_bucket *bucket = found[table];
        if (bucket->name != names[table])
            continue;
        if (bucket->start > bucket[1].start || bucket[1].start > index.posting_count) {
            self->damaged = true;
            continue;
        }
        run all = {index.postings + bucket->start, index.postings + bucket[1].start};
        runs[count++] = (run){first_from_sector(all, first), first_from_sector(all, end)};
        if (end > sectors)
            runs[count++] = (run){all.first, first_from_sector(all, end - sectors)};
    }
    return count;
}

static bool is_compatible(const lsh_query *self, fpi_point own, lsh_cylinder other) {
    int64_t dx = other.x - own.x, dy = other.y - own.y, most = self->model->settings[DISTANCE];
    return (abs((int16_t)(other.angle - own.angle)) <= self->most_turn) &
           (dx * dx + dy * dy <= most * most);
}

static void credit(const lsh_model *model, tally *print, uint16_t asker_number, uint32_t shared) {
    uint32_t before = (print->asker == asker_number) * print->best;
    uint32_t best = MIN(MAX(shared, before), model->settings[TABLES]);
    *print = (tally){print->total + model->weights[best] - model->weights[before], asker_number,
                     (uint16_t)best};
}

/* False if a posting names no cylinder. */
static bool count_buckets(const run *runs, size_t count, lsh_index index, uint8_t *shared) {
    for (const run *part = runs; part < runs + count; part++)
        for (const uint32_t *posting = part->first; posting < part->end; posting++) {
            if ((*posting & NUMBER_MASK) >= index.cylinder_count)
                return false;
            shared[*posting & NUMBER_MASK]++;
            __builtin_prefetch(&index.cylinders[*posting & NUMBER_MASK]);
        }
    return true;
}

static void ask(void *argument, size_t item, uint32_t worker) {
    lsh_query *self = argument;
    if (self->damaged || self->host->check_stop(self->host, NULL) != FPI_OK)
        return;
    const fpi_segment *segment = &self->gallery->segments[item / self->asker_count];
    uint16_t number = (uint16_t)(item % self->asker_count);
    uint8_t *shared = (uint8_t *)self->shared.bytes + worker * self->most_cylinders;
    tally *tallies = (tally *)self->tallies.bytes + (size_t)worker * self->gallery->slot_count +
                     segment->first_slot;
    lsh_index index = lsh_index_of(segment);
    run runs[2 * MOST_TABLES];
    size_t count = find_runs(self, index, &self->askers[number], runs);
    if (!count_buckets(runs, count, index, shared)) {
        self->damaged = true;
        return;
    }
    fpi_point own = self->askers[number].point;
    for (const run *part = runs; part < runs + count; part++)
        for (const uint32_t *posting = part->first; posting < part->end; posting++) {
            uint32_t place = *posting & NUMBER_MASK;
            lsh_cylinder other = index.cylinders[place];
            if (other.print >= segment->print_count) {
                self->damaged = true;
                return;
            }
            credit(self->model, &tallies[other.print], number + 1,
                   shared[place] * is_compatible(self, own, other));
            shared[place] = 0;
        }
}

/* New memory is all 0. */
static fpi_status reserve(const fpi_host *host, block *memory, size_t size, fpi_error *error) {
    if (memory->bytes && size <= memory->size)
        return FPI_OK;
    host->release(host, memory->bytes);
    *memory = (block){host->allocate(host, size, error), size};
    if (!memory->bytes)
        return FPI_ERROR_MEMORY;
    memset(memory->bytes, 0, size);
    return FPI_OK;
}

static fpi_status make_room(lsh_query *self, fpi_error *error) {
    const fpi_host *host = self->host;
    size_t slots = self->gallery->slot_count;
    self->most_cylinders = 0;
    for (uint32_t i = 0; i < self->gallery->segment_count; i++)
        self->most_cylinders =
            MAX(self->most_cylinders, lsh_index_of(&self->gallery->segments[i]).cylinder_count);
    TRY(reserve(host, &self->shared, host->workers * self->most_cylinders, error));
    TRY(reserve(host, &self->tallies, host->workers * slots * sizeof(tally), error));
    memset(self->tallies.bytes, 0, self->tallies.size);
    return reserve(host, &self->hits, slots * sizeof(fpi_hit), error);
}

static size_t collect_hits(const lsh_query *self) {
    const fpi_gallery *gallery = self->gallery;
    const tally *tallies = self->tallies.bytes;
    fpi_hit *hits = self->hits.bytes;
    size_t count = 0;
    for (uint32_t slot = 0; slot < gallery->slot_count; slot++) {
        uint32_t total = 0;
        for (size_t worker = 0; worker < self->host->workers; worker++)
            total += tallies[worker * gallery->slot_count + slot].total;
        if (total > 0 && (!gallery->eligible || gallery->eligible[slot / 64] >> slot % 64 & 1))
            hits[count++] =
                (fpi_hit){.score = (double)total / WHOLE_WEIGHT / self->asker_count, .slot = slot};
    }
    return count;
}

fpi_status lsh_search(const fpi_host *host, const void *model, void *query,
                      const fpi_gallery *gallery, uint32_t wanted, const fpi_hit **hits,
                      size_t *hit_count, fpi_error *error) {
    (void)wanted; /* the scores are final, so the library picks the best */
    lsh_query *self = query;
    self->host = host;
    self->model = model;
    self->gallery = gallery;
    self->damaged = false;
    TRY(make_room(self, error));
    host->parallel_for(host, (size_t)gallery->segment_count * self->asker_count, ask, self);
    if (self->damaged) {
        memset(self->shared.bytes, 0, self->shared.size);
        return FAIL(error, FPI_ERROR_DAMAGED, "the mcc-lsh tables are damaged");
    }
    TRY(host->check_stop(host, error)); /* a stop lasts, so this sees what the tasks saw */
    *hits = self->hits.bytes;
    *hit_count = collect_hits(self);
    return FPI_OK;
}

void lsh_release_query(const fpi_host *host, void *query) {
    lsh_query *self = query;
    if (!self)
        return;
    host->release(host, self->shared.bytes);
    host->release(host, self->tallies.bytes);
    host->release(host, self->hits.bytes);
    host->release(host, self);
}
