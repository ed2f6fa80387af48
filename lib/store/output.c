#include "store/output.h"

#include "core/error.h"
#include "store/checksum.h"
#include "store/draft.h"
#include "store/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef enum purpose { IN_MEMORY, CREATING, APPENDING } purpose;

struct fpi_output {
    const fpi_host *host;
    purpose purpose;
    fpi_file_kind kind;
    pid_t process; /* a forked child must not undo its parent's transaction */
    int file;
    fpi_draft draft; /* owns the file when creating */

    fpi_header base;      /* the commit that this one follows */
    fpi_mapping *mapping; /* of that commit, for views to share */
    unsigned stale_slot;  /* overwritten first, so that the other stays good */
    uint64_t size_found;  /* what the file shrinks back to on failure; 0 for never */

    /* Offsets: bytes up to `end` wait in `piece`, each at its offset modulo the piece size. */
    uint64_t written, summed, end;
    uint8_t *piece;
    fpi_extent section; /* the current one, unless its offset is 0 */
    fpi_buffer entries; /* likewise, those with offset 0 are dropped */
};

static const uint8_t ZEROS[FPI_HEADERS_SIZE];

static fpi_status start(const fpi_host *host, fpi_output **output, fpi_error *error) {
    fpi_output *made = host->allocate(host, sizeof *made, error);
    *output = made;
    if (!made)
        return FPI_ERROR_MEMORY;
    *made = (fpi_output){
        .host = host, .kind = FPI_INDEX_FILE, .process = getpid(), .file = FPI_NO_FILE};
    made->piece = host->allocate(host, FPI_PIECE_SIZE, error);
    return made->piece ? FPI_OK : FPI_ERROR_MEMORY;
}

fpi_status fpi_output_create(const fpi_host *host, const char *path, fpi_file_kind kind,
                             bool may_replace, fpi_output **output, fpi_error *error) {
    FPI_TRY(start(host, output, error));
    fpi_output *made = *output;
    made->purpose = CREATING;
    made->kind = kind;
    FPI_TRY(fpi_draft_create(&made->draft, path, may_replace, error));
    made->file = made->draft.file;
    return fpi_output_write(made, ZEROS, FPI_HEADERS_SIZE, error);
}

static fpi_status follow_latest(fpi_output *output, const fpi_context *context, const char *path,
                                fpi_store *base, fpi_error *error) {
    FPI_TRY(fpi_store_open_file(base, context, output->file, NULL, error));
    output->mapping = base->mapping;
    fpi_reference_add(&base->mapping->references);
    FPI_TRY(fpi_buffer_append(output->host, &output->entries, base->sections.data,
                              base->sections.size, error));
    output->base = base->headers[base->slot];
    /* Whoever named the file may not have synced its folder yet, or have been killed first. */
    if (output->base.commit == 1)
        FPI_TRY(fpi_file_sync_name(path, error));
    output->stale_slot = !base->slot;
    output->written = output->summed = output->end = base->length;
    return fpi_file_size(output->file, &output->size_found, error);
}

fpi_status fpi_output_append(const fpi_host *host, const fpi_context *context, const char *path,
                             fpi_store *base, fpi_output **output, fpi_error *error) {
    FPI_TRY(start(host, output, error));
    (*output)->purpose = APPENDING;
    FPI_TRY(fpi_file_lock(AT_FDCWD, path, O_RDWR, &(*output)->file, error));
    return follow_latest(*output, context, path, base, error);
}

fpi_status fpi_output_rewrite(const fpi_host *host, const fpi_context *context, const char *path,
                              fpi_store *base, fpi_output **output, fpi_error *error) {
    *output = NULL;
    if (faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0)
        return fpi_fail_system(error, errno, "cannot open");
    FPI_TRY(fpi_output_create(host, path, FPI_INDEX_FILE, true, output, error));
    fpi_draft *draft = &(*output)->draft;
    draft->is_revision = true;
    FPI_TRY(fpi_store_open_file(base, context, draft->replaced, NULL, error));
    return fpi_draft_sweep(draft, error);
}

