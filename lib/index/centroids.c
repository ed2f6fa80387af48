#include "index/centroids.h"

#include "core/error.h"
#include "core/host.h"
#include "index/record.h"
#include "index/registry.h"
#include "match/tables.h"
#include "print/prints.h"

#include <stdio.h>
#include <string.h>

struct fpi_centroids {
    atomic_uint references;
    fpi_context *context;
    fpi_hosting hosting;
    const fpi_backend *backend;
    fpi_section bytes; /* a copy, so that the handle outlives any file or buffer */
    bool loaded;
    void *model;
    char settings[FPI_MAX_SETTINGS * sizeof(fpi_setting)];
};

static fpi_status load_model(fpi_centroids *centroids, fpi_section bytes, fpi_error *error) {
    uint8_t *copy = fpi_allocate_zeroed(centroids->context, bytes.size + FPI_SECTION_SLACK, error);
    if (!copy)
        return FPI_ERROR_MEMORY;
    if (bytes.size > 0)
        memcpy(copy, bytes.bytes, bytes.size);
    centroids->bytes = (fpi_section){copy, bytes.size};
    const fpi_backend *backend = centroids->backend;
    FPI_TRY(backend->load(&centroids->hosting.host, centroids->bytes, &centroids->model, error));
    centroids->loaded = true;
    if (backend->describe)
        backend->describe(centroids->model, centroids->settings, sizeof centroids->settings);
    return FPI_OK;
}

static fpi_status create(fpi_context *context, const fpi_backend *backend, fpi_section bytes,
                         fpi_centroids **centroids, fpi_error *error) {
    fpi_centroids *made = fpi_allocate_zeroed(context, sizeof *made, error);
    if (!made)
        return FPI_ERROR_MEMORY;
    atomic_init(&made->references, 1);
    made->context = fpi_context_retain(context);
    fpi_hosting_init(&made->hosting, context, NULL, NULL);
    made->backend = backend;
    fpi_status status = load_model(made, bytes, error);
    if (status == FPI_OK)
        *centroids = made;
    else
        fpi_centroids_release(made);
    return status;
}

fpi_centroids *fpi_centroids_retain(fpi_centroids *centroids) {
    fpi_reference_add(&centroids->references);
    return centroids;
}

void fpi_centroids_release(fpi_centroids *centroids) {
    if (!centroids || !fpi_reference_drop(&centroids->references))
        return;
    fpi_context *context = centroids->context;
    if (centroids->loaded)
        centroids->backend->unload(&centroids->hosting.host, centroids->model);
    fpi_free(context, (void *)centroids->bytes.bytes);
    fpi_free(context, centroids);
    fpi_context_release(context);
}

fpi_context *fpi_centroids_context(const fpi_centroids *centroids) {
    return centroids->context;
}

const fpi_backend *fpi_centroids_table(const fpi_centroids *centroids) {
    return centroids->backend;
}

const void *fpi_centroids_model(const fpi_centroids *centroids) {
    return centroids->model;
}

const char *fpi_centroids_backend(const fpi_centroids *centroids) {
    return centroids ? centroids->backend->name : "";
}

const char *fpi_centroids_profile(const fpi_centroids *centroids) {
    return centroids ? centroids->backend->profile : "";
}

const char *fpi_centroids_settings(const fpi_centroids *centroids) {
    return centroids ? centroids->settings : "";
}

fpi_parts fpi_centroids_parts(const fpi_centroids *centroids) {
    return (fpi_parts){.count = centroids->backend->flags & FPI_BACKEND_FINAL_SCORES ? 1 : 2,
                       .tables = {centroids->backend, &fpi_verifier_tables},
                       .models = {centroids->model, NULL}};
}

static bool holds(const fpi_centroids *centroids, const fpi_backend *backend, fpi_section bytes) {
    return centroids->backend == backend && centroids->bytes.size == bytes.size &&
           memcmp(centroids->bytes.bytes, bytes.bytes, bytes.size) == 0;
}

bool fpi_centroids_equal(const fpi_centroids *a, const fpi_centroids *b) {
    return a == b || holds(a, b->backend, b->bytes);
}

static bool has_setting(const fpi_centroids *centroids, const fpi_setting *setting) {
    char all[sizeof centroids->settings + 2], wanted[sizeof *setting + 2];
    (void)snprintf(all, sizeof all, " %s ", centroids->settings);
    (void)snprintf(wanted, sizeof wanted, " %s=%s ", setting->name, setting->value);
    return strstr(all, wanted) != NULL;
}

fpi_status fpi_centroids_check_options(const fpi_centroids *centroids, const fpi_options *options,
                                       fpi_error *error) {
    const fpi_backend *backend = centroids->backend;
    const char *name = options->backend[0] ? options->backend : backend->name;
    const char *profile = options->profile[0] ? options->profile : backend->profile;
    if (strcmp(name, backend->name) != 0 || strcmp(profile, backend->profile) != 0)
        return fpi_fail(error, FPI_ERROR_BACKEND, "the centroids belong to %s (%s), not %s (%s)",
                        backend->name, backend->profile, name, profile);
    for (uint32_t i = 0; i < options->setting_count; i++)
        if (!has_setting(centroids, &options->settings[i]))
            return fpi_fail(error, FPI_ERROR_ARGUMENT,
                            "the setting %s=%s is not among those of the centroids: %s",
                            options->settings[i].name, options->settings[i].value,
                            centroids->settings);
    return FPI_OK;
}

