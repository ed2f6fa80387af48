/* Tells the editions of a finger record apart, and finds where it and its views end. */
#include "formats/binary/binary.h"
#include "formats/binary/finger_record.h"

enum {
    VERSION_AT = 4,
    LENGTH_AT = 8,
    SHORTEST_HEADER = 15,
    MINUTIA = 6,
    LENGTH_SLIP = 2,   /* writers, and the standards' own examples, miscount by so many bytes */
    LENGTH_LAPSE = 32, /* others forget a header; a larger error is a lie */
    SHORTEST_2011_VIEW = 34
};

static const struct layout {
    const char *name, *title;
    uint8_t header, view_count_at, size_at;
} LAYOUTS[FPI_EDITIONS] = {
    [FPI_ISO_2005] = {"iso-2005", "ISO 19794-2:2005", 24, 22, 14},
    [FPI_ANSI_2004] = {"ansi-2004", "ANSI 378-2004", 26, 24, 16},
    [FPI_ANSI_2004_LONG] = {"ansi-2004", "ANSI 378-2004", 30, 28, 20},
    [FPI_ISO_2011] = {"iso-2011", "ISO 19794-2:2011", 15, 12, 0},
    [FPI_ANSI_2009] = {"ansi-2009", "ANSI 378-2009", 21, 19, 0},
    [FPI_ANSI_2007] = {"ansi-2009", "ANSI 378-2009", 20, 18, 0},
};

/* The editions that a record may be of, the likeliest first. */
typedef struct candidates {
    size_t count;
    fpi_edition editions[3];
} candidates;

static bool has_version(const uint8_t *bytes, const char *version) {
    return memcmp(bytes + VERSION_AT, version, strlen(version) + 1) == 0;
}

static bool looks_like_2011(const fpi_stream *stream) {
    if (stream->size < SHORTEST_HEADER + sizeof(uint32_t))
        return true;
    const uint8_t *bytes = stream->bytes;
    uint32_t first_view = fpi_big_endian_32(bytes + SHORTEST_HEADER);
    return fpi_big_endian_16(bytes + 12) && bytes[14] <= 1 && first_view >= SHORTEST_2011_VIEW &&
           first_view < fpi_big_endian_32(bytes + LENGTH_AT);
}

/*
 * ISO 2005 and ANSI 2004 share their version. ANSI has a 16-bit length, or else 16 zero bits and a
 * 32-bit one. Read as ISO's 32 bits, that is either huge or shorter than a header.
 */
static candidates candidates_by_content(const fpi_stream *stream) {
    const uint8_t *bytes = stream->bytes;
    uint32_t length = fpi_big_endian_32(bytes + LENGTH_AT);
    if (has_version(bytes, " 20") || has_version(bytes, "020"))
        return length >> 16 >= LAYOUTS[FPI_ANSI_2004].header
                   ? (candidates){2, {FPI_ANSI_2004, FPI_ISO_2005}}
               : length < LAYOUTS[FPI_ISO_2005].header
                   ? (candidates){2, {FPI_ANSI_2004_LONG, FPI_ISO_2005}}
                   : (candidates){2, {FPI_ISO_2005, FPI_ANSI_2004_LONG}};
    if (has_version(bytes, "030"))
        return looks_like_2011(stream)
                   ? (candidates){3, {FPI_ISO_2011, FPI_ANSI_2009, FPI_ANSI_2007}}
                   : (candidates){3, {FPI_ANSI_2009, FPI_ISO_2011, FPI_ANSI_2007}};
    return (candidates){has_version(bytes, "035"), {FPI_ANSI_2009}};
}

/* The editions that the caller named, if any, or else those that the content allows. */
static candidates candidates_of(const fpi_stream *stream, const fpi_options *options) {
    candidates named = {0};
    for (fpi_edition edition = 0; options->format[0] && edition < FPI_EDITIONS; edition++)
        if (fpi_format_is_named(options, LAYOUTS[edition].name))
            named.editions[named.count++] = edition;
    return named.count ? named : candidates_by_content(stream);
}

/* Moves `at` past a count and so many items. */
static fpi_status pass_list(fpi_stream *stream, size_t *at, size_t item_size, fpi_error *error) {
    FPI_TRY(fpi_require_bytes(stream, *at + 1, "views", error));
    *at += 1 + stream->bytes[*at] * item_size;
    return FPI_OK;
}

