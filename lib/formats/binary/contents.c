/* Walks the records of a transaction by their lengths: images can hold any separator. */
#include "formats/binary/contents.h"

#include "formats/binary/binary.h"

#include <inttypes.h>

enum {
    MOST_RECORDS = 2000,
    MOST_TEXT = 16 << 20, /* of a transaction's Type-1, and of its Type-9s together */
    PIECE = 64 << 10,
    LENGTH_FIELD = 40,
    BINARY_HEADER = 18,
    MINUTIAE_TYPE = 9
};

/* Field 1.002, which follows the length, as it is spelt. */
static const char *const HEADER_MARKS[] = {"\0351.002:", "\0351.02:"};
enum { LONGEST_MARK = 7 };

static fpi_slice window(const fpi_stream *stream, uint64_t most) {
    return (fpi_slice){stream->bytes, FPI_MIN(stream->size, most)};
}

static bool take_first_tag(fpi_slice *text, int64_t type) {
    int64_t found_type, number;
    return fpi_take_tag(text, &found_type, &number) && found_type == type && number == 1;
}

bool fpi_starts_transaction(const fpi_stream *stream) {
    fpi_slice text = window(stream, LENGTH_FIELD);
    return take_first_tag(&text, 1);
}

/* Counts those that start in the window's first `size` bytes. */
static uint32_t count_headers(const fpi_stream *stream, size_t size) {
    uint32_t count = 0;
    for (size_t i = 0; i < FPI_LENGTH(HEADER_MARKS); i++) {
        size_t length = strlen(HEADER_MARKS[i]);
        const uint8_t *at = stream->bytes, *end = at + FPI_MIN(stream->size, size + length - 1);
        for (; (at = memmem(at, (size_t)(end - at), HEADER_MARKS[i], length)); at++)
            count++;
    }
    return count;
}

fpi_status fpi_transaction_pass(fpi_source *source, fpi_transaction *transaction, uint64_t count,
                                fpi_error *error) {
    fpi_stream *stream = source->stream;
    bool counts_headers = fpi_source_skips_bad(source);
    while (count) {
        size_t piece = FPI_MIN(count, (uint64_t)PIECE);
        FPI_TRY(fpi_stream_fill(stream, piece + (counts_headers ? LONGEST_MARK : 0), error));
        piece = FPI_MIN(piece, stream->size);
        if (piece == 0)
            break;
        if (counts_headers)
            transaction->headers_passed += count_headers(stream, piece);
        fpi_stream_skip(stream, piece);
        count -= piece;
    }
    return FPI_OK;
}

static bool is_binary(int type) {
    return type >= 3 && type <= 8;
}

static fpi_status truncated(uint64_t length, uint64_t left, fpi_error *error) {
    return fpi_fail(error, FPI_ERROR_FORMAT,
                    "truncated: it claims %" PRIu64 " bytes, but the input has only %" PRIu64
                    " more",
                    length, left);
}

static fpi_status read_length(fpi_stream *stream, int type, uint64_t *length, fpi_error *error) {
    FPI_TRY(fpi_stream_fill(stream, is_binary(type) ? sizeof(uint32_t) + 1 : LENGTH_FIELD, error));
    if (stream->size <= sizeof(uint32_t))
        return fpi_fail(error, FPI_ERROR_FORMAT, "truncated: the input ends where it should be");
    fpi_slice text = window(stream, LENGTH_FIELD);
    int64_t claimed = 0;
    if (is_binary(type)) {
        claimed = fpi_big_endian_32(stream->bytes);
    } else if (take_first_tag(&text, type)) {
        fpi_slice field = fpi_slice_take(&text, FPI_FIELD_END);
        (void)fpi_slice_number(fpi_slice_take(&field, FPI_RECORD_END), &claimed);
    }
    if (claimed <= (int64_t)sizeof(uint32_t))
        return fpi_fail(error, FPI_ERROR_FORMAT, "damaged: it does not start with its length");
    *length = (uint64_t)claimed;
    if (stream->length >= stream->offset + stream->size &&
        *length > stream->length - stream->offset)
        return truncated(*length, stream->length - stream->offset, error);
    return FPI_OK;
}

/* Brings a whole record of text into the window, if `room` allows. */
static fpi_status load_text(fpi_stream *stream, uint64_t length, size_t room, fpi_error *error) {
    if (length > room)
        return fpi_fail(error, FPI_ERROR_LIMIT,
                        "it claims %" PRIu64 " bytes: the limit for a transaction's text is %d MiB",
                        length, MOST_TEXT >> 20);
    FPI_TRY(fpi_stream_fill(stream, length, error));
    return stream->size < length ? truncated(length, stream->size, error) : FPI_OK;
}

/* Field 1.012 is pixels per millimetre, as NN.NN. */
static double native_dpi_of(fpi_slice header) {
    fpi_slice fraction = fpi_field(header, 12), whole = fpi_slice_take(&fraction, '.');
    int64_t per_mm = fpi_slice_digits(whole, 0, whole.size);
    int64_t hundredths = FPI_MAX(fpi_slice_digits(fraction, 0, 2), 0);
    return per_mm > 0 && per_mm < 1000 ? fpi_dpi_of((uint32_t)(per_mm * 10 + (hundredths + 5) / 10))
                                       : 0;
}

