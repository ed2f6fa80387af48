/* fpi_prints: the one door through which minutiae enter, and are checked. */
#include "print/prints.h"

#include "core/buffer.h"
#include "core/error.h"
#include "core/host.h"
#include "print/geometry.h"

/* Places in the arrays that all prints share. */
typedef struct entry {
    size_t first_minutia, first_core, first_ridge_count;
    uint32_t minutia_count, core_count, ridge_count_count;
    uint8_t impression, finger;
} entry;

struct fpi_prints {
    fpi_context *context;
    fpi_hosting hosting;
    fpi_buffer entries;
    fpi_buffer minutiae; /* as given */
    fpi_buffer points;   /* the same, rounded */
    fpi_buffer cores, ridge_counts;
};

fpi_status fpi_prints_create(fpi_context *context, fpi_prints **prints, fpi_error *error) {
    FPI_REQUIRE(prints, error);
    *prints = NULL;
    FPI_REQUIRE(context, error);
    *prints = fpi_allocate_zeroed(context, sizeof **prints, error);
    if (!*prints)
        return FPI_ERROR_MEMORY;
    (*prints)->context = fpi_context_retain(context);
    fpi_hosting_init(&(*prints)->hosting, context, NULL, NULL);
    return FPI_OK;
}

void fpi_prints_release(fpi_prints *prints) {
    if (!prints)
        return;
    fpi_buffer *buffers[] = {&prints->entries, &prints->minutiae, &prints->points, &prints->cores,
                             &prints->ridge_counts};
    for (size_t i = 0; i < FPI_LENGTH(buffers); i++)
        fpi_buffer_release(&prints->hosting.host, buffers[i]);
    fpi_context *context = prints->context;
    fpi_free(context, prints);
    fpi_context_release(context);
}

void fpi_prints_clear(fpi_prints *prints) {
    if (prints)
        prints->entries.size = prints->minutiae.size = prints->points.size = prints->cores.size =
            prints->ridge_counts.size = 0;
}

size_t fpi_prints_count(const fpi_prints *prints) {
    return prints ? prints->entries.size / sizeof(entry) : 0;
}

static entry *entry_at(const fpi_prints *prints, size_t number) {
    return number < fpi_prints_count(prints) ? (entry *)prints->entries.data + number : NULL;
}

static fpi_status no_such_print(const fpi_prints *prints, size_t number, fpi_error *error) {
    return fpi_fail(error, FPI_ERROR_ARGUMENT, "there is no print %zu in a list of %zu", number,
                    fpi_prints_count(prints));
}

static fpi_status check_count(size_t count, int limit, const char *what, fpi_error *error) {
    if (count > (size_t)limit)
        return fpi_fail(error, FPI_ERROR_LIMIT, "%zu %s in one print: the limit is %d", count, what,
                        limit);
    return FPI_OK;
}

static inline fpi_status check_place(float x, float y, float angle, const char *what, size_t number,
                                     fpi_error *error) {
    if (fabsf(x) <= FPI_MAX_COORDINATE && fabsf(y) <= FPI_MAX_COORDINATE && isfinite(angle))
        return FPI_OK;
    if (isnan(x) || isnan(y) || !isfinite(angle))
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "%s %zu has a value that is not a number", what,
                        number);
    return fpi_fail(error, FPI_ERROR_LIMIT, "%s %zu is at (%g, %g): the limit is %d pixels", what,
                    number, (double)x, (double)y, FPI_MAX_COORDINATE);
}

static inline float within_one_turn(float degrees) {
    if (degrees >= 0 && degrees < 360)
        return degrees;
    float wrapped = fmodf(degrees, 360);
    wrapped += wrapped < 0 ? 360.0F : 0.0F;
    return wrapped < 360 ? wrapped : 0;
}

static inline int16_t nearest_pixel(float coordinate) {
    return (int16_t)((int)((double)coordinate + (0.5 - INT16_MIN)) + INT16_MIN);
}

static inline fpi_point rounded(float x, float y, float degrees) {
    return (fpi_point){.x = nearest_pixel(x),
                       .y = nearest_pixel(y),
                       .angle = (uint16_t)(int)((double)degrees * (FPI_TURN / 360.0) + 0.5)};
}

