/* Which id and subject each print of a list gets. Both are asked for in the list's order. */
#ifndef FPI_PRINT_NUMBERING_H
#define FPI_PRINT_NUMBERING_H

#include "fpindex.h"

/* `ids`, if not NULL, are the caller's. */
fpi_status fpi_take_id(const fpi_prints *prints, const uint64_t *ids, size_t number,
                       uint64_t *next_id, uint64_t *id, fpi_error *error);

/* `last_subject` starts as FPI_SUBJECT_NONE. A gap gets no subject. */
fpi_status fpi_take_subject(const fpi_prints *prints, size_t number, uint64_t id,
                            uint64_t *last_subject, uint64_t *subject, fpi_error *error);

#endif
