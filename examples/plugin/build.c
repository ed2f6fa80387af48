/* Writing and checking a segment. */
#include "lsh.h"

enum { ROUND_PRINTS = 1024, DIGIT_BITS = 10, DIGITS = 1 << DIGIT_BITS };

typedef struct builder {
    const lsh_model *model;
    const fpi_print_source *prints;
    size_t count;      /* of cylinders */
    uint64_t *entries; /* one table's keys above their postings */
    uint64_t *spare;   /* for sorting them; then what is about to be written */
    lsh_cylinder *cylinders;
    uint32_t *keys;   /* [table][cylinder]; once written, the table's used keys, rising */
    uint32_t *firsts; /* each print's first cylinder */
    size_t posting_counts[MOST_TABLES];
    uint32_t round_start;
} builder;

static size_t cylinder_cost(const lsh_model *model) {
    return 2 * sizeof(uint64_t) + sizeof(lsh_cylinder) + model->settings[TABLES] * sizeof(uint32_t);
}

size_t lsh_build_cost(const void *model, const fpi_print_view *print) {
    return sizeof(uint32_t) + print->minutia_count * cylinder_cost(model);
}

static void hash_print(void *argument, size_t item, uint32_t worker) {
    (void)worker;
    const builder *self = argument;
    uint32_t number = self->round_start + (uint32_t)item, keys[MOST_TABLES];
    fpi_print_view print;
    self->prints->get(self->prints, number, &print);
    for (uint32_t i = 0; i < print.minutia_count; i++) {
        size_t place = self->firsts[number] + i;
        fpi_point point = print.minutiae[i];
        self->cylinders[place] = (lsh_cylinder){(uint16_t)number, point.angle, point.x, point.y};
        lsh_hash_cylinder(self->model, &print, i, keys);
        for (size_t table = 0; table < self->model->settings[TABLES]; table++)
            self->keys[table * self->count + place] = keys[table];
    }
}

/* One pass of a radix sort. */
static void sort_by_digit(const uint64_t *from, uint64_t *to, size_t count, int shift) {
    uint32_t places[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        places[(from[i] >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[places[(from[i] >> shift) % DIGITS]++] = from[i];
}

static fpi_status write_postings(builder *self, size_t table, fpi_sink *sink, fpi_error *error) {
    uint32_t *keys = self->keys + table * self->count;
    size_t count = 0;
    for (size_t i = 0; i < self->count; i++) {
        uint64_t sector = self->cylinders[i].angle >> (16 - SECTOR_BITS);
        self->spare[count] = (uint64_t)keys[i] << 32 | sector << NUMBER_BITS | i;
        count += keys[i] != 0;
    }
    sort_by_digit(self->spare, self->entries, count, NUMBER_BITS);
    sort_by_digit(self->entries, self->spare, count, NUMBER_BITS + DIGIT_BITS);
    sort_by_digit(self->spare, self->entries, count, NUMBER_BITS + 2 * DIGIT_BITS);
    uint32_t *postings = (uint32_t *)self->spare;
    for (size_t i = 0; i < count; i++) {
        keys[i] = (uint32_t)(self->entries[i] >> 32);
        postings[i] = (uint32_t)self->entries[i];
    }
    self->posting_counts[table] = count;
    return sink->write(sink, postings, count * sizeof *postings, error);
}

static fpi_status write_buckets(const builder *self, fpi_sink *sink, fpi_error *error) {
    uint32_t start = 0;
    for (uint32_t table = 0; table < self->model->settings[TABLES]; table++) {
        const uint32_t *keys = self->keys + table * self->count;
        lsh_bucket *buckets = (lsh_bucket *)self->spare;
        size_t count = 0;
        for (size_t i = 0; i < self->posting_counts[table]; i++, start++)
            if (i == 0 || keys[i] != keys[i - 1])
                buckets[count++] = (lsh_bucket){table << MOST_KEY_BITS | keys[i], start};
        TRY(sink->write(sink, buckets, count * sizeof *buckets, error));
    }
    return sink->write(sink, &(lsh_bucket){UINT32_MAX, start}, sizeof(lsh_bucket), error);
}

static fpi_status write_sections(const fpi_host *host, builder *self, fpi_sink *sink,
                                 fpi_error *error) {
    uint32_t prints = self->prints->count, tables = self->model->settings[TABLES];
    for (; self->round_start < prints; self->round_start += ROUND_PRINTS) {
        TRY(host->progress(host, 0.5 * self->round_start / prints, error));
        host->parallel_for(host, MIN(prints - self->round_start, ROUND_PRINTS), hash_print, self);
    }
    TRY(sink->write(sink, self->cylinders, self->count * sizeof(lsh_cylinder), error));
    TRY(sink->next_section(sink, error));
    for (uint32_t table = 0; table < tables; table++) {
        TRY(write_postings(self, table, sink, error));
        TRY(host->progress(host, 0.5 + 0.5 * (table + 1) / tables, error));
    }
    TRY(sink->next_section(sink, error));
    return write_buckets(self, sink, error);
}

fpi_status lsh_build(const fpi_host *host, const void *model, const fpi_print_source *prints,
                     fpi_sink *sink, fpi_error *error) {
    builder self = {.model = model, .prints = prints};
    self.firsts = host->allocate(host, prints->count * sizeof *self.firsts, error);
    if (!self.firsts)
        return FPI_ERROR_MEMORY;
    for (uint32_t number = 0; number < prints->count; number++) {
        fpi_print_view print;
        prints->get(prints, number, &print);
        self.firsts[number] = (uint32_t)self.count;
        self.count += print.minutia_count;
    }
    fpi_status status = FPI_ERROR_MEMORY;
    self.entries = host->allocate(host, self.count * cylinder_cost(model), error);
    if (self.entries) {
        self.spare = self.entries + self.count;
        self.cylinders = (lsh_cylinder *)(self.spare + self.count);
        self.keys = (uint32_t *)(self.cylinders + self.count);
        status = write_sections(host, &self, sink, error);
    }
    host->release(host, self.entries);
    host->release(host, self.firsts);
    return status;
}

static bool is_sound(lsh_index index, uint32_t print_count) {
    for (size_t i = 0; i < index.cylinder_count; i++)
        if (index.cylinders[i].print >= print_count)
            return false;
    for (const lsh_bucket *bucket = index.buckets; bucket < index.buckets + index.bucket_count;
         bucket++) {
        if (bucket->name >= bucket[1].name || bucket->start >= bucket[1].start ||
            bucket[1].start > index.posting_count)
            return false;
        for (size_t i = bucket->start; i < bucket[1].start; i++)
            if ((index.postings[i] & NUMBER_MASK) >= index.cylinder_count ||
                (i > bucket->start && index.postings[i] <= index.postings[i - 1]))
                return false;
    }
    return true;
}

fpi_status lsh_validate(const fpi_host *host, const void *model, const fpi_segment *segment,
                        uint32_t deep, fpi_error *error) {
    (void)host, (void)model;
    if (segment->section_count != SECTIONS || segment->sections[BUCKETS].size < sizeof(lsh_bucket))
        return FAIL(error, FPI_ERROR_DAMAGED, "mcc-lsh misses one of its sections");
    lsh_index index = lsh_index_of(segment);
    if (index.buckets[index.bucket_count].start != index.posting_count ||
        (deep && !is_sound(index, segment->print_count)))
        return FAIL(error, FPI_ERROR_DAMAGED, "the mcc-lsh tables are damaged");
    return FPI_OK;
}
