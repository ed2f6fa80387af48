/* Two sorts, each within the cache: a batch of prints by form, then each form by cell and sector.
 */
#include "backends/triplet/tuned/build.h"

#include "backends/triplet/tuned/earlier.h"
#include "backends/votes.h"
#include "core/error.h"
#include "print/geometry.h"

#include <string.h>

enum {
    LATENT_TRIANGLES = 160,
    BATCH_PRINTS = 128,
    BATCHES_PER_REPORT = 64,
    FORMS_PER_WORKER = 4,
    SORT_KEYS = FPI_FORM_CELLS * FPI_SECTORS
};

typedef fpi_keyed_posting posting;

typedef struct batch {
    posting *postings;
    uint32_t form_starts[FPI_FORMS + 1];
} batch;

typedef struct workspace {
    fpi_triangles triangles;
    fpi_buffer postings, forms; /* of a batch; later, the postings of a form in earlier segments */
    uint32_t starts[SORT_KEYS];
} workspace;

/* One form, sorted and waiting to be written. */
typedef struct sorted_form {
    fpi_buffer words, cells;
    uint64_t rows[FPI_FORM_CELLS / FPI_ROW_CELLS]; /* a bit for each cell in use */
} sorted_form;

typedef struct builder {
    const fpi_host *host;
    const void *model;
    const fpi_print_source *prints;
    uint32_t *new_numbers; /* of the earlier segments' prints */
    workspace *workspaces;
    batch *batches;
    size_t batch_count, first;
    sorted_form *sorted;
    fpi_form forms[FPI_FORMS + 1];
    fpi_buffer rows, cells;
    fpi_failure failure;
} builder;

/* A latent's dearer triangles would only bring it stray votes, as they would a latent query. */
static uint32_t triangles_wanted(const void *model, const fpi_print_view *print) {
    uint32_t most = *(const uint32_t *)model;
    return fpi_impression_is_latent(print->impression)
               ? FPI_MIN(FPI_MAX(4 * print->minutia_count, LATENT_TRIANGLES), most)
               : most;
}

size_t fpi_tuned_triplet_cost(const void *model, const fpi_print_view *print) {
    size_t n = print->minutia_count;
    /* Beside the postings there are the cells and the forms being sorted. */
    return FPI_MIN(n * n * n / 6, triangles_wanted(model, print)) * (sizeof(posting) + 1) + 64;
}

/* Returns the triangle's form, or -1 if it has no place in the index. */
static int post_shape(const fpi_shapes *shapes, uint32_t i, uint32_t print, posting *made) {
    uint32_t direction = (uint32_t)shapes->direction[i] / 4, cell = 0,
             detail = direction % 16 << 12;
    for (int k = 0; k < 3; k++) {
        uint32_t length = (uint32_t)shapes->measures[k][i],
                 angle = (uint32_t)shapes->measures[FPI_FIRST_ANGLE + k][i];
        detail |= (length % FPI_BIN / 4 | angle % FPI_BIN / 4 << 2) << 4 * k;
        cell = cell * 16 + angle / FPI_BIN;
    }
    uint32_t word = print | fpi_centre_code(shapes->x[i]) << FPI_VOTE_PRINT_BITS |
                    fpi_centre_code(shapes->y[i]) << (FPI_VOTE_PRINT_BITS + 6) |
                    direction / 16 << 30;
    *made = fpi_key_posting(word, (uint16_t)detail, cell);
    if (FPI_MAX(abs(shapes->x[i]), abs(shapes->y[i])) >= FPI_CENTRE_REACH)
        return -1;
    return fpi_form_of(shapes->measures[FPI_BASE][i] >> 4, shapes->measures[FPI_APEX_ALONG][i] >> 4,
                       shapes->measures[FPI_APEX_ACROSS][i] >> 4);
}

