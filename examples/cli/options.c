#include "values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIELD(name) offsetof(struct job, name)

static void *field(const struct argument *argument) {
    return (char *)argument->job + argument->spec->place;
}

static bool keep_switch(const struct argument *argument) {
    *(bool *)field(argument) = true;
    return true;
}

static bool keep_text(const struct argument *argument) {
    *(const char **)field(argument) = argument->text;
    return true;
}

/* Notes that the option was given. Returns where its value goes. */
static uint64_t *given(const struct argument *argument) {
    struct attribute *attribute = field(argument);
    attribute->given = true;
    return &attribute->value;
}

static bool keep_number(const struct argument *argument) {
    return parse_number(argument, 0, UINT64_MAX, given(argument));
}

static bool keep_subject(const struct argument *argument) {
    return parse_subject(argument, given(argument));
}

static bool keep_finger(const struct argument *argument) {
    return parse_number(argument, 0, UINT8_MAX, given(argument));
}

static bool keep_impression(const struct argument *argument) {
    return parse_impression(argument, given(argument));
}

static bool keep_tags(const struct argument *argument) {
    return parse_tags(argument, given(argument));
}

static bool keep_top(const struct argument *argument) {
    return parse_number(argument, 1, UINT32_MAX, &argument->job->top);
}

static bool keep_deadline(const struct argument *argument) {
    return parse_duration(argument, 1, &argument->job->deadline);
}

static bool keep_format(const struct argument *argument) {
    uint64_t format;
    bool known = parse_choice(argument, "table, tsv, json", &format);
    argument->job->format = (output_format)format;
    return known;
}

static bool add_shard(const struct argument *argument) {
    struct paths *shards = &argument->job->shards;
    shards->items[shards->count++] = argument->text;
    return true;
}

static bool add_subject(const struct argument *argument) {
    uint64_t subject;
    return parse_subject(argument, &subject) &&
           numbers_append(argument->job, &argument->job->subjects, subject);
}

/* The rest pass their values to the library. */
static bool pass(const struct argument *argument, uint64_t value) {
    return set_option(argument->job, (uint32_t)argument->spec->place, value);
}

static bool pass_parsed(const struct argument *argument,
                        bool (*parse)(const struct argument *, uint64_t *)) {
    uint64_t value;
    return parse(argument, &value) && pass(argument, value);
}

static bool pass_switch(const struct argument *argument) {
    return pass(argument, 1);
}

static bool pass_text(const struct argument *argument) {
    struct job *job = argument->job;
    return fpi_options_set_text(job->options, (uint32_t)argument->spec->place, argument->text,
                                &job->error) == FPI_OK;
}

static bool pass_setting(const struct argument *argument) {
    struct job *job = argument->job;
    const char *equals = strchr(argument->text, '=');
    if (!equals)
        return fail(job, "--set takes NAME=VALUE, not \"%s\"", argument->text);
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)(equals - argument->text), argument->text);
    return fpi_options_set_setting(job->options, name, equals + 1, &job->error) == FPI_OK;
}

static bool pass_memory(const struct argument *argument) {
    return parse_bytes(argument, &argument->job->memory) && pass(argument, argument->job->memory);
}

static bool pass_wait(const struct argument *argument) {
    uint64_t milliseconds;
    return parse_duration(argument, 0, &milliseconds) && pass(argument, milliseconds);
}

static bool pass_rotation(const struct argument *argument) {
    uint64_t degrees;
    return parse_number(argument, 0, 180, &degrees) && pass(argument, degrees);
}

static bool pass_resolution(const struct argument *argument) {
    uint64_t dpi;
    return parse_number(argument, 250, 10000, &dpi) && pass(argument, dpi);
}

static bool pass_effort(const struct argument *argument) {
    uint64_t effort;
    return parse_choice(argument, "fast, balanced, thorough, exhaustive", &effort) &&
           pass(argument, effort);
}