typedef struct model_sink {
    fpi_sink sink;
    const fpi_host *host;
    fpi_buffer bytes;
} model_sink;

static fpi_status write_model(fpi_sink *sink, const void *bytes, size_t count, fpi_error *error) {
    model_sink *model = (model_sink *)sink;
    return fpi_buffer_append(model->host, &model->bytes, bytes, count, error);
}

static fpi_status refuse_section(fpi_sink *sink, fpi_error *error) {
    (void)sink;
    return fpi_fail(error, FPI_ERROR_BACKEND, "the backend's model must be a single section");
}

fpi_status fpi_centroids_learn(fpi_context *context, const fpi_host *host,
                               const fpi_backend *backend, const fpi_options *options,
                               const fpi_print_source *sample, fpi_centroids **centroids,
                               fpi_error *error) {
    FPI_TRY(host->check_stop(host, error));
    model_sink model = {{sizeof(fpi_sink), write_model, refuse_section}, host, {0}};
    fpi_status status =
        backend->train(host, options->settings, options->setting_count, sample, &model.sink, error);
    if (status == FPI_OK)
        status = create(context, backend, (fpi_section){model.bytes.data, model.bytes.size},
                        centroids, error);
    fpi_buffer_release(host, &model.bytes);
    return status;
}

typedef struct list_source {
    fpi_print_source source;
    const fpi_prints *prints;
} list_source;

static void get_listed(const fpi_print_source *source, uint32_t number, fpi_print_view *print) {
    *print = fpi_print_for_backends(fpi_prints_view(((const list_source *)source)->prints, number));
}

fpi_status fpi_centroids_train(fpi_context *context, const fpi_prints *sample,
                               const fpi_options *options, fpi_centroids **centroids,
                               fpi_error *error) {
    FPI_REQUIRE(centroids, error);
    *centroids = NULL;
    FPI_REQUIRE(context, error);
    FPI_REQUIRE(sample, error);
    size_t count = fpi_prints_count(sample);
    if (count > UINT32_MAX)
        return fpi_fail(error, FPI_ERROR_LIMIT, "a sample holds at most %u prints", UINT32_MAX);
    fpi_options chosen = fpi_options_or_defaults(options);
    const fpi_backend *backend;
    FPI_TRY(fpi_backend_choose(context, &chosen, &backend, error));
    fpi_hosting hosting;
    fpi_hosting_init(&hosting, context, &chosen, "training");
    list_source list = {
        {.size = sizeof(fpi_print_source), .count = (uint32_t)count, .get = get_listed}, sample};
    return fpi_centroids_learn(context, &hosting.host, backend, &chosen, &list.source, centroids,
                               error);
}

fpi_status fpi_centroids_write(const fpi_centroids *centroids, fpi_output *output,
                               fpi_error *error) {
    FPI_TRY(fpi_label_write(output, FPI_BACKEND_PART, centroids->backend, error));
    return fpi_output_whole(output, FPI_SECTION_MODEL, FPI_BACKEND_PART, centroids->bytes.bytes,
                            centroids->bytes.size, error);
}

fpi_status fpi_centroids_read(fpi_context *context, fpi_cursor *cursor, fpi_centroids *known,
                              fpi_centroids **centroids, fpi_error *error) {
    fpi_part_label label;
    const fpi_backend *backend;
    const fpi_extent *model;
    FPI_TRY(fpi_label_read(cursor, FPI_BACKEND_PART, &label, error));
    FPI_TRY(fpi_backend_find(context, label.name, label.profile, &backend, error));
    FPI_TRY(fpi_label_check(&label, backend, error));
    FPI_TRY(fpi_cursor_expect(cursor, FPI_SECTION_MODEL, FPI_BACKEND_PART, &model, error));
    FPI_TRY(fpi_store_check(cursor->store, model, "the model", error));
    fpi_section bytes = fpi_store_bytes(cursor->store, model);
    if (!known || !holds(known, backend, bytes))
        return create(context, backend, bytes, centroids, error);
    *centroids = fpi_centroids_retain(known);
    return FPI_OK;
}

fpi_status fpi_centroids_save(const fpi_centroids *centroids, const char *path,
                              const fpi_options *options, fpi_error *error) {
    FPI_REQUIRE(centroids, error);
    FPI_REQUIRE(path, error);
    bool may_replace = options && options->numbers[FPI_OPTION_REPLACE_FILE];
    fpi_output *output;
    fpi_status status = fpi_output_create(&centroids->hosting.host, path, FPI_CENTROIDS_FILE,
                                          may_replace, &output, error);
    if (status == FPI_OK)
        status = fpi_centroids_write(centroids, output, error);
    if (status == FPI_OK)
        status = fpi_output_commit(output, error);
    fpi_output_release(output);
    return fpi_in_file(path, status, error);
}

fpi_status fpi_centroids_load(fpi_context *context, const char *path, fpi_centroids **centroids,
                              fpi_error *error) {
    FPI_REQUIRE(centroids, error);
    *centroids = NULL;
    FPI_REQUIRE(context, error);
    FPI_REQUIRE(path, error);
    fpi_hosting hosting;
    fpi_hosting_init(&hosting, context, NULL, NULL);
    fpi_store store = {.host = &hosting.host};
    fpi_status status = fpi_store_open(&store, context, path, FPI_CENTROIDS_FILE, error);
    if (status == FPI_OK)
        status = fpi_centroids_read(context, &(fpi_cursor){&store, 0}, NULL, centroids, error);
    fpi_store_close(&store);
    return fpi_in_file(path, status, error);
}
