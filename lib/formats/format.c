#include "formats/format.h"

#include "formats/names.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { SHOWN_NAME = 400 }; /* leaves a message room for the cause */

fpi_status fpi_parser_switch(fpi_parser *parser, const fpi_format *format, fpi_source *source,
                             fpi_error *error) {
    source->state = parser->state.data;
    if (parser->format && parser->format->close)
        parser->format->close(source);
    parser->format = NULL;
    if (!format)
        return FPI_OK;
    FPI_TRY(fpi_buffer_reserve(source->host, &parser->state, format->state_size, error));
    memset(parser->state.data, 0, format->state_size);
    parser->format = format;
    return FPI_OK;
}

fpi_status fpi_parser_read(fpi_parser *parser, fpi_source *source, fpi_prints *views,
                           fpi_error *error) {
    source->state = parser->state.data;
    source->gaps = 0;
    source->ended = false;
    return parser->format->read(source, views, error);
}

void fpi_parser_release(fpi_parser *parser, fpi_source *source) {
    (void)fpi_parser_switch(parser, NULL, source, NULL);
    fpi_buffer_release(source->host, &parser->state);
}

bool fpi_format_is_named(const fpi_options *options, const char *name) {
    return fpi_name_is(options->format, name);
}

bool fpi_format_is_chosen(const fpi_format *format, const fpi_options *options) {
    for (const char *const *name = format->names; *name; name++)
        if (fpi_format_is_named(options, *name))
            return true;
    return false;
}

void fpi_source_locate(const fpi_source *source, fpi_error *error) {
    size_t length = strlen(source->name), cut = length > SHOWN_NAME ? length - SHOWN_NAME : 0;
    if (!source->is_text)
        fpi_error_prefix(error, "record %" PRIu64 " at %s %" PRIu64, source->record,
                         source->line ? "line" : "byte",
                         source->line ? source->line : source->offset);
    fpi_error_prefix(error, "%s%s", cut ? "..." : "", source->name + cut);
}

fpi_status fpi_notes_add(fpi_notes *notes, const fpi_host *host, const char *text,
                         fpi_error *error) {
    size_t start = notes->text.size;
    FPI_TRY(fpi_buffer_append(host, &notes->text, text, strlen(text) + 1, error));
    return fpi_buffer_append(host, &notes->starts, &start, sizeof start, error);
}

fpi_status fpi_source_note(fpi_source *source, fpi_error *error, const char *format, ...) {
    fpi_error note = {0};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(note.message, sizeof note.message, format, arguments);
    va_end(arguments);
    fpi_source_locate(source, &note);
    return fpi_notes_add(&source->notes, source->host, note.message, error);
}

fpi_status fpi_source_note_once(fpi_source *source, int kind, const char *text, fpi_error *error) {
    if (source->noted >> kind & 1)
        return FPI_OK;
    source->noted |= 1U << kind;
    return fpi_source_note(source, error, "%s", text);
}