static fpi_status find_2011_view(fpi_stream *stream, size_t at, fpi_record_view *view,
                                 fpi_error *error) {
    at += 18;                                  /* length, date and device */
    FPI_TRY(pass_list(stream, &at, 5, error)); /* qualities */
    if (stream->bytes[14])
        FPI_TRY(pass_list(stream, &at, 3, error)); /* certifications */
    FPI_TRY(fpi_require_bytes(stream, at + 13, "views", error));
    const uint8_t *fields = stream->bytes + at;
    *view = (fpi_record_view){.finger = fields[0],
                              .resolution_at = at + 2,
                              .impression = fields[6],
                              .size_at = at + 7,
                              .minutia_size = fields[11] >> 4,
                              .minutiae_at = at + 13};
    if (view->minutia_size != MINUTIA && view->minutia_size != MINUTIA - 1)
        return fpi_fail(error, FPI_ERROR_FORMAT, "damaged: its minutiae take %d bytes, not 5 or 6",
                        view->minutia_size);
    return FPI_OK;
}

static fpi_status find_older_view(fpi_stream *stream, fpi_edition edition, size_t at,
                                  fpi_record_view *view, fpi_error *error) {
    size_t shared_size_at = LAYOUTS[edition].size_at, header = shared_size_at ? 4 : 17;
    FPI_TRY(fpi_require_bytes(stream, at + header, "views", error));
    const uint8_t *fields = stream->bytes + at;
    *view = (fpi_record_view){.finger = fields[0],
                              .impression = shared_size_at ? fields[1] & 0x0f : fields[2],
                              .size_at = shared_size_at ? shared_size_at : at + 8,
                              .minutia_size = MINUTIA,
                              .minutiae_at = at + header};
    view->resolution_at = view->size_at + 4;
    return FPI_OK;
}

/* Its minutiae are in the window afterwards. The end that it claims may not be. */
static fpi_status find_view(fpi_stream *stream, fpi_edition edition, size_t at,
                            fpi_record_view *view, fpi_error *error) {
    FPI_TRY(edition == FPI_ISO_2011 ? find_2011_view(stream, at, view, error)
                                    : find_older_view(stream, edition, at, view, error));
    view->minutia_count = stream->bytes[view->minutiae_at - 1];
    view->minutiae_end = view->minutiae_at + (size_t)view->minutia_count * view->minutia_size;
    FPI_TRY(fpi_require_bytes(stream, view->minutiae_end, "minutiae", error));
    view->end = view->minutiae_end + FPI_EXTENDED_LENGTH;
    FPI_TRY(fpi_stream_fill(stream, view->end, error));
    if (stream->size >= view->end)
        view->end += fpi_big_endian_16(stream->bytes + view->minutiae_end);
    return FPI_OK;
}

static fpi_status read_header(fpi_stream *stream, fpi_edition edition, fpi_finger_record *record,
                              fpi_error *error) {
    const struct layout *layout = &LAYOUTS[edition];
    record->edition = edition;
    record->declared = record->view_count = record->views_found = 0;
    record->counted = layout->header;
    FPI_TRY(fpi_require_bytes(stream, layout->header, "header", error));
    const uint8_t *length = stream->bytes + LENGTH_AT,
                  *count = stream->bytes + layout->view_count_at;
    record->declared = edition == FPI_ANSI_2004        ? fpi_big_endian_16(length)
                       : edition == FPI_ANSI_2004_LONG ? fpi_big_endian_32(length + 2)
                                                       : fpi_big_endian_32(length);
    record->view_count = edition == FPI_ISO_2011 ? fpi_big_endian_16(count) : *count;
    return FPI_OK;
}

static fpi_status find_next_view(fpi_stream *stream, fpi_finger_record *record, fpi_error *error) {
    if (record->views_found == FPI_MOST_RECORD_VIEWS)
        return fpi_fail(error, FPI_ERROR_LIMIT, "%u views in one record: the limit is %d",
                        record->view_count, FPI_MOST_RECORD_VIEWS);
    fpi_record_view *view = &record->views[record->views_found];
    FPI_TRY(find_view(stream, record->edition, record->counted, view, error));
    record->counted = view->end;
    record->views_found++;
    return FPI_OK;
}

static fpi_status walk(fpi_stream *stream, fpi_edition edition, fpi_finger_record *record,
                       fpi_error *error) {
    FPI_TRY(read_header(stream, edition, record, error));
    while (record->views_found < record->view_count)
        FPI_TRY(find_next_view(stream, record, error));
    return FPI_OK;
}

