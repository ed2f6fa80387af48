#include "formats/choice.h"

#include "formats/binary/binary.h"
#include "formats/foreign.h"

enum { MAGIC = 16 }; /* a record on a pipe is read without waiting for more than itself */

static const fpi_format *const MARKED_FORMATS[] = {&fpi_format_finger_record,
                                                   &fpi_format_transaction, NULL};
static const fpi_format *const TEXT_FORMATS[] = {NULL};

static const fpi_format *named_among(const fpi_format *const *formats, const fpi_options *options) {
    for (; *formats; formats++)
        for (const char *const *name = (*formats)->names; *name; name++)
            if (fpi_format_is_named(options, *name))
                return *formats;
    return NULL;
}

static const fpi_format *recognised_among(const fpi_format *const *formats,
                                          const fpi_source *source) {
    while (*formats && !(*formats)->recognises(source))
        formats++;
    return *formats;
}

fpi_status fpi_check_format_name(const fpi_options *options, fpi_error *error) {
    if (!options->format[0] || fpi_card_is_named(options) || named_among(MARKED_FORMATS, options) ||
        named_among(TEXT_FORMATS, options))
        return FPI_OK;
    return fpi_fail(error, FPI_ERROR_ARGUMENT,
                    "no format is called '%s'; there are iso-2005, iso-2011, ansi-2004, ansi-2009, "
                    "iso-card-normal, iso-card-compact, ansi-nist, xyt, min, csv and tsv",
                    options->format);
}

/* One gap stands for the input, unless records lie within it: their count is then in doubt. */
static fpi_status refuse(fpi_source *source, fpi_prints *views, fpi_error *error) {
    (void)views;
    fpi_stream *stream = source->stream;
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

/* Nothing marks card data, so its name covers whatever is not plainly something else. */
static const fpi_format *card_or_unknown(const fpi_source *source) {
    return fpi_card_is_named(source->options) && source->stream->size &&
                   fpi_foreign_of(source->stream).kind == FPI_FOREIGN_DATA
               ? &fpi_format_card
               : &fpi_format_unknown;
}

fpi_status fpi_choose_binary_format(fpi_source *source, const fpi_format **format,
                                    fpi_error *error) {
    FPI_TRY(fpi_stream_fill(source->stream, MAGIC, error));
    *format = recognised_among(MARKED_FORMATS, source);
    if (*format)
        return FPI_OK;
    FPI_TRY(fpi_stream_fill(source->stream, FPI_SNIFFED, error));
    *format = card_or_unknown(source);
    return FPI_OK;
}

fpi_status fpi_choose_format(fpi_source *source, const fpi_format **format, fpi_error *error) {
    FPI_TRY(fpi_choose_binary_format(source, format, error));
    bool unmarked = *format == &fpi_format_unknown || *format == &fpi_format_card;
    if (!unmarked || source->stream->size == 0 ||
        fpi_foreign_of(source->stream).kind < FPI_FOREIGN_PROSE)
        return FPI_OK;
    const fpi_format *text = fpi_format_base64.recognises(source)
                                 ? &fpi_format_base64
                                 : named_among(TEXT_FORMATS, source->options);
    text = text ? text : recognised_among(TEXT_FORMATS, source);
    *format = text ? text : *format;
    return FPI_OK;
}
