/* The commands that change an index or copy it, but enrol nothing. */
#include "changes.h"
#include "commands.h"
#include "gallery.h"
#include "interrupt.h"
#include "lists.h"
#include "target.h"

#include <inttypes.h>
#include <stdlib.h>

bool commit(struct job *job, fpi_writer *writer) {
    if (job->sequence.given)
        fpi_writer_set_sequence(writer, job->sequence.value);
    await_library(true);
    uint64_t compaction;
    if (!may_go_on(job) || fpi_writer_commit(writer, &job->error) ||
        fpi_writer_get(writer, FPI_INDEX_COMPACTION_STATUS, &compaction, &job->error))
        return false;
    if (compaction != FPI_OK)
        warn(job,
             "%s: committed, but compacting it failed (%s), so it keeps its removed prints and "
             "grows; run `fpindex compact`",
             job->target, fpi_status_text((fpi_status)compaction));
    return true;
}

static bool gather_ids(struct job *job, struct numbers *ids) {
    if (job->inputs.count == 0 && !job->ids_path && job->subjects.count == 0)
        return misuse(job, "ID, --subject or --ids is missing");
    for (size_t i = 0; i < job->inputs.count; i++) {
        uint64_t id;
        const char *rest = parse_digits(job->inputs.items[i], &id);
        if (!rest || *rest)
            return misuse(job, "an ID is a whole number, not \"%s\"; --ids takes a file of them",
                          job->inputs.items[i]);
        if (!numbers_append(job, ids, id))
            return false;
    }
    if (job->ids_path && !read_id_list(job, ids))
        return false;
    numbers_make_set(ids);
    numbers_make_set(&job->subjects);
    return true;
}

static bool remove_prints(struct job *job, fpi_writer *writer, const struct numbers *ids) {
    fpi_error *error = &job->error;
    uint64_t before, after;
    if (fpi_writer_get(writer, FPI_INDEX_PRINTS, &before, error))
        return false;
    fpi_status status = ids->count ? fpi_writer_remove(writer, ids->items, ids->count, error) : 0;
    for (size_t i = 0; status == FPI_OK && i < job->subjects.count; i++)
        status = fpi_writer_remove_subject(writer, job->subjects.items[i], error);
    if (status != FPI_OK)
        add_to_failure(job, "; nothing was removed");
    if (status || fpi_writer_get(writer, FPI_INDEX_PRINTS, &after, error) || !commit(job, writer))
        return false;
    announce(job, job->target,
             "removed %" PRIu64 " of %" PRIu64
             " prints from searches; `fpindex compact` erases them from the file",
             before - after, before);
    return true;
}

bool run_remove(struct job *job) {
    struct numbers ids = {0};
    fpi_writer *writer = NULL;
    bool done =
        gather_ids(job, &ids) &&
        fpi_writer_open(job->context, job->target, job->options, &writer, &job->error) == FPI_OK &&
        remove_prints(job, writer, &ids);
    fpi_writer_release(writer);
    free(ids.items);
    return done;
}

/* Says what the index at `path` has come to. */
static bool announce_index(struct job *job, const char *path, const char *deed) {
    fpi_index *index;
    uint64_t prints, bytes;
    bool done = fpi_index_open(job->context, path, &index, &job->error) == FPI_OK &&
                fpi_index_get(index, FPI_INDEX_PRINTS, &prints, &job->error) == FPI_OK &&
                fpi_index_get(index, FPI_INDEX_BYTES, &bytes, &job->error) == FPI_OK;
    fpi_index_release(index);
    if (done)
        announce(job, path, "%s (prints: %" PRIu64 ", bytes: %" PRIu64 ")", deed, prints, bytes);
    return done;
}

bool run_compact(struct job *job) {
    await_library(true);
    return fpi_compact(job->context, job->target, job->options, &job->error) == FPI_OK &&
           announce_index(job, job->target, "compacted, and removed prints erased");
}

static bool save_as(struct job *job, const char *path, const char *deed) {
    await_library(true);
    return fpi_index_save(job->index, path, job->options, &job->error) == FPI_OK &&
           announce_index(job, path, deed);
}

bool run_backup(struct job *job) {
    const char *copy = job->inputs.items[0];
    return check_target(job, copy, FILE_INDEX) && open_gallery(job) && save_as(job, copy, "copied");
}

bool run_merge(struct job *job) {
    struct paths others = {job->inputs.items + 1, job->inputs.count - 1};
    return check_target(job, job->target, FILE_INDEX) &&
           open_indexes(job, job->inputs.items[0], others) && save_as(job, job->target, "merged");
}
