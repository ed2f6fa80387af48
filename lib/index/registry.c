#include "index/registry.h"

#include "backends/builtin.h"
#include "core/context.h"
#include "core/error.h"

#include <stdio.h>
#include <string.h>

/* NULL after the last. */
static const fpi_backend *backend_at(const fpi_context *context, uint32_t place) {
    return place < context->plugin_count ? context->plugins[place]
                                         : fpi_builtin_backends[place - context->plugin_count];
}

fpi_status fpi_backend_find(const fpi_context *context, const char *name, const char *profile,
                            const fpi_backend **backend, fpi_error *error) {
    char known[640] = "";
    for (uint32_t i = 0; (*backend = backend_at(context, i)) != NULL; i++) {
        if (strcmp((*backend)->name, name) == 0 && strcmp((*backend)->profile, profile) == 0)
            return FPI_OK;
        size_t used = strlen(known);
        (void)snprintf(known + used, sizeof known - used, "%s%s (%s)", i ? ", " : "",
                       (*backend)->name, (*backend)->profile);
    }
    return fpi_fail(error, FPI_ERROR_BACKEND,
                    "there is no backend \"%s\" with profile \"%s\"; the known ones are %s", name,
                    profile, known);
}

fpi_status fpi_backend_choose(const fpi_context *context, const fpi_options *options,
                              const fpi_backend **backend, fpi_error *error) {
    return fpi_backend_find(context, options->backend[0] ? options->backend : "triplet-hash",
                            options->profile[0] ? options->profile : "default", backend, error);
}

static bool is_name(const char *text) {
    return text && text[0] && strlen(text) < FPI_NAME_SIZE;
}

static fpi_status check_table(const fpi_backend *backend, fpi_error *error) {
    if (backend->size < sizeof *backend)
        return fpi_fail(error, FPI_ERROR_ARGUMENT,
                        "a backend's table has %u bytes, and needs at least %zu", backend->size,
                        sizeof *backend);
    if (!is_name(backend->name) || !is_name(backend->profile))
        return fpi_fail(error, FPI_ERROR_ARGUMENT,
                        "a backend's name and profile must be 1 to %d bytes long",
                        FPI_NAME_SIZE - 1);
    if (!(backend->build_cost && backend->train && backend->load && backend->unload &&
          backend->build && backend->validate && backend->prepare && backend->search &&
          backend->release_query && backend->max_segment_prints))
        return fpi_fail(error, FPI_ERROR_ARGUMENT,
                        "backend \"%s\" must set max_segment_prints and every function but "
                        "describe",
                        backend->name);
    return FPI_OK;
}

fpi_status fpi_context_register(fpi_context *context, const fpi_backend *backend,
                                fpi_error *error) {
    FPI_REQUIRE(context, error);
    FPI_REQUIRE(backend, error);
    FPI_TRY(check_table(backend, error));
    const fpi_backend *known;
    if (fpi_backend_find(context, backend->name, backend->profile, &known, NULL) == FPI_OK)
        return known == backend ? FPI_OK
                                : fpi_fail(error, FPI_ERROR_BACKEND,
                                           "another backend is already called \"%s\" with "
                                           "profile \"%s\"",
                                           backend->name, backend->profile);
    if (context->plugin_count == FPI_MAX_PLUGINS)
        return fpi_fail(error, FPI_ERROR_LIMIT, "more than %d plug-ins", FPI_MAX_PLUGINS);
    context->plugins[context->plugin_count++] = backend;
    return FPI_OK;
}
