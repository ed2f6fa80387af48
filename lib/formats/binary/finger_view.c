/* Turns one view of a finger record into a print. */
#include "formats/binary/binary.h"
#include "formats/binary/finger_record.h"
#include "formats/binary/view.h"

enum {
    HAS_ANGLE = 0x40, /* ISO flags each core and delta; ANSI flags their count */
    PLACE = 4,
    RIDGE_COUNT = 3,
    AREA_HEADER = 4,
    RIDGE_COUNT_AREA = 1,
    CORE_AREA = 2
};

typedef struct units {
    fpi_scale scale;
    float angle;
    bool is_ansi;
} units;

typedef struct span {
    const uint8_t *bytes;
    size_t size;
} span;

static void read_ridge_counts(span payload, fpi_view *view) {
    /* The first byte names the method of counting. */
    for (size_t at = 1; at + RIDGE_COUNT <= payload.size; at += RIDGE_COUNT)
        fpi_view_add_ridge_count(view, payload.bytes[at], payload.bytes[at + 1],
                                 payload.bytes[at + 2]);
}

/* Reads cores, which have one angle, or deltas, which have three. Returns what follows them. */
static span read_singular_points(span rest, size_t angles, units unit, fpi_view *view) {
    if (rest.size == 0)
        return rest;
    size_t at = 1;
    for (int left = rest.bytes[0] & 0x0f; left > 0; left--) {
        const uint8_t *place = rest.bytes + at;
        bool angled = at < rest.size && (unit.is_ansi ? rest.bytes[0] : place[0]) & HAS_ANGLE;
        at += PLACE + (angled ? angles : 0);
        if (at > rest.size)
            return (span){rest.bytes, 0};
        fpi_delta point = {.x = fpi_coordinate_at(place, unit.scale.x),
                           .y = fpi_coordinate_at(place + 2, unit.scale.y),
                           .has_angles = angled};
        for (size_t i = 0; angled && i < angles; i++)
            point.angles[i] = (float)place[PLACE + i] * unit.angle;
        if (angles == 1)
            fpi_view_add_core(view, (fpi_core){point.x, point.y, point.angles[0], angled});
        else
            fpi_view_add_delta(view, point);
    }
    return (span){rest.bytes + at, rest.size - at};
}

/* The size of the area at `at`, or 0 if there is none. Its length field omits `uncounted` bytes. */
static size_t area_size(span extended, size_t at, size_t uncounted) {
    if (at + AREA_HEADER > extended.size)
        return 0;
    size_t size = fpi_big_endian_16(extended.bytes + at + 2) + uncounted;
    return size < AREA_HEADER ? 0 : size;
}

static bool areas_tile(span extended, size_t uncounted) {
    size_t at = 0;
    for (size_t size; (size = area_size(extended, at, uncounted));)
        at += size;
    return at == extended.size;
}

/* Writers disagree on whether an area's length counts its header. */
static void read_areas(span extended, units unit, fpi_view *view) {
    size_t uncounted =
        !areas_tile(extended, 0) && areas_tile(extended, AREA_HEADER) ? AREA_HEADER : 0;
    for (size_t at = 0, size; (size = area_size(extended, at, uncounted)); at += size) {
        uint32_t type = fpi_big_endian_16(extended.bytes + at);
        span payload = {extended.bytes + at + AREA_HEADER,
                        FPI_MIN(size, extended.size - at) - AREA_HEADER};
        if (type == RIDGE_COUNT_AREA)
            read_ridge_counts(payload, view);
        else if (type == CORE_AREA)
            read_singular_points(read_singular_points(payload, 1, unit, view), 3, unit, view);
    }
    fpi_view_number_ridge_counts(view, false);
}

static fpi_status read_scale(fpi_source *source, const uint8_t *field, fpi_scale *scale,
                             fpi_error *error) {
    double dpi[2];
    for (size_t axis = 0; axis < 2; axis++) {
        uint32_t given = fpi_big_endian_16(field + 2 * axis);
        bool per_inch = given == 500 || given == 1000;
        dpi[axis] = per_inch ? given : fpi_dpi_of(given);
        if (per_inch && !source->options->numbers[FPI_OPTION_RESOLUTION])
            FPI_TRY(fpi_source_note_once(
                source, FPI_NOTE_DPI, "its resolution is read as dots per inch, not per centimetre",
                error));
    }
    return fpi_scale_of(source, dpi[0], dpi[1], scale, error);
}

static bool all_at_origin(const fpi_view *view) {
    for (uint32_t i = 0; i < view->minutia_count; i++)
        if (view->minutiae[i].x != 0 || view->minutiae[i].y != 0)
            return false;
    return view->minutia_count > 1;
}

static bool any_overturned(const fpi_view *view) {
    for (uint32_t i = 0; i < view->minutia_count; i++)
        if (view->minutiae[i].angle >= 360)
            return true;
    return false;
}

static fpi_status read_minutiae(fpi_source *source, const fpi_record_view *place, units unit,
                                fpi_view *view, fpi_error *error) {
    const uint8_t *bytes = source->stream->bytes + place->minutiae_at;
    size_t count = place->minutia_count, size = place->minutia_size;
    for (size_t i = 0; i < count; i++, bytes += size) {
        fpi_minutia minutia = fpi_minutia_at(bytes, unit.scale, unit.angle);
        minutia.quality = size > 5 ? fpi_quality_of(bytes[5]) : 0;
        view->minutiae[i] = minutia;
    }
    view->minutia_count = place->minutia_count;
    if (view->width == 0 && all_at_origin(view))
        return fpi_fail(error, FPI_ERROR_FORMAT,
                        "its minutiae are coincident at (0, 0), as when a converter had no image");
    if (unit.is_ansi && any_overturned(view))
        return fpi_source_note_once(
            source, FPI_NOTE_ANGLE,
            "it has angles above 179, which ANSI 378 forbids; they are read "
            "in its units of 2 degrees all the same",
            error);
    return FPI_OK;
}

fpi_status fpi_finger_view_append(fpi_source *source, fpi_edition edition,
                                  const fpi_record_view *place, fpi_prints *prints,
                                  fpi_error *error) {
    const uint8_t *record = source->stream->bytes;
    units unit = {.is_ansi = edition != FPI_ISO_2005 && edition != FPI_ISO_2011};
    unit.angle = unit.is_ansi ? 2 : 360.0F / 256;
    FPI_TRY(read_scale(source, record + place->resolution_at, &unit.scale, error));
    FPI_TRY(fpi_view_start(source, place->end - place->minutiae_end, error));
    fpi_view *view = source->view;
    view->finger = place->finger;
    view->impression = place->impression;
    view->width = (float)fpi_big_endian_16(record + place->size_at) * unit.scale.x;
    view->height = (float)fpi_big_endian_16(record + place->size_at + 2) * unit.scale.y;
    FPI_TRY(read_minutiae(source, place, unit, view, error));
    size_t extended = place->minutiae_end + FPI_EXTENDED_LENGTH;
    if (place->end > extended)
        read_areas((span){record + extended, place->end - extended}, unit, view);
    return fpi_view_append(view, prints, error);
}
