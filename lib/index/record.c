#include "index/record.h"

#include "core/error.h"
#include "index/snapshot.h"
#include "print/geometry.h"
#include "store/checksum.h"

#include <string.h>

enum { PLAIN_RIGHT_THUMB = 11, PLAIN_LEFT_THUMB = 12, RIGHT_THUMB = 1, LEFT_THUMB = 6 };

static size_t label_offset(const fpi_record *record) {
    size_t points = (size_t)record->minutia_count + record->core_count;
    return sizeof *record + points * sizeof(fpi_point) +
           record->ridge_count_count * sizeof(fpi_ridge_count);
}

static const char *label_of(const fpi_record *record) {
    return (const char *)record + label_offset(record);
}

size_t fpi_record_size(const fpi_record *record) {
    return (label_offset(record) + record->label_length + 1 + 7) / 8 * 8;
}

static uint64_t checksum_of(const fpi_entry *entry) {
    size_t skipped = sizeof entry->record->checksum;
    uint64_t seed = fpi_stir(fpi_stir(fpi_stir(0, entry->id), entry->subject), entry->tags);
    return fpi_checksum(seed, (const uint8_t *)entry->record + skipped,
                        fpi_record_size(entry->record) - skipped);
}

static uint8_t *put(uint8_t *to, const void *items, size_t size) {
    if (size > 0)
        memcpy(to, items, size);
    return to + size;
}

fpi_status fpi_entry_compose(const fpi_host *host, fpi_buffer *room, const fpi_print_view *print,
                             const fpi_particulars *particulars, uint64_t transaction,
                             fpi_entry *entry, fpi_error *error) {
    fpi_record head = {.minutia_count = (uint16_t)print->minutia_count,
                       .ridge_count_count = (uint16_t)print->ridge_count_count,
                       .core_count = (uint8_t)print->core_count,
                       .impression = print->impression,
                       .finger = print->finger,
                       .unsearchable = fpi_print_defect(print) != NULL,
                       .possible_fingers = particulars->possible_fingers,
                       .tilt = particulars->tilt,
                       .tilt_uncertainty = particulars->tilt_uncertainty,
                       .mirroring = particulars->mirroring,
                       .label_length = (uint16_t)strlen(particulars->label),
                       .transaction = transaction};
    size_t size = fpi_record_size(&head);
    FPI_TRY(fpi_buffer_reserve(host, room, size, error));
    fpi_record *record = room->data;
    uint8_t *at = put(room->data, &head, sizeof head);
    at = put(at, print->minutiae, print->minutia_count * sizeof(fpi_point));
    at = put(at, print->cores, print->core_count * sizeof(fpi_point));
    at = put(at, print->ridge_counts, print->ridge_count_count * sizeof(fpi_ridge_count));
    at = put(at, particulars->label, head.label_length);
    memset(at, 0, (size_t)((uint8_t *)record + size - at));
    entry->record = record;
    record->checksum = checksum_of(entry);
    return FPI_OK;
}

bool fpi_entry_locate(fpi_entry *entry, fpi_section records, uint64_t offset) {
    if (offset % 8 != 0 || offset > records.size || records.size - offset < sizeof(fpi_record))
        return false;
    const fpi_record *record = (const fpi_record *)(records.bytes + offset);
    entry->record = record;
    return fpi_record_size(record) <= records.size - offset &&
           record->minutia_count <= FPI_MAX_MINUTIAE && record->core_count <= FPI_MAX_CORES &&
           record->label_length <= FPI_MAX_LABEL && !label_of(record)[record->label_length] &&
           record->checksum == checksum_of(entry);
}

fpi_particulars fpi_entry_particulars(const fpi_entry *entry) {
    const fpi_record *record = entry->record;
    return (fpi_particulars){.subject = entry->subject,
                             .tags = entry->tags,
                             .possible_fingers = record->possible_fingers,
                             .tilt = record->tilt,
                             .tilt_uncertainty = record->tilt_uncertainty,
                             .mirroring = record->mirroring,
                             .label = label_of(record)};
}

