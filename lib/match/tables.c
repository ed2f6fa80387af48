#include "match/tables.h"

#include "core/buffer.h"
#include "core/error.h"
#include "print/geometry.h"

enum { PRINTS_PER_TASK = 64, PRINTS_PER_WRITE = 2048 };

typedef struct drawing {
    const fpi_marks_kernels *kernels;
    const fpi_print_source *prints;
    uint32_t first, count;
    fpi_sketch *sketches;
    fpi_marks_scratch *scratch; /* one for each worker */
} drawing;

static void draw_sketches(void *argument, size_t task, uint32_t worker) {
    const drawing *job = argument;
    uint32_t first = (uint32_t)task * PRINTS_PER_TASK;
    const fpi_gallery *earlier = job->prints->earlier;
    for (uint32_t i = first, segment = 0; i < FPI_MIN(first + PRINTS_PER_TASK, job->count); i++) {
        uint32_t slot = earlier ? job->prints->earlier_slots[job->first + i] : UINT32_MAX;
        if (slot != UINT32_MAX) {
            job->sketches[i] = *fpi_sketch_at(earlier, slot, &segment);
            continue;
        }
        fpi_print_view print;
        fpi_marks marks;
        job->prints->get(job->prints, job->first + i, &print);
        job->kernels->prepare(&print, fpi_impression_is_latent(print.impression),
                              &job->scratch[worker], &marks);
        fpi_sketch_draw(&marks, &job->sketches[i]);
    }
}

static size_t build_cost(const void *model, const fpi_print_view *print) {
    (void)model, (void)print;
    return 0;
}

static fpi_status build(const fpi_host *host, const void *model, const fpi_print_source *prints,
                        fpi_sink *sink, fpi_error *error) {
    (void)model;
    drawing job = {
        .kernels = fpi_marks_kernels_for(host->simd_level),
        .prints = prints,
        .sketches = host->allocate(
            host, FPI_MIN(prints->count, PRINTS_PER_WRITE) * sizeof(fpi_sketch), error),
        .scratch = fpi_host_zeroed(host, host->workers * sizeof(fpi_marks_scratch), error),
    };
    fpi_status status = job.sketches && job.scratch ? FPI_OK : FPI_ERROR_MEMORY;
    for (; status == FPI_OK && job.first < prints->count; job.first += job.count) {
        job.count = FPI_MIN(prints->count - job.first, PRINTS_PER_WRITE);
        host->parallel_for(host, (job.count + PRINTS_PER_TASK - 1) / PRINTS_PER_TASK, draw_sketches,
                           &job);
        status = sink->write(sink, job.sketches, job.count * sizeof(fpi_sketch), error);
    }
    host->release(host, job.scratch);
    host->release(host, job.sketches);
    return status;
}

static fpi_status validate(const fpi_host *host, const void *model, const fpi_segment *segment,
                           uint32_t deep, fpi_error *error) {
    (void)host, (void)model, (void)deep; /* any bits make a sketch */
    if (segment->section_count != 1 ||
        segment->sections[0].size != segment->print_count * sizeof(fpi_sketch))
        return fpi_fail(error, FPI_ERROR_DAMAGED, "the sketches do not fit the number of prints");
    return FPI_OK;
}

const fpi_backend fpi_verifier_tables = {
    .size = sizeof(fpi_backend),
    .version = 1,
    .name = "verifier",
    .profile = "default",
    .flags = FPI_BACKEND_REUSES,
    .max_segment_prints = UINT32_MAX,
    .build_cost = build_cost,
    .build = build,
    .validate = validate,
};

const fpi_sketch *fpi_sketch_at(const fpi_gallery *tables, uint32_t slot, uint32_t *segment) {
    const fpi_segment *segments = tables->segments;
    while (slot < segments[*segment].first_slot)
        --*segment;
    while (slot - segments[*segment].first_slot >= segments[*segment].print_count)
        ++*segment;
    return (const fpi_sketch *)segments[*segment].sections[0].bytes +
           (slot - segments[*segment].first_slot);
}
