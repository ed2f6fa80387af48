#include "reference.h"

#include "print/geometry.h"

#include <string.h>

enum { MOST_POINTS = SIMULATED_MOST_MINUTIAE, MOST_TUPLES = 1 << 14, BINS = 32 };

static int by_position_then_merit(const void *first, const void *second) {
    const fpi_point *a = first, *b = second;
    if (a->x != b->x || a->y != b->y)
        return a->x != b->x ? a->x - b->x : a->y - b->y;
    return a->quality != b->quality ? b->quality - a->quality : a->angle - b->angle;
}

static int by_corners(const void *first, const void *second) {
    const int *a = first, *b = second;
    int c = a[0] != b[0] ? 0 : a[1] != b[1] ? 1 : 2;
    return a[c] - b[c];
}

static bool coincide(fpi_point a, fpi_point b) {
    return a.x == b.x && a.y == b.y;
}

static bool spoils(const fpi_point *points, const int corners[3], int other) {
    fpi_point a = points[corners[0]], b = points[corners[1]], c = points[corners[2]];
    fpi_point p = points[other];
    /* The circle's centre is a + (x, y) / (2 * area). */
    __int128 area = fpi_twice_area(a, b, c);
    __int128 x =
        fpi_squared_distance(a, b) * (c.y - a.y) - fpi_squared_distance(a, c) * (b.y - a.y);
    __int128 y =
        fpi_squared_distance(a, c) * (b.x - a.x) - fpi_squared_distance(a, b) * (c.x - a.x);
    __int128 depth = area * ((p.x - a.x) * x + (p.y - a.y) * y - area * fpi_squared_distance(a, p));
    if (depth != 0)
        return depth > 0;
    /* On one circle, the last of the four points moves slightly outwards. */
    return other < corners[2] && (fpi_twice_area(a, b, p) > 0) == (area > 0);
}

bool reference_is_delaunay(const reference_print *print, const int corners[3], const bool *chosen) {
    const fpi_point *points = print->points;
    if (!chosen[corners[0]] || !chosen[corners[1]] || !chosen[corners[2]] ||
        fpi_twice_area(points[corners[0]], points[corners[1]], points[corners[2]]) == 0)
        return false;
    for (int i = 0; i < print->point_count; i++) {
        int other = (corners[0] + i) % print->point_count; /* likely spoilers first */
        if (chosen[other] && other != corners[0] && other != corners[1] && other != corners[2] &&
            spoils(points, corners, other))
            return false;
    }
    return true;
}

static void add_triangulation(reference_print *print, const bool *chosen) {
    for (int a = 0; a < print->point_count; a++)
        for (int b = a + 1; chosen[a] && b < print->point_count; b++)
            for (int c = b + 1; chosen[b] && c < print->point_count; c++)
                if (reference_is_delaunay(print, (int[]){a, b, c}, chosen))
                    memcpy(print->triangles[print->triangle_count++], (int[]){a, b, c},
                           sizeof *print->triangles);
}

static void expand(reference_print *print) {
    bool chosen[MOST_POINTS];
    memset(chosen, true, sizeof chosen);
    add_triangulation(print, chosen);
    for (int p = 0, plain = print->triangle_count; p < print->point_count; p++) {
        memset(chosen, false, sizeof chosen);
        for (int t = 0; t < plain; t++) {
            const int *corners = print->triangles[t];
            for (int c = 0; c < 3; c++)
                if (corners[c] == p)
                    chosen[corners[(c + 1) % 3]] = chosen[corners[(c + 2) % 3]] = true;
        }
        add_triangulation(print, chosen);
    }
    qsort(print->triangles, (size_t)print->triangle_count, sizeof *print->triangles, by_corners);
    int kept = 0;
    for (int t = 0; t < print->triangle_count; t++)
        if (kept == 0 || by_corners(print->triangles[t], print->triangles[kept - 1]) != 0)
            memmove(print->triangles[kept++], print->triangles[t], sizeof *print->triangles);
    print->triangle_count = kept;
}

static uint16_t direction(fpi_point from, fpi_point to) {
    return fpi_direction((float)(to.x - from.x), (float)(to.y - from.y));
}

