#include "toy.h"

#include "backends/settings.h"
#include "core/buffer.h"
#include "core/error.h"
#include "core/gallery.h"

#include <stdio.h>
#include <string.h>

enum { BALLAST_BYTE = 0xB5 };

static const fpi_setting_rule RULES[] = {{"ballast", 0, 1 << 20, 3, NULL}, {0}};

static uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        digest = (digest ^ ((const uint8_t *)bytes)[i]) * 0x100000001B3U;
    return digest;
}

uint64_t toy_digest(const fpi_print_view *print) {
    uint64_t digest = 1 + print->impression * 256U + print->finger;
    digest = digest_bytes(digest, print->minutiae, print->minutia_count * sizeof(fpi_point));
    digest = digest_bytes(digest, print->cores, print->core_count * sizeof(fpi_point));
    digest = digest_bytes(digest, print->ridge_counts,
                          print->ridge_count_count * sizeof(fpi_ridge_count));
    return print->minutia_count ? digest : 0;
}

static uint64_t digest_of(const fpi_print_source *prints, uint32_t number) {
    fpi_print_view print;
    prints->get(prints, number, &print);
    return toy_digest(&print);
}

static size_t build_cost(const void *model, const fpi_print_view *print) {
    (void)print;
    return ((const toy_model *)model)->ballast;
}

static fpi_status train(const fpi_host *host, const fpi_setting *settings, uint32_t setting_count,
                        const fpi_print_source *sample, fpi_sink *sink, fpi_error *error) {
    toy_model model = {.sample = sample->count};
    FPI_TRY(fpi_settings_parse(RULES, settings, setting_count, &model.ballast, error));
    FPI_TRY(host->progress(host, 0.5, error));
    for (uint32_t i = 0; i < sample->count; i++)
        model.learnt = model.learnt * 3 + digest_of(sample, i);
    return sink->write(sink, &model, sizeof model, error);
}

static fpi_status load(const fpi_host *host, fpi_section bytes, void **model, fpi_error *error) {
    if (bytes.size != sizeof(toy_model))
        return fpi_fail(error, FPI_ERROR_DAMAGED, "the toy model has the wrong size");
    *model = host->allocate(host, bytes.size, error);
    if (!*model)
        return FPI_ERROR_MEMORY;
    memcpy(*model, bytes.bytes, bytes.size);
    return FPI_OK;
}

static void unload(const fpi_host *host, void *model) {
    host->release(host, model);
}

static void describe(const void *model, char *text, size_t capacity) {
    const toy_model *toy = model;
    snprintf(text, capacity, "ballast=%u sample=%u", toy->ballast, toy->sample);
}

static fpi_status build(const fpi_host *host, const void *model, const fpi_print_source *prints,
                        fpi_sink *sink, fpi_error *error) {
    for (uint32_t i = 0; i < prints->count; i++) {
        uint64_t digest = digest_of(prints, i);
        FPI_TRY(sink->write(sink, &digest, sizeof digest, error));
    }
    FPI_TRY(host->progress(host, 0.5, error));
    FPI_TRY(sink->next_section(sink, error));
    size_t size = prints->count * build_cost(model, NULL);
    void *ballast = host->allocate(host, size, error);
    if (!ballast)
        return FPI_ERROR_MEMORY;
    fpi_status status = sink->write(sink, memset(ballast, BALLAST_BYTE, size), size, error);
    host->release(host, ballast);
    return status;
}

static fpi_status validate(const fpi_host *host, const void *model, const fpi_segment *segment,
                           uint32_t deep, fpi_error *error) {
    const fpi_section *sections = segment->sections;
    if (segment->section_count != 2 || sections[0].size != segment->print_count * 8ULL ||
        sections[1].size != segment->print_count * build_cost(model, NULL))
        return fpi_fail(error, FPI_ERROR_DAMAGED, "the toy sections have the wrong sizes");
    if (!deep)
        return FPI_OK;
    if (sections[1].size > 0 && sections[1].bytes[sections[1].size - 1] != BALLAST_BYTE)
        return fpi_fail(error, FPI_ERROR_DAMAGED, "the toy ballast has shifted");
    return host->progress(host, 0.5, error);
}

typedef struct toy_query {
    uint64_t digest;
    fpi_buffer hits;
} toy_query;

static fpi_status prepare(const fpi_host *host, const void *model, const fpi_probe *probe,
                          void **query, fpi_error *error) {
    (void)model;
    if (!*query)
        *query = fpi_host_zeroed(host, sizeof(toy_query), error);
    if (!*query)
        return FPI_ERROR_MEMORY;
    ((toy_query *)*query)->digest = toy_digest(probe->print);
    return FPI_OK;
}

/* Reads the last byte of slack too, for the sanitizers to judge. */
static uint64_t stored_digest(const fpi_segment *segment, uint32_t number) {
    const fpi_section *last = &segment->sections[1];
    (void)*(const volatile uint8_t *)&last->bytes[last->size + FPI_SECTION_SLACK - 1];
    return ((const uint64_t *)segment->sections[0].bytes)[number];
}

static fpi_status search(const fpi_host *host, const void *model, void *query,
                         const fpi_gallery *gallery, uint32_t wanted, const fpi_hit **hits,
                         size_t *hit_count, fpi_error *error) {
    (void)wanted;
    toy_query *toy = query;
    toy->hits.size = 0;
    for (uint32_t s = 0; s < gallery->segment_count; s++) {
        const fpi_segment *segment = &gallery->segments[s];
        for (uint32_t i = 0; i < segment->print_count; i++) {
            uint64_t digest = stored_digest(segment, i);
            uint64_t chance = (digest ^ toy->digest ^ ((const toy_model *)model)->learnt) % 101;
            fpi_hit hit = {.score = digest == toy->digest ? TOY_COPY_SCORE : (double)chance,
                           .slot = segment->first_slot + i};
            if (digest != 0 && fpi_is_eligible(gallery, hit.slot))
                FPI_TRY(fpi_buffer_append(host, &toy->hits, &hit, sizeof hit, error));
        }
    }
    *hits = toy->hits.data;
    *hit_count = toy->hits.size / sizeof(fpi_hit);
    return FPI_OK;
}

static void release_query(const fpi_host *host, void *query) {
    fpi_buffer_release(host, &((toy_query *)query)->hits);
    host->release(host, query);
}

const fpi_backend toy_backend = {
    .size = sizeof(fpi_backend),
    .version = 2,
    .name = "toy",
    .profile = "default",
    .flags = FPI_BACKEND_FINAL_SCORES | FPI_BACKEND_LEARNS,
    .max_segment_prints = 1 << 20,
    .build_cost = build_cost,
    .train = train,
    .load = load,
    .unload = unload,
    .describe = describe,
    .build = build,
    .validate = validate,
    .prepare = prepare,
    .search = search,
    .release_query = release_query,
};