/* Whether the input ends, or another record starts, at `place`. */
static fpi_status is_boundary(fpi_stream *stream, size_t place, bool *boundary, fpi_error *error) {
    FPI_TRY(fpi_stream_fill(stream, place + sizeof "FMR", error));
    *boundary = place <= stream->size && memcmp(stream->bytes + place, "FMR",
                                                FPI_MIN(stream->size - place, sizeof "FMR")) == 0;
    return FPI_OK;
}

static bool is_padded(const fpi_stream *stream, size_t from, size_t to) {
    for (size_t i = from; i < to; i++)
        if (i >= stream->size || !fpi_is_padding(stream->bytes[i]))
            return false;
    return true;
}

static size_t distance(size_t a, size_t b) {
    return a > b ? a - b : b - a;
}

static fpi_status lengths_disagree(const fpi_finger_record *record, fpi_error *error) {
    return fpi_fail(error, FPI_ERROR_FORMAT,
                    "damaged: as %s, its length field says %zu bytes, but its views take %zu",
                    LAYOUTS[record->edition].title, record->declared, record->counted);
}

/* Where the length field and the views disagree, what follows the record decides between them. */
static fpi_status settle_size(fpi_stream *stream, fpi_finger_record *record, fpi_error *error) {
    size_t declared = record->declared, counted = record->counted;
    size_t least =
        record->view_count ? record->views[record->view_count - 1].minutiae_end : counted;
    bool slipped = declared >= least && distance(declared, counted) <= LENGTH_SLIP;
    bool boundary = false;
    record->size = counted;
    if (distance(declared, counted) <= LENGTH_LAPSE)
        FPI_TRY(is_boundary(stream, counted, &boundary, error));
    if (!boundary && (slipped || declared == least)) {
        record->size = declared;
        FPI_TRY(is_boundary(stream, declared, &boundary, error));
    }
    if (boundary)
        return FPI_OK;
    record->size = slipped ? FPI_MAX(declared, counted) : counted;
    FPI_TRY(fpi_require_bytes(stream, record->size, "extended data", error));
    size_t padded = FPI_MAX(declared, record->size + 1);
    if (declared < least || padded - counted > UINT16_MAX)
        return lengths_disagree(record, error);
    FPI_TRY(fpi_stream_fill(stream, padded, error));
    return is_padded(stream, record->size, padded) ? FPI_OK : lengths_disagree(record, error);
}

static fpi_status load_as(fpi_stream *stream, fpi_edition edition, fpi_finger_record *record,
                          fpi_error *error) {
    FPI_TRY(walk(stream, edition, record, error));
    record->size = record->counted;
    FPI_TRY(record->counted == record->declared
                ? fpi_require_bytes(stream, record->size, "extended data", error)
                : settle_size(stream, record, error));
    if (record->view_count)
        record->views[record->view_count - 1].end = record->size;
    return FPI_OK;
}

/* The first candidate has failed. Its error stands, unless another one explains more. */
static fpi_status load_as_another(fpi_stream *stream, candidates others, fpi_finger_record *record,
                                  fpi_error *error) {
    for (size_t i = 1; i < others.count; i++) {
        fpi_error other;
        fpi_status status = load_as(stream, others.editions[i], record, &other);
        if (status == FPI_OK && record->view_count)
            return FPI_OK;
        bool boundary = false;
        if (fpi_is_bad_input(status) && record->views_found &&
            record->views_found == record->view_count)
            FPI_TRY(is_boundary(stream, record->counted, &boundary, error));
        if (boundary || (status != FPI_OK && !fpi_is_bad_input(status))) {
            *error = other;
            break;
        }
    }
    return error->status;
}

/* A record that was cut short may add up, by taking in the start of the next one. */
static fpi_status check_whole(fpi_stream *stream, size_t size, fpi_error *error) {
    size_t seen = FPI_MIN(stream->size, size + sizeof "FMR");
    if (seen == size + sizeof "FMR" && memcmp(stream->bytes + size, "FMR", sizeof "FMR") == 0)
        return FPI_OK;
    const uint8_t *inner = memmem(stream->bytes + 1, seen - 1, "FMR", sizeof "FMR");
    if (!inner)
        return FPI_OK;
    size_t place = (size_t)(inner - stream->bytes);
    bool boundary;
    FPI_TRY(is_boundary(stream, size, &boundary, error));
    if (boundary)
        return FPI_OK; /* it is a vendor's data */
    return fpi_fail(error, FPI_ERROR_FORMAT, "truncated: another record starts %zu bytes into it",
                    place);
}

