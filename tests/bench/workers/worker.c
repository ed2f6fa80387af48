/* Times calls through the C interface, and the command: interfaces.py gives the protocol. */
#include <fpindex.h>

#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { BATCH = 256, MOST_PROBES = 256, MOST_WORDS = 32, LINE_SIZE = 16384 };

static fpi_error error;
static fpi_context *context;
static fpi_options *options;
static fpi_prints *loaded, *batch;
static fpi_index *used;
static fpi_query *query;
static uint64_t in_syncs;
static bool skips_syncs;

static uint64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static int timed_sync(long call, int file) {
    uint64_t before = nanoseconds();
    long result = skips_syncs ? 0 : syscall(call, file);
    in_syncs += nanoseconds() - before;
    return (int)result;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the library finds these first
 */
int fsync(int file) {
    return timed_sync(SYS_fsync, file);
}

int fdatasync(int file) {
    return timed_sync(SYS_fdatasync, file);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static _Noreturn void fail(const char *cause) {
    fprintf(stderr, "%s\n", cause);
    exit(EXIT_FAILURE);
}

static void must(fpi_status status) {
    if (status != FPI_OK)
        fail(error.message);
}

static uint64_t number(const char *word) {
    return strtoull(word, NULL, 10);
}

static uint64_t set(char **words) {
    static const struct {
        const char *name;
        uint32_t key;
        bool is_text;
    } KEYS[] = {
        {"backend", FPI_OPTION_BACKEND, true}, {"profile", FPI_OPTION_PROFILE, true},
        {"format", FPI_OPTION_FORMAT, true},   {"convention", FPI_OPTION_CONVENTION, true},
        {"effort", FPI_OPTION_EFFORT, false},  {"rotation", FPI_OPTION_ROTATION, false},
        {"top", FPI_OPTION_TOP, false},        {"tags_all", FPI_OPTION_TAGS_ALL, false},
    };
    for (size_t i = 0; i < sizeof KEYS / sizeof *KEYS; i++) {
        if (strcmp(words[0], KEYS[i].name) != 0)
            continue;
        must(KEYS[i].is_text
                 ? fpi_options_set_text(options, KEYS[i].key, words[1], &error)
                 : fpi_options_set(options, KEYS[i].key, (int64_t)number(words[1]), &error));
        fpi_query_set_options(query, options);
        return 0;
    }
    fail("no such option");
}

static uint64_t use(char **words) {
    must(fpi_index_open(context, words[0], &used, &error));
    must(fpi_index_warm(used, NULL, &error));
    return 0;
}

static size_t read_next(fpi_reader *reader, fpi_prints *prints, size_t most) {
    fpi_prints_clear(prints);
    must(fpi_reader_read(reader, prints, most, &error));
    return fpi_prints_count(prints);
}

static uint64_t load(char **words) {
    fpi_reader *reader;
    must(fpi_reader_open(context, words[0], NULL, &reader, &error));
    size_t count = read_next(reader, loaded, SIZE_MAX);
    fpi_reader_release(reader);
    return count;
}

static uint64_t read_all(char **words) {
    fpi_reader *reader;
    uint64_t count = 0;
    must(fpi_reader_open(context, words[0], options, &reader, &error));
    while (read_next(reader, batch, BATCH))
        count += fpi_prints_count(batch);
    fpi_reader_release(reader);
    return count;
}

static uint64_t train(char **words) {
    (void)words;
    fpi_centroids *centroids;
    must(fpi_centroids_train(context, loaded, options, &centroids, &error));
    fpi_centroids_release(centroids);
    return 0;
}

static uint64_t commit(fpi_writer *writer) {
    must(fpi_writer_commit(writer, &error));
    fpi_writer_release(writer);
    return 0;
}

static uint64_t build(char **words) {
    fpi_reader *reader;
    fpi_writer *writer;
    const char *source = words[1];
    must(fpi_reader_open_many(context, &source, 1, words[2], NULL, &reader, &error));
    must(fpi_writer_create(context, words[0], NULL, options, &writer, &error));
    while (read_next(reader, batch, BATCH))
        must(fpi_writer_add(writer, batch, NULL, &error));
    fpi_reader_release(reader);
    return commit(writer);
}

static uint64_t add(char **words) {
    fpi_writer *writer;
    must(fpi_writer_open(context, words[0], NULL, &writer, &error));
    must(fpi_writer_add(writer, loaded, NULL, &error));
    return commit(writer);
}

static uint64_t remove_one(char **words) {
    fpi_writer *writer;
    must(fpi_writer_open(context, words[0], NULL, &writer, &error));
    must(fpi_writer_remove(writer, &(uint64_t){number(words[1])}, 1, &error));
    return commit(writer);
}

static uint64_t compact(char **words) {
    must(fpi_compact(context, words[0], NULL, &error));
    return 0;
}

static uint64_t merge(char **words) {
    fpi_index *shards[2], *joined;
    for (int i = 0; i < 2; i++)
        must(fpi_index_open(context, words[1 + i], &shards[i], &error));
    must(fpi_index_join(shards, 2, &joined, &error));
    must(fpi_index_save(joined, words[0], NULL, &error));
    fpi_index_release(joined);
    for (int i = 0; i < 2; i++)
        fpi_index_release(shards[i]);
    return 0;
}

static uint64_t open_and_close(char **words) {
    fpi_index *opened;
    must(fpi_index_open(context, words[0], &opened, &error));
    fpi_index_release(opened);
    return 0;
}

static uint64_t verify(char **words) {
    fpi_index *opened;
    must(fpi_index_open(context, words[0], &opened, &error));
    must(fpi_index_verify(opened, NULL, &error));
    fpi_index_release(opened);
    return 0;
}

static uint64_t take_checksum(fpi_results *results) {
    uint64_t sum = 0;
    for (size_t i = 0; i < fpi_results_count(results); i++)
        sum += fpi_results_ids(results)[i];
    fpi_results_release(results);
    return sum;
}

static uint64_t search(char **words) {
    uint64_t sum = 0;
    for (uint64_t times = number(words[0]); times > 0; times--) {
        fpi_results *results;
        must(fpi_query_set_print(query, loaded, 0, &error));
        must(fpi_search(used, query, &results, &error));
        sum += take_checksum(results);
    }
    return sum;
}

static uint64_t search_batch(char **words) {
    (void)words;
    static fpi_results *results[MOST_PROBES];
    if (fpi_prints_count(loaded) > MOST_PROBES)
        fail("too many probes");
    must(fpi_search_batch(used, loaded, options, results, &error));
    uint64_t sum = 0;
    for (size_t i = 0; i < fpi_prints_count(loaded); i++)
        sum += take_checksum(results[i]);
    return sum;
}

static uint64_t search_subject(char **words) {
    (void)words;
    fpi_results *results;
    must(fpi_search_subject(used, loaded, options, &results, &error));
    return take_checksum(results);
}

static uint64_t compare(char **words) {
    (void)words;
    fpi_match *match;
    size_t pairs;
    must(fpi_compare(context, loaded, 0, loaded, 1, options, &match, &error));
    fpi_match_pairs(match, &pairs);
    fpi_match_release(match);
    return pairs;
}

static uint64_t dedupe(char **words) {
    fpi_duplicates *duplicates;
    size_t pairs;
    must(fpi_dedupe(used, &(uint64_t){number(words[0])}, 1, options, &duplicates, &error));
    fpi_duplicates_pairs(duplicates, &pairs);
    fpi_duplicates_release(duplicates);
    return pairs;
}

/* The kernel counts the parent's memory in a child's peak, so the parent must be this small. */
static uint64_t run(char **words) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child;
    int status;
    struct rusage usage;
    if (posix_spawn(&child, words[0], &actions, NULL, words, environ) != 0 ||
        wait4(child, &status, 0, &usage) < 0 || status != 0)
        fail("the command failed");
    posix_spawn_file_actions_destroy(&actions);
    return 1024 * (uint64_t)usage.ru_maxrss;
}

static uint64_t syncs(char **words) {
    uint64_t spent = in_syncs;
    in_syncs = 0;
    skips_syncs = strcmp(words[0], "off") == 0;
    return spent;
}

static void answer(char **words) {
    static const struct {
        const char *name;
        uint64_t (*call)(char **words);
    } VERBS[] = {
        {"set", set},
        {"use", use},
        {"load", load},
        {"read", read_all},
        {"train", train},
        {"build", build},
        {"add", add},
        {"remove", remove_one},
        {"compact", compact},
        {"merge", merge},
        {"verify", verify},
        {"open", open_and_close},
        {"search", search},
        {"batch", search_batch},
        {"subject", search_subject},
        {"compare", compare},
        {"dedupe", dedupe},
        {"run", run},
        {"syncs", syncs},
    };
    for (size_t i = 0; words[0] && i < sizeof VERBS / sizeof *VERBS; i++) {
        if (strcmp(words[0], VERBS[i].name) != 0)
            continue;
        uint64_t start = nanoseconds(), value = VERBS[i].call(words + 1);
        printf("%" PRIu64 " %" PRIu64 "\n", nanoseconds() - start, value);
        return;
    }
    fail("no such verb");
}

int main(int argc, char **argv) {
    if (argc != 2)
        return EXIT_FAILURE;
    must(fpi_context_create(NULL, (uint32_t)number(argv[1]), &context, &error));
    must(fpi_options_create(context, &options, &error));
    must(fpi_prints_create(context, &loaded, &error));
    must(fpi_prints_create(context, &batch, &error));
    must(fpi_query_create(context, NULL, &query, &error));
    puts("ready");
    for (char line[LINE_SIZE]; fflush(stdout), fgets(line, sizeof line, stdin);) {
        char *words[MOST_WORDS + 1] = {strtok(line, "\t\n")};
        for (int i = 1; i < MOST_WORDS; i++)
            words[i] = strtok(NULL, "\t\n");
        answer(words);
    }
    return EXIT_SUCCESS;
}
