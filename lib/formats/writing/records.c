#include "formats/writing/records.h"

#include "core/error.h"

#include <math.h>

enum {
    PIXELS_PER_CM = 197,
    UNKNOWN_VENDOR = 0x0103,
    LARGEST_COORDINATE = 0x3fff,
    HAS_ANGLES = 0x40,
    AREA_HEADER = 4,
    RIDGE_COUNT_AREA = 1,
    CORE_AREA = 2,
    MOST_CORE_BYTES = AREA_HEADER + 2 + FPI_MAX_CORES * (5 + 7),
    MOST_RIDGE_COUNTS = (UINT16_MAX - MOST_CORE_BYTES - AREA_HEADER - 1) / 3,
    MOST_VIEWS_OF_FINGER = 16,
    /* From 0x1a0000 bytes on, an ISO record's length would read as that of an ANSI one. */
    FULL_RECORD = 1 << 20
};

#define USE_TSV "; tsv can"

typedef struct view {
    bool ansi;
    bool mirrored; /* and is written as the finger itself would be */
    uint32_t finger, impression;
    const fpi_minutia *minutiae;
    const fpi_ridge_count *ridge_counts;
    size_t minutia_count, ridge_count_count;
    fpi_delta points[2][FPI_MAX_CORES]; /* the cores, which use one angle, and the deltas */
    size_t point_counts[2];
    long least[2], most[2]; /* x and y; the least are at most 0 */
} view;

static uint8_t *put(uint8_t *at, size_t value, size_t bytes) {
    while (bytes--)
        *at++ = (uint8_t)(value >> 8 * bytes);
    return at;
}

static long pixel_x(const view *print, float x) {
    return print->mirrored ? -lroundf(x) : lroundf(x);
}

/* A print that reaches past the left or the top edge is shifted back, whole. */
static uint8_t *put_place(uint8_t *at, const view *print, float x, float y, size_t flags) {
    at = put(at, flags << 8 | (size_t)(pixel_x(print, x) - print->least[0]), 2);
    return put(at, (size_t)(lroundf(y) - print->least[1]), 2);
}

static uint8_t *put_angle(uint8_t *at, const view *print, float degrees) {
    long units = print->ansi ? 180 : 256;
    double turned = print->mirrored ? 540.0 - degrees : degrees;
    return put(at, (size_t)(lround(turned * (double)units / 360) % units), 1);
}

static void include(view *print, float x, float y) {
    long place[2] = {pixel_x(print, x), lroundf(y)};
    for (size_t axis = 0; axis < 2; axis++) {
        print->least[axis] = FPI_MIN(print->least[axis], place[axis]);
        print->most[axis] = FPI_MAX(print->most[axis], place[axis]);
    }
}

static void gather(const fpi_prints *prints, size_t number, view *print) {
    print->mirrored = fpi_prints_get(prints, number, FPI_ATTRIBUTE_MIRRORING) == FPI_MIRRORED_YES;
    print->minutiae = fpi_prints_minutiae(prints, number, &print->minutia_count);
    print->ridge_counts = fpi_prints_ridge_counts(prints, number, &print->ridge_count_count);
    const fpi_core *cores = fpi_prints_cores(prints, number, &print->point_counts[0]);
    const fpi_delta *deltas = fpi_prints_deltas(prints, number, &print->point_counts[1]);
    for (size_t i = 0; i < print->minutia_count; i++)
        include(print, print->minutiae[i].x, print->minutiae[i].y);
    for (size_t kind = 0; kind < 2; kind++)
        for (size_t i = 0; i < print->point_counts[kind]; i++) {
            fpi_delta *point = &print->points[kind][i];
            *point =
                kind ? deltas[i]
                     : (fpi_delta){cores[i].x, cores[i].y, {cores[i].angle}, cores[i].has_angle};
            include(print, point->x, point->y);
        }
}