static size_t post_print(const builder *job, uint32_t number, fpi_triangles *triangles,
                         posting *postings, uint16_t *forms) {
    const fpi_triangles_kernels *kernels = fpi_triangles_kernels_for(job->host->simd_level);
    fpi_print_view print;
    job->prints->get(job->prints, number, &print);
    fpi_marks_kernels_for(job->host->simd_level)
        ->prepare(&print, fpi_impression_is_latent(print.impression), &triangles->preparing,
                  &triangles->marks);
    uint32_t chosen = kernels->choose(triangles, triangles_wanted(job->model, &print));
    kernels->stand(triangles, triangles->pool, chosen);
    size_t count = 0;
    for (uint32_t first = 0; first < chosen; first += FPI_SHAPES_AT_ONCE) {
        uint32_t measured = FPI_MIN(chosen - first, FPI_SHAPES_AT_ONCE);
        fpi_shapes shapes;
        kernels->measure(triangles, triangles->pool + first, measured, &shapes);
        for (uint32_t i = 0; i < measured; i++) {
            int form = post_shape(&shapes, i, number, &postings[count]);
            forms[count] = (uint16_t)form;
            count += form >= 0;
        }
    }
    return count;
}

static fpi_status fill_batch(const builder *job, size_t number, workspace *space,
                             fpi_error *error) {
    size_t most = (size_t)BATCH_PRINTS * FPI_MOST_TRIANGLES, count = 0;
    FPI_TRY(fpi_buffer_reserve(job->host, &space->postings, most * sizeof(posting), error));
    FPI_TRY(fpi_buffer_reserve(job->host, &space->forms, most * sizeof(uint16_t), error));
    posting *postings = space->postings.data;
    uint16_t *forms = space->forms.data;
    uint32_t first = (uint32_t)number * BATCH_PRINTS;
    for (uint32_t print = first; print < FPI_MIN(first + BATCH_PRINTS, job->prints->count); print++)
        if (!job->prints->earlier || job->prints->earlier_slots[print] == UINT32_MAX)
            count += post_print(job, print, &space->triangles, postings + count, forms + count);

    batch *filled = &job->batches[number];
    filled->postings = job->host->allocate(job->host, count * sizeof(posting), error);
    if (!filled->postings)
        return FPI_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        filled->form_starts[forms[i]]++;
    for (size_t form = 0; form < FPI_FORMS; form++)
        filled->form_starts[form + 1] += filled->form_starts[form];
    while (count--)
        filled->postings[--filled->form_starts[forms[count]]] = postings[count];
    return FPI_OK;
}

static void batch_task(void *argument, size_t item, uint32_t worker) {
    builder *job = argument;
    fpi_error error;
    if (fill_batch(job, job->first + item, &job->workspaces[worker], &error) != FPI_OK)
        fpi_failure_record(&job->failure, &error);
}

/* The form's first cell in use from `cell` on, or FPI_FORM_CELLS. */
static size_t next_cell(const sorted_form *sorted, size_t cell) {
    const uint64_t *bits = sorted->rows;
    for (; cell < FPI_FORM_CELLS; cell = (cell | 63) + 1)
        if (bits[cell / 64] >> cell % 64)
            return cell + (size_t)__builtin_ctzll(bits[cell / 64] >> cell % 64);
    return FPI_FORM_CELLS;
}

/* Turns the counts of each cell in use into starts. A small segment uses few of them. */
static fpi_status list_cells(builder *job, uint32_t *starts, sorted_form *sorted,
                             fpi_error *error) {
    size_t size = fpi_cell_size(job->prints->count), cells = 0;
    for (size_t row = 0; row < FPI_LENGTH(sorted->rows); row++)
        cells += (size_t)__builtin_popcountll(sorted->rows[row]);
    FPI_TRY(fpi_buffer_reserve(job->host, &sorted->cells, cells * size, error));
    uint32_t end = 0;
    for (size_t cell = 0; (cell = next_cell(sorted, cell)) < FPI_FORM_CELLS; cell++) {
        uint32_t *own = starts + cell * FPI_SECTORS, first = end;
        for (size_t sector = 0; sector < FPI_SECTORS; sector++) {
            end += own[sector];
            own[sector] = end - own[sector];
        }
        uint8_t *entry = (uint8_t *)sorted->cells.data + sorted->cells.size;
        sorted->cells.size += size;
        *(uint32_t *)entry = first;
        for (size_t sector = 1; size > sizeof first && sector < FPI_SECTORS; sector++)
            ((fpi_sectored_cell *)entry)->sectors[sector - 1] =
                (uint8_t)FPI_MIN((uint64_t)(own[sector] - first) * 256 / (end - first), 255);
    }
    return FPI_OK;
}

