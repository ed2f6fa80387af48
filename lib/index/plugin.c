/* Backends from shared libraries. */
#include "core/context.h"
#include "core/error.h"
#include "index/sections.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The loader searches for a bare name, and knows a relative one again in another folder. */
static fpi_status resolve(const char *path, char absolute[PATH_MAX], fpi_error *error) {
    struct stat file;
    if (!realpath(path, absolute) || stat(absolute, &file) != 0)
        return fpi_fail_system(error, errno, "cannot open the plug-in");
    if (!S_ISREG(file.st_mode))
        return fpi_fail(error, FPI_ERROR_FORMAT, "a plug-in must be a file");
    static const char *const EXPANDED[] = {"${", "$ORIGIN", "$LIB", "$PLATFORM"};
    for (size_t i = 0; i < FPI_LENGTH(EXPANDED); i++)
        if (strstr(absolute, EXPANDED[i]))
            return fpi_fail(error, FPI_ERROR_ARGUMENT,
                            "the system's loader would read \"%s\" in this path as another folder",
                            EXPANDED[i]);
    return FPI_OK;
}

static fpi_status register_all(fpi_context *context, void *library, fpi_error *error) {
    const fpi_backend *const *(*list)(void);
    void *symbol = dlsym(library, "fpi_plugin_backends");
    if (!symbol)
        return fpi_fail(error, FPI_ERROR_FORMAT,
                        "this library is no plug-in: it does not export fpi_plugin_backends");
    memcpy((void *)&list, (const void *)&symbol, sizeof list);
    const fpi_backend *const *backends = list();
    if (!backends || !*backends)
        return fpi_fail(error, FPI_ERROR_BACKEND, "the plug-in offers no backend");
    for (; *backends; backends++)
        FPI_TRY(fpi_context_register(context, *backends, error));
    return FPI_OK;
}

static fpi_status load(fpi_context *context, const char *path, fpi_error *error) {
    char absolute[PATH_MAX];
    FPI_TRY(resolve(path, absolute, error));
    /* Its code stays until the process ends, and so outlives every context that knows it. */
    void *library = dlopen(absolute, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library)
        return fpi_fail(error, FPI_ERROR_FORMAT, "cannot load it as a plug-in: %s", dlerror());
    uint32_t known = context->plugin_count;
    fpi_status status = register_all(context, library, error);
    if (status != FPI_OK)
        context->plugin_count = known;
    (void)dlclose(library);
    return status;
}

fpi_status fpi_context_load_plugin(fpi_context *context, const char *path, fpi_error *error) {
    FPI_REQUIRE(context, error);
    FPI_REQUIRE(path, error);
    return fpi_in_file(path, load(context, path, error), error);
}