static bool pass_threshold(const struct argument *argument) {
    struct job *job = argument->job;
    return parse_rate(argument, &job->threshold) &&
           fpi_options_set_real(job->options, FPI_OPTION_THRESHOLD, job->threshold, &job->error) ==
               FPI_OK;
}

static bool load_plugin(const struct argument *argument) {
    struct job *job = argument->job;
    if (fpi_context_load_plugin(job->context, argument->text, &job->error))
        job->status = EXIT_FAILURE;
    return job->status != EXIT_FAILURE;
}

static bool pass_fingers(const struct argument *argument) {
    return pass_parsed(argument, parse_fingers);
}

static bool pass_impressions(const struct argument *argument) {
    return pass_parsed(argument, parse_impressions);
}

static bool pass_tags(const struct argument *argument) {
    return pass_parsed(argument, parse_tags);
}

static bool pass_subject(const struct argument *argument) {
    return pass_parsed(argument, parse_subject);
}

enum {
    LEARNERS = BUILD | TRAIN,
    RECORDERS = BUILD | ADD | CONVERT,
    SEARCHERS = SEARCH | EVAL,
    MATCHERS = SEARCHERS | DEDUPE | CALIBRATE | ADD,
    FILTERERS = SEARCHERS | DEDUPE | CALIBRATE | LIST | EXPORT,
    FILE_MAKERS = LEARNERS | BACKUP | MERGE | CALIBRATE | EXPORT | CONVERT,
    SINGLE_THREADED = COMPARE | INFO | LIST | EXPORT | DUMP | CONVERT,
    REPORTERS = BUILD | ADD | SEARCHERS | COMPARE | DEDUPE | INFO | LIST | DUMP,
};

