/* The papers' descriptors as plain arrays, for those who study them. */
#include "backends/builtin.h"
#include "backends/mcc/paper/paper.h"
#include "backends/triplet/paper/triplets.h"
#include "core/array.h"
#include "core/error.h"
#include "core/host.h"
#include "index/centroids.h"
#include "index/record.h"
#include "print/prints.h"

#include <string.h>

enum {
    BOX_SECTION = FPI_MOST_SIDE * FPI_MOST_SIDE,
    BOX_CELLS = MCC_SECTIONS * BOX_SECTION,
    SECTION_BITS = 32 * MCC_SECTION_WORDS,
    TRIPLET_COLUMNS = 5
};

/* The index keeps only the cells within the circle. The papers count the whole square box. */
static uint32_t place_in_box(const fpi_encoder *encoder, uint32_t cell) {
    const uint32_t *starts = encoder->row_start;
    uint32_t row = 0;
    while (starts[row + 1] <= cell)
        row++;
    uint32_t indent = (FPI_MOST_SIDE - (starts[row + 1] - starts[row])) / 2;
    return row * FPI_MOST_SIDE + indent + cell - starts[row];
}

/* A mask is the same in every section, so its `section_words` is 0. */
static void pack_box(const fpi_encoder *encoder, const uint32_t *words, uint32_t section_words,
                     uint8_t *bytes) {
    for (uint32_t cell = 0; cell < encoder->cell_count; cell++) {
        uint32_t place = place_in_box(encoder, cell);
        for (uint32_t section = 0; section < MCC_SECTIONS; section++)
            if (words[section * section_words + cell / 32] >> cell % 32 & 1)
                bytes[(section * BOX_SECTION + place) / 8] |= 0x80 >> place % 8;
    }
}

static void fill_cylinders(const fpi_mcc_model *model, uint32_t simd_level, uint32_t feature,
                           const fpi_print_view *print, fpi_scene *scene, fpi_array *array) {
    fpi_mcc_paper_scene(model, print, scene);
    array->rows = 0;
    for (uint32_t i = 0, minutia = 0; i < scene->count; i++, minutia++) {
        while (memcmp(&print->minutiae[minutia], &scene->points[i], sizeof(fpi_point)) != 0)
            minutia++;
        fpi_mcc_record record;
        if (!fpi_mcc_paper_record(model, simd_level, scene, i, &record))
            continue;
        size_t row = array->rows++;
        if (feature == FPI_FEATURE_CYLINDER_MINUTIAE) {
            ((uint32_t *)array->cells)[row] = minutia;
            continue;
        }
        bool codes = feature == FPI_FEATURE_CYLINDER_CODES;
        pack_box(model->tables, codes ? record.code : record.mask, codes ? MCC_SECTION_WORDS : 0,
                 (uint8_t *)array->cells + row * array->columns);
    }
}

static fpi_status give_cylinders(fpi_context *context, const fpi_mcc_model *model, uint32_t feature,
                                 const fpi_print_view *print, fpi_array **array, fpi_error *error) {
    fpi_scene *scene = fpi_allocate(context, sizeof *scene, error);
    if (!scene)
        return FPI_ERROR_MEMORY;
    bool numbers = feature == FPI_FEATURE_CYLINDER_MINUTIAE;
    fpi_status status =
        fpi_array_create(context, numbers ? FPI_CELL_UINT32 : FPI_CELL_UINT8, print->minutia_count,
                         numbers ? 1 : BOX_CELLS / 8, array, error);
    if (status == FPI_OK)
        fill_cylinders(model, context->simd_level, feature, print, scene, *array);
    fpi_free(context, scene);
    return status;
}

static fpi_status give_centres(fpi_context *context, const fpi_mcc_model *model, fpi_array **array,
                               fpi_error *error) {
    const fpi_clusters *clusters = model->clusters;
    const fpi_encoder *encoder = model->tables;
    FPI_TRY(fpi_array_create(context, FPI_CELL_FLOAT, clusters->count, BOX_CELLS, array, error));
    float *cells = (float *)(*array)->cells;
    for (uint32_t cell = 0; cell < encoder->cell_count; cell++) {
        uint32_t place = place_in_box(encoder, cell);
        for (size_t section = 0; section < (size_t)clusters->count * MCC_SECTIONS; section++)
            cells[section * BOX_SECTION + place] =
                (float)clusters->centres[section * SECTION_BITS + cell] / FPI_CENTRE_ONE;
    }
    return FPI_OK;
}

