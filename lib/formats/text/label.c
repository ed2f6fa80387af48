#include "formats/text/label.h"

#include "core/error.h"
#include "formats/text/words.h"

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

/* Unicode's line ends, and the overrides that would reorder a line's other cells. */
static bool reorders(const char *text) {
    const uint8_t *bytes = (const uint8_t *)text;
    return bytes[0] == 0xe2 && ((bytes[1] == 0x80 && bytes[2] >= 0xa8 && bytes[2] <= 0xae) ||
                                (bytes[1] == 0x81 && bytes[2] >= 0xa6 && bytes[2] <= 0xa9));
}

/* The length of the character at `text` if it can stand for itself, or 0. */
static size_t harmless_length(const char *text) {
    size_t length = fpi_printable_length(text);
    bool space = *text == ' ' || (text[0] == '\xc2' && text[1] == '\xa0');
    /* A spreadsheet may be set to cut at commas and semicolons as well. */
    bool cuts = (*text == ',' || *text == ';') && starts_formula(text + 1);
    return *text == '"' || cuts || reorders(text) || (space && !text[length]) ? 0 : length;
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

static size_t put_part(char *cell, size_t size, size_t used, const char *part, size_t length) {
    if (used < size)
        memcpy(cell + used, part, FPI_MIN(length, size - used));
    return used + length;
}

size_t fpi_label_to_cell(const char *label, char *cell, size_t size) {
    static const char digits[] = "0123456789abcdef";
    label = label ? label : "";
    size = cell ? size : 0;
    bool marked = *label && needs_mark(label);
    size_t used = put_part(cell, size, 0, marked ? "'" : label, marked ? 1 : strlen(label));
    while (marked && *label) {
        size_t length = is_escape(label) ? 0 : harmless_length(label);
        const char escape[] = {'\\', 'x', digits[(uint8_t)*label >> 4], digits[*label & 15]};
        used = put_part(cell, size, used, length ? label : escape, length ? length : sizeof escape);
        label += length + !length;
    }
    if (size)
        cell[FPI_MIN(used, size - 1)] = 0;
    return used;
}
