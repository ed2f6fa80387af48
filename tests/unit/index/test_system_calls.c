/* This program stands in for a few system calls, to watch their order and to make them fail. */
#include "fixture.h"

#include "store/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* d: data, 0 and 1: header slots, S: sync of a file, F: sync of a folder, L: link. */
static char events[64];
static size_t event_count;

static struct {
    int failing_sync; /* counted from 1 */
    bool short_writes, no_proc, no_hard_links;
} mishaps;

static void note(char event) {
    bool repeat = event == 'd' && event_count > 0 && events[event_count - 1] == 'd';
    if (!repeat && event_count + 1 < sizeof events)
        events[event_count++] = event;
    events[event_count] = '\0';
}

static int fail_with(int code) {
    errno = code;
    return -1;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
ssize_t pwrite(int file, const void *bytes, size_t count, off_t offset) {
    static unsigned calls;
    note(count == FPI_SLOT_SIZE && offset < FPI_HEADERS_SIZE ? '0' + (offset != 0) : 'd');
    if (mishaps.short_writes && calls++ % 2)
        return fail_with(EINTR);
    return syscall(SYS_pwrite64, file, bytes, mishaps.short_writes ? (count + 1) / 2 : count,
                   offset);
}

int fsync(int file) {
    struct stat facts;
    note(fstat(file, &facts) == 0 && S_ISDIR(facts.st_mode) ? 'F' : 'S');
    return --mishaps.failing_sync == 0 ? fail_with(EIO) : 0;
}

int fdatasync(int file) {
    return fsync(file);
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
    note('L');
    return mishaps.no_hard_links
               ? fail_with(EPERM)
               : (int)syscall(SYS_linkat, from_folder, from, to_folder, to, flags);
}

int access(const char *name, int mode) {
    if (mishaps.no_proc && strstr(name, "/proc/") == name)
        return fail_with(ENOENT);
    return faccessat(AT_FDCWD, name, mode, 0);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

START_TEST(data_is_synced_before_anything_points_to_it) {
    use_toy_with(FPI_BACKEND_FINAL_SCORES);
    build_index(3);
    ck_assert_str_eq(events, "d01SLSF");
    for (size_t lost = 0; lost < FPI_SLOTS; lost++) {
        image file = read_image(path);
        file.bytes[lost * FPI_SLOT_SIZE + 100] ^= 1;
        write_image(path, file.bytes, file.size);
        event_count = 0;
        append_prints(3 + lost, 1);
        ck_assert_str_eq(events, lost == 0 ? "FdS0S1S" : "dS1S0S");
        free(file.bytes);
    }
}
END_TEST

static void fail_commit(fpi_writer *writer, uint32_t first, int sync, const char *words) {
    ASSERT_OK(add_prints(writer, first, 1));
    mishaps.failing_sync = sync;
    ASSERT_FAILS(fpi_writer_commit(writer, &error), FPI_ERROR_IO, words);
    ck_assert_int_eq(error.system_code, EIO);
    ASSERT_FAILS(fpi_writer_commit(writer, &error), FPI_ERROR_ARGUMENT, "only be released");
    fpi_writer_release(writer);
}

START_TEST(a_failed_sync_ends_the_writer_and_says_what_is_left) {
    use_toy_with(FPI_BACKEND_FINAL_SCORES);
    fail_commit(create_writer(), 0, 1, "cannot sync");
    ck_assert_int_eq(files_in_scratch(), 0);
    fail_commit(create_writer(), 0, 3, "may not survive a crash");
    assert_holds(1);
    fail_commit(open_writer(), 1, 1, "cannot sync");
    assert_holds(1);
    fail_commit(open_writer(), 1, 2, "may or may not have taken effect");
    fail_commit(open_writer(), 2, 3, "may or may not have taken effect");
    assert_holds(3);
}
END_TEST

START_TEST(short_and_interrupted_writes_are_finished) {
    mishaps.short_writes = true;
    build_index(20);
    append_prints(20, 5);
    assert_holds(25);
}
END_TEST

static void use_named_siblings(void) {
    fpi_writer *abandoned = create_writer(), *late = create_writer();
    ck_assert_int_eq(files_in_scratch(), 2);
    fpi_writer_release(abandoned);
    build_index(3);
    ASSERT_OK(fpi_compact(context, path, NULL, &error));
    ck_assert_int_eq(files_in_scratch(), 2); /* the sibling that is in use stays */
    ASSERT_FAILS(fpi_writer_commit(late, &error), FPI_ERROR_EXISTS, path);
    fpi_writer_release(late);
    set_option(FPI_OPTION_REPLACE_FILE, 1);
    build_index(5);
    assert_holds(5);
    ck_assert_int_eq(files_in_scratch(), 1);
}

START_TEST(without_unnamed_files_a_sibling_serves) {
    mishaps.no_proc = true;
    use_named_siblings();
}
END_TEST

static void abandon_sibling(void) {
    pid_t child = fork();
    if (child == 0)
        _exit(create_writer() == NULL);
    ck_assert_int_eq(waitpid(child, NULL, 0), child);
}

START_TEST(compaction_deletes_what_killed_writers_of_this_index_left) {
    mishaps.no_proc = true;
    const char *own = path;
    path = scratch_path("another");
    abandon_sibling();
    path = own;
    abandon_sibling();
    build_index(3);
    ck_assert_int_eq(files_in_scratch(), 3);
    ASSERT_OK(fpi_compact(context, path, NULL, &error));
    ck_assert_int_eq(files_in_scratch(), 2);
}
END_TEST

START_TEST(without_hard_links_a_rename_serves) {
    mishaps.no_proc = mishaps.no_hard_links = true;
    use_named_siblings();
}
END_TEST

Suite *test_suite(void) {
    return INDEX_SUITE("system calls", data_is_synced_before_anything_points_to_it,
                       a_failed_sync_ends_the_writer_and_says_what_is_left,
                       short_and_interrupted_writes_are_finished,
                       without_unnamed_files_a_sibling_serves,
                       compaction_deletes_what_killed_writers_of_this_index_left,
                       without_hard_links_a_rename_serves);
}
