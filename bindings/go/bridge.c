#include "bridge.h"

#include "_cgo_export.h"

static int32_t report(void *user, const char *stage, double fraction) {
    return fpindexReport((uintptr_t)user, (char *)stage, fraction);
}

static int32_t filter(void *user, size_t count, const uint64_t *ids, const uint64_t *subjects,
                      const uint64_t *tags, uint8_t *keep) {
    return fpindexFilter((uintptr_t)user, count, (uint64_t *)ids, (uint64_t *)subjects,
                         (uint64_t *)tags, keep);
}

static int32_t rescore(void *user, const fpi_prints *probes, size_t probe,
                       const fpi_prints *candidates, double *scores) {
    return fpindexRescore((uintptr_t)user, (fpi_prints *)probes, probe, (fpi_prints *)candidates,
                          scores);
}

void fpindex_hook_progress(fpi_options *options, uintptr_t control) {
    fpi_options_set_progress(options, report, (void *)control);
}

void fpindex_hook_predicate(fpi_options *options, uintptr_t control) {
    fpi_options_set_predicate(options, filter, (void *)control);
}

void fpindex_hook_rescorer(fpi_options *options, uintptr_t control) {
    fpi_options_set_rescorer(options, rescore, (void *)control);
}
