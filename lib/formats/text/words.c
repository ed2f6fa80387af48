#include "formats/text/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

fpi_name_key fpi_name_key_of(const char *text) {
    fpi_name_key key = {" "};
    size_t length = 1;
    for (; *text && length < sizeof key.text - 2; text++)
        if (fpi_is_letter(*text) || fpi_is_digit(*text))
            key.text[length++] = (char)(*text | ' ');
    key.text[length] = ' ';
    return key;
}

bool fpi_is_named(const char *text, const char *names) {
    return strstr(names, fpi_name_key_of(text).text);
}

static inline const char *scan_sign(const char *text, bool *negative) {
    static const char minus_sign[] = "\xe2\x88\x92";
    bool typeset = *text == *minus_sign && strncmp(text, minus_sign, 3) == 0;
    *negative = typeset || *text == '-';
    return text + (typeset ? 3 : *text == '-' || *text == '+');
}

static inline const char *scan_exponent(const char *text, int *exponent) {
    if (*text != 'e' && *text != 'E')
        return text;
    bool negative;
    const char *digit = scan_sign(text + 1, &negative);
    if (!fpi_is_digit(*digit))
        return text;
    int value = 0;
    for (; fpi_is_digit(*digit); digit++)
        value = value < 1000 ? value * 10 + (*digit - '0') : value;
    *exponent += negative ? -value : value;
    return digit;
}

/* Adds to `*digits` those that fit, and counts the others in `*dropped`. */
static inline const char *scan_digits(const char *text, uint64_t *digits, int *dropped) {
    for (unsigned digit; (digit = (uint8_t)*text - (unsigned)'0') < 10; text++)
        if (__builtin_expect(*digits < UINT64_MAX / 10, 1))
            *digits = *digits * 10 + digit;
        else
            ++*dropped;
    return text;
}

const char *fpi_scan_real(const char *text, double *value) {
    bool negative = false;
    uint64_t digits = 0;
    int exponent = 0;
    const char *whole = fpi_is_digit(*text) ? text : scan_sign(text, &negative);
    text = scan_digits(whole, &digits, &exponent);
    bool any = text > whole;
    if (*text == '.' || (*text == ',' && fpi_is_digit(text[1]))) {
        const char *fraction = text + 1;
        text = scan_digits(fraction, &digits, &exponent);
        exponent -= (int)(text - fraction);
        any |= text > fraction;
    }
    text = scan_exponent(text, &exponent);
    double size = (double)digits;
    if (exponent) {
        double power = 10;
        for (int left = abs(exponent); left > 1; left--)
            power *= 10;
        size = exponent < 0 ? size / power : size * power;
        any &= isfinite(size) != 0;
    }
    *value = negative ? -size : size;
    return any ? text : NULL;
}

bool fpi_parse_real(const char *text, double *value) {
    const char *rest = fpi_scan_real(text, value);
    return rest && !*rest;
}

/* Spreadsheets and data frames add zero decimals. Three could be thousands, so those fail. */
static bool is_zero_fraction(const char *text) {
    if (*text != '.' && *text != ',')
        return false;
    size_t zeros = strspn(text + 1, "0");
    return zeros && zeros != 3 && !text[1 + zeros];
}

/* A number such as 3.420e+02, as NumPy writes them, that shows each of its digits. */
static bool is_exact_with_exponent(const char *text, uint64_t *value) {
    if (!fpi_is_digit(*text))
        return false;
    const char *fraction = text + 1 + (text[1] == '.' || text[1] == ',');
    int digits = (int)strspn(fraction, "0123456789"), exponent = 0;
    if ((digits && fraction == text + 1) || *scan_exponent(fraction + digits, &exponent) ||
        exponent < 0 || exponent > digits || exponent > 14 ||
        (int)strspn(fraction + exponent, "0") < digits - exponent)
        return false;
    *value = fpi_digit_value(*text);
    for (int i = 0; i < exponent; i++)
        *value = *value * 10 + fpi_digit_value(fraction[i]);
    return true;
}

const char *fpi_parse_whole(const char *text, uint64_t *value) {
    static const char rounded[] = "is not exact, as a spreadsheet or a data frame has rounded it; "
                                  "export it again with the column as text";
    bool marked = *text == '\''; /* as text, for a spreadsheet */
    text += marked;
    unsigned base = text[0] == '0' && (text[1] | ' ') == 'x' ? 16 : 10;
    const char *first = base == 16 ? text + 2 : text, *rest = first;
    for (*value = 0; fpi_digit_value(*rest) < base; rest++)
        if (__builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, fpi_digit_value(*rest), value))
            return "is not below 2^64";
    if (rest > first && !rest[marked && *rest == '\''])
        return NULL;
    if (rest > first && is_zero_fraction(rest))
        return *value >> 53 ? rounded : NULL;
    double real;
    if (!strpbrk(text, "eE") || !fpi_parse_real(text, &real))
        return "is not a plain whole number";
    return is_exact_with_exponent(text, value) ? NULL : rounded;
}

size_t fpi_character_length(const char *text) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    uint8_t lead = (uint8_t)*text;
    if (lead < 0xc0 || lead >= 0xf8)
        return lead < 0x80;
    size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    uint32_t code = lead & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    return code >= least[length] && code <= 0x10ffff && code >> 11 != 0xd800 >> 11 ? length : 0;
}

size_t fpi_printable_length(const char *text) {
    const uint8_t *bytes = (const uint8_t *)text;
    bool control = bytes[0] < ' ' || bytes[0] == 0x7f || (bytes[0] == 0xc2 && bytes[1] < 0xa0);
    return control ? 0 : fpi_character_length(text);
}

fpi_excerpt fpi_excerpt_of(const char *text) {
    fpi_excerpt excerpt = {0};
    size_t size = 0;
    while (*text && size < sizeof excerpt.text - 8) {
        size_t length = fpi_printable_length(text);
        memcpy(excerpt.text + size, length ? text : "?", length + !length);
        text += length + !length;
        size += length + !length;
    }
    if (*text)
        memcpy(excerpt.text + size, "...", 3);
    return excerpt;
}