fpi_status fpi_finger_record_load(fpi_source *source, fpi_finger_record *record, fpi_error *error) {
    fpi_stream *stream = source->stream;
    FPI_TRY(fpi_stream_fill(stream, SHORTEST_HEADER + sizeof(uint32_t), error));
    FPI_TRY(fpi_require_bytes(stream, SHORTEST_HEADER, "header", error));
    candidates possible = candidates_of(stream, source->options);
    if (possible.count == 0)
        return fpi_fail(error, FPI_ERROR_FORMAT, "it is a minutiae record of an unknown version");
    fpi_status status = load_as(stream, possible.editions[0], record, error);
    FPI_TRY(fpi_is_bad_input(status) ? load_as_another(stream, possible, record, error) : status);
    FPI_TRY(check_whole(stream, record->size, error));
    if (record->declared == record->counted)
        return FPI_OK;
    return fpi_source_note_once(source, FPI_NOTE_LENGTH,
                                "its lengths disagree slightly; all its minutiae were read", error);
}

/* Whether no minutia uses a reserved value, as most would if they were other data. */
static bool has_clean_minutiae(const fpi_stream *stream, const fpi_finger_record *record) {
    for (const fpi_record_view *view = record->views; view < record->views + record->views_found;
         view++)
        for (size_t at = view->minutiae_at; at < view->minutiae_end; at += view->minutia_size)
            if (stream->bytes[at] >> 6 == 3 || stream->bytes[at + 2] >> 6 != 0)
                return false;
    return true;
}

/* How many views fill the record, whatever its header claims; 0 if no number does. */
static uint32_t views_that_fill(fpi_stream *alone, fpi_edition edition, fpi_finger_record *record) {
    fpi_status status = read_header(alone, edition, record, NULL);
    while (status == FPI_OK && !is_padded(alone, record->counted, alone->size))
        status = find_next_view(alone, record, NULL);
    if (status != FPI_OK || record->counted > alone->size)
        return 0;
    /* One of the length and the count of views may be wrong, if all else is right. */
    return distance(record->counted, record->declared) <= LENGTH_SLIP ||
                   (record->views_found == record->view_count && has_clean_minutiae(alone, record))
               ? record->views_found
               : 0;
}

/* Whether the header's count can be believed, and no other record can hide in `alone`. */
static bool header_holds(const fpi_stream *alone, const fpi_finger_record *record) {
    enum { SHORTEST_VIEW = 6, FINEST_RESOLUTION = 1000 };
    const struct layout *layout = &LAYOUTS[record->edition];
    if (alone->size < layout->header)
        return true;
    for (size_t axis = 0; layout->size_at && axis < 2; axis++)
        if (fpi_big_endian_16(alone->bytes + layout->size_at + 4 + 2 * axis) > FINEST_RESOLUTION)
            return false;
    return alone->bytes[layout->header - 1] <= (record->edition == FPI_ISO_2011) && /* reserved */
           record->view_count <= FPI_MOST_RECORD_VIEWS &&
           layout->header + record->view_count * SHORTEST_VIEW <= record->declared &&
           is_padded(alone, record->declared + LENGTH_SLIP, alone->size);
}

uint32_t fpi_finger_record_count_lost(const fpi_source *source, size_t size,
                                      fpi_finger_record *scratch) {
    if (size < SHORTEST_HEADER)
        return fpi_stream_starts_with(source->stream, "FMR", sizeof "FMR");
    fpi_stream alone;
    fpi_stream_open_buffer(&alone, source->host, source->stream->bytes, size);
    candidates possible = candidates_of(&alone, source->options);
    for (fpi_edition i = 0; i < (possible.count ? possible.count : FPI_EDITIONS); i++) {
        uint32_t count =
            views_that_fill(&alone, possible.count ? possible.editions[i] : i, scratch);
        if (count)
            return count;
    }
    /* Its views are damaged or cut short. */
    if (possible.count == 0)
        return 0;
    (void)read_header(&alone, possible.editions[0], scratch, NULL);
    return header_holds(&alone, scratch) ? FPI_MAX(scratch->view_count, 1) : 0;
}
