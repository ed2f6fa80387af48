#include "formats/text/manifest.h"

#include "core/error.h"
#include "formats/text/label.h"
#include "formats/text/map.h"
#include "formats/text/table.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { KEYS = FPI_ATTRIBUTE_ID + 1 };

#define NO_NUMBER UINT64_MAX
#define NO_DEVICE UINT64_MAX

typedef struct row {
    uint64_t line;
    uint64_t file;         /* from 1, or 0 if the row gives a print's number */
    uint64_t view, print;  /* or NO_NUMBER */
    uint64_t values[KEYS]; /* by attribute */
    size_t label;          /* in the texts, or 0 */
    uint32_t given;        /* a bit for each of the values */
    bool matched;
} row;

struct fpi_manifest {
    const fpi_host *host;
    fpi_buffer texts; /* starts with the manifest's own path */
    size_t folder_length;
    fpi_map_key identity;
    fpi_buffer rows, paths; /* a path is a place in the texts */
    fpi_map files;          /* by identity, so that any spelling of a path finds its file */
    fpi_map places;         /* rows from 1, by file and view, or by 0 and print */
    fpi_map ids;            /* their lines, while loading */
    size_t first_missing;   /* the first row, from 1, whose file is not there */
    char note[640];
    /* The next print. */
    uint64_t file, view, print, first_finger;
};

static const char *text_at(const fpi_manifest *manifest, size_t place) {
    return (const char *)manifest->texts.data + place;
}

static row *row_at(const fpi_manifest *manifest, uint64_t number) {
    return number ? (row *)manifest->rows.data + number - 1 : NULL;
}

static size_t row_count(const fpi_manifest *manifest) {
    return manifest->rows.size / sizeof(row);
}

static row *row_for(const fpi_manifest *manifest, uint64_t file, uint64_t number) {
    return row_at(manifest, fpi_map_get(&manifest->places, (fpi_map_key){file, number}));
}

static fpi_status keep_text(fpi_manifest *manifest, const char *text, size_t *place,
                            fpi_error *error) {
    *place = manifest->texts.size;
    return fpi_buffer_append(manifest->host, &manifest->texts, text, strlen(text) + 1, error);
}

/* A file that is not there is known by its name, so that its gap still finds its row. */
static fpi_map_key identity_of(const char *path, mode_t *mode) {
    struct stat facts;
    bool found = stat(path, &facts) == 0;
    *mode = found ? facts.st_mode : 0;
    return found ? (fpi_map_key){facts.st_dev, facts.st_ino}
                 : (fpi_map_key){NO_DEVICE, fpi_hash_text(0, path)};
}

static fpi_status find_file(fpi_manifest *manifest, const char *name, uint64_t *file,
                            fpi_error *error) {
    char path[PATH_MAX];
    int folder = *name == '/' ? 0 : (int)manifest->folder_length;
    if (snprintf(path, sizeof path, "%.*s%s", folder, text_at(manifest, 0), name) >= PATH_MAX)
        return fpi_fail(error, FPI_ERROR_LIMIT, "the path is longer than %d bytes", PATH_MAX - 1);
    mode_t mode;
    fpi_map_key identity = identity_of(path, &mode);
    if (!mode && strchr(name, '\\')) { /* written on Windows */
        for (char *slash = path + folder; (slash = strchr(slash, '\\'));)
            *slash = '/';
        identity = identity_of(path, &mode);
    }
    if (S_ISDIR(mode))
        return fpi_fail(error, FPI_ERROR_FORMAT, "\"%s\" is a folder; give each file a row",
                        fpi_excerpt_of(name).text);
    if (!mode && !manifest->first_missing)
        manifest->first_missing = row_count(manifest) + 1;
    *file = fpi_map_get(&manifest->files, identity);
    if (*file)
        return FPI_OK;
    *file = manifest->files.count + 1;
    size_t place;
    FPI_TRY(keep_text(manifest, path, &place, error));
    FPI_TRY(fpi_buffer_append(manifest->host, &manifest->paths, &place, sizeof place, error));
    return fpi_map_add(manifest->host, &manifest->files, identity, *file, error);
}

