/* Plug-ins, sound and not, whose backends only say who they are when asked to train. */
#include <fpindex_backend.h>
#include <string.h>

#ifdef FOREIGN
#define fpi_plugin_backends some_other_function
const fpi_backend *const *some_other_function(void);
#endif

static fpi_status train(const fpi_host *host, const fpi_setting *settings, uint32_t setting_count,
                        const fpi_print_source *sample, fpi_sink *sink, fpi_error *error) {
    (void)host, (void)settings, (void)setting_count, (void)sample, (void)sink;
    *error = (fpi_error){FPI_ERROR_LIMIT, 0, "the stand-in ran"};
    return FPI_ERROR_LIMIT;
}

static fpi_backend called(const char *name) {
    fpi_backend backend;
    memset(&backend, 1, sizeof backend); /* no function is missing, and no other is called */
    backend.size = sizeof backend;
    backend.name = name;
    backend.profile = "default";
    backend.train = train;
    return backend;
}

const fpi_backend *const *fpi_plugin_backends(void) {
    static fpi_backend first, second;
    static const fpi_backend *list[] = {&first, &second, NULL};
    first = called("first");
    second = called("second");
#ifdef CLASHING
    second.name = "triplet-hash";
#endif
#ifdef EMPTY
    list[0] = NULL;
#endif
    return list;
}
