/* Tells an ISO record from its look-alikes, and finds where it and its views end. */
#include "formats/iso2005.h"

#include "core/error.h"
#include "formats/foreign.h"

#include <string.h>

enum {
    LENGTH_AT = 8,
    RESOLUTION_AT = 18,
    VIEW_COUNT_AT = 22,
    HEADER = 24,
    ANSI_HEADER = 26,
    EXTENDED_LENGTH = 2,
    LENGTH_SLIP = 2 /* writers, and the standard's own example, miscount by so many bytes */
};

static const char MAGIC[] = "FMR";

/*
 * ANSI 378-2004 has the same magic and version, then a 16-bit length or else 16 zero bits and a
 * 32-bit length. Read as ISO's 32 bits, that is either huge or shorter than a header.
 */
static bool is_iso(const uint8_t *bytes, size_t size) {
    size_t known = FPI_MIN(size, (size_t)LENGTH_AT);
    if (memcmp(bytes, "FMR\0 20", known) != 0 && memcmp(bytes,
                                                        "FMR\0"
                                                        "020",
                                                        known) != 0)
        return false;
    if (size < LENGTH_AT + sizeof(uint32_t))
        return true; /* as far as it goes */
    uint32_t length = fpi_big_endian_32(bytes + LENGTH_AT);
    return length >= HEADER && length >> 16 < ANSI_HEADER;
}

static fpi_status require(fpi_stream *stream, size_t size, const char *part, fpi_error *error) {
    FPI_TRY(fpi_stream_fill(stream, size, error));
    if (stream->size < size)
        return fpi_fail(error, FPI_ERROR_FORMAT,
                        "truncated: the input ends %zu bytes into the record, within its %s",
                        stream->size, part);
    return FPI_OK;
}

static float scale_of(uint32_t pixels_per_cm) {
    switch (pixels_per_cm) {
    case 0:   /* not recorded */
    case 196: /* 500 dpi is 196.85 */
    case 197:
    case 500: /* dpi, written by mistake */
        return 1;
    case 393:
    case 394:
    case 1000:
        return 0.5F;
    default:
        return 500 / (2.54F * (float)pixels_per_cm);
    }
}

static size_t minutiae_end(const uint8_t *record, size_t view) {
    return view + FPI_ISO_VIEW_HEADER +
           (size_t)record[view + FPI_ISO_VIEW_HEADER - 1] * FPI_ISO_MINUTIA;
}

/* Where the extended data ends whose length field is at `field`. */
static size_t extended_end(const uint8_t *record, size_t field) {
    return field + EXTENDED_LENGTH + fpi_big_endian_16(record + field);
}

/* Whether the input ends, or another record starts, at `place`. */
static fpi_status is_boundary(fpi_stream *stream, size_t place, bool *boundary, fpi_error *error) {
    FPI_TRY(fpi_stream_fill(stream, place + sizeof MAGIC, error));
    *boundary = place <= stream->size && memcmp(stream->bytes + place, MAGIC,
                                                FPI_MIN(stream->size - place, sizeof MAGIC)) == 0;
    return FPI_OK;
}

static bool is_zero(const fpi_stream *stream, size_t from, size_t to) {
    for (size_t i = from; i < to; i++)
        if (i >= stream->size || stream->bytes[i] != 0)
            return false;
    return true;
}

/*
 * The length field says `declared`, and the views' own counts say `counted`. What follows the
 * record decides between them. It may not end before `least`, where the last minutia does.
 */
static fpi_status settle_size(fpi_stream *stream, size_t declared, size_t counted, size_t least,
                              size_t *size, fpi_error *error) {
    size_t longer = FPI_MAX(declared, counted);
    bool slipped = declared >= least && longer - FPI_MIN(declared, counted) <= LENGTH_SLIP;
    bool boundary;
    *size = counted;
    FPI_TRY(is_boundary(stream, counted, &boundary, error));
    if (!boundary && (slipped || declared == least)) {
        *size = declared;
        FPI_TRY(is_boundary(stream, declared, &boundary, error));
    }
    if (boundary)
        return FPI_OK;
    *size = slipped ? longer : counted;
    FPI_TRY(require(stream, *size, "extended data", error));
    FPI_TRY(fpi_stream_fill(stream, longer + 1, error));
    if (is_zero(stream, *size, FPI_MAX(declared, *size + 1))) /* padding */
        return FPI_OK;
    return fpi_fail(error, FPI_ERROR_FORMAT,
                    "damaged: its length field says %zu bytes, but its views take %zu", declared,
                    counted);
}

static fpi_status measure(fpi_stream *stream, uint32_t views, size_t *size, fpi_error *error) {
    size_t declared = fpi_big_endian_32(stream->bytes + LENGTH_AT);
    size_t counted = HEADER, least = HEADER;
    for (uint32_t view = 1; view <= views; view++) {
        FPI_TRY(require(stream, counted + FPI_ISO_VIEW_HEADER, "views", error));
        least = minutiae_end(stream->bytes, counted);
        FPI_TRY(require(stream, least, "minutiae", error));
        FPI_TRY(fpi_stream_fill(stream, least + EXTENDED_LENGTH, error));
        counted = stream->size < least + EXTENDED_LENGTH ? least + EXTENDED_LENGTH
                                                         : extended_end(stream->bytes, least);
    }
    if (counted != declared)
        return settle_size(stream, declared, counted, least, size, error);
    *size = counted;
    return require(stream, counted, "extended data", error);
}

fpi_status fpi_iso_load_record(fpi_stream *stream, fpi_iso_record *record, fpi_error *error) {
    FPI_TRY(fpi_stream_fill(stream, HEADER, error));
    if (!is_iso(stream->bytes, stream->size))
        return fpi_refuse_foreign(stream, error);
    FPI_TRY(require(stream, HEADER, "header", error));
    *record = (fpi_iso_record){
        .next_view = HEADER,
        .views_left = stream->bytes[VIEW_COUNT_AT],
        .scale = {scale_of(fpi_big_endian_16(stream->bytes + RESOLUTION_AT)),
                  scale_of(fpi_big_endian_16(stream->bytes + RESOLUTION_AT + 2))},
    };
    return measure(stream, record->views_left, &record->size, error);
}

fpi_iso_view fpi_iso_next_view(const fpi_stream *stream, fpi_iso_record *record) {
    size_t start = record->next_view, field = minutiae_end(stream->bytes, start);
    size_t extended = FPI_MIN(field + EXTENDED_LENGTH, record->size);
    record->next_view = --record->views_left ? extended_end(stream->bytes, field) : record->size;
    return (fpi_iso_view){
        .header = stream->bytes + start,
        .extended = stream->bytes + extended,
        .extended_size = record->next_view - extended,
        .scale = record->scale,
    };
}
