/* Between a list and an index, which keeps prints as whole pixels. */
#include "print/geometry.h"
#include "print/list.h"

static uint32_t count_of(size_t bytes, size_t item_size) {
    return (uint32_t)(bytes / item_size);
}

fpi_print_view fpi_prints_view(const fpi_prints *prints, size_t number) {
    size_t minutiae, cores, ridge_counts;
    fpi_print_view view = {
        .minutiae = fpi_list_items(prints, number, FPI_SHELF_POINTS, 1, &minutiae),
        .cores = fpi_list_items(prints, number, FPI_SHELF_CORE_POINTS, 1, &cores),
        .ridge_counts = fpi_list_items(prints, number, FPI_SHELF_RIDGE_COUNTS, 1, &ridge_counts),
        .impression = (uint8_t)fpi_prints_get(prints, number, FPI_ATTRIBUTE_IMPRESSION),
        .finger = (uint8_t)fpi_prints_get(prints, number, FPI_ATTRIBUTE_FINGER),
    };
    static const fpi_point none; /* so that callers may copy no bytes from it */
    view.minutiae = view.minutiae ? view.minutiae : &none;
    view.minutia_count = count_of(minutiae, sizeof(fpi_point));
    view.core_count = count_of(cores, sizeof(fpi_point));
    view.ridge_count_count = count_of(ridge_counts, sizeof(fpi_ridge_count));
    return view;
}

const char *fpi_prints_defect(const fpi_prints *prints, size_t number) {
    if (!fpi_list_at(prints, number))
        return "there is no such print";
    if (fpi_prints_fault(prints, number))
        return "it stands for a bad record that was skipped";
    fpi_print_view view = fpi_prints_view(prints, number);
    return fpi_print_defect(&view);
}

/* Exact, so it rounds back to the same angle. */
static float degrees_of(fpi_point point) {
    return (float)point.angle * (360.0F / FPI_TURN);
}

static fpi_status complete_stored(fpi_prints *prints, uint64_t id, const fpi_print_view *print,
                                  const fpi_particulars *particulars, fpi_error *error) {
    fpi_core cores[FPI_MAX_CORES];
    for (size_t i = 0; i < FPI_MIN(print->core_count, FPI_LENGTH(cores)); i++) {
        fpi_point core = print->cores[i];
        cores[i] = (fpi_core){core.x, core.y, degrees_of(core), core.type};
    }
    FPI_TRY(fpi_prints_set_cores(prints, cores, print->core_count, error));
    FPI_TRY(
        fpi_prints_set_ridge_counts(prints, print->ridge_counts, print->ridge_count_count, error));
    const uint64_t settings[][2] = {
        {FPI_ATTRIBUTE_IMPRESSION, print->impression},
        {FPI_ATTRIBUTE_FINGER, print->finger},
        {FPI_ATTRIBUTE_ID, id},
        {FPI_ATTRIBUTE_SUBJECT, particulars->subject},
        {FPI_ATTRIBUTE_TAGS, particulars->tags},
        {FPI_ATTRIBUTE_POSSIBLE_FINGERS, particulars->possible_fingers},
        {FPI_ATTRIBUTE_TILT, particulars->tilt},
        {FPI_ATTRIBUTE_TILT_UNCERTAINTY, particulars->tilt_uncertainty},
        {FPI_ATTRIBUTE_MIRRORING, particulars->mirroring},
    };
    size_t last = fpi_prints_count(prints) - 1;
    for (size_t i = 0; i < FPI_LENGTH(settings); i++)
        FPI_TRY(fpi_prints_set(prints, last, (uint32_t)settings[i][0], settings[i][1], error));
    return fpi_prints_set_label(prints, last, particulars->label, error);
}

fpi_status fpi_prints_append_stored(fpi_prints *prints, uint64_t id, const fpi_print_view *print,
                                    const fpi_particulars *particulars, fpi_error *error) {
    fpi_minutia minutiae[FPI_MAX_MINUTIAE];
    for (size_t i = 0; i < FPI_MIN(print->minutia_count, FPI_LENGTH(minutiae)); i++) {
        fpi_point point = print->minutiae[i];
        minutiae[i] =
            (fpi_minutia){point.x, point.y, degrees_of(point), point.quality, point.type, 0};
    }
    FPI_TRY(fpi_prints_append(prints, minutiae, print->minutia_count, error));
    return fpi_list_finish(prints, complete_stored(prints, id, print, particulars, error));
}
