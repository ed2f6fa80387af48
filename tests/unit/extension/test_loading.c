#include "handles.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static fpi_context *start_among_the_plugins(void) {
    char program[PATH_MAX];
    ck_assert_ptr_nonnull(realpath("/proc/self/exe", program));
    ck_assert_int_eq(chdir(dirname(program)), 0);
    ck_assert_int_eq(chdir("extension"), 0);
    return context_at(NULL, 1);
}

static fpi_status train(fpi_context *context, const char *backend) {
    fpi_options *options;
    fpi_centroids *centroids;
    fpi_prints *sample = new_prints();
    ASSERT_OK(fpi_options_create(context, &options, &error));
    ASSERT_OK(fpi_options_set_text(options, FPI_OPTION_BACKEND, backend, &error));
    fpi_status status = fpi_centroids_train(context, sample, options, &centroids, &error);
    fpi_options_release(options);
    fpi_prints_release(sample);
    return status;
}

START_TEST(a_plugin_serves_the_contexts_that_loaded_it) {
    fpi_context *context = start_among_the_plugins(), *other = context_at(NULL, 1);
    ASSERT_OK(fpi_context_load_plugin(context, "sound.so", &error));
    ASSERT_OK(fpi_context_load_plugin(context, "../extension/sound.so", &error));
    ASSERT_FAILS(train(other, "first"), FPI_ERROR_BACKEND, "no backend \"first\"");
    ASSERT_OK(fpi_context_load_plugin(other, "sound.so", &error));
    fpi_context_release(other);
    ASSERT_FAILS(train(context, "first"), FPI_ERROR_LIMIT, "the stand-in ran");
    ASSERT_FAILS(train(context, "second"), FPI_ERROR_LIMIT, "the stand-in ran");
    fpi_context_release(context);
}
END_TEST

START_TEST(only_the_path_given_is_opened) {
    fpi_context *context = start_among_the_plugins();
    ASSERT_OK(fpi_context_load_plugin(context, "./sound.so", &error));
    ck_assert_int_eq(chdir(scratch_path(".")), 0);
    ASSERT_FAILS(fpi_context_load_plugin(context, "./sound.so", &error), FPI_ERROR_IO, "sound.so");
    ASSERT_FAILS(fpi_context_load_plugin(context, "libm.so.6", &error), FPI_ERROR_IO, "libm.so.6");
    ck_assert_int_eq(error.system_code, ENOENT);
    ASSERT_FAILS(fpi_context_load_plugin(context, "", &error), FPI_ERROR_IO, "cannot open");
    ck_assert_int_eq(fclose(fopen("$LIB.so", "w")), 0);
    ASSERT_FAILS(fpi_context_load_plugin(context, "$LIB.so", &error), FPI_ERROR_ARGUMENT,
                 "as another folder");
    fpi_context_release(context);
}
END_TEST

START_TEST(what_is_no_sound_plugin_is_refused_whole) {
    fpi_context *context = start_among_the_plugins();
    ASSERT_FAILS(fpi_context_load_plugin(context, "foreign.so", &error), FPI_ERROR_FORMAT,
                 "foreign.so: this library is no plug-in");
    ASSERT_FAILS(fpi_context_load_plugin(context, "empty.so", &error), FPI_ERROR_BACKEND,
                 "offers no backend");
    ASSERT_FAILS(fpi_context_load_plugin(context, "clashing.so", &error), FPI_ERROR_BACKEND,
                 "already called \"triplet-hash\"");
    ASSERT_FAILS(train(context, "first"), FPI_ERROR_BACKEND, "no backend \"first\"");
    ck_assert_int_eq(chdir(scratch_path(".")), 0);
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    ASSERT_FAILS(fpi_context_load_plugin(context, "pipe", &error), FPI_ERROR_FORMAT, "be a file");
    ck_assert_int_eq(fclose(fopen("blank", "w")), 0);
    ASSERT_FAILS(fpi_context_load_plugin(context, "blank", &error), FPI_ERROR_FORMAT,
                 "blank: cannot load it");
    ASSERT_FAILS(fpi_context_load_plugin(context, NULL, &error), FPI_ERROR_ARGUMENT, "path");
    fpi_context_release(context);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("plugin loading", a_plugin_serves_the_contexts_that_loaded_it,
                    only_the_path_given_is_opened, what_is_no_sound_plugin_is_refused_whole);
}
