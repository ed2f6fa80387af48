#include "commands.h"
#include "gallery.h"
#include "inputs.h"
#include "mates.h"
#include "target.h"

#include <inttypes.h>
#include <stdlib.h>

static bool calibrate(struct job *job, const fpi_prints *probes, const struct mates *mates) {
    fpi_calibration *calibration;
    bool done = fpi_calibrate(job->index, probes, (const uint64_t *)mates->pairs, mates->count,
                              job->options, &calibration, &job->error) == FPI_OK &&
                fpi_calibration_save(calibration, job->output, job->options, &job->error) == FPI_OK;
    if (done) {
        uint64_t latent = fpi_calibration_get(calibration, FPI_CALIBRATION_LATENT_PAIRS);
        uint64_t full = fpi_calibration_get(calibration, FPI_CALIBRATION_FULL_PAIRS);
        announce(job, job->output,
                 "calibrated on pairs of strangers (with a latent: %" PRIu64
                 ", of full prints: %" PRIu64 ")%s",
                 latent, full,
                 !latent ? "; latents keep the built-in rates"
                 : !full ? "; full prints keep the built-in rates"
                         : "");
    }
    fpi_calibration_release(calibration);
    return done;
}

bool run_calibrate(struct job *job) {
    if (job->mates_path && !has_inputs(job))
        return misuse(job, "--mates needs a QUERY");
    fpi_prints *probes = NULL;
    struct mates mates = {0};
    bool done =
        check_target(job, job->output, FILE_CALIBRATION) && open_gallery(job) &&
        (!has_inputs(job) || gather_inputs(job, job->inputs, &probes)) &&
        (!job->mates_path ||
         (read_mates(job, &mates) && check_queries_exist(job, &mates, fpi_prints_count(probes)))) &&
        calibrate(job, probes, &mates);
    free(mates.pairs);
    free(mates.subjects);
    fpi_prints_release(probes);
    return done;
}