const struct option_spec OPTIONS[] = {
    {.help = "Options"},
    {"output", "FILE", EXPORT | CONVERT, REQUIRED, keep_text, FIELD(output),
     "the file to write (also -o); - is standard output"},
    {"output", "FILE", CALIBRATE, REQUIRED, keep_text, FIELD(output),
     "the file to write (also -o)"},
    {"format", "FORMAT", EXPORT | CONVERT, 0, keep_text, FIELD(file_format),
     "iso, ansi or tsv (default: as the file's name ends)"},
    {"mates", "FILE", EVAL, REQUIRED, keep_text, FIELD(mates_path),
     "a table with the columns query and id"},
    {"mates", "FILE", CALIBRATE, 0, keep_text, FIELD(mates_path),
     "the queries' enrolled mates, which are no strangers: a table with the columns query and id"},
    {"backend", "NAME", LEARNERS, 0, pass_text, FPI_OPTION_BACKEND,
     "triplet-hash (the default), mcc-cluster or a plug-in's"},
    {"profile", "NAME", LEARNERS, 0, pass_text, FPI_OPTION_PROFILE,
     "default, or paper for the method as published"},
    {"set", "NAME=VALUE", LEARNERS, REPEATS, pass_setting, 0, "one of the backend's settings"},
    {"centroids", "FILE", BUILD, 0, keep_text, FIELD(centroids_path),
     "use what `fpindex train` saved, in place of training"},
    {"like", "INDEX", BUILD, 0, keep_text, FIELD(like_path),
     "make a shard with this index's backend, settings and centroids; needs --first-id or a "
     "manifest with ids"},
    {"first-id", "N", BUILD | ADD, 0, keep_number, FIELD(attributes[FPI_ATTRIBUTE_ID]),
     "number the prints from N"},
    {"replace", NULL, ADD, 0, keep_switch, FIELD(replace),
     "let a print take the place of the one that has its id"},
    {"check-duplicates", NULL, ADD, 0, keep_switch, FIELD(check_duplicates),
     "if any print repeats another, list the pairs and commit nothing"},
    {"subject", "N", REMOVE, REPEATS, add_subject, 0, "remove every print of this subject"},
    {"ids", "FILE", REMOVE, 0, keep_text, FIELD(ids_path),
     "remove these ids: one on each line, or a table with the column id"},
    {"sequence", "N", BUILD | ADD | REMOVE, 0, keep_number, FIELD(sequence),
     "commit this number of yours with the change; `fpindex info` shows the last"},
    {"wait", "TIME", ADD | REMOVE | COMPACT, 0, pass_wait, FPI_OPTION_WAIT,
     "how long to wait for another writer (default 30s)"},
    {"top", "K", SEARCH, 0, keep_top, 0, "candidates for each query (default 20)"},
    {"top", "K", EVAL, 0, keep_top, 0, "ranks to measure (default 100; all for a paper profile)"},
    {"threshold", "RATE", SEARCH | COMPARE, 0, pass_threshold, 0,
     "decide, at this false-alarm rate, such as 0.01 or 1%"},
    {"threshold", "RATE", EVAL, 0, pass_threshold, 0,
     "also give FNIR and FPIR at this false-alarm rate, such as 0.01 or 1%"},
    {"threshold", "RATE", DEDUPE | ADD, SHAPES_RESULTS, pass_threshold, 0,
     "the false-alarm rate up to which a pair is a duplicate (default 0.01%)"},
    {"calibration", "FILE", SEARCHERS | COMPARE | DEDUPE | ADD, SHAPES_RESULTS, keep_text,
     FIELD(calibration_path), "take rates from what `fpindex calibrate` saved"},
    {"shard", "INDEX", FILTERERS | INFO | WARM, REPEATS, add_shard, 0,
     "a further part of the gallery"},
    {"latent", NULL, SEARCHERS | COMPARE | CALIBRATE, 0, pass_switch, FPI_OPTION_LATENT,
     "treat every query as a latent"},
    {"rotation", "DEGREES", MATCHERS | COMPARE, SHAPES_RESULTS, pass_rotation, FPI_OPTION_ROTATION,
     "allow this much rotation either way (default 180)"},
    {"effort", "LEVEL", MATCHERS, SHAPES_RESULTS, pass_effort, FPI_OPTION_EFFORT,
     "fast, balanced (the default), thorough or exhaustive"},
    {"by-subject", NULL, SEARCHERS, 0, keep_switch, FIELD(by_subject),
     "rank subjects, in one search for each subject or tenprint record of the queries"},
    {"one-subject", NULL, SEARCHERS, 0, keep_switch, FIELD(one_subject),
     "rank subjects, in one search: all the queries are one person's"},
    {"trust-fingers", NULL, SEARCHERS, 0, keep_switch, FIELD(trust_fingers),
     "in a search by subject, do not allow for swapped or mislabelled fingers"},
    {"shortlist", NULL, SEARCHERS, 0, keep_switch, FIELD(shortlist),
     "stop at the shortlist, with rough scores and no rates, for another matcher"},
    {"explain", NULL, SEARCH, 0, keep_switch, FIELD(explain),
     "give each candidate's paired minutiae, rotation and shift"},
    {"statistics", NULL, SEARCHERS, 0, keep_switch, FIELD(statistics),
     "count the prints at each stage of a search"},
    {"state", "FILE", DEDUPE, 0, keep_text, FIELD(state_path),
     "where the progress is saved (default: INDEX.dedupe)"},
    {"force", NULL, FILE_MAKERS, 0, keep_switch, FIELD(force), "replace the file if it exists"},

    {.help = "What every print is given, whatever its file or the manifest says"},
    {"subject", "N", RECORDERS, 0, keep_subject, FIELD(attributes[FPI_ATTRIBUTE_SUBJECT]),
     "the person"},
    {"finger", "N", RECORDERS, 0, keep_finger, FIELD(attributes[FPI_ATTRIBUTE_FINGER]),
     "1 to 5 from the right thumb, 6 to 10 from the left; 0 is unknown"},
    {"impression", "TYPE", RECORDERS, 0, keep_impression,
     FIELD(attributes[FPI_ATTRIBUTE_IMPRESSION]), "plain, rolled, latent or an ISO code"},
    {"latent", NULL, RECORDERS, 0, keep_switch, FIELD(mark_latent), "mark it as a latent"},
    {"tags", "BITS", RECORDERS, 0, keep_tags, FIELD(attributes[FPI_ATTRIBUTE_TAGS]),
     "64 bits of your own, such as 5 or 0x80"},
    {"label", "TEXT", RECORDERS, 0, keep_text, FIELD(label),
     "what results show (default: its file's name)"},

    {.help = "Filters, which an enrolled print must all pass"},
    {"fingers", "LIST", FILTERERS, SHAPES_RESULTS, pass_fingers, FPI_OPTION_FINGERS,
     "one of these, such as 1,2,6-10, right or left; an unknown finger passes"},
    {"impressions", "LIST", FILTERERS, SHAPES_RESULTS, pass_impressions, FPI_OPTION_IMPRESSIONS,
     "one of these types: plain, rolled, latent or ISO codes"},
    {"tags", "BITS", FILTERERS, SHAPES_RESULTS, pass_tags, FPI_OPTION_TAGS_ALL,
     "all of these tag bits"},
    {"any-tags", "BITS", FILTERERS, SHAPES_RESULTS, pass_tags, FPI_OPTION_TAGS_ANY,
     "at least one of these"},
    {"no-tags", "BITS", FILTERERS, SHAPES_RESULTS, pass_tags, FPI_OPTION_TAGS_NONE,
     "none of these"},
    {"subject", "N", FILTERERS, SHAPES_RESULTS, pass_subject, FPI_OPTION_SUBJECT, "this subject"},
    {"ids", "FILE", FILTERERS, SHAPES_RESULTS, keep_text, FIELD(ids_path),
     "one of these ids: one on each line, or a table with the column id"},

    {.help = "Reading templates"},
    {"manifest", "FILE", READERS & ~COMPARE, 0, keep_text, FIELD(manifest),
     "a CSV or TSV table of ids, subjects, fingers, impression types, tags and labels; with no "
     "other input, the files that it names are read"},
    {"files-from", "FILE", READERS & ~COMPARE, 0, keep_text, FIELD(files_from),
     "also read the paths on this file's lines"},
    {"input-format", "NAME", READERS, 0, pass_text, FPI_OPTION_FORMAT,
     "iso-2005, iso-2011, ansi-2004, ansi-2009, iso-card-normal, iso-card-compact, ansi-nist, "
     "xyt, min, csv or tsv; only the card formats need it"},
    {"convention", "NAME", READERS, 0, pass_text, FPI_OPTION_CONVENTION,
     "the origin and angles of text that does not fix them: iso, nbis, nbis-m1, or "
     "ORIGIN,UNIT,SENSE such as bottom-left,radians,cw"},
    {"resolution", "DPI", READERS, 0, pass_resolution, FPI_OPTION_RESOLUTION,
     "in place of what the input says"},
    {"skip-bad", NULL, READERS & ~COMPARE, 0, pass_switch, FPI_OPTION_SKIP_BAD,
     "list bad records and go on; later prints keep their numbers"},

    {.help = "General"},
    {"format", "FORMAT", REPORTERS, 0, keep_format, 0, "table (the default), tsv or json"},
    {"memory", "SIZE", LEARNERS | ADD | COMPACT | BACKUP | MERGE, 0, pass_memory,
     FPI_OPTION_MEMORY_BUDGET, "working memory, such as 512M or 8G (default 3G)"},
    {"threads", "N", EVERY_COMMAND & ~SINGLE_THREADED, 0, NULL, 0,
     "threads to use (default: one for each core)"},
    {"deadline", "TIME", EVERY_COMMAND & ~INFO, 0, keep_deadline, 0,
     "stop after so long, such as 200ms, 30s, 10m or 8h"},
    {"plugin", "PATH", INDEX_USERS, REPEATS, load_plugin, 0,
     "load a backend from this shared library, which runs its code"},
    {"help", NULL, EVERY_COMMAND, 0, NULL, 0, "show this help"},
    {0},
};

_Static_assert(sizeof OPTIONS / sizeof *OPTIONS <= MOST_OPTIONS, "raise MOST_OPTIONS");
