/* The commands that look at one file: info, verify and dump. */
#include "inputs.h"

#include <inttypes.h>
#include <stdio.h>

bool open_index(struct job *job) {
    return fpi_index_open(job->context, job->target, &job->index, &job->error) == FPI_OK &&
           fpi_index_centroids(job->index, &job->centroids, &job->error) == FPI_OK;
}

bool run_info(struct job *job) {
    struct {
        const char *name;
        uint32_t key;
        uint64_t value;
    } figures[] = {
        {"prints", FPI_INDEX_PRINTS, 0},     {"unsearchable", FPI_INDEX_UNSEARCHABLE, 0},
        {"minutiae", FPI_INDEX_MINUTIAE, 0}, {"segments", FPI_INDEX_SEGMENTS, 0},
        {"bytes", FPI_INDEX_BYTES, 0},       {"format_version", FPI_INDEX_FORMAT_VERSION, 0},
    };
    const size_t count = sizeof figures / sizeof *figures;
    if (!open_index(job))
        return false;
    for (size_t i = 0; i < count; i++)
        if (fpi_index_get(job->index, figures[i].key, &figures[i].value, &job->error))
            return false;

    struct facts facts = {.format = job->format};
    fact(&facts, "backend", CELL_TEXT, "%s", fpi_centroids_backend(job->centroids));
    fact(&facts, "profile", CELL_TEXT, "%s", fpi_centroids_profile(job->centroids));
    fact(&facts, "settings", CELL_TEXT, "%s", fpi_centroids_settings(job->centroids));
    for (size_t i = 0; i < count; i++)
        fact(&facts, figures[i].name, CELL_NUMBER, "%" PRIu64, figures[i].value);
    facts_end(&facts);
    return true;
}

bool run_verify(struct job *job) {
    fpi_options_set_progress(job->options, progress_callback, &job->progress);
    if (!open_index(job) || fpi_index_verify(job->index, job->options, &job->error))
        return false;
    progress_hide(&job->progress);
    printf("%s: ok\n", job->target);
    return true;
}

static void dump_print(struct listing *listing, const fpi_prints *prints, size_t number) {
    static const char *const types[] = {[FPI_MINUTIA_UNKNOWN] = "unknown",
                                        [FPI_MINUTIA_ENDING] = "ending",
                                        [FPI_MINUTIA_BIFURCATION] = "bifurcation"};
    listing_group(listing, "\"finger\": %" PRIu64 ", \"impression\": %" PRIu64,
                  fpi_prints_get(prints, number, FPI_ATTRIBUTE_FINGER),
                  fpi_prints_get(prints, number, FPI_ATTRIBUTE_IMPRESSION));
    size_t count;
    const fpi_minutia *minutiae = fpi_prints_minutiae(prints, number, &count);
    for (const fpi_minutia *minutia = minutiae; minutia < minutiae + count; minutia++)
        listing_row(listing, "%.2f\t%.2f\t%.2f\t%s\t%d", minutia->x, minutia->y, minutia->angle,
                    types[minutia->type], minutia->quality);
    if (count == 0)
        listing_remark(listing, "no minutiae");
}

static bool dump_batch(struct job *job, struct batch *batch, void *listing) {
    progress_hide(&job->progress);
    for (size_t i = 0; i < fpi_prints_count(batch->prints); i++)
        dump_print(listing, batch->prints, i);
    return flush_output(job);
}

bool run_dump(struct job *job) {
    static const struct column columns[] = {
        {"print", 7, CELL_NUMBER},
        {"x", 8, CELL_NUMBER},
        {"y", 8, CELL_NUMBER},
        {"angle", 6, CELL_NUMBER},
        {"type", 11, CELL_TEXT},
        {"quality", 7, CELL_NUMBER},
        {0},
    };
    struct listing listing = {.format = job->format, .columns = columns, .rows_name = "minutiae"};
    if (!read_inputs(job, "reading", LARGEST_BATCH, dump_batch, &listing))
        return false;
    progress_hide(&job->progress);
    listing_end(&listing);
    return true;
}
