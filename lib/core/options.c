#include "core/options.h"

#include "core/array.h"
#include "core/error.h"

#include <inttypes.h>
#include <string.h>

#define LONGEST_WAIT ((int64_t)1 << 40) /* 34 years, whose nanoseconds cannot overflow */

static const struct {
    const char *name;
    int64_t least, most, usual;
} NUMBERS[FPI_OPTION_KEYS] = {
    [FPI_OPTION_MEMORY_BUDGET] = {"the memory budget", 16 << 20, INT64_MAX, (int64_t)3 << 30},
    [FPI_OPTION_SEGMENT_PRINTS] = {"prints per segment", 0, UINT32_MAX, 0},
    [FPI_OPTION_REPLACE_FILE] = {"replace file", 0, 1, 0},
    [FPI_OPTION_TOP] = {"top", 1, UINT32_MAX, 20},
    [FPI_OPTION_LATENT] = {"latent", 0, 1, 0},
    [FPI_OPTION_ROTATION] = {"rotation", 0, 180, 180},
    [FPI_OPTION_EFFORT] = {"effort", FPI_EFFORT_FAST, FPI_EFFORT_EXHAUSTIVE, FPI_EFFORT_BALANCED},
    [FPI_OPTION_DEADLINE] = {"the deadline", 0, LONGEST_WAIT, 0},
    [FPI_OPTION_WAIT] = {"the wait", 0, LONGEST_WAIT, 30000},
    [FPI_OPTION_FINGERS] = {"the set of fingers", 0, 0x7FF, 0},
    [FPI_OPTION_IMPRESSIONS] = {"the set of impression types", INT64_MIN, INT64_MAX, 0},
    [FPI_OPTION_TAGS_ALL] = {"tags", INT64_MIN, INT64_MAX, 0},
    [FPI_OPTION_TAGS_ANY] = {"tags", INT64_MIN, INT64_MAX, 0},
    [FPI_OPTION_TAGS_NONE] = {"tags", INT64_MIN, INT64_MAX, 0},
    [FPI_OPTION_SUBJECT] = {"the subject", INT64_MIN, INT64_MAX, FPI_SUBJECT_NONE},
    [FPI_OPTION_GALLERY_SIZE] = {"the gallery's size", 0, INT64_MAX, 0},
    [FPI_OPTION_SHORTLIST] = {"shortlist", 0, 1, 0},
    [FPI_OPTION_RESCORED] = {"rescored", 1, UINT32_MAX, 200},
    [FPI_OPTION_TRUST_FINGERS] = {"trust fingers", 0, 1, 0},
    [FPI_OPTION_RESOLUTION] = {"the resolution", 0, 10000, 0},
    [FPI_OPTION_SKIP_BAD] = {"skip bad", 0, 1, 0},
};

fpi_options fpi_options_or_defaults(const fpi_options *options) {
    if (options)
        return *options;
    fpi_options defaults = {0};
    for (int key = 0; key < FPI_OPTION_KEYS; key++)
        defaults.numbers[key] = NUMBERS[key].usual;
    return defaults;
}

fpi_options fpi_options_keep(const fpi_options *options) {
    fpi_options kept = fpi_options_or_defaults(options);
    fpi_shared_retain(kept.cancellation);
    fpi_shared_retain(kept.calibration);
    fpi_shared_retain(kept.ids);
    return kept;
}

void fpi_options_drop(fpi_options *kept) {
    fpi_options_set_cancellation(kept, NULL);
    fpi_options_set_calibration(kept, NULL);
    fpi_options_set_ids(kept, NULL, 0, NULL);
}

fpi_status fpi_options_create(fpi_context *context, fpi_options **options, fpi_error *error) {
    FPI_REQUIRE(options, error);
    *options = NULL;
    FPI_REQUIRE(context, error);
    *options = fpi_allocate(context, sizeof **options, error);
    if (!*options)
        return FPI_ERROR_MEMORY;
    **options = fpi_options_or_defaults(NULL);
    (*options)->context = fpi_context_retain(context);
    return FPI_OK;
}

void fpi_options_release(fpi_options *options) {
    if (!options)
        return;
    fpi_context *context = options->context;
    fpi_options_drop(options);
    fpi_free(context, options);
    fpi_context_release(context);
}

