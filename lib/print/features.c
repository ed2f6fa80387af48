/* The one door through which minutiae and other features enter a list, and are checked. */
#include "print/geometry.h"
#include "print/list.h"

#include <string.h>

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

static inline void round_into(fpi_point *point, float x, float y, float degrees) {
    point->x = nearest_pixel(x);
    point->y = nearest_pixel(y);
    point->angle = (uint16_t)(int)((double)degrees * (FPI_TURN / 360.0) + 0.5);
}

/* Floats that are not negative order as their bits do, and all others lie above them. */
static inline uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* A quick test that nearly every minutia passes. */
static inline bool is_ordinary(const fpi_minutia *minutia) {
    return bits_of(minutia->x) <= bits_of(FPI_MAX_COORDINATE) &&
           bits_of(minutia->y) <= bits_of(FPI_MAX_COORDINATE) &&
           bits_of(minutia->angle) < bits_of(360) && minutia->quality <= 100 &&
           minutia->type <= FPI_MINUTIA_BIFURCATION;
}

/* Also brings its angle within one turn. */
static fpi_status check_minutia(fpi_minutia *minutia, size_t number, fpi_error *error) {
    FPI_TRY(check_place(minutia->x, minutia->y, minutia->angle, "minutia", number, error));
    if (minutia->quality > 100 || minutia->type > FPI_MINUTIA_BIFURCATION)
        return fpi_fail(error, FPI_ERROR_ARGUMENT,
                        "minutia %zu has quality %d and type %d; they go up to 100 and 2", number,
                        minutia->quality, minutia->type);
    minutia->angle = within_one_turn(minutia->angle);
    return FPI_OK;
}

static fpi_status shelve_minutiae(fpi_prints *prints, const void *minutiae, size_t count,
                                  fpi_error *error) {
    fpi_buffer *exact = &prints->shelves[FPI_SHELF_MINUTIAE];
    fpi_buffer *whole = &prints->shelves[FPI_SHELF_POINTS];
    FPI_TRY(fpi_list_grow(prints, exact, count * sizeof(fpi_minutia), &minutiae, error));
    FPI_TRY(fpi_list_grow(prints, whole, count * sizeof(fpi_point), NULL, error));
    fpi_minutia *copies = (fpi_minutia *)exact->data + exact->size / sizeof *copies;
    fpi_point *points = (fpi_point *)whole->data + whole->size / sizeof *points;
    memcpy(copies, minutiae, count * sizeof *copies);
    for (size_t i = 0; i < count; i++) {
        fpi_minutia *copy = &copies[i];
        if (__builtin_expect(!is_ordinary(copy), 0))
            FPI_TRY(check_minutia(copy, i, error));
        copy->reserved = 0;
        round_into(&points[i], copy->x, copy->y, copy->angle);
        points[i].quality = copy->quality;
        points[i].type = copy->type;
    }
    exact->size += count * sizeof *copies;
    whole->size += count * sizeof *points;
    return FPI_OK;
}

fpi_status fpi_prints_append(fpi_prints *prints, const fpi_minutia *minutiae, size_t count,
                             fpi_error *error) {
    FPI_REQUIRE(prints, error);
    if (count)
        FPI_REQUIRE(minutiae, error);
    FPI_TRY(check_count(count, FPI_MAX_MINUTIAE, "minutiae", error));
    FPI_TRY(fpi_list_add(prints, error));
    return count ? fpi_list_finish(prints, shelve_minutiae(prints, minutiae, count, error))
                 : FPI_OK;
}

/* Whether the last print can take `count` such items. */
static fpi_status check_extras(const fpi_prints *prints, const void *items, size_t count, int limit,
                               const char *what, fpi_error *error) {
    if (fpi_prints_count(prints) == 0)
        return fpi_list_lacks(prints, 0, error);
    if (count && !items)
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "the array of %s is NULL", what);
    return check_count(count, limit, what, error);
}

