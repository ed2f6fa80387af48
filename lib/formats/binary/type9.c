/* The minutiae, ridge counts, cores and deltas of the four blocks of a Type-9 record. */
#include "formats/binary/type9.h"

#include <inttypes.h>

enum { ABSENT = INT32_MIN, BEST_GRADE = 2, WORST_GRADE = 63 };

/* From a block's units to the canonical frame. */
typedef struct frame {
    fpi_scale scale;
    fpi_vertex origin;
    float angle_unit, angle_zero;
} frame;

typedef struct block {
    int minutiae, count, cores, deltas, ridge_counts; /* field numbers, or 0 */
    bool is_numbered;                                 /* each minutia starts with its number */
    bool is_packed;                                   /* places are XXXXYYYY, not two items */
    bool zero_is_filler;                              /* as the direction of a core or a delta */
} block;

static const block BLOCKS[] = {
    [FPI_BLOCK_EFS] = {331, 0, 320, 321, 333, false, false, false},
    [FPI_BLOCK_M1] = {137, 136, 139, 140, 138, true, false, true},
    [FPI_BLOCK_IAFIS] = {23, 15, 21, 22, 0, true, true, true},
    [FPI_BLOCK_STANDARD] = {12, 10, 8, 9, 0, true, true, true},
};

typedef struct reading {
    fpi_slice record;
    fpi_block kind;
    const block *block;
    frame frame;
    fpi_view *view;
} reading;

static bool has_vendor_field(fpi_slice record) {
    int64_t type, number;
    for (fpi_slice field; (field = fpi_slice_take(&record, FPI_FIELD_END)).size;)
        if (fpi_take_tag(&field, &type, &number) &&
            (number == 13 || (number >= 31 && number <= 125) || (number >= 151 && number <= 225)))
            return true;
    return false;
}

fpi_block fpi_type9_block(fpi_slice record) {
    for (fpi_block kind = 0; kind < FPI_LENGTH(BLOCKS); kind++)
        if (fpi_field(record, BLOCKS[kind].minutiae).size)
            return kind;
    return has_vendor_field(record) ? FPI_BLOCK_VENDOR : FPI_BLOCK_NONE;
}

void fpi_read_resolution(fpi_slice record, int unit_field, double *x_dpi, double *y_dpi) {
    enum { PER_INCH = 1, PER_CM = 2 };
    int64_t unit = fpi_field_number(record, unit_field, 0);
    double *dpi[] = {x_dpi, y_dpi};
    for (int axis = 0; axis < 2; axis++) {
        int64_t given = fpi_field_number(record, unit_field + 1 + axis, 0);
        if (given > 0 && (unit == PER_INCH || unit == PER_CM))
            *dpi[axis] =
                unit == PER_INCH ? (double)given : fpi_dpi_of((uint32_t)FPI_MIN(given, UINT16_MAX));
    }
}

/* Takes a place off a subfield. In a packed block, `angle` is what follows it in the same item. */
static bool take_place(const reading *r, fpi_slice *subfield, fpi_vertex *place, int64_t *angle) {
    int64_t x, y;
    if (r->block->is_packed) {
        fpi_slice item = fpi_next_item(subfield);
        size_t angle_digits = angle ? 3 : 0, digits = item.size == 10 + angle_digits ? 5 : 4;
        x = fpi_slice_digits(item, 0, digits);
        y = fpi_slice_digits(item, digits, digits);
        if (angle)
            *angle = fpi_slice_digits(item, 2 * digits, angle_digits);
        if (item.size != 2 * digits + angle_digits || x < 0 || y < 0 || (angle && *angle < 0))
            return false;
    } else {
        x = fpi_next_number(subfield, ABSENT);
        y = fpi_next_number(subfield, ABSENT);
        if (angle)
            *angle = fpi_next_number(subfield, ABSENT);
    }
    *place = (fpi_vertex){r->frame.origin.x + (float)x * r->frame.scale.x,
                          r->frame.origin.y + (float)y * r->frame.scale.y};
    return x != ABSENT && y != ABSENT && (!angle || *angle != ABSENT);
}

static float degrees(const reading *r, int64_t angle) {
    return (float)(angle % 360) * r->frame.angle_unit + r->frame.angle_zero;
}

/* Grades 0 and 1 say nothing of quality. */
static uint8_t quality_of_grade(int64_t grade) {
    if (grade < BEST_GRADE || grade > WORST_GRADE)
        return 0;
    return (uint8_t)(100 - (grade - BEST_GRADE) * 99 / (WORST_GRADE - BEST_GRADE));
}

