/* One call on an index: its commit, its filtered prints, and the threads that share its probes. */
#ifndef FPI_SEARCH_SESSION_H
#define FPI_SEARCH_SESSION_H

#include "core/host.h"
#include "core/options.h"
#include "core/tasks.h"
#include "search/selection.h"

/* It must not move. */
typedef struct fpi_session {
    fpi_context *context;
    fpi_options options;
    fpi_hosting hosting;
    fpi_snapshot *snapshot;
    fpi_selection selection;
} fpi_session;

/* Whether or not this succeeds, the session must be ended. */
fpi_status fpi_session_start(fpi_session *session, fpi_index *index, const fpi_options *options,
                             const char *stage, fpi_error *error);
void fpi_session_end(fpi_session *session);

/* How many prints a false alarm could come from. */
double fpi_session_strangers(const fpi_session *session);

typedef struct fpi_finder fpi_finder;

typedef fpi_status (*fpi_probe_fn)(void *argument, size_t number, fpi_finder *finder,
                                   fpi_error *error);

/* Calls `each` for every number below `count`, in no fixed order, and lends it a finder. */
fpi_status fpi_session_for_each(fpi_session *session, size_t count, fpi_probe_fn each,
                                void *argument, fpi_span span, fpi_error *error);

#endif
