#include "ledger.h"

#include <string.h>

transaction begin_index(fpi_context *owner, const char *file, const fpi_centroids *centroids,
                        const fpi_options *how, ledger *book) {
    transaction change = {.owner = owner, .book = book};
    book->count = book->next_id = 0;
    change.status = fpi_writer_create(owner, file, centroids, how, &change.writer, &error);
    return change;
}

transaction begin_transaction(fpi_context *owner, const char *file, const fpi_options *how,
                              ledger *book) {
    transaction change = {.owner = owner, .book = book};
    change.status = fpi_writer_open(owner, file, how, &change.writer, &error);
    return change;
}

static void note_enrolment(ledger *book, uint64_t id) {
    size_t place = book->count;
    while (place > 0 && book->entries[place - 1].id >= id)
        place--;
    if (place == book->count || book->entries[place].id != id) {
        if (book->count == LEDGER_ROOM)
            ck_abort_msg("the ledger is full");
        memmove(book->entries + place + 1, book->entries + place,
                (book->count++ - place) * sizeof(entry));
    }
    book->entries[place] = (entry){id, book->next_number++};
    if (id >= book->next_id)
        book->next_id = id + 1;
}

static void note_removal(ledger *book, const entry *gone) {
    size_t place = (size_t)(gone - book->entries);
    memmove(book->entries + place, gone + 1, (--book->count - place) * sizeof(entry));
}

typedef fpi_status enrol_fn(fpi_writer *, const fpi_prints *, const uint64_t *, fpi_error *);

static void enrol(transaction *change, enrol_fn *call, const uint64_t *ids, size_t count) {
    ledger *book = change->book;
    fpi_prints *prints = NULL;
    if (change->status == FPI_OK)
        change->status = list_members(change->owner, book->next_number, count, &prints, &error);
    if (change->status == FPI_OK)
        change->status = call(change->writer, prints, ids, &error);
    fpi_prints_release(prints);
    for (size_t i = 0; i < count; i++)
        note_enrolment(book, ids ? ids[i] : book->next_id);
}

void add_members(transaction *change, size_t count) {
    enrol(change, fpi_writer_add, NULL, count);
}

void add_under_id(transaction *change, uint64_t id) {
    enrol(change, fpi_writer_add, &id, 1);
}

void replace_id(transaction *change, uint64_t id) {
    enrol(change, fpi_writer_replace, &id, 1);
}

void remove_id(transaction *change, uint64_t id) {
    if (change->status == FPI_OK)
        change->status = fpi_writer_remove(change->writer, &id, 1, &error);
    const entry *gone = entry_with_id(change->book, id);
    if (gone)
        note_removal(change->book, gone);
}

void remove_subject(transaction *change, uint64_t subject) {
    ledger *book = change->book;
    if (change->status == FPI_OK)
        change->status = fpi_writer_remove_subject(change->writer, subject, &error);
    for (size_t i = book->count; i-- > 0;)
        if (member_of(book->entries[i].number)->subject == subject)
            note_removal(book, &book->entries[i]);
}

fpi_status end_transaction(transaction *change) {
    change->book->sequence++;
    if (change->status == FPI_OK) {
        fpi_writer_set_sequence(change->writer, change->book->sequence);
        change->status = fpi_writer_commit(change->writer, &error);
    }
    fpi_writer_release(change->writer);
    return change->status;
}

void build_index(const char *file, const fpi_centroids *centroids, ledger *book, size_t count) {
    uint64_t first_id = book->next_id;
    transaction change = begin_index(context, file, centroids, options, book);
    if (count > 0) {
        add_under_id(&change, first_id);
        add_members(&change, count - 1);
    }
    ASSERT_OK(end_transaction(&change));
}

void commit_members(const char *file, ledger *book, size_t count) {
    transaction change = begin_transaction(context, file, options, book);
    add_members(&change, count);
    ASSERT_OK(end_transaction(&change));
}

void commit_removal(const char *file, ledger *book, uint64_t id) {
    transaction change = begin_transaction(context, file, options, book);
    remove_id(&change, id);
    ASSERT_OK(end_transaction(&change));
}

