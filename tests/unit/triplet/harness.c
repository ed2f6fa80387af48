#include "harness.h"

#include "backends/builtin.h"
#include "core/error.h"
#include "print/geometry.h"

#include <string.h>

typedef struct view_source {
    fpi_print_source source;
    const fpi_print_view *prints;
} view_source;

typedef struct memory_sink {
    fpi_sink sink;
    const fpi_host *host;
    fpi_buffer *section;
} memory_sink;

static void get_print(const fpi_print_source *source, uint32_t number, fpi_print_view *print) {
    *print = ((const view_source *)source)->prints[number];
}

static fpi_status write_bytes(fpi_sink *sink, const void *bytes, size_t count, fpi_error *cause) {
    memory_sink *self = (memory_sink *)sink;
    return fpi_buffer_append(self->host, self->section, bytes, count, cause);
}

static fpi_status next_section(fpi_sink *sink, fpi_error *cause) {
    (void)cause;
    ((memory_sink *)sink)->section++;
    return FPI_OK;
}

static view_source source_of(const fpi_print_view *prints, uint32_t count) {
    return (view_source){{.size = sizeof(fpi_print_source), .count = count, .get = get_print},
                         prints};
}

static memory_sink sink_into(const test_rig *rig, fpi_buffer *sections) {
    return (memory_sink){{sizeof(fpi_sink), write_bytes, next_section}, rig->host, sections};
}

void rig_start(test_rig *rig, fpi_context *context) {
    *rig = (test_rig){.context = context,
                      .backend = &fpi_triplet_paper_backend,
                      .host = &rig->hosting.host,
                      .gallery = {.size = sizeof(fpi_gallery), .segments = rig->segments}};
    fpi_hosting_init(&rig->hosting, context, NULL, "testing");
}

fpi_status rig_train(test_rig *rig, const fpi_setting *settings, uint32_t setting_count,
                     const fpi_print_view *sample, uint32_t count) {
    fpi_buffer bytes = {0};
    view_source source = source_of(sample, count);
    memory_sink sink = sink_into(rig, &bytes);
    void *model = NULL;
    fpi_status status =
        rig->backend->train(rig->host, settings, setting_count, &source.source, &sink.sink, &error);
    if (status == FPI_OK)
        status =
            rig->backend->load(rig->host, (fpi_section){bytes.data, bytes.size}, &model, &error);
    rig->model = model;
    fpi_buffer_release(rig->host, &bytes);
    return status;
}

fpi_status rig_add_segment(test_rig *rig, const fpi_print_view *prints, uint32_t count) {
    uint32_t number = rig->gallery.segment_count++;
    view_source source = source_of(prints, count);
    memory_sink sink = sink_into(rig, rig->buffers[number]);
    FPI_TRY(rig->backend->build(rig->host, rig->model, &source.source, &sink.sink, &error));
    uint32_t section_count = (uint32_t)(sink.section - rig->buffers[number]) + 1;
    for (uint32_t i = 0; i < section_count; i++)
        rig->sections[number][i] =
            (fpi_section){rig->buffers[number][i].data, rig->buffers[number][i].size};
    rig->segments[number] =
        (fpi_segment){rig->gallery.slot_count, count, section_count, rig->sections[number]};
    rig->gallery.slot_count += count;
    return rig->backend->validate(rig->host, rig->model, &rig->segments[number], 1, &error);
}

void rig_enrol(test_rig *rig, fpi_context *context, const fpi_print_view *prints, uint32_t count) {
    rig_start(rig, context);
    ASSERT_OK(rig_train(rig, NULL, 0, NULL, 0));
    ASSERT_OK(rig_add_segment(rig, prints, count));
}

fpi_status rig_search(test_rig *rig, test_probe probe, double *scores) {
    fpi_probe given = {sizeof given,        probe.latent, probe.rotation,
                       FPI_EFFORT_BALANCED, &probe.print, 0};
    const fpi_hit *hits;
    size_t count;
    memset(scores, 0, rig->gallery.slot_count * sizeof *scores);
    FPI_TRY(rig->backend->prepare(rig->host, rig->model, &given, &rig->query, &error));
    FPI_TRY(rig->backend->search(rig->host, rig->model, rig->query, &rig->gallery,
                                 probe.wanted ? probe.wanted : UINT32_MAX, &hits, &count, &error));
    for (const fpi_hit *hit = hits; count--; hit++) {
        if (hit->slot >= rig->gallery.slot_count || scores[hit->slot] != 0 || !(hit->score > 0))
            ck_abort_msg("slot %u is out of range, repeated or without a score", hit->slot);
        scores[hit->slot] = hit->score;
    }
    return FPI_OK;
}