/* Later standards have more codes. Some say the same as one of these; the rest are refused. */
static fpi_status choose_codes(const fpi_prints *prints, size_t number, view *print,
                               fpi_error *error) {
    uint32_t finger = (uint32_t)fpi_prints_get(prints, number, FPI_ATTRIBUTE_FINGER);
    uint32_t impression = (uint32_t)fpi_prints_get(prints, number, FPI_ATTRIBUTE_IMPRESSION);
    print->finger = finger == 11 ? 1 : finger == 12 ? 6 : finger == 18 ? 0 : finger;
    print->impression = impression >= 20 && impression <= 27   ? impression % 2
                        : impression == 28 || impression == 29 ? FPI_IMPRESSION_LIVE_PLAIN
                                                               : impression;
    if (print->finger > 10)
        return fpi_fail(error, FPI_ERROR_LIMIT,
                        "this format cannot hold finger position %u" USE_TSV, finger);
    if (print->impression > 15)
        return fpi_fail(error, FPI_ERROR_LIMIT,
                        "this format cannot hold impression type %u" USE_TSV, impression);
    if (fpi_prints_get(prints, number, FPI_ATTRIBUTE_MIRRORING) == FPI_MIRRORED_POSSIBLY)
        return fpi_fail(error, FPI_ERROR_LIMIT,
                        "this format cannot say that a print may be mirrored" USE_TSV);
    return FPI_OK;
}

static fpi_status check_limits(const view *print, fpi_error *error) {
    if (print->minutia_count > UINT8_MAX)
        return fpi_fail(error, FPI_ERROR_LIMIT,
                        "this format cannot hold %zu minutiae, only %d" USE_TSV,
                        print->minutia_count, UINT8_MAX);
    if (FPI_MAX(print->most[0] - print->least[0], print->most[1] - print->least[1]) >
        LARGEST_COORDINATE)
        return fpi_fail(error, FPI_ERROR_LIMIT,
                        "this format cannot hold a print more than %d pixels across" USE_TSV,
                        LARGEST_COORDINATE);
    if (print->ridge_count_count > MOST_RIDGE_COUNTS)
        return fpi_fail(error, FPI_ERROR_LIMIT,
                        "this format cannot hold %zu ridge counts, only %d" USE_TSV,
                        print->ridge_count_count, MOST_RIDGE_COUNTS);
    for (size_t i = 0; i < print->ridge_count_count; i++)
        if (print->ridge_counts[i].count > UINT8_MAX)
            return fpi_fail(error, FPI_ERROR_LIMIT,
                            "this format cannot hold a count of %d ridges, only %d" USE_TSV,
                            print->ridge_counts[i].count, UINT8_MAX);
    return FPI_OK;
}

/* ISO flags the angles of each point, and ANSI those of all. */
static uint8_t *put_points(uint8_t *at, const view *print, size_t kind) {
    const fpi_delta *points = print->points[kind];
    size_t count = print->point_counts[kind];
    bool all = count > 0;
    for (size_t i = 0; i < count; i++)
        all &= points[i].has_angles != 0;
    at = put(at, count | (print->ansi && all ? HAS_ANGLES : 0), 1);
    for (size_t i = 0; i < count; i++) {
        bool angled = print->ansi ? all : points[i].has_angles;
        at =
            put_place(at, print, points[i].x, points[i].y, angled && !print->ansi ? HAS_ANGLES : 0);
        for (size_t k = 0; angled && k < (kind ? 3 : 1); k++)
            at = put_angle(at, print, points[i].angles[k]);
    }
    return at;
}

/* An area's length counts its header. */
static void close_area(uint8_t *area, size_t type, const uint8_t *end) {
    put(put(area, type, 2), (size_t)(end - area), 2);
}

static uint8_t *put_extended_data(uint8_t *start, const view *print) {
    uint8_t *at = start + 2;
    if (print->ridge_count_count) {
        uint8_t *area = at;
        at = put(at + AREA_HEADER, 0, 1); /* no particular method */
        for (size_t i = 0; i < print->ridge_count_count; i++) {
            at = put(at, print->ridge_counts[i].from + 1U, 1);
            at = put(at, print->ridge_counts[i].to + 1U, 1);
            at = put(at, print->ridge_counts[i].count, 1);
        }
        close_area(area, RIDGE_COUNT_AREA, at);
    }
    if (print->point_counts[0] || print->point_counts[1]) {
        uint8_t *area = at;
        at = put_points(put_points(at + AREA_HEADER, print, 0), print, 1);
        close_area(area, CORE_AREA, at);
    }
    put(start, (size_t)(at - start) - 2, 2);
    return at;
}