uint16_t fpi_record_traits(const fpi_record *record) {
    unsigned finger = record->finger == PLAIN_RIGHT_THUMB  ? RIGHT_THUMB
                      : record->finger == PLAIN_LEFT_THUMB ? LEFT_THUMB
                                                           : record->finger;
    unsigned fingers =
        (record->possible_fingers | (finger <= 10 ? 1U << finger : 0)) & FPI_TRAIT_FINGERS;
    return (uint16_t)((fingers ? fingers : FPI_TRAIT_FINGERS) |
                      (fpi_impression_is_latent(record->impression) ? FPI_TRAIT_LATENT : 0) |
                      (record->mirroring != FPI_MIRRORED_NO ? FPI_TRAIT_MIRRORED : 0) |
                      (record->tilt != 0 && record->tilt_uncertainty < 180 ? FPI_TRAIT_TILTED : 0) |
                      (record->unsearchable ? FPI_TRAIT_UNSEARCHABLE : 0));
}

fpi_print_view fpi_record_print(const fpi_record *record) {
    const fpi_point *minutiae = (const fpi_point *)(record + 1);
    const fpi_point *cores = minutiae + record->minutia_count;
    return (fpi_print_view){.minutiae = minutiae,
                            .cores = cores,
                            .ridge_counts = (const fpi_ridge_count *)(cores + record->core_count),
                            .minutia_count = record->minutia_count,
                            .core_count = record->core_count,
                            .ridge_count_count = record->ridge_count_count,
                            .impression = record->impression,
                            .finger = record->finger};
}

bool fpi_record_is_sound(const fpi_record *record) {
    fpi_print_view print = fpi_record_print(record);
    for (uint32_t i = 0; i < print.minutia_count + print.core_count; i++) {
        fpi_point point = print.minutiae[i];
        if (abs(point.x) > FPI_MAX_COORDINATE || abs(point.y) > FPI_MAX_COORDINATE ||
            point.quality > 100 || point.type > FPI_MINUTIA_BIFURCATION)
            return false;
    }
    for (uint32_t i = 0; i < print.ridge_count_count; i++)
        if (print.ridge_counts[i].from >= print.minutia_count ||
            print.ridge_counts[i].to >= print.minutia_count)
            return false;
    return !(record->possible_fingers & ~FPI_TRAIT_FINGERS) && record->tilt < 360 &&
           record->tilt_uncertainty <= 180 && record->mirroring <= FPI_MIRRORED_POSSIBLY &&
           record->unsearchable <= 1 && (record->unsearchable || !fpi_print_degeneracy(&print));
}

static fpi_print_view emptied_if(bool unsearchable, fpi_print_view print) {
    if (unsearchable)
        print.minutia_count = print.core_count = print.ridge_count_count = 0;
    return print;
}

fpi_print_view fpi_record_view(const fpi_record *record) {
    return emptied_if(record->unsearchable, fpi_record_print(record));
}

fpi_print_view fpi_print_for_backends(fpi_print_view print) {
    return emptied_if(fpi_print_defect(&print) != NULL, print);
}

void fpi_tally_count(fpi_tally *tally, const fpi_record *record) {
    fpi_tally_add(tally, &(fpi_tally){.prints = 1,
                                      .unsearchable = record->unsearchable,
                                      .latents = fpi_impression_is_latent(record->impression) != 0,
                                      .minutiae = record->minutia_count});
}

void fpi_tally_add(fpi_tally *tally, const fpi_tally *more) {
    tally->prints += more->prints;
    tally->unsearchable += more->unsearchable;
    tally->latents += more->latents;
    tally->minutiae += more->minutiae;
}

void fpi_summary_count(fpi_summary *summary, const fpi_entry *entry) {
    if (summary->tally.prints == 0)
        summary->lowest_id = entry->id;
    summary->highest_id = entry->id;
    summary->digest = fpi_stir(summary->digest, entry->record->checksum);
    summary->any_traits |= fpi_record_traits(entry->record);
    fpi_tally_count(&summary->tally, entry->record);
}

static void get_entry(const fpi_print_source *source, uint32_t number, fpi_print_view *print) {
    *print = fpi_record_view(((const fpi_entry_source *)source)->entries[number].record);
}

fpi_entry_source fpi_entry_source_of(const fpi_entry *entries, uint32_t count) {
    return (fpi_entry_source){{.size = sizeof(fpi_print_source), .count = count, .get = get_entry},
                              entries};
}