fpi_status fpi_options_set(fpi_options *options, uint32_t key, int64_t value, fpi_error *error) {
    FPI_REQUIRE(options, error);
    if (key >= FPI_OPTION_KEYS || !NUMBERS[key].name)
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "no option with key %u takes a number", key);
    if (value < NUMBERS[key].least || value > NUMBERS[key].most)
        return fpi_fail(error, FPI_ERROR_ARGUMENT,
                        "%s must be from %" PRId64 " to %" PRId64 ", not %" PRId64,
                        NUMBERS[key].name, NUMBERS[key].least, NUMBERS[key].most, value);
    options->numbers[key] = value;
    return FPI_OK;
}

fpi_status fpi_options_set_real(fpi_options *options, uint32_t key, double value,
                                fpi_error *error) {
    FPI_REQUIRE(options, error);
    if (key != FPI_OPTION_THRESHOLD)
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "no option with key %u takes a real number",
                        key);
    if (!(value >= 0 && value < 1))
        return fpi_fail(error, FPI_ERROR_ARGUMENT,
                        "the threshold is a false-alarm rate below 1, such as 0.01, not %g", value);
    options->threshold = value;
    return FPI_OK;
}

static fpi_status copy_name(char name[FPI_NAME_SIZE], const char *text, fpi_error *error) {
    size_t length = strlen(text);
    if (length == 0 || length >= FPI_NAME_SIZE)
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "\"%s\" must be 1 to %d bytes long", text,
                        FPI_NAME_SIZE - 1);
    memset(name, 0, FPI_NAME_SIZE);
    memcpy(name, text, length + 1);
    return FPI_OK;
}

fpi_status fpi_options_set_text(fpi_options *options, uint32_t key, const char *value,
                                fpi_error *error) {
    FPI_REQUIRE(options, error);
    FPI_REQUIRE(value, error);
    char *name = key == FPI_OPTION_BACKEND      ? options->backend
                 : key == FPI_OPTION_PROFILE    ? options->profile
                 : key == FPI_OPTION_FORMAT     ? options->format
                 : key == FPI_OPTION_CONVENTION ? options->convention
                                                : NULL;
    if (!name)
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "no option with key %u takes text", key);
    return copy_name(name, value, error);
}

fpi_status fpi_options_set_setting(fpi_options *options, const char *name, const char *value,
                                   fpi_error *error) {
    FPI_REQUIRE(options, error);
    FPI_REQUIRE(name, error);
    FPI_REQUIRE(value, error);
    fpi_setting setting;
    FPI_TRY(copy_name(setting.name, name, error));
    FPI_TRY(copy_name(setting.value, value, error));
    uint32_t place = 0;
    while (place < options->setting_count && strcmp(options->settings[place].name, name) != 0)
        place++;
    if (place == FPI_MAX_SETTINGS)
        return fpi_fail(error, FPI_ERROR_LIMIT, "more than %d settings", FPI_MAX_SETTINGS);
    options->settings[place] = setting;
    options->setting_count += place == options->setting_count;
    return FPI_OK;
}

void fpi_options_set_progress(fpi_options *options, fpi_progress_fn progress, void *user) {
    if (!options)
        return;
    options->progress = progress;
    options->progress_user = user;
}

void fpi_options_set_predicate(fpi_options *options, fpi_predicate_fn predicate, void *user) {
    if (!options)
        return;
    options->predicate = predicate;
    options->predicate_user = user;
}

void fpi_options_set_rescorer(fpi_options *options, fpi_rescore_fn rescorer, void *user) {
    if (!options)
        return;
    options->rescorer = rescorer;
    options->rescorer_user = user;
}

static void *exchanged(const void *held, const void *wanted) {
    void *retained = fpi_shared_retain(wanted);
    fpi_shared_release(held);
    return retained;
}

void fpi_options_set_cancellation(fpi_options *options, fpi_cancellation *cancellation) {
    if (options)
        options->cancellation = exchanged(options->cancellation, cancellation);
}

void fpi_options_set_calibration(fpi_options *options, const fpi_calibration *calibration) {
    if (options)
        options->calibration = exchanged(options->calibration, calibration);
}

fpi_status fpi_options_set_ids(fpi_options *options, const uint64_t *ids, size_t count,
                               fpi_error *error) {
    FPI_REQUIRE(options, error);
    fpi_array *list = NULL;
    if (ids) {
        FPI_TRY(fpi_array_create(options->context, FPI_CELL_UINT64, count, 1, &list, error));
        memcpy(list->cells, ids, count * sizeof *ids);
    }
    fpi_array_release(options->ids);
    options->ids = list;
    return FPI_OK;
}