bool fpi_output_can_fall_back(const fpi_output *output) {
    return output && output->purpose == CREATING && fpi_draft_holds_name(&output->draft);
}

fpi_status fpi_output_fall_back(fpi_output *output, const fpi_context *context, const char *path,
                                fpi_store *base, fpi_error *error) {
    output->purpose = APPENDING;
    output->file = output->draft.replaced;
    output->draft.replaced = FPI_NO_FILE;
    fpi_draft_withdraw(&output->draft);
    fpi_draft_close(&output->draft);
    output->section = (fpi_extent){0};
    output->entries.size = 0;
    return follow_latest(output, context, path, base, error);
}

fpi_status fpi_output_in_memory(const fpi_host *host, fpi_output **output, fpi_error *error) {
    FPI_TRY(start(host, output, error));
    (*output)->file = memfd_create("fpindex", MFD_CLOEXEC);
    if ((*output)->file < 0)
        return fpi_fail_system(error, errno, "cannot create");
    return fpi_output_write(*output, ZEROS, FPI_HEADERS_SIZE, error);
}

/* `piece` holds the waiting bytes: the output's own buffer, or a whole piece of the caller's. */
static void sum_waiting(fpi_output *output, const uint8_t *piece) {
    if (output->section.offset != 0 && output->end > output->summed)
        output->section.checksum += fpi_checksum(
            output->summed, piece + output->summed % FPI_PIECE_SIZE, output->end - output->summed);
    output->summed = output->end;
}

static fpi_status write_waiting(fpi_output *output, const uint8_t *piece, fpi_error *error) {
    uint64_t offset = output->written, count = output->end - offset;
    if (count == 0)
        return FPI_OK;
    sum_waiting(output, piece);
    FPI_TRY(fpi_file_write(output->file, piece + offset % FPI_PIECE_SIZE, count, offset, error));
    output->written = output->end;
    /* The disk then works while the next segment is computed, and the last sync is short. */
    if (output->purpose != IN_MEMORY)
        (void)sync_file_range(output->file, (off_t)offset, (off_t)count, SYNC_FILE_RANGE_WRITE);
    return FPI_OK;
}

fpi_status fpi_output_write(fpi_output *output, const void *bytes, size_t count, fpi_error *error) {
    for (const uint8_t *from = bytes; count > 0;) {
        size_t place = output->end % FPI_PIECE_SIZE, taken = FPI_MIN(count, FPI_PIECE_SIZE - place);
        bool whole = taken == FPI_PIECE_SIZE;
        if (!whole)
            memcpy(output->piece + place, from, taken);
        output->end += taken;
        if (place + taken == FPI_PIECE_SIZE)
            FPI_TRY(write_waiting(output, whole ? from : output->piece, error));
        from += taken;
        count -= taken;
    }
    return FPI_OK;
}

static fpi_status pad_section(fpi_output *output, fpi_error *error) {
    output->section.size = output->end - output->section.offset;
    FPI_TRY(fpi_output_write(output, ZEROS, fpi_extent_end(&output->section) - output->end, error));
    sum_waiting(output, output->piece);
    return FPI_OK;
}

static fpi_status end_section(fpi_output *output, fpi_error *error) {
    if (output->section.offset == 0)
        return FPI_OK;
    FPI_TRY(pad_section(output, error));
    fpi_extent ended = output->section;
    output->section = (fpi_extent){0};
    return fpi_buffer_append(output->host, &output->entries, &ended, sizeof ended, error);
}

fpi_status fpi_output_section(fpi_output *output, uint32_t type, uint32_t part, fpi_error *error) {
    FPI_TRY(end_section(output, error));
    output->section = (fpi_extent){.type = type, .part = part, .offset = output->end};
    output->summed = output->end;
    return FPI_OK;
}