/* Room for `bytes` more. Nothing counts as added until `size` moves. */
static fpi_status grow(fpi_prints *prints, fpi_buffer *buffer, size_t bytes, fpi_error *error) {
    return fpi_buffer_reserve(&prints->hosting.host, buffer, buffer->size + bytes, error);
}

fpi_status fpi_prints_append(fpi_prints *prints, const fpi_minutia *minutiae, size_t count,
                             fpi_error *error) {
    FPI_REQUIRE(prints, error);
    if (count)
        FPI_REQUIRE(minutiae, error);
    FPI_TRY(check_count(count, FPI_MAX_MINUTIAE, "minutiae", error));
    FPI_TRY(grow(prints, &prints->minutiae, count * sizeof(fpi_minutia), error));
    FPI_TRY(grow(prints, &prints->points, count * sizeof(fpi_point), error));
    entry added = {
        .first_minutia = prints->points.size / sizeof(fpi_point),
        .first_core = prints->cores.size / sizeof(fpi_point),
        .first_ridge_count = prints->ridge_counts.size / sizeof(fpi_ridge_count),
        .minutia_count = (uint32_t)count,
        .impression = FPI_IMPRESSION_UNKNOWN,
    };
    fpi_minutia *copies = (fpi_minutia *)prints->minutiae.data + added.first_minutia;
    fpi_point *points = (fpi_point *)prints->points.data + added.first_minutia;
    for (size_t i = 0; i < count; i++) {
        fpi_minutia given = minutiae[i];
        FPI_TRY(check_place(given.x, given.y, given.angle, "minutia", i, error));
        if (given.quality > 100 || given.type > FPI_MINUTIA_BIFURCATION)
            return fpi_fail(error, FPI_ERROR_ARGUMENT,
                            "minutia %zu has quality %d and type %d; they go up to 100 and 2", i,
                            given.quality, given.type);
        given.angle = within_one_turn(given.angle);
        given.reserved = 0;
        copies[i] = given;
        points[i] = rounded(given.x, given.y, given.angle);
        points[i].quality = given.quality;
        points[i].type = given.type;
    }
    FPI_TRY(
        fpi_buffer_append(&prints->hosting.host, &prints->entries, &added, sizeof added, error));
    prints->minutiae.size += count * sizeof(fpi_minutia);
    prints->points.size += count * sizeof(fpi_point);
    return FPI_OK;
}

/* Replaces the last print's items, which start at `first` and end the buffer. */
static fpi_status replace_tail(fpi_prints *prints, fpi_buffer *buffer, size_t first,
                               const void *items, size_t count, size_t item_size,
                               fpi_error *error) {
    const fpi_host *host = &prints->hosting.host;
    if (count)
        FPI_TRY(fpi_buffer_reserve(host, buffer, (first + count) * item_size, error));
    buffer->size = first * item_size;
    return fpi_buffer_append(host, buffer, items, count * item_size, error);
}

static fpi_status keep_cores(fpi_prints *prints, entry *last, const fpi_point *cores, size_t count,
                             fpi_error *error) {
    FPI_TRY(
        replace_tail(prints, &prints->cores, last->first_core, cores, count, sizeof *cores, error));
    last->core_count = (uint32_t)count;
    return FPI_OK;
}

fpi_status fpi_prints_set_cores(fpi_prints *prints, const fpi_core *cores, size_t count,
                                fpi_error *error) {
    entry *last = entry_at(prints, fpi_prints_count(prints) - 1);
    if (!last)
        return no_such_print(prints, 0, error);
    if (count)
        FPI_REQUIRE(cores, error);
    FPI_TRY(check_count(count, FPI_MAX_CORES, "cores", error));
    fpi_point points[FPI_MAX_CORES];
    for (size_t i = 0; i < count; i++) {
        float angle = cores[i].has_angle ? cores[i].angle : 0;
        FPI_TRY(check_place(cores[i].x, cores[i].y, angle, "core", i, error));
        points[i] = rounded(cores[i].x, cores[i].y, within_one_turn(angle));
        points[i].type = cores[i].has_angle != 0;
    }
    return keep_cores(prints, last, points, count, error);
}

