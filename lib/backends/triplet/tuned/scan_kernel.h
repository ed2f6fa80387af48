#ifndef FPI_TRIPLET_TUNED_SCAN_KERNEL_H
#define FPI_TRIPLET_TUNED_SCAN_KERNEL_H

#include "backends/triplet/tuned/probes.h"
#include "backends/votes.h"

typedef struct fpi_triplet_scan_kernels {
    /* Casts the votes of the plan's voters from `first` to `end` - 1. */
    void (*vote)(const fpi_probe_plan *plan, const fpi_segment *segment, size_t first, size_t end,
                 fpi_ballot *ballot);
} fpi_triplet_scan_kernels;

FPI_DECLARE_KERNELS(fpi_triplet_scan);

#endif
