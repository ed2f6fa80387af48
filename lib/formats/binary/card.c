/* ISO 19794-2 card formats: a bare list of minutiae, or lists in BER-TLV templates. */
#include "formats/binary/binary.h"
#include "formats/binary/view.h"

enum {
    COMPACT = 3,
    NORMAL = 5,
    TEMPLATE_TAG = 0x7f2e,
    STANDARD_DATA_TAG = 0x81,
    MINUTIAE_TAG = 0x90,
    LONGEST_HEADER = 5,
    FEWEST_SORTED = 10 /* chance sorts fewer too often */
};

/* A BER-TLV object. Places count from the start of the window; `value` is 0 if there is none. */
typedef struct object {
    uint32_t tag;
    size_t value, end;
} object;

static bool is_compact(const fpi_options *options) {
    return fpi_format_is_named(options, "iso-card-compact");
}

static object object_at(const uint8_t *bytes, size_t at, size_t end) {
    size_t length_at = at + (at < end && (bytes[at] & 0x1f) == 0x1f ? 2 : 1);
    if (length_at >= end)
        return (object){0};
    size_t more = bytes[length_at] < 0x80 ? 0 : bytes[length_at] - 0x80,
           value = length_at + 1 + more;
    if (more > 2 || value > end)
        return (object){0};
    size_t length = more == 2 ? fpi_big_endian_16(bytes + value - 2) : bytes[value - 1];
    return (object){length_at > at + 1 ? fpi_big_endian_16(bytes + at) : bytes[at], value,
                    value + length};
}

static bool holds_minutiae(object found) {
    return found.tag == STANDARD_DATA_TAG || found.tag == MINUTIAE_TAG;
}

/* A list sorted on one coordinate may store it modulo 256. Returns where it falls, or `count`. */
static size_t wrap_of(const uint8_t *coordinates, size_t count) {
    size_t wrap = count;
    for (size_t i = 1; i < count; i++) {
        int fall = coordinates[(i - 1) * COMPACT] - coordinates[i * COMPACT];
        if (fall > 0 && (wrap < count || fall < 128))
            return count;
        wrap = fall > 0 ? i : wrap;
    }
    return count < FEWEST_SORTED ? count : wrap;
}

static fpi_status read_compact(fpi_source *source, const uint8_t *list, fpi_view *view,
                               fpi_error *error) {
    size_t count = view->minutia_count;
    size_t x_wrap = wrap_of(list, count), y_wrap = wrap_of(list + 1, count);
    for (size_t i = 0; i < count; i++, list += COMPACT)
        view->minutiae[i] =
            (fpi_minutia){.x = (float)(list[0] + (i < x_wrap ? 0 : 256)) * 10 * FPI_HUNDREDTH_MM,
                          .y = (float)(list[1] + (i < y_wrap ? 0 : 256)) * 10 * FPI_HUNDREDTH_MM,
                          .angle = (float)(list[2] & 0x3f) * (360.0F / 64),
                          .type = fpi_type_of(list[2] >> 6)};
    if (x_wrap == count && y_wrap == count)
        return FPI_OK;
    return fpi_source_note_once(source, FPI_NOTE_WRAPPED_COORDINATE,
                                "its sorted coordinate is read as going on past 25.5 mm", error);
}

/* Cards fill the unused places of a fixed list with zeros or with ones. */
static bool is_unused(const uint8_t *minutia, size_t size) {
    return (minutia[0] == 0 || minutia[0] == 0xff) && memcmp(minutia, minutia + 1, size - 1) == 0;
}

