/* Every kind of change to the index at `path`, ready to be tried again and again. */
#ifndef TESTS_LIVE_CHANGES_H
#define TESTS_LIVE_CHANGES_H

#include "ledger.h"

enum change_kind {
    CREATE,
    OVERWRITE,
    FIRST_ADD,
    ADD,
    REMOVE,
    REPLACE,
    MIXED,
    COMPACT,
    SAVE,
    FLUSH, /* an add that turns the tail into a segment */
    MERGE, /* an add that merges the tail and a segment */
    PURGE, /* a removal after which the writer compacts by itself */
    CHANGE_KINDS
};

/* Every kind with the default method, and with the others those in which a backend takes part. */
extern const int TRIAL_ROUNDS;

typedef struct trial {
    enum change_kind kind;
    image start; /* the file before the change */
    ledger before, after;
} trial;

/* Chooses the method and the options too. Leaves the file as it is before the change. */
trial *prepare_trial(int round);
void release_trial(trial *test);

void restore_start(const trial *test);
fpi_status make_change(const trial *test, fpi_context *owner);

/* The file has the state before the change, and nothing else is left in its folder. */
void assert_unchanged(const trial *test);

#endif
