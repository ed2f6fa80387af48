#include "lists.h"

#include "inputs.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_LIST = 1 << 30, PIECE = 1 << 16 };

struct lines {
    const char *path;
    char *text, *next, *end; /* the caller frees the text, after a failure too */
    const char *breaks;
    char separator; /* if it is not 0, a quoted cell may hold line ends */
    size_t number;
};

static bool read_whole(struct job *job, FILE *file, struct lines *lines, size_t *size) {
    for (size_t room = PIECE; !feof(file); room *= 2) {
        if (room > LARGEST_LIST)
            return fail(job, "%s: a list may hold at most 1 GiB", lines->path);
        char *text = realloc(lines->text, room + 1);
        if (!text)
            return fail(job, "out of memory");
        lines->text = text;
        *size += fread(text + *size, 1, room - *size, file);
        text[*size] = '\0';
        if (ferror(file))
            return fail(job, "%s: cannot read: %s", lines->path, strerror(errno));
    }
    return lines->text != NULL;
}

static bool open_lines(struct job *job, const char *path, struct lines *lines) {
    *lines = (struct lines){.path = path, .breaks = "\r\n"};
    FILE *file = fopen(input_path(path), "rb");
    if (!file)
        return fail(job, "%s: cannot open: %s", path, strerror(errno));
    size_t size = 0;
    bool done = read_whole(job, file, lines, &size);
    fclose(file);
    if (!done)
        return false;
    if (strncmp(lines->text, "\xff\xfe", 2) == 0 || strncmp(lines->text, "\xfe\xff", 2) == 0)
        return fail(job, "%s is UTF-16 text; save it as UTF-8", path);
    lines->next = lines->text + (strncmp(lines->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    lines->end = lines->text + size;
    if (strlen(lines->text) < size)
        lines->breaks = ""; /* as `find -print0` writes */
    return true;
}

static char *end_of_line(struct lines *lines, char *line) {
    char *at = line;
    for (; *at && !strchr(lines->breaks, *at); at++) {
        bool opens = lines->separator && *at == '"' &&
                     (at == line || at[-1] == lines->separator || at[-1] == '"');
        const char *closing = opens ? strchr(at + 1, '"') : NULL;
        for (; closing && at < closing; at++)
            lines->number += *at == '\n';
    }
    return at;
}

/* The next line that is not empty, or NULL. */
static char *next_line(struct lines *lines) {
    while (lines->next < lines->end) {
        char *line = lines->next, *end = end_of_line(lines, line);
        lines->next = end + 1 + (end[0] == '\r' && end[1] == '\n');
        lines->number++;
        *end = '\0';
        if (*line)
            return line;
    }
    return NULL;
}

bool read_path_list(struct job *job) {
    struct lines lines;
    bool opened = open_lines(job, job->files_from, &lines);
    job->listed_paths = lines.text;
    if (!opened)
        return false;
    struct paths *inputs = &job->inputs;
    size_t before = inputs->count, room = before;
    for (const char *path; (path = next_line(&lines));) {
        if (inputs->count == room) {
            room = 2 * room + 16;
            const char **items = reallocarray(inputs->items, room, sizeof *items);
            if (!items)
                return fail(job, "out of memory");
            inputs->items = items;
        }
        inputs->items[inputs->count++] = path;
    }
    return inputs->count > before || fail(job, "%s names no file", job->files_from);
}

/* Where the ids are. Without a header, each line is one cell. */
struct layout {
    char separator;
    size_t column;
};

struct cell {
    const char *text; /* NULL if the line has too few */
    size_t length;
};

static struct cell trimmed(const char *start, const char *end) {
    while (start < end && strchr(" \t\"", *start))
        start++;
    while (end > start && strchr(" \t\",;", end[-1]))
        end--;
    return (struct cell){start, (size_t)(end - start)};
}

static struct cell cell_at(const char *line, struct layout layout) {
    for (size_t column = 0;; column++) {
        const char *start = line + strspn(line, " "), *end = start;
        for (bool quoted = false; *end && (quoted || *end != layout.separator); end++)
            quoted ^= *end == '"' && *start == '"';
        if (column == layout.column)
            return trimmed(start, end);
        if (!*end)
            return (struct cell){0};
        line = end + 1;
    }
}

static bool is_header(const char *line, struct layout *found) {
    enum { WIDEST_HEADER = 256 };
    struct layout layout = {0};
    const char *separator = strpbrk(line, "\t;,|");
    layout.separator = separator ? *separator : ' ';
    /* Words may be a title, so spaces separate columns only in what `fpindex list` writes. */
    for (; layout.column < (separator ? WIDEST_HEADER : 1); layout.column++) {
        struct cell cell = cell_at(line, layout);
        if (cell.length == 2 && strncasecmp(cell.text, "id", 2) == 0) {
            *found = layout;
            return true;
        }
    }
    return false;
}

static bool is_id(struct cell cell, uint64_t *id) {
    const char *rest = cell.text ? parse_digits(cell.text, id) : NULL;
    if (rest && rest[0] == '.' && rest[1] == '0' && rest + 2 == cell.text + cell.length)
        return true; /* as pandas writes a column with a gap */
    return rest && rest == cell.text + cell.length;
}

static bool refuse_line(struct job *job, const struct lines *lines, size_t number,
                        struct cell cell) {
    return fail(job,
                "%s: line %zu: \"%.*s\" is no id; put one whole number on each line, or name a "
                "column id",
                lines->path, number, (int)(cell.length < 60 ? cell.length : 60),
                cell.text ? cell.text : "");
}

static bool parse_ids(struct job *job, struct lines *lines, struct numbers *ids) {
    struct layout layout = {0};
    struct cell title = {0};
    size_t title_line = 0, before = ids->count;
    if (!*lines->breaks)
        return fail(job, "%s holds a NUL byte, so it is no list of ids in UTF-8", lines->path);
    for (const char *line; (line = next_line(lines));) {
        uint64_t id;
        struct cell cell = cell_at(line, layout);
        if (line[strspn(line, " \t,;|\"")] == '\0' || strncmp(line, "# ", 2) == 0)
            continue;
        if (is_id(cell, &id)) {
            if (!numbers_append(job, ids, id))
                return false;
        } else if (ids->count == before && is_header(line, &layout)) {
            title_line = 0;
            lines->separator = layout.separator == ' ' ? '\0' : layout.separator;
        } else if (ids->count > before || layout.separator) {
            return refuse_line(job, lines, lines->number, cell);
        } else if (!title_line) {
            title = cell;
            title_line = lines->number;
        }
    }
    /* With no header after it, a title may be the name of another column, such as subject. */
    return !title_line || refuse_line(job, lines, title_line, title);
}

bool read_id_list(struct job *job, struct numbers *ids) {
    struct lines lines;
    bool done = open_lines(job, job->ids_path, &lines) && parse_ids(job, &lines, ids);
    free(lines.text);
    return done;
}