static float length(fpi_point a, fpi_point b) {
    float dx = (float)(a.x - b.x), dy = (float)(a.y - b.y);
    return sqrtf(dx * dx + dy * dy);
}

static int steps(float pixels) {
    return (int)(pixels * FPI_STEPS_PER_PIXEL + 0.5F);
}

static int ridges_between(fpi_print_view print, fpi_point a, fpi_point b) {
    int least = REFERENCE_UNKNOWN;
    for (uint32_t i = 0; i < print.ridge_count_count; i++) {
        fpi_ridge_count given = print.ridge_counts[i];
        fpi_point from = print.minutiae[given.from], to = print.minutiae[given.to];
        if (((coincide(from, a) && coincide(to, b)) || (coincide(from, b) && coincide(to, a))) &&
            (least == REFERENCE_UNKNOWN || given.count < least))
            least = given.count;
    }
    return FPI_MIN(least, 62);
}

static int sector_of(fpi_print_view print, fpi_point p) {
    if (print.core_count != 1 || !print.cores->type)
        return REFERENCE_UNKNOWN;
    uint16_t bearing = (uint16_t)(direction(*print.cores, p) - print.cores->angle);
    return coincide(*print.cores, p) ? 0 : bearing / FPI_DEGREES(45);
}

static void describe(const fpi_triplet_model *model, fpi_print_view print, const fpi_point p[3],
                     reference_triplet *out) {
    int64_t area = (int64_t)p[0].x * (p[1].y - p[2].y) + (int64_t)p[1].x * (p[2].y - p[0].y) +
                   (int64_t)p[2].x * (p[0].y - p[1].y);
    out->key = area >= 0;
    for (int c = 0; c < 3; c++) {
        fpi_point from = p[(c + 1) % 3], to = p[(c + 2) % 3];
        out->key = 8 * out->key + (uint16_t)(p[c].angle - direction(from, to)) / FPI_DEGREES(45);
        out->ridges[c] = ridges_between(print, from, to);
        out->sectors[c] = sector_of(print, p[c]);
    }
    for (int h = 0; h < 2; h++) {
        out->heights[h] = steps((float)llabs(area) / length(p[1], p[h ? 0 : 2]));
        int bin = 0;
        while (bin < 7 && out->heights[h] >= model->height_edges[h][bin])
            bin++;
        out->key = 8 * out->key + bin;
    }
}

static bool order_fits(const fpi_point p[3], const int corners[3], bool is_query, uint32_t slack) {
    double sides[3];
    for (int c = 0; c < 3; c++)
        sides[c] = sqrt((double)fpi_squared_distance(p[(c + 1) % 3], p[(c + 2) % 3]));
    for (int i = 0; i < 3; i++)
        for (int j = i + 1; j < 3; j++)
            if (is_query ? sides[i] > sides[j] + slack
                         : sides[i] > sides[j] || (sides[i] == sides[j] && corners[i] > corners[j]))
                return false;
    return true;
}

static void add_triplets(const fpi_triplet_model *model, fpi_print_view view, bool is_query,
                         const int triangle[3], reference_print *print) {
    for (int order = 0; order < 9; order++) {
        int first = order / 3, second = order % 3, repeats = 0;
        if (first == second)
            continue;
        reference_triplet triplet = {
            .corners = {triangle[first], triangle[second], triangle[3 - first - second]}};
        fpi_point p[3];
        for (int c = 0; c < 3; c++)
            p[c] = print->points[triplet.corners[c]];
        if (!order_fits(p, triplet.corners, is_query, model->settings[FPI_ORDER_SLACK]))
            continue;
        describe(model, view, p, &triplet);
        for (int i = 0; i < print->count; i++)
            repeats += print->triplets[i].key == triplet.key;
        if (repeats < FPI_MOST_REPEATS)
            print->triplets[print->count++] = triplet;
    }
}

reference_print reference_extract(const fpi_triplet_model *model, fpi_print_view print,
                                  bool is_query) {
    size_t count = print.minutia_count;
    reference_print out = {.points = test_memory(count * sizeof *out.points),
                           .triangles = test_memory(14 * count * sizeof *out.triangles)};
    ck_assert_uint_le(count, MOST_POINTS);
    memcpy(out.points, print.minutiae, count * sizeof *out.points);
    qsort(out.points, count, sizeof *out.points, by_position_then_merit);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || !coincide(out.points[i], out.points[out.point_count - 1]))
            out.points[out.point_count++] = out.points[i];
    expand(&out);
    out.triplets = test_memory((size_t)out.triangle_count * 6 * sizeof *out.triplets);
    for (int t = 0; t < out.triangle_count; t++)
        add_triplets(model, print, is_query, out.triangles[t], &out);
    return out;
}

