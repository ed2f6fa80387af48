#include "search/selection.h"

#include "core/array.h"
#include "core/error.h"
#include "core/options.h"

#include <string.h>

enum { SIEVED_AT_ONCE = 4096, ASKED_AT_ONCE = 16384, IDS_BETWEEN_CHECKS = 4096 };

static size_t words_for(const fpi_snapshot *snapshot) {
    return fpi_snapshot_slot_count(snapshot) / 64 + (size_t)2; /* the last is spare */
}

/* Gives the selection bits of its own, equal to `bits` or else all set. */
static fpi_status own_bits(const fpi_host *host, fpi_selection *selection, const uint64_t *bits,
                           fpi_error *error) {
    size_t words = words_for(selection->snapshot);
    uint32_t slots = fpi_snapshot_slot_count(selection->snapshot);
    FPI_TRY(fpi_buffer_reserve(host, &selection->memory, words * sizeof *bits, error));
    uint64_t *own = selection->memory.data;
    if (!bits) {
        memset(own, 0xff, words * sizeof *own);
        own[words - 2] = ((uint64_t)1 << slots % 64) - 1;
        own[words - 1] = 0;
    } else if (bits != own) {
        memcpy(own, bits, words * sizeof *own);
    }
    selection->slots = own;
    return FPI_OK;
}

static void recount(fpi_selection *selection) {
    selection->count = selection->slots ? 0 : fpi_snapshot_slot_count(selection->snapshot);
    for (size_t word = 0, end = selection->slots ? words_for(selection->snapshot) : 0; word < end;
         word++)
        selection->count += (uint32_t)__builtin_popcountll(selection->slots[word]);
}

/* One loop for each column in use, so that the compiler vectorises it and reads no other. */
static void mark_rejects(const fpi_roster *roster, size_t first, size_t count, fpi_sieve sieve,
                         uint8_t *restrict rejects) {
    const uint16_t *traits = roster->traits + first, fixed = sieve.all_traits | sieve.no_traits;
    const uint16_t any = sieve.any_traits ? sieve.any_traits : UINT16_MAX;
    for (size_t i = 0; i < count; i++)
        rejects[i] = (uint8_t)(!(traits[i] & any) | ((traits[i] & fixed) != sieve.all_traits));
    for (size_t i = 0; sieve.impressions && i < count; i++)
        rejects[i] |= ~sieve.impressions >> FPI_MIN(roster->impressions[first + i], 63) & 1;
    const uint64_t *tags = roster->tags + first, *ids = roster->ids + first;
    for (size_t i = 0; (sieve.all_tags | sieve.no_tags) && i < count; i++)
        rejects[i] |= ((~tags[i] & sieve.all_tags) | (tags[i] & sieve.no_tags)) != 0;
    for (size_t i = 0; sieve.any_tags && i < count; i++)
        rejects[i] |= !(tags[i] & sieve.any_tags);
    for (size_t i = 0; sieve.bounds_ids && i < count; i++)
        rejects[i] |= ids[i] >= sieve.id_bound;
}

static void sieve_roster(const fpi_roster *roster, fpi_sieve sieve, uint64_t *bits) {
    for (size_t first = 0; first < roster->count; first += SIEVED_AT_ONCE) {
        uint64_t rejects[SIEVED_AT_ONCE / 8] = {0};
        size_t count = FPI_MIN(roster->count - first, SIEVED_AT_ONCE);
        mark_rejects(roster, first, count, sieve, (uint8_t *)rejects);
        for (size_t i = 0; i < count; i += 64) {
            uint64_t word = 0;
            for (size_t part = 0; part < 8; part++) /* gathers the low bits of eight bytes */
                word |= rejects[i / 8 + part] * 0x0102040810204080U >> 56 << 8 * part;
            size_t slot = roster->first_slot + first + i;
            bits[slot / 64] &= ~(word << slot % 64);
            bits[slot / 64 + 1] &= ~(word >> 1 >> (63 - slot % 64));
        }
    }
}

