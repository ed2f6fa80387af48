#include "formats/text/label.h"

#include "core/error.h"
#include "formats/text/words.h"

#include <stdio.h>
#include <string.h>

static const char FORMULA_STARTS[] = "=+-@";

static bool is_escape(const char *text) {
    return text[0] == '\\' && text[1] == 'x' && fpi_digit_value(text[2]) < 16 &&
           fpi_digit_value(text[3]) < 16 && (text[2] != '0' || text[3] != '0');
}

fpi_status fpi_cell_label_read(const char *cell, fpi_cell_label *label, fpi_error *error) {
    bool escaped = *cell == '\'';
    size_t size = 0;
    for (const char *at = cell + escaped; *at;) {
        size_t length = fpi_character_length(at);
        if (length == 0)
            return fpi_fail(error, FPI_ERROR_FORMAT,
                            "the label \"%s\" is in an older encoding; save the file as UTF-8",
                            fpi_excerpt_of(cell).text);
        if (size + length > FPI_MAX_LABEL)
            return fpi_fail(error, FPI_ERROR_LIMIT,
                            "the label is longer than the limit of %d bytes", FPI_MAX_LABEL);
        if (escaped && is_escape(at)) {
            label->text[size++] = (char)(fpi_digit_value(at[2]) << 4 | fpi_digit_value(at[3]));
            at += 4;
        } else {
            memcpy(label->text + size, at, length);
            size += length;
            at += length;
        }
    }
    label->text[size] = 0;
    return FPI_OK;
}

static bool starts_formula(const char *text) {
    text += strspn(text, " ");
    return *text && strchr(FORMULA_STARTS, *text);
}

/* The length of the character at `text` if it can stand for itself, or 0. */
static size_t harmless_length(const char *text) {
    size_t length = fpi_printable_length(text);
    bool space = *text == ' ' || strncmp(text, "\xc2\xa0", 2) == 0;
    /* A spreadsheet may be set to cut at commas and semicolons as well. */
    bool cuts = (*text == ',' || *text == ';') && starts_formula(text + 1);
    return *text == '"' || cuts || (space && !text[length]) ? 0 : length;
}

/* Only what starts with a letter, or is a file's name, is sure to be no number, date or formula. */
static bool needs_mark(const char *label) {
    const char *dot = strrchr(label, '.');
    bool file = dot && fpi_is_letter(dot[1]) && fpi_is_letter(dot[2]);
    if (!fpi_is_letter(*label) && (uint8_t)*label < 0xc3 &&
        !(file && (fpi_is_digit(*label) || strchr("./", *label))))
        return true;
    if (strncmp(label, "\xef", 1) == 0) /* full-width signs, and the byte-order mark */
        return true;
    for (size_t length; *label; label += length)
        if ((length = harmless_length(label)) == 0)
            return true;
    return false;
}

fpi_status fpi_cell_label_write(const fpi_host *host, fpi_buffer *out, const char *label,
                                fpi_error *error) {
    if (!*label || !needs_mark(label))
        return fpi_buffer_append(host, out, label, strlen(label), error);
    FPI_TRY(fpi_buffer_append(host, out, "'", 1, error));
    while (*label) {
        size_t length = is_escape(label) ? 0 : harmless_length(label);
        char escape[sizeof "\\xff"];
        (void)snprintf(escape, sizeof escape, "\\x%02x", (uint8_t)*label);
        FPI_TRY(length ? fpi_buffer_append(host, out, label, length, error)
                       : fpi_buffer_append(host, out, escape, sizeof escape - 1, error));
        label += length + !length;
    }
    return FPI_OK;
}
