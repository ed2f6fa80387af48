#include "search/session.h"

#include "core/error.h"
#include "search/finder.h"

/* With fewer probes than this for each thread, all threads work on one probe at a time. */
enum { PROBES_PER_THREAD = 4 };

fpi_status fpi_session_start(fpi_session *session, fpi_index *index, const fpi_options *options,
                             const char *stage, fpi_error *error) {
    *session = (fpi_session){.context = fpi_index_context(index),
                             .options = fpi_options_or_defaults(options)};
    fpi_hosting_init(&session->hosting, session->context, NULL, stage);
    session->hosting.control = fpi_control_start(&session->options);
    const fpi_host *host = &session->hosting.host;
    FPI_TRY(host->check_stop(host, error));
    FPI_TRY(fpi_snapshot_acquire(index, &session->snapshot, error));
    return fpi_selection_make(host, &session->selection, session->snapshot, &session->options,
                              error);
}

void fpi_session_end(fpi_session *session) {
    fpi_buffer_release(&session->hosting.host, &session->selection.memory);
    fpi_snapshot_release(session->snapshot);
}

double fpi_session_strangers(const fpi_session *session) {
    return (double)FPI_MAX(session->options.numbers[FPI_OPTION_GALLERY_SIZE],
                           session->selection.count);
}

typedef struct sharing {
    fpi_session *session;
    fpi_probe_fn each;
    void *argument;
    uint32_t workers_per_probe;
    fpi_finder **finders; /* one for each worker, made on first use */
} sharing;

static fpi_status take_probe(void *argument, size_t number, uint32_t worker, fpi_error *error) {
    const sharing *job = argument;
    fpi_finder **finder = &job->finders[worker];
    if (!*finder) {
        FPI_TRY(fpi_finder_create(job->session->context, job->workers_per_probe, finder, error));
        fpi_control quiet = job->session->hosting.control;
        quiet.progress = NULL;
        fpi_finder_set_control(*finder, quiet);
    }
    return job->each(job->argument, number, *finder, error);
}

fpi_status fpi_session_for_each(fpi_session *session, size_t count, fpi_probe_fn each,
                                void *argument, fpi_span span, fpi_error *error) {
    fpi_host *host = &session->hosting.host;
    uint32_t threads = host->workers;
    /* A rescorer is promised the calling thread. */
    bool shared_out = count >= (size_t)PROBES_PER_THREAD * threads && !session->options.rescorer;
    sharing job = {session, each, argument, shared_out ? 1 : threads,
                   fpi_host_zeroed(host, threads * sizeof(fpi_finder *), error)};
    if (!job.finders)
        return FPI_ERROR_MEMORY;
    host->workers = shared_out ? threads : 1;
    fpi_status status = fpi_run_steps(host, count, take_probe, &job, span, error);
    host->workers = threads;
    for (uint32_t worker = 0; worker < threads; worker++)
        fpi_finder_release(job.finders[worker]);
    host->release(host, job.finders);
    return status == FPI_OK ? host->progress(host, span.to, error) : status;
}
