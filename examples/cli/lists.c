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

/* The next line that is not empty, or NULL. */
static char *next_line(struct lines *lines) {
    while (lines->next < lines->end) {
        char *line = lines->next, *end = line + strcspn(line, lines->breaks);
        lines->next = end + 1 + (end[0] == '\r' && end[1] == '\n');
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

bool read_id_list(struct job *job, struct numbers *ids) {
    fpi_array *list;
    if (fpi_ids_load(job->context, job->ids_path, &list, &job->error))
        return false;
    uint32_t type;
    size_t count, columns;
    const uint64_t *cells = fpi_array_cells(list, &type, &count, &columns);
    bool done = true;
    for (size_t i = 0; done && i < count; i++)
        done = numbers_append(job, ids, cells[i]);
    fpi_array_release(list);
    return done;
}
