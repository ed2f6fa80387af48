/* Random changes and questions, against a plain list. FPINDEX_SEED picks other runs. */
#include "ledger.h"

#include <stdlib.h>
#include <string.h>

enum { STEPS = 100, SEEDS = 2, CROWD = 300 };

static uint64_t state;
static ledger book, pinned_book;
static fpi_index *reader, *pinned;

static uint32_t below(size_t limit) {
    return random_below(&state, limit);
}

static const entry *any_entry(const ledger *among) {
    return &among->entries[below(among->count)];
}

/* One that was removed or passed over, or one beyond the next. */
static uint64_t free_id(const ledger *among) {
    uint64_t id = below(among->next_id + 20);
    while (entry_with_id(among, id))
        id++;
    return id;
}

static void remove_any_subject(transaction *change) {
    uint64_t subject = member_of(any_entry(change->book)->number)->subject;
    if (subject != (uint64_t)FPI_SUBJECT_NONE)
        remove_subject(change, subject);
}

static void take_random_step(transaction *change) {
    ledger *now = change->book;
    uint32_t choice = now->count ? below(16) : below(7);
    if (choice < 4)
        add_members(change, choice == 0 && now->count < CROWD ? below(60) : 1);
    else if (choice < 6)
        add_under_id(change, free_id(now));
    else if (choice < 7)
        replace_id(change, free_id(now));
    else if (choice < 9)
        replace_id(change, any_entry(now)->id);
    else if (choice < 10) /* often one of this very transaction */
        (below(2) ? replace_id : remove_id)(change, now->entries[now->count - 1].id);
    else if (choice < 13)
        remove_id(change, any_entry(now)->id);
    else if (choice < 15)
        remove_any_subject(change);
    else
        for (size_t left = below(now->count / 2); left > 0; left--)
            remove_id(change, any_entry(now)->id);
}

static void assert_writer_says(const transaction *change, uint32_t key, uint64_t wanted) {
    uint64_t value;
    ASSERT_OK(fpi_writer_get(change->writer, key, &value, &error));
    ck_assert_uint_eq(value, wanted);
}

static void take_random_steps(transaction *change) {
    for (uint32_t left = below(6); left > 0; left--) {
        take_random_step(change);
        ASSERT_OK(change->status);
        assert_writer_says(change, FPI_INDEX_PRINTS, change->book->count);
        assert_writer_says(change, FPI_INDEX_NEXT_ID, change->book->next_id);
    }
}

/* A pin loses the prints that are removed or replaced, and gains none. */
static void age_pin(void) {
    size_t kept = 0;
    for (size_t i = 0; i < pinned_book.count; i++)
        if (entry_with_number(&book, pinned_book.entries[i].number))
            pinned_book.entries[kept++] = pinned_book.entries[i];
    pinned_book.count = kept;
}

static void commit(void) {
    transaction change = begin_transaction(context, path, options, &book);
    take_random_steps(&change);
    ASSERT_OK(end_transaction(&change));
    age_pin();
}

static void abandon(void) {
    ledger draft = book;
    transaction change = begin_transaction(context, path, options, &draft);
    take_random_steps(&change);
    uint32_t ending = below(draft.count ? 3 : 2);
    if (ending == 1) {
        remove_id(&change, free_id(&draft));
        ASSERT_FAILS(change.status, FPI_ERROR_NOT_FOUND, "id");
    } else if (ending == 2) {
        add_under_id(&change, any_entry(&draft)->id);
        ASSERT_FAILS(change.status, FPI_ERROR_DUPLICATE_ID, "id");
    }
    if (ending != 0)
        ck_assert_int_ne(fpi_writer_commit(change.writer, &error), FPI_OK);
    fpi_writer_release(change.writer);
    book.next_number = draft.next_number;
}

static void compact(void) {
    fpi_options *small_segments = below(2) ? new_options() : NULL;
    ASSERT_OK(fpi_compact(context, path, small_segments, &error));
    fpi_options_release(small_segments);
    ck_assert_uint_eq(figure(reader, FPI_INDEX_REMOVED), 0);
}

static void reopen(void) {
    fpi_index_release(reader);
    reader = open_index(path);
}

static void pin(void) {
    fpi_index_release(pinned);
    ASSERT_OK(fpi_index_pin(reader, &pinned, &error));
    pinned_book = book;
}

static void back_up(void) {
    const char *copy = scratch_path("copy.fpi");
    ASSERT_OK(fpi_index_save(reader, copy, options, &error));
    assert_holds(copy, &book);
}

typedef struct filter {
    uint64_t fingers, impressions, all, any, none, subject;
    uint64_t listed_multiple, dropped_multiple; /* of ids; 0 for no such filter */
} filter;

static uint64_t perhaps(uint64_t value) {
    return below(4) == 0 ? value : 0;
}

static filter random_filter(const ledger *among) {
    filter by = {.subject = (uint64_t)FPI_SUBJECT_NONE};
    by.fingers = perhaps(below(1024) << 1);
    by.impressions = perhaps(below(16));
    by.all = perhaps(1ULL << below(64));
    by.any = perhaps(3ULL << below(64));
    by.none = perhaps(1ULL << below(64));
    by.listed_multiple = perhaps(1 + below(3));
    by.dropped_multiple = perhaps(2 + below(3));
    if (among->count && below(12) == 0)
        by.subject = member_of(any_entry(among)->number)->subject;
    return by;
}

