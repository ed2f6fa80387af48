#include "arguments.h"

#include "values.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_KEY = 256, MOST_THREADS = 1024 };

/* What a first pass finds: the library's options need a context, which needs its thread count. */
struct survey {
    struct option listed[MOST_OPTIONS];
    bool seen[MOST_OPTIONS];
    const char *letters;
    const struct option_spec *help, *output; /* the options that have a letter */
    uint64_t threads;
};

static bool is_named(const struct option_spec *spec, const char *name) {
    return strcmp(spec->name, name) == 0;
}

static void list_options(const struct command *command, struct survey *survey) {
    struct option *listed = survey->listed;
    for (const struct option_spec *spec = OPTIONS; spec->help; spec++) {
        if (!(spec->commands & command->bit))
            continue;
        *listed++ = (struct option){spec->name, spec->value ? required_argument : no_argument, NULL,
                                    FIRST_KEY + (int)(spec - OPTIONS)};
        if (is_named(spec, "threads"))
            survey->threads = 0;
        if (is_named(spec, "help"))
            survey->help = spec;
        if (is_named(spec, "output"))
            survey->output = spec;
    }
    survey->letters = survey->output ? ":ho:" : ":h";
}

static const struct option_spec *spec_of(const struct survey *survey, int key) {
    return key == 'h' ? survey->help : key == 'o' ? survey->output : &OPTIONS[key - FIRST_KEY];
}

static bool refuse_word(struct job *job, int key, const char *word) {
    if (key == ':')
        return fail(job, "%s needs a value", word);
    if (optopt >= FIRST_KEY)
        return fail(job, "--%s takes no value", OPTIONS[optopt - FIRST_KEY].name);
    if (optopt)
        return fail(job, "%s has no option -%c", job->command->name, optopt);
    return fail(job, "%s has no option %s", job->command->name, word);
}

static bool survey_options(struct job *job, int count, char **words, struct survey *survey,
                           bool *wants_help) {
    for (int key; (key = getopt_long(count, words, survey->letters, survey->listed, NULL)) != -1;) {
        if (key == ':' || key == '?')
            return refuse_word(job, key, words[optind - 1]);
        const struct option_spec *spec = spec_of(survey, key);
        if (survey->seen[spec - OPTIONS] && spec->value && !(spec->traits & REPEATS))
            return fail(job, "--%s is given twice", spec->name);
        survey->seen[spec - OPTIONS] = true;
        if (is_named(spec, "threads") &&
            !parse_number(&(struct argument){job, spec, optarg}, 0, MOST_THREADS, &survey->threads))
            return false;
        *wants_help = spec == survey->help;
        if (*wants_help)
            break;
    }
    return true;
}

static bool apply_options(struct job *job, int count, char **words, const struct survey *survey) {
    optind = 0;
    for (int key; (key = getopt_long(count, words, survey->letters, survey->listed, NULL)) != -1;) {
        const struct option_spec *spec = spec_of(survey, key);
        if (spec->apply && !spec->apply(&(struct argument){job, spec, optarg}))
            return false;
        if (spec->traits & SHAPES_RESULTS)
            job->options_checksum +=
                checksum(checksum(0, spec->name, strlen(spec->name)), optarg, strlen(optarg));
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
    const char *inputs = command->inputs;
    if (inputs && *inputs != '[' && count == 0 && !job->manifest && !job->files_from)
        return fail(job, "%.*s is missing", (int)strcspn(inputs, "."), inputs);
    size_t most = !inputs ? 0 : strchr(inputs, '.') ? count : 1;
    if (count > most)
        return fail(job, "%s takes one %s, but \"%s\" follows it", command->name,
                    inputs ? inputs : command->target, words[most]);
    while (count--)
        job->inputs.items[job->inputs.count++] = *words++;
    return true;
}

static bool check_required(struct job *job, const struct survey *survey) {
    for (const struct option_spec *spec = OPTIONS; spec->help; spec++)
        if (spec->commands & job->command->bit && spec->traits & REQUIRED &&
            !survey->seen[spec - OPTIONS])
            return fail(job, "--%s is missing", spec->name);
    return true;
}

static bool create_handles(struct job *job, int count, uint64_t threads) {
    job->inputs.items = calloc((size_t)count, sizeof *job->inputs.items);
    job->shards.items = calloc((size_t)count, sizeof *job->shards.items);
    if (!job->inputs.items || !job->shards.items)
        set_failure(job, "out of memory");
    else if (fpi_context_create(NULL, (uint32_t)threads, &job->context, &job->error) == FPI_OK &&
             fpi_options_create(job->context, &job->options, &job->error) == FPI_OK &&
             fpi_cancellation_create(job->context, &job->cancellation, &job->error) == FPI_OK)
        return true;
    job->status = EXIT_FAILURE;
    return false;
}

bool parse_arguments(struct job *job, int count, char **words, bool *wants_help) {
    struct survey survey = {.threads = 1};
    list_options(job->command, &survey);
    if (!survey_options(job, count, words, &survey, wants_help))
        return false;
    return *wants_help || (create_handles(job, count, survey.threads) &&
                           apply_options(job, count, words, &survey) &&
                           take_operands(job, (size_t)(count - optind), words + optind) &&
                           check_required(job, &survey));
}