static fpi_status apply_sieve(const fpi_host *host, fpi_selection *selection, fpi_sieve sieve,
                              fpi_error *error) {
    sieve.no_traits &= fpi_traits_present(selection->snapshot);
    if (!(sieve.any_traits | sieve.all_traits | sieve.no_traits | sieve.impressions |
          sieve.all_tags | sieve.any_tags | sieve.no_tags | sieve.bounds_ids))
        return FPI_OK;
    FPI_TRY(own_bits(host, selection, selection->slots, error));
    size_t count;
    const fpi_roster *rosters = fpi_snapshot_rosters(selection->snapshot, &count);
    for (size_t i = 0; i < count; i++)
        sieve_roster(&rosters[i], sieve, selection->memory.data);
    recount(selection);
    return FPI_OK;
}

fpi_status fpi_selection_narrow(const fpi_host *host, fpi_selection *narrow,
                                const fpi_selection *wide, fpi_sieve sieve, fpi_error *error) {
    *narrow = (fpi_selection){wide->snapshot, wide->slots, wide->count, narrow->memory};
    return apply_sieve(host, narrow, sieve, error);
}

static fpi_status find_listed(const fpi_host *host, const fpi_snapshot *snapshot,
                              const fpi_options *options, fpi_buffer *slots, fpi_error *error) {
    uint64_t subject = (uint64_t)options->numbers[FPI_OPTION_SUBJECT];
    if (!options->ids)
        return fpi_snapshot_find_subject(snapshot, subject, host, slots, error);
    for (size_t i = 0; i < options->ids->rows; i++) {
        uint32_t slot;
        if (i % IDS_BETWEEN_CHECKS == 0)
            FPI_TRY(host->check_stop(host, error));
        if (fpi_snapshot_find(snapshot, options->ids->cells[i], &slot) &&
            (subject == (uint64_t)FPI_SUBJECT_NONE || subject == fpi_subject_at(snapshot, slot)))
            FPI_TRY(fpi_buffer_append(host, slots, &slot, sizeof slot, error));
    }
    return FPI_OK;
}

static fpi_status select_listed(const fpi_host *host, fpi_selection *selection,
                                const fpi_options *options, fpi_error *error) {
    FPI_TRY(own_bits(host, selection, NULL, error));
    uint64_t *bits =
        memset(selection->memory.data, 0, words_for(selection->snapshot) * sizeof *bits);
    fpi_buffer found = {0};
    fpi_status status = find_listed(host, selection->snapshot, options, &found, error);
    const uint32_t *slots = found.data;
    for (size_t i = 0; i < found.size / sizeof *slots; i++)
        bits[slots[i] / 64] |= (uint64_t)1 << slots[i] % 64;
    fpi_buffer_release(host, &found);
    return status;
}

typedef struct question {
    uint64_t ids[ASKED_AT_ONCE], subjects[ASKED_AT_ONCE], tags[ASKED_AT_ONCE];
    uint32_t slots[ASKED_AT_ONCE];
    uint8_t keep[ASKED_AT_ONCE];
} question;

/* The caller sees only prints that are still selected, and so never one that it has removed. */
static fpi_status ask_about(const fpi_host *host, fpi_selection *selection,
                            const fpi_roster *roster, const fpi_options *options, question *asked,
                            fpi_error *error) {
    uint64_t *bits = selection->memory.data;
    for (uint32_t next = 0; next < roster->count;) {
        size_t count = 0;
        for (; next < roster->count && count < ASKED_AT_ONCE; next++) {
            asked->ids[count] = roster->ids[next];
            asked->subjects[count] = roster->subjects[next];
            asked->tags[count] = roster->tags[next];
            asked->slots[count] = roster->first_slot + next;
            count += fpi_selection_has(selection, roster->first_slot + next);
        }
        memset(asked->keep, 1, count);
        FPI_TRY(host->check_stop(host, error));
        if (count && options->predicate(options->predicate_user, count, asked->ids, asked->subjects,
                                        asked->tags, asked->keep))
            return fpi_fail(error, FPI_ERROR_CANCELLED, "cancelled by the predicate");
        for (size_t i = 0; i < count; i++)
            bits[asked->slots[i] / 64] &= ~((uint64_t)!asked->keep[i] << asked->slots[i] % 64);
    }
    return FPI_OK;
}

