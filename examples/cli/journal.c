#include "journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Entries have the form of pairs. A mark pairs a print with itself, and scores its checksum. */
typedef fpi_duplicate entry;

struct header {
    char magic[24];
    uint64_t options_checksum;
};

static const char MAGIC[24] = "fpindex dedupe state 1\n";
static const double NO_PRINT = -1;

static bool fail_on_file(struct job *job, const struct journal *journal) {
    return fail(job, "%s: cannot save the progress: %s",
                journal->path ? journal->path : "a temporary file", strerror(errno));
}

/* From 1 to 2^32, so that a block of zeros is no mark. */
static bool checksum_print(struct job *job, struct journal *journal, uint64_t id, double *result) {
    if (!read_enrolled(job, &id, 1, journal->prints))
        return false;
    size_t count;
    const fpi_minutia *minutiae = fpi_prints_minutiae(journal->prints, 0, &count);
    uint64_t sum = checksum(0, minutiae, count * sizeof *minutiae);
    for (uint32_t key = FPI_ATTRIBUTE_IMPRESSION; key <= FPI_ATTRIBUTE_SUBJECT; key++) {
        uint64_t value = fpi_prints_get(journal->prints, 0, key);
        sum = checksum(sum, &value, sizeof value);
    }
    *result = fpi_prints_count(journal->prints) ? (double)(sum >> 32) + 1 : NO_PRINT;
    return true;
}

static bool open_file(struct job *job, struct journal *journal) {
    if (asprintf(&journal->path, job->state_path ? "%s" : "%s.dedupe",
                 job->state_path ? job->state_path : job->target) < 0) {
        journal->path = NULL;
        return fail(job, "out of memory");
    }
    int file = open(journal->path, O_RDWR | O_CREAT | O_NOFOLLOW, 0600);
    if (file < 0 && !job->state_path && (errno == EROFS || errno == EACCES)) {
        warn(job, "%s: cannot save the progress: %s; --state names another place", journal->path,
             strerror(errno));
        free(journal->path);
        journal->path = NULL;
        journal->file = tmpfile();
    } else if (file >= 0) {
        journal->file = fdopen(file, "r+b");
    }
    struct stat status;
    if (!journal->file || fstat(fileno(journal->file), &status) != 0)
        return fail_on_file(job, journal);
    if (!S_ISREG(status.st_mode))
        return fail(job, "%s is not a regular file", journal->path);
    return flock(fileno(journal->file), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           fail(job, "%s is in use by another `fpindex dedupe`", journal->path);
}

static bool check_header(struct job *job, struct journal *journal) {
    struct header wanted = {.options_checksum = job->options_checksum}, found;
    memcpy(wanted.magic, MAGIC, sizeof MAGIC);
    size_t size = fread(&found, 1, sizeof found, journal->file);
    if (size == 0 && !ferror(journal->file))
        return fwrite(&wanted, sizeof wanted, 1, journal->file) || fail_on_file(job, journal);
    if (size < sizeof found || memcmp(found.magic, MAGIC, sizeof MAGIC) != 0)
        return fail(job, "%s is not from `fpindex dedupe`, and will not be replaced",
                    journal->path);
    return found.options_checksum == wanted.options_checksum ||
           fail(job,
                "%s holds a run with other options; give the same ones to go on, or delete it to "
                "start again",
                journal->path);
}

/* Later prints will not meet a removed one, so its mark must not hold if it is enrolled again. */
static bool void_mark(struct job *job, struct journal *journal, entry mark) {
    mark.score = NO_PRINT;
    off_t place = ftello(journal->file) - (off_t)sizeof mark;
    return pwrite(fileno(journal->file), &mark, sizeof mark, place) == sizeof mark ||
           fail_on_file(job, journal);
}

static bool take_up(struct job *job, struct journal *journal, const struct enrolled *enrolled) {
    off_t end = sizeof(struct header);
    if (fseeko(journal->file, end, SEEK_SET) != 0)
        return fail_on_file(job, journal);
    entry mark;
    while (journal->checked < enrolled->count && fread(&mark, sizeof mark, 1, journal->file)) {
        uint64_t id = enrolled->ids[journal->checked];
        double sum;
        if (mark.other != mark.id)
            continue;
        if (mark.id < id && mark.score != 0) {
            if (!void_mark(job, journal, mark))
                return false;
            continue;
        }
        if (!may_go_on(job) || !checksum_print(job, journal, id, &sum))
            return false;
        if (mark.id != id || mark.score != sum)
            break;
        journal->checked++;
        end = ftello(journal->file);
    }
    return (fseeko(journal->file, end, SEEK_SET) == 0 &&
            ftruncate(fileno(journal->file), end) == 0) ||
           fail_on_file(job, journal);
}

bool journal_open(struct job *job, struct journal *journal, const struct enrolled *enrolled) {
    return fpi_prints_create(job->context, &journal->prints, &job->error) == FPI_OK &&
           open_file(job, journal) && check_header(job, journal) && take_up(job, journal, enrolled);
}

bool journal_append(struct job *job, struct journal *journal, const uint64_t *ids, size_t count,
                    const fpi_duplicate *pairs, size_t pair_count) {
    for (size_t i = 0, pair = 0; i < count; i++) {
        for (; pair < pair_count && pairs[pair].id == ids[i]; pair++)
            fwrite(&pairs[pair], sizeof(entry), 1, journal->file);
        entry mark = {.id = ids[i], .other = ids[i]};
        if (!checksum_print(job, journal, ids[i], &mark.score))
            return false;
        fwrite(&mark, sizeof mark, 1, journal->file);
    }
    if (fflush(journal->file) != 0 || ferror(journal->file) ||
        fdatasync(fileno(journal->file)) != 0)
        return fail_on_file(job, journal);
    journal->checked += count;
    return true;
}

bool journal_replay(struct job *job, struct journal *journal, pair_consumer consume, void *state) {
    if (fseeko(journal->file, sizeof(struct header), SEEK_SET) != 0)
        return fail_on_file(job, journal);
    for (entry pair; fread(&pair, sizeof pair, 1, journal->file);)
        if (pair.other != pair.id && !consume(job, &pair, state))
            return false;
    return !ferror(journal->file) || fail_on_file(job, journal);
}

void journal_close(struct journal *journal, bool finished) {
    if (finished && journal->path)
        unlink(journal->path);
    if (journal->file)
        fclose(journal->file);
    fpi_prints_release(journal->prints);
    free(journal->path);
}
