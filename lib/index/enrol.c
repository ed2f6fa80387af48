/* Adding and replacing prints: their ids, their subjects and their records. */
#include "index/writer.h"

#include "core/error.h"
#include "print/numbering.h"

#include <inttypes.h>

fpi_status fpi_writer_next_ids(const fpi_writer *writer, const fpi_prints *prints, uint64_t *ids,
                               fpi_error *error) {
    FPI_REQUIRE(writer, error);
    FPI_REQUIRE(prints, error);
    uint64_t next_id = writer->job.state.next_id;
    for (size_t i = 0; i < fpi_prints_count(prints); i++) {
        FPI_REQUIRE(ids, error);
        FPI_TRY(fpi_in_file(writer->path, fpi_take_id(prints, NULL, i, &next_id, &ids[i], error),
                            error));
    }
    return FPI_OK;
}

/* Removing is also how a repeated id is found, as the failure then ends the transaction. */
static fpi_status claim_id(fpi_writer *writer, uint64_t id, bool replaces, fpi_error *error) {
    uint32_t before = writer->prints;
    FPI_TRY(fpi_writer_erase(writer, FPI_BY_ID, id, error));
    if (writer->prints != before && !replaces)
        return fpi_fail(error, FPI_ERROR_DUPLICATE_ID, "id %" PRIu64 " is already enrolled", id);
    if (writer->slots == UINT32_MAX)
        return fpi_fail(error, FPI_ERROR_LIMIT, "an index holds at most %u prints", UINT32_MAX);
    writer->slots++;
    writer->prints++;
    return fpi_id_set_add(&writer->unbudgeted.host, &writer->added, id, error);
}

static fpi_status hold(fpi_writer *writer, fpi_entry entry, fpi_error *error) {
    fpi_job *job = &writer->job;
    if (!writer->backend) {
        job->segmenter.other_bytes = writer->unbudgeted.used;
        return fpi_segmenter_add(&job->segmenter, entry, error);
    }
    FPI_TRY(fpi_batch_add(&writer->sample, entry, error));
    return writer->sample.count == FPI_SAMPLE_PRINTS ? fpi_writer_learn(writer, error) : FPI_OK;
}

static fpi_status add_print(fpi_writer *writer, const fpi_prints *prints, size_t number,
                            uint64_t id, bool replaces, fpi_error *error) {
    fpi_particulars particulars = fpi_prints_particulars(prints, number);
    fpi_entry entry = {.id = id, .tags = particulars.tags};
    FPI_TRY(fpi_take_subject(prints, number, id, &writer->last_subject, &entry.subject, error));
    if (fpi_prints_fault(prints, number))
        return FPI_OK;
    FPI_TRY(claim_id(writer, id, replaces, error));
    fpi_print_view print = fpi_prints_view(prints, number);
    FPI_TRY(fpi_entry_compose(&writer->unbudgeted.host, &writer->record, &print, &particulars,
                              writer->job.state.transactions, &entry, error));
    return hold(writer, entry, error);
}

static fpi_status add_prints(fpi_writer *writer, const fpi_prints *prints, const uint64_t *ids,
                             bool replaces, fpi_error *error) {
    const fpi_host *host = &writer->job.hosting.host;
    FPI_TRY(fpi_writer_enter(writer, error));
    if (!prints)
        return fpi_fail(error, FPI_ERROR_ARGUMENT, "the list of prints is NULL");
    for (size_t i = 0; i < fpi_prints_count(prints); i++) {
        if (i % FPI_PRINTS_PER_CHECK == 0)
            FPI_TRY(host->check_stop(host, error));
        uint64_t id;
        FPI_TRY(fpi_take_id(prints, ids, i, &writer->job.state.next_id, &id, error));
        FPI_TRY(add_print(writer, prints, i, id, replaces, error));
    }
    return FPI_OK;
}

fpi_status fpi_writer_add(fpi_writer *writer, const fpi_prints *prints, const uint64_t *ids,
                          fpi_error *error) {
    FPI_REQUIRE(writer, error);
    return fpi_writer_leave(writer, add_prints(writer, prints, ids, false, error), error);
}

fpi_status fpi_writer_replace(fpi_writer *writer, const fpi_prints *prints, const uint64_t *ids,
                              fpi_error *error) {
    FPI_REQUIRE(writer, error);
    return fpi_writer_leave(writer, add_prints(writer, prints, ids, true, error), error);
}
