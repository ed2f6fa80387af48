#include "core/tasks.h"

#include "core/buffer.h"
#include "core/control.h"

enum { NANOSECONDS_BETWEEN_REPORTS = 20000000 };

typedef struct loop {
    const fpi_host *host;
    size_t count;
    fpi_step_fn step;
    void *argument;
    fpi_span span;
    uint64_t next_report;
    fpi_failure failure;
} loop;

/* Worker 0 is the calling thread, which alone may report. */
static fpi_status go_on(loop *job, size_t item, uint32_t worker, fpi_error *error) {
    double width = job->span.to - job->span.from;
    if (worker != 0 || width <= 0 || fpi_nanoseconds() < job->next_report)
        return job->host->check_stop(job->host, error);
    job->next_report = fpi_nanoseconds() + NANOSECONDS_BETWEEN_REPORTS;
    return job->host->progress(job->host,
                               job->span.from + width * (double)item / (double)job->count, error);
}

static void take_step(void *argument, size_t item, uint32_t worker) {
    loop *job = argument;
    fpi_error error;
    if (!job->failure.failed && (go_on(job, item, worker, &error) != FPI_OK ||
                                 job->step(job->argument, item, worker, &error) != FPI_OK))
        fpi_failure_record(&job->failure, &error);
}

fpi_status fpi_run_steps(const fpi_host *host, size_t count, fpi_step_fn step, void *argument,
                         fpi_span span, fpi_error *error) {
    loop job = {.host = host, .count = count, .step = step, .argument = argument, .span = span};
    host->parallel_for(host, count, take_step, &job);
    return fpi_failure_report(&job.failure, error);
}
