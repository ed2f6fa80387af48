/* Runs a program's suite, and owns what outlives one test: scratch files and the skip count. */
#include "support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_PATHS = 1 << 16 };

static pid_t runner;
static const char *scratch_root;
static atomic_int *skipped; /* shared with the tests' processes */

static const char *joined(const char *folder, const char *name) {
    static char *paths[MOST_PATHS]; /* within reach to the end, so no leak */
    static atomic_size_t count;
    char **path = &paths[count++ % MOST_PATHS];
    free(*path);
    if (asprintf(path, "%s/%s", folder, name) < 0)
        abort();
    return *path;
}

static char *new_folder(const char *parent) {
    char *folder;
    if (asprintf(&folder, "%s/fpindex-test-XXXXXX", parent) < 0 || !mkdtemp(folder)) {
        perror(parent);
        abort();
    }
    return folder;
}

const char *scratch_path(const char *name) {
    static const char *folder;
    if (getpid() == runner)
        return joined(scratch_root, name);
    if (!folder)
        folder = new_folder(scratch_root);
    return joined(folder, name);
}

const char *data_path(const char *relative) {
    static pid_t last_skipper;
    const char *data = getenv("FPINDEX_DATA");
    const char *path = joined(data ? data : DEFAULT_DATA, relative);
    if (access(path, R_OK) == 0)
        return path;
    printf("SKIPPED: %s is absent; set FPINDEX_DATA\n", path);
    (void)fflush(stdout);
    *skipped += last_skipper != getpid();
    last_skipper = getpid();
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

int main(void) {
    runner = getpid();
    skipped =
        mmap(NULL, sizeof *skipped, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (skipped == MAP_FAILED)
        abort();
    const char *temporary = getenv("TMPDIR");
    scratch_root = new_folder(temporary ? temporary : "/tmp");
    setenv("CK_DEFAULT_TIMEOUT", "0", 0); /* Meson keeps the time; emulators are slow */

    SRunner *suites = srunner_create(test_suite());
    srunner_run_all(suites, CK_ENV);
    int failed = srunner_ntests_failed(suites), run = srunner_ntests_run(suites);
    srunner_free(suites);
    nftw(scratch_root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    printf("%d passed, %d failed, %d skipped\n", run - failed - *skipped, failed, *skipped);
    return failed || run == 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