static uint8_t *put_view(uint8_t *at, const view *print, size_t view_number) {
    at = put(at, print->finger, 1);
    at = put(at, view_number << 4 | print->impression, 1);
    at = put(at, 0, 1); /* the quality of the whole is not known */
    at = put(at, print->minutia_count, 1);
    for (size_t i = 0; i < print->minutia_count; i++) {
        const fpi_minutia *minutia = &print->minutiae[i];
        at = put_place(at, print, minutia->x, minutia->y, (size_t)minutia->type << 6);
        at = put(put_angle(at, print, minutia->angle), minutia->quality, 1);
    }
    return put_extended_data(at, print);
}

/* The image's size, or more if the print needs it. */
static uint32_t extent(const view *print, size_t axis, uint64_t stated, uint32_t so_far) {
    uint64_t size = FPI_MAX(stated, (uint64_t)(print->most[axis] - print->least[axis]) + 1);
    return (uint32_t)FPI_CLAMP(size, so_far, UINT16_MAX);
}

fpi_status fpi_write_view(fpi_encoder *encoder, const fpi_prints *prints, size_t number,
                          fpi_error *error) {
    view print = {.ansi = encoder->format == FPI_WRITE_ANSI};
    gather(prints, number, &print);
    FPI_TRY(choose_codes(prints, number, &print, error));
    FPI_TRY(check_limits(&print, error));
    fpi_open_record *record = &encoder->record;
    fpi_buffer *held = &encoder->held;
    if (record->views_of[print.finger] == MOST_VIEWS_OF_FINGER || held->size >= FULL_RECORD)
        FPI_TRY(fpi_write_record(encoder, error));
    size_t room = 6 + 6 * print.minutia_count + AREA_HEADER + 1 + 3 * print.ridge_count_count +
                  MOST_CORE_BYTES;
    FPI_TRY(fpi_buffer_reserve(encoder->host, held, held->size + room, error));
    uint8_t *start = held->data;
    held->size =
        (size_t)(put_view(start + held->size, &print, record->views_of[print.finger]++) - start);
    record->views++;
    record->width =
        extent(&print, 0, fpi_prints_get(prints, number, FPI_ATTRIBUTE_WIDTH), record->width);
    record->height =
        extent(&print, 1, fpi_prints_get(prints, number, FPI_ATTRIBUTE_HEIGHT), record->height);
    return FPI_OK;
}

fpi_status fpi_write_record(fpi_encoder *encoder, fpi_error *error) {
    const fpi_open_record *record = &encoder->record;
    if (record->views == 0)
        return FPI_OK;
    uint8_t header[30] = "FMR\0 20", *at = header + 8;
    size_t size = encoder->held.size;
    if (encoder->format == FPI_WRITE_ISO) {
        at = put(at, 24 + size, 4);
    } else {
        at = 26 + size <= UINT16_MAX ? put(at, 26 + size, 2) : put(at, 30 + size, 6);
        at = put(put(at, UNKNOWN_VENDOR, 2), 0, 2);
    }
    at = put(at, 0, 2); /* the sensor */
    at = put(put(at, record->width, 2), record->height, 2);
    at = put(put(at, PIXELS_PER_CM, 2), PIXELS_PER_CM, 2);
    at = put(put(at, record->views, 1), 0, 1);
    FPI_TRY(fpi_buffer_append(encoder->host, &encoder->out, header, (size_t)(at - header), error));
    FPI_TRY(fpi_buffer_append(encoder->host, &encoder->out, encoder->held.data, size, error));
    encoder->record = (fpi_open_record){0};
    encoder->held.size = 0;
    return FPI_OK;
}
