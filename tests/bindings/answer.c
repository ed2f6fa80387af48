/* Answers the cases of cases.txt through the C interface. The other languages must agree. */
#include <fpindex.h>

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 16, MOST_IDS = 256 };

/* What one case holds. All is released after it. */
struct job {
    fpi_context *context;
    fpi_options *options;
    fpi_cancellation *cancellation;
    fpi_prints *prints[2];
    fpi_index *index;
    fpi_query *query;
    fpi_writer *writer;
    fpi_results *results[MOST_IDS];
    fpi_match *match;
    fpi_error error;
};

static uint64_t number(const char *text) {
    return strtoull(text, NULL, 10);
}

static void print_real(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (isnan(value))
        printf(" nan");
    else
        printf(" %016" PRIx64, bits);
}

static void print_results(const fpi_results *results) {
    printf("results %d %u\n", fpi_results_status(results), fpi_results_decision(results));
    for (size_t i = 0; i < fpi_results_count(results); i++) {
        printf("%" PRIu64, fpi_results_ids(results)[i]);
        print_real(fpi_results_scores(results)[i]);
        print_real(fpi_results_rates(results)[i]);
        printf(" %u %" PRIu64 " %u %" PRIu64 " %s\n", fpi_results_flags(results)[i],
               fpi_results_subjects(results)[i], fpi_results_fingers(results)[i],
               fpi_results_tags(results)[i], fpi_results_label(results, i));
    }
}

static void print_match(const fpi_match *match) {
    printf("match");
    for (uint32_t key = FPI_MATCH_SCORE; key <= FPI_MATCH_SHIFT_Y; key++) {
        if (key == FPI_MATCH_FLAGS || key == FPI_MATCH_DECISION)
            printf(" %.0f", fpi_match_get(match, key));
        else
            print_real(fpi_match_get(match, key));
    }
    printf("\n");
    size_t count;
    const fpi_minutia_pair *pairs = fpi_match_pairs(match, &count);
    for (size_t i = 0; i < count; i++)
        printf("%u %u\n", pairs[i].probe, pairs[i].candidate);
}

static int32_t keep_even(void *user, size_t count, const uint64_t *ids, const uint64_t *subjects,
                         const uint64_t *tags, uint8_t *keep) {
    (void)user, (void)subjects, (void)tags;
    for (size_t i = 0; i < count; i++)
        keep[i] = ids[i] % 2 == 0;
    return 0;
}

static int32_t count_minutiae(void *user, const fpi_prints *probes, size_t probe,
                              const fpi_prints *candidates, double *scores) {
    (void)user;
    size_t own, count;
    fpi_prints_minutiae(probes, probe, &own);
    for (size_t i = 0; i < fpi_prints_count(candidates); i++) {
        fpi_prints_minutiae(candidates, i, &count);
        scores[i] = (double)count - (double)own;
    }
    return 0;
}

static fpi_status set_ids(struct job *job, char *list) {
    uint64_t ids[MOST_IDS];
    size_t count = 0;
    for (; *list; list += *list == ',')
        ids[count++] = strtoull(list, &list, 10);
    return fpi_options_set_ids(job->options, ids, count, &job->error);
}

static fpi_status set_option(struct job *job, const char *name, char *value) {
    static const char *const NUMBERS[] = {
        [FPI_OPTION_TOP] = "top",           [FPI_OPTION_LATENT] = "latent",
        [FPI_OPTION_ROTATION] = "rotation", [FPI_OPTION_EFFORT] = "effort",
        [FPI_OPTION_FINGERS] = "fingers",   [FPI_OPTION_TAGS_ALL] = "tags_all",
        [FPI_OPTION_TAGS_ANY] = "tags_any", [FPI_OPTION_TAGS_NONE] = "tags_none",
        [FPI_OPTION_SUBJECT] = "subject",   [FPI_OPTION_SHORTLIST] = "shortlist",
        [FPI_OPTION_RESCORED] = "rescored"};
    for (uint32_t key = 0; key < sizeof NUMBERS / sizeof *NUMBERS; key++)
        if (NUMBERS[key] && !strcmp(name, NUMBERS[key]))
            return fpi_options_set(job->options, key, (int64_t)number(value), &job->error);
    if (!strcmp(name, "threshold"))
        return fpi_options_set_real(job->options, FPI_OPTION_THRESHOLD, strtod(value, NULL),
                                    &job->error);
    if (!strcmp(name, "ids"))
        return set_ids(job, value);
    if (!strcmp(name, "predicate"))
        fpi_options_set_predicate(job->options, keep_even, NULL);
    if (!strcmp(name, "rescorer"))
        fpi_options_set_rescorer(job->options, count_minutiae, NULL);
    if (!strcmp(name, "cancelled"))
        fpi_cancellation_request(job->cancellation);
    return FPI_OK;
}

/* This and the following steps return whether they failed. */
static bool read_prints(struct job *job, int list, const char *path) {
    fpi_reader *reader = NULL;
    bool failed = fpi_prints_create(job->context, &job->prints[list], &job->error) ||
                  fpi_reader_open(job->context, path, NULL, &reader, &job->error) ||
                  fpi_reader_read(reader, job->prints[list], SIZE_MAX, &job->error);
    fpi_reader_release(reader);
    return failed;
}