static fpi_status read_place(fpi_manifest *manifest, const fpi_table *table, row *added,
                             fpi_error *error) {
    const char *file = fpi_table_cell(table, FPI_COLUMN_FILE);
    const char *view = fpi_table_cell(table, FPI_COLUMN_VIEW);
    const char *print = fpi_table_cell(table, FPI_COLUMN_PRINT);
    if (!*file && (fpi_cell_is_void(print) || !fpi_cell_is_void(view)))
        return fpi_fail(error, FPI_ERROR_FORMAT,
                        "a row needs a file, perhaps with a view, or else a print's number");
    if (!fpi_cell_is_void(view))
        FPI_TRY(fpi_column_whole(FPI_COLUMN_VIEW, view, &added->view, error));
    if (!fpi_cell_is_void(print))
        FPI_TRY(fpi_column_whole(FPI_COLUMN_PRINT, print, &added->print, error));
    return *file ? find_file(manifest, file, &added->file, error) : FPI_OK;
}

static fpi_status read_values(fpi_manifest *manifest, const fpi_table *table, row *added,
                              fpi_error *error) {
    for (fpi_column column = FPI_COLUMN_ID; column <= FPI_COLUMN_TAGS; column++) {
        const char *cell = fpi_table_cell(table, column);
        uint32_t key = fpi_column_attribute(column);
        if (key && !fpi_cell_is_void(cell)) {
            FPI_TRY(fpi_column_whole(column, cell, &added->values[key], error));
            added->given |= 1U << key;
        }
    }
    fpi_cell_label label;
    FPI_TRY(fpi_cell_label_read(fpi_table_cell(table, FPI_COLUMN_LABEL), &label, error));
    return *label.text ? keep_text(manifest, label.text, &added->label, error) : FPI_OK;
}

static bool say_the_same(const fpi_manifest *manifest, const row *a, const row *b) {
    return a->given == b->given && a->print == b->print &&
           memcmp(a->values, b->values, sizeof a->values) == 0 &&
           strcmp(text_at(manifest, a->label), text_at(manifest, b->label)) == 0;
}

static fpi_status claim_id(fpi_manifest *manifest, const row *added, fpi_error *error) {
    fpi_map_key id = {0, added->values[FPI_ATTRIBUTE_ID]};
    uint64_t line = fpi_map_get(&manifest->ids, id);
    if (line)
        return fpi_fail(error, FPI_ERROR_FORMAT,
                        "line %" PRIu64 " has the id %" PRIu64 " too; each print needs its own, "
                        "and a person's number goes under subject",
                        line, id.low);
    return fpi_map_add(manifest->host, &manifest->ids, id, added->line, error);
}

static fpi_status take_row(void *user, const fpi_table *table, fpi_error *error) {
    fpi_manifest *manifest = user;
    FPI_TRY(fpi_table_check_row(table, error));
    if (table->layout.unknown_count && !*manifest->note)
        (void)snprintf(manifest->note, sizeof manifest->note, "%.500s: ignored the column \"%s\"%s",
                       text_at(manifest, 0), table->layout.unknown.text,
                       table->layout.unknown_count > 1 ? " and other unknown ones" : "");
    row added = {.line = table->line, .view = NO_NUMBER, .print = NO_NUMBER};
    FPI_TRY(read_place(manifest, table, &added, error));
    FPI_TRY(read_values(manifest, table, &added, error));
    fpi_map_key place = {added.file, added.file ? added.view : added.print};
    const row *earlier = row_for(manifest, place.high, place.low);
    if (earlier && say_the_same(manifest, earlier, &added))
        return FPI_OK;
    if (earlier)
        return fpi_fail(error, FPI_ERROR_FORMAT,
                        "line %" PRIu64 " describes the same print differently%s", earlier->line,
                        added.file && added.view == NO_NUMBER
                            ? "; the prints of one file need a column called view"
                            : "");
    if (added.given >> FPI_ATTRIBUTE_ID & 1)
        FPI_TRY(claim_id(manifest, &added, error));
    FPI_TRY(fpi_buffer_append(manifest->host, &manifest->rows, &added, sizeof added, error));
    return fpi_map_add(manifest->host, &manifest->places, place, row_count(manifest), error);
}

