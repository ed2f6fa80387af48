#include "inputs.h"

#include "values.h"

#include <inttypes.h>
#include <string.h>

const char *input_path(const char *operand) {
    return strcmp(operand, "-") == 0 ? "/dev/stdin" : operand;
}

bool has_inputs(const struct job *job) {
    return job->inputs.count > 0 || job->manifest;
}

size_t next_batch_size(size_t size, double seconds) {
    size = seconds < 0.1   ? size * 8
           : seconds < 0.6 ? size * 2
           : seconds < 3   ? size
                           : (size + 1) / 2;
    return size < LARGEST_BATCH ? size : LARGEST_BATCH;
}

void show_batch(struct job *job, const struct batch *batch, const char *stage) {
    if (stage && batch->fraction >= 0)
        progress_show(&job->progress, stage, batch->fraction);
    else if (stage)
        progress_count(&job->progress, stage, batch->first);
}

static bool give_attributes(struct job *job, fpi_prints *prints, size_t place, uint64_t number) {
    fpi_error *error = &job->error;
    for (uint32_t key = 0; key <= FPI_ATTRIBUTE_ID; key++) {
        uint64_t value = job->attributes[key].value, step = key == FPI_ATTRIBUTE_ID ? number : 0;
        if (step > UINT64_MAX - value)
            return fail(job, "with --first-id %" PRIu64 " the ids would pass 2^64 - 1", value);
        if (job->attributes[key].given && fpi_prints_set(prints, place, key, value + step, error))
            return false;
    }
    if (job->mark_latent && !is_latent(fpi_prints_get(prints, place, FPI_ATTRIBUTE_IMPRESSION)) &&
        fpi_prints_set(prints, place, FPI_ATTRIBUTE_IMPRESSION, FPI_IMPRESSION_LATENT, error))
        return false;
    return !job->label || fpi_prints_set_label(prints, place, job->label, error) == FPI_OK;
}

/* Appends up to `most` prints, of which the first is print `first` of the input. */
static bool read_more(struct job *job, fpi_reader *reader, fpi_prints *prints, size_t most,
                      uint64_t first) {
    size_t before = fpi_prints_count(prints);
    fpi_status status = fpi_reader_read(reader, prints, most, &job->error);
    const char *note;
    for (size_t i = 0; (note = fpi_reader_note(reader, i)); i++)
        warn(job, "%s", note);
    bool among_others = first + fpi_prints_count(prints) > 0 && job->command->bit != COMPARE;
    if (among_others && (status == FPI_ERROR_FORMAT || status == FPI_ERROR_NO_MINUTIAE))
        add_to_failure(job, " (--skip-bad lists bad records and goes on)");
    if (status != FPI_OK)
        return false;
    for (size_t place = before; place < fpi_prints_count(prints); place++) {
        uint64_t number = first + (place - before);
        if (fpi_prints_fault(prints, place)) {
            job->skipped++;
            warn(job, "skipped print %" PRIu64 ": %s", number, fpi_prints_fault(prints, place));
        }
        if (!give_attributes(job, prints, place, number))
            return false;
    }
    return may_go_on(job);
}

static bool open_reader(struct job *job, struct paths paths, fpi_reader **reader) {
    return fpi_reader_open_many(job->context, paths.items, paths.count,
                                job->manifest ? input_path(job->manifest) : NULL, job->options,
                                reader, &job->error) == FPI_OK;
}

static bool check_not_empty(struct job *job, uint64_t good_prints) {
    return good_prints > 0 ||
           fail(job, job->skipped ? "every record of the input was skipped"
                                  : "no record of the input holds a finger view");
}

static bool drain(struct job *job, fpi_reader *reader, struct batch *batch, const char *stage,
                  batch_consumer consume, void *state) {
    for (bool more = true; more;) {
        fpi_prints_clear(batch->prints);
        if (!read_more(job, reader, batch->prints, batch->next_size, batch->first))
            return false;
        size_t count = fpi_prints_count(batch->prints);
        uint64_t size = fpi_reader_size(reader);
        more = count == batch->next_size;
        batch->fraction = size ? (double)fpi_reader_offset(reader) / (double)size : -1;
        if (count && !consume(job, batch, state))
            return false;
        batch->first += count;
        show_batch(job, batch, stage);
    }
    return check_not_empty(job, batch->first - job->skipped);
}

bool read_inputs(struct job *job, const char *stage, size_t batch_size, batch_consumer consume,
                 void *state) {
    struct batch batch = {.next_size = batch_size};
    fpi_reader *reader = NULL;
    show_batch(job, &batch, stage);
    bool done = open_reader(job, job->inputs, &reader) &&
                fpi_prints_create(job->context, &batch.prints, &job->error) == FPI_OK &&
                drain(job, reader, &batch, stage, consume, state);
    fpi_reader_release(reader);
    fpi_prints_release(batch.prints);
    return done;
}

bool gather_inputs(struct job *job, struct paths paths, fpi_prints **prints) {
    fpi_reader *reader = NULL;
    bool done = fpi_prints_create(job->context, prints, &job->error) == FPI_OK &&
                open_reader(job, paths, &reader) && read_more(job, reader, *prints, SIZE_MAX, 0) &&
                check_not_empty(job, fpi_prints_count(*prints) - job->skipped);
    fpi_reader_release(reader);
    return done;
}

const char *print_problem(const fpi_prints *prints, size_t place) {
    const char *fault = fpi_prints_fault(prints, place);
    return fault ? fault : fpi_prints_defect(prints, place);
}

void report_unsearchable(struct job *job, const fpi_prints *prints, size_t place, const char *noun,
                         uint64_t number, const char *reason) {
    if (fpi_prints_fault(prints, place))
        return;
    job->unsearchable++;
    const char *label = fpi_prints_label(prints, place);
    warn(job, "%s%s%s %" PRIu64 " is unsearchable: %s", label, *label ? ": " : "", noun, number,
         reason);
}
