#include "changes.h"

#include <stdlib.h>

enum { FIRST_PRINTS = SEGMENT_PRINTS, BATCH = 24, MOST_STEPS = 200 };

static const enum change_kind WITH_BACKEND[] = {FIRST_ADD, MIXED, COMPACT};

const int TRIAL_ROUNDS = CHANGE_KINDS + (METHODS - 1) * COUNT_OF(WITH_BACKEND);

static const char *source_path(void) {
    static const char *source;
    return source ? source : (source = scratch_path("source.fpi"));
}

static fpi_status save_source(fpi_context *owner) {
    fpi_index *source;
    FPI_TRY(fpi_index_open(owner, source_path(), &source, &error));
    fpi_status status = fpi_index_save(source, path, options, &error);
    fpi_index_release(source);
    return status;
}

static void fill_transaction(enum change_kind kind, transaction *change) {
    const ledger *book = change->book;
    if (kind == ADD || kind == MIXED || kind == FLUSH)
        add_members(change, 1);
    if (kind == CREATE || kind == OVERWRITE || kind == FIRST_ADD)
        add_members(change, FIRST_PRINTS);
    if (kind == MERGE)
        add_members(change, BATCH);
    if (kind == REMOVE || kind == MIXED)
        remove_id(change, book->entries[book->count - 2].id);
    if (kind == REPLACE || kind == MIXED)
        replace_id(change, book->entries[1].id);
    if (kind == MIXED)
        remove_subject(change, member_of(book->entries[3].number)->subject);
    for (size_t i = 0; kind == PURGE && i < BATCH; i++)
        remove_id(change, book->entries[0].id);
    if (kind == PURGE)
        add_members(change, BATCH);
}

static fpi_status change_both(enum change_kind kind, fpi_context *owner, ledger *book) {
    if (kind == COMPACT)
        return fpi_compact(owner, path, options, &error);
    if (kind == SAVE)
        return save_source(owner);
    transaction change = kind == CREATE || kind == OVERWRITE
                             ? begin_index(owner, path, NULL, options, book)
                             : begin_transaction(owner, path, options, book);
    fill_transaction(kind, &change);
    return end_transaction(&change);
}

fpi_status make_change(const trial *test, fpi_context *owner) {
    ledger book = test->before;
    return change_both(test->kind, owner, &book);
}

/* A segment, later prints and a removed one. */
static void build_used_index(const char *file, ledger *book) {
    build_index(file, NULL, book, FIRST_PRINTS);
    commit_members(file, book, 2);
    commit_removal(file, book, book->entries[0].id);
}

typedef struct shape {
    uint64_t segments, tail, bytes;
} shape;

static shape shape_of_file(void) {
    return (shape){figure_of_file(path, FPI_INDEX_SEGMENTS), figure_of_file(path, FPI_INDEX_TAIL),
                   figure_of_file(path, FPI_INDEX_BYTES)};
}

static bool is_wanted_step(enum change_kind kind, shape before, shape after) {
    if (kind == FLUSH)
        return after.tail < before.tail && after.segments > before.segments;
    if (kind == MERGE)
        return after.tail < before.tail && after.segments <= before.segments;
    return after.bytes < before.bytes;
}

/* Repeats the change until the writer's own rules make it the wanted one. */
static void find_wanted_step(trial *test) {
    test->after = test->before;
    for (int step = 0; step < MOST_STEPS; step++) {
        shape before = shape_of_file();
        test->before = test->after;
        free(test->start.bytes);
        test->start = read_image(path);
        ASSERT_OK(change_both(test->kind, context, &test->after));
        if (is_wanted_step(test->kind, before, shape_of_file()))
            return;
    }
    ck_abort_msg("change %d never came about", test->kind);
}

static void take_one_step(trial *test) {
    test->start = read_image(path);
    test->after = test->before;
    if (test->kind == SAVE)
        build_used_index(source_path(), &test->after);
    ASSERT_OK(change_both(test->kind, context, &test->after));
}

trial *prepare_trial(int round) {
    trial *test = calloc(1, sizeof *test);
    ck_assert_ptr_nonnull(test);
    test->kind = round;
    if (round >= CHANGE_KINDS) {
        test->kind = WITH_BACKEND[(round - CHANGE_KINDS) % COUNT_OF(WITH_BACKEND)];
        use_method(1 + (round - CHANGE_KINDS) / COUNT_OF(WITH_BACKEND));
    }
    if (test->kind == FIRST_ADD || test->kind == PURGE)
        build_index(path, NULL, &test->before, test->kind == PURGE ? 2 * BATCH : 0);
    else if (test->kind != CREATE)
        build_used_index(path, &test->before);
    if (test->kind >= MERGE)
        set_option(options, FPI_OPTION_SEGMENT_PRINTS, 0);
    (test->kind >= FLUSH ? find_wanted_step : take_one_step)(test);
    restore_start(test);
    return test;
}

void release_trial(trial *test) {
    free(test->start.bytes);
    free(test);
}

void restore_start(const trial *test) {
    write_image(path, test->start);
}

void assert_unchanged(const trial *test) {
    image now = read_image(path);
    ck_assert_msg(same_image(now, test->start), "the file has changed: %s", error.message);
    ck_assert_int_eq(files_in_scratch(), (now.bytes != NULL) + (test->kind == SAVE));
    free(now.bytes);
}