/* Where a form's postings come from: 0 is the earlier segments, and the others are the batches. */
static const posting *pile(const builder *job, const workspace *space, size_t form, size_t number,
                           size_t *count) {
    if (number == 0) {
        *count = space->postings.size / sizeof(posting);
        return space->postings.data;
    }
    const batch *from = &job->batches[number - 1];
    *count = from->form_starts[form + 1] - from->form_starts[form];
    return from->postings + from->form_starts[form];
}

/* The workspace's `starts` are all zero before and, unless this fails, after. */
static fpi_status sort_form(builder *job, size_t form, workspace *space, sorted_form *sorted,
                            fpi_error *error) {
    const fpi_gallery *earlier = job->prints->earlier;
    sorted->words.size = sorted->cells.size = space->postings.size = 0;
    for (uint32_t i = 0; earlier && i < earlier->segment_count; i++)
        FPI_TRY(fpi_read_earlier(job->host, &earlier->segments[i], job->new_numbers, form,
                                 &space->postings, error));
    uint64_t *bits = memset(sorted->rows, 0, sizeof sorted->rows);
    uint32_t *starts = space->starts;
    size_t total = 0, count;
    for (size_t number = 0; number <= job->batch_count; number++, total += count) {
        const posting *from = pile(job, space, form, number, &count);
        for (size_t i = 0; i < count; i++) {
            size_t key = from[i].key, cell = key / FPI_SECTORS;
            if (starts[key]++ == 0)
                bits[cell / 64] |= (uint64_t)1 << cell % 64;
        }
    }
    if (!total)
        return FPI_OK;
    FPI_TRY(list_cells(job, starts, sorted, error));
    FPI_TRY(fpi_buffer_reserve(job->host, &sorted->words, total * FPI_POSTING_BYTES, error));
    sorted->words.size = total * FPI_POSTING_BYTES;
    uint32_t *words = sorted->words.data;
    uint16_t *details = (uint16_t *)(words + total);
    for (size_t number = 0; number <= job->batch_count; number++) {
        const posting *from = pile(job, space, form, number, &count);
        for (size_t i = 0; i < count; i++) {
            uint32_t place = starts[from[i].key]++;
            details[place] = from[i].detail;
            words[place] = from[i].word;
        }
    }
    for (size_t cell = 0; (cell = next_cell(sorted, cell)) < FPI_FORM_CELLS; cell++)
        memset(starts + cell * FPI_SECTORS, 0, FPI_SECTORS * sizeof *starts);
    return FPI_OK;
}

static void form_task(void *argument, size_t item, uint32_t worker) {
    builder *job = argument;
    fpi_error error;
    workspace *space = &job->workspaces[worker];
    if (sort_form(job, job->first + item, space, &job->sorted[item], &error) != FPI_OK) {
        memset(space->starts, 0, sizeof space->starts);
        fpi_failure_record(&job->failure, &error);
    }
}

static fpi_status gather_postings(builder *job, fpi_error *error) {
    const fpi_host *host = job->host;
    size_t step = FPI_MAX(BATCHES_PER_REPORT, (size_t)8 * host->workers);
    for (job->first = 0; job->first < job->batch_count; job->first += step) {
        FPI_TRY(host->progress(host, 0.7 * (double)job->first / (double)job->batch_count, error));
        host->parallel_for(host, FPI_MIN(step, job->batch_count - job->first), batch_task, job);
        FPI_TRY(fpi_failure_report(&job->failure, error));
    }
    return FPI_OK;
}

static fpi_status add_to_directory(builder *job, const sorted_form *sorted, fpi_form *form,
                                   fpi_error *error) {
    size_t size = fpi_cell_size(job->prints->count);
    for (size_t at = 0; at < sorted->cells.size; at += size)
        *(uint32_t *)((uint8_t *)sorted->cells.data + at) += form->first_posting;
    form[1].first_posting =
        form->first_posting + (uint32_t)(sorted->words.size / FPI_POSTING_BYTES);
    fpi_row row = {.first_cell = (uint32_t)(job->cells.size / size)};
    for (size_t number = 0; number < FPI_LENGTH(sorted->rows); number++) {
        row.cells = sorted->rows[number];
        if (!row.cells)
            continue;
        form->rows |= (uint64_t)1 << number;
        FPI_TRY(fpi_buffer_append(job->host, &job->rows, &row, sizeof row, error));
        row.first_cell += (uint32_t)__builtin_popcountll(row.cells);
    }
    form[1].first_row = (uint32_t)(job->rows.size / sizeof row);
    return fpi_buffer_append(job->host, &job->cells, sorted->cells.data, sorted->cells.size, error);
}

