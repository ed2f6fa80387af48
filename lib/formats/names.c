#include "formats/names.h"

#include "formats/text/words.h"

#include <string.h>

static int lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : (unsigned char)letter;
}

static bool is_word(const char *text, size_t length, const char *word, size_t word_length) {
    for (size_t i = 0; i < length; i++)
        if (i == word_length || lower(text[i]) != word[i])
            return false;
    return length == word_length;
}

bool fpi_name_is(const char *name, const char *known) {
    return is_word(name, strlen(name), known, strlen(known));
}

/* Each of the `words` is followed by a space. */
static bool is_among(const char *text, size_t length, const char *words) {
    for (const char *end; (end = strchr(words, ' ')); words = end + 1)
        if (is_word(text, length, words, (size_t)(end - words)))
            return true;
    return false;
}

bool fpi_name_has_extension(const char *name, const char *extensions) {
    const char *dot = strrchr(name, '.');
    return dot && is_among(dot + 1, strlen(dot + 1), extensions);
}

const char *fpi_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static size_t digits_at(const char *text) {
    return strspn(text, "0123456789");
}

/* Compares the numbers that the two start with, and moves past them. */
static int compare_numbers(const char **a, const char **b) {
    const char *p = *a + strspn(*a, "0"), *q = *b + strspn(*b, "0");
    size_t p_digits = digits_at(p), q_digits = digits_at(q);
    *a = p + p_digits;
    *b = q + q_digits;
    return p_digits == q_digits ? memcmp(p, q, p_digits) : p_digits < q_digits ? -1 : 1;
}

bool fpi_name_precedes(const char *a, const char *b) {
    int order = 0;
    for (const char *p = a, *q = b; order == 0 && (*p || *q);)
        order = fpi_is_digit(*p) && fpi_is_digit(*q) ? compare_numbers(&p, &q)
                                                     : lower(*p++) - lower(*q++);
    return (order ? order : strcmp(a, b)) < 0;
}

bool fpi_name_is_litter(const char *name) {
    size_t length = strlen(name);
    return name[0] == '.' || name[length - 1] == '~' || strncmp(name, "~$", 2) == 0 ||
           strstr(name, ":Zone.Identifier") ||
           is_among(name, length,
                    "thumbs.db ehthumbs.db desktop.ini __macosx $recycle.bin @eadir lost+found "
                    "icon\r ");
}

bool fpi_name_is_document(const char *name) {
    /* The last six are the maps that MINDTCT writes beside its minutiae. */
    return is_among(name, strcspn(name, "."),
                    "readme license licence copying manifest mates md5sums sha256sums ") ||
           fpi_name_has_extension(name,
                                  "md rst pdf doc docx odt xls xlsx ods html json log md5 sha256 "
                                  "brw dm hcm lcm lfm qm ");
}

bool fpi_name_is_text(const char *name) {
    return fpi_name_has_extension(name, "xyt min csv tsv ");
}

bool fpi_name_is_template(const char *name) {
    return fpi_name_is_text(name) ||
           fpi_name_has_extension(
               name, "iso ist fmr fmd ansi an2 an2k nist eft lff lffs b64 base64 dat bin raw ");
}
