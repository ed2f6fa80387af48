/* The default profile: measured triangles, probed with their error, voting on a pose. */
#include "backends/builtin.h"
#include "backends/settings.h"
#include "backends/triplet/tuned/build.h"
#include "backends/triplet/tuned/layout.h"
#include "backends/triplet/tuned/scan_kernel.h"
#include "core/error.h"

#include <string.h>

typedef struct lookup {
    fpi_probe_plan plan;
    const fpi_triplet_scan_kernels *kernels;
    fpi_vote_box *box;
    bool partial;
} lookup;

/* The model is this one number. */
static const fpi_setting_rule RULES[] = {
    {"triangles", 100, FPI_MOST_TRIANGLES, FPI_MOST_TRIANGLES, NULL}, {0}};

/* Nothing is learnt from the gallery, so an index that starts empty loses nothing. */
static fpi_status train(const fpi_host *host, const fpi_setting *settings, uint32_t setting_count,
                        const fpi_print_source *sample, fpi_sink *sink, fpi_error *error) {
    (void)host, (void)sample;
    uint32_t triangles;
    FPI_TRY(fpi_settings_parse(RULES, settings, setting_count, &triangles, error));
    return sink->write(sink, &triangles, sizeof triangles, error);
}

static fpi_status load(const fpi_host *host, fpi_section bytes, void **model, fpi_error *error) {
    uint32_t triangles = 0;
    if (bytes.size == sizeof triangles)
        memcpy(&triangles, bytes.bytes, sizeof triangles);
    if (!fpi_settings_valid(RULES, &triangles))
        return fpi_fail(error, FPI_ERROR_DAMAGED, "the model has no valid number of triangles");
    uint32_t *kept = *model = host->allocate(host, sizeof triangles, error);
    if (!kept)
        return FPI_ERROR_MEMORY;
    *kept = triangles;
    return FPI_OK;
}

static void unload(const fpi_host *host, void *model) {
    host->release(host, model);
}

static void describe(const void *model, char *text, size_t capacity) {
    fpi_settings_describe(RULES, model, text, capacity);
}

/* It reads no section, so that opening touches no page. A search checks each place that it uses. */
static bool directory_fits(const fpi_segment *segment) {
    return segment->section_count == FPI_TUNED_SECTIONS &&
           segment->sections[FPI_FORM_STARTS].size == (FPI_FORMS + 1) * sizeof(fpi_form);
}

static bool cells_fit(const fpi_segment *segment) {
    const fpi_section *sections = segment->sections, *cells = &sections[FPI_CELL_STARTS];
    const fpi_form *forms = (const fpi_form *)sections[FPI_FORM_STARTS].bytes;
    if (sections[FPI_POSTINGS].size != (size_t)FPI_POSTING_BYTES * forms[FPI_FORMS].first_posting ||
        sections[FPI_ROWS].size != sizeof(fpi_row) * forms[FPI_FORMS].first_row)
        return false;
    for (const fpi_form *form = forms; form < forms + FPI_FORMS; form++)
        if (form[0].first_posting > form[1].first_posting ||
            form[0].first_row + (size_t)__builtin_popcountll(form->rows) != form[1].first_row)
            return false;
    const fpi_row *rows = (const fpi_row *)sections[FPI_ROWS].bytes;
    size_t size = fpi_cell_size(segment->print_count), count = 0;
    for (const fpi_row *row = rows; row < rows + forms[FPI_FORMS].first_row; row++) {
        if (row->first_cell != count)
            return false;
        count += (size_t)__builtin_popcountll(row->cells);
    }
    if (cells->size != (count + 1) * size)
        return false;
    for (const uint8_t *cell = cells->bytes; cell < cells->bytes + count * size; cell += size)
        if (*(const uint32_t *)cell >= *(const uint32_t *)(cell + size))
            return false;
    return true;
}

static fpi_status validate(const fpi_host *host, const void *model, const fpi_segment *segment,
                           uint32_t deep, fpi_error *error) {
    (void)host, (void)model;
    if (!directory_fits(segment) || (deep && !cells_fit(segment)))
        return fpi_fail(error, FPI_ERROR_DAMAGED,
                        "the triplet directory does not fit its postings");
    return FPI_OK;
}

static fpi_status prepare(const fpi_host *host, const void *model, const fpi_probe *probe,
                          void **query, fpi_error *error) {
    (void)model;
    if (!*query)
        *query = fpi_host_zeroed(host, sizeof(lookup), error);
    lookup *own = *query;
    if (!own)
        return FPI_ERROR_MEMORY;
    own->partial = fpi_is_partial(probe) || probe->seeks_latents;
    own->kernels = fpi_triplet_scan_kernels_for(host->simd_level);
    FPI_TRY(fpi_plan_probes(host, probe, &own->plan, error));
    if (!own->plan.voters.size)
        return fpi_fail(error, FPI_ERROR_UNSEARCHABLE,
                        "the query's minutiae lie too far apart or too close together to be looked "
                        "up; the exhaustive effort can still search for it");
    return FPI_OK;
}

static void vote(void *argument, const fpi_segment *segment, size_t first, size_t end,
                 fpi_ballot *ballot, uint32_t worker) {
    (void)worker;
    const lookup *own = argument;
    own->kernels->vote(&own->plan, segment, first, end, ballot);
}

static fpi_status search(const fpi_host *host, const void *model, void *query,
                         const fpi_gallery *gallery, uint32_t wanted, const fpi_hit **hits,
                         size_t *hit_count, fpi_error *error) {
    (void)model;
    lookup *own = query;
    fpi_poll poll = {
        .voter_count = own->plan.voters.size / sizeof(fpi_voter),
        .vote = vote,
        .argument = own,
        .shift_tolerance = own->partial ? 16 : 24,
        .turn_tolerance = 18,
        /* The rigid check sees only a part of a full print, and the votes all of it. */
        .nats_per_weight = own->partial ? 0.07 : 0.33};
    return fpi_votes_collect(host, &own->box, &poll, gallery, wanted, hits, hit_count, error);
}

static void release_query(const fpi_host *host, void *query) {
    lookup *own = query;
    fpi_votes_release(host, own->box);
    fpi_buffer_release(host, &own->plan.voters);
    fpi_buffer_release(host, &own->plan.probes);
    host->release(host, own);
}

const fpi_backend fpi_triplet_tuned_backend = {
    .size = sizeof(fpi_backend),
    .version = 1,
    .name = "triplet-hash",
    .profile = "default",
    .flags = FPI_BACKEND_REUSES,
    .max_segment_prints = FPI_VOTE_SEGMENT_PRINTS,
    .build_cost = fpi_tuned_triplet_cost,
    .train = train,
    .load = load,
    .unload = unload,
    .describe = describe,
    .build = fpi_tuned_triplet_build,
    .validate = validate,
    .prepare = prepare,
    .search = search,
    .release_query = release_query,
};
