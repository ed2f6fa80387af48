/* What is said of a print: its numbered attributes and its label. */
#include "print/list.h"

#include <inttypes.h>
#include <string.h>

enum { TEN_FINGERS = 0x7fe };

static const struct {
    const char *name;
    uint64_t most;
} ATTRIBUTES[FPI_ATTRIBUTE_KEYS] = {
    [FPI_ATTRIBUTE_IMPRESSION] = {"the impression type", UINT8_MAX},
    [FPI_ATTRIBUTE_FINGER] = {"the finger position", UINT8_MAX},
    [FPI_ATTRIBUTE_SUBJECT] = {"the subject", UINT64_MAX},
    [FPI_ATTRIBUTE_TAGS] = {"the tags", UINT64_MAX},
    [FPI_ATTRIBUTE_ID] = {"the id", UINT64_MAX},
    [FPI_ATTRIBUTE_HAS_ID] = {"the flag for an id", 1},
    [FPI_ATTRIBUTE_POSSIBLE_FINGERS] = {"the set of possible fingers", UINT64_MAX},
    [FPI_ATTRIBUTE_TILT] = {"the tilt", 359},
    [FPI_ATTRIBUTE_TILT_UNCERTAINTY] = {"the tilt's uncertainty", 180},
    [FPI_ATTRIBUTE_MIRRORING] = {"the mirroring", FPI_MIRRORED_POSSIBLY},
    [FPI_ATTRIBUTE_WIDTH] = {"the width", UINT32_MAX},
    [FPI_ATTRIBUTE_HEIGHT] = {"the height", UINT32_MAX},
};

static fpi_status check_range(const fpi_prints *prints, size_t first, size_t count, uint32_t key,
                              fpi_error *error) {
    size_t held = fpi_prints_count(prints);
    if (first > held || count > held - first)
        return fpi_list_lacks(prints, FPI_MAX(first, held), error);
    if (key == 0 || key >= FPI_ATTRIBUTE_KEYS)
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "no attribute has key %u", key);
    return FPI_OK;
}

static fpi_status check_value(uint32_t key, uint64_t value, fpi_error *error) {
    if (value > ATTRIBUTES[key].most)
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "%s must be at most %" PRIu64 ", not %" PRIu64,
                        ATTRIBUTES[key].name, ATTRIBUTES[key].most, value);
    if (key == FPI_ATTRIBUTE_POSSIBLE_FINGERS && (value & ~(uint64_t)TEN_FINGERS))
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "%s may have only bits 1 to 10",
                        ATTRIBUTES[key].name);
    return FPI_OK;
}

static uint64_t *attributes_of(const fpi_prints *prints, size_t number) {
    return ((fpi_list_entry *)prints->entries.data)[number].attributes;
}

fpi_status fpi_prints_set_many(fpi_prints *prints, size_t first, size_t count, uint32_t key,
                               const uint64_t *values, fpi_error *error) {
    FPI_REQUIRE(prints, error);
    FPI_TRY(check_range(prints, first, count, key, error));
    if (count)
        FPI_REQUIRE(values, error);
    for (size_t i = 0; i < count; i++)
        FPI_TRY(check_value(key, values[i], error));
    for (size_t i = 0; i < count; i++) {
        uint64_t *attributes = attributes_of(prints, first + i);
        attributes[key] = values[i];
        attributes[FPI_ATTRIBUTE_HAS_ID] |= key == FPI_ATTRIBUTE_ID;
    }
    return FPI_OK;
}

fpi_status fpi_prints_set(fpi_prints *prints, size_t number, uint32_t key, uint64_t value,
                          fpi_error *error) {
    return fpi_prints_set_many(prints, number, 1, key, &value, error);
}

fpi_status fpi_prints_get_many(const fpi_prints *prints, size_t first, size_t count, uint32_t key,
                               uint64_t *values, fpi_error *error) {
    FPI_REQUIRE(prints, error);
    FPI_TRY(check_range(prints, first, count, key, error));
    if (count)
        FPI_REQUIRE(values, error);
    for (size_t i = 0; i < count; i++)
        values[i] = attributes_of(prints, first + i)[key];
    return FPI_OK;
}

uint64_t fpi_prints_get(const fpi_prints *prints, size_t number, uint32_t key) {
    const fpi_list_entry *print = fpi_list_at(prints, number);
    return print && key < FPI_ATTRIBUTE_KEYS ? print->attributes[key] : 0;
}

fpi_status fpi_prints_set_label(fpi_prints *prints, size_t number, const char *label,
                                fpi_error *error) {
    fpi_list_entry *print = fpi_list_at(prints, number);
    if (!print)
        return fpi_list_lacks(prints, number, error);
    FPI_REQUIRE(label, error);
    if (strlen(label) > FPI_MAX_LABEL)
        return fpi_fail(error, FPI_ERROR_LIMIT, "a label of %zu bytes: the limit is %d",
                        strlen(label), FPI_MAX_LABEL);
    return fpi_list_set_text(prints, &print->label, label, error);
}

fpi_particulars fpi_prints_particulars(const fpi_prints *prints, size_t number) {
    const uint64_t *attributes = attributes_of(prints, number);
    return (fpi_particulars){
        .subject = attributes[FPI_ATTRIBUTE_SUBJECT],
        .tags = attributes[FPI_ATTRIBUTE_TAGS],
        .possible_fingers = (uint16_t)attributes[FPI_ATTRIBUTE_POSSIBLE_FINGERS],
        .tilt = (uint16_t)attributes[FPI_ATTRIBUTE_TILT],
        .tilt_uncertainty = (uint8_t)attributes[FPI_ATTRIBUTE_TILT_UNCERTAINTY],
        .mirroring = (uint8_t)attributes[FPI_ATTRIBUTE_MIRRORING],
        .label = fpi_prints_label(prints, number),
    };
}
