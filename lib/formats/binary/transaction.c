/* Turns the Type-9 records of ANSI/NIST-ITL transactions into prints. */
#include "formats/binary/binary.h"
#include "formats/binary/contents.h"
#include "formats/foreign.h"

#include <inttypes.h>

enum { LONGEST_START = 16 };

static bool recognises(const fpi_source *source) {
    return fpi_starts_transaction(source->stream);
}

static size_t type9_count(const fpi_transaction *transaction) {
    return transaction->ends.size / sizeof(size_t);
}

static int64_t idc_of(fpi_slice record) {
    return fpi_field_number(record, 2, -1);
}

static fpi_type9 type9_at(const fpi_transaction *transaction, size_t number) {
    const size_t *ends = transaction->ends.data;
    size_t start = number ? ends[number - 1] : 0;
    fpi_type9 found = {
        .record = {(const uint8_t *)transaction->type9s.data + start, ends[number] - start}};
    const fpi_image *images = transaction->images.data;
    int64_t idc = idc_of(found.record);
    for (size_t i = 0; i < transaction->images.size / sizeof *images && !found.image.type; i++)
        if (images[i].idc == idc)
            found.image = images[i];
    return found;
}

typedef struct census {
    uint32_t palms, readable, vendors;
} census;

static census take_census(const fpi_transaction *transaction) {
    census found = {0};
    for (size_t i = 0; i < type9_count(transaction); i++) {
        fpi_type9 type9 = type9_at(transaction, i);
        fpi_block block = fpi_type9_block(type9.record);
        if (fpi_type9_origin(&type9).is_palm)
            found.palms++;
        else if (block == FPI_BLOCK_VENDOR)
            found.vendors++;
        else
            found.readable += block != FPI_BLOCK_NONE;
    }
    return found;
}

/* Palms take no number, so they leave no gap. */
static uint32_t gaps_for(const fpi_transaction *transaction, census found) {
    uint32_t listed = 0;
    for (size_t i = 0; i < transaction->types.size; i++)
        listed += ((const uint8_t *)transaction->types.data)[i] == 9;
    return FPI_MAX(listed - found.palms, 1);
}

static fpi_status require_minutiae(census found, fpi_error *error) {
    if (found.readable)
        return FPI_OK;
    if (found.vendors)
        return fpi_fail(error, FPI_ERROR_FORMAT,
                        "its minutiae are in a vendor's own block, which is unsupported; ask for "
                        "the standard, IAFIS, M1 or EFS block");
    if (found.palms)
        return fpi_fail(error, FPI_ERROR_NO_MINUTIAE,
                        "it holds only palms or feet, and no minutiae of a finger");
    return fpi_fail(error, FPI_ERROR_NO_MINUTIAE,
                    "it holds no minutiae; its images, if any, need an extractor");
}

/* A finger whose minutiae cannot be had keeps its number, as an empty print. */
static fpi_status append_type9(fpi_source *source, const fpi_type9 *type9, fpi_prints *views,
                               fpi_error *error) {
    fpi_origin origin = fpi_type9_origin(type9);
    int64_t idc = idc_of(type9->record);
    if (origin.is_palm)
        return fpi_source_note(
            source, error, "the Type-9 with IDC %" PRId64 " is of a palm or a foot, and is skipped",
            idc);
    if (fpi_type9_block(type9->record) == FPI_BLOCK_VENDOR)
        FPI_TRY(fpi_source_note(source, error,
                                "the Type-9 with IDC %" PRId64 " has only a vendor's own block, "
                                "which is unsupported; its print is empty",
                                idc));
    FPI_TRY(fpi_type9_read(source, type9, error));
    source->view->finger = origin.finger;
    source->view->impression = origin.impression;
    FPI_TRY(fpi_view_append(source->view, views, error));
    return fpi_type9_mark_up(source, type9->record, origin, views, error);
}

static fpi_status append_views(fpi_source *source, const fpi_transaction *transaction,
                               fpi_prints *views, fpi_error *error) {
    census found = take_census(transaction);
    source->gaps = gaps_for(transaction, found);
    FPI_TRY(require_minutiae(found, error));
    for (size_t i = 0; i < type9_count(transaction); i++) {
        fpi_type9 type9 = type9_at(transaction, i);
        fpi_status status = append_type9(source, &type9, views, error);
        if (status != FPI_OK) {
            fpi_error_prefix(error, "its Type-9 with IDC %" PRId64, idc_of(type9.record));
            return status;
        }
    }
    return fpi_mark_one_subject(views, error);
}

/* Once a length is wrong, the rest of the input is lost. It must hold no other transaction. */
static fpi_status give_up(fpi_source *source, fpi_transaction *transaction, fpi_status status,
                          fpi_error *error) {
    if (!fpi_is_bad_input(status) || !fpi_source_skips_bad(source))
        return status;
    bool has_header = transaction->headers_passed || fpi_starts_transaction(source->stream);
    FPI_TRY(fpi_transaction_pass(source, transaction, UINT64_MAX, error));
    source->ended = true;
    if (has_header ? transaction->headers_passed <= 1
                   : source->is_last && !transaction->headers_passed)
        source->gaps = gaps_for(transaction, take_census(transaction));
    return status;
}

static fpi_status read_transaction(fpi_source *source, fpi_prints *views, fpi_error *error) {
    fpi_transaction *transaction = source->state;
    FPI_TRY(fpi_begin_record(source, error));
    if (source->ended)
        return FPI_OK;
    FPI_TRY(fpi_stream_fill(source->stream, LONGEST_START, error));
    transaction->types.size = transaction->images.size = 0;
    transaction->type9s.size = transaction->ends.size = transaction->headers_passed = 0;
    fpi_status status =
        fpi_starts_transaction(source->stream)
            ? fpi_transaction_load(source, transaction, error)
            : fpi_refuse_foreign(source->stream, "the end, or another transaction", error);
    return status == FPI_OK ? append_views(source, transaction, views, error)
                            : give_up(source, transaction, status, error);
}

static void close_transaction(fpi_source *source) {
    fpi_transaction *transaction = source->state;
    fpi_buffer_release(source->host, &transaction->types);
    fpi_buffer_release(source->host, &transaction->images);
    fpi_buffer_release(source->host, &transaction->type9s);
    fpi_buffer_release(source->host, &transaction->ends);
}

const fpi_format fpi_format_transaction = {
    .names = {"ansi-nist"},
    .state_size = sizeof(fpi_transaction),
    .recognises = recognises,
    .read = read_transaction,
    .close = close_transaction,
};
