#include "text.h"

#include <fpindex.h>

enum { INVALID = -1 };

/* The character that `text` starts with. A byte that starts no valid UTF-8 has length 1. */
static long decode(const char *text, size_t *length) {
    static const long least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *length = 1;
    if (*bytes < 0x80)
        return *bytes;
    size_t count = *bytes < 0xc0   ? 0
                   : *bytes < 0xe0 ? 2
                   : *bytes < 0xf0 ? 3
                   : *bytes < 0xf8 ? 4
                                   : 0;
    long code = *bytes & 0x7f >> count;
    for (size_t i = 1; i < count; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return INVALID;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    if (!count || code < least[count] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
        return INVALID;
    *length = count;
    return code;
}

/* Also Unicode's line ends, and the overrides that would reorder a line's other cells. */
static bool is_control(long code) {
    return code < ' ' || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

static void put_bytes_escaped(FILE *stream, const char *text, size_t length) {
    while (length--)
        fprintf(stream, "\\x%02x", (unsigned char)*text++);
}

static void put_for_terminal(FILE *stream, const char *text) {
    for (size_t length; *text; text += length)
        if (is_control(decode(text, &length)))
            put_bytes_escaped(stream, text, length);
        else
            fwrite_unlocked(text, 1, length, stream);
}

static void put_json(FILE *stream, const char *text) {
    putc_unlocked('"', stream);
    for (size_t length; *text; text += length) {
        long code = decode(text, &length);
        if (is_control(code) || code == '"' || code == '\\')
            fprintf(stream, "\\u%04lx", code == INVALID ? 0xfffd : (unsigned long)code);
        else
            fwrite_unlocked(text, 1, length, stream);
    }
    putc_unlocked('"', stream);
}

static void put_cell(FILE *stream, const char *text) {
    char cell[4 * FPI_MAX_LABEL + 2]; /* no other text in a cell is as long as a label may be */
    fpi_label_to_cell(text, cell, sizeof cell);
    fputs_unlocked(cell, stream);
}

void put_text(FILE *stream, output_format format, const char *text) {
    if (format == FORMAT_JSON)
        put_json(stream, text);
    else if (format == FORMAT_TSV)
        put_cell(stream, text);
    else
        put_for_terminal(stream, text);
}
