#include "formats/choice.h"

#include "formats/binary/binary.h"
#include "formats/foreign.h"
#include "formats/names.h"
#include "formats/text/text.h"

enum { MAGIC = 16 }; /* a record on a pipe is read without waiting for more than itself */

fpi_status fpi_check_format_name(const fpi_options *options, fpi_error *error) {
    if (!options->format[0] || fpi_format_is_chosen(&fpi_format_finger_record, options) ||
        fpi_format_is_chosen(&fpi_format_transaction, options) ||
        fpi_format_is_chosen(&fpi_format_card, options) ||
        fpi_format_is_chosen(&fpi_format_text, options))
        return FPI_OK;
    return fpi_fail(error, FPI_ERROR_ARGUMENT,
                    "no format is called '%s'; there are iso-2005, iso-2011, ansi-2004, ansi-2009, "
                    "iso-card-normal, iso-card-compact, ansi-nist, xyt, min, csv and tsv",
                    options->format);
}

/* One gap stands for the input, unless records lie within it: their count is then in doubt. */
static fpi_status refuse(fpi_source *source, fpi_prints *views, fpi_error *error) {
    fpi_stream *stream = source->stream;
    if (stream->offset > 0) /* skipping has found a record */
        return fpi_format_finger_record.read(source, views, error);
    fpi_status status = fpi_refuse_foreign(stream, "minutiae", error);
    if (!fpi_is_bad_input(status) || !fpi_source_skips_bad(source))
        return status;
    if (status != FPI_ERROR_NO_MINUTIAE)
        return fpi_pass_finger_record(source, status, error);
    source->gaps = 1;
    source->ended = true;
    return status;
}

const fpi_format fpi_format_unknown = {.read = refuse};

static bool is_ascii(const fpi_stream *stream) {
    for (size_t i = 0; i < FPI_MIN(stream->size, (size_t)FPI_SNIFFED); i++)
        if (stream->bytes[i] > '~')
            return false;
    return true;
}

/* Nothing marks card data, so its name covers whatever is not plainly something else. */
static bool is_card(const fpi_source *source) {
    if (!fpi_format_is_chosen(&fpi_format_card, source->options))
        return false;
    fpi_foreign_kind kind = fpi_foreign_of(source->stream).kind;
    return kind == FPI_FOREIGN_DATA || (kind >= FPI_FOREIGN_PROSE && !is_ascii(source->stream));
}

fpi_status fpi_choose_binary_format(fpi_source *source, const fpi_format **format,
                                    fpi_error *error) {
    FPI_TRY(fpi_stream_fill(source->stream, MAGIC, error));
    *format = fpi_format_finger_record.recognises(source) ? &fpi_format_finger_record
              : fpi_format_transaction.recognises(source) ? &fpi_format_transaction
                                                          : NULL;
    if (*format)
        return FPI_OK;
    FPI_TRY(fpi_stream_fill(source->stream, FPI_SNIFFED, error));
    *format = is_card(source) ? &fpi_format_card : &fpi_format_unknown;
    return FPI_OK;
}

fpi_status fpi_choose_format(fpi_source *source, const fpi_format **format, fpi_error *error) {
    FPI_TRY(fpi_choose_binary_format(source, format, error));
    if ((*format)->recognises || source->stream->size == 0 ||
        fpi_foreign_of(source->stream).kind < FPI_FOREIGN_PROSE)
        return FPI_OK;
    if (fpi_format_base64.recognises(source))
        *format = &fpi_format_base64;
    else if (fpi_format_is_chosen(&fpi_format_text, source->options) ||
             fpi_format_text.recognises(source) ||
             (*format == &fpi_format_unknown && fpi_name_is_text(source->name)))
        *format = &fpi_format_text;
    return FPI_OK;
}
