#include "backends/triplet/paper/delaunay.h"

#include "core/buffer.h"
#include "print/geometry.h"

/*
 * A triangle has positive area and is named by its first edge, a multiple of four. Its edge i
 * leaves its corner i. Each edge of the hull has a ghost for a twin, so flips keep the hull linked.
 */
enum { EDGE_STRIDE = 4, EDGES_PER_POINT = 2 * EDGE_STRIDE };

typedef struct mesh {
    const fpi_point *points;
    uint16_t *corners, *twins; /* by edge */
    uint16_t *chains[2];       /* the two sides of the hull, from the first point to the last */
    uint16_t *suspects;        /* triangles whose first edge may need a flip */
    uint32_t edge_count, first_ghost;
} mesh;

typedef struct workspace {
    fpi_keyed *triangles, *spare;
    fpi_point *ring;
    uint16_t *neighbours, *neighbour_starts, *neighbour_ends;
    mesh mesh;
} workspace;

enum {
    NEIGHBOURS_PER_POINT = 6,
    WORDS_PER_POINT = NEIGHBOURS_PER_POINT + 2 + 2 * EDGES_PER_POINT + 2 + 2 + 2
};

size_t fpi_delaunay_memory(size_t count) {
    return count * (sizeof(fpi_keyed) * 2 * FPI_TRIANGLES_PER_POINT + sizeof(fpi_point) +
                    sizeof(uint16_t) * WORDS_PER_POINT);
}

static workspace lay_out(void *memory, size_t count) {
    workspace space = {.triangles = memory};
    space.spare = space.triangles + FPI_TRIANGLES_PER_POINT * count;
    space.ring = (fpi_point *)(space.spare + FPI_TRIANGLES_PER_POINT * count);
    space.neighbours = (uint16_t *)(space.ring + count);
    space.neighbour_starts = space.neighbours + NEIGHBOURS_PER_POINT * count;
    space.neighbour_ends = space.neighbour_starts + count;
    space.mesh.corners = space.neighbour_ends + count;
    space.mesh.twins = space.mesh.corners + EDGES_PER_POINT * count;
    space.mesh.chains[0] = space.mesh.twins + (EDGES_PER_POINT + 2) * count;
    space.mesh.chains[1] = space.mesh.chains[0] + count;
    space.mesh.suspects = space.mesh.chains[1] + count;
    return space;
}

/* Within FPI_MAX_COORDINATE, each of the three terms is below 2^61. */
static bool inside_circle(fpi_point a, fpi_point b, fpi_point c, fpi_point p) {
    return fpi_squared_distance(a, p) * fpi_twice_area(p, b, c) +
               fpi_squared_distance(b, p) * fpi_twice_area(p, c, a) +
               fpi_squared_distance(c, p) * fpi_twice_area(p, a, b) >
           0;
}

static void pair_edges(const mesh *m, uint32_t edge, uint32_t twin) {
    m->twins[edge] = (uint16_t)twin;
    m->twins[twin] = (uint16_t)edge;
}

static uint32_t next_edge(uint32_t edge) {
    return edge % EDGE_STRIDE == 2 ? edge - 2 : edge + 1;
}

/* The ghost of the hull's edge that reaches `point` along one chain. */
static uint32_t ghost(const mesh *m, uint32_t point, uint32_t chain) {
    return m->first_ghost + 2 * point + chain;
}

static void set_corners(const mesh *m, uint32_t triangle, uint16_t a, uint16_t b, uint16_t c) {
    m->corners[triangle] = a;
    m->corners[triangle + 1] = b;
    m->corners[triangle + 2] = c;
}

/* Lawson's flips. Every triangle round the newest point has it as its last corner. */
static void restore_delaunay(const mesh *m, uint32_t newest) {
    uint32_t count = 0;
    m->suspects[count++] = (uint16_t)newest;
    while (count) {
        uint32_t near = m->suspects[--count], shared = m->twins[near];
        if (shared >= m->first_ghost)
            continue;
        uint32_t a_to_d = next_edge(shared), d_to_b = next_edge(a_to_d);
        uint16_t a = m->corners[near], b = m->corners[near + 1], p = m->corners[near + 2];
        uint16_t d = m->corners[d_to_b];
        if (!inside_circle(m->points[b], m->points[a], m->points[d], m->points[p]))
            continue;
        uint32_t far = shared - shared % EDGE_STRIDE, beyond_a = m->twins[a_to_d];
        pair_edges(m, far, m->twins[d_to_b]);
        pair_edges(m, far + 1, m->twins[near + 1]);
        pair_edges(m, far + 2, near + 1);
        pair_edges(m, near, beyond_a);
        set_corners(m, near, a, d, p);
        set_corners(m, far, d, b, p);
        m->suspects[count++] = (uint16_t)near;
        m->suspects[count++] = (uint16_t)far;
    }
}