/* A vertex is the query's point times MOST_POINTS, plus the print's. */
typedef struct tuple {
    int ends[2], bin, weight;
} tuple;

typedef struct comparison {
    const fpi_triplet_model *model;
    const fpi_point *query, *print;
    tuple tuples[MOST_TUPLES];
    int tuple_count, mode, vertex_count;
    int vertices[MOST_TUPLES], trees[MOST_TUPLES]; /* a tree is named by its least vertex */
    int64_t weights[MOST_TUPLES];                  /* a tree's weight is that of its vertices */
} comparison;

static tuple tuple_of(const comparison *c, int a, int b) {
    fpi_point qa = c->query[a / MOST_POINTS], qb = c->query[b / MOST_POINTS];
    fpi_point pa = c->print[a % MOST_POINTS], pb = c->print[b % MOST_POINTS];
    uint16_t in_query = direction(qa, qb), in_print = direction(pa, pb);
    int most_length = (int)c->model->settings[FPI_LENGTH_LIMIT] * FPI_STEPS_PER_PIXEL;
    int most_angle = FPI_DEGREES((int)c->model->settings[FPI_ANGLE_LIMIT]);
    int at_a = most_angle - fpi_angle_gap(qa.angle - in_query, pa.angle - in_print);
    int at_b = most_angle - fpi_angle_gap(qb.angle - in_query, pb.angle - in_print);
    int along = most_length - abs(steps(length(qa, qb)) - steps(length(pa, pb)));
    float scale = 65535 / ((float)most_length * (float)(most_angle * most_angle));
    int weight = (int)((float)at_a * (float)at_b * (float)along * scale + 0.5F);
    int bin = (uint16_t)(in_print - in_query + FPI_TURN / BINS / 2) / (FPI_TURN / BINS);
    return (tuple){{a, b}, bin, at_a > 0 && at_b > 0 && along > 0 ? weight : 0};
}

static bool fields_agree(const int a[3], const int b[3], int slack) {
    for (int c = 0; c < 3; c++)
        if (a[c] != REFERENCE_UNKNOWN && b[c] != REFERENCE_UNKNOWN && abs(a[c] - b[c]) > slack)
            return false;
    return true;
}

static void correlate(comparison *c, const reference_triplet *q, const reference_triplet *t,
                      test_probe probe) {
    int turn = fpi_angle_gap(direction(c->query[q->corners[0]], c->query[q->corners[1]]),
                             direction(c->print[t->corners[0]], c->print[t->corners[1]]));
    if (turn > FPI_DEGREES((int)probe.rotation) + FPI_DEGREES(10))
        return;
    if (!probe.latent &&
        !(fields_agree(q->ridges, t->ridges, (int)c->model->settings[FPI_RIDGE_SLACK]) &&
          fields_agree(q->sectors, t->sectors, 0)))
        return;
    if (c->tuple_count + 3 > MOST_TUPLES)
        ck_abort_msg("too many tuples for the reference");
    for (int i = 0, j = 2; i < 3; j = i++)
        c->tuples[c->tuple_count++] = tuple_of(c, q->corners[i] * MOST_POINTS + t->corners[i],
                                               q->corners[j] * MOST_POINTS + t->corners[j]);
}

static bool near_bin(int bin, int middle) {
    return abs(bin - middle) <= 1 || abs(bin - middle) == BINS - 1;
}

static void find_mode(comparison *c) {
    int best[4] = {0}; /* the window's count and weight, then the middle bin's */
    for (int middle = 0; middle < BINS; middle++) {
        int merit[4] = {0}, first_difference = 0;
        for (const tuple *t = c->tuples; t < c->tuples + c->tuple_count; t++) {
            merit[0] += near_bin(t->bin, middle);
            merit[1] += near_bin(t->bin, middle) * t->weight;
            merit[2] += t->bin == middle;
            merit[3] += (t->bin == middle) * t->weight;
        }
        while (first_difference < 3 && merit[first_difference] == best[first_difference])
            first_difference++;
        if (merit[first_difference] > best[first_difference]) {
            memcpy(best, merit, sizeof best);
            c->mode = middle;
        }
    }
}

