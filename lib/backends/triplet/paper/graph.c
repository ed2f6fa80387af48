#include "backends/triplet/paper/graph.h"

#include "core/error.h"
#include "print/geometry.h"

enum { BIN_MASK = FPI_TURN_BINS - 1, FEWEST_SLOTS_PER_EDGE = 16 };

fpi_status fpi_graph_reserve(const fpi_host *host, fpi_graph *graph, size_t matches,
                             fpi_error *error) {
    size_t most = 3 * matches + 2; /* edges, and vertices too */
    size_t each = 2 * sizeof(fpi_keyed) + sizeof(fpi_graph_vertex) +
                  sizeof(uint32_t) * 2 * FEWEST_SLOTS_PER_EDGE;
    FPI_TRY(fpi_buffer_reserve(host, &graph->memory, most * each, error));
    graph->edges = graph->memory.data;
    graph->spare = graph->edges + most;
    graph->vertices = (fpi_graph_vertex *)(graph->spare + most);
    graph->slots = (uint32_t *)(graph->vertices + most);
    return FPI_OK;
}

static uint32_t weight_of(uint32_t tuple) {
    return tuple >> FPI_TURN_BITS;
}

/* The tuple's weight if it lies in the mode's bin or beside it, or else 0. */
static uint32_t weight_within(uint32_t tuple, uint32_t mode) {
    return weight_of(tuple) & -(uint32_t)(((tuple - mode + 1) & BIN_MASK) <= 2);
}

/*
 * The middle of the three neighbouring bins that hold most tuples. Ties go to the heavier three,
 * then to the fuller and heavier middle, and then to the first.
 */
static uint32_t find_mode(const fpi_matched_print *print) {
    enum { COUNT_SHIFT = 40 };
    uint64_t bins[FPI_TURN_BINS] = {0}, best = 0;
    uint32_t filled = 0, mode = 0;
    for (size_t i = 0; i < print->count; i++)
        for (int side = 0; side < 3; side++) {
            uint32_t tuple = print->tuples[side][i];
            bins[tuple & BIN_MASK] += 1ULL << COUNT_SHIFT | weight_of(tuple);
            filled |= 1U << (tuple & BIN_MASK);
        }
    /* An empty middle can win only between two filled bins. */
    uint32_t middles = filled | ((filled << 1 | filled >> 31) & (filled >> 1 | filled << 31));
    for (; middles; middles &= middles - 1) {
        uint32_t bin = (uint32_t)__builtin_ctz(middles);
        uint64_t window = bins[(bin - 1) & BIN_MASK] + bins[bin] + bins[(bin + 1) & BIN_MASK];
        bool better = (window > best) | ((window == best) & (bins[bin] > bins[mode]));
        mode = better ? bin : mode;
        best = FPI_MAX(best, window);
    }
    return mode;
}

/* Lists the tuples that weigh something and agree with the mode, as a match and a side. */
static size_t select_edges(const fpi_matched_print *print, uint32_t mode, fpi_keyed *edges) {
    size_t count = 0;
    for (size_t i = 0; i < print->count; i++)
        for (size_t side = 0; side < 3; side++) {
            uint32_t weight = weight_within(print->tuples[side][i], mode);
            edges[count] = (fpi_keyed){weight, 4 * i + side};
            count += weight != 0;
        }
    return count;
}

static uint32_t pair_of(const fpi_graph_vertex *vertex) {
    return (uint32_t)vertex->in_query << 16 | vertex->in_print;
}

/* Whether a vertex is new is a coin toss, so no branch depends on it. */
static uint32_t vertex_at(fpi_graph *graph, uint64_t match, int corner) {
    uint16_t in_query = graph->query->triplets[match >> FPI_TAG_SHIFT].corners[corner];
    uint16_t in_print = (uint16_t)fpi_posting_corner(match, corner);
    uint32_t fresh = graph->vertex_count + 1, pair = (uint32_t)in_query << 16 | in_print;
    graph->vertices[fresh] = (fpi_graph_vertex){in_print, in_query, fresh, fresh, 1, 0};
    for (uint32_t slot = pair * 0x9e3779b1U >> (32 - graph->slot_bits);;
         slot = (slot + 1) & ((1U << graph->slot_bits) - 1)) {
        uint32_t is_new = graph->slots[slot] == 0, v = graph->slots[slot] | (fresh & -is_new);
        if (pair_of(&graph->vertices[v]) == pair) {
            graph->vertex_count += is_new;
            return graph->slots[slot] = v;
        }
    }
}

/* Trees are shallow, so two steps that are always taken mostly spare a mispredicted branch. */
static uint32_t root_of(fpi_graph_vertex *vertices, uint32_t v) {
    uint32_t root = vertices[vertices[v].tree].tree;
    while (vertices[root].tree != root)
        root = vertices[root].tree = vertices[vertices[root].tree].tree;
    return vertices[v].tree = root;
}

/* Root `a` stays a root. */
static void join(fpi_graph_vertex *vertices, uint32_t a, uint32_t b, uint64_t weight) {
    uint32_t after_a = vertices[a].next;
    vertices[a].next = vertices[b].next;
    vertices[b].next = after_a;
    vertices[b].tree = a;
    vertices[a].size += vertices[b].size;
    vertices[a].weight += vertices[b].weight + weight;
}