/* Joins point `p` to the edges of one chain that it sees. Returns the chain's new length. */
static uint32_t extend_chain(mesh *m, uint32_t chain, uint32_t length, uint16_t p) {
    uint16_t *hull = m->chains[chain];
    for (; length >= 2; length--) {
        uint16_t a = hull[length - 1 - chain], b = hull[length - 2 + chain];
        if (fpi_twice_area(m->points[a], m->points[b], m->points[p]) <= 0)
            break;
        uint32_t triangle = m->edge_count, outer = ghost(m, p, chain);
        m->edge_count += EDGE_STRIDE;
        set_corners(m, triangle, a, b, p);
        pair_edges(m, triangle, m->twins[ghost(m, hull[length - 1], chain)]);
        pair_edges(m, triangle + 2 - chain, m->twins[outer]);
        pair_edges(m, triangle + 1 + chain, outer);
        restore_delaunay(m, triangle);
    }
    hull[length] = p;
    return length + 1;
}

/* Sweeps from left to right, so that each new point lies outside the hull so far. */
static void triangulate(mesh *m, const fpi_point *points, uint32_t count) {
    uint32_t lengths[2] = {0};
    m->points = points;
    m->edge_count = 0;
    m->first_ghost = EDGES_PER_POINT * count;
    for (uint32_t p = 0; p < count; p++) {
        pair_edges(m, ghost(m, p, 0), ghost(m, p, 1));
        for (uint32_t chain = 0; chain < 2; chain++)
            lengths[chain] = extend_chain(m, chain, lengths[chain], (uint16_t)p);
    }
}

/* `numbers` names the mesh's points within the print, in rising order; NULL if it has them all. */
static fpi_keyed *list_triangles(const mesh *m, const uint16_t *numbers, fpi_keyed *out) {
    for (uint32_t edge = 0; edge < m->edge_count; edge += EDGE_STRIDE) {
        uint64_t a = m->corners[edge], b = m->corners[edge + 1], last = m->corners[edge + 2];
        uint64_t first = FPI_MIN(a, b), middle = FPI_MAX(a, b);
        *out++ = (fpi_keyed){.key = numbers ? (uint64_t)numbers[first] << 32 |
                                                  (uint64_t)numbers[middle] << 16 | numbers[last]
                                            : first << 32 | middle << 16 | last};
    }
    return out;
}

static void add_neighbour(const workspace *space, uint16_t point, uint16_t neighbour) {
    uint32_t place = space->neighbour_ends[point]++;
    for (; place > space->neighbour_starts[point] && space->neighbours[place - 1] > neighbour;
         place--)
        space->neighbours[place] = space->neighbours[place - 1];
    space->neighbours[place] = neighbour;
}

/* Lists each point's neighbours in rising order. An edge of the hull stands for its ghost too. */
static void find_neighbours(const workspace *space, uint32_t count) {
    const mesh *m = &space->mesh;
    uint16_t *ends = memset(space->neighbour_ends, 0, count * sizeof *ends);
    for (uint32_t edge = 0; edge < m->edge_count; edge += edge % EDGE_STRIDE == 2 ? 2 : 1) {
        ends[m->corners[edge]]++;
        ends[m->corners[next_edge(edge)]] += m->twins[edge] >= m->first_ghost;
    }
    for (uint32_t point = 0, total = 0; point < count; point++) {
        space->neighbour_starts[point] = (uint16_t)total;
        total += ends[point];
        ends[point] = space->neighbour_starts[point];
    }
    for (uint32_t edge = 0; edge < m->edge_count; edge += edge % EDGE_STRIDE == 2 ? 2 : 1) {
        add_neighbour(space, m->corners[edge], m->corners[next_edge(edge)]);
        if (m->twins[edge] >= m->first_ghost)
            add_neighbour(space, m->corners[next_edge(edge)], m->corners[edge]);
    }
}

const fpi_keyed *fpi_delaunay_expanded(const fpi_point *points, uint32_t count, void *memory,
                                       size_t *triangle_count) {
    workspace space = lay_out(memory, count);
    triangulate(&space.mesh, points, count);
    fpi_keyed *end = list_triangles(&space.mesh, NULL, space.triangles);
    find_neighbours(&space, count);
    for (uint32_t point = 0; point < count; point++) {
        const uint16_t *neighbours = space.neighbours + space.neighbour_starts[point];
        uint32_t degree = space.neighbour_ends[point] - space.neighbour_starts[point];
        for (uint32_t i = 0; i < degree; i++)
            space.ring[i] = points[neighbours[i]];
        triangulate(&space.mesh, space.ring, degree);
        end = list_triangles(&space.mesh, neighbours, end);
    }
    size_t listed = (size_t)(end - space.triangles), kept = 0;
    fpi_sort(space.triangles, space.spare, listed);
    uint64_t previous = 0;
    for (size_t i = 0; i < listed; i++) {
        uint64_t key = space.triangles[i].key;
        space.triangles[kept].key = key;
        kept += key != previous;
        previous = key;
    }
    *triangle_count = kept;
    return space.triangles;
}