static fpi_status write_postings(builder *job, fpi_sink *sink, fpi_error *error) {
    const fpi_host *host = job->host;
    size_t step = (size_t)FORMS_PER_WORKER * host->workers;
    for (job->first = 0; job->first < FPI_FORMS; job->first += step) {
        size_t count = FPI_MIN(step, FPI_FORMS - job->first);
        FPI_TRY(host->progress(host, 0.7 + 0.3 * (double)job->first / FPI_FORMS, error));
        host->parallel_for(host, count, form_task, job);
        FPI_TRY(fpi_failure_report(&job->failure, error));
        for (size_t i = 0; i < count; i++) {
            const sorted_form *sorted = &job->sorted[i];
            FPI_TRY(sink->write(sink, sorted->words.data, sorted->words.size, error));
            FPI_TRY(add_to_directory(job, sorted, &job->forms[job->first + i], error));
        }
    }
    return FPI_OK;
}

static fpi_status write_directory(builder *job, fpi_sink *sink, fpi_error *error) {
    const fpi_section sections[] = {
        {(const uint8_t *)job->forms, sizeof job->forms},
        {job->rows.data, job->rows.size},
        {job->cells.data, job->cells.size},
    };
    for (size_t i = 0; i < FPI_LENGTH(sections); i++) {
        FPI_TRY(sink->next_section(sink, error));
        FPI_TRY(sink->write(sink, sections[i].bytes, sections[i].size, error));
    }
    fpi_sectored_cell end = {.start = job->forms[FPI_FORMS].first_posting};
    return sink->write(sink, &end, fpi_cell_size(job->prints->count), error);
}

static void release_builder(const fpi_host *host, builder *job) {
    for (size_t i = 0; job->batches && i < job->batch_count; i++)
        host->release(host, job->batches[i].postings);
    for (size_t i = 0; job->workspaces && i < host->workers; i++) {
        fpi_buffer_release(host, &job->workspaces[i].postings);
        fpi_buffer_release(host, &job->workspaces[i].forms);
    }
    for (size_t i = 0; job->sorted && i < (size_t)FORMS_PER_WORKER * host->workers; i++) {
        fpi_buffer_release(host, &job->sorted[i].words);
        fpi_buffer_release(host, &job->sorted[i].cells);
    }
    fpi_buffer_release(host, &job->rows);
    fpi_buffer_release(host, &job->cells);
    host->release(host, job->new_numbers);
    host->release(host, job->sorted);
    host->release(host, job->workspaces);
    host->release(host, job->batches);
    host->release(host, job);
}

fpi_status fpi_tuned_triplet_build(const fpi_host *host, const void *model,
                                   const fpi_print_source *prints, fpi_sink *sink,
                                   fpi_error *error) {
    builder *job = fpi_host_zeroed(host, sizeof *job, error);
    if (!job)
        return FPI_ERROR_MEMORY;
    job->host = host;
    job->model = model;
    job->prints = prints;
    job->batch_count = (prints->count + BATCH_PRINTS - 1) / BATCH_PRINTS;
    job->batches = fpi_host_zeroed(host, job->batch_count * sizeof(batch), error);
    job->workspaces = fpi_host_zeroed(host, host->workers * sizeof(workspace), error);
    job->sorted =
        fpi_host_zeroed(host, sizeof(sorted_form) * FORMS_PER_WORKER * host->workers, error);
    job->new_numbers = prints->earlier ? fpi_renumber_earlier(host, prints, error) : NULL;
    bool ready =
        job->batches && job->workspaces && job->sorted && (job->new_numbers || !prints->earlier);
    fpi_status status = ready ? FPI_OK : FPI_ERROR_MEMORY;
    if (status == FPI_OK)
        status = gather_postings(job, error);
    if (status == FPI_OK)
        status = write_postings(job, sink, error);
    if (status == FPI_OK)
        status = write_directory(job, sink, error);
    release_builder(host, job);
    return status;
}