static fpi_status append_list(fpi_source *source, object list, fpi_prints *views,
                              fpi_error *error) {
    const uint8_t *bytes = source->stream->bytes + list.value;
    size_t each = is_compact(source->options) ? COMPACT : NORMAL, size = list.end - list.value;
    size_t count = size / each;
    if (count > FPI_MAX_MINUTIAE)
        return fpi_fail(error, FPI_ERROR_LIMIT, "too many minutiae for one print: the limit is %d",
                        FPI_MAX_MINUTIAE);
    if (size % each)
        return fpi_fail(error, FPI_ERROR_FORMAT,
                        "%zu bytes are no whole number of %s minutiae, which take %zu each", size,
                        source->options->format, each);
    while (count && is_unused(bytes + (count - 1) * each, each))
        count--;
    FPI_TRY(fpi_view_start(source, 0, error));
    fpi_view *view = source->view;
    view->minutia_count = (uint32_t)count;
    if (each == COMPACT)
        FPI_TRY(read_compact(source, bytes, view, error));
    for (size_t i = 0; each == NORMAL && i < count; i++)
        view->minutiae[i] = fpi_minutia_at(
            bytes + i * NORMAL, (fpi_scale){FPI_HUNDREDTH_MM, FPI_HUNDREDTH_MM}, 360.0F / 256);
    return fpi_view_append(view, views, error);
}

static fpi_status append_template(fpi_source *source, object outer, fpi_prints *views,
                                  fpi_error *error) {
    object list = {0};
    for (object inner = {.end = outer.value}; inner.end < outer.end;) {
        inner = object_at(source->stream->bytes, inner.end, outer.end);
        if (!inner.value || inner.end > outer.end || (list.value && holds_minutiae(inner)))
            return fpi_fail(error, FPI_ERROR_FORMAT,
                            "damaged: its objects do not fill template 7F2E");
        list = holds_minutiae(inner) ? inner : list;
    }
    if (!list.value)
        return fpi_fail(error, FPI_ERROR_FORMAT,
                        "template 7F2E has no minutiae under tag 81 or 90");
    return append_list(source, list, views, error);
}

static fpi_status read_template(fpi_source *source, fpi_prints *views, fpi_error *error) {
    fpi_stream *stream = source->stream;
    FPI_TRY(fpi_stream_fill(stream, LONGEST_HEADER, error));
    object outer = object_at(stream->bytes, 0, stream->size);
    if (outer.tag != TEMPLATE_TAG)
        return fpi_fail(error, FPI_ERROR_FORMAT, "expected another template with tag 7F2E");
    FPI_TRY(fpi_stream_fill(stream, outer.end + 2, error));
    if (stream->size < outer.end) {
        source->ended = true;
        source->gaps = !memmem(stream->bytes + 2, stream->size - 2, "\x7f\x2e", 2);
        return fpi_require_bytes(stream, outer.end, "template", error);
    }
    source->gaps = !memmem(stream->bytes + 2, outer.end - 2, "\x7f\x2e", 2);
    fpi_status status = append_template(source, outer, views, error);
    fpi_stream_skip(stream, outer.end);
    return status;
}

/* A bare list may begin with the tag's two bytes by chance, but hardly with an object after it. */
static bool starts_with_template(const fpi_stream *stream) {
    object outer = object_at(stream->bytes, 0, stream->size);
    if (outer.tag != TEMPLATE_TAG)
        return false;
    object inner = object_at(stream->bytes, outer.value, stream->size);
    return holds_minutiae(inner) || (inner.tag >> 4 == MINUTIAE_TAG >> 4 && inner.end < outer.end);
}

static fpi_status read_card(fpi_source *source, fpi_prints *views, fpi_error *error) {
    fpi_stream *stream = source->stream;
    if (stream->offset > 0 || starts_with_template(stream)) {
        FPI_TRY(fpi_begin_record(source, error));
        return source->ended ? FPI_OK : read_template(source, views, error);
    }
    _Static_assert(FPI_SNIFFED > NORMAL * (FPI_MAX_MINUTIAE + 1), "the window holds a bare list");
    source->ended = true;
    source->gaps = 1;
    object list = object_at(stream->bytes, 0, stream->size);
    bool tagged = holds_minutiae(list) && list.end == stream->size &&
                  (list.end - list.value) % (is_compact(source->options) ? COMPACT : NORMAL) == 0;
    return append_list(source, tagged ? list : (object){.end = stream->size}, views, error);
}

const fpi_format fpi_format_card = {.names = {"iso-card-compact", "iso-card-normal"},
                                    .read = read_card};
