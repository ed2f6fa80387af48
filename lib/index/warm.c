/* fpi_index_warm: reads and maps every run. */
#include "index/contents.h"

#include "core/error.h"

enum { BYTES_PER_REPORT = 16 * FPI_PIECE_SIZE };

typedef struct pass {
    void (*visit)(const fpi_mapping *mapping, uint64_t offset, uint64_t size);
    double first_fraction, share;
} pass;

static fpi_status visit_runs(const fpi_snapshot *snapshot, const fpi_control *control, pass work,
                             fpi_error *error) {
    uint64_t done = 0;
    for (const fpi_run *run = snapshot->runs; run < snapshot->runs + snapshot->run_count; run++) {
        const fpi_mapping *mapping = run->file->store.mapping;
        uint64_t end = fpi_run_end(run);
        for (uint64_t at = fpi_run_extents(run)->offset; mapping && at < end;
             at += BYTES_PER_REPORT) {
            double fraction =
                work.first_fraction + work.share * (double)done / (double)snapshot->bytes;
            FPI_TRY(fpi_control_report(control, "warming", fraction, error));
            uint64_t size = FPI_MIN(end - at, BYTES_PER_REPORT);
            work.visit(mapping, at, size);
            done += size;
        }
    }
    return FPI_OK;
}

/* Runs share pieces, so evicting for one while reading would undo the reading of another. */
static fpi_status warm(const fpi_snapshot *snapshot, const fpi_control *control, fpi_error *error) {
    FPI_TRY(visit_runs(snapshot, control, (pass){fpi_mapping_evict_patches, 0, 0.1}, error));
    FPI_TRY(visit_runs(snapshot, control, (pass){fpi_mapping_warm, 0.1, 0.9}, error));
    return fpi_control_report(control, "warming", 1, error);
}

fpi_status fpi_index_warm(fpi_index *index, const fpi_options *options, fpi_error *error) {
    FPI_REQUIRE(index, error);
    fpi_control control = fpi_control_start(options);
    fpi_snapshot *snapshot;
    FPI_TRY(fpi_snapshot_acquire(index, &snapshot, error));
    fpi_status status = fpi_in_file(snapshot->name, warm(snapshot, &control, error), error);
    fpi_snapshot_release(snapshot);
    return status;
}
