/* Counts and lists the prints that pass the filters. */
#include "core/array.h"
#include "core/error.h"
#include "core/sort.h"
#include "search/session.h"

static fpi_status sort_ids(const fpi_host *host, fpi_array *ids, fpi_error *error) {
    size_t rising = 1;
    while (rising < ids->rows && ids->cells[rising - 1] < ids->cells[rising])
        rising++;
    if (rising >= ids->rows)
        return FPI_OK;
    fpi_keyed *items = host->allocate(host, 2 * ids->rows * sizeof *items, error);
    if (!items)
        return FPI_ERROR_MEMORY;
    for (size_t i = 0; i < ids->rows; i++)
        items[i] = (fpi_keyed){.key = ids->cells[i]};
    fpi_sort(items, items + ids->rows, ids->rows);
    for (size_t i = 0; i < ids->rows; i++)
        ids->cells[i] = items[i].key;
    host->release(host, items);
    return FPI_OK;
}

static fpi_status list_ids(fpi_session *session, fpi_array **ids, fpi_error *error) {
    const fpi_selection *selection = &session->selection;
    FPI_TRY(fpi_array_create(session->context, FPI_CELL_UINT64, selection->count, 1, ids, error));
    for (uint32_t row = 0, slot = 0; row < selection->count; row++, slot++) {
        slot = fpi_selection_next(selection, slot);
        (*ids)->cells[row] = fpi_snapshot_id(session->snapshot, slot);
    }
    return sort_ids(&session->hosting.host, *ids, error);
}

fpi_status fpi_index_ids(fpi_index *index, const fpi_options *options, fpi_array **ids,
                         fpi_error *error) {
    FPI_REQUIRE(ids, error);
    *ids = NULL;
    FPI_REQUIRE(index, error);
    fpi_session session;
    fpi_status status = fpi_session_start(&session, index, options, "listing", error);
    if (status == FPI_OK)
        status = list_ids(&session, ids, error);
    fpi_session_end(&session);
    if (status != FPI_OK) {
        fpi_array_release(*ids);
        *ids = NULL;
    }
    return status;
}

fpi_status fpi_index_count(fpi_index *index, const fpi_options *options, uint64_t *count,
                           fpi_error *error) {
    FPI_REQUIRE(count, error);
    FPI_REQUIRE(index, error);
    fpi_session session;
    fpi_status status = fpi_session_start(&session, index, options, "counting", error);
    *count = status == FPI_OK ? session.selection.count : 0;
    fpi_session_end(&session);
    return status;
}
