#include "gallery.h"

#include "inputs.h"
#include "lists.h"

#include <stdlib.h>

bool open_indexes(struct job *job, const char *first, struct paths others) {
    size_t count = 1 + others.count;
    fpi_index **shards = calloc(count, sizeof *shards);
    if (!shards)
        return fail(job, "out of memory");
    bool done = true;
    for (size_t i = 0; done && i < count; i++)
        done = fpi_index_open(job->context, i ? others.items[i - 1] : first, &shards[i],
                              &job->error) == FPI_OK;
    if (count == 1)
        job->index = shards[--count];
    else if (done)
        done = fpi_index_join(shards, count, &job->index, &job->error) == FPI_OK;
    while (count--)
        fpi_index_release(shards[count]);
    free(shards);
    return done && fpi_index_centroids(job->index, &job->centroids, &job->error) == FPI_OK;
}

static bool filter_by_ids(struct job *job) {
    struct numbers ids = {0};
    bool done = read_id_list(job, &ids) &&
                fpi_options_set_ids(job->options, ids.items, ids.count, &job->error) == FPI_OK;
    free(ids.items);
    return done;
}

bool open_gallery(struct job *job) {
    if (open_indexes(job, job->target, job->shards))
        return !job->ids_path || filter_by_ids(job);
    if (job->error.status == FPI_ERROR_FORMAT && job->inputs.count && !job->shards.count)
        add_to_failure(job, "; the index comes first");
    return false;
}

bool list_enrolled(struct job *job, struct enrolled *enrolled) {
    *enrolled = (struct enrolled){0};
    fpi_index *pinned;
    if (fpi_index_pin(job->index, &pinned, &job->error))
        return false;
    fpi_index_release(job->index);
    job->index = pinned;
    if (fpi_index_ids(job->index, job->options, &enrolled->array, &job->error))
        return false;
    uint32_t type;
    size_t columns;
    enrolled->ids = fpi_array_cells(enrolled->array, &type, &enrolled->count, &columns);
    return true;
}

static bool append_enrolled(struct job *job, const uint64_t *ids, size_t count,
                            fpi_prints *prints) {
    fpi_status status = fpi_index_read(job->index, ids, count, prints, &job->error);
    if (status != FPI_ERROR_NOT_FOUND)
        return status == FPI_OK;
    return count == 1 || (append_enrolled(job, ids, count / 2, prints) &&
                          append_enrolled(job, ids + count / 2, count - count / 2, prints));
}

bool read_enrolled(struct job *job, const uint64_t *ids, size_t count, fpi_prints *prints) {
    fpi_prints_clear(prints);
    return append_enrolled(job, ids, count, prints);
}

bool walk_gallery(struct job *job, const char *stage, prints_consumer consume, void *state) {
    struct enrolled enrolled;
    fpi_prints *prints = NULL;
    bool done = list_enrolled(job, &enrolled) &&
                fpi_prints_create(job->context, &prints, &job->error) == FPI_OK;
    for (size_t first = 0; done && first < enrolled.count; first += LARGEST_BATCH) {
        size_t left = enrolled.count - first;
        progress_show(&job->progress, stage, (double)first / (double)enrolled.count);
        done = may_go_on(job) &&
               read_enrolled(job, enrolled.ids + first, left < LARGEST_BATCH ? left : LARGEST_BATCH,
                             prints) &&
               consume(job, prints, state);
    }
    progress_hide(&job->progress);
    fpi_prints_release(prints);
    fpi_array_release(enrolled.array);
    return done;
}
