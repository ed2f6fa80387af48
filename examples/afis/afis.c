/*
 * A day at a fingerprint bureau, with generated prints: afis FOLDER [--recover]
 *
 * The vendor's database is the truth, and the index follows it. Each change is written there first,
 * and its number is committed to the index with it. So the program may be killed at any moment.
 */
#include "vendor.h"

#include <err.h>
#include <errno.h>
#include <fpindex.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define INDEX "gallery.fpi"
#define THRESHOLD 0.001 /* one search in a thousand may pass a stranger */

enum { PEOPLE = 6, CANDIDATES = 3, RESCORED = 10 };

static fpi_error error;
static fpi_context *context;
static fpi_index *gallery;
static int database;

static void must(fpi_status status) {
    if (status != FPI_OK)
        errx(1, "%s", error.message);
}

static fpi_options *options_with(uint32_t key, int64_t value) {
    fpi_options *options;
    must(fpi_options_create(context, &options, &error));
    must(fpi_options_set(options, key, value, &error));
    return options;
}

/* An id says where the database keeps the template. */
static uint64_t id_of(uint64_t change_number, uint32_t finger) {
    return change_number * FINGERS + finger;
}

/* The library converts the vendor's units and angles. */
static fpi_prints *prints_of(const change *entry, uint64_t number) {
    fpi_prints *prints;
    fpi_options *frame = options_with(FPI_OPTION_RESOLUTION, VENDOR_DPI);
    must(fpi_options_set_text(frame, FPI_OPTION_CONVENTION, "top-left,256ths,cw", &error));
    must(fpi_prints_create(context, &prints, &error));
    for (uint32_t finger = 0; finger < entry->count; finger++) {
        const vendor_template *own = &entry->templates[finger];
        double rows[VENDOR_MOST_POINTS][4];
        for (uint32_t i = 0; i < own->count; i++) {
            vendor_point point = own->points[i];
            memcpy(rows[i], (double[]){point.x, point.y, point.direction, point.quality},
                   sizeof *rows);
        }
        must(fpi_prints_append_rows(prints, *rows, 4, &(uint64_t){own->count}, 1, frame, &error));
        bool latent = entry->kind == KEEP_LATENT;
        must(fpi_prints_set(prints, finger, FPI_ATTRIBUTE_ID, id_of(number, finger), &error));
        must(fpi_prints_set(prints, finger, FPI_ATTRIBUTE_SUBJECT, entry->subject, &error));
        must(fpi_prints_set(prints, finger, FPI_ATTRIBUTE_FINGER, latent ? 0 : finger + 1, &error));
        must(fpi_prints_set(prints, finger, FPI_ATTRIBUTE_IMPRESSION,
                            latent ? FPI_IMPRESSION_LATENT : FPI_IMPRESSION_LIVE_ROLLED, &error));
    }
    fpi_options_release(frame);
    return prints;
}

/* Leaves no trace in the database or the index. After a crash, it can be done again. */
static void wipe(uint64_t subject, uint64_t before) {
    change entry;
    for (uint64_t number = 1; number < before; number++) {
        database_read(database, number, &entry);
        if (entry.kind == ENROL_PERSON && entry.subject == subject)
            database_write(database, number, &(change){.subject = subject});
    }
    fpi_writer *writer;
    must(fpi_writer_open(context, INDEX, NULL, &writer, &error));
    fpi_status status = fpi_writer_remove_subject(writer, subject, &error);
    if (status != FPI_ERROR_NOT_FOUND)
        must(status == FPI_OK ? fpi_writer_commit(writer, &error) : status);
    fpi_writer_release(writer);
    must(fpi_compact(context, INDEX, NULL, &error));
}

/* Gives the index the changes that it lacks, and returns how many. */
static uint64_t catch_up(void) {
    uint64_t applied, last = database_last(database);
    must(fpi_index_get(gallery, FPI_INDEX_SEQUENCE, &applied, &error));
    if (applied > last)
        errx(1, INDEX " is newer than the database; delete it to have it rebuilt");
    for (uint64_t number = applied + 1; number <= last; number++) {
        change entry;
        database_read(database, number, &entry);
        if (entry.kind == ERASE_PERSON)
            wipe(entry.subject, number);
        fpi_prints *prints = prints_of(&entry, number);
        fpi_writer *writer;
        must(fpi_writer_open(context, INDEX, NULL, &writer, &error));
        must(fpi_writer_add(writer, prints, NULL, &error));
        fpi_writer_set_sequence(writer, number);
        must(fpi_writer_commit(writer, &error));
        fpi_writer_release(writer);
        fpi_prints_release(prints);
    }
    return last - applied;
}

static void record(const change *entry) {
    database_write(database, database_last(database) + 1, entry);
    catch_up();
}

/* The vendor's matcher verifies the best candidates, on the vendor's own templates. */
static int32_t rescore(void *latent, const fpi_prints *probes, size_t probe,
                       const fpi_prints *candidates, double *scores) {
    (void)probes, (void)probe;
    for (size_t i = 0; i < fpi_prints_count(candidates); i++) {
        uint64_t id = fpi_prints_get(candidates, i, FPI_ATTRIBUTE_ID);
        change entry;
        database_read(database, id / FINGERS, &entry);
        scores[i] = vendor_match(latent, &entry.templates[id % FINGERS]);
    }
    return 0;
}

static fpi_options *search_among(int impression) {
    fpi_options *options = options_with(FPI_OPTION_IMPRESSIONS, 1 << impression);
    must(fpi_options_set(options, FPI_OPTION_TOP, CANDIDATES, &error));
    must(fpi_options_set_real(options, FPI_OPTION_THRESHOLD, THRESHOLD, &error));
    return options;
}