fpi_status fpi_prints_set_ridge_counts(fpi_prints *prints, const fpi_ridge_count *counts,
                                       size_t count, fpi_error *error) {
    entry *last = entry_at(prints, fpi_prints_count(prints) - 1);
    if (!last)
        return no_such_print(prints, 0, error);
    if (count)
        FPI_REQUIRE(counts, error);
    FPI_TRY(check_count(count, FPI_MAX_RIDGE_COUNTS, "ridge counts", error));
    for (size_t i = 0; i < count; i++)
        if (FPI_MAX(counts[i].from, counts[i].to) >= last->minutia_count)
            return fpi_fail(error, FPI_ERROR_ARGUMENT,
                            "ridge count %zu joins minutiae %d and %d of a print that has %u", i,
                            counts[i].from, counts[i].to, last->minutia_count);
    FPI_TRY(replace_tail(prints, &prints->ridge_counts, last->first_ridge_count, counts, count,
                         sizeof *counts, error));
    last->ridge_count_count = (uint32_t)count;
    return FPI_OK;
}

fpi_status fpi_prints_append_copy(fpi_prints *prints, const fpi_prints *source, size_t number,
                                  fpi_error *error) {
    FPI_REQUIRE(prints, error);
    if (prints == source)
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "a list cannot copy from itself");
    if (!entry_at(source, number))
        return no_such_print(source, number, error);
    fpi_print_view view = fpi_prints_view(source, number);
    /* Room first, so that a failure leaves no part of the print. */
    FPI_TRY(grow(prints, &prints->cores, view.core_count * sizeof(fpi_point), error));
    FPI_TRY(grow(prints, &prints->ridge_counts, view.ridge_count_count * sizeof(fpi_ridge_count),
                 error));
    size_t count;
    const fpi_minutia *minutiae = fpi_prints_minutiae(source, number, &count);
    FPI_TRY(fpi_prints_append(prints, minutiae, count, error));
    entry *last = (entry *)prints->entries.data + fpi_prints_count(prints) - 1;
    last->impression = view.impression;
    last->finger = view.finger;
    FPI_TRY(keep_cores(prints, last, view.cores, view.core_count, error));
    return fpi_prints_set_ridge_counts(prints, view.ridge_counts, view.ridge_count_count, error);
}

static uint8_t *attribute(entry *print, uint32_t key) {
    return key == FPI_ATTRIBUTE_IMPRESSION ? &print->impression
           : key == FPI_ATTRIBUTE_FINGER   ? &print->finger
                                           : NULL;
}

fpi_status fpi_prints_set(fpi_prints *prints, size_t number, uint32_t key, uint64_t value,
                          fpi_error *error) {
    entry *print = entry_at(prints, number);
    if (!print)
        return no_such_print(prints, number, error);
    uint8_t *field = attribute(print, key);
    if (!field)
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "no attribute has key %u", key);
    if (value > UINT8_MAX)
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "attribute %u must be at most 255", key);
    *field = (uint8_t)value;
    return FPI_OK;
}

uint64_t fpi_prints_get(const fpi_prints *prints, size_t number, uint32_t key) {
    entry *print = entry_at(prints, number);
    const uint8_t *field = print ? attribute(print, key) : NULL;
    return field ? *field : 0;
}

const fpi_minutia *fpi_prints_minutiae(const fpi_prints *prints, size_t number, size_t *count) {
    const entry *print = entry_at(prints, number);
    if (count)
        *count = print ? print->minutia_count : 0;
    return print ? (const fpi_minutia *)prints->minutiae.data + print->first_minutia : NULL;
}

fpi_print_view fpi_prints_view(const fpi_prints *prints, size_t number) {
    const entry *print = (const entry *)prints->entries.data + number;
    const fpi_point *cores = prints->cores.data;
    const fpi_ridge_count *ridge_counts = prints->ridge_counts.data;
    return (fpi_print_view){
        .minutiae = (const fpi_point *)prints->points.data + print->first_minutia,
        .cores = print->core_count ? cores + print->first_core : NULL,
        .ridge_counts = print->ridge_count_count ? ridge_counts + print->first_ridge_count : NULL,
        .minutia_count = print->minutia_count,
        .core_count = print->core_count,
        .ridge_count_count = print->ridge_count_count,
        .impression = print->impression,
        .finger = print->finger,
    };
}

const char *fpi_prints_defect(const fpi_prints *prints, size_t number) {
    if (!entry_at(prints, number))
        return "there is no such print";
    fpi_print_view view = fpi_prints_view(prints, number);
    return fpi_print_defect(&view);
}
