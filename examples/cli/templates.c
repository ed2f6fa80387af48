/* The commands that write prints out: dump, convert and export. */
#include "commands.h"
#include "gallery.h"
#include "inputs.h"
#include "target.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct exporting {
    fpi_exporter *exporter;
    bool to_file;
    uint64_t prints;
};

/* The exporter has options of its own, as the job's name the format of the input. */
static bool start_export(struct job *job, struct exporting *exporting) {
    fpi_error *error = &job->error;
    const char *format = job->file_format ? job->file_format : "";
    exporting->to_file = strcmp(job->output, "-") != 0;
    if (exporting->to_file && !check_target(job, job->output, FILE_OTHER))
        return false;
    if (!exporting->to_file && !*format)
        return misuse(job, "standard output needs --format iso, ansi or tsv");
    if (!exporting->to_file && strcasecmp(format, "tsv") != 0 && isatty(STDOUT_FILENO))
        return misuse(job, "binary records are not written to a terminal");
    fpi_options *options;
    bool done =
        fpi_options_create(job->context, &options, error) == FPI_OK &&
        (!*format || fpi_options_set_text(options, FPI_OPTION_FORMAT, format, error) == FPI_OK) &&
        fpi_options_set(options, FPI_OPTION_REPLACE_FILE, job->force, error) == FPI_OK &&
        fpi_exporter_create(job->context, exporting->to_file ? job->output : NULL, options,
                            &exporting->exporter, error) == FPI_OK;
    fpi_options_release(options);
    if (!done && error->status == FPI_ERROR_ARGUMENT)
        job->status = EXIT_USAGE;
    return done;
}

static bool pass_on(struct job *job, const struct exporting *exporting) {
    size_t size = 0;
    const void *bytes = exporting->to_file ? NULL : fpi_exporter_take(exporting->exporter, &size);
    if (size == 0)
        return true;
    progress_hide(&job->progress);
    fwrite(bytes, 1, size, stdout);
    return flush_output(job);
}

static bool export_prints(struct job *job, const fpi_prints *prints, void *state) {
    struct exporting *exporting = state;
    exporting->prints += fpi_prints_count(prints);
    return fpi_exporter_add(exporting->exporter, prints, &job->error) == FPI_OK &&
           pass_on(job, exporting);
}

static bool export_batch(struct job *job, struct batch *batch, void *exporting) {
    return export_prints(job, batch->prints, exporting);
}

static bool finish_export(struct job *job, struct exporting *exporting, bool done) {
    done = done && may_go_on(job) &&
           fpi_exporter_commit(exporting->exporter, &job->error) == FPI_OK &&
           pass_on(job, exporting);
    fpi_exporter_release(exporting->exporter);
    if (done && exporting->to_file)
        announce(job, job->output, "written (prints: %" PRIu64 ")",
                 exporting->prints - job->skipped);
    return done;
}

bool run_convert(struct job *job) {
    struct exporting exporting = {0};
    return finish_export(job, &exporting,
                         start_export(job, &exporting) &&
                             read_inputs(job, "reading", LARGEST_BATCH, export_batch, &exporting));
}

bool run_export(struct job *job) {
    struct exporting exporting = {0};
    return finish_export(job, &exporting,
                         start_export(job, &exporting) && open_gallery(job) &&
                             walk_gallery(job, "exporting", export_prints, &exporting));
}

enum { PRINT, X, Y, ANGLE, TYPE, QUALITY, CONVENTION, FINGER, IMPRESSION, LABEL };

static void dump_print(struct listing *listing, const fpi_prints *prints, size_t place) {
    static const char *const types[] = {[FPI_MINUTIA_UNKNOWN] = "unknown",
                                        [FPI_MINUTIA_ENDING] = "ending",
                                        [FPI_MINUTIA_BIFURCATION] = "bifurcation"};
    set_integer(listing, FINGER, fpi_prints_get(prints, place, FPI_ATTRIBUTE_FINGER));
    set_integer(listing, IMPRESSION, fpi_prints_get(prints, place, FPI_ATTRIBUTE_IMPRESSION));
    set_text(listing, LABEL, fpi_prints_label(prints, place));
    listing_object(listing, 0);
    size_t count;
    const fpi_minutia *minutiae = fpi_prints_minutiae(prints, place, &count);
    for (size_t i = 0; i < count; i++) {
        set_hundredths(listing, X, minutiae[i].x);
        set_hundredths(listing, Y, minutiae[i].y);
        set_hundredths(listing, ANGLE, minutiae[i].angle);
        set_text(listing, TYPE, types[minutiae[i].type]);
        set_integer(listing, QUALITY, minutiae[i].quality);
        listing_row(listing, 1);
    }
    if (count)
        return;
    for (int column = X; column <= QUALITY; column++)
        set_text(listing, column, "NA"); /* which reads back as a print with no minutiae */
    listing_line(listing);
}

static bool dump_batch(struct job *job, struct batch *batch, void *listing) {
    progress_hide(&job->progress);
    for (size_t i = 0; i < fpi_prints_count(batch->prints); i++) {
        set_integer(listing, PRINT, batch->first + i);
        dump_print(listing, batch->prints, i);
    }
    return flush_output(job);
}

bool run_dump(struct job *job) {
    static const struct column columns[] = {
        {"print", 7, CELL_NUMBER, 0, 0},
        {"x", 8, CELL_NUMBER, 1, 0},
        {"y", 8, CELL_NUMBER, 1, 0},
        {"angle", 6, CELL_NUMBER, 1, 0},
        {"type", 11, CELL_TEXT, 1, 0},
        {"quality", 7, CELL_NUMBER, 1, 0},
        {"convention", 10, CELL_TEXT, 0, NOT_IN_JSON},
        {"finger", 6, CELL_NUMBER, 0, 0},
        {"impression", 10, CELL_NUMBER, 0, 0},
        {"label", 0, CELL_TEXT, 0, NOT_IN_TABLE},
        {0},
    };
    if (job->format == FORMAT_TSV) {
        job->output = "-";
        job->file_format = "tsv";
        return run_convert(job);
    }
    struct listing listing = {.format = job->format, .columns = columns, .lists = {"minutiae"}};
    set_text(&listing, CONVENTION, "iso");
    if (!read_inputs(job, "reading", LARGEST_BATCH, dump_batch, &listing))
        return false;
    progress_hide(&job->progress);
    listing_end(&listing);
    return true;
}
