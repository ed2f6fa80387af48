#include "print/numbering.h"

#include "core/buffer.h"
#include "core/error.h"

#include <inttypes.h>

static const uint64_t NUMBERED_SUBJECTS = 9000000000000000000U;
static const uint64_t NONE = (uint64_t)FPI_SUBJECT_NONE, SAME = (uint64_t)FPI_SUBJECT_SAME;

/* `next_id` stops at the last id there is, which only a caller can give. */
fpi_status fpi_take_id(const fpi_prints *prints, const uint64_t *ids, size_t number,
                       uint64_t *next_id, uint64_t *id, fpi_error *error) {
    if (ids)
        *id = ids[number];
    else if (fpi_prints_get(prints, number, FPI_ATTRIBUTE_HAS_ID))
        *id = fpi_prints_get(prints, number, FPI_ATTRIBUTE_ID);
    else if (*next_id < UINT64_MAX)
        *id = *next_id;
    else
        return fpi_fail(error, FPI_ERROR_LIMIT, "no id is left after the highest; give ids");
    *next_id = FPI_MAX(*next_id, *id + (*id < UINT64_MAX));
    return FPI_OK;
}

fpi_status fpi_take_subject(const fpi_prints *prints, size_t number, uint64_t id,
                            uint64_t *last_subject, uint64_t *subject, fpi_error *error) {
    *subject = fpi_prints_get(prints, number, FPI_ATTRIBUTE_SUBJECT);
    if (fpi_prints_fault(prints, number)) {
        *subject = *last_subject = NONE; /* the gap may have begun another person */
    } else if (*subject == SAME && *last_subject != NONE) {
        *subject = *last_subject;
    } else if (*subject == SAME || *subject == (uint64_t)FPI_SUBJECT_NEW) {
        if (id >= SAME - NUMBERED_SUBJECTS)
            return fpi_fail(error, FPI_ERROR_LIMIT,
                            "id %" PRIu64 " is too high to number a subject after; give a subject",
                            id);
        *subject = NUMBERED_SUBJECTS + id;
    }
    if (*subject != NONE)
        *last_subject = *subject;
    return FPI_OK;
}

static fpi_status number_all(fpi_prints *prints, uint64_t *next_id, uint64_t *last_subject,
                             bool rehearsal, fpi_error *error) {
    for (size_t i = 0; i < fpi_prints_count(prints); i++) {
        uint64_t id = 0, subject;
        FPI_TRY(fpi_take_id(prints, NULL, i, next_id, &id, error));
        FPI_TRY(fpi_take_subject(prints, i, id, last_subject, &subject, error));
        if (rehearsal)
            continue;
        FPI_TRY(fpi_prints_set(prints, i, FPI_ATTRIBUTE_ID, id, error));
        FPI_TRY(fpi_prints_set(prints, i, FPI_ATTRIBUTE_SUBJECT, subject, error));
    }
    return FPI_OK;
}

fpi_status fpi_prints_number(fpi_prints *prints, uint64_t *next_id, uint64_t *last_subject,
                             fpi_error *error) {
    FPI_REQUIRE(prints, error);
    FPI_REQUIRE(next_id, error);
    FPI_REQUIRE(last_subject, error);
    FPI_TRY(number_all(prints, &(uint64_t){*next_id}, &(uint64_t){*last_subject}, true, error));
    return number_all(prints, next_id, last_subject, false, error);
}