static fpi_status read_header(fpi_source *source, fpi_transaction *transaction, fpi_slice header,
                              fpi_error *error) {
    transaction->native_dpi = native_dpi_of(header);
    fpi_slice list = fpi_field(header, 3);
    if (fpi_next_subfield(&list).size == 0)
        return fpi_fail(error, FPI_ERROR_FORMAT, "damaged: field 1.003 does not list the records");
    while (list.size) {
        fpi_slice items = fpi_next_subfield(&list);
        int64_t type = fpi_next_number(&items, 0);
        if (type < 2 || type > 99)
            return fpi_fail(error, FPI_ERROR_FORMAT, "damaged: field 1.003 lists an unknown type");
        if (transaction->types.size == MOST_RECORDS)
            return fpi_fail(error, FPI_ERROR_LIMIT, "it lists too many records: the limit is %d",
                            MOST_RECORDS);
        FPI_TRY(fpi_buffer_append(source->host, &transaction->types, &(uint8_t){(uint8_t)type}, 1,
                                  error));
    }
    return FPI_OK;
}

/* Types 3 and 5 have half the resolution of 4 and 6. */
static fpi_image binary_image(const uint8_t *header, int type, double native_dpi) {
    double dpi = (header[12] ? native_dpi : 500) / (type % 2 ? 2 : 1);
    return (fpi_image){.type = type,
                       .idc = header[4],
                       .position = header[7] == UINT8_MAX ? header[6] : 0,
                       .width = fpi_big_endian_16(header + 13),
                       .height = fpi_big_endian_16(header + 15),
                       .x_dpi = dpi,
                       .y_dpi = dpi};
}

static fpi_image tagged_image(fpi_slice record, int type) {
    fpi_slice positions = fpi_field(record, 13), first = fpi_next_subfield(&positions);
    fpi_image image = {.type = type,
                       .idc = fpi_field_number(record, 2, -1),
                       .position = positions.size ? 0 : fpi_next_number(&first, 0),
                       .width = fpi_field_number(record, 6, 0),
                       .height = fpi_field_number(record, 7, 0)};
    fpi_read_resolution(record, 8, &image.x_dpi, &image.y_dpi);
    return image;
}

static fpi_status note_image(fpi_source *source, fpi_transaction *transaction, int type,
                             uint64_t length, fpi_error *error) {
    bool tagged = (type >= 13 && type <= 15) || type == 19;
    if (!tagged && (type < 3 || type > 6))
        return FPI_OK;
    size_t wanted = FPI_MIN(length, (uint64_t)PIECE);
    FPI_TRY(fpi_stream_fill(source->stream, wanted, error));
    fpi_slice start = window(source->stream, wanted);
    if (start.size < BINARY_HEADER)
        return FPI_OK;
    fpi_image image = tagged ? tagged_image(start, type)
                             : binary_image(start.bytes, type, transaction->native_dpi);
    return fpi_buffer_append(source->host, &transaction->images, &image, sizeof image, error);
}

static fpi_status keep(fpi_source *source, fpi_transaction *transaction, int type, uint64_t length,
                       fpi_error *error) {
    if (type != 1 && type != MINUTIAE_TYPE)
        return note_image(source, transaction, type, length, error);
    fpi_stream *stream = source->stream;
    fpi_buffer *text = &transaction->type9s;
    FPI_TRY(load_text(stream, length, MOST_TEXT - text->size, error));
    if (type == 1)
        return read_header(source, transaction, window(stream, length), error);
    FPI_TRY(fpi_buffer_append(source->host, text, stream->bytes, length, error));
    return fpi_buffer_append(source->host, &transaction->ends, &text->size, sizeof(size_t), error);
}

static fpi_status read_record(fpi_source *source, fpi_transaction *transaction, int type,
                              fpi_error *error) {
    fpi_stream *stream = source->stream;
    uint64_t start = stream->offset, length;
    FPI_TRY(read_length(stream, type, &length, error));
    FPI_TRY(keep(source, transaction, type, length, error));
    FPI_TRY(fpi_transaction_pass(source, transaction, length - 1, error));
    FPI_TRY(fpi_stream_fill(stream, 1, error));
    if (stream->size == 0)
        return truncated(length, stream->offset - start, error);
    if (!is_binary(type) && stream->bytes[0] != FPI_RECORD_END)
        return fpi_fail(error, FPI_ERROR_FORMAT,
                        "damaged: it claims %" PRIu64 " bytes, but does not end there", length);
    fpi_stream_skip(stream, 1);
    return FPI_OK;
}

fpi_status fpi_transaction_load(fpi_source *source, fpi_transaction *transaction,
                                fpi_error *error) {
    for (size_t i = 0; i <= transaction->types.size; i++) {
        int type = i ? ((const uint8_t *)transaction->types.data)[i - 1] : 1;
        uint64_t start = source->stream->offset;
        fpi_status status = read_record(source, transaction, type, error);
        if (status != FPI_OK) {
            fpi_error_prefix(error, "its Type-%d at byte %" PRIu64, type, start);
            return status;
        }
    }
    return FPI_OK;
}
