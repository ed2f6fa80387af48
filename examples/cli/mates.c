#include "mates.h"

#include "gallery.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WARNINGS = 10 };

static bool load(struct job *job, struct mates *mates) {
    fpi_array *table;
    if (fpi_mates_load(job->context, job->mates_path, &table, &job->error))
        return false;
    uint32_t type;
    size_t columns;
    const void *cells = fpi_array_cells(table, &type, &mates->count, &columns);
    mates->pairs = calloc(mates->count, sizeof *mates->pairs);
    mates->subjects = calloc(mates->count, sizeof *mates->subjects);
    if (mates->pairs) {
        memcpy(mates->pairs, cells, mates->count * sizeof *mates->pairs);
        qsort(mates->pairs, mates->count, sizeof *mates->pairs, compare_numbers);
    }
    fpi_array_release(table);
    return (mates->pairs && mates->subjects) || fail(job, "out of memory");
}

static bool look_up(struct job *job, struct mates *mates, fpi_prints *print) {
    size_t absent = 0;
    for (size_t i = 0; i < mates->count; i++) {
        const struct mate *pair = &mates->pairs[i];
        if (!may_go_on(job) || !read_enrolled(job, &pair->id, 1, print))
            return false;
        bool enrolled = fpi_prints_count(print) > 0;
        mates->subjects[i] =
            enrolled ? fpi_prints_get(print, 0, FPI_ATTRIBUTE_SUBJECT) : (uint64_t)FPI_SUBJECT_NONE;
        if (!enrolled && absent++ < MOST_WARNINGS)
            warn(job, "%s: id %" PRIu64 ", a mate of query %" PRIu64 ", is not enrolled",
                 job->mates_path, pair->id, pair->query);
    }
    if (absent > MOST_WARNINGS)
        warn(job, "%s: in all, %zu of %zu mates are not enrolled", job->mates_path, absent,
             mates->count);
    return true;
}

bool read_mates(struct job *job, struct mates *mates) {
    fpi_prints *print = NULL;
    bool done = load(job, mates) &&
                fpi_prints_create(job->context, &print, &job->error) == FPI_OK &&
                look_up(job, mates, print);
    fpi_prints_release(print);
    return done;
}

bool check_queries_exist(struct job *job, const struct mates *mates, uint64_t count) {
    size_t stray = first_mate(mates, count);
    return stray == mates->count ||
           fail(job, "%s: there is no query %" PRIu64 "; they run from 0 to %" PRIu64,
                job->mates_path, mates->pairs[stray].query, count - 1);
}

size_t first_mate(const struct mates *mates, uint64_t query) {
    return first_at_least((const uint64_t *)mates->pairs, mates->count, 2, query);
}
