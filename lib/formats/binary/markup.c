/* What a Type-9 record says beyond its minutiae: the finger, and an examiner's markup. */
#include "formats/binary/type9.h"
#include "print/geometry.h"

enum field {
    IMPRESSION = 3,
    STANDARD_MINUTIAE = 12,
    IAFIS_REGION = 18,
    IAFIS_OFFSETS = 19,
    IAFIS_UNCERTAINTY = 20,
    EFS_REGION = 300,
    EFS_ORIENTATION = 301,
    EFS_POSITIONS = 302,
    EFS_MIRRORING = 315
};

enum { LATENT_IMAGE = 13, PALM_IMAGE = 15, FOOT_IMAGE = 19, USUAL_UNCERTAINTY = 15, ANY = 1 };

static bool is_palm_position(int64_t code) {
    return (code >= 20 && code <= 38) || (code >= 60 && code <= 86);
}

/* A bit for each finger that a position code allows, or ANY. */
static uint16_t fingers_of(int64_t code) {
    static const uint16_t BEYOND_TEN[] = {1 << 1, 1 << 6, 0xf << 2, 0xf << 7, 1 << 1 | 1 << 6};
    return code >= 1 && code <= 10    ? (uint16_t)(1 << code)
           : code >= 11 && code <= 15 ? BEYOND_TEN[code - 11]
                                      : ANY;
}

typedef struct positions {
    uint16_t fingers;
    bool has_palm;
} positions;

static void add_position(positions *found, int64_t code) {
    if (is_palm_position(code))
        found->has_palm = true;
    else if (code >= 0)
        found->fingers |= fingers_of(code);
}

/* EFS gives a subfield to each position. The other blocks' writers use subfields or items. */
static positions positions_of(const fpi_type9 *type9) {
    static const int FIELDS[] = {EFS_POSITIONS, 134, 14, 6};
    positions found = {0};
    for (size_t i = 0; i < FPI_LENGTH(FIELDS) && !found.fingers && !found.has_palm; i++)
        for (fpi_slice field = fpi_field(type9->record, FIELDS[i]); field.size;) {
            fpi_slice items = fpi_next_subfield(&field);
            do
                add_position(&found, fpi_next_number(&items, -1));
            while (items.size && FIELDS[i] != EFS_POSITIONS);
        }
    if (!found.fingers && !found.has_palm)
        add_position(&found, type9->image.position);
    return found;
}

/* For a record that names no finger. Only palms need five digits for a coordinate. */
static bool suggests_palm(const fpi_type9 *type9, int64_t impression) {
    fpi_slice minutiae = fpi_field(type9->record, STANDARD_MINUTIAE);
    fpi_slice first = fpi_next_subfield(&minutiae);
    fpi_next_item(&first);
    return (impression >= 10 && impression <= 15) || type9->image.type == PALM_IMAGE ||
           type9->image.type == FOOT_IMAGE || fpi_next_item(&first).size == 13;
}

fpi_origin fpi_type9_origin(const fpi_type9 *type9) {
    int64_t impression = fpi_field_number(type9->record, IMPRESSION, FPI_IMPRESSION_UNKNOWN);
    if (impression < 0 || impression > UINT8_MAX)
        impression = FPI_IMPRESSION_UNKNOWN;
    if (impression == FPI_IMPRESSION_UNKNOWN && type9->image.type == LATENT_IMAGE)
        impression = FPI_IMPRESSION_LATENT;
    positions found = positions_of(type9);
    uint16_t fingers = found.fingers & ANY ? 0 : found.fingers;
    bool is_one = fingers && (fingers & (fingers - 1)) == 0;
    /* The label on a tenprint card is no examiner's judgement, and is often wrong. */
    bool is_judged = fpi_impression_is_latent((uint8_t)impression) ||
                     fpi_field(type9->record, EFS_POSITIONS).size;
    return (fpi_origin){
        .finger = is_one ? (uint8_t)__builtin_ctz(fingers) : 0,
        .impression = (uint8_t)impression,
        .possible_fingers = is_judged ? fingers : 0,
        .is_palm = found.fingers <= ANY &&
                   ((found.has_palm && !found.fingers) || suggests_palm(type9, impression)),
    };
}

static float pixels(int64_t hundredths) {
    return (float)hundredths * FPI_HUNDREDTH_MM;
}

static fpi_vertex next_vertex(fpi_slice *items) {
    float x = pixels(fpi_next_number(items, 0));
    return (fpi_vertex){x, pixels(fpi_next_number(items, 0))};
}

fpi_vertex fpi_efs_offset(fpi_slice record) {
    fpi_slice items = fpi_field(record, EFS_REGION);
    next_vertex(&items); /* the size */
    return next_vertex(&items);
}

