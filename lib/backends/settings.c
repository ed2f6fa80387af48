#include "backends/settings.h"

#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

FPI_PRINTF(3) static void append(char *text, size_t capacity, const char *format, ...) {
    size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + length, capacity - length, format, arguments);
    va_end(arguments);
}

static fpi_status parse_value(const fpi_setting_rule *rule, const char *text, uint32_t *value,
                              fpi_error *error) {
    char allowed[256] = "";
    if (rule->words) {
        for (*value = 0; *value <= rule->most; ++*value) {
            if (strcasecmp(text, rule->words[*value]) == 0)
                return FPI_OK;
            append(allowed, sizeof allowed, "%s%s", *value ? ", " : "one of ", rule->words[*value]);
        }
    } else {
        char *end;
        long long number = strtoll(text, &end, 10);
        *value = (uint32_t)number;
        if (end != text && !*end && number >= rule->least && number <= rule->most)
            return FPI_OK;
        append(allowed, sizeof allowed, "a whole number from %u to %u", rule->least, rule->most);
    }
    return fpi_fail(error, FPI_ERROR_ARGUMENT, "setting %s must be %s, not \"%s\"", rule->name,
                    allowed, text);
}

fpi_status fpi_settings_parse(const fpi_setting_rule *rules, const fpi_setting *settings,
                              uint32_t count, uint32_t *values, fpi_error *error) {
    char known[256] = "";
    for (size_t i = 0; rules[i].name; i++) {
        values[i] = rules[i].usual;
        append(known, sizeof known, "%s%s", i ? ", " : "", rules[i].name);
    }
    for (uint32_t given = 0; given < count; given++) {
        size_t i = 0;
        while (rules[i].name && strcasecmp(rules[i].name, settings[given].name) != 0)
            i++;
        if (!rules[i].name)
            return fpi_fail(error, FPI_ERROR_ARGUMENT,
                            "unknown setting \"%s\"; this profile has %s", settings[given].name,
                            *known ? known : "none");
        FPI_TRY(parse_value(&rules[i], settings[given].value, &values[i], error));
    }
    return FPI_OK;
}

bool fpi_settings_valid(const fpi_setting_rule *rules, const uint32_t *values) {
    for (size_t i = 0; rules[i].name; i++)
        if (values[i] < rules[i].least || values[i] > rules[i].most)
            return false;
    return true;
}

void fpi_settings_describe(const fpi_setting_rule *rules, const uint32_t *values, char *text,
                           size_t capacity) {
    *text = '\0';
    for (size_t i = 0; rules[i].name; i++) {
        append(text, capacity, "%s%s=", i ? " " : "", rules[i].name);
        if (rules[i].words)
            append(text, capacity, "%s", rules[i].words[values[i]]);
        else
            append(text, capacity, "%u", values[i]);
    }
}
