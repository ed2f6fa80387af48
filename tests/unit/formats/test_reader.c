/* Files, pipes and buffers give the same prints, in constant memory. */
#include "records.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *path;

/* Small writes make a pipe's reads end in the middle of records. */
static void *write_input(void *copies) {
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    for (size_t copy = 0; copy < *(size_t *)copies; copy++)
        for (size_t done = 0, left; (left = input.size - done);) {
            ssize_t written = write(file, input.data + done, left < 997 ? left : 997);
            if (written < 0)
                abort();
            done += (size_t)written;
        }
    close(file);
    return NULL;
}

static void write_file(size_t copies) {
    path = scratch_path("records.iso");
    write_input(&copies);
}

static fpi_reader *open_path(void) {
    fpi_context *context = context_at(NULL, 1);
    fpi_reader *reader;
    ASSERT_OK(fpi_reader_open(context, path, NULL, &reader, &error));
    fpi_context_release(context);
    return reader;
}

static void assert_reads(const fpi_prints *expected, size_t step) {
    fpi_reader *reader = open_path();
    fpi_prints *prints = new_prints();
    for (size_t wanted = 0; fpi_prints_count(prints) == wanted; wanted += step)
        ASSERT_OK(fpi_reader_read(reader, prints, step, &error));
    ASSERT_OK(fpi_reader_read(reader, prints, step, &error));
    assert_same_prints(prints, expected);
    ck_assert_uint_eq(fpi_reader_offset(reader), input.size);
    fpi_prints_release(prints);
    fpi_reader_release(reader);
}

START_TEST(a_file_reads_alike_in_steps_of_any_size) {
    fpi_prints *expected = new_prints();
    put_random_records(&input, 5, 900, expected);
    write_file(1);
    for (size_t step = 1; step < 5000; step *= 7)
        assert_reads(expected, step);
    fpi_prints_release(expected);
}
END_TEST

START_TEST(a_pipe_reads_like_a_file) {
    fpi_prints *expected = new_prints();
    put_random_records(&input, 6, 900, expected);
    path = scratch_path("pipe");
    ck_assert_int_eq(mkfifo(path, 0600), 0);
    pthread_t writer;
    size_t copies = 1;
    ck_assert_int_eq(pthread_create(&writer, NULL, write_input, &copies), 0);
    assert_reads(expected, 10);
    pthread_join(writer, NULL);
    fpi_prints_release(expected);
}
END_TEST

static void put_huge_record(void) {
    static const uint8_t vendor_area[UINT16_MAX] = {1, 0, 0xff, 0xff};
    size_t start = begin_record(&input, 5);
    for (uint8_t view = 0; view < 5; view++)
        put_view(&input, 3 + view, vendor_area, sizeof vendor_area);
    end_record(&input, start);
}

START_TEST(a_record_may_be_larger_than_one_read) {
    put_record(&input, 9, NULL, 0);
    put_huge_record();
    put_record(&input, 9, NULL, 0);
    write_file(1);
    fpi_prints *expected = new_prints();
    ASSERT_OK(read_bytes(input.data, input.size, expected));
    ck_assert_uint_eq(fpi_prints_count(expected), 7);
    assert_reads(expected, 2);
    fpi_prints_release(expected);
}
END_TEST

static fpi_status read_through(fpi_context *context) {
    fpi_reader *reader = NULL;
    fpi_prints *prints;
    fpi_status status = fpi_prints_create(context, &prints, &error);
    if (status == FPI_OK)
        status = fpi_reader_open(context, path, NULL, &reader, &error);
    for (size_t count = 1; status == FPI_OK && count; count = fpi_prints_count(prints)) {
        fpi_prints_clear(prints);
        status = fpi_reader_read(reader, prints, 1, &error);
    }
    fpi_reader_release(reader);
    fpi_prints_release(prints);
    return status;
}

static long allocations_to_read(size_t copies) {
    write_file(copies);
    counting_allocator counter;
    counting_allocator_init(&counter, 0);
    fpi_context *context;
    ASSERT_OK(fpi_context_create(&counter.allocator, 1, &context, &error));
    ASSERT_OK(read_through(context));
    fpi_context_release(context);
    return counter.calls;
}

START_TEST(a_longer_file_needs_no_more_memory) {
    for (int i = 0; i < 100; i++)
        put_record(&input, 100, NULL, 0);
    ck_assert_int_eq(allocations_to_read(1), allocations_to_read(30));
}
END_TEST

START_TEST(failed_allocations_leak_nothing) {
    fpi_prints *unused = new_prints();
    put_random_records(&input, 7, 10, unused);
    fpi_prints_release(unused);
    put_huge_record();
    write_file(1);
    fail_each_allocation(1, read_through);
}
END_TEST

START_TEST(a_failure_is_never_mistaken_for_the_end) {
    put_record(&input, 3, NULL, 0);
    put_bytes(&input, "text\n", 5);
    write_file(1);
    fpi_reader *reader = open_path();
    fpi_prints *prints = new_prints();
    ck_assert_int_eq(fpi_reader_read(reader, prints, 9, NULL), FPI_ERROR_FORMAT);
    ASSERT_FAILS(fpi_reader_read(reader, prints, 9, &error), FPI_ERROR_FORMAT,
                 "records.iso: record 1 at byte 48");
    ck_assert_uint_eq(fpi_prints_count(prints), 1);
    fpi_prints_release(prints);
    fpi_reader_release(reader);
}
END_TEST

START_TEST(bad_paths_give_the_system_error) {
    fpi_context *context = context_at(NULL, 1);
    path = scratch_path("folder");
    ASSERT_FAILS(read_through(context), FPI_ERROR_IO, path);
    ck_assert_int_eq(error.system_code, ENOENT);
    ck_assert_int_eq(mkdir(path, 0700), 0);
    ASSERT_FAILS(read_through(context), FPI_ERROR_FORMAT, "folder: the folder holds no files");
    fpi_context_release(context);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("reader", a_file_reads_alike_in_steps_of_any_size, a_pipe_reads_like_a_file,
                    a_record_may_be_larger_than_one_read, a_longer_file_needs_no_more_memory,
                    failed_allocations_leak_nothing, a_failure_is_never_mistaken_for_the_end,
                    bad_paths_give_the_system_error);
}