void rig_stop(test_rig *rig) {
    rig->backend->release_query(rig->host, rig->query);
    rig->backend->unload(rig->host, rig->model);
    for (int number = 0; number < MOST_SEGMENTS; number++)
        for (int i = 0; i < FPI_MAX_SECTIONS; i++)
            fpi_buffer_release(rig->host, &rig->buffers[number][i]);
    fpi_context_release(rig->context);
}

void *test_memory(size_t bytes) {
    static void **latest; /* each block points to the one before, so none counts as leaked */
    void **block = calloc(1, bytes + 2 * sizeof *block);
    if (!block)
        abort();
    *block = (void *)latest;
    latest = block;
    return (void *)(block + 2);
}

fpi_print_view simulated_view(uint64_t finger, uint32_t take, simulated_kind kind) {
    simulated_print print;
    simulate_print(finger, take, kind, &print);
    fpi_point *points = test_memory(print.count * sizeof *points);
    for (size_t i = 0; i < print.count; i++) {
        fpi_minutia minutia = print.minutiae[i];
        points[i] = (fpi_point){(int16_t)minutia.x, (int16_t)minutia.y,
                                (uint16_t)(int)FPI_DEGREES(minutia.angle), minutia.quality, 0};
    }
    return (fpi_print_view){.minutiae = points, .minutia_count = (uint32_t)print.count};
}

fpi_print_view *simulated_views(uint32_t count, uint32_t take, simulated_kind kind) {
    fpi_print_view *prints = test_memory(count * sizeof *prints);
    for (uint32_t finger = 0; finger < count; finger++)
        prints[finger] = simulated_view(finger, take, kind);
    return prints;
}

fpi_print_view random_view(uint64_t seed, uint32_t count, int extent) {
    fpi_point *points = test_memory(count * sizeof *points);
    for (uint32_t i = 0; i < count; i++) {
        points[i].x = (int16_t)((int)(fpi_random(&seed) % (2U * (unsigned)extent + 1)) - extent);
        points[i].y = (int16_t)((int)(fpi_random(&seed) % (2U * (unsigned)extent + 1)) - extent);
        points[i].angle = (uint16_t)fpi_random(&seed);
        points[i].quality = (uint8_t)(fpi_random(&seed) % 3);
    }
    return (fpi_print_view){.minutiae = points, .minutia_count = count};
}

fpi_print_view lattice_view(int columns, int rows) {
    int count = columns * rows;
    fpi_point *points = test_memory((size_t)count * sizeof *points);
    for (int i = 0; i < count; i++)
        points[i] = (fpi_point){.x = (int16_t)(i % columns * 20), .y = (int16_t)(i / columns * 20)};
    return (fpi_print_view){.minutiae = points, .minutia_count = (uint32_t)count};
}

static const fpi_point *moved_points(const fpi_point *points, uint32_t count, int quarter_turns,
                                     int dx, int dy) {
    fpi_point *moved = test_memory(count * sizeof *moved);
    for (uint32_t i = 0; i < count; i++) {
        fpi_point p = points[i];
        for (int turn = 0; turn < quarter_turns; turn++)
            p = (fpi_point){p.y, (int16_t)-p.x, (uint16_t)(p.angle + FPI_QUARTER_TURN), p.quality,
                            p.type};
        moved[i] =
            (fpi_point){(int16_t)(p.x + dx), (int16_t)(p.y + dy), p.angle, p.quality, p.type};
    }
    return moved;
}

fpi_print_view moved_view(fpi_print_view print, int quarter_turns, int dx, int dy) {
    print.minutiae = moved_points(print.minutiae, print.minutia_count, quarter_turns, dx, dy);
    print.cores = moved_points(print.cores, print.core_count, quarter_turns, dx, dy);
    return print;
}

void add_ridge_counts(fpi_print_view *print, int percent, int period) {
    size_t total = print->minutia_count;
    fpi_ridge_count *counts = test_memory(total * total * sizeof *counts);
    uint64_t seed = total + (size_t)percent;
    print->ridge_counts = counts;
    print->ridge_count_count = 0;
    for (size_t a = 0; a < total; a++)
        for (size_t b = 0; b < a; b++) {
            double length =
                sqrt((double)fpi_squared_distance(print->minutiae[a], print->minutiae[b]));
            if (fpi_random_unit(&seed) * 100 < percent)
                counts[print->ridge_count_count++] =
                    (fpi_ridge_count){(uint16_t)a, (uint16_t)b, (uint16_t)(length / period)};
        }
}

void add_core(fpi_print_view *print, int x, int y, int degrees) {
    fpi_point *core = test_memory(sizeof *core);
    *core = (fpi_point){(int16_t)x, (int16_t)y, (uint16_t)FPI_DEGREES(degrees), 0, 1};
    print->cores = core;
    print->core_count = 1;
}
