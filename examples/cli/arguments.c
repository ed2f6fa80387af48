#include "arguments.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct option_spec OPTIONS[] = {
    {'b', "backend", "NAME", "triplet-hash (the default) or mcc-cluster"},
    {'p', "profile", "NAME", "default, or paper for the method as published"},
    {'s', "set", "NAME=VALUE", "one of the backend's settings; may be repeated"},
    {'c', "centroids", "FILE", "use what `fpindex train` saved, in place of training"},
    {'i', "first-id", "N", "the id of the first print (default 0)"},
    {'m', "memory", "SIZE", "working memory, such as 512M or 8G (default 3G)"},
    {'F', "force", NULL, "replace the file if it exists"},
    {'M', "mates", "FILE", "a table with the columns query and id (required)"},
    {'k', "top", "K", "candidates for each query (default 20)"},
    {'K', "top", "K", "ranks to measure (default 100; all for a paper profile)"},
    {'l', "latent", NULL, "treat every query as a latent"},
    {'r', "rotation", "DEGREES", "allow this much rotation either way (default 180)"},
    {'e', "effort", "LEVEL", "fast, balanced (the default), thorough or exhaustive"},
    {'t', "threads", "N", "threads to use (default: one for each core)"},
    {'f', "format", "FORMAT", "table (the default), tsv or json"},
    {'h', "help", NULL, "show this help"},
    {0},
};

enum { OPTION_ROOM = sizeof OPTIONS / sizeof *OPTIONS, MOST_THREADS = 1024 };

const char *parse_digits(const char *text, uint64_t *value) {
    if (!isdigit((unsigned char)*text))
        return NULL;
    char *rest;
    errno = 0;
    *value = strtoull(text, &rest, 10);
    return errno ? NULL : rest;
}

static bool parse_number(struct job *job, const char *name, uint64_t least, uint64_t most,
                         uint64_t *value) {
    const char *rest = parse_digits(optarg, value);
    return (rest && !*rest && *value >= least && *value <= most) ||
           fail(job, "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"", name,
                least, most, optarg);
}

static bool parse_memory(struct job *job) {
    static const char units[] = "KMGT";
    char *rest;
    double bytes = strtod(optarg, &rest);
    const char *unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
    if (unit) {
        bytes *= (double)(UINT64_C(1024) << (10 * (unit - units)));
        rest += 1 + (rest[1] == 'i');
    }
    rest += toupper((unsigned char)*rest) == 'B';
    if (*rest || !(bytes >= 0x1p24 && bytes < 0x1p62))
        return fail(job, "--memory takes a size of 16M or more, such as 512M or 8G, not \"%s\"",
                    optarg);
    job->memory = (uint64_t)bytes;
    return true;
}

/* `choices` has ", " between its words. */
static bool parse_choice(struct job *job, const char *name, const char *choices, uint64_t *value) {
    *value = 0;
    for (const char *word = choices; *word; ++*value) {
        size_t length = strcspn(word, ",");
        if (strlen(optarg) == length && strncasecmp(optarg, word, length) == 0)
            return true;
        word += length + strspn(word + length, ", ");
    }
    return fail(job, "--%s takes one of %s, not \"%s\"", name, choices, optarg);
}

static bool set_number(struct job *job, uint32_t key, uint64_t value) {
    return fpi_options_set(job->options, key, (int64_t)value, &job->error) == FPI_OK;
}

static bool set_text(struct job *job, uint32_t key) {
    return fpi_options_set_text(job->options, key, optarg, &job->error) == FPI_OK;
}

static bool set_setting(struct job *job) {
    const char *equals = strchr(optarg, '=');
    if (!equals)
        return fail(job, "--set takes NAME=VALUE, not \"%s\"", optarg);
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)(equals - optarg), optarg);
    return fpi_options_set_setting(job->options, name, equals + 1, &job->error) == FPI_OK;
}

