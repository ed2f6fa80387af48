#include "index/sections.h"

#include "core/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *const NAMES[FPI_SECTION_TYPES] = {
    [FPI_SECTION_PART] = "a part's label",       [FPI_SECTION_MODEL] = "the model",
    [FPI_SECTION_SUMMARY] = "a run's summary",   [FPI_SECTION_ROSTER] = "a run's roster",
    [FPI_SECTION_RECORDS] = "a run's records",   [FPI_SECTION_DATA] = "a part's data",
    [FPI_SECTION_SUBJECTS] = "a run's subjects", [FPI_SECTION_REMOVALS] = "a run's removals",
    [FPI_SECTION_SETTINGS] = "the settings",     [FPI_SECTION_STATE] = "the state",
};

const fpi_extent *fpi_cursor_peek(const fpi_cursor *cursor) {
    const fpi_extent *sections = cursor->store->sections.data;
    return cursor->next < cursor->store->sections.size / sizeof *sections ? &sections[cursor->next]
                                                                          : NULL;
}

const fpi_extent *fpi_cursor_accept(fpi_cursor *cursor, uint32_t type, uint32_t part) {
    const fpi_extent *next = fpi_cursor_peek(cursor);
    if (!next || next->type != type || next->part != part)
        return NULL;
    cursor->next++;
    return next;
}

fpi_status fpi_cursor_expect(fpi_cursor *cursor, uint32_t type, uint32_t part,
                             const fpi_extent **extent, fpi_error *error) {
    *extent = fpi_cursor_accept(cursor, type, part);
    if (*extent)
        return FPI_OK;
    const fpi_extent *found = fpi_cursor_peek(cursor);
    if (found && found->type >= FPI_SECTION_TYPES)
        return fpi_fail(error, FPI_ERROR_VERSION,
                        "written by a newer release: section %zu has the unknown type %u",
                        cursor->next, found->type);
    return fpi_fail(error, FPI_ERROR_DAMAGED, "damaged: section %zu should be %s", cursor->next,
                    NAMES[type]);
}

fpi_status fpi_cursor_read(fpi_cursor *cursor, uint32_t type, uint32_t part, void *copy,
                           size_t size, fpi_error *error) {
    const fpi_extent *extent;
    FPI_TRY(fpi_cursor_expect(cursor, type, part, &extent, error));
    if (extent->size != size)
        return fpi_fail(error, FPI_ERROR_DAMAGED,
                        "damaged: %s at byte %" PRIu64 " has the wrong size", NAMES[type],
                        extent->offset);
    uint8_t padded[FPI_SMALL_SECTION];
    FPI_TRY(fpi_store_read(cursor->store, extent, NAMES[type], padded, error));
    memcpy(copy, padded, size);
    return FPI_OK;
}

fpi_status fpi_label_write(fpi_output *output, uint32_t part, const fpi_backend *table,
                           fpi_error *error) {
    fpi_part_label label = {.version = table->version};
    (void)snprintf(label.name, sizeof label.name, "%s", table->name);
    (void)snprintf(label.profile, sizeof label.profile, "%s", table->profile);
    return fpi_output_whole(output, FPI_SECTION_PART, part, &label, sizeof label, error);
}

fpi_status fpi_label_read(fpi_cursor *cursor, uint32_t part, fpi_part_label *label,
                          fpi_error *error) {
    FPI_TRY(fpi_cursor_read(cursor, FPI_SECTION_PART, part, label, sizeof *label, error));
    label->name[FPI_NAME_SIZE - 1] = label->profile[FPI_NAME_SIZE - 1] = '\0';
    return FPI_OK;
}

fpi_status fpi_label_check(const fpi_part_label *label, const fpi_backend *table,
                           fpi_error *error) {
    if (strcmp(label->name, table->name) != 0 || strcmp(label->profile, table->profile) != 0)
        return fpi_fail(error, FPI_ERROR_BACKEND, "it has a part %s (%s) where %s (%s) is needed",
                        label->name, label->profile, table->name, table->profile);
    if (label->version > table->version)
        return fpi_fail(error, FPI_ERROR_VERSION,
                        "written by a newer release: it has version %u of %s (%s), and this "
                        "library has version %u",
                        label->version, label->name, label->profile, table->version);
    if (label->version < table->version)
        return fpi_fail(error, FPI_ERROR_BACKEND,
                        "it has version %u of %s (%s), and this library has version %u; build it "
                        "again",
                        label->version, label->name, label->profile, table->version);
    return FPI_OK;
}

fpi_status fpi_in_file(const char *path, fpi_status status, fpi_error *error) {
    if (status != FPI_OK)
        fpi_error_prefix(error, "%s", path);
    return status;
}