static bool names_prints(uint32_t columns) {
    return columns & FPI_COLUMN(FILE) ||
           (columns & FPI_COLUMN(PRINT) && columns != FPI_COLUMN(PRINT));
}

static const fpi_table_kind MANIFEST = {
    .columns = FPI_COLUMN_RANGE(PRINT, TAGS),
    .suffice = names_prints,
    .expected = "not a header: a manifest has a column file or print, and some of view, id, "
                "subject, finger, impression, tags and label",
};

static fpi_status load(fpi_manifest *manifest, const char *path, fpi_error *error) {
    size_t place;
    FPI_TRY(keep_text(manifest, path, &place, error));
    mode_t mode;
    manifest->identity = identity_of(path, &mode);
    const char *slash = strrchr(path, '/');
    if (slash && S_ISREG(mode) && strcmp(path, "/dev/stdin") != 0)
        manifest->folder_length = (size_t)(slash + 1 - path);
    FPI_TRY(fpi_table_load(manifest->host, path, &MANIFEST, take_row, manifest, error));
    fpi_map_release(manifest->host, &manifest->ids);
    return row_count(manifest) ? FPI_OK
                               : fpi_fail(error, FPI_ERROR_FORMAT, "%s lists no prints", path);
}

fpi_status fpi_manifest_load(const fpi_host *host, const char *path, fpi_manifest **manifest,
                             fpi_error *error) {
    *manifest = fpi_host_zeroed(host, sizeof **manifest, error);
    if (!*manifest)
        return FPI_ERROR_MEMORY;
    (*manifest)->host = host;
    fpi_status status = load(*manifest, path, error);
    if (status != FPI_OK) {
        fpi_manifest_release(*manifest);
        *manifest = NULL;
    }
    return status;
}

void fpi_manifest_release(fpi_manifest *manifest) {
    if (!manifest)
        return;
    const fpi_host *host = manifest->host;
    fpi_buffer_release(host, &manifest->texts);
    fpi_buffer_release(host, &manifest->rows);
    fpi_buffer_release(host, &manifest->paths);
    fpi_map_release(host, &manifest->files);
    fpi_map_release(host, &manifest->places);
    fpi_map_release(host, &manifest->ids);
    host->release(host, manifest);
}

const char *fpi_manifest_file(const fpi_manifest *manifest, size_t number) {
    const size_t *places = manifest->paths.data;
    return number < manifest->files.count ? text_at(manifest, places[number]) : NULL;
}

const char *fpi_manifest_note(const fpi_manifest *manifest) {
    return *manifest->note ? manifest->note : NULL;
}

bool fpi_manifest_enter(fpi_manifest *manifest, const char *path) {
    mode_t mode;
    fpi_map_key identity = identity_of(path, &mode);
    manifest->file = fpi_map_get(&manifest->files, identity);
    manifest->view = 0;
    return memcmp(&identity, &manifest->identity, sizeof identity) != 0;
}

static fpi_status refuse_row(const fpi_manifest *manifest, const row *culprit, const char *cause,
                             fpi_error *error) {
    return fpi_fail(error, FPI_ERROR_FORMAT, "%s: line %" PRIu64 " %s", text_at(manifest, 0),
                    culprit->line, cause);
}

static fpi_status refuse_stranger(const fpi_manifest *manifest, uint64_t view, uint64_t print,
                                  fpi_error *error) {
    const row *missing = row_at(manifest, manifest->first_missing);
    if (missing && !manifest->file)
        return fpi_fail(error, FPI_ERROR_FORMAT,
                        "%s has no row for this file, and its line %" PRIu64 " names %s, which is "
                        "not there; names start from the manifest's folder",
                        text_at(manifest, 0), missing->line,
                        fpi_manifest_file(manifest, missing->file - 1));
    return fpi_fail(error, FPI_ERROR_FORMAT,
                    "%s has no row for view %" PRIu64 " of this file, which is print %" PRIu64
                    "; both count from 0",
                    text_at(manifest, 0), view, print);
}

