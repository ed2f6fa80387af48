#include "formats/foreign.h"

#include "formats/text/lines.h"

enum { SNIFFED = 256 };

#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1
#define IMAGE(kind)                                                                                \
    { FPI_FOREIGN_IMAGE, kind " image" }
#define WRAPPED(description)                                                                       \
    { FPI_FOREIGN_WRAPPED, description }

/* A question mark is any byte. Card data has no signature, so short ones would catch some. */
static const struct {
    const char *start;
    size_t length;
    fpi_foreign foreign;
} SIGNATURES[] = {
    {SIGNATURE("\211FPI"), {FPI_FOREIGN_OWN, "an index or another of this library's files"}},
    {SIGNATURE("FIR\0"), IMAGE("an ISO 19794-4")},
    {SIGNATURE("\xff\xa0\xff"), IMAGE("a WSQ")},
    {SIGNATURE("\x89PNG"), IMAGE("a PNG")},
    {SIGNATURE("\xff\xd8\xff"), IMAGE("a JPEG")},
    {SIGNATURE("\0\0\0\x0cjP"), IMAGE("a JPEG 2000")},
    {SIGNATURE("\xff\x4f\xff\x51"), IMAGE("a JPEG 2000")},
    {SIGNATURE("II*\0"), IMAGE("a TIFF")},
    {SIGNATURE("MM\0*"), IMAGE("a TIFF")},
    {SIGNATURE("BM????\0\0\0\0"), IMAGE("a BMP")},
    {SIGNATURE("GIF8"), IMAGE("a GIF")},
    {SIGNATURE("RIFF????WEBP"), IMAGE("a WebP")},
    {SIGNATURE("P5\n"), IMAGE("a PGM")},
    {SIGNATURE("\x1f\x8b\x08"), WRAPPED("gzip data, which must first be unpacked")},
    {SIGNATURE("PK\3\4"),
     WRAPPED("a ZIP archive or a workbook, which must first be unpacked or saved as CSV")},
    {SIGNATURE("<?xml"), WRAPPED("XML; ANSI/NIST-ITL is read only in its traditional encoding")},
    {SIGNATURE("FMR\0"), WRAPPED("a finger minutiae record")},
};

static bool starts_like(const uint8_t *bytes, size_t size, const char *start, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (i == size || (start[i] != '?' && bytes[i] != (uint8_t)start[i]))
            return false;
    return true;
}

/* Minutiae are written in digits, and Base64 has no spaces. */
static fpi_foreign kind_of_text(const uint8_t *bytes, size_t size) {
    if (!fpi_is_text(bytes, size))
        return (fpi_foreign){FPI_FOREIGN_DATA, "data of an unknown kind"};
    uint16_t digits = 0, spaces = 0; /* narrow, so that a vector counts many at once */
    for (size_t i = 0; i < size; i++) {
        digits += bytes[i] >= '0' && bytes[i] <= '9';
        spaces += bytes[i] <= ' ';
    }
    return (fpi_foreign){(size_t)digits * 4 < size && (size_t)spaces * 20 > size ? FPI_FOREIGN_PROSE
                                                                                 : FPI_FOREIGN_TEXT,
                         "text"};
}

fpi_foreign fpi_foreign_of(const fpi_stream *stream) {
    for (size_t i = 0; i < FPI_LENGTH(SIGNATURES); i++)
        if (starts_like(stream->bytes, stream->size, SIGNATURES[i].start, SIGNATURES[i].length))
            return SIGNATURES[i].foreign;
    if (memmem(stream->bytes, FPI_MIN(stream->size, (size_t)SNIFFED), SIGNATURE("FMR\0")))
        return (fpi_foreign)WRAPPED("other data before a record, such as a CBEFF or PIV header");
    return kind_of_text(stream->bytes, FPI_MIN(stream->size, (size_t)FPI_SNIFFED));
}

fpi_status fpi_refuse_foreign(fpi_stream *stream, const char *expected, fpi_error *error) {
    FPI_TRY(fpi_stream_fill(stream, FPI_SNIFFED, error));
    if (stream->size == 0)
        return fpi_fail(error, FPI_ERROR_FORMAT, "the input is empty");
    fpi_foreign found = fpi_foreign_of(stream);
    if (found.kind == FPI_FOREIGN_IMAGE && stream->offset == 0)
        return fpi_fail(error, FPI_ERROR_NO_MINUTIAE,
                        "it is %s, which holds no minutiae and needs an extractor",
                        found.description);
    return fpi_fail(error, FPI_ERROR_FORMAT, "expected %s but found %s%s", expected,
                    found.description,
                    found.kind >= FPI_FOREIGN_TEXT && stream->offset == 0
                        ? "; for card data, name the format: iso-card-compact or iso-card-normal"
                        : "");
}
