/* A new file that takes its name whole or not at all. */
#ifndef FPI_STORE_DRAFT_H
#define FPI_STORE_DRAFT_H

#include "fpindex.h"

#include <limits.h>
#include <stdbool.h>

typedef struct fpi_draft {
    int file, folder;
    int replaced; /* the file that has the name now, locked */
    bool may_replace;
    bool is_revision;   /* if set, it was made from `replaced`, and may replace no other file */
    bool stays_private; /* if set, it takes neither the owner nor the mode of what it replaces */
    char name[NAME_MAX + 1];
    char temporary_name[64]; /* empty while the file has none */
} fpi_draft;

/* Whether or not this succeeds, the draft must be closed. */
fpi_status fpi_draft_create(fpi_draft *draft, const char *path, bool may_replace, fpi_error *error);

/* Whether `replaced` still has the name. */
bool fpi_draft_holds_name(const fpi_draft *draft);

/* Syncs the file, gives it its name, and syncs the folder. */
fpi_status fpi_draft_publish(fpi_draft *draft, fpi_error *error);

/* Deletes the temporary files that killed writers of this name left. */
fpi_status fpi_draft_sweep(const fpi_draft *draft, fpi_error *error);

/* Removes an unpublished file and unlocks. Only the process that created the draft may do so. */
void fpi_draft_withdraw(fpi_draft *draft);
void fpi_draft_close(fpi_draft *draft);

#endif
