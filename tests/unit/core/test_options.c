#include "core/options.h"
#include "support.h"

static fpi_options *new_options(void) {
    fpi_context *context = context_at(NULL, 1);
    fpi_options *options;
    ASSERT_OK(fpi_options_create(context, &options, &error));
    fpi_context_release(context);
    return options;
}

START_TEST(numbers_keep_to_their_documented_ranges) {
    const struct {
        uint32_t key;
        int64_t usual, least, most;
    } numbers[] = {
        {FPI_OPTION_MEMORY_BUDGET, INT64_C(3) << 30, 16 << 20, INT64_MAX},
        {FPI_OPTION_SEGMENT_PRINTS, 0, 0, UINT32_MAX},
        {FPI_OPTION_REPLACE_FILE, 0, 0, 1},
        {FPI_OPTION_TOP, 20, 1, UINT32_MAX},
        {FPI_OPTION_LATENT, 0, 0, 1},
        {FPI_OPTION_ROTATION, 180, 0, 180},
        {FPI_OPTION_EFFORT, FPI_EFFORT_BALANCED, FPI_EFFORT_FAST, FPI_EFFORT_EXHAUSTIVE},
    };
    fpi_options *options = new_options();
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        uint32_t key = numbers[i].key;
        ck_assert_int_eq(options->numbers[key], numbers[i].usual);
        ck_assert_int_eq(fpi_options_or_defaults(NULL).numbers[key], numbers[i].usual);
        ASSERT_OK(fpi_options_set(options, key, numbers[i].least, &error));
        ASSERT_OK(fpi_options_set(options, key, numbers[i].most, &error));
        ASSERT_FAILS(fpi_options_set(options, key, numbers[i].least - 1, &error),
                     FPI_ERROR_ARGUMENT, "must be from");
        if (numbers[i].most < INT64_MAX)
            ASSERT_FAILS(fpi_options_set(options, key, numbers[i].most + 1, &error),
                         FPI_ERROR_ARGUMENT, "must be from");
        ck_assert_int_eq(options->numbers[key], numbers[i].most);
    }
    fpi_options_release(options);
}
END_TEST

START_TEST(keys_of_the_wrong_kind_are_refused) {
    fpi_options *options = new_options();
    ASSERT_FAILS(fpi_options_set(options, 0, 1, &error), FPI_ERROR_ARGUMENT, "key 0");
    ASSERT_FAILS(fpi_options_set(options, 999, 1, &error), FPI_ERROR_ARGUMENT, "key 999");
    ASSERT_FAILS(fpi_options_set(options, FPI_OPTION_BACKEND, 1, &error), FPI_ERROR_ARGUMENT,
                 "takes a number");
    ASSERT_FAILS(fpi_options_set_text(options, FPI_OPTION_TOP, "1", &error), FPI_ERROR_ARGUMENT,
                 "takes text");
    ASSERT_FAILS(fpi_options_set(NULL, FPI_OPTION_TOP, 1, &error), FPI_ERROR_ARGUMENT, "NULL");
    fpi_options_release(options);
}
END_TEST

START_TEST(text_is_copied_up_to_its_limit) {
    fpi_options *options = new_options();
    char name[] = "a-name-of-exactly-thirty-2-bytes";
    ASSERT_FAILS(fpi_options_set_text(options, FPI_OPTION_BACKEND, name, &error),
                 FPI_ERROR_ARGUMENT, "1 to 31 bytes");
    ASSERT_OK(fpi_options_set_text(options, FPI_OPTION_BACKEND, name + 1, &error));
    name[1] = '!';
    ck_assert_str_eq(options->backend, "-name-of-exactly-thirty-2-bytes");
    ck_assert_str_eq(options->profile, "");
    fpi_options_release(options);
}
END_TEST

START_TEST(a_repeated_setting_replaces_its_value) {
    fpi_options *options = new_options();
    for (int i = 0; i < FPI_MAX_SETTINGS; i++)
        ASSERT_OK(fpi_options_set_setting(options, (char[]){(char)('a' + i), 0}, "old", &error));
    ASSERT_FAILS(fpi_options_set_setting(options, "z", "1", &error), FPI_ERROR_LIMIT, "16");
    ASSERT_OK(fpi_options_set_setting(options, "c", "new", &error));
    ck_assert_uint_eq(options->setting_count, FPI_MAX_SETTINGS);
    ck_assert_str_eq(options->settings[2].value, "new");
    ck_assert_str_eq(options->settings[3].value, "old");
    fpi_options_release(options);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("options", numbers_keep_to_their_documented_ranges,
                    keys_of_the_wrong_kind_are_refused, text_is_copied_up_to_its_limit,
                    a_repeated_setting_replaces_its_value);
}