/* Of several minutiae at one position, a triplet's corner is the one that the backend kept. */
static uint32_t minutia_at(const fpi_print_view *print, fpi_point corner) {
    const fpi_point *minutia = print->minutiae;
    while (minutia->x != corner.x || minutia->y != corner.y || minutia->angle != corner.angle ||
           minutia->quality != corner.quality)
        minutia++;
    return (uint32_t)(minutia - print->minutiae);
}

static void fill_triplets(const fpi_print_view *print, const fpi_triplets *set, uint32_t *row) {
    uint32_t minutiae[FPI_MAX_MINUTIAE];
    for (uint32_t i = 0; i < set->point_count; i++)
        minutiae[i] = minutia_at(print, set->points[i]);
    for (uint32_t i = 0; i < set->count; i++, row += TRIPLET_COLUMNS) {
        for (int corner = 0; corner < 3; corner++)
            row[corner] = minutiae[set->triplets[i].corners[corner]];
        row[3] = set->triplets[i].key;
        row[4] = set->triplets[i].secondary;
    }
}

static fpi_status give_triplets(fpi_context *context, const fpi_triplet_model *model,
                                const fpi_print_view *print, fpi_array **array, fpi_error *error) {
    fpi_hosting hosting;
    fpi_hosting_init(&hosting, context, NULL, NULL);
    fpi_extractor extractor = {0};
    fpi_triplets set = {0};
    fpi_status status = FPI_OK;
    if (print->minutia_count > 0)
        status = fpi_triplets_extract(&hosting.host, model, print, false, &extractor, &set, error);
    if (status == FPI_OK)
        status =
            fpi_array_create(context, FPI_CELL_UINT32, set.count, TRIPLET_COLUMNS, array, error);
    if (status == FPI_OK)
        fill_triplets(print, &set, (uint32_t *)(*array)->cells);
    fpi_extractor_release(&hosting.host, &extractor);
    return status;
}

static fpi_status check_feature(const fpi_backend *backend, uint32_t feature, fpi_error *error) {
    if (feature < FPI_FEATURE_CYLINDER_CODES || feature > FPI_FEATURE_TRIPLETS)
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "there is no feature %u", feature);
    const fpi_backend *needed =
        feature == FPI_FEATURE_TRIPLETS ? &fpi_triplet_paper_backend : &fpi_mcc_paper_backend;
    if (backend != needed)
        return fpi_fail(error, FPI_ERROR_BACKEND,
                        "that feature needs centroids of %s (%s), and these belong to %s (%s)",
                        needed->name, needed->profile, backend->name, backend->profile);
    return FPI_OK;
}

fpi_status fpi_centroids_features(const fpi_centroids *centroids, uint32_t feature,
                                  const fpi_prints *prints, size_t number, fpi_array **array,
                                  fpi_error *error) {
    FPI_REQUIRE(array, error);
    *array = NULL;
    FPI_REQUIRE(centroids, error);
    FPI_TRY(check_feature(fpi_centroids_table(centroids), feature, error));
    fpi_context *context = fpi_centroids_context(centroids);
    const void *model = fpi_centroids_model(centroids);
    if (feature == FPI_FEATURE_CLUSTER_CENTRES)
        return give_centres(context, model, array, error);
    FPI_REQUIRE(prints, error);
    if (number >= fpi_prints_count(prints))
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "there is no print %zu in a list of %zu", number,
                        fpi_prints_count(prints));
    fpi_print_view print = fpi_print_for_backends(fpi_prints_view(prints, number));
    return feature == FPI_FEATURE_TRIPLETS
               ? give_triplets(context, model, &print, array, error)
               : give_cylinders(context, model, feature, &print, array, error);
}