static bool passes(const filter *by, const entry *listed) {
    const member *who = member_of(listed->number);
    return (!by->fingers || !who->finger || by->fingers >> who->finger & 1) &&
           (!by->impressions || by->impressions >> who->impression & 1) &&
           (who->tags & by->all) == by->all && (!by->any || who->tags & by->any) &&
           !(who->tags & by->none) &&
           (by->subject == (uint64_t)FPI_SUBJECT_NONE || by->subject == who->subject) &&
           (!by->listed_multiple || listed->id % by->listed_multiple == 0) &&
           (!by->dropped_multiple || listed->id % by->dropped_multiple != 0);
}

static int32_t drop_multiples(void *user, size_t count, const uint64_t *ids,
                              const uint64_t *subjects, const uint64_t *tags, uint8_t *keep) {
    (void)subjects, (void)tags;
    for (size_t i = 0; i < count; i++)
        keep[i] = ids[i] % ((const filter *)user)->dropped_multiple != 0;
    return 0;
}

static fpi_options *options_for(filter *by) {
    static uint64_t ids[CAST_SIZE];
    fpi_options *how = new_options();
    set_option(how, FPI_OPTION_EFFORT, below(FPI_EFFORT_EXHAUSTIVE + 1));
    set_option(how, FPI_OPTION_TOP, 1 + below(12));
    set_option(how, FPI_OPTION_FINGERS, (int64_t)by->fingers);
    set_option(how, FPI_OPTION_IMPRESSIONS, (int64_t)by->impressions);
    set_option(how, FPI_OPTION_TAGS_ALL, (int64_t)by->all);
    set_option(how, FPI_OPTION_TAGS_ANY, (int64_t)by->any);
    set_option(how, FPI_OPTION_TAGS_NONE, (int64_t)by->none);
    set_option(how, FPI_OPTION_SUBJECT, (int64_t)by->subject);
    size_t count = 0;
    for (uint64_t id = 0; by->listed_multiple && id <= book.next_id; id += by->listed_multiple)
        ids[count++] = id;
    ASSERT_OK(fpi_options_set_ids(how, count ? ids : NULL, count, &error));
    fpi_options_set_predicate(how, by->dropped_multiple ? drop_multiples : NULL, by);
    return how;
}

static void assert_lists(fpi_index *index, const fpi_options *how, const ledger *wanted) {
    uint64_t count;
    ASSERT_OK(fpi_index_count(index, how, &count, &error));
    ck_assert_uint_eq(count, wanted->count);
    fpi_array *listing;
    ASSERT_OK(fpi_index_ids(index, how, &listing, &error));
    size_t rows;
    const uint64_t *ids = fpi_array_cells(listing, &(uint32_t){0}, &rows, &(size_t){0});
    ck_assert_uint_eq(rows, wanted->count);
    for (size_t i = 0; i < rows; i++)
        if (ids[i] != wanted->entries[i].id)
            ck_abort_msg("the listing lacks id %ju", (uintmax_t)wanted->entries[i].id);
    fpi_array_release(listing);
}

static void question(fpi_index *index, const ledger *whole) {
    filter by = random_filter(whole);
    fpi_options *how = options_for(&by);
    ledger kept = {0};
    for (size_t i = 0; i < whole->count; i++)
        if (passes(&by, &whole->entries[i]))
            kept.entries[kept.count++] = whole->entries[i];
    assert_lists(index, how, &kept);
    uint32_t anybody = below(book.next_number + 1);
    assert_search_agrees(index, &kept, kept.count && below(2) ? any_entry(&kept)->number : anybody,
                         how);
    fpi_options_release(how);

    fpi_prints *prints = members(0, 0);
    uint64_t absent = free_id(whole);
    ASSERT_FAILS(fpi_index_read(index, &absent, 1, prints, &error), FPI_ERROR_NOT_FOUND, "id");
    fpi_prints_release(prints);
}

static void act(void) {
    static void (*const RARE[])(void) = {abandon, abandon, abandon, compact,
                                         reopen,  pin,     pin,     back_up};
    uint32_t choice = below(5 * COUNT_OF(RARE));
    (choice < COUNT_OF(RARE) ? RARE[choice] : commit)();
}

START_TEST(an_index_agrees_with_a_plain_list) {
    const char *seed = getenv("FPINDEX_SEED");
    state = (seed ? strtoull(seed, NULL, 10) : 1) * 1000 + _i;
    use_method(_i % METHODS);
    memset(&book, 0, sizeof book);
    build_index(path, NULL, &book, _i < METHODS ? 0 : 40);
    set_option(options, FPI_OPTION_SEGMENT_PRINTS, 0);
    reader = open_index(path);
    pinned = NULL;
    pin();
    for (int step = 0; step < STEPS; step++) {
        act();
        if (below(4) == 0) /* so that a handle also sleeps through several commits */
            continue;
        ck_assert_pstr_eq(index_differs(reader, &book), NULL);
        question(reader, &book);
        if (below(4) == 0) {
            ck_assert_pstr_eq(prints_differ(pinned, &pinned_book), NULL);
            question(pinned, &pinned_book);
        }
    }
    assert_holds(path, &book);
    fpi_index_release(pinned);
    fpi_index_release(reader);
}
END_TEST

Suite *test_suite(void) {
    return LIVE_SUITE("model", {an_index_agrees_with_a_plain_list, SEEDS * METHODS});
}
