/* The backends that a context knows: its plug-ins and the built-in ones. */
#ifndef FPI_INDEX_REGISTRY_H
#define FPI_INDEX_REGISTRY_H

#include "core/options.h"

fpi_status fpi_backend_find(const fpi_context *context, const char *name, const char *profile,
                            const fpi_backend **backend, fpi_error *error);

/* The one that `options` name, or the default. */
fpi_status fpi_backend_choose(const fpi_context *context, const fpi_options *options,
                              const fpi_backend **backend, fpi_error *error);

#endif