static fpi_status ask_predicate(const fpi_host *host, fpi_selection *selection,
                                const fpi_options *options, fpi_error *error) {
    FPI_TRY(own_bits(host, selection, selection->slots, error));
    question *asked = host->allocate(host, sizeof *asked, error);
    fpi_status status = asked ? FPI_OK : FPI_ERROR_MEMORY;
    size_t count;
    const fpi_roster *rosters = fpi_snapshot_rosters(selection->snapshot, &count);
    for (size_t i = 0; status == FPI_OK && i < count; i++)
        status = ask_about(host, selection, &rosters[i], options, asked, error);
    host->release(host, asked);
    recount(selection);
    return status;
}

fpi_status fpi_selection_make(const fpi_host *host, fpi_selection *selection,
                              const fpi_snapshot *snapshot, const fpi_options *options,
                              fpi_error *error) {
    const int64_t *numbers = options->numbers;
    *selection = (fpi_selection){.snapshot = snapshot, .memory = selection->memory};
    if (options->ids || numbers[FPI_OPTION_SUBJECT] != FPI_SUBJECT_NONE) {
        FPI_TRY(select_listed(host, selection, options, error));
    } else if (fpi_snapshot_figure(snapshot, FPI_INDEX_PRINTS) !=
               fpi_snapshot_slot_count(snapshot)) {
        FPI_TRY(own_bits(host, selection, NULL, error));
        fpi_snapshot_drop_removed(snapshot, selection->memory.data);
    }
    recount(selection);
    fpi_sieve sieve = {.any_traits = (uint16_t)(numbers[FPI_OPTION_FINGERS] & FPI_TRAIT_FINGERS),
                       .impressions = (uint64_t)numbers[FPI_OPTION_IMPRESSIONS],
                       .all_tags = (uint64_t)numbers[FPI_OPTION_TAGS_ALL],
                       .any_tags = (uint64_t)numbers[FPI_OPTION_TAGS_ANY],
                       .no_tags = (uint64_t)numbers[FPI_OPTION_TAGS_NONE]};
    FPI_TRY(apply_sieve(host, selection, sieve, error));
    return options->predicate ? ask_predicate(host, selection, options, error) : FPI_OK;
}

uint32_t fpi_selection_next(const fpi_selection *selection, uint32_t slot) {
    uint32_t end = fpi_snapshot_slot_count(selection->snapshot);
    for (uint64_t next = slot; next < end; next = (next | 63) + 1) {
        uint64_t bits = selection->slots ? selection->slots[next / 64] >> next % 64 : 1;
        if (bits)
            return (uint32_t)next + (uint32_t)__builtin_ctzll(bits);
    }
    return end;
}

static const fpi_roster *roster_of(const fpi_snapshot *snapshot, uint32_t slot) {
    size_t count;
    const fpi_roster *roster = fpi_snapshot_rosters(snapshot, &count);
    for (; count > 1; count -= count / 2)
        roster += roster[count / 2].first_slot <= slot ? count / 2 : 0;
    return roster;
}

uint16_t fpi_traits_at(const fpi_snapshot *snapshot, uint32_t slot) {
    const fpi_roster *roster = roster_of(snapshot, slot);
    return roster->traits[slot - roster->first_slot];
}

uint64_t fpi_subject_at(const fpi_snapshot *snapshot, uint32_t slot) {
    const fpi_roster *roster = roster_of(snapshot, slot);
    return roster->subjects[slot - roster->first_slot];
}

uint16_t fpi_traits_present(const fpi_snapshot *snapshot) {
    size_t count;
    const fpi_roster *rosters = fpi_snapshot_rosters(snapshot, &count);
    uint16_t traits = 0;
    for (size_t i = 0; i < count; i++)
        traits |= rosters[i].any_traits;
    return traits;
}
