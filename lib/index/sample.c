#include "index/sample.h"

#include "core/error.h"

fpi_status fpi_sample_start(const fpi_host *host, fpi_sample *sample, const fpi_output *beside,
                            fpi_error *error) {
    sample->prints = host->allocate(host, FPI_SAMPLE_PRINTS * sizeof *sample->prints, error);
    if (!sample->prints)
        return FPI_ERROR_MEMORY;
    return fpi_output_scratch(beside, &sample->spill, error);
}

fpi_status fpi_sample_add(fpi_sample *sample, fpi_held_print print, fpi_error *error) {
    sample->prints[sample->count++].id = print.id;
    return fpi_output_write(sample->spill, print.record, fpi_record_size(print.record), error);
}

fpi_status fpi_sample_finish(const fpi_context *context, fpi_sample *sample, fpi_error *error) {
    FPI_TRY(fpi_output_map(sample->spill, context, &sample->mapping, error));
    fpi_output_release(sample->spill);
    sample->spill = NULL;
    const uint8_t *at = sample->mapping->bytes;
    for (uint32_t i = 0; i < sample->count; i++) {
        sample->prints[i].record = (const fpi_record *)at;
        at += fpi_record_size(sample->prints[i].record);
    }
    return FPI_OK;
}

void fpi_sample_release(const fpi_host *host, fpi_sample *sample) {
    fpi_output_release(sample->spill);
    fpi_mapping_release(sample->mapping);
    host->release(host, sample->prints);
    *sample = (fpi_sample){0};
}
