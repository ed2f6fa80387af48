#include "values.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PLAINS = 0x05, ROLLEDS = 0x0a, LATENTS = 0xf0 };

struct named_set {
    const char *name;
    uint64_t set;
};

static const struct named_set IMPRESSIONS[] = {
    {"plain", PLAINS}, {"rolled", ROLLEDS}, {"latent", LATENTS}, {0}};
static const struct named_set HANDS[] = {{"right", 0x03e}, {"left", 0x7c0}, {0}};

bool is_latent(uint64_t impression) {
    return impression < 64 && ((uint64_t)LATENTS >> impression & 1);
}

static bool refuse(const struct argument *argument, const char *wanted) {
    return fail(argument->job, "--%s takes %s, not \"%s\"", argument->spec->name, wanted,
                argument->text);
}

static bool is_word(const char *text, size_t length, const char *word) {
    return strlen(word) == length && strncasecmp(text, word, length) == 0;
}

bool parse_number(const struct argument *argument, uint64_t least, uint64_t most, uint64_t *value) {
    const char *rest = parse_digits(argument->text, value);
    if (rest && !*rest && *value >= least && *value <= most)
        return true;
    char wanted[80];
    snprintf(wanted, sizeof wanted, "a whole number from %" PRIu64 " to %" PRIu64, least, most);
    return refuse(argument, wanted);
}

bool parse_choice(const struct argument *argument, const char *choices, uint64_t *value) {
    *value = 0;
    for (const char *word = choices; *word; ++*value) {
        size_t length = strcspn(word, ",");
        if (is_word(word, length, argument->text))
            return true;
        word += length + strspn(word + length, ", ");
    }
    return refuse(argument, choices);
}

bool parse_bytes(const struct argument *argument, uint64_t *bytes) {
    static const char units[] = "KMGT";
    char *rest;
    double size = strtod(argument->text, &rest);
    const char *unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
    if (unit) {
        size *= (double)(UINT64_C(1024) << (10 * (unit - units)));
        rest += 1 + (rest[1] == 'i');
    }
    rest += toupper((unsigned char)*rest) == 'B';
    if (*rest || !(size >= 0x1p24 && size < 0x1p62))
        return refuse(argument, "a size of 16M or more, such as 512M or 8G");
    *bytes = (uint64_t)size;
    return true;
}

bool parse_duration(const struct argument *argument, uint64_t least, uint64_t *milliseconds) {
    static const struct {
        const char *name;
        double milliseconds;
    } units[] = {{"", 1e3}, {"ms", 1}, {"s", 1e3}, {"m", 6e4}, {"min", 6e4}, {"h", 36e5}};
    char *rest;
    double count = strtod(argument->text, &rest);
    for (size_t i = 0; rest > argument->text && i < sizeof units / sizeof *units; i++) {
        double length = count * units[i].milliseconds;
        if (strcasecmp(rest, units[i].name) == 0 && length >= (double)least && length < 0x1p40) {
            *milliseconds = (uint64_t)(length + 0.5);
            return true;
        }
    }
    return refuse(argument, "a time, such as 200ms, 30s, 10m or 8h");
}

bool parse_rate(const struct argument *argument, double *rate) {
    char *rest;
    *rate = strtod(argument->text, &rest);
    if (*rest == '%') {
        *rate /= 100;
        rest++;
    }
    return (!*rest && *rate > 0 && *rate < 1) ||
           refuse(argument, "a false-alarm rate between 0 and 1, such as 0.01 or 1%");
}

bool parse_tags(const struct argument *argument, uint64_t *tags) {
    const char *text = argument->text;
    char *rest;
    errno = 0;
    *tags = strtoull(text, &rest, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return (isdigit((unsigned char)*text) && !*rest && !errno) ||
           refuse(argument, "64 bits as one number, such as 5 or 0x80");
}

bool parse_subject(const struct argument *argument, uint64_t *subject) {
    return parse_number(argument, 0, (uint64_t)FPI_SUBJECT_SAME - 1, subject);
}

static uint64_t named(const struct named_set *names, const char *text, size_t length) {
    while (names->name && !is_word(text, length, names->name))
        names++;
    return names->set;
}

bool parse_impression(const struct argument *argument, uint64_t *impression) {
    uint64_t set = named(IMPRESSIONS, argument->text, strlen(argument->text));
    if (set)
        *impression = (uint64_t)__builtin_ctzll(set);
    return set || parse_number(argument, 0, UINT8_MAX, impression) ||
           refuse(argument, "plain, rolled, latent or a code from 0 to 255");
}

/* The set that "3" or "6-10" stands for, or 0. */
static uint64_t range(const char *text, size_t length, uint64_t least, uint64_t most) {
    uint64_t first = 0;
    const char *rest = parse_digits(text, &first);
    uint64_t last = first;
    if (rest && *rest == '-')
        rest = parse_digits(rest + 1, &last);
    if (rest != text + length || first < least || last < first || last > most)
        return 0;
    return UINT64_MAX >> (63 - last) & UINT64_MAX << first;
}

static bool parse_set(const char *text, const struct named_set *names, uint64_t least,
                      uint64_t most, uint64_t *set) {
    for (*set = 0;; text++) {
        text += strspn(text, " ");
        size_t length = strcspn(text, ",");
        uint64_t part = named(names, text, length) | range(text, length, least, most);
        *set |= part;
        text += length;
        if (!part || !*text)
            return part != 0;
    }
}

bool parse_fingers(const struct argument *argument, uint64_t *set) {
    return parse_set(argument->text, HANDS, 1, 10, set) ||
           refuse(argument, "fingers from 1 to 10, right or left, such as 1,2,6-10");
}

bool parse_impressions(const struct argument *argument, uint64_t *set) {
    return parse_set(argument->text, IMPRESSIONS, 0, 63, set) ||
           refuse(argument, "plain, rolled, latent or codes from 0 to 63, such as rolled,8");
}
