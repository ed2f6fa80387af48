#include "index/record.h"

#include "print/geometry.h"
#include "store/checksum.h"

#include <string.h>

fpi_record fpi_record_head(const fpi_print_view *print) {
    return (fpi_record){.minutia_count = (uint16_t)print->minutia_count,
                        .ridge_count_count = (uint16_t)print->ridge_count_count,
                        .core_count = (uint8_t)print->core_count,
                        .impression = print->impression,
                        .finger = print->finger,
                        .unsearchable = fpi_print_defect(print) != NULL};
}

static uint64_t record_checksum(const fpi_record *record, size_t size, uint64_t id) {
    size_t skipped = sizeof record->checksum;
    return fpi_checksum(id, (const uint8_t *)record + skipped, size - skipped);
}

static uint8_t *put(uint8_t *to, const void *items, size_t size) {
    if (size > 0)
        memcpy(to, items, size);
    return to + size;
}

void fpi_record_fill(fpi_record *record, uint64_t id, const fpi_print_view *print) {
    size_t size = fpi_record_size(record);
    uint8_t *at = (uint8_t *)(record + 1);
    at = put(at, print->minutiae, print->minutia_count * sizeof(fpi_point));
    at = put(at, print->cores, print->core_count * sizeof(fpi_point));
    at = put(at, print->ridge_counts, print->ridge_count_count * sizeof(fpi_ridge_count));
    memset(at, 0, (size_t)((uint8_t *)record + size - at));
    record->checksum = record_checksum(record, size, id);
}

const fpi_record *fpi_record_find(fpi_section records, uint64_t offset, uint64_t id) {
    if (offset % 8 != 0 || offset > records.size || records.size - offset < sizeof(fpi_record))
        return NULL;
    const fpi_record *record = (const fpi_record *)(records.bytes + offset);
    size_t size = fpi_record_size(record);
    bool intact = size <= records.size - offset && record->minutia_count <= FPI_MAX_MINUTIAE &&
                  record->core_count <= FPI_MAX_CORES &&
                  record->checksum == record_checksum(record, size, id);
    return intact ? record : NULL;
}

static fpi_print_view whole_view(const fpi_record *record) {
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
    fpi_print_view print = whole_view(record);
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
    return record->unsearchable == (fpi_print_defect(&print) != NULL);
}

static fpi_print_view emptied_if(bool unsearchable, fpi_print_view print) {
    if (unsearchable)
        print.minutia_count = print.core_count = print.ridge_count_count = 0;
    return print;
}

fpi_print_view fpi_record_view(const fpi_record *record) {
    return emptied_if(record->unsearchable, whole_view(record));
}

fpi_print_view fpi_print_for_backends(fpi_print_view print) {
    return emptied_if(fpi_print_defect(&print) != NULL, print);
}

static void get_held(const fpi_print_source *source, uint32_t number, fpi_print_view *print) {
    *print = fpi_record_view(((const fpi_held_source *)source)->prints[number].record);
}

fpi_held_source fpi_held_source_of(const fpi_held_print *prints, uint32_t count) {
    return (fpi_held_source){{sizeof(fpi_print_source), count, get_held}, prints};
}