static int place_of(comparison *c, int vertex) {
    int place = 0;
    while (place < c->vertex_count && c->vertices[place] != vertex)
        place++;
    if (place == c->vertex_count) {
        c->vertices[place] = c->trees[place] = vertex;
        c->weights[c->vertex_count++] = 0;
    }
    return place;
}

static void add_edge_unless_cycle(comparison *c, tuple edge) {
    int a = place_of(c, edge.ends[0]), b = place_of(c, edge.ends[1]);
    int kept = FPI_MIN(c->trees[a], c->trees[b]), lost = FPI_MAX(c->trees[a], c->trees[b]);
    c->weights[a] += kept == lost ? 0 : edge.weight;
    for (int v = 0; v < c->vertex_count; v++)
        if (c->trees[v] == lost)
            c->trees[v] = kept;
}

static int heaviest_first(const void *a, const void *b) {
    return ((const tuple *)b)->weight - ((const tuple *)a)->weight;
}

static int tree_size(const comparison *c, int tree, int64_t *weight) {
    int size = 0;
    *weight = 0;
    for (int v = 0; v < c->vertex_count; v++) {
        size += c->trees[v] == tree;
        *weight += c->trees[v] == tree ? c->weights[v] : 0;
    }
    return size;
}

static int largest_tree(const comparison *c, int except) {
    int best = -1;
    for (int v = 0; v < c->vertex_count; v++) {
        int tree = c->trees[v];
        if (tree != c->vertices[v] || tree == except)
            continue;
        int64_t weight, best_weight;
        int larger = tree_size(c, tree, &weight) - tree_size(c, best, &best_weight);
        if (larger ? larger > 0 : weight != best_weight ? weight > best_weight : tree < best)
            best = tree;
    }
    return best;
}

static bool merge_first_two(comparison *c) {
    int first = largest_tree(c, -1), second = largest_tree(c, first);
    int64_t least = INT64_MAX;
    tuple best = {0};
    for (int i = 0; i < c->vertex_count; i++)
        for (int j = 0; c->trees[i] == first && j < c->vertex_count; j++) {
            int a = c->vertices[i], b = c->vertices[j];
            if (c->trees[j] != second)
                continue;
            if (a / MOST_POINTS == b / MOST_POINTS || a % MOST_POINTS == b % MOST_POINTS)
                return false;
            int64_t gap =
                fpi_squared_distance(c->query[a / MOST_POINTS], c->query[b / MOST_POINTS]);
            tuple edge = tuple_of(c, a, b);
            edge.weight *= near_bin(edge.bin, c->mode);
            if (gap < least || (gap == least && edge.weight > best.weight)) {
                least = gap;
                best = edge;
            }
        }
    if (best.weight)
        add_edge_unless_cycle(c, best);
    return best.weight;
}

double reference_score(const fpi_triplet_model *model, const reference_print *query,
                       const reference_print *print, test_probe probe, int *merges) {
    static comparison c;
    c.model = model;
    c.query = query->points;
    c.print = print->points;
    c.tuple_count = c.vertex_count = 0;
    for (int q = 0; q < query->count; q++)
        for (int t = 0; t < print->count; t++)
            if (query->triplets[q].key == print->triplets[t].key)
                correlate(&c, &query->triplets[q], &print->triplets[t], probe);
    find_mode(&c);
    qsort(c.tuples, (size_t)c.tuple_count, sizeof *c.tuples, heaviest_first);
    for (int i = 0; i < c.tuple_count; i++)
        if (c.tuples[i].weight > 0 && near_bin(c.tuples[i].bin, c.mode))
            add_edge_unless_cycle(&c, c.tuples[i]);
    while (merge_first_two(&c))
        ++*merges;
    int64_t weight;
    tree_size(&c, largest_tree(&c, -1), &weight);
    return (double)(weight * c.vertex_count) /
           (65535.0 * FPI_MIN(query->triangle_count, print->triangle_count));
}
