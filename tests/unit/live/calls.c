#include "calls.h"

#include "match/rates.h"

enum { SHARDS = 2, SHARD_PRINTS = 8, PROBES = 3, CALIBRATION_PROBES = 24 };

static const uint64_t ENROLLED[PROBES] = {1, SHARD_PRINTS, SHARD_PRINTS + 3};
static const char *shard_paths[SHARDS], *calibration_path;

/* Calls leave their handles here, to be released together. */
typedef struct handles {
    fpi_context *owner;
    const fpi_options *how;
    fpi_index *shards[SHARDS], *index, *made;
    fpi_prints *probes, *strangers;
    fpi_centroids *centroids;
    fpi_query *query;
    fpi_results *results[PROBES];
    fpi_match *match;
    fpi_array *ids;
    fpi_duplicates *duplicates;
    fpi_calibration *calibration;
} handles;

static fpi_status train(handles *h) {
    return fpi_centroids_train(h->owner, h->probes, h->how, &h->centroids, &error);
}

static fpi_status build(handles *h) {
    return fpi_index_build(h->owner, h->probes, NULL, NULL, h->how, &h->made, &error);
}

static fpi_status merge(handles *h) {
    return fpi_index_save(h->index, path, h->how, &error);
}

static fpi_status warm(handles *h) {
    return fpi_index_warm(h->index, h->how, &error);
}

static fpi_status verify(handles *h) {
    return fpi_index_verify(h->index, h->how, &error);
}

static fpi_status count(handles *h) {
    return fpi_index_count(h->index, h->how, &(uint64_t){0}, &error);
}

static fpi_status list(handles *h) {
    return fpi_index_ids(h->index, h->how, &h->ids, &error);
}

static fpi_status search(handles *h) {
    FPI_TRY(fpi_query_create(h->owner, h->how, &h->query, &error));
    FPI_TRY(fpi_query_set_print(h->query, h->probes, 0, &error));
    FPI_TRY(fpi_search(h->index, h->query, h->results, &error));
    return fpi_results_explain(h->results[0], 0, 0, &h->match, &error);
}

static fpi_status search_batch(handles *h) {
    return fpi_search_batch(h->index, h->probes, h->how, h->results, &error);
}

static fpi_status search_subject(handles *h) {
    FPI_TRY(fpi_search_subject(h->index, h->probes, h->how, h->results, &error));
    return fpi_results_explain(h->results[0], 0, 0, &h->match, &error);
}

static fpi_status dedupe(handles *h) {
    return fpi_dedupe(h->index, ENROLLED, PROBES, h->how, &h->duplicates, &error);
}

static fpi_status dedupe_new(handles *h) {
    const uint64_t ids[PROBES] = {100, 101, 102};
    return fpi_dedupe_new(h->index, h->probes, ids, h->how, &h->duplicates, &error);
}

static fpi_status compare(handles *h) {
    return fpi_compare(h->owner, h->probes, 0, h->probes, 0, h->how, &h->match, &error);
}

static fpi_status calibrate(handles *h) {
    const uint64_t mates[] = {0, 1};
    FPI_TRY(list_members(h->owner, 40, CALIBRATION_PROBES, &h->strangers, &error));
    return fpi_calibrate(h->index, h->strangers, mates, 1, h->how, &h->calibration, &error);
}

static fpi_status pin(handles *h) {
    FPI_TRY(fpi_index_pin(h->index, &h->made, &error));
    return fpi_index_ids(h->made, h->how, &h->ids, &error);
}

static fpi_status read_back(handles *h) {
    fpi_status status = fpi_index_read(h->index, ENROLLED, PROBES, h->probes, &error);
    ck_assert_uint_eq(fpi_prints_count(h->probes), status == FPI_OK ? 2 * PROBES : PROBES);
    return status;
}

static fpi_status take_centroids(handles *h) {
    return fpi_index_centroids(h->index, &h->centroids, &error);
}

static fpi_status copy_calibration(handles *h) {
    fpi_calibration *loaded;
    FPI_TRY(fpi_calibration_load(h->owner, calibration_path, &loaded, &error));
    fpi_status status = fpi_calibration_save(loaded, path, h->how, &error);
    fpi_calibration_release(loaded);
    return status;
}

static fpi_status (*const CALLS[READING_CALLS])(handles *) = {
    train,     build,   verify,       search,         merge,          warm,
    count,     list,    search_batch, search_subject, dedupe,         dedupe_new,
    calibrate, compare, pin,          read_back,      take_centroids, copy_calibration};

/* With no pairs measured, it is valid and keeps the built-in rates. */
static void write_calibration(void) {
    fpi_calibration *blank = fpi_shared_create(context, sizeof *blank, &error);
    calibration_path = scratch_path("calibration");
    ASSERT_OK(fpi_calibration_save(blank, calibration_path, NULL, &error));
    fpi_calibration_release(blank);
}

void prepare_calls(void) {
    write_calibration();
    fpi_centroids *centroids = train_centroids();
    ledger book = {0};
    for (int i = 0; i < SHARDS; i++) {
        shard_paths[i] = scratch_path(i ? "second.fpi" : "first.fpi");
        build_index(shard_paths[i], centroids, &book, SHARD_PRINTS);
        commit_members(shard_paths[i], &book, 2);
        commit_removal(shard_paths[i], &book, book.entries[0].id);
    }
    fpi_centroids_release(centroids);
}

static fpi_status open_and_call(int which, handles *h) {
    for (int i = 0; i < SHARDS; i++)
        FPI_TRY(fpi_index_open(h->owner, shard_paths[i], &h->shards[i], &error));
    FPI_TRY(fpi_index_join(h->shards, SHARDS, &h->index, &error));
    FPI_TRY(list_members(h->owner, 3, PROBES, &h->probes, &error));
    return CALLS[which](h);
}

fpi_status make_call(int which, fpi_context *owner, const fpi_options *how) {
    handles h = {.owner = owner, .how = how};
    fpi_status status = open_and_call(which, &h);
    if (status != FPI_OK)
        ck_assert(!h.centroids && !h.match && !h.ids && !h.duplicates && !h.calibration &&
                  !h.results[1]);
    for (int i = 0; i < SHARDS; i++)
        fpi_index_release(h.shards[i]);
    fpi_index_release(h.index);
    fpi_index_release(h.made);
    fpi_prints_release(h.probes);
    fpi_centroids_release(h.centroids);
    fpi_query_release(h.query);
    for (int i = 0; i < PROBES; i++)
        fpi_results_release(h.results[i]);
    fpi_match_release(h.match);
    fpi_array_release(h.ids);
    fpi_duplicates_release(h.duplicates);
    fpi_prints_release(h.strangers);
    fpi_calibration_release(h.calibration);
    return status;
}
