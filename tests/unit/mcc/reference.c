#include "reference.h"

#include "rig.h"

const reference_preset REFERENCE_PRESETS[2] = {{70, 7, M_PI / 6, 0.002, 15, 0.3},
                                               {75, 6, 5 * M_PI / 36, 0.005, 75, 0.2}};

static double radians(uint16_t angle) {
    return angle * M_PI / FPI_HALF_TURN;
}

static double wrap(double angle) {
    return remainder(angle, 2 * M_PI);
}

static double segment_distance(double x, double y, fpi_point a, fpi_point b) {
    double dx = b.x - a.x, dy = b.y - a.y, squared = dx * dx + dy * dy;
    double share = squared > 0 ? fmin(fmax(((x - a.x) * dx + (y - a.y) * dy) / squared, 0), 1) : 0;
    return hypot(x - a.x - share * dx, y - a.y - share * dy);
}

typedef struct hull {
    size_t count;
    fpi_point from[64], to[64];
} hull;

/* An edge is a pair with no minutia on its wrong side. */
static hull hull_of(const fpi_print_view *print) {
    hull edges = {0};
    const fpi_point *first = print->minutiae, *end = first + print->minutia_count;
    for (const fpi_point *a = first; a < end; a++)
        for (const fpi_point *b = first; b < end; b++) {
            const fpi_point *c = first;
            while (c < end && fpi_twice_area(*a, *b, *c) >= 0)
                c++;
            if (c == end && fpi_squared_distance(*a, *b) > 0) {
                edges.from[edges.count] = *a;
                edges.to[edges.count++] = *b;
            }
        }
    return edges;
}

static double hull_distance(const hull *edges, double x, double y) {
    double least = INFINITY;
    bool inside = true;
    for (size_t i = 0; i < edges->count; i++) {
        fpi_point a = edges->from[i], b = edges->to[i];
        inside = inside && (b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x) > 0;
        least = fmin(least, segment_distance(x, y, a, b));
    }
    return inside ? 0 : least;
}

static void add_neighbour(reference_preset preset, double distance, double turn, int cell,
                          reference_cylinder *cylinder) {
    double sigma = preset.space_deviation, height = 2 * M_PI / MCC_SECTIONS;
    cylinder->borderline[cell] |= fabs(distance - 3 * sigma) < 0.05;
    if (distance > 3 * sigma)
        return;
    double spatial = exp(-distance * distance / (2 * sigma * sigma)) / (sigma * sqrt(2 * M_PI));
    for (int section = 0; section < MCC_SECTIONS; section++) {
        double alpha = wrap(-M_PI + (section + 0.5) * height - turn);
        double scale = preset.direction_deviation * M_SQRT2;
        cylinder->values[section][cell] +=
            spatial * (erf((alpha + height / 2) / scale) - erf((alpha - height / 2) / scale)) / 2;
    }
}

void reference_encode(reference_preset preset, const fpi_print_view *print, uint32_t centre,
                      reference_cylinder *cylinder) {
    *cylinder = (reference_cylinder){0};
    hull edges = hull_of(print);
    fpi_point m = print->minutiae[centre];
    double theta = radians(m.angle), size = 2 * preset.radius / 16;
    for (int j = 1, cell = 0; j <= 16; j++)
        for (int i = 1; i <= 16; i++) {
            double x = m.x + size * ((i - 8.5) * cos(theta) + (j - 8.5) * sin(theta));
            double y = m.y + size * ((j - 8.5) * cos(theta) - (i - 8.5) * sin(theta));
            if (hypot(x - m.x, y - m.y) > preset.radius)
                continue;
            for (uint32_t t = 0; t < print->minutia_count; t++) {
                fpi_point other = print->minutiae[t];
                if (t != centre)
                    add_neighbour(preset, hypot(x - other.x, y - other.y),
                                  wrap(theta - radians(other.angle)), cell, cylinder);
            }
            cylinder->outside[cell++] = hull_distance(&edges, x, y);
        }
    for (uint32_t t = 0; t < print->minutia_count; t++)
        cylinder->neighbours +=
            t != centre && sqrt((double)fpi_squared_distance(m, print->minutiae[t])) <=
                               preset.radius + 3 * preset.space_deviation;
}

