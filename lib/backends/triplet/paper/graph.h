/* From one print's matched triangles to its score: the mode, the graph, the forest, equation 1. */
#ifndef FPI_TRIPLET_PAPER_GRAPH_H
#define FPI_TRIPLET_PAPER_GRAPH_H

#include "backends/triplet/paper/blocks.h"
#include "backends/triplet/paper/triangle_kernels.h"
#include "core/sort.h"

/* The print's points may be damaged, and its corners may point past `last_point`. */
typedef struct fpi_matched_print {
    const uint64_t *matches;   /* postings whose tag is the number of the query's triplet */
    const uint32_t *tuples[3]; /* by match, for the side from that corner to the next */
    size_t count;
    const fpi_point *points;
    uint32_t last_point, triangle_count;
} fpi_matched_print;

/* A minutia of the query, paired with one of the print. */
typedef struct fpi_graph_vertex {
    uint16_t in_print, in_query;
    uint32_t tree;   /* leads to the tree's root */
    uint32_t next;   /* the vertices of a tree form a ring */
    uint32_t size;   /* of a root: its tree's vertices */
    uint64_t weight; /* of a root: its tree's edges together */
} fpi_graph_vertex;

/* Working memory, all zero but for the first three fields when new. */
typedef struct fpi_graph {
    const fpi_triplet_model *model;
    const fpi_triangle_kernels *kernels;
    const fpi_triplets *query;
    fpi_buffer memory;
    fpi_keyed *edges, *spare;
    fpi_graph_vertex *vertices; /* numbered from 1 */
    uint32_t vertex_count;
    uint32_t *slots, slot_bits; /* a hash table of vertex numbers */
    fpi_segment_ends virtual_ends[2];
} fpi_graph;

/* Makes room for a print with so many matches. */
fpi_status fpi_graph_reserve(const fpi_host *host, fpi_graph *graph, size_t matches,
                             fpi_error *error);
double fpi_graph_score(fpi_graph *graph, const fpi_matched_print *print);

#endif