static bool open_index(struct job *job, const char *path) {
    return fpi_index_open(job->context, path, &job->index, &job->error);
}

static bool print_size(struct job *job, const char *path) {
    uint64_t count;
    if (open_index(job, path) || fpi_index_get(job->index, FPI_INDEX_PRINTS, &count, &job->error))
        return true;
    printf("prints %" PRIu64 "\n", count);
    return false;
}

static bool add(struct job *job, uint64_t first_id) {
    uint64_t ids[MOST_IDS];
    for (size_t i = 0; i < MOST_IDS; i++)
        ids[i] = first_id + i;
    return fpi_writer_add(job->writer, job->prints[0], ids, &job->error);
}

static bool create_gallery(struct job *job) {
    bool failed = read_prints(job, 0, "gallery.iso");
    fpi_prints *prints = job->prints[0];
    for (size_t n = 0; !failed && n < fpi_prints_count(prints); n++)
        failed = fpi_prints_set(prints, n, FPI_ATTRIBUTE_SUBJECT, 1 + n / 4, &job->error) ||
                 fpi_prints_set(prints, n, FPI_ATTRIBUTE_FINGER, 1 + n % 4, &job->error) ||
                 fpi_prints_set(prints, n, FPI_ATTRIBUTE_TAGS, n % 8, &job->error);
    return failed ||
           fpi_writer_create(job->context, "gallery.fpi", NULL, NULL, &job->writer, &job->error) ||
           add(job, 1000) || fpi_writer_commit(job->writer, &job->error);
}

static bool change(struct job *job, char **words) {
    bool enrols = !strcmp(words[0], "enrol");
    uint64_t id = number(words[1 + enrols]);
    return fpi_writer_open(job->context, "gallery.fpi", NULL, &job->writer, &job->error) ||
           (enrols ? read_prints(job, 0, words[1]) || add(job, id)
                   : fpi_writer_remove(job->writer, &id, 1, &job->error) != FPI_OK) ||
           fpi_writer_commit(job->writer, &job->error) || print_size(job, "gallery.fpi");
}

static bool search(struct job *job, size_t probe) {
    return fpi_query_create(job->context, job->options, &job->query, &job->error) ||
           fpi_query_set_print(job->query, job->prints[0], probe, &job->error) ||
           fpi_search(job->index, job->query, job->results, &job->error);
}

static bool look_for(struct job *job, char **words) {
    const fpi_prints *probes = job->prints[0];
    if (!strcmp(words[0], "batch"))
        return fpi_search_batch(job->index, probes, job->options, job->results, &job->error);
    if (!strcmp(words[0], "subject"))
        return fpi_search_subject(job->index, probes, job->options, job->results, &job->error);
    if (!strcmp(words[0], "compare"))
        return read_prints(job, 1, words[3]) ||
               fpi_compare(job->context, probes, number(words[2]), job->prints[1], number(words[4]),
                           job->options, &job->match, &job->error);
    return search(job, number(words[2])) ||
           (!strcmp(words[0], "explain") &&
            fpi_results_explain(job->results[0], 0, 0, &job->match, &job->error));
}

static bool answer(struct job *job, char *line) {
    if (fpi_options_create(job->context, &job->options, &job->error) ||
        fpi_cancellation_create(job->context, &job->cancellation, &job->error))
        return true;
    fpi_options_set_cancellation(job->options, job->cancellation);
    char *words[MOST_WORDS] = {line, "", "", "", ""};
    size_t count = 0;
    for (char *word = strtok(line, " \n"); word; word = strtok(NULL, " \n")) {
        words[count++] = word;
        char *value = strchr(word, '=');
        if (value && (*value = '\0', set_option(job, word, value + 1)))
            return true;
    }
    if (!strcmp(words[0], "open"))
        return print_size(job, words[1]);
    if (!strcmp(words[0], "enrol") || !strcmp(words[0], "remove"))
        return change(job, words);
    if (open_index(job, "gallery.fpi") || read_prints(job, 0, words[1]) || look_for(job, words))
        return true;
    if (job->match)
        print_match(job->match);
    for (size_t i = 0; !job->match && job->results[i]; i++)
        print_results(job->results[i]);
    return false;
}

static void finish(struct job *job, bool failed) {
    if (failed)
        printf("error %d %s\n", job->error.status, job->error.message);
    fpi_match_release(job->match);
    for (size_t i = 0; i < MOST_IDS; i++)
        fpi_results_release(job->results[i]);
    fpi_writer_release(job->writer);
    fpi_query_release(job->query);
    fpi_index_release(job->index);
    fpi_prints_release(job->prints[0]);
    fpi_prints_release(job->prints[1]);
    fpi_cancellation_release(job->cancellation);
    fpi_options_release(job->options);
    *job = (struct job){.context = job->context};
}

int main(void) {
    struct job job = {0};
    finish(&job, fpi_context_create(NULL, 2, &job.context, &job.error) || create_gallery(&job));
    char line[256];
    while (fgets(line, sizeof line, stdin)) {
        printf("> %s", line);
        finish(&job, answer(&job, line));
    }
    fpi_context_release(job.context);
    return EXIT_SUCCESS;
}
