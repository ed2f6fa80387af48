#include "rig.h"

#include "core/error.h"
#include "index/centroids.h"

#include <unistd.h>

static fpi_status fill_options(fpi_options *options, recipe how) {
    FPI_TRY(fpi_options_set_text(options, FPI_OPTION_BACKEND, "mcc-cluster", &error));
    FPI_TRY(fpi_options_set_text(options, FPI_OPTION_PROFILE, how.profile, &error));
    for (size_t i = 0; i < FPI_LENGTH(how.settings) && how.settings[i][0]; i++)
        FPI_TRY(fpi_options_set_setting(options, how.settings[i][0], how.settings[i][1], &error));
    return fpi_options_set(options, FPI_OPTION_SEGMENT_PRINTS, how.segment_prints, &error);
}

fpi_status build_index(fpi_context *context, recipe how, const fpi_prints *prints,
                       const char *path) {
    uint64_t ids[MOST_PRINTS];
    for (size_t i = 0; i < MOST_PRINTS; i++)
        ids[i] = i;
    fpi_options *options = NULL;
    fpi_centroids *centroids = NULL;
    fpi_writer *writer = NULL;
    /* Prints that do not fill a segment would stay in the tail, and never reach the backend. */
    if (!how.segment_prints)
        how.segment_prints = (uint32_t)fpi_prints_count(prints);
    unlink(path);
    fpi_status status = fpi_options_create(context, &options, &error);
    if (status == FPI_OK)
        status = fill_options(options, how);
    if (status == FPI_OK)
        status = fpi_centroids_train(context, how.sample ? how.sample : prints, options, &centroids,
                                     &error);
    if (status == FPI_OK)
        status = fpi_writer_create(context, path, centroids, options, &writer, &error);
    if (status == FPI_OK)
        status = fpi_writer_add(writer, prints, ids, &error);
    if (status == FPI_OK)
        status = fpi_writer_commit(writer, &error);
    fpi_writer_release(writer);
    fpi_centroids_release(centroids);
    fpi_options_release(options);
    return status;
}

void rig_start(rig *self, recipe how, const fpi_prints *prints) {
    *self = (rig){.context = context_at(how.simd, FPI_MAX(how.threads, 1)),
                  .host = &self->hosting.host,
                  .probe = {sizeof(fpi_probe), 1, 180, FPI_EFFORT_BALANCED, NULL, 0},
                  .wanted = MOST_PRINTS};
    fpi_hosting_init(&self->hosting, self->context, NULL, "testing");
    const char *path = scratch_path("index");
    ASSERT_OK(build_index(self->context, how, prints, path));
    fpi_index *index;
    ASSERT_OK(fpi_index_open(self->context, path, &index, &error));
    ASSERT_OK(fpi_index_verify(index, NULL, &error));
    ASSERT_OK(fpi_snapshot_acquire(index, &self->snapshot, &error));
    fpi_index_release(index);
    self->backend = fpi_centroids_table(fpi_snapshot_centroids(self->snapshot));
    self->model = fpi_centroids_model(fpi_snapshot_centroids(self->snapshot));
    self->gallery = *fpi_snapshot_gallery(self->snapshot);
}

void rig_stop(rig *self) {
    self->backend->release_query(self->host, self->query);
    fpi_snapshot_release(self->snapshot);
    fpi_context_release(self->context);
}

fpi_status rig_search(rig *self, fpi_print_view print, fpi_hit hits[MOST_PRINTS]) {
    fpi_probe probe = self->probe;
    probe.print = &print;
    const fpi_hit *found;
    size_t count;
    for (uint32_t slot = 0; slot < MOST_PRINTS; slot++)
        hits[slot] = (fpi_hit){.score = -1, .slot = slot};
    FPI_TRY(self->backend->prepare(self->host, self->model, &probe, &self->query, &error));
    FPI_TRY(self->backend->search(self->host, self->model, self->query, &self->gallery,
                                  self->wanted, &found, &count, &error));
    for (size_t i = 0; i < count; i++) {
        if (found[i].slot >= self->gallery.slot_count || hits[found[i].slot].score >= 0)
            ck_abort_msg("slot %u is unknown or came twice", found[i].slot);
        hits[found[i].slot] = found[i];
    }
    return FPI_OK;
}

fpi_prints *simulated(size_t count, uint32_t take, simulated_kind kind) {
    fpi_prints *prints = new_prints();
    ASSERT_OK(simulate_prints(prints, 0, count, take, kind, &error));
    return prints;
}

void append_random(fpi_prints *prints, uint64_t seed, size_t count, float extent) {
    static fpi_minutia minutiae[FPI_MAX_MINUTIAE];
    for (size_t i = 0; i < count; i++) {
        minutiae[i].x = extent * (float)fpi_random_unit(&seed);
        minutiae[i].y = extent * (float)fpi_random_unit(&seed);
        minutiae[i].angle = 359 * (float)fpi_random_unit(&seed);
    }
    ASSERT_OK(fpi_prints_append(prints, minutiae, count, &error));
}

fpi_print_view moved(fpi_print_view print, int quarter_turns, int dx, int dy) {
    static fpi_point points[FPI_MAX_MINUTIAE];
    for (uint32_t i = 0; i < print.minutia_count; i++) {
        fpi_point point = print.minutiae[i];
        for (int turn = 0; turn < quarter_turns; turn++)
            point = (fpi_point){point.y, (int16_t)-point.x,
                                (uint16_t)(point.angle + FPI_QUARTER_TURN), point.quality, 0};
        points[i] = point;
        points[i].x = (int16_t)(point.x + dx);
        points[i].y = (int16_t)(point.y + dy);
    }
    print.minutiae = points;
    return print;
}