static uint8_t type_of_letter(fpi_slice item, char ending) {
    char letter = fpi_slice_letter(item);
    return letter == ending ? FPI_MINUTIA_ENDING
           : letter == 'B'  ? FPI_MINUTIA_BIFURCATION
                            : FPI_MINUTIA_UNKNOWN;
}

/* Items of "neighbour,count", or of NNNCC; the longer item that may end IAFIS's is no count. */
static void read_neighbours(fpi_slice items, uint32_t from, fpi_view *view) {
    while (items.size) {
        fpi_slice second = fpi_next_item(&items), whole = second;
        fpi_slice first = fpi_slice_take(&second, ',');
        int64_t to = -1, count = -1;
        if (second.size) {
            to = fpi_next_number(&first, -1);
            count = fpi_next_number(&second, -1);
        } else if (whole.size == 5) {
            to = fpi_slice_digits(whole, 0, 3);
            count = fpi_slice_digits(whole, 3, 2);
        }
        fpi_view_add_ridge_count(view, from, to, count);
    }
}

/* What follows a minutia's angle. */
static void read_details(const reading *r, fpi_slice items, fpi_minutia *minutia) {
    if (r->kind == FPI_BLOCK_EFS) {
        minutia->type = type_of_letter(items, 'E');
    } else if (r->kind == FPI_BLOCK_M1) {
        minutia->type = fpi_type_of(fpi_next_number(&items, 0));
        minutia->quality = fpi_quality_of(fpi_next_number(&items, 0));
    } else {
        minutia->quality = quality_of_grade(fpi_next_number(&items, 0));
        minutia->type = type_of_letter(fpi_next_item(&items), 'A');
        read_neighbours(items, r->view->minutia_count, r->view);
    }
}

/* Ridge counts name minutiae by number, which says nothing of their place unless `in_sequence`. */
static fpi_status read_minutiae(const reading *r, bool *in_sequence, fpi_error *error) {
    fpi_view *view = r->view;
    int64_t first_number = 0;
    for (fpi_slice field = fpi_field(r->record, r->block->minutiae); field.size;) {
        fpi_slice items = fpi_next_subfield(&field);
        if (items.size == 0)
            continue;
        if (view->minutia_count == FPI_MAX_MINUTIAE)
            return fpi_fail(error, FPI_ERROR_LIMIT,
                            "too many minutiae for one print: the limit is %d", FPI_MAX_MINUTIAE);
        if (r->block->is_numbered) {
            int64_t number = fpi_next_number(&items, ABSENT);
            first_number = view->minutia_count ? first_number : number;
            *in_sequence &= first_number <= 1 && number == first_number + view->minutia_count;
        }
        fpi_vertex place;
        int64_t angle;
        if (!take_place(r, &items, &place, &angle))
            return fpi_fail(error, FPI_ERROR_FORMAT,
                            "subfield %u of field 9.%03d gives no place and angle of a minutia",
                            view->minutia_count + 1, r->block->minutiae);
        fpi_minutia *minutia = &view->minutiae[view->minutia_count];
        *minutia = (fpi_minutia){.x = place.x, .y = place.y, .angle = degrees(r, angle)};
        read_details(r, items, minutia);
        view->minutia_count++;
    }
    return FPI_OK;
}

static fpi_status check_count(const reading *r, fpi_error *error) {
    int64_t held = r->view->minutia_count;
    int64_t said = r->block->count ? fpi_field_number(r->record, r->block->count, held) : held;
    if (said != held)
        return fpi_fail(error, FPI_ERROR_FORMAT,
                        "damaged: field 9.%03d says %" PRId64 " minutiae, but 9.%03d has %" PRId64,
                        r->block->count, said, r->block->minutiae, held);
    return FPI_OK;
}

static void read_ridge_counts(const reading *r) {
    fpi_slice field = fpi_field(r->record, r->block->ridge_counts);
    while (field.size) { /* M1's first subfield, "method, 0, 0", passes for a filler */
        fpi_slice items = fpi_next_subfield(&field);
        int64_t from = fpi_next_number(&items, -1), to = fpi_next_number(&items, -1);
        fpi_view_add_ridge_count(r->view, from, to, fpi_next_number(&items, -1));
    }
}