fpi_status fpi_prints_set_cores(fpi_prints *prints, const fpi_core *cores, size_t count,
                                fpi_error *error) {
    FPI_TRY(check_extras(prints, cores, count, FPI_MAX_CORES, "cores", error));
    fpi_core copies[FPI_MAX_CORES];
    fpi_point points[FPI_MAX_CORES];
    for (size_t i = 0; i < count; i++) {
        fpi_core core = cores[i];
        float angle = core.has_angle ? core.angle : 0;
        FPI_TRY(check_place(core.x, core.y, angle, "core", i, error));
        copies[i] = (fpi_core){core.x, core.y, within_one_turn(angle), core.has_angle != 0};
        points[i] = (fpi_point){.type = core.has_angle != 0};
        round_into(&points[i], core.x, core.y, copies[i].angle);
    }
    /* Room first, so that the two shelves change together. */
    FPI_TRY(fpi_list_grow(prints, &prints->shelves[FPI_SHELF_CORE_POINTS], count * sizeof *points,
                          NULL, error));
    FPI_TRY(fpi_list_shelve(prints, FPI_SHELF_CORES, copies, count * sizeof *copies, error));
    return fpi_list_shelve(prints, FPI_SHELF_CORE_POINTS, points, count * sizeof *points, error);
}

fpi_status fpi_prints_set_deltas(fpi_prints *prints, const fpi_delta *deltas, size_t count,
                                 fpi_error *error) {
    FPI_TRY(check_extras(prints, deltas, count, FPI_MAX_CORES, "deltas", error));
    fpi_delta copies[FPI_MAX_CORES];
    for (size_t i = 0; i < count; i++) {
        fpi_delta delta = deltas[i];
        copies[i] = (fpi_delta){.x = delta.x, .y = delta.y, .has_angles = delta.has_angles != 0};
        for (size_t side = 0; side < FPI_LENGTH(delta.angles); side++) {
            float angle = delta.has_angles ? delta.angles[side] : 0;
            FPI_TRY(check_place(delta.x, delta.y, angle, "delta", i, error));
            copies[i].angles[side] = within_one_turn(angle);
        }
    }
    return fpi_list_shelve(prints, FPI_SHELF_DELTAS, copies, count * sizeof *copies, error);
}

fpi_status fpi_prints_set_ridge_counts(fpi_prints *prints, const fpi_ridge_count *counts,
                                       size_t count, fpi_error *error) {
    FPI_TRY(check_extras(prints, counts, count, FPI_MAX_RIDGE_COUNTS, "ridge counts", error));
    size_t minutia_count;
    fpi_prints_minutiae(prints, fpi_prints_count(prints) - 1, &minutia_count);
    for (size_t i = 0; i < count; i++)
        if (FPI_MAX(counts[i].from, counts[i].to) >= minutia_count)
            return fpi_fail(error, FPI_ERROR_ARGUMENT,
                            "ridge count %zu joins minutiae %d and %d of a print that has %zu", i,
                            counts[i].from, counts[i].to, minutia_count);
    return fpi_list_shelve(prints, FPI_SHELF_RIDGE_COUNTS, counts, count * sizeof *counts, error);
}

fpi_status fpi_prints_set_region(fpi_prints *prints, const fpi_vertex *corners, size_t count,
                                 fpi_error *error) {
    FPI_TRY(check_extras(prints, corners, count, FPI_MAX_REGION, "corners of a region", error));
    if (count == 1 || count == 2)
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "a region needs at least 3 corners");
    for (size_t i = 0; i < count; i++)
        FPI_TRY(check_place(corners[i].x, corners[i].y, 0, "corner", i, error));
    return fpi_list_shelve(prints, FPI_SHELF_REGION, corners, count * sizeof *corners, error);
}

const fpi_minutia *fpi_prints_minutiae(const fpi_prints *prints, size_t number, size_t *count) {
    return fpi_list_items(prints, number, FPI_SHELF_MINUTIAE, sizeof(fpi_minutia), count);
}

const fpi_ridge_count *fpi_prints_ridge_counts(const fpi_prints *prints, size_t number,
                                               size_t *count) {
    return fpi_list_items(prints, number, FPI_SHELF_RIDGE_COUNTS, sizeof(fpi_ridge_count), count);
}

const fpi_core *fpi_prints_cores(const fpi_prints *prints, size_t number, size_t *count) {
    return fpi_list_items(prints, number, FPI_SHELF_CORES, sizeof(fpi_core), count);
}

const fpi_delta *fpi_prints_deltas(const fpi_prints *prints, size_t number, size_t *count) {
    return fpi_list_items(prints, number, FPI_SHELF_DELTAS, sizeof(fpi_delta), count);
}

const fpi_vertex *fpi_prints_region(const fpi_prints *prints, size_t number, size_t *count) {
    return fpi_list_items(prints, number, FPI_SHELF_REGION, sizeof(fpi_vertex), count);
}
