#include "match/stance.h"

#include "core/buffer.h"
#include "match/marks.h"
#include "print/geometry.h"

enum {
    ENROLLED_TILT = 30, /* degrees by which a full print may itself lean */
    REGION_MARGIN = 8   /* pixels: examiners draw the outline through the outermost minutiae */
};

fpi_marked_print fpi_marked_print_of(const fpi_print_view *view,
                                     const fpi_particulars *particulars) {
    bool oriented = particulars->tilt_uncertainty < 180;
    return (fpi_marked_print){.view = *view,
                              .possible_fingers = particulars->possible_fingers,
                              .tilt = oriented ? particulars->tilt : 0,
                              .tilt_uncertainty = particulars->tilt_uncertainty,
                              .mirroring = particulars->mirroring};
}

fpi_marked_print fpi_prints_marked(const fpi_prints *prints, size_t number) {
    fpi_print_view view = fpi_prints_view(prints, number);
    fpi_particulars particulars = fpi_prints_particulars(prints, number);
    fpi_marked_print print = fpi_marked_print_of(&view, &particulars);
    print.region = fpi_prints_region(prints, number, &print.corner_count);
    return print;
}

fpi_marked_print fpi_prints_probe(const fpi_prints *prints, size_t number, bool latent) {
    fpi_marked_print probe = fpi_prints_marked(prints, number);
    if (latent || (probe.view.impression == FPI_IMPRESSION_UNKNOWN &&
                   probe.view.minutia_count <= FPI_PARTIAL_MINUTIAE))
        probe.view.impression = FPI_IMPRESSION_LATENT;
    return probe;
}

uint32_t fpi_marked_rotation(const fpi_marked_print *print, uint32_t callers_limit) {
    return FPI_MIN(callers_limit, print->tilt_uncertainty + (uint32_t)ENROLLED_TILT);
}

/* The edge runs from `a` to `b`, both measured from the point. */
static bool is_near_edge(fpi_vertex a, fpi_vertex b) {
    float dx = b.x - a.x, dy = b.y - a.y;
    float along = FPI_CLAMP(-(a.x * dx + a.y * dy) / (dx * dx + dy * dy + 1e-6F), 0, 1);
    float x = a.x + along * dx, y = a.y + along * dy;
    return x * x + y * y <= REGION_MARGIN * REGION_MARGIN;
}

static bool is_in_region(const fpi_marked_print *print, fpi_point point) {
    bool inside = print->corner_count == 0;
    for (size_t i = 0; i < print->corner_count; i++) {
        fpi_vertex from = print->region[i], to = print->region[(i + 1) % print->corner_count];
        fpi_vertex a = {from.x - (float)point.x, from.y - (float)point.y};
        fpi_vertex b = {to.x - (float)point.x, to.y - (float)point.y};
        if (is_near_edge(a, b))
            return true;
        inside ^= (a.y > 0) != (b.y > 0) && (a.x * b.y > a.y * b.x) == (b.y > 0);
    }
    return inside;
}

static int16_t whole_pixel(float coordinate) {
    return (int16_t)floorf(FPI_CLAMP(coordinate, -FPI_MAX_COORDINATE, FPI_MAX_COORDINATE) + 0.5F);
}

static fpi_point stood(fpi_point point, fpi_point middle, uint16_t tilt, bool mirrored) {
    if (tilt) {
        float x = (float)(point.x - middle.x), y = (float)(point.y - middle.y);
        point.x = whole_pixel(x * fpi_cosine(tilt) - y * fpi_sine(tilt));
        point.y = whole_pixel(y * fpi_cosine(tilt) + x * fpi_sine(tilt));
        point.angle -= tilt;
    }
    if (mirrored) {
        point.x = (int16_t)-point.x;
        point.angle = (uint16_t)(FPI_HALF_TURN - point.angle);
    }
    return point;
}

void fpi_stance_take(fpi_stance *stance, const fpi_marked_print *print, bool mirrored) {
    const fpi_print_view *given = &print->view;
    uint16_t tilt = (uint16_t)FPI_DEGREES((uint32_t)print->tilt);
    fpi_point middle = fpi_print_middle(given);
    uint32_t count = 0;
    for (uint32_t i = 0; i < given->minutia_count; i++) {
        stance->origins[count] = (uint16_t)i;
        stance->minutiae[count] = stood(given->minutiae[i], middle, tilt, mirrored);
        count += is_in_region(print, given->minutiae[i]);
    }
    for (uint32_t i = 0; i < given->core_count; i++)
        stance->cores[i] = stood(given->cores[i], middle, tilt, mirrored);
    stance->view = *given;
    stance->view.minutiae = stance->minutiae;
    stance->view.cores = stance->cores;
    stance->view.minutia_count = count;
    if (count < given->minutia_count)
        stance->view.ridge_count_count = 0; /* they name minutiae by their old places */
}
