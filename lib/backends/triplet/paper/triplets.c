#include "backends/triplet/paper/triplets.h"

#include "backends/triplet/paper/delaunay.h"
#include "backends/triplet/paper/triangle_kernels.h"
#include "core/error.h"
#include "print/geometry.h"

enum { ORDERS = 6 };

static const uint8_t orders[ORDERS][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                          {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};

/* Keeps the best minutia at each position, and notes which point each minutia became. */
static uint32_t merge_minutiae(const fpi_print_view *print, fpi_keyed *sorting, fpi_point *points,
                               uint16_t *point_of) {
    for (uint32_t i = 0; i < print->minutia_count; i++) {
        fpi_point minutia = print->minutiae[i];
        sorting[i].key = (uint64_t)(minutia.x + FPI_MAX_COORDINATE + 1) << 16 |
                         (uint64_t)(minutia.y + FPI_MAX_COORDINATE + 1);
        sorting[i].value = i;
    }
    fpi_sort(sorting, sorting + print->minutia_count, print->minutia_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < print->minutia_count; i++) {
        fpi_point minutia = print->minutiae[sorting[i].value];
        minutia.type = 0;
        if (i == 0 || sorting[i].key != sorting[i - 1].key)
            points[count++] = minutia;
        fpi_point *kept = &points[count - 1];
        if (minutia.quality > kept->quality ||
            (minutia.quality == kept->quality && minutia.angle < kept->angle))
            *kept = minutia;
        point_of[sorting[i].value] = (uint16_t)(count - 1);
    }
    return count;
}

static fpi_triplet in_order(uint64_t triangle, const uint8_t order[3]) {
    fpi_triplet triplet = {.secondary = FPI_SECONDARY_UNKNOWN};
    for (int c = 0; c < 3; c++)
        triplet.corners[c] = (uint16_t)fpi_triangle_corner(triangle, order[c]);
    return triplet;
}

static void square_opposite_sides(const fpi_point *points, uint64_t triangle, int64_t squares[3]) {
    for (int c = 0; c < 3; c++)
        squares[c] = fpi_squared_distance(points[fpi_triangle_corner(triangle, (c + 1) % 3)],
                                          points[fpi_triangle_corner(triangle, (c + 2) % 3)]);
}

/* Equal sides leave their corners in the points' order. */
static fpi_triplet *add_sorted_order(const fpi_point *points, uint64_t triangle, fpi_triplet *out) {
    int64_t squares[3];
    square_opposite_sides(points, triangle, squares);
    int swap01 = squares[0] > squares[1], swap02 = squares[0] > squares[2];
    int swap12 = squares[1] > squares[2];
    uint8_t order[3] = {0};
    order[swap01 + swap02] = 0;
    order[1 - swap01 + swap12] = 1;
    order[2 - swap02 - swap12] = 2;
    *out = in_order(triangle, order);
    return out + 1;
}

/* Adds every order in which no side is over `slack` pixels longer than a later one. */
static fpi_triplet *add_likely_orders(const fpi_point *points, uint64_t triangle, uint32_t slack,
                                      fpi_triplet *out) {
    int64_t squares[3];
    square_opposite_sides(points, triangle, squares);
    for (int i = 0; i < ORDERS; i++) {
        double first = sqrt((double)squares[orders[i][0]]);
        double second = sqrt((double)squares[orders[i][1]]);
        double third = sqrt((double)squares[orders[i][2]]);
        if (first <= second + slack && second <= third + slack && first <= third + slack)
            *out++ = in_order(triangle, orders[i]);
    }
    return out;
}

static void set_primary_keys(const fpi_triangle_kernels *kernels, const fpi_triplet_model *model,
                             const fpi_point *points, fpi_triplet *triplets, size_t total) {
    fpi_corners corners[3] = {0};
    fpi_triangle_features features;
    for (size_t first = 0; first < total; first += FPI_TRIANGLE_BATCH) {
        fpi_triplet *batch = triplets + first;
        size_t count = FPI_MIN(total - first, FPI_TRIANGLE_BATCH);
        for (size_t i = 0; i < count; i++)
            for (int c = 0; c < 3; c++) {
                corners[c].positions[i] = fpi_position(&points[batch[i].corners[c]]);
                corners[c].angles[i] = points[batch[i].corners[c]].angle;
            }
        kernels->describe(model, corners, count, &features);
        for (size_t i = 0; i < count; i++) {
            batch[i].key = (uint16_t)features.keys[i];
            batch[i].direction = (uint16_t)features.directions[i];
            for (int h = 0; h < 2; h++)
                batch[i].heights[h] = (uint16_t)FPI_MIN(features.heights[h][i], UINT16_MAX);
        }
    }
}

static uint32_t drop_excess_repeats(fpi_triplet *triplets, size_t count, uint8_t *repeats) {
    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (repeats[triplets[i].key] < FPI_MOST_REPEATS) {
            repeats[triplets[i].key]++;
            triplets[kept++] = triplets[i];
        }
    for (size_t i = 0; i < kept; i++)
        repeats[triplets[i].key] = 0;
    return kept;
}

static uint64_t side_key(uint64_t a, uint64_t b) {
    return FPI_MIN(a, b) << 24 | FPI_MAX(a, b) << 8;
}

/* The least count given for a side. Each of the sorted `counts` is in its key's lowest byte. */
static uint32_t ridges_along(const fpi_keyed *counts, size_t total, uint64_t side) {
    size_t low = 0;
    for (size_t high = total; low < high;) {
        size_t middle = (low + high) / 2;
        if (counts[middle].key < side)
            low = middle + 1;
        else
            high = middle;
    }
    return low < total && counts[low].key >> 8 == side >> 8 ? (uint8_t)counts[low].key
                                                            : FPI_RIDGES_UNKNOWN;
}

static void set_ridge_counts(const fpi_print_view *print, const uint16_t *point_of,
                             fpi_keyed *counts, fpi_triplet *triplets, size_t count) {
    size_t total = print->ridge_count_count;
    for (size_t i = 0; i < total; i++) {
        fpi_ridge_count given = print->ridge_counts[i];
        counts[i] = (fpi_keyed){.key = side_key(point_of[given.from], point_of[given.to]) |
                                       (uint64_t)FPI_MIN(given.count, FPI_RIDGES_UNKNOWN - 1)};
    }
    fpi_sort(counts, counts + total, total);
    for (fpi_triplet *triplet = triplets; triplet < triplets + count; triplet++) {
        triplet->secondary = 0;
        for (int c = 0; c < 3; c++) {
            uint64_t side = side_key(triplet->corners[(c + 1) % 3], triplet->corners[(c + 2) % 3]);
            triplet->secondary |= ridges_along(counts, total, side) << FPI_RIDGE_BITS * c;
        }
    }
}

static void set_sectors(fpi_point core, const fpi_point *points, fpi_triplet *triplets,
                        size_t count) {
    for (fpi_triplet *triplet = triplets; triplet < triplets + count; triplet++) {
        triplet->secondary |= FPI_SECTORS_KNOWN;
        for (int c = 0; c < 3; c++) {
            fpi_point point = points[triplet->corners[c]];
            uint16_t bearing = fpi_direction((float)(point.x - core.x), (float)(point.y - core.y));
            if (fpi_squared_distance(point, core) > 0)
                triplet->secondary |= ((uint32_t)(bearing - core.angle) >> 13 & 7)
                                      << (FPI_SECTOR_SHIFT + 3 * c);
        }
    }
}

static fpi_status make_room(const fpi_host *host, const fpi_print_view *print,
                            fpi_extractor *extractor, fpi_error *error) {
    size_t count = print->minutia_count, sorted = FPI_MAX(count, print->ridge_count_count);
    if (!extractor->repeats)
        extractor->repeats = fpi_host_zeroed(host, FPI_PRIMARY_KEYS, error);
    if (!extractor->repeats)
        return FPI_ERROR_MEMORY;
    FPI_TRY(fpi_buffer_reserve(host, &extractor->points,
                               count * (sizeof(fpi_point) + sizeof(uint16_t)), error));
    FPI_TRY(fpi_buffer_reserve(host, &extractor->sorting, 2 * sorted * sizeof(fpi_keyed), error));
    return fpi_buffer_reserve(host, &extractor->mesh, fpi_delaunay_memory(count), error);
}

fpi_status fpi_triplets_extract(const fpi_host *host, const fpi_triplet_model *model,
                                const fpi_print_view *print, bool is_query,
                                fpi_extractor *extractor, fpi_triplets *set, fpi_error *error) {
    FPI_TRY(make_room(host, print, extractor, error));
    fpi_point *points = extractor->points.data;
    uint16_t *point_of = (uint16_t *)(points + print->minutia_count);
    uint32_t point_count = merge_minutiae(print, extractor->sorting.data, points, point_of);
    size_t triangle_count;
    const fpi_keyed *triangles =
        fpi_delaunay_expanded(points, point_count, extractor->mesh.data, &triangle_count);

    size_t most = triangle_count * (is_query ? ORDERS : 1);
    FPI_TRY(fpi_buffer_reserve(host, &extractor->triplets, most * sizeof(fpi_triplet), error));
    fpi_triplet *triplets = extractor->triplets.data, *end = triplets;
    for (size_t i = 0; i < triangle_count; i++)
        end = is_query ? add_likely_orders(points, triangles[i].key,
                                           model->settings[FPI_ORDER_SLACK], end)
                       : add_sorted_order(points, triangles[i].key, end);
    set_primary_keys(fpi_triangle_kernels_for(host->simd_level), model, points, triplets,
                     (size_t)(end - triplets));
    uint32_t count = drop_excess_repeats(triplets, (size_t)(end - triplets), extractor->repeats);

    if (print->ridge_count_count)
        set_ridge_counts(print, point_of, extractor->sorting.data, triplets, count);
    /* Two impressions of a whorl need not list its cores in the same order. */
    if (print->core_count == 1 && print->cores[0].type)
        set_sectors(print->cores[0], points, triplets, count);
    *set = (fpi_triplets){points, triplets, point_count, count, (uint32_t)triangle_count};
    return FPI_OK;
}

void fpi_extractor_release(const fpi_host *host, fpi_extractor *extractor) {
    fpi_buffer_release(host, &extractor->points);
    fpi_buffer_release(host, &extractor->sorting);
    fpi_buffer_release(host, &extractor->mesh);
    fpi_buffer_release(host, &extractor->triplets);
    host->release(host, extractor->repeats);
}
