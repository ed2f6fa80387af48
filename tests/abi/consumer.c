/* A user's program, built against an install: enrols two prints and finds the second. */
#include <fpindex.h>

#include <stdio.h>
#include <stdlib.h>

enum { MINUTIAE = 40 };

static fpi_error error;

static void require(fpi_status status) {
    if (status == FPI_OK)
        return;
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

static void add_print(fpi_prints *prints, uint32_t seed) {
    fpi_minutia minutiae[MINUTIAE] = {{0}};
    for (int i = 0; i < MINUTIAE; i++) {
        seed = seed * 1664525 + 1013904223;
        minutiae[i].x = (float)(seed >> 24);
        minutiae[i].y = (float)(seed >> 16 & 0xff);
        minutiae[i].angle = (float)(seed >> 8 & 0xff);
    }
    require(fpi_prints_append(prints, minutiae, MINUTIAE, &error));
}

int main(int argc, char **argv) {
    const char *path = argv[argc - 1];
    const uint64_t ids[] = {7, 42};
    fpi_context *context;
    fpi_prints *prints;
    fpi_writer *writer;
    fpi_index *index;
    fpi_results *results[2];
    require(fpi_context_create(NULL, 2, &context, &error));
    require(fpi_prints_create(context, &prints, &error));
    add_print(prints, 1);
    add_print(prints, 2);
    require(fpi_writer_create(context, path, NULL, NULL, &writer, &error));
    require(fpi_writer_add(writer, prints, ids, &error));
    require(fpi_writer_commit(writer, &error));
    require(fpi_index_open(context, path, &index, &error));
    require(fpi_search_batch(index, prints, NULL, results, &error));
    if (fpi_results_count(results[1]))
        printf("%s found %d\n", fpi_version(), (int)fpi_results_ids(results[1])[0]);
    fpi_results_release(results[0]);
    fpi_results_release(results[1]);
    fpi_index_release(index);
    fpi_writer_release(writer);
    fpi_prints_release(prints);
    fpi_context_release(context);
    return EXIT_SUCCESS;
}