static bool apply_option(struct job *job, int key) {
    uint64_t value;
    switch (key) {
    case 'b':
        return set_text(job, FPI_OPTION_BACKEND);
    case 'p':
        return set_text(job, FPI_OPTION_PROFILE);
    case 's':
        return set_setting(job);
    case 'c':
        job->centroids_path = optarg;
        return true;
    case 'i':
        return parse_number(job, "first-id", 0, UINT64_MAX, &job->first_id);
    case 'm':
        return parse_memory(job) && set_number(job, FPI_OPTION_MEMORY_BUDGET, job->memory);
    case 'F':
        job->force = true;
        return set_number(job, FPI_OPTION_REPLACE_FILE, 1);
    case 'M':
        job->mates_path = optarg;
        return true;
    case 'k':
    case 'K':
        return parse_number(job, "top", 1, UINT32_MAX, &job->top);
    case 'l':
        return set_number(job, FPI_OPTION_LATENT, 1);
    case 'r':
        return parse_number(job, "rotation", 0, 180, &value) &&
               set_number(job, FPI_OPTION_ROTATION, value);
    case 'e':
        return parse_choice(job, "effort", "fast, balanced, thorough, exhaustive", &value) &&
               set_number(job, FPI_OPTION_EFFORT, value);
    case 'f':
        if (!parse_choice(job, "format", "table, tsv, json", &value))
            return false;
        job->format = (output_format)value;
        return true;
    default:
        return true;
    }
}

static void list_options(const struct command *command, struct option listed[OPTION_ROOM]) {
    for (const struct option_spec *spec = OPTIONS; spec->key; spec++)
        if (strchr(command->options, spec->key))
            *listed++ = (struct option){spec->name, spec->value ? required_argument : no_argument,
                                        NULL, spec->key};
    *listed = (struct option){0};
}

/* A first pass: the library's options need a context, and the context needs its thread count. */
static bool survey_options(struct job *job, int count, char **words, const struct option *listed,
                           uint64_t *threads, bool *wants_help) {
    for (int key; !*wants_help && (key = getopt_long(count, words, ":h", listed, NULL)) != -1;) {
        const char *word = words[optind - 1];
        if (key == ':')
            return fail(job, "%s needs a value", word);
        if (key == '?' && strncmp(word, "--", 2) != 0)
            return fail(job, "%s has no option -%c", job->command->name, optopt);
        if (key == '?')
            return fail(job, "%s has no option %s", job->command->name, word);
        if (key == 't' && !parse_number(job, "threads", 0, MOST_THREADS, threads))
            return false;
        *wants_help = key == 'h';
    }
    return true;
}

static bool take_operands(struct job *job, size_t count, char **words) {
    const struct command *command = job->command;
    if (command->target && count == 0)
        return fail(job, "%s is missing", command->target);
    if (command->target) {
        job->target = *words++;
        count--;
    }
    if (command->inputs && count == 0)
        return fail(job, "%s is missing", command->inputs);
    if (!command->inputs && count > 0)
        return fail(job, "%s takes one %s, but \"%s\" follows it", command->name, command->target,
                    *words);
    job->inputs = words;
    job->input_count = count;
    return job->mates_path || !strchr(command->options, 'M') || fail(job, "--mates is missing");
}

bool parse_arguments(struct job *job, int count, char **words, bool *wants_help) {
    struct option listed[OPTION_ROOM];
    list_options(job->command, listed);
    uint64_t threads = strchr(job->command->options, 't') ? 0 : 1;
    if (!survey_options(job, count, words, listed, &threads, wants_help))
        return false;
    if (*wants_help)
        return true;
    if (fpi_context_create(NULL, (uint32_t)threads, &job->context, &job->error) ||
        fpi_options_create(job->context, &job->options, &job->error))
        return false;
    optind = 0;
    for (int key; (key = getopt_long(count, words, ":h", listed, NULL)) != -1;)
        if (!apply_option(job, key))
            return false;
    return take_operands(job, (size_t)(count - optind), words + optind);
}
