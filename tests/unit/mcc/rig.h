/* Builds an index through the API, then drives its backend directly. */
#ifndef TESTS_MCC_RIG_H
#define TESTS_MCC_RIG_H

#include "backends/mcc/model.h"
#include "core/buffer.h"
#include "core/host.h"
#include "handles.h"
#include "index/snapshot.h"
#include "print/geometry.h"
#include "print/prints.h"

enum { MOST_PRINTS = 64 };

/* Zeros stand for the defaults. */
typedef struct recipe {
    const char *profile, *simd;
    const char *settings[3][2];
    const fpi_prints *sample;
    uint32_t threads, segment_prints;
} recipe;

typedef struct rig {
    fpi_context *context;
    fpi_hosting hosting;
    const fpi_host *host;
    fpi_snapshot *snapshot;
    const fpi_backend *backend;
    const fpi_mcc_model *model;
    fpi_gallery gallery;
    void *query;
    fpi_probe probe; /* tests may change its options */
    uint32_t wanted;
} rig;

/* Writes the index at `path`. */
fpi_status build_index(fpi_context *context, recipe how, const fpi_prints *prints,
                       const char *path);

void rig_start(rig *self, recipe how, const fpi_prints *prints);
void rig_stop(rig *self);

/* Gives the hit of each slot; its score is -1 if the print was not returned. */
fpi_status rig_search(rig *self, fpi_print_view print, fpi_hit hits[MOST_PRINTS]);

fpi_prints *simulated(size_t count, uint32_t take, simulated_kind kind);
void append_random(fpi_prints *prints, uint64_t seed, size_t count, float extent);

/* Turned counter-clockwise about the origin and shifted. Valid until the next call. */
fpi_print_view moved(fpi_print_view print, int quarter_turns, int dx, int dy);

#endif
