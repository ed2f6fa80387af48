/* fpi_exporter: takes an encoder's bytes to a new file, or to the caller. */
#include "core/error.h"
#include "core/host.h"
#include "core/options.h"
#include "formats/writing/encoder.h"
#include "store/draft.h"
#include "store/file.h"
#include "store/header.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { WRITE_SIZE = 1 << 20, PRINTS_PER_REPORT = 256 };

struct fpi_exporter {
    fpi_context *context;
    fpi_hosting hosting;
    fpi_options options;
    fpi_encoder encoder;
    bool has_file, committed;
    fpi_draft draft;
    pid_t creator;
    uint64_t written;
    fpi_error failure; /* once set, every call repeats it, so that no part passes for the whole */
    char name[512];    /* leaves a message room for the cause */
};

static fpi_status spare_index(const fpi_draft *draft, fpi_error *error) {
    int file = FPI_NO_FILE;
    if (fpi_file_open(draft->folder, draft->name, O_RDONLY, &file, NULL) != FPI_OK)
        return FPI_OK; /* the draft replaces only what it can open */
    fpi_slot slots[FPI_SLOTS] = {0};
    bool found = pread(file, slots, sizeof slots, 0) > 0 && fpi_slots_have_magic(slots);
    fpi_file_close(&file);
    return found ? fpi_fail(error, FPI_ERROR_EXISTS,
                            "is an index, or a file that goes with one, and an export never "
                            "replaces those")
                 : FPI_OK;
}

static fpi_status start(fpi_exporter *exporter, const char *path, fpi_error *error) {
    FPI_TRY(fpi_encoder_start(&exporter->encoder, &exporter->hosting.host, exporter->options.format,
                              path, error));
    if (!path)
        return FPI_OK;
    exporter->has_file = true;
    exporter->creator = getpid();
    (void)snprintf(exporter->name, sizeof exporter->name, "%s", path);
    FPI_TRY(fpi_draft_create(&exporter->draft, path,
                             exporter->options.numbers[FPI_OPTION_REPLACE_FILE], error));
    exporter->draft.stays_private = true;
    return spare_index(&exporter->draft, error);
}

/* Ends a call. `status` came with `exporter->failure`. */
static fpi_status conclude(fpi_exporter *exporter, fpi_status status, fpi_error *error) {
    if (status != FPI_OK && exporter->has_file)
        fpi_error_prefix(&exporter->failure, "%s", exporter->name);
    if (status != FPI_OK && error)
        *error = exporter->failure;
    return status;
}

static fpi_status check_usable(const fpi_exporter *exporter, fpi_error *error) {
    if (exporter->committed)
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "the export has been committed");
    if (exporter->failure.status != FPI_OK && error)
        *error = exporter->failure;
    return exporter->failure.status;
}

fpi_status fpi_exporter_create(fpi_context *context, const char *path, const fpi_options *options,
                               fpi_exporter **exporter, fpi_error *error) {
    FPI_REQUIRE(exporter, error);
    *exporter = NULL;
    FPI_REQUIRE(context, error);
    fpi_exporter *made = fpi_allocate_zeroed(context, sizeof *made, error);
    if (!made)
        return FPI_ERROR_MEMORY;
    made->context = fpi_context_retain(context);
    made->options = fpi_options_keep(options);
    fpi_hosting_init(&made->hosting, context, NULL, NULL);
    fpi_status status = conclude(made, start(made, path, &made->failure), error);
    if (status == FPI_OK)
        *exporter = made;
    else
        fpi_exporter_release(made);
    return status;
}

static fpi_status flush(fpi_exporter *exporter, fpi_error *error) {
    fpi_buffer *out = &exporter->encoder.out;
    FPI_TRY(fpi_file_write(exporter->draft.file, out->data, out->size, exporter->written, error));
    exporter->written += out->size;
    out->size = 0;
    return FPI_OK;
}

static fpi_status add(fpi_exporter *exporter, const fpi_prints *prints, fpi_error *error) {
    fpi_control control = fpi_control_start(&exporter->options);
    size_t count = fpi_prints_count(prints);
    for (size_t i = 0; i < count; i++) {
        if (i % PRINTS_PER_REPORT == 0)
            FPI_TRY(fpi_control_report(&control, "exporting", (double)i / (double)count, error));
        FPI_TRY(fpi_encoder_add(&exporter->encoder, prints, i, error));
        if (exporter->has_file && exporter->encoder.out.size >= WRITE_SIZE)
            FPI_TRY(flush(exporter, error));
    }
    return FPI_OK;
}

fpi_status fpi_exporter_add(fpi_exporter *exporter, const fpi_prints *prints, fpi_error *error) {
    FPI_REQUIRE(exporter, error);
    FPI_REQUIRE(prints, error);
    FPI_TRY(check_usable(exporter, error));
    return conclude(exporter, add(exporter, prints, &exporter->failure), error);
}

const void *fpi_exporter_take(fpi_exporter *exporter, size_t *size) {
    bool ready = exporter && !exporter->has_file && exporter->failure.status == FPI_OK &&
                 exporter->encoder.out.size;
    if (size)
        *size = ready ? exporter->encoder.out.size : 0;
    if (!ready)
        return "";
    exporter->encoder.out.size = 0;
    return exporter->encoder.out.data;
}

static fpi_status commit(fpi_exporter *exporter, fpi_error *error) {
    fpi_control control = fpi_control_start(&exporter->options);
    FPI_TRY(fpi_control_check(&control, "exporting", error));
    FPI_TRY(fpi_encoder_finish(&exporter->encoder, error));
    if (exporter->has_file) {
        FPI_TRY(flush(exporter, error));
        FPI_TRY(spare_index(&exporter->draft, error));
        FPI_TRY(fpi_draft_publish(&exporter->draft, error));
    }
    exporter->committed = true;
    return FPI_OK;
}

fpi_status fpi_exporter_commit(fpi_exporter *exporter, fpi_error *error) {
    FPI_REQUIRE(exporter, error);
    FPI_TRY(check_usable(exporter, error));
    return conclude(exporter, commit(exporter, &exporter->failure), error);
}

void fpi_exporter_release(fpi_exporter *exporter) {
    if (!exporter)
        return;
    if (exporter->has_file && exporter->creator == getpid())
        fpi_draft_withdraw(&exporter->draft);
    if (exporter->has_file)
        fpi_draft_close(&exporter->draft);
    fpi_context *context = exporter->context;
    fpi_encoder_release(&exporter->encoder);
    fpi_options_drop(&exporter->options);
    fpi_free(context, exporter);
    fpi_context_release(context);
}
