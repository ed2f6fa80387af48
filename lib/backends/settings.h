/* A backend's settings as a table of whole numbers, some of which go by names. */
#ifndef FPI_BACKENDS_SETTINGS_H
#define FPI_BACKENDS_SETTINGS_H

#include "fpindex_backend.h"

#include <stdbool.h>

typedef struct fpi_setting_rule {
    const char *name; /* NULL ends the table */
    uint32_t least, most, usual;
    const char *const *words; /* if not NULL, the names of the values from 0 to `most` */
} fpi_setting_rule;

/* `values` has one entry for each rule. */
fpi_status fpi_settings_parse(const fpi_setting_rule *rules, const fpi_setting *settings,
                              uint32_t count, uint32_t *values, fpi_error *error);
bool fpi_settings_valid(const fpi_setting_rule *rules, const uint32_t *values);
void fpi_settings_describe(const fpi_setting_rule *rules, const uint32_t *values, char *text,
                           size_t capacity);

#endif