fpi_status fpi_output_whole(fpi_output *output, uint32_t type, uint32_t part, const void *bytes,
                            size_t count, fpi_error *error) {
    FPI_TRY(fpi_output_section(output, type, part, error));
    return fpi_output_write(output, bytes, count, error);
}

fpi_status fpi_output_view(fpi_output *output, const fpi_context *context, fpi_store *view,
                           fpi_error *error) {
    FPI_TRY(end_section(output, error));
    FPI_TRY(write_waiting(output, output->piece, error));
    FPI_TRY(fpi_mapping_acquire(context, output->file, output->end, output->mapping, &view->mapping,
                                error));
    view->bytes = view->mapping->bytes;
    view->length = output->end;
    return fpi_buffer_append(view->host, &view->sections, output->entries.data,
                             output->entries.size, error);
}

void fpi_output_drop(fpi_output *output, size_t number) {
    ((fpi_extent *)output->entries.data)[number].offset = 0;
}

static fpi_status write_table(fpi_output *output, fpi_error *error) {
    const fpi_extent *previous = &output->base.table;
    FPI_TRY(fpi_output_whole(output, 0, 0, previous, sizeof *previous, error));
    FPI_TRY(fpi_output_write(output, ZEROS, FPI_TABLE_HEAD_SIZE - sizeof *previous, error));
    const fpi_extent *entries = output->entries.data;
    for (size_t i = 0; i < output->entries.size / sizeof *entries; i++)
        if (entries[i].offset != 0)
            FPI_TRY(fpi_output_write(output, &entries[i], sizeof *entries, error));
    FPI_TRY(pad_section(output, error));
    return write_waiting(output, output->piece, error);
}

/* Nobody sees a new file before it is published, so that needs no syncs here. */
static fpi_status write_headers(fpi_output *output, fpi_error *error) {
    fpi_slot slot;
    fpi_slot_seal(&slot, output->kind, output->base.commit + 1, output->section);
    for (unsigned i = 0; i < FPI_SLOTS; i++) {
        uint64_t offset = (uint64_t)(output->stale_slot ^ i) * FPI_SLOT_SIZE;
        FPI_TRY(fpi_file_write(output->file, &slot, sizeof slot, offset, error));
        if (output->purpose == APPENDING)
            FPI_TRY(fpi_file_sync_data(output->file, error));
    }
    return FPI_OK;
}

fpi_status fpi_output_commit(fpi_output *output, fpi_error *error) {
    FPI_TRY(write_table(output, error));
    if (output->purpose != APPENDING) {
        FPI_TRY(write_headers(output, error));
        return output->purpose == CREATING ? fpi_draft_publish(&output->draft, error) : FPI_OK;
    }
    FPI_TRY(fpi_file_sync_data(output->file, error));
    output->size_found = 0; /* from here on, readers may be using the new bytes */
    fpi_status status = write_headers(output, error);
    if (status != FPI_OK)
        fpi_error_prefix(error, "the commit may or may not have taken effect");
    return status;
}

fpi_status fpi_output_open(const fpi_output *output, const fpi_context *context, fpi_store *store,
                           fpi_error *error) {
    return fpi_store_open_file(store, context, output->file, output->mapping, error);
}

static void undo(fpi_output *output) {
    if (output->purpose == CREATING)
        fpi_draft_withdraw(&output->draft);
    if (output->purpose != APPENDING)
        return;
    /* Gives the space back. No header has ever pointed there, so failing to does no harm. */
    if (output->size_found != 0 && output->end > output->size_found)
        (void)!ftruncate(output->file, (off_t)output->size_found);
    fpi_file_unlock(output->file);
}

void fpi_output_release(fpi_output *output) {
    if (!output)
        return;
    if (output->process == getpid())
        undo(output);
    if (output->purpose == CREATING)
        fpi_draft_close(&output->draft);
    else
        fpi_file_close(&output->file);
    fpi_mapping_release(output->mapping);
    const fpi_host *host = output->host;
    fpi_buffer_release(host, &output->entries);
    host->release(host, output->piece);
    host->release(host, output);
}
