/* The commands that look at an index: info, list, verify and warm. */
#include "commands.h"
#include "gallery.h"

#include <inttypes.h>

bool run_info(struct job *job) {
    struct {
        const char *name;
        uint32_t key;
        uint64_t value;
    } figures[] = {
        {"prints", FPI_INDEX_PRINTS, 0},
        {"unsearchable", FPI_INDEX_UNSEARCHABLE, 0},
        {"minutiae", FPI_INDEX_MINUTIAE, 0},
        {"segments", FPI_INDEX_SEGMENTS, 0},
        {"bytes", FPI_INDEX_BYTES, 0},
        {"format_version", FPI_INDEX_FORMAT_VERSION, 0},
        {"latents", FPI_INDEX_LATENTS, 0},
        {"next_id", FPI_INDEX_NEXT_ID, 0},
        {"sequence", FPI_INDEX_SEQUENCE, 0},
        {"removed", FPI_INDEX_REMOVED, 0},
        {"dead_bytes", FPI_INDEX_DEAD_BYTES, 0},
        {"tail", FPI_INDEX_TAIL, 0},
        {"compaction_status", FPI_INDEX_COMPACTION_STATUS, 0},
    };
    const size_t count = sizeof figures / sizeof *figures;
    if (!open_gallery(job))
        return false;
    for (size_t i = 0; i < count; i++)
        if (fpi_index_get(job->index, figures[i].key, &figures[i].value, &job->error))
            return false;

    struct facts facts = {.format = job->format};
    fact(&facts, "backend", CELL_TEXT, "%s", fpi_centroids_backend(job->centroids));
    fact(&facts, "profile", CELL_TEXT, "%s", fpi_centroids_profile(job->centroids));
    fact(&facts, "settings", CELL_TEXT, "%s", fpi_centroids_settings(job->centroids));
    for (size_t i = 0; i < count; i++)
        fact(&facts, figures[i].name, CELL_ID, "%" PRIu64, figures[i].value);
    facts_end(&facts);
    return true;
}

enum { ID, SUBJECT, FINGER, IMPRESSION, TAGS, MINUTIAE, LABEL };

static bool list_prints(struct job *job, const fpi_prints *prints, void *listing) {
    progress_hide(&job->progress);
    for (size_t i = 0; i < fpi_prints_count(prints); i++) {
        size_t count;
        fpi_prints_minutiae(prints, i, &count);
        set_integer(listing, ID, fpi_prints_get(prints, i, FPI_ATTRIBUTE_ID));
        set_subject(listing, SUBJECT, fpi_prints_get(prints, i, FPI_ATTRIBUTE_SUBJECT));
        set_integer(listing, FINGER, fpi_prints_get(prints, i, FPI_ATTRIBUTE_FINGER));
        set_integer(listing, IMPRESSION, fpi_prints_get(prints, i, FPI_ATTRIBUTE_IMPRESSION));
        set_integer(listing, TAGS, fpi_prints_get(prints, i, FPI_ATTRIBUTE_TAGS));
        set_integer(listing, MINUTIAE, count);
        set_text(listing, LABEL, fpi_prints_label(prints, i));
        listing_row(listing, 0);
    }
    return flush_output(job);
}

bool run_list(struct job *job) {
    static const struct column columns[] = {
        {"id", 10, CELL_ID, 0, 0},        {"subject", 19, CELL_ID, 0, 0},
        {"finger", 6, CELL_NUMBER, 0, 0}, {"impression", 10, CELL_NUMBER, 0, 0},
        {"tags", 6, CELL_ID, 0, 0},       {"minutiae", 8, CELL_NUMBER, 0, 0},
        {"label", 0, CELL_TEXT, 0, 0},    {0},
    };
    struct listing listing = {.format = job->format, .columns = columns};
    if (!open_gallery(job) || !walk_gallery(job, "listing", list_prints, &listing))
        return false;
    listing_end(&listing);
    return true;
}

bool run_verify(struct job *job) {
    if (!open_gallery(job) || fpi_index_verify(job->index, job->options, &job->error))
        return false;
    announce(job, job->target, "ok");
    return true;
}

bool run_warm(struct job *job) {
    uint64_t bytes;
    if (!open_gallery(job) || fpi_index_warm(job->index, job->options, &job->error) ||
        fpi_index_get(job->index, FPI_INDEX_BYTES, &bytes, &job->error))
        return false;
    announce(job, job->target, "read into memory (bytes: %" PRIu64 ")", bytes);
    return true;
}