static void report(const fpi_results *results) {
    if (fpi_results_status(results) != FPI_OK)
        printf("not searched: %s\n", fpi_results_reason(results));
    else
        printf("%s\n", fpi_decision_text(fpi_results_decision(results)));
    for (size_t place = 0; place < fpi_results_count(results); place++) {
        fpi_match *match;
        size_t pairs;
        must(fpi_results_explain(results, place, 0, &match, &error));
        fpi_match_pairs(match, &pairs);
        uint64_t subject = fpi_results_subjects(results)[place];
        if (subject == (uint64_t)FPI_SUBJECT_NONE)
            printf("  latent %" PRIu64, fpi_results_ids(results)[place]);
        else
            printf("  person %" PRIu64 ", finger %d", subject, fpi_results_fingers(results)[place]);
        printf(": score %.1f, false-alarm rate %.2g, %zu paired minutiae\n",
               fpi_results_scores(results)[place], fpi_results_rates(results)[place], pairs);
        fpi_match_release(match);
    }
}

static void search_unsolved(const fpi_prints *card) {
    fpi_options *options = search_among(FPI_IMPRESSION_LATENT);
    fpi_results *results[FINGERS];
    must(fpi_search_batch(gallery, card, options, results, &error));
    for (int finger = 0; finger < FINGERS; finger++) {
        if (fpi_results_decision(results[finger]) == FPI_DECISION_EXAMINE) {
            printf("Reverse search with finger %d: ", finger + 1);
            report(results[finger]);
        }
        fpi_results_release(results[finger]);
    }
    fpi_options_release(options);
}

/* Takes the ten fingers of `person`, who claims to be `subject`. */
static void enrol(uint64_t subject, uint64_t person, uint32_t take) {
    change entry = {.subject = subject, .kind = ENROL_PERSON, .count = FINGERS};
    uint64_t number = database_last(database) + 1, ids[FINGERS];
    for (uint32_t finger = 0; finger < FINGERS; finger++) {
        entry.templates[finger] = vendor_capture(person, finger, take, false);
        ids[finger] = id_of(number, finger);
    }
    fpi_prints *card = prints_of(&entry, number);
    fpi_duplicates *duplicates;
    size_t count;
    must(fpi_dedupe_new(gallery, card, ids, NULL, &duplicates, &error));
    const fpi_duplicate *pairs = fpi_duplicates_pairs(duplicates, &count);
    if (count > 0) {
        printf("Refused person %" PRIu64 ": %zu prints are known, such as print %" PRIu64 "\n",
               subject, count, pairs->other);
    } else {
        record(&entry);
        printf("Enrolled person %" PRIu64 "\n", subject);
        search_unsolved(card);
    }
    fpi_duplicates_release(duplicates);
    fpi_prints_release(card);
}

/* Searches for a mark that `person` left, and keeps it if nobody passes. */
static void investigate(uint64_t person, uint32_t finger) {
    change mark = {
        (uint64_t)FPI_SUBJECT_NONE, KEEP_LATENT, 1, {vendor_capture(person, finger, 1, true)}};
    fpi_prints *probe = prints_of(&mark, 0);
    fpi_options *options = search_among(FPI_IMPRESSION_LIVE_ROLLED);
    must(fpi_options_set(options, FPI_OPTION_RESCORED, RESCORED, &error));
    fpi_options_set_rescorer(options, rescore, mark.templates);
    fpi_results *results;
    must(fpi_search_batch(gallery, probe, options, &results, &error));
    printf("Latent left by person %" PRIu64 ": ", person);
    report(results);
    if (fpi_results_decision(results) == FPI_DECISION_NO_HIT) {
        record(&mark);
        printf("Kept it as latent %" PRIu64 "\n", id_of(database_last(database), 0));
    }
    fpi_results_release(results);
    fpi_options_release(options);
    fpi_prints_release(probe);
}

static void work_a_day(void) {
    uint64_t first = database_last(database) + 1, latecomer = first + PEOPLE;
    for (uint64_t person = first; person < latecomer; person++)
        enrol(person, person, 0);
    enrol(latecomer + 1, first, 1); /* the first comes back under another name */
    investigate(first + 1, 1);
    investigate(latecomer, 1);
    enrol(latecomer, latecomer, 0);
    record(&(change){.subject = first + 2, .kind = ERASE_PERSON});
    printf("Erased person %" PRIu64 "\n", first + 2);
}

static void open_gallery(void) {
    fpi_writer *writer;
    fpi_status status = fpi_writer_create(context, INDEX, NULL, NULL, &writer, &error);
    if (status != FPI_ERROR_EXISTS)
        must(status == FPI_OK ? fpi_writer_commit(writer, &error) : status);
    fpi_writer_release(writer);
    must(fpi_index_open(context, INDEX, &gallery, &error));
}

int main(int count, char **words) {
    bool only_recover = count == 3 && strcmp(words[2], "--recover") == 0;
    if ((count != 2 && !only_recover) || words[1][0] == '-')
        errx(2, "usage: afis FOLDER [--recover]");
    if ((mkdir(words[1], 0700) != 0 && errno != EEXIST) || chdir(words[1]) != 0)
        err(1, "%s", words[1]);
    setlinebuf(stdout);
    database = database_open("database");
    must(fpi_context_create(NULL, 0, &context, &error));
    open_gallery();
    printf("Changes replayed: %" PRIu64 "\n", catch_up());
    if (!only_recover)
        work_a_day();
    fpi_index_release(gallery);
    fpi_context_release(context);
    return 0;
}
