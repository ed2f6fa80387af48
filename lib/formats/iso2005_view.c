/* Turns one finger view into a print. Extended data is a hint: what makes no sense is dropped. */
#include "formats/iso2005.h"

#include "core/error.h"

enum {
    COORDINATE_BITS = 0x3fff,
    CORE_HAS_ANGLE = 0x4000,
    CORE_PLACE = 4,
    AREA_HEADER = 4,
    RIDGE_COUNT_AREA = 1,
    CORE_AREA = 2
};

typedef struct extras {
    uint32_t minutia_count;
    fpi_iso_scale scale;
    size_t ridge_count_count, core_count;
    fpi_ridge_count *ridge_counts;
    fpi_core cores[FPI_MAX_CORES];
} extras;

static float coordinate(const uint8_t *bytes, float scale) {
    return (float)(fpi_big_endian_16(bytes) & COORDINATE_BITS) * scale;
}

static float degrees(uint8_t angle) {
    return (float)angle * (360.0F / 256);
}

static fpi_minutia decode_minutia(const uint8_t *bytes, fpi_iso_scale scale) {
    uint8_t type = bytes[0] >> 6, quality = bytes[5];
    return (fpi_minutia){
        .x = coordinate(bytes, scale.x),
        .y = coordinate(bytes + 2, scale.y),
        .angle = degrees(bytes[4]),
        .quality = quality <= 100 ? quality : 0,
        .type = type <= FPI_MINUTIA_BIFURCATION ? type : FPI_MINUTIA_UNKNOWN,
    };
}

static bool is_empty_sector(const uint8_t *triple) {
    return triple[1] == 0 && triple[2] == 0;
}

/* Minutiae are numbered from 1, unless the area names a minutia 0 and never the last one. */
static uint32_t first_number(const uint8_t *triples, size_t count, uint32_t minutia_count) {
    bool zero = false, last = false;
    for (const uint8_t *triple = triples; count--; triple += FPI_ISO_RIDGE_COUNT) {
        zero |= !is_empty_sector(triple) && (triple[0] == 0 || triple[1] == 0);
        last |= triple[0] == minutia_count || triple[1] == minutia_count;
    }
    return zero && !last ? 0 : 1;
}

static void read_ridge_counts(const uint8_t *payload, size_t size, extras *found) {
    const uint8_t *triple = payload + 1; /* after the method of counting */
    size_t count = (size - 1) / FPI_ISO_RIDGE_COUNT;
    uint32_t first = first_number(triple, count, found->minutia_count);
    for (; count--; triple += FPI_ISO_RIDGE_COUNT) {
        uint32_t from = triple[0] - first, to = triple[1] - first;
        if (!is_empty_sector(triple) && from != to && FPI_MAX(from, to) < found->minutia_count)
            found->ridge_counts[found->ridge_count_count++] =
                (fpi_ridge_count){(uint16_t)from, (uint16_t)to, triple[2]};
    }
}

static void read_cores(const uint8_t *payload, size_t size, extras *found) {
    size_t count = payload[0] & 0x0f, at = 1;
    for (found->core_count = 0; found->core_count < count && at + CORE_PLACE <= size;) {
        bool has_angle = fpi_big_endian_16(payload + at) & CORE_HAS_ANGLE;
        if (at + CORE_PLACE + has_angle > size)
            return;
        found->cores[found->core_count++] = (fpi_core){
            .x = coordinate(payload + at, found->scale.x),
            .y = coordinate(payload + at + 2, found->scale.y),
            .angle = has_angle ? degrees(payload[at + CORE_PLACE]) : 0,
            .has_angle = has_angle,
        };
        at += CORE_PLACE + has_angle;
    }
}

/* The size of the area at `at`, or 0 if there is none. Its length field omits `uncounted` bytes. */
static size_t area_size(const fpi_iso_view *view, size_t at, size_t uncounted) {
    if (at + AREA_HEADER > view->extended_size)
        return 0;
    size_t size = fpi_big_endian_16(view->extended + at + 2) + uncounted;
    return size < AREA_HEADER ? 0 : size;
}

static bool areas_tile(const fpi_iso_view *view, size_t uncounted) {
    size_t at = 0;
    for (size_t size; (size = area_size(view, at, uncounted));)
        at += size;
    return at == view->extended_size;
}

/* Writers disagree on whether an area's length counts its header. */
static void read_areas(const fpi_iso_view *view, extras *found) {
    size_t uncounted = !areas_tile(view, 0) && areas_tile(view, AREA_HEADER) ? AREA_HEADER : 0;
    for (size_t at = 0, size; (size = area_size(view, at, uncounted)); at += size) {
        uint32_t type = fpi_big_endian_16(view->extended + at);
        size_t payload_size = FPI_MIN(size, view->extended_size - at) - AREA_HEADER;
        if (payload_size && type == RIDGE_COUNT_AREA)
            read_ridge_counts(view->extended + at + AREA_HEADER, payload_size, found);
        else if (payload_size && type == CORE_AREA)
            read_cores(view->extended + at + AREA_HEADER, payload_size, found);
    }
}

fpi_status fpi_iso_append_view(const fpi_iso_view *view, fpi_iso_scratch *scratch,
                               fpi_prints *prints, fpi_error *error) {
    uint8_t finger = view->header[0], impression = view->header[1] & 0x0f, count = view->header[3];
    fpi_minutia minutiae[UINT8_MAX];
    for (size_t i = 0; i < count; i++)
        minutiae[i] =
            decode_minutia(view->header + FPI_ISO_VIEW_HEADER + i * FPI_ISO_MINUTIA, view->scale);
    size_t number = fpi_prints_count(prints);
    FPI_TRY(fpi_prints_append(prints, minutiae, count, error));
    FPI_TRY(fpi_prints_set(prints, number, FPI_ATTRIBUTE_FINGER, finger, error));
    FPI_TRY(fpi_prints_set(prints, number, FPI_ATTRIBUTE_IMPRESSION, impression, error));
    if (view->extended_size == 0)
        return FPI_OK;

    extras found = {
        .minutia_count = count, .scale = view->scale, .ridge_counts = scratch->ridge_counts};
    read_areas(view, &found);
    FPI_TRY(fpi_prints_set_cores(prints, found.cores, found.core_count, error));
    return fpi_prints_set_ridge_counts(prints, found.ridge_counts, found.ridge_count_count, error);
}
