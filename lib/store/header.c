#include "store/header.h"

#include "core/buffer.h"
#include "core/error.h"
#include "store/checksum.h"

#include <string.h>

static const struct {
    char magic[9];
    const char *name;
} KINDS[] = {
    [FPI_INDEX_FILE] = {"\211FPINDEX", "an index"},
    [FPI_CENTROIDS_FILE] = {"\211FPICENT", "a centroids file"},
    [FPI_CALIBRATION_FILE] = {"\211FPICALI", "a calibration file"},
};

static uint64_t slot_checksum(const fpi_slot *slot) {
    size_t skipped = offsetof(fpi_header, version);
    return fpi_checksum(slot->header.magic, (const uint8_t *)slot + skipped,
                        sizeof *slot - skipped);
}

void fpi_slot_seal(fpi_slot *slot, fpi_file_kind kind, uint64_t commit, fpi_extent table) {
    *slot = (fpi_slot){.header = {.version = FPI_FORMAT_VERSION, .commit = commit, .table = table}};
    memcpy(&slot->header.magic, KINDS[kind].magic, sizeof slot->header.magic);
    slot->header.checksum = slot_checksum(slot);
}

bool fpi_slot_is_intact(const fpi_slot *slot) {
    return slot->header.version != 0 && slot->header.checksum == slot_checksum(slot);
}

static bool is_of_kind(const fpi_slot slots[FPI_SLOTS], size_t size, fpi_file_kind kind) {
    size_t length = FPI_MIN(size, sizeof slots->header.magic);
    return memcmp(&slots[0].header.magic, KINDS[kind].magic, length) == 0 ||
           memcmp(&slots[1].header.magic, KINDS[kind].magic, length) == 0;
}

bool fpi_slots_have_magic(const fpi_slot slots[FPI_SLOTS]) {
    for (fpi_file_kind kind = 0; kind < FPI_LENGTH(KINDS); kind++)
        if (is_of_kind(slots, FPI_HEADERS_SIZE, kind))
            return true;
    return false;
}

static fpi_status check_kind(const fpi_slot slots[FPI_SLOTS], size_t size, fpi_file_kind kind,
                             fpi_error *error) {
    if (size == 0)
        return fpi_fail(error, FPI_ERROR_FORMAT, "not %s: it is empty", KINDS[kind].name);
    if (is_of_kind(slots, size, kind))
        return FPI_OK;
    for (fpi_file_kind other = 0; other < FPI_LENGTH(KINDS); other++)
        if (is_of_kind(slots, size, other))
            return fpi_fail(error, FPI_ERROR_FORMAT, "this is %s, not %s", KINDS[other].name,
                            KINDS[kind].name);
    return fpi_fail(error, FPI_ERROR_FORMAT, "not %s: it lacks fpindex's magic number",
                    KINDS[kind].name);
}

fpi_status fpi_slots_choose(const fpi_slot slots[FPI_SLOTS], size_t size, fpi_file_kind kind,
                            unsigned *chosen, fpi_error *error) {
    FPI_TRY(check_kind(slots, size, kind, error));
    if (size < FPI_HEADERS_SIZE)
        return fpi_fail(error, FPI_ERROR_FORMAT, "truncated: it ends at byte %zu, in the headers",
                        size);
    const fpi_header *first = &slots[0].header, *second = &slots[1].header;
    bool intact[] = {fpi_slot_is_intact(&slots[0]), fpi_slot_is_intact(&slots[1])};
    *chosen = intact[1] && (!intact[0] || second->commit > first->commit);
    uint32_t version = slots[*chosen].header.version;
    /* Two slots that agree on the version are believed even if their checksums make no sense. */
    if (version > FPI_FORMAT_VERSION && (intact[*chosen] || first->version == second->version))
        return fpi_fail(error, FPI_ERROR_VERSION,
                        "written by a newer release: its format version is %u, and fpindex %s "
                        "reads up to %d",
                        version, fpi_version(), FPI_FORMAT_VERSION);
    if (!intact[*chosen])
        return fpi_fail(error, FPI_ERROR_DAMAGED, "damaged: both headers fail their checksums");
    return FPI_OK;
}
