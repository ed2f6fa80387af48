/* The library's side of fpi_host. */
#ifndef FPI_CORE_HOST_H
#define FPI_CORE_HOST_H

#include "core/context.h"
#include "core/control.h"

typedef struct fpi_hosting {
    fpi_host host; /* first, so that the callbacks find the rest */
    const fpi_context *context;
    size_t budget;
    atomic_size_t used;
    fpi_control control; /* a handle that serves several calls starts it anew for each */
    const char *stage;
} fpi_hosting;

/*
 * The budget and the control come from `options`; with NULL there is neither. Blocks go back
 * to the host that gave them, so it must not move or end before they do.
 */
void fpi_hosting_init(fpi_hosting *hosting, const fpi_context *context, const fpi_options *options,
                      const char *stage);

#endif
