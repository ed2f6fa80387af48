/* Names the files that people give by mistake. */
#include "formats/foreign.h"

#include "core/error.h"

#include <string.h>

enum { SNIFFED = 256 };

#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1
#define IMAGE(kind) kind " image, from which minutiae must first be extracted"

static const char ANSI_378[] = "an ANSI INCITS 378 record";

static const struct {
    const char *start;
    size_t length;
    const char *kind;
} SIGNATURES[] = {
    {SIGNATURE("FMR\0 20\0"), ANSI_378},
    {SIGNATURE("FMR\0"
               "020\0"),
     ANSI_378},
    {SIGNATURE("FMR\0"
               "035\0"),
     ANSI_378},
    {SIGNATURE("FMR\0"
               "030\0"),
     "an ISO 19794-2:2011 or ANSI INCITS 378-2009 record"},
    {SIGNATURE("FMR\0"), "a minutiae record of an unknown version"},
    {SIGNATURE("1.1:"), "an ANSI/NIST-ITL transaction"},
    {SIGNATURE("1.01:"), "an ANSI/NIST-ITL transaction"},
    {SIGNATURE("1.001:"), "an ANSI/NIST-ITL transaction"},
    {SIGNATURE("Rk1SA"), "a record in Base64, which must first be decoded"},
    {SIGNATURE("\211FPI"), "an index or a centroids file"},
    {SIGNATURE("FIR\0"), IMAGE("an ISO 19794-4")},
    {SIGNATURE("\xff\xa0"), IMAGE("a WSQ")},
    {SIGNATURE("\x89PNG"), IMAGE("a PNG")},
    {SIGNATURE("\xff\xd8\xff"), IMAGE("a JPEG")},
    {SIGNATURE("\0\0\0\x0cjP"), IMAGE("a JPEG 2000")},
    {SIGNATURE("II*\0"), IMAGE("a TIFF")},
    {SIGNATURE("MM\0*"), IMAGE("a TIFF")},
    {SIGNATURE("BM"), IMAGE("a BMP")},
    {SIGNATURE("P5"), IMAGE("a PGM")},
    {SIGNATURE("\x1f\x8b"), "gzip data, which must first be unpacked"},
    {SIGNATURE("PK\3\4"), "a ZIP archive, which must first be unpacked"},
};

static bool is_text(const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (bytes[i] < ' ' && bytes[i] != '\t' && bytes[i] != '\n' && bytes[i] != '\r')
            return false;
    return true;
}

static const char *kind_of(const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < FPI_LENGTH(SIGNATURES); i++)
        if (size >= SIGNATURES[i].length &&
            memcmp(bytes, SIGNATURES[i].start, SIGNATURES[i].length) == 0)
            return SIGNATURES[i].kind;
    if (memmem(bytes, size, SIGNATURE("FMR\0")))
        return "other data before a record, such as a CBEFF or PIV header";
    return is_text(bytes, size) ? "text" : "data of an unknown kind";
}

fpi_status fpi_refuse_foreign(fpi_stream *stream, fpi_error *error) {
    FPI_TRY(fpi_stream_fill(stream, SNIFFED, error));
    return fpi_fail(error, FPI_ERROR_FORMAT, "expected ISO 19794-2:2005 but found %s",
                    kind_of(stream->bytes, FPI_MIN(stream->size, (size_t)SNIFFED)));
}
