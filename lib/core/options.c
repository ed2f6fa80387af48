#include "core/options.h"

#include "core/context.h"
#include "core/error.h"

#include <inttypes.h>
#include <string.h>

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
};

fpi_options fpi_options_or_defaults(const fpi_options *options) {
    if (options)
        return *options;
    fpi_options defaults = {0};
    for (int key = 0; key < FPI_OPTION_KEYS; key++)
        defaults.numbers[key] = NUMBERS[key].usual;
    return defaults;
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
    if (key != FPI_OPTION_BACKEND && key != FPI_OPTION_PROFILE)
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "no option with key %u takes text", key);
    return copy_name(key == FPI_OPTION_BACKEND ? options->backend : options->profile, value, error);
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
