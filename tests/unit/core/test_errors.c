#include "core/error.h"
#include "support.h"

#include <errno.h>
#include <string.h>

START_TEST(each_status_has_its_own_text) {
    for (fpi_status status = FPI_OK; status <= FPI_ERROR_DUPLICATE_ID; status++)
        for (fpi_status other = -1; other < status; other++)
            ck_assert_str_ne(fpi_status_text(status), fpi_status_text(other));
    ck_assert_str_eq(fpi_status_text(1000), "unknown status");
}
END_TEST

START_TEST(system_errors_keep_their_code_and_words) {
    const int codes[][2] = {{ENOSPC, FPI_ERROR_NO_SPACE},
                            {EDQUOT, FPI_ERROR_NO_SPACE},
                            {ENOMEM, FPI_ERROR_MEMORY},
                            {EEXIST, FPI_ERROR_EXISTS},
                            {EACCES, FPI_ERROR_IO}};
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++) {
        ASSERT_FAILS(fpi_fail_system(&error, codes[i][0], "file %d", 7), codes[i][1], "file 7: ");
        ck_assert_int_eq(error.system_code, codes[i][0]);
        ck_assert_str_eq(error.message + strlen("file 7: "), strerror(codes[i][0]));
        ck_assert_int_eq(fpi_fail_system(NULL, codes[i][0], "unseen"), codes[i][1]);
    }
    fpi_error_set(&error, FPI_ERROR_FORMAT, "not the system's");
    ck_assert_int_eq(error.system_code, 0);
}
END_TEST

START_TEST(a_prefix_names_the_place_before_the_cause) {
    fpi_error_set(&error, FPI_ERROR_FORMAT, "100%% wrong");
    fpi_error_prefix(&error, "record %d", 3);
    fpi_error_prefix(&error, "%s", "a.iso");
    ck_assert_str_eq(error.message, "a.iso: record 3: 100% wrong");
    ck_assert_int_eq(error.status, FPI_ERROR_FORMAT);
}
END_TEST

START_TEST(long_messages_are_cut_and_terminated) {
    for (int width = (int)sizeof error.message - 20; width < (int)sizeof error.message + 5;
         width++) {
        fpi_error_set(&error, FPI_ERROR_IO, "the cause");
        fpi_error_prefix(&error, "%*s", width, "place");
        size_t length = strnlen(error.message, sizeof error.message);
        ck_assert_uint_lt(length, sizeof error.message);
        ck_assert_uint_ge(length, sizeof error.message - 20);
    }
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("errors", each_status_has_its_own_text, system_errors_keep_their_code_and_words,
                    a_prefix_names_the_place_before_the_cause,
                    long_messages_are_cut_and_terminated);
}
