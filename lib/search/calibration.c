/* fpi_calibration as a handle and as a file. */
#include "core/error.h"
#include "core/host.h"
#include "index/sections.h"
#include "match/rates.h"

#include <math.h>

uint64_t fpi_calibration_get(const fpi_calibration *calibration, uint32_t key) {
    return !calibration                          ? 0
           : key == FPI_CALIBRATION_LATENT_PAIRS ? calibration->curves[FPI_LATENT_PAIR].pairs
           : key == FPI_CALIBRATION_FULL_PAIRS   ? calibration->curves[FPI_FULL_PAIR].pairs
                                                 : 0;
}

void fpi_calibration_release(fpi_calibration *calibration) {
    fpi_shared_release(calibration);
}

fpi_status fpi_calibration_save(const fpi_calibration *calibration, const char *path,
                                const fpi_options *options, fpi_error *error) {
    FPI_REQUIRE(calibration, error);
    FPI_REQUIRE(path, error);
    fpi_hosting hosting;
    fpi_hosting_init(&hosting, calibration->shared.context, NULL, "saving");
    fpi_output *output;
    fpi_status status =
        fpi_output_create(&hosting.host, path, FPI_CALIBRATION_FILE,
                          options && options->numbers[FPI_OPTION_REPLACE_FILE], &output, error);
    if (status == FPI_OK)
        status = fpi_output_whole(output, FPI_SECTION_MODEL, 0, calibration->curves,
                                  sizeof calibration->curves, error);
    if (status == FPI_OK)
        status = fpi_output_commit(output, error);
    fpi_output_release(output);
    return fpi_in_file(path, status, error);
}

static bool is_sound(const fpi_rate_curve *curve) {
    bool sound = curve->knot_count >= FPI_LEAST_KNOTS && curve->knot_count <= FPI_MOST_KNOTS;
    for (size_t i = 0; sound && i < curve->knot_count; i++)
        sound = fabs(curve->scores[i]) < 1e6 && (!i || curve->scores[i] < curve->scores[i - 1]);
    return sound || !curve->pairs;
}

static fpi_status read_curves(fpi_store *store, const char *path, fpi_calibration *calibration,
                              fpi_error *error) {
    _Static_assert(sizeof calibration->curves <= FPI_SMALL_SECTION, "it is read as a small one");
    FPI_TRY(fpi_store_open(store, calibration->shared.context, path, FPI_CALIBRATION_FILE, error));
    FPI_TRY(fpi_cursor_read(&(fpi_cursor){.store = store}, FPI_SECTION_MODEL, 0,
                            calibration->curves, sizeof calibration->curves, error));
    return is_sound(&calibration->curves[0]) && is_sound(&calibration->curves[1])
               ? FPI_OK
               : fpi_fail(error, FPI_ERROR_DAMAGED, "damaged: its scores are out of order");
}

fpi_status fpi_calibration_load(fpi_context *context, const char *path,
                                fpi_calibration **calibration, fpi_error *error) {
    FPI_REQUIRE(calibration, error);
    *calibration = NULL;
    FPI_REQUIRE(context, error);
    FPI_REQUIRE(path, error);
    fpi_calibration *made = fpi_shared_create(context, sizeof *made, error);
    if (!made)
        return FPI_ERROR_MEMORY;
    fpi_hosting hosting;
    fpi_hosting_init(&hosting, context, NULL, NULL);
    fpi_store store = {.host = &hosting.host};
    fpi_status status = read_curves(&store, path, made, error);
    fpi_store_close(&store);
    if (status == FPI_OK)
        *calibration = made;
    else
        fpi_calibration_release(made);
    return fpi_in_file(path, status, error);
}
