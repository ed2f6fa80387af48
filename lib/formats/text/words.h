/* Numbers and names as people write them, read without the locale. */
#ifndef FPI_FORMATS_TEXT_WORDS_H
#define FPI_FORMATS_TEXT_WORDS_H

#include "fpindex.h"

#include <stdbool.h>

static inline bool fpi_is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static inline bool fpi_is_letter(char letter) {
    return (letter | ' ') >= 'a' && (letter | ' ') <= 'z';
}

/* The value of a hexadecimal digit, or 16. */
static inline unsigned fpi_digit_value(char letter) {
    if (fpi_is_digit(letter))
        return (unsigned)(letter - '0');
    return fpi_is_letter(letter) && (letter | ' ') <= 'f' ? (unsigned)(letter | ' ') - 'a' + 10
                                                          : 16;
}

/* The letters and digits of a text, in lower case and between spaces, to be sought among names. */
typedef struct fpi_name_key {
    char text[32];
} fpi_name_key;

fpi_name_key fpi_name_key_of(const char *text);

/* Compares letters and digits only, in any case. `names` has a space on both sides of each. */
bool fpi_is_named(const char *text, const char *names);

/* Reads a number with a decimal point or comma. Returns what follows it, or NULL if none. */
const char *fpi_scan_real(const char *text, double *value);
bool fpi_parse_real(const char *text, double *value);

/* Reads a decimal or 0x number. Returns NULL, or the rest of a sentence on why it is none. */
const char *fpi_parse_whole(const char *text, uint64_t *value);

/* The length of the UTF-8 character at `text`, or 0 if there is no valid one. */
size_t fpi_character_length(const char *text);

/* The same, but 0 for a control character too. */
size_t fpi_printable_length(const char *text);

/* The start of somebody's text, fit for a message. */
typedef struct fpi_excerpt {
    char text[64];
} fpi_excerpt;

fpi_excerpt fpi_excerpt_of(const char *text);

#endif
