#include "formats/binary/view.h"

#include "formats/binary/binary.h"
#include "print/geometry.h"

enum {
    LEAST_DPI = 100,
    MOST_DPI = 10000,
    NO_NEIGHBOUR = 255,
    NO_COUNT = 15,
    SHORTEST_RIDGE_COUNT = 3
};

fpi_status fpi_view_start(fpi_source *source, size_t input_size, fpi_error *error) {
    fpi_view *view = source->view;
    memset(view, 0, offsetof(fpi_view, minutiae));
    view->impression = FPI_IMPRESSION_UNKNOWN;
    size_t most = FPI_MIN(input_size / SHORTEST_RIDGE_COUNT, (size_t)FPI_MAX_RIDGE_COUNTS);
    if (most)
        FPI_TRY(fpi_buffer_reserve(source->host, &view->ridge_count_room,
                                   most * sizeof(fpi_ridge_count), error));
    view->ridge_counts = view->ridge_count_room.data;
    return FPI_OK;
}

static bool is_within_limits(float x, float y) {
    return fabsf(x) <= FPI_MAX_COORDINATE && fabsf(y) <= FPI_MAX_COORDINATE;
}

void fpi_view_add_core(fpi_view *view, fpi_core core) {
    if (view->core_count < FPI_MAX_CORES && is_within_limits(core.x, core.y))
        view->cores[view->core_count++] = core;
}

void fpi_view_add_delta(fpi_view *view, fpi_delta delta) {
    if (view->delta_count < FPI_MAX_CORES && is_within_limits(delta.x, delta.y))
        view->deltas[view->delta_count++] = delta;
}

void fpi_view_add_ridge_count(fpi_view *view, int64_t from, int64_t to, int64_t count) {
    bool filler = (to == 0 && count == 0) ||
                  (to == NO_NEIGHBOUR && (count == NO_COUNT || count == NO_NEIGHBOUR));
    if (!filler && (uint64_t)(from | to | count) <= UINT16_MAX &&
        view->ridge_count_count < FPI_MAX_RIDGE_COUNTS)
        view->ridge_counts[view->ridge_count_count++] =
            (fpi_ridge_count){(uint16_t)from, (uint16_t)to, (uint16_t)count};
}

/* From 1, unless that makes nonsense of some count and none names the last minutia. */
static uint32_t first_number(const fpi_view *view, bool from_is_place) {
    bool nonsense = false, last = false;
    for (uint32_t i = 0; i < view->ridge_count_count; i++) {
        uint32_t from = view->ridge_counts[i].from, to = view->ridge_counts[i].to;
        nonsense |= to == 0 || (from_is_place ? to == from + 1 : from == 0);
        last |= from == view->minutia_count || to == view->minutia_count;
    }
    return nonsense && !last ? 0 : 1;
}

void fpi_view_number_ridge_counts(fpi_view *view, bool from_is_place) {
    uint32_t first = first_number(view, from_is_place), kept = 0;
    for (uint32_t i = 0; i < view->ridge_count_count; i++) {
        fpi_ridge_count given = view->ridge_counts[i];
        uint32_t from = given.from - (from_is_place ? 0 : first), to = given.to - first;
        if (from != to && FPI_MAX(from, to) < view->minutia_count)
            view->ridge_counts[kept++] =
                (fpi_ridge_count){(uint16_t)from, (uint16_t)to, given.count};
    }
    view->ridge_count_count = kept;
}

static uint64_t whole_pixels(float length) {
    return length > 0 && length < 1e9F ? (uint64_t)(length + 0.5F) : 0;
}

fpi_status fpi_view_append(const fpi_view *view, fpi_prints *prints, fpi_error *error) {
    size_t number = fpi_prints_count(prints);
    FPI_TRY(fpi_prints_append(prints, view->minutiae, view->minutia_count, error));
    FPI_TRY(fpi_prints_set(prints, number, FPI_ATTRIBUTE_FINGER, view->finger, error));
    FPI_TRY(fpi_prints_set(prints, number, FPI_ATTRIBUTE_IMPRESSION, view->impression, error));
    FPI_TRY(fpi_prints_set(prints, number, FPI_ATTRIBUTE_WIDTH, whole_pixels(view->width), error));
    FPI_TRY(
        fpi_prints_set(prints, number, FPI_ATTRIBUTE_HEIGHT, whole_pixels(view->height), error));
    if (view->core_count + view->delta_count + view->ridge_count_count == 0)
        return FPI_OK;
    FPI_TRY(fpi_prints_set_cores(prints, view->cores, view->core_count, error));
    FPI_TRY(fpi_prints_set_deltas(prints, view->deltas, view->delta_count, error));
    return fpi_prints_set_ridge_counts(prints, view->ridge_counts, view->ridge_count_count, error);
}

fpi_status fpi_mark_one_subject(fpi_prints *views, fpi_error *error) {
    size_t count = fpi_prints_count(views), first = count;
    for (size_t i = 0; i < count; i++) {
        if (fpi_impression_is_latent((uint8_t)fpi_prints_get(views, i, FPI_ATTRIBUTE_IMPRESSION)))
            continue;
        first = FPI_MIN(first, i);
        if (i == first)
            continue;
        FPI_TRY(
            fpi_prints_set(views, first, FPI_ATTRIBUTE_SUBJECT, (uint64_t)FPI_SUBJECT_NEW, error));
        FPI_TRY(fpi_prints_set(views, i, FPI_ATTRIBUTE_SUBJECT, (uint64_t)FPI_SUBJECT_SAME, error));
    }
    return FPI_OK;
}

double fpi_dpi_of(uint32_t pixels_per_cm) {
    return pixels_per_cm == 196 || pixels_per_cm == 197   ? 500
           : pixels_per_cm == 393 || pixels_per_cm == 394 ? 1000
                                                          : pixels_per_cm * 2.54;
}

static fpi_status check_dpi(fpi_source *source, double dpi, fpi_error *error) {
    if (dpi == 0)
        return fpi_source_note_once(source, FPI_NOTE_NO_RESOLUTION,
                                    "it gives no resolution; 500 dpi is assumed", error);
    if (dpi < LEAST_DPI || dpi > MOST_DPI)
        return fpi_fail(error, FPI_ERROR_LIMIT,
                        "it claims %d dpi, and the limits are %d and %d; give the true resolution "
                        "(--resolution)",
                        (int)FPI_MIN(dpi, INT32_MAX), LEAST_DPI, MOST_DPI);
    return FPI_OK;
}

fpi_status fpi_scale_of(fpi_source *source, double x_dpi, double y_dpi, fpi_scale *scale,
                        fpi_error *error) {
    *scale = (fpi_scale){(float)fpi_scale_at(source->options, x_dpi),
                         (float)fpi_scale_at(source->options, y_dpi)};
    if (source->options->numbers[FPI_OPTION_RESOLUTION])
        return FPI_OK;
    FPI_TRY(check_dpi(source, x_dpi, error));
    return check_dpi(source, y_dpi, error);
}
