#include "formats/writing/encoder.h"

#include "core/error.h"
#include "formats/names.h"
#include "formats/text/words.h"
#include "formats/writing/records.h"
#include "formats/writing/tsv.h"

#include <inttypes.h>
#include <string.h>

#define NONE ((uint64_t)FPI_SUBJECT_NONE)
#define NEW ((uint64_t)FPI_SUBJECT_NEW)
#define SAME ((uint64_t)FPI_SUBJECT_SAME)

fpi_status fpi_encoder_start(fpi_encoder *encoder, const fpi_host *host, const char *format,
                             const char *path, fpi_error *error) {
    *encoder = (fpi_encoder){.host = host, .subject = NONE};
    const char *dot = path ? strrchr(fpi_base_name(path), '.') : ".iso";
    const char *name = *format || !dot ? format : dot;
    if (fpi_is_named(name, " tsv ")) {
        encoder->format = FPI_WRITE_TSV;
        return fpi_write_header(encoder, error);
    }
    bool ansi = fpi_is_named(name, " ansi2004 ansi 378 ");
    encoder->format = ansi ? FPI_WRITE_ANSI : FPI_WRITE_ISO;
    if (ansi || fpi_is_named(name, " iso2005 iso ist "))
        return FPI_OK;
    if (*format)
        return fpi_fail(error, FPI_ERROR_ARGUMENT,
                        "cannot write \"%s\": the formats are iso-2005, ansi-2004 and tsv",
                        fpi_excerpt_of(format).text);
    return fpi_fail(
        error, FPI_ERROR_ARGUMENT,
        "the name \"%s\" does not end in .iso, .ansi or .tsv, so the format must be given",
        fpi_excerpt_of(fpi_base_name(path)).text);
}

static fpi_status encode(fpi_encoder *encoder, const fpi_prints *prints, size_t number,
                         fpi_error *error) {
    uint64_t subject = fpi_prints_get(prints, number, FPI_ATTRIBUTE_SUBJECT);
    if (subject == SAME && !encoder->can_continue)
        subject = NEW; /* the print that it goes with is not in this file */
    encoder->can_continue |= subject != NONE;
    bool joins = subject == SAME || (subject < SAME && subject == encoder->subject);
    encoder->subject = joins ? encoder->subject : subject;
    if (encoder->format == FPI_WRITE_TSV)
        return fpi_write_rows(encoder, prints, number, subject, error);
    if (!joins)
        FPI_TRY(fpi_write_record(encoder, error));
    FPI_TRY(fpi_write_view(encoder, prints, number, error));
    return subject == NONE ? fpi_write_record(encoder, error) : FPI_OK;
}

fpi_status fpi_encoder_add(fpi_encoder *encoder, const fpi_prints *prints, size_t number,
                           fpi_error *error) {
    bool gap = fpi_prints_fault(prints, number);
    fpi_status status = gap ? FPI_OK : encode(encoder, prints, number, error);
    encoder->can_continue &= !gap;
    const char *label = fpi_prints_label(prints, number);
    if (status != FPI_OK)
        fpi_error_prefix(error, "print %" PRIu64 "%s%s%s", encoder->number, *label ? " (" : "",
                         fpi_excerpt_of(label).text, *label ? ")" : "");
    encoder->number++;
    return status;
}

fpi_status fpi_encoder_finish(fpi_encoder *encoder, fpi_error *error) {
    return fpi_write_record(encoder, error);
}

void fpi_encoder_release(fpi_encoder *encoder) {
    fpi_buffer_release(encoder->host, &encoder->out);
    fpi_buffer_release(encoder->host, &encoder->held);
    fpi_buffer_release(encoder->host, &encoder->sorting);
}
