/*
 * Damaged index, centroids and calibration files. They are too large to be mutated blindly, so the
 * input picks one that the library has just written, and lists edits to its sections.
 */
#include "fingers.h"
#include "fuzz.h"
#include "store/checksum.h"
#include "store/layout.h"

#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { METHODS = 4, PRINTS = 6, MINUTIAE = 16, MOST_EDITS = 16, CALIBRATION_PRINTS = 48 };

/* In place of the library's, so that an edit breaks no checksum. */
uint64_t fpi_checksum(uint64_t seed, const void *bytes, size_t size) {
    (void)seed, (void)bytes, (void)size;
    return 0;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
int fsync(int file) {
    (void)file;
    return 0;
}

int fdatasync(int file) {
    return fsync(file);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

typedef struct image {
    fpi_file_kind kind;
    uint8_t *bytes;
    size_t size;
} image;

/* Bits of edit.how. The lowest two choose a width of 1, 2, 4 or 8 bytes. */
enum { ADDS = 4, SCALES_PLACE = 8 };

typedef struct edit {
    uint8_t region, how;
    uint8_t place[2], value[8];
} edit;

static fpi_context *context;
static fpi_options *options;
static fpi_prints *gallery, *probes;
static fpi_error error;
static image originals[3 * METHODS + 1];
static size_t original_count;
static char folder[] = "/tmp/fpindex-fuzz-XXXXXX", path[sizeof folder + 8];

static void must(fpi_status status) {
    if (status != FPI_OK)
        fprintf(stderr, "%s\n", error.message);
    FUZZ_ASSERT(status == FPI_OK);
}

static void keep_original(fpi_file_kind kind) {
    struct stat facts;
    int file = open(path, O_RDONLY);
    FUZZ_ASSERT(fstat(file, &facts) == 0);
    image kept = {kind, malloc((size_t)facts.st_size), (size_t)facts.st_size};
    FUZZ_ASSERT(read(file, kept.bytes, kept.size) == facts.st_size && close(file) == 0);
    originals[original_count++] = kept;
}

static void write_file(image content) {
    unlink(path);
    int file = open(path, O_WRONLY | O_CREAT, 0600);
    FUZZ_ASSERT(write(file, content.bytes, content.size) == (ssize_t)content.size &&
                close(file) == 0);
}

static fpi_prints *small_prints(size_t count) {
    fpi_prints *prints;
    must(fpi_prints_create(context, &prints, &error));
    for (size_t i = 0; i < count; i++) {
        simulated_print print;
        simulate_print(i, 0, SIMULATED_PLAIN, &print);
        must(fpi_prints_append(prints, print.minutiae, MINUTIAE, &error));
        must(fpi_prints_set_cores(prints, &(fpi_core){500, 500, 90, 1}, i % 2, &error));
        must(fpi_prints_set_ridge_counts(prints, &(fpi_ridge_count){0, 1, 3}, i % 2, &error));
        must(fpi_prints_set_label(prints, i, i % 3 ? "label" : "", &error));
        must(fpi_prints_set(prints, i, FPI_ATTRIBUTE_SUBJECT, i / 2, &error));
        must(fpi_prints_set(prints, i, FPI_ATTRIBUTE_FINGER, i % 3, &error));
        must(fpi_prints_set(prints, i, FPI_ATTRIBUTE_IMPRESSION, i % 2 * 4, &error));
    }
    return prints;
}

/* Adds two prints, and removes an old one. */
static fpi_status commit_changes(uint64_t removed) {
    fpi_writer *writer;
    fpi_status status = fpi_writer_open(context, path, NULL, &writer, &error);
    if (status == FPI_OK)
        status = fpi_writer_add(writer, probes, NULL, &error);
    if (status == FPI_OK)
        status = fpi_writer_remove(writer, &removed, 1, &error);
    if (status == FPI_OK)
        status = fpi_writer_commit(writer, &error);
    fpi_writer_release(writer);
    return status;
}

/* Its centroids, an index of segments, and that index with a tail and a removal. */
static void write_originals(int method) {
    fpi_options *how;
    fpi_centroids *centroids;
    fpi_writer *writer;
    const char *backend = method % 2 ? "mcc-cluster" : "triplet-hash";
    must(fpi_options_create(context, &how, &error));
    must(fpi_options_set_text(how, FPI_OPTION_BACKEND, backend, &error));
    must(fpi_options_set_text(how, FPI_OPTION_PROFILE, method / 2 ? "paper" : "default", &error));
    if (method % 2)
        must(fpi_options_set_setting(how, "clusters", "2", &error));
    must(fpi_options_set(how, FPI_OPTION_SEGMENT_PRINTS, PRINTS, &error));
    must(fpi_options_set(how, FPI_OPTION_REPLACE_FILE, 1, &error));
    must(fpi_centroids_train(context, gallery, how, &centroids, &error));
    must(fpi_centroids_save(centroids, path, how, &error));
    keep_original(FPI_CENTROIDS_FILE);
    must(fpi_writer_create(context, path, NULL, how, &writer, &error));
    must(fpi_writer_add(writer, gallery, NULL, &error));
    must(fpi_writer_commit(writer, &error));
    keep_original(FPI_INDEX_FILE);
    must(commit_changes(2));
    keep_original(FPI_INDEX_FILE);
    fpi_writer_release(writer);
    fpi_centroids_release(centroids);
    fpi_options_release(how);
}

static void write_calibration(void) {
    fpi_prints *strangers = small_prints(CALIBRATION_PRINTS);
    fpi_index *index;
    fpi_calibration *calibration;
    must(fpi_index_build(context, strangers, NULL, NULL, NULL, &index, &error));
    must(fpi_calibrate(index, NULL, NULL, 0, NULL, &calibration, &error));
    unlink(path);
    must(fpi_calibration_save(calibration, path, NULL, &error));
    keep_original(FPI_CALIBRATION_FILE);
    fpi_calibration_release(calibration);
    fpi_index_release(index);
    fpi_prints_release(strangers);
}

static void clean_up(void) {
    unlink(path);
    rmdir(folder);
}

static void set_up(void) {
    FUZZ_ASSERT(mkdtemp(folder) && atexit(clean_up) == 0);
    snprintf(path, sizeof path, "%s/file", folder);
    must(fpi_context_create(NULL, 1, &context, &error));
    must(fpi_options_create(context, &options, &error));
    /* Or so few prints would go to the tail, and compaction would take over no segment's data. */
    must(fpi_options_set(options, FPI_OPTION_SEGMENT_PRINTS, PRINTS, &error));
    gallery = small_prints(PRINTS);
    probes = small_prints(2);
    for (int method = 0; method < METHODS; method++)
        write_originals(method);
    write_calibration();
}

/* The header in force, the last table, or one of the sections that it lists. */
static fpi_extent region_of(image original, uint8_t number) {
    const fpi_extent *table = &((const fpi_header *)original.bytes)->table;
    const uint8_t *listed = original.bytes + table->offset + FPI_TABLE_HEAD_SIZE;
    size_t count = (table->size - FPI_TABLE_HEAD_SIZE) / sizeof *table;
    size_t chosen = number % (count + 3);
    if (chosen < count)
        return ((const fpi_extent *)listed)[chosen];
    return chosen == count ? (fpi_extent){.size = sizeof(fpi_header)} : *table;
}

static void apply(const edit *change, image original, image target) {
    fpi_extent region = region_of(original, change->region);
    size_t width = 1U << change->how % 4, place = change->place[0] | change->place[1] << 8;
    if (region.size < width)
        return;
    place = change->how & SCALES_PLACE ? place * region.size >> 16 : place % region.size;
    uint8_t *at = target.bytes + region.offset + place / width * width;
    uint64_t old = 0, value;
    memcpy(&old, at, width);
    memcpy(&value, change->value, sizeof value);
    value = change->how & ADDS ? old + (uint64_t)(int8_t)value : value;
    memcpy(at, &value, width);
}

/* An index that verifies must answer. */
static bool succeeded(fpi_status status, bool sound) {
    FUZZ_ASSERT(status == FPI_OK || (error.status == status && error.message[0]));
    must(status == FPI_ERROR_DAMAGED && sound ? status : FPI_OK);
    return status == FPI_OK;
}

static void study(fpi_results *results, bool sound) {
    for (size_t place = 0; place < fpi_results_count(results); place++)
        FUZZ_ASSERT(strlen(fpi_results_label(results, place)) <= FPI_MAX_LABEL);
    fpi_match *match = NULL;
    if (fpi_results_count(results) > 0)
        succeeded(fpi_results_explain(results, 0, 0, &match, &error), sound);
    fpi_match_release(match);
    fpi_results_release(results);
}

static void search(fpi_index *index, uint8_t plan, bool sound) {
    fpi_results *results[2];
    must(fpi_options_set(options, FPI_OPTION_EFFORT, plan % 4, &error));
    must(fpi_options_set(options, FPI_OPTION_FINGERS, plan & 4 ? 2 : 0, &error));
    must(fpi_options_set(options, FPI_OPTION_SUBJECT, plan & 8 ? 0 : FPI_SUBJECT_NONE, &error));
    size_t count = plan & 16 ? 1 : 2;
    fpi_status status = plan & 16 ? fpi_search_subject(index, probes, options, results, &error)
                                  : fpi_search_batch(index, probes, options, results, &error);
    for (size_t i = 0; succeeded(status, sound) && i < count; i++)
        study(results[i], sound);
}

static void read_all(fpi_index *index, bool sound) {
    fpi_array *listing;
    if (!succeeded(fpi_index_ids(index, NULL, &listing, &error), sound))
        return;
    fpi_prints *prints = small_prints(0);
    size_t count;
    const uint64_t *ids = fpi_array_cells(listing, &(uint32_t){0}, &count, &(size_t){0});
    FUZZ_ASSERT(succeeded(fpi_index_read(index, ids, count, prints, &error), sound) || !sound);
    fpi_prints_release(prints);
    fpi_array_release(listing);
}

static void use_index(image content, uint8_t plan) {
    fpi_index *index;
    if (!succeeded(fpi_index_open_buffer(context, content.bytes, content.size, &index, &error),
                   false))
        return;
    bool sound = succeeded(fpi_index_verify(index, NULL, &error), false);
    search(index, plan, sound);
    read_all(index, sound);
    fpi_index_release(index);
    if (plan >> 5 < 6) /* writing is slow, and so is done less often */
        return;
    write_file(content);
    succeeded(plan & 32 ? fpi_compact(context, path, options, &error) : commit_changes(1), sound);
}

static void use_centroids(image content, uint8_t plan) {
    fpi_centroids *centroids;
    fpi_index *index;
    write_file(content);
    if (!succeeded(fpi_centroids_load(context, path, &centroids, &error), false))
        return;
    FUZZ_ASSERT(fpi_centroids_settings(centroids) != NULL);
    if (succeeded(fpi_index_build(context, gallery, NULL, centroids, options, &index, &error),
                  true))
        search(index, plan, true);
    fpi_index_release(index);
    fpi_centroids_release(centroids);
}

static void use_calibration(image content, uint8_t plan) {
    fpi_calibration *calibration;
    fpi_match *match;
    write_file(content);
    if (!succeeded(fpi_calibration_load(context, path, &calibration, &error), false))
        return;
    fpi_options_set_calibration(options, calibration);
    must(fpi_compare(context, probes, plan % 2, gallery, plan / 2 % PRINTS, options, &match,
                     &error));
    FUZZ_ASSERT(fpi_match_get(match, FPI_MATCH_RATE) >= 0 &&
                fpi_match_get(match, FPI_MATCH_RATE) <= 1);
    fpi_options_set_calibration(options, NULL);
    fpi_match_release(match);
    fpi_calibration_release(calibration);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static void (*const USES[])(image, uint8_t) = {[FPI_INDEX_FILE] = use_index,
                                                   [FPI_CENTROIDS_FILE] = use_centroids,
                                                   [FPI_CALIBRATION_FILE] = use_calibration};
    if (!context)
        set_up();
    if (size < 2 || size > 2 + MOST_EDITS * sizeof(edit))
        return 0;
    image original = originals[data[0] % original_count], damaged = original;
    damaged.bytes = malloc(damaged.size);
    FUZZ_ASSERT(damaged.bytes);
    memcpy(damaged.bytes, original.bytes, damaged.size);
    for (size_t at = 2; at + sizeof(edit) <= size; at += sizeof(edit))
        apply((const edit *)(data + at), original, damaged);
    USES[damaged.kind](damaged, data[1]);
    free(damaged.bytes);
    return 0;
}

/* One edit that adds nothing, to every second file. */
void fuzz_seeds(fuzz_seed_fn seed) {
    for (size_t i = 0; i < sizeof originals / sizeof *originals; i += 2) {
        uint8_t input[2 + sizeof(edit)] = {(uint8_t)i, (uint8_t)(i * 37), (uint8_t)i, ADDS};
        seed(input, sizeof input);
    }
}
