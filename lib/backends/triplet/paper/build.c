/* Builds a segment a block at a time: the workers extract its prints, and one pass sorts by key. */
#include "backends/triplet/paper/blocks.h"

#include "backends/triplet/paper/delaunay.h"
#include "core/error.h"

/* A posting waits to be sorted with its keys beside it. */
typedef struct loose_posting {
    uint64_t posting;
    uint32_t key, secondary;
} loose_posting;

typedef struct extracted_print {
    fpi_buffer memory; /* the postings, then the points */
    uint32_t posting_count, point_count, triangle_count;
    bool has_secondary_keys;
} extracted_print;

typedef struct builder {
    const fpi_host *host;
    const fpi_triplet_model *model;
    const fpi_print_source *source;
    uint32_t first_print;
    uint64_t written;
    fpi_buffer image, table;
    fpi_failure failure;
    extracted_print prints[FPI_BLOCK_PRINTS];
    uint32_t key_places[FPI_PRIMARY_KEYS];
    fpi_extractor extractors[]; /* by worker */
} builder;

/* Only one block is in memory at a time, but any print might be in the largest. */
size_t fpi_blocks_build_cost(const void *model, const fpi_print_view *print) {
    (void)model;
    return print->minutia_count * sizeof(loose_posting) * 2 * (FPI_TRIANGLES_PER_POINT + 1);
}

static loose_posting loosen(const fpi_triplet *triplet, size_t print) {
    uint64_t posting = (uint64_t)triplet->direction << FPI_TAG_SHIFT | print;
    for (int c = 0; c < 3; c++)
        posting |= (uint64_t)triplet->corners[c] << (FPI_PRINT_BITS + FPI_CORNER_BITS * c);
    return (loose_posting){posting, triplet->key, triplet->secondary};
}

static fpi_status extract_print(builder *job, size_t number, uint32_t worker, fpi_error *error) {
    extracted_print *out = &job->prints[number];
    fpi_print_view print;
    fpi_triplets set;
    job->source->get(job->source, job->first_print + (uint32_t)number, &print);
    FPI_TRY(fpi_triplets_extract(job->host, job->model, &print, false, &job->extractors[worker],
                                 &set, error));
    size_t point_bytes = set.point_count * sizeof(fpi_point);
    FPI_TRY(fpi_buffer_reserve(job->host, &out->memory,
                               set.count * sizeof(loose_posting) + point_bytes, error));
    *out = (extracted_print){out->memory, set.count, set.point_count, set.triangle_count, false};
    loose_posting *postings = out->memory.data;
    for (uint32_t i = 0; i < set.count; i++) {
        postings[i] = loosen(&set.triplets[i], number);
        out->has_secondary_keys |= postings[i].secondary != FPI_SECONDARY_UNKNOWN;
    }
    memcpy(postings + set.count, set.points, point_bytes);
    return FPI_OK;
}

static void extract_task(void *argument, size_t number, uint32_t worker) {
    builder *job = argument;
    fpi_error error;
    if (extract_print(job, number, worker, &error) != FPI_OK)
        fpi_failure_record(&job->failure, &error);
}

/* Fills the block's entry, and leaves each key's number of postings in `key_places`. */
static void measure_block(builder *job, fpi_block *block) {
    memset(job->key_places, 0, sizeof job->key_places);
    for (uint32_t number = 0; number < block->print_count; number++) {
        const extracted_print *print = &job->prints[number];
        const loose_posting *postings = print->memory.data;
        uint32_t new_keys = 0;
        for (uint32_t i = 0; i < print->posting_count; i++)
            new_keys += job->key_places[postings[i].key]++ == 0;
        block->entry.key_count += new_keys;
        block->entry.point_count += print->point_count;
        block->entry.posting_count += print->posting_count;
        block->entry.has_secondary_keys |= print->has_secondary_keys;
    }
}

/* Turns the counts in `key_places` into the place of each key's first posting. */
static void fill_directory(builder *job, const fpi_block *block) {
    uint32_t used = 0, place = 0;
    for (uint32_t key = 0; key < FPI_PRIMARY_KEYS; key++) {
        if (key % 32 == 0)
            block->groups[key / 32] = (fpi_key_group){.used_before = used};
        uint32_t count = job->key_places[key];
        if (count) {
            block->groups[key / 32].used |= 1U << key % 32;
            block->starts[used++] = job->key_places[key] = place;
            place += count;
        }
    }
    block->starts[used] = place;
}

static void fill_prints(builder *job, const fpi_block *block) {
    for (uint32_t number = 0, first_point = 0; number < block->print_count; number++) {
        const extracted_print *print = &job->prints[number];
        const loose_posting *postings = print->memory.data;
        for (uint32_t i = 0; i < print->posting_count; i++) {
            uint32_t place = job->key_places[postings[i].key]++;
            block->postings[place] = postings[i].posting;
            if (block->secondary_keys)
                block->secondary_keys[place] = postings[i].secondary;
        }
        memcpy(block->points + first_point, postings + print->posting_count,
               print->point_count * sizeof(fpi_point));
        block->prints[number] = (fpi_block_print){first_point, print->triangle_count};
        first_point += print->point_count;
    }
}

static fpi_status write_block(builder *job, uint32_t print_count, fpi_sink *sink,
                              fpi_error *error) {
    job->host->parallel_for(job->host, print_count, extract_task, job);
    FPI_TRY(fpi_failure_report(&job->failure, error));
    fpi_block block = {.entry.offset = job->written, .print_count = print_count};
    measure_block(job, &block);
    uint64_t size = fpi_block_size(&block);
    FPI_TRY(fpi_buffer_reserve(job->host, &job->image, size, error));
    memset((char *)job->image.data + size - sizeof(uint32_t), 0, sizeof(uint32_t)); /* padding */
    fpi_block_place(&block, job->image.data);
    fill_directory(job, &block);
    fill_prints(job, &block);
    job->written += size;
    FPI_TRY(fpi_buffer_append(job->host, &job->table, &block.entry, sizeof block.entry, error));
    return sink->write(sink, job->image.data, size, error);
}

static fpi_status write_sections(builder *job, fpi_sink *sink, fpi_error *error) {
    for (uint32_t total = job->source->count; job->first_print < total;) {
        uint32_t count = FPI_MIN(total - job->first_print, FPI_BLOCK_PRINTS);
        FPI_TRY(write_block(job, count, sink, error));
        job->first_print += count;
        FPI_TRY(job->host->progress(job->host, (double)job->first_print / total, error));
    }
    FPI_TRY(sink->next_section(sink, error));
    return sink->write(sink, job->table.data, job->table.size, error);
}

fpi_status fpi_blocks_build(const fpi_host *host, const void *model, const fpi_print_source *prints,
                            fpi_sink *sink, fpi_error *error) {
    builder *job =
        fpi_host_zeroed(host, sizeof *job + host->workers * sizeof(fpi_extractor), error);
    if (!job)
        return FPI_ERROR_MEMORY;
    job->host = host;
    job->model = model;
    job->source = prints;
    fpi_status status = write_sections(job, sink, error);
    for (uint32_t worker = 0; worker < host->workers; worker++)
        fpi_extractor_release(host, &job->extractors[worker]);
    for (size_t number = 0; number < FPI_BLOCK_PRINTS; number++)
        fpi_buffer_release(host, &job->prints[number].memory);
    fpi_buffer_release(host, &job->image);
    fpi_buffer_release(host, &job->table);
    host->release(host, job);
    return status;
}
