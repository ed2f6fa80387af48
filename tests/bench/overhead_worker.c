/* Does the jobs that overhead.py times: overhead_worker GALLERY QUERIES FOLDER */
#include <fpindex.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CALLS = 200, SMALL = 10, MOST_PRINTS = 1000, PATH_SIZE = 4096 };

static fpi_error error;
static fpi_context *context;

static void require(fpi_status status) {
    if (status == FPI_OK)
        return;
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

static fpi_options *options_with(uint32_t key, int64_t value) {
    fpi_options *options;
    require(fpi_options_create(context, &options, &error));
    require(fpi_options_set(options, key, value, &error));
    return options;
}

static fpi_prints *read_prints(const char *path, size_t most) {
    fpi_prints *prints;
    fpi_reader *reader;
    require(fpi_prints_create(context, &prints, &error));
    require(fpi_reader_open(context, path, NULL, &reader, &error));
    require(fpi_reader_read(reader, prints, most, &error));
    fpi_reader_release(reader);
    return prints;
}

static uint64_t enrol(const char *gallery, const char *path) {
    fpi_prints *prints = read_prints(gallery, MOST_PRINTS);
    size_t count = fpi_prints_count(prints);
    uint64_t ids[MOST_PRINTS];
    for (size_t i = 0; i < count; i++)
        ids[i] = i;
    fpi_options *options = options_with(FPI_OPTION_REPLACE_FILE, 1);
    fpi_writer *writer;
    require(fpi_writer_create(context, path, NULL, options, &writer, &error));
    require(fpi_writer_add(writer, prints, ids, &error));
    require(fpi_writer_commit(writer, &error));
    fpi_writer_release(writer);
    fpi_options_release(options);
    fpi_prints_release(prints);
    return count;
}

static uint64_t take_checksum(fpi_results *results) {
    uint64_t sum = 0;
    for (size_t i = 0; i < fpi_results_count(results); i++)
        sum += fpi_results_ids(results)[i];
    fpi_results_release(results);
    return sum;
}

static uint64_t search(fpi_index *index, const fpi_prints *probes) {
    fpi_results *results[MOST_PRINTS];
    require(fpi_search_batch(index, probes, NULL, results, &error));
    uint64_t sum = 0;
    for (size_t i = 0; i < fpi_prints_count(probes); i++)
        sum += take_checksum(results[i]);
    return sum;
}

static uint64_t call(fpi_index *index, fpi_query *query, const fpi_prints *probes) {
    uint64_t sum = 0;
    for (int i = 0; i < CALLS; i++) {
        fpi_results *results;
        require(fpi_query_set_print(query, probes, 0, &error));
        require(fpi_search(index, query, &results, &error));
        sum += take_checksum(results);
    }
    return sum;
}

int main(int argc, char **argv) {
    if (argc != 4)
        return EXIT_FAILURE;
    char path[PATH_SIZE];
    fpi_index *index, *small;
    fpi_query *query;
    require(fpi_context_create(NULL, 1, &context, &error));
    snprintf(path, sizeof path, "%s/gallery.fpi", argv[3]);
    enrol(argv[1], path);
    require(fpi_index_open(context, path, &index, &error));
    require(
        fpi_index_build(context, read_prints(argv[1], SMALL), NULL, NULL, NULL, &small, &error));
    require(fpi_query_create(context, options_with(FPI_OPTION_TOP, 5), &query, &error));
    const fpi_prints *probes = read_prints(argv[2], MOST_PRINTS);
    snprintf(path, sizeof path, "%s/enrolled.fpi", argv[3]);
    puts("ready");
    for (char job[16]; fflush(stdout), fgets(job, sizeof job, stdin);)
        printf("%" PRIu64 "\n", !strcmp(job, "enrol\n")    ? enrol(argv[1], path)
                                : !strcmp(job, "search\n") ? search(index, probes)
                                                           : call(small, query, probes));
    return EXIT_SUCCESS;
}