const entry *entry_with_id(const ledger *book, uint64_t id) {
    for (size_t i = 0; i < book->count; i++)
        if (book->entries[i].id == id)
            return &book->entries[i];
    return NULL;
}

const entry *entry_with_number(const ledger *book, uint32_t number) {
    for (size_t i = 0; i < book->count; i++)
        if (book->entries[i].number == number)
            return &book->entries[i];
    return NULL;
}

static const char *listed_prints_differ(fpi_index *index, const uint64_t *ids, const ledger *book) {
    fpi_prints *prints = members(0, 0);
    const char *difference = NULL;
    if (fpi_index_read(index, ids, book->count, prints, &error) != FPI_OK)
        difference = error.message;
    for (size_t i = 0; !difference && i < book->count; i++) {
        const entry *wanted = &book->entries[i];
        if (ids[i] != wanted->id || fpi_prints_get(prints, i, FPI_ATTRIBUTE_ID) != wanted->id)
            difference = "an id differs";
        else if (!is_member(prints, i, wanted->number))
            difference = "a print differs";
    }
    fpi_prints_release(prints);
    return difference;
}

const char *prints_differ(fpi_index *index, const ledger *book) {
    fpi_array *listing;
    if (fpi_index_ids(index, NULL, &listing, &error) != FPI_OK)
        return error.message;
    uint32_t type;
    size_t count, columns;
    const uint64_t *ids = fpi_array_cells(listing, &type, &count, &columns);
    const char *difference = count == book->count && figure(index, FPI_INDEX_PRINTS) == count
                                 ? listed_prints_differ(index, ids, book)
                                 : "the number of prints differs";
    fpi_array_release(listing);
    return difference;
}

const char *index_differs(fpi_index *index, const ledger *book) {
    if (figure(index, FPI_INDEX_SEQUENCE) != book->sequence)
        return "the sequence number differs";
    if (figure(index, FPI_INDEX_NEXT_ID) != book->next_id)
        return "the next id differs";
    return prints_differ(index, book);
}

void assert_holds(const char *file, const ledger *book) {
    fpi_index *index = open_index(file);
    ASSERT_OK(fpi_index_verify(index, NULL, &error));
    ck_assert_pstr_eq(index_differs(index, book), NULL);
    fpi_index_release(index);
}

static void assert_candidate_is_listed(const fpi_results *results, size_t place,
                                       const ledger *book) {
    uint64_t id = fpi_results_ids(results)[place];
    const entry *listed = entry_with_id(book, id);
    if (!listed)
        ck_abort_msg("id %ju must not be returned", (uintmax_t)id);
    const member *who = member_of(listed->number);
    if (strcmp(fpi_results_label(results, place), who->label) != 0 ||
        fpi_results_subjects(results)[place] != who->subject ||
        fpi_results_tags(results)[place] != who->tags ||
        fpi_results_fingers(results)[place] != who->finger)
        ck_abort_msg("id %ju has the particulars of another print", (uintmax_t)id);
    for (size_t earlier = 0; earlier < place; earlier++)
        if (fpi_results_ids(results)[earlier] == id)
            ck_abort_msg("id %ju is returned twice", (uintmax_t)id);
}

void assert_search_agrees(fpi_index *index, const ledger *book, uint32_t number,
                          const fpi_options *how) {
    fpi_results *results;
    ASSERT_OK(search_member(index, number, how, &results, &error));
    for (size_t place = 0; place < fpi_results_count(results); place++)
        assert_candidate_is_listed(results, place, book);
    ck_assert_uint_eq(fpi_results_statistic(results, FPI_STATISTIC_ELIGIBLE), book->count);
    const entry *own = entry_with_number(book, number);
    if (own)
        ck_assert_msg(fpi_results_count(results) > 0 && fpi_results_ids(results)[0] == own->id,
                      "member %u, with id %ju, is not first", number, (uintmax_t)own->id);
    fpi_results_release(results);
}