static double centre_distance(const fpi_clusters *clusters, size_t cluster, const uint32_t *code) {
    int64_t sum = 0;
    for (size_t bit = 0; bit < clusters->bits; bit++) {
        int gap = clusters->centres[cluster * clusters->bits + bit] -
                  (int)(code[bit / 32] >> bit % 32 & 1) * FPI_CENTRE_ONE;
        sum += gap * gap;
    }
    return sqrt((double)sum) / FPI_CENTRE_ONE;
}

static size_t nearest_centre(const fpi_clusters *clusters, const uint32_t *code,
                             const bool *taken) {
    size_t nearest = 0;
    double least = INFINITY;
    for (size_t cluster = 0; cluster < clusters->count; cluster++) {
        double distance = centre_distance(clusters, cluster, code);
        if (!(taken && taken[cluster]) && distance < least)
            least = distance, nearest = cluster;
    }
    return nearest;
}

static double similarity(const reference_search *search, const fpi_mcc_record *a,
                         const fpi_mcc_record *b) {
    int cells = 0, in_a = 0, in_b = 0, differing = 0;
    for (int cell = 0; cell < REFERENCE_CELLS; cell++) {
        if (search->masks && !(bit_of(a->mask, 0, cell) && bit_of(b->mask, 0, cell)))
            continue;
        cells++;
        for (int s = 0; s < MCC_SECTIONS; s++) {
            in_a += bit_of(a->code, s, cell);
            in_b += bit_of(b->code, s, cell);
            differing += bit_of(a->code, s, cell) != bit_of(b->code, s, cell);
        }
    }
    double degrees = fabs(wrap(radians((uint16_t)(a->angle - b->angle)))) * 180 / M_PI;
    if (degrees > search->most_degrees || cells < search->least_valid * REFERENCE_CELLS ||
        in_a + in_b == 0)
        return search->lists_unmatchable ? 0 : -1;
    return 1 - sqrt(differing) / (sqrt(in_a) + sqrt(in_b));
}

/* Algorithm 2, keeping each print's best. */
static void retrieve(const reference_search *search, const size_t *buckets,
                     const fpi_mcc_record *query, double *best) {
    bool taken[FPI_MOST_CLUSTERS] = {0};
    double scored = 0;
    while (scored < (double)search->gallery_count / search->clusters->count) {
        size_t bucket = nearest_centre(search->clusters, query->code, taken);
        taken[bucket] = true;
        for (size_t i = 0; i < search->gallery_count; i++) {
            const fpi_mcc_record *stored = &search->gallery[i];
            if (buckets[i] != bucket)
                continue;
            best[stored->print] = fmax(best[stored->print], similarity(search, query, stored));
            scored++;
        }
    }
}

void reference_scores(const reference_search *search, double *scores) {
    static size_t buckets[MOST_PRINTS * SIMULATED_MOST_MINUTIAE];
    for (size_t i = 0; i < search->gallery_count; i++)
        buckets[i] = nearest_centre(search->clusters, search->gallery[i].code, NULL);
    uint32_t n = search->print_count;
    for (uint32_t print = 0; print < n; print++)
        scores[print] = -1;
    for (size_t q = 0; q < search->query_count; q++) {
        double best[MOST_PRINTS];
        for (uint32_t print = 0; print < MOST_PRINTS; print++)
            best[print] = -1;
        retrieve(search, buckets, &search->query[q], best);
        for (uint32_t print = 0; print < n; print++) {
            double rank = 0.5;
            for (uint32_t other = 0; other < n; other++)
                rank += best[other] > best[print] ? 1 : best[other] == best[print] ? 0.5 : 0;
            if (best[print] >= 0)
                scores[print] = fmax(scores[print], 0) + n - rank;
        }
    }
}