static void read_cores(const reading *r) {
    for (fpi_slice field = fpi_field(r->record, r->block->cores); field.size;) {
        fpi_slice items = fpi_next_subfield(&field);
        fpi_vertex place;
        if (!take_place(r, &items, &place, NULL))
            continue;
        int64_t angle = fpi_next_number(&items, ABSENT);
        bool known = angle != ABSENT && (angle != 0 || !r->block->zero_is_filler);
        fpi_view_add_core(r->view, (fpi_core){place.x, place.y, degrees(r, angle), known});
    }
}

static void read_deltas(const reading *r) {
    fpi_slice m1_angles = fpi_field(r->record, 141);
    for (fpi_slice field = fpi_field(r->record, r->block->deltas); field.size;) {
        fpi_slice items = fpi_next_subfield(&field), more = fpi_next_subfield(&m1_angles);
        fpi_vertex place;
        if (!take_place(r, &items, &place, NULL))
            continue;
        fpi_delta delta = {.x = place.x, .y = place.y};
        bool complete = true, filler = r->block->zero_is_filler;
        for (size_t i = 0; i < FPI_LENGTH(delta.angles); i++) {
            int64_t angle = fpi_next_number(i && r->kind == FPI_BLOCK_M1 ? &more : &items, ABSENT);
            delta.angles[i] = degrees(r, angle);
            complete &= angle != ABSENT;
            filler &= angle == 0;
        }
        delta.has_angles = complete && !filler;
        fpi_view_add_delta(r->view, delta);
    }
}

/* The block's own resolution and size count for more than its image's. */
static fpi_status set_m1_frame(fpi_source *source, const fpi_image *image, reading *r,
                               fpi_error *error) {
    double x_dpi = image->x_dpi, y_dpi = image->y_dpi;
    fpi_read_resolution(r->record, 130, &x_dpi, &y_dpi);
    FPI_TRY(fpi_scale_of(source, x_dpi, y_dpi, &r->frame.scale, error));
    r->frame.angle_unit = 2;
    r->view->width = (float)fpi_field_number(r->record, 128, image->width) * r->frame.scale.x;
    r->view->height = (float)fpi_field_number(r->record, 129, image->height) * r->frame.scale.y;
    return FPI_OK;
}

/* The standard block counts y upwards. Without an image, its top minutia stands at y = 0. */
static void set_standard_frame(reading *r) {
    float height = r->view->height;
    bool has_image = height > 0 && height <= FPI_MAX_COORDINATE;
    height = has_image ? height : 0;
    for (fpi_slice field = fpi_field(r->record, r->block->minutiae); !has_image && field.size;) {
        fpi_slice items = fpi_next_subfield(&field);
        fpi_next_item(&items);
        fpi_vertex place;
        int64_t angle;
        if (take_place(r, &items, &place, &angle))
            height = FPI_MAX(height, place.y);
    }
    r->frame.origin.y = height;
    r->frame.scale.y = -r->frame.scale.y;
    r->frame.angle_zero = 180;
}

static float length_at(int64_t pixels, double dpi) {
    return (float)((double)pixels * (dpi > 0 ? 500 / dpi : 1));
}

fpi_status fpi_type9_read(fpi_source *source, const fpi_type9 *type9, fpi_error *error) {
    FPI_TRY(fpi_view_start(source, type9->record.size, error));
    reading r = {.record = type9->record,
                 .kind = fpi_type9_block(type9->record),
                 .frame = {.scale = {FPI_HUNDREDTH_MM, FPI_HUNDREDTH_MM}, .angle_unit = 1},
                 .view = source->view};
    r.view->width = length_at(type9->image.width, type9->image.x_dpi);
    r.view->height = length_at(type9->image.height, type9->image.y_dpi);
    if (r.kind >= FPI_LENGTH(BLOCKS))
        return FPI_OK;
    r.block = &BLOCKS[r.kind];
    if (r.kind == FPI_BLOCK_M1)
        FPI_TRY(set_m1_frame(source, &type9->image, &r, error));
    if (r.kind == FPI_BLOCK_STANDARD)
        set_standard_frame(&r);
    if (r.kind == FPI_BLOCK_EFS)
        r.frame.origin = fpi_efs_offset(r.record);
    bool in_sequence = true;
    FPI_TRY(read_minutiae(&r, &in_sequence, error));
    FPI_TRY(check_count(&r, error));
    if (r.block->ridge_counts)
        read_ridge_counts(&r);
    if (!in_sequence)
        r.view->ridge_count_count = 0;
    fpi_view_number_ridge_counts(r.view, r.block->is_packed);
    read_cores(&r);
    read_deltas(&r);
    return FPI_OK;
}
