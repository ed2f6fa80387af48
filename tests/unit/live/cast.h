/* Numbered prints. A number decides the minutiae and every attribute, and is in the label. */
#ifndef TESTS_LIVE_CAST_H
#define TESTS_LIVE_CAST_H

#include "fixture.h"

enum { CAST_SIZE = 1 << 14 };

typedef struct member {
    uint64_t subject, tags;
    uint8_t finger, impression;
    char label[40];
    size_t count;
    fpi_minutia minutiae[20];
} member;

/* Any thread. Three numbers in a row share a subject, but every seventh print has none. */
const member *member_of(uint32_t number);
uint32_t number_in_label(const char *label);

fpi_status append_member(fpi_prints *prints, uint32_t number, fpi_error *cause);

/* A new list of `count` members. Release it even on failure. */
fpi_status list_members(fpi_context *owner, uint32_t first, size_t count, fpi_prints **prints,
                        fpi_error *cause);
fpi_prints *members(uint32_t first, size_t count);

/* Whether the print at `place` is that member, as an index keeps it. */
bool is_member(const fpi_prints *prints, size_t place, uint32_t number);

/* Searches with the member's own minutiae. */
fpi_status search_member(fpi_index *index, uint32_t number, const fpi_options *how,
                         fpi_results **results, fpi_error *cause);

/* Of the method in use, trained on members that no test enrols. */
fpi_centroids *train_centroids(void);

#endif