/* With one corner to spare, so that the limit is seen to be passed. */
typedef struct region {
    size_t count;
    bool is_garbled;
    fpi_vertex corners[FPI_MAX_REGION + 1];
} region;

static void add_corner(region *shape, fpi_vertex offset, int64_t x, int64_t y) {
    shape->is_garbled |= x < 0 || y < 0;
    if (shape->count < FPI_LENGTH(shape->corners))
        shape->corners[shape->count++] = (fpi_vertex){offset.x + pixels(x), offset.y + pixels(y)};
}

/* The polygon, which starts from the offset as the minutiae do, or else the rectangle. */
static void read_efs_region(fpi_slice record, region *shape) {
    fpi_slice items = fpi_field(record, EFS_REGION);
    int64_t width = fpi_next_number(&items, 0), height = fpi_next_number(&items, 0);
    fpi_vertex offset = next_vertex(&items);
    for (fpi_slice path = fpi_next_item(&items); path.size;) {
        fpi_slice y = fpi_slice_take(&path, '-'), x = fpi_slice_take(&y, ',');
        add_corner(shape, offset, fpi_next_number(&x, -1), fpi_next_number(&y, -1));
    }
    if (shape->count == 0 && width > 0 && height > 0)
        for (int corner = 0; corner < 4; corner++)
            add_corner(shape, offset, corner == 1 || corner == 2 ? width : 0,
                       corner >= 2 ? height : 0);
}

static void read_iafis_region(fpi_slice record, region *shape) {
    for (fpi_slice field = fpi_field(record, IAFIS_REGION); field.size;)
        for (fpi_slice items = fpi_next_subfield(&field); items.size;) {
            fpi_slice item = fpi_next_item(&items);
            add_corner(shape, (fpi_vertex){0}, fpi_slice_digits(item, 0, 4),
                       fpi_slice_digits(item, 4, 4));
        }
}

static fpi_status set_region(fpi_source *source, fpi_slice record, bool is_latent,
                             fpi_prints *prints, fpi_error *error) {
    region shape = {0};
    read_efs_region(record, &shape);
    /* With offsets, the IAFIS block's minutiae have been moved and turned away from its polygon. */
    if (shape.count == 0 && is_latent && !fpi_field(record, IAFIS_OFFSETS).size)
        read_iafis_region(record, &shape);
    if (shape.is_garbled || shape.count == 1 || shape.count == 2)
        return fpi_source_note(source, error,
                               "a region of interest is no polygon; all its minutiae are searched");
    return fpi_prints_set_region(prints, shape.corners, shape.count, error);
}

/* Converters write an uncertainty of 0 into the IAFIS block where they know none. */
static fpi_status set_orientation(fpi_slice record, bool is_latent, fpi_prints *prints,
                                  fpi_error *error) {
    fpi_slice items = fpi_field(record, EFS_ORIENTATION);
    int64_t tilt = 0, uncertainty;
    if (fpi_slice_number(fpi_next_item(&items), &tilt)) {
        uncertainty = fpi_next_number(&items, USUAL_UNCERTAINTY);
    } else {
        uncertainty = is_latent ? fpi_field_number(record, IAFIS_UNCERTAINTY, 0) : 0;
        if (uncertainty == 0)
            return FPI_OK;
    }
    size_t last = fpi_prints_count(prints) - 1;
    FPI_TRY(fpi_prints_set(prints, last, FPI_ATTRIBUTE_TILT, (tilt % 360 + 360) % 360, error));
    return fpi_prints_set(prints, last, FPI_ATTRIBUTE_TILT_UNCERTAINTY,
                          FPI_MIN((uint64_t)uncertainty, 180), error);
}

fpi_status fpi_type9_mark_up(fpi_source *source, fpi_slice record, fpi_origin origin,
                             fpi_prints *prints, fpi_error *error) {
    size_t last = fpi_prints_count(prints) - 1;
    bool is_latent = fpi_impression_is_latent(origin.impression);
    char mirroring = fpi_slice_letter(fpi_field(record, EFS_MIRRORING));
    FPI_TRY(fpi_prints_set(prints, last, FPI_ATTRIBUTE_MIRRORING,
                           mirroring == 'L'   ? FPI_MIRRORED_YES
                           : mirroring == 'U' ? FPI_MIRRORED_POSSIBLY
                                              : FPI_MIRRORED_NO,
                           error));
    FPI_TRY(fpi_prints_set(prints, last, FPI_ATTRIBUTE_POSSIBLE_FINGERS, origin.possible_fingers,
                           error));
    FPI_TRY(set_orientation(record, is_latent, prints, error));
    return set_region(source, record, is_latent, prints, error);
}
