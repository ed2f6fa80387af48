/* What options take. Each function fails with a message that names the option. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include "options.h"

bool parse_number(const struct argument *argument, uint64_t least, uint64_t most, uint64_t *value);

/* `choices` has ", " between its words, which are numbered from 0. */
bool parse_choice(const struct argument *argument, const char *choices, uint64_t *value);

bool parse_bytes(const struct argument *argument, uint64_t *bytes);
bool parse_duration(const struct argument *argument, uint64_t least, uint64_t *milliseconds);
bool parse_rate(const struct argument *argument, double *rate);
bool parse_tags(const struct argument *argument, uint64_t *tags);
bool parse_subject(const struct argument *argument, uint64_t *subject);
bool parse_impression(const struct argument *argument, uint64_t *impression);

/* Lists such as "1,2,6-10", as sets of bits. */
bool parse_fingers(const struct argument *argument, uint64_t *set);
bool parse_impressions(const struct argument *argument, uint64_t *set);

/* Whether an impression type is a latent's. */
bool is_latent(uint64_t impression);

#endif
