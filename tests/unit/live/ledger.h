/* The plain list that says what an index should hold, and the calls that change both. */
#ifndef TESTS_LIVE_LEDGER_H
#define TESTS_LIVE_LEDGER_H

#include "cast.h"

enum { LEDGER_ROOM = 4096 };

typedef struct entry {
    uint64_t id;
    uint32_t number; /* in the cast */
} entry;

typedef struct ledger {
    uint64_t sequence, next_id;
    uint32_t next_number; /* no member is enrolled twice */
    size_t count;
    entry entries[LEDGER_ROOM]; /* by rising id */
} ledger;

/* After a failure, the other steps do nothing, and end_transaction() returns its status. */
typedef struct transaction {
    fpi_context *owner;
    fpi_writer *writer;
    ledger *book;
    fpi_status status;
} transaction;

transaction begin_index(fpi_context *owner, const char *file, const fpi_centroids *centroids,
                        const fpi_options *how, ledger *book);
transaction begin_transaction(fpi_context *owner, const char *file, const fpi_options *how,
                              ledger *book);

/* The first leaves the ids to the writer. */
void add_members(transaction *change, size_t count);
void add_under_id(transaction *change, uint64_t id);
void replace_id(transaction *change, uint64_t id);
void remove_id(transaction *change, uint64_t id);
void remove_subject(transaction *change, uint64_t subject);

/* Commits with the next sequence number, and releases the writer. */
fpi_status end_transaction(transaction *change);

/* A new index of `count` members, whose ids go on from the ledger's next. */
void build_index(const char *file, const fpi_centroids *centroids, ledger *book, size_t count);
void commit_members(const char *file, ledger *book, size_t count);
void commit_removal(const char *file, ledger *book, uint64_t id);

const entry *entry_with_id(const ledger *book, uint64_t id);
const entry *entry_with_number(const ledger *book, uint32_t number);

/* NULL if `index` lists and reads back just the ledger's prints, or else what differs. */
const char *prints_differ(fpi_index *index, const ledger *book);

/* The same, and for the sequence number and the next id. */
const char *index_differs(fpi_index *index, const ledger *book);

/* The file verifies, and has that state. */
void assert_holds(const char *file, const ledger *book);

/* A search for the member gives only the ledger's prints, and the member first if it is one. */
void assert_search_agrees(fpi_index *index, const ledger *book, uint32_t number,
                          const fpi_options *how);

#endif