static fpi_status describe(const fpi_manifest *manifest, const row *source, fpi_prints *prints,
                           fpi_error *error) {
    size_t last = fpi_prints_count(prints) - 1;
    bool gap = fpi_prints_fault(prints, last);
    for (uint32_t key = 0; key < KEYS; key++)
        if (source->given >> key & 1 && (!gap || key == FPI_ATTRIBUTE_ID))
            FPI_TRY(fpi_prints_set(prints, last, key, source->values[key], error));
    return source->label
               ? fpi_prints_set_label(prints, last, text_at(manifest, source->label), error)
               : FPI_OK;
}

/* A row without a view is for all of its file, unless it says what only one print can be. */
static bool suits_one_view(const row *whole, bool other_finger) {
    return whole->given >> FPI_ATTRIBUTE_ID & 1 || whole->print != NO_NUMBER ||
           (whole->given >> FPI_ATTRIBUTE_FINGER & 1 && other_finger);
}

fpi_status fpi_manifest_apply(fpi_manifest *manifest, fpi_prints *prints, fpi_error *error) {
    size_t last = fpi_prints_count(prints) - 1;
    uint64_t view = manifest->view++, print = manifest->print++;
    uint64_t finger = fpi_prints_get(prints, last, FPI_ATTRIBUTE_FINGER);
    bool gap = fpi_prints_fault(prints, last);
    manifest->first_finger = view ? manifest->first_finger : finger;
    row *whole = manifest->file ? row_for(manifest, manifest->file, NO_NUMBER) : NULL;
    row *own = manifest->file ? row_for(manifest, manifest->file, view) : NULL;
    row *numbered = row_for(manifest, 0, print);
    if (own && numbered)
        return refuse_row(manifest, numbered, "describes a print that has a row as a view", error);
    own = own ? own : numbered;
    if (!whole && !own)
        return gap ? FPI_OK : refuse_stranger(manifest, view, print, error);
    if (whole && view && suits_one_view(whole, finger != manifest->first_finger))
        return gap ? FPI_OK
                   : refuse_row(manifest, whole,
                                "gives one id or finger to a file of several; give each print a "
                                "row, with its number in a column called view",
                                error);
    row *sources[] = {whole, own};
    for (size_t i = 0; i < FPI_LENGTH(sources); i++) {
        if (!sources[i])
            continue;
        if (sources[i]->print != NO_NUMBER && sources[i]->print != print)
            return refuse_row(manifest, sources[i],
                              "has a file and a print's number that disagree; prints count from 0",
                              error);
        sources[i]->matched = true;
        FPI_TRY(describe(manifest, sources[i], prints, error));
    }
    return FPI_OK;
}

fpi_status fpi_manifest_finish(const fpi_manifest *manifest, fpi_error *error) {
    const row *first = NULL;
    size_t count = 0;
    for (size_t i = row_count(manifest); i > 0; i--)
        if (!row_at(manifest, i)->matched) {
            first = row_at(manifest, i);
            count++;
        }
    if (!first)
        return FPI_OK;
    char place[PATH_MAX + 32];
    const char *path = first->file ? fpi_manifest_file(manifest, first->file - 1) : NULL;
    if (path && first->view == NO_NUMBER)
        (void)snprintf(place, sizeof place, "%s", path);
    else
        (void)snprintf(place, sizeof place, "%s %" PRIu64 "%s%s", path ? "view" : "print",
                       path ? first->view : first->print, path ? " of " : "", path ? path : "");
    return fpi_fail(error, FPI_ERROR_FORMAT,
                    "%s: line %" PRIu64 ": the inputs have no %s (rows that match no print: %zu)",
                    text_at(manifest, 0), first->line, place, count);
}
