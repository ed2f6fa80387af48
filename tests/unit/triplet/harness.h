/* Drives the backend's table directly, with its sections in memory where tests can reach them. */
#ifndef TESTS_TRIPLET_HARNESS_H
#define TESTS_TRIPLET_HARNESS_H

#include "backends/triplet/paper/blocks.h"
#include "core/host.h"
#include "support.h"

enum { MOST_SEGMENTS = 8 };

typedef struct test_rig {
    fpi_context *context;
    const fpi_backend *backend; /* the triplet paper's, unless a test puts another here */
    fpi_hosting hosting;
    const fpi_host *host;
    fpi_triplet_model *model;
    fpi_buffer buffers[MOST_SEGMENTS][FPI_MAX_SECTIONS];
    fpi_section sections[MOST_SEGMENTS][FPI_MAX_SECTIONS];
    fpi_segment segments[MOST_SEGMENTS];
    fpi_gallery gallery;
    void *query;
} test_rig;

typedef struct test_probe {
    fpi_print_view print;
    uint32_t latent, rotation, wanted; /* 0 wanted stands for all */
} test_probe;

/* The rig takes over the context. */
void rig_start(test_rig *rig, fpi_context *context);
fpi_status rig_train(test_rig *rig, const fpi_setting *settings, uint32_t setting_count,
                     const fpi_print_view *sample, uint32_t count);
fpi_status rig_add_segment(test_rig *rig, const fpi_print_view *prints, uint32_t count);

/* Starts, trains on no sample and adds one segment, all of which must succeed. */
void rig_enrol(test_rig *rig, fpi_context *context, const fpi_print_view *prints, uint32_t count);

/* Fills in a score for every slot: 0 for those not returned. */
fpi_status rig_search(test_rig *rig, test_probe probe, double *scores);
void rig_stop(test_rig *rig);

/* These prints, and the arrays from test_memory(), last until the test ends. */
void *test_memory(size_t bytes);
fpi_print_view simulated_view(uint64_t finger, uint32_t take, simulated_kind kind);
fpi_print_view *simulated_views(uint32_t count, uint32_t take, simulated_kind kind);
fpi_print_view random_view(uint64_t seed, uint32_t count, int extent);
fpi_print_view lattice_view(int columns, int rows);
fpi_print_view moved_view(fpi_print_view print, int quarter_turns, int dx, int dy);

/* Gives `percent` of the pairs a count of one ridge per `period` pixels. */
void add_ridge_counts(fpi_print_view *print, int percent, int period);
void add_core(fpi_print_view *print, int x, int y, int degrees);

#endif
