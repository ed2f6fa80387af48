#include "backends/mcc/model.h"

#include "backends/mcc/postings.h"
#include "core/buffer.h"
#include "core/error.h"

#include <string.h>

void fpi_mcc_unload(const fpi_host *host, void *opaque) {
    fpi_mcc_model *model = opaque;
    host->release(host, model->clusters);
    host->release(host, model);
}

static fpi_mcc_model *create_model(const fpi_host *host, const fpi_mcc_profile *profile,
                                   const uint32_t settings[MCC_MOST_SETTINGS], fpi_error *error) {
    fpi_mcc_model *model = host->allocate(host, sizeof *model + profile->table_bytes, error);
    if (!model)
        return NULL;
    *model = (fpi_mcc_model){.profile = profile, .tables = model + 1};
    memcpy(model->settings, settings, sizeof model->settings);
    profile->make_tables(settings, model->tables);
    return model;
}

/* A saved model is this, then the clusters' sizes, then their centres. */
typedef struct saved_head {
    uint32_t settings[MCC_MOST_SETTINGS];
    uint32_t cluster_count;
} saved_head;

static fpi_status save(saved_head head, const fpi_clusters *clusters, fpi_sink *sink,
                       fpi_error *error) {
    head.cluster_count = clusters->count;
    FPI_TRY(sink->write(sink, &head, sizeof head, error));
    FPI_TRY(sink->write(sink, clusters->members, clusters->count * sizeof(uint32_t), error));
    return sink->write(sink, clusters->centres, (size_t)clusters->count * clusters->bits, error);
}

fpi_status fpi_mcc_train(const fpi_host *host, const fpi_mcc_profile *profile,
                         const fpi_setting *settings, uint32_t setting_count,
                         const fpi_print_source *sample, fpi_sink *sink, fpi_error *error) {
    saved_head head = {0};
    FPI_TRY(fpi_settings_parse(profile->rules, settings, setting_count, head.settings, error));
    fpi_mcc_model *model = create_model(host, profile, head.settings, error);
    if (!model)
        return FPI_ERROR_MEMORY;
    fpi_status status = fpi_postings_cluster(host, model, sample, error);
    if (status == FPI_OK)
        status = save(head, model->clusters, sink, error);
    fpi_mcc_unload(host, model);
    return status;
}

fpi_status fpi_mcc_load(const fpi_host *host, const fpi_mcc_profile *profile, fpi_section bytes,
                        void **loaded, fpi_error *error) {
    saved_head head = {0};
    if (bytes.size >= sizeof head)
        memcpy(&head, bytes.bytes, sizeof head);
    uint32_t count = head.cluster_count, bits = 32 * profile->code_words;
    size_t member_bytes = count * sizeof(uint32_t), centre_bytes = (size_t)count * bits;
    if (count == 0 || count > FPI_MOST_CLUSTERS ||
        bytes.size != sizeof head + member_bytes + centre_bytes)
        return fpi_fail(error, FPI_ERROR_DAMAGED,
                        "the mcc-cluster model of %zu bytes does not hold its %u clusters",
                        (size_t)bytes.size, count);
    if (!fpi_settings_valid(profile->rules, head.settings))
        return fpi_fail(error, FPI_ERROR_DAMAGED,
                        "the mcc-cluster model has a setting out of range");
    fpi_mcc_model *model = create_model(host, profile, head.settings, error);
    if (!model)
        return FPI_ERROR_MEMORY;
    model->clusters = fpi_clusters_create(host, count, bits, error);
    if (!model->clusters) {
        fpi_mcc_unload(host, model);
        return FPI_ERROR_MEMORY;
    }
    memcpy(model->clusters->members, bytes.bytes + sizeof head, member_bytes);
    memcpy(model->clusters->centres, bytes.bytes + sizeof head + member_bytes, centre_bytes);
    fpi_clusters_arrange(model->clusters);
    *loaded = model;
    return FPI_OK;
}

void fpi_mcc_describe(const void *opaque, char *text, size_t capacity) {
    const fpi_mcc_model *model = opaque;
    fpi_settings_describe(model->profile->rules, model->settings, text, capacity);
}
