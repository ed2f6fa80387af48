/* The two header slots: sealing one, and choosing between them. */
#ifndef FPI_STORE_HEADER_H
#define FPI_STORE_HEADER_H

#include "store/layout.h"

#include <stdbool.h>

typedef struct fpi_slot {
    fpi_header header;
    uint8_t reserved[FPI_SLOT_SIZE - sizeof(fpi_header)];
} fpi_slot;

void fpi_slot_seal(fpi_slot *slot, fpi_file_kind kind, uint64_t commit, fpi_extent table);
bool fpi_slot_is_intact(const fpi_slot *slot);

/* Whether either begins as a file of any kind does. */
bool fpi_slots_have_magic(const fpi_slot slots[FPI_SLOTS]);

/*
 * Picks the intact slot with the later commit, or says what the file is instead. The file filled
 * `size` bytes of `slots`, and the rest is zero.
 */
fpi_status fpi_slots_choose(const fpi_slot slots[FPI_SLOTS], size_t size, fpi_file_kind kind,
                            unsigned *chosen, fpi_error *error);

#endif