/* Kruskal's algorithm. A repeated edge closes a cycle, so it counts once. */
static void grow_forest(fpi_graph *graph, const fpi_matched_print *print, size_t edge_count) {
    fpi_sort(graph->edges, graph->spare, edge_count);
    graph->vertex_count = 0;
    graph->slot_bits = 64 - (uint32_t)__builtin_clzll(FEWEST_SLOTS_PER_EDGE * edge_count);
    memset(graph->slots, 0, sizeof *graph->slots << graph->slot_bits);
    for (const fpi_keyed *edge = graph->edges + edge_count; edge-- > graph->edges;) {
        uint64_t match = print->matches[edge->value / 4];
        int side = (int)(edge->value % 4);
        uint32_t a = root_of(graph->vertices, vertex_at(graph, match, side));
        uint32_t b = root_of(graph->vertices, vertex_at(graph, match, side == 2 ? 0 : side + 1));
        uint32_t larger = graph->vertices[a].size >= graph->vertices[b].size ? a : b;
        if (a != b)
            join(graph->vertices, larger, a ^ b ^ larger, edge->key);
    }
}

/* The largest tree but `first`, then the heaviest, then that of the least pair. */
static uint32_t next_tree(const fpi_graph *graph, uint32_t first) {
    uint32_t best = 0;
    unsigned __int128 best_rank = 0;
    for (uint32_t v = 1; v <= graph->vertex_count; v++) {
        uint32_t root = root_of(graph->vertices, v);
        uint64_t merit = (uint64_t)graph->vertices[root].size << 40 | graph->vertices[root].weight;
        unsigned __int128 rank =
            (unsigned __int128)(root == first ? 0 : merit) << 64 | ~pair_of(&graph->vertices[v]);
        best = rank > best_rank ? root : best;
        best_rank = FPI_MAX(rank, best_rank);
    }
    return best;
}

static uint32_t tuple_between(fpi_graph *graph, const fpi_matched_print *print,
                              const fpi_graph_vertex *const ends[2]) {
    for (int i = 0; i < 2; i++)
        fpi_segment_ends_set(&graph->virtual_ends[i], 0, &graph->query->points[ends[i]->in_query],
                             &print->points[FPI_MIN(ends[i]->in_print, print->last_point)]);
    uint32_t tuples[FPI_TRIANGLE_LANES];
    graph->kernels->compare(graph->model, &graph->virtual_ends[0], &graph->virtual_ends[1], 1,
                            tuples);
    return tuples[0];
}

/*
 * The weight of the edge between the two trees' nearest minutiae in the query, or of the heaviest
 * if several are as near. 0 if the trees pair one minutia differently.
 */
static uint32_t virtual_edge(fpi_graph *graph, const fpi_matched_print *print, uint32_t mode,
                             const uint32_t roots[2]) {
    const fpi_graph_vertex *vertices = graph->vertices, *a = &vertices[roots[0]];
    const fpi_graph_vertex *b = &vertices[roots[1]], *nearest[2] = {a, b};
    const fpi_point *points = graph->query->points;
    int64_t least = INT64_MAX;
    uint32_t tied_weight = 0;
    for (uint32_t i = vertices[roots[0]].size; i--; a = &vertices[a->next])
        for (uint32_t j = vertices[roots[1]].size; j--; b = &vertices[b->next]) {
            if (a->in_query == b->in_query || a->in_print == b->in_print)
                return 0;
            int64_t distance = fpi_squared_distance(points[a->in_query], points[b->in_query]);
            if (distance > least)
                continue;
            uint32_t weight =
                distance == least ? weight_within(tuple_between(graph, print, nearest), mode) : 0;
            tied_weight = distance == least ? FPI_MAX(tied_weight, weight) : 0;
            least = distance;
            nearest[0] = a;
            nearest[1] = b;
        }
    uint32_t weight = weight_within(tuple_between(graph, print, nearest), mode);
    return FPI_MAX(weight, tied_weight);
}

/* Joins the second tree to the first for as long as it fits. Returns the first's weight. */
static uint64_t merge_trees(fpi_graph *graph, const fpi_matched_print *print, uint32_t mode) {
    uint32_t roots[2] = {next_tree(graph, 0), 0};
    while (graph->vertices[roots[0]].size < graph->vertex_count) {
        roots[1] = next_tree(graph, roots[0]);
        uint32_t weight = virtual_edge(graph, print, mode, roots);
        if (!weight)
            break;
        join(graph->vertices, roots[0], roots[1], weight);
    }
    return graph->vertices[roots[0]].weight;
}

static double equation_1(const fpi_graph *graph, const fpi_matched_print *print, uint64_t weight,
                         uint64_t vertex_count) {
    uint32_t smaller_set = FPI_MIN(graph->query->triangle_count, print->triangle_count);
    return (double)(weight * vertex_count) / ((double)FPI_FULL_WEIGHT * FPI_MAX(smaller_set, 1));
}

/* Most prints that share a key with a latent end here: up to three sides of a single triangle. */
static double score_one_triangle(const fpi_graph *graph, const fpi_matched_print *print,
                                 size_t edge_count) {
    uint64_t total = 0, lightest = UINT64_MAX;
    for (size_t i = 0; i < edge_count; i++) {
        total += graph->edges[i].key;
        lightest = FPI_MIN(lightest, graph->edges[i].key);
    }
    return equation_1(graph, print, edge_count == 3 ? total - lightest : total,
                      FPI_MIN(edge_count + 1, 3));
}

double fpi_graph_score(fpi_graph *graph, const fpi_matched_print *print) {
    uint32_t mode = find_mode(print);
    size_t edge_count = select_edges(print, mode, graph->edges);
    if (edge_count == 0)
        return 0;
    if (graph->edges[0].value / 4 == graph->edges[edge_count - 1].value / 4)
        return score_one_triangle(graph, print, edge_count);
    grow_forest(graph, print, edge_count);
    uint64_t weight = merge_trees(graph, print, mode);
    return equation_1(graph, print, weight, graph->vertex_count);
}
