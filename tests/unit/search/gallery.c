#include "gallery.h"

#include "core/error.h"

static fpi_status add_all(fpi_writer *writer, const fpi_prints *prints, bool reversed) {
    size_t count = fpi_prints_count(prints);
    fpi_prints *one = new_prints();
    fpi_status status = FPI_OK;
    for (size_t i = 0; status == FPI_OK && i < count; i++) {
        size_t number = reversed ? count - 1 - i : i;
        fpi_prints_clear(one);
        ASSERT_OK(fpi_prints_append_copy(one, prints, number, &error));
        status = fpi_writer_add(writer, one, &(uint64_t){FIRST_ID + number}, &error);
    }
    fpi_prints_release(one);
    return status == FPI_OK ? fpi_writer_commit(writer, &error) : status;
}

fpi_status enrol(fpi_context *context, layout how, const fpi_prints *prints, const char *path) {
    fpi_options *options;
    FPI_TRY(fpi_options_create(context, &options, &error));
    ASSERT_OK(fpi_options_set(options, FPI_OPTION_REPLACE_FILE, 1, &error));
    /* Left to itself, so small an index would be all tail. */
    size_t most = how.segment_prints ? how.segment_prints : fpi_prints_count(prints);
    ASSERT_OK(fpi_options_set(options, FPI_OPTION_SEGMENT_PRINTS, (int64_t)most, &error));
    if (how.backend) {
        ASSERT_OK(fpi_options_set_text(options, FPI_OPTION_BACKEND, how.backend, &error));
        ASSERT_OK(fpi_options_set_setting(options, "clusters", "8", &error));
    }
    fpi_writer *writer;
    fpi_status status = fpi_writer_create(context, path, NULL, options, &writer, &error);
    if (status == FPI_OK)
        status = add_all(writer, prints, how.reversed);
    fpi_writer_release(writer);
    fpi_options_release(options);
    return status;
}

fpi_index *index_of(fpi_context *context, layout how, const fpi_prints *prints) {
    fpi_index *index;
    ASSERT_OK(enrol(context, how, prints, scratch_path("index")));
    ASSERT_OK(fpi_index_open(context, scratch_path("index"), &index, &error));
    ASSERT_OK(fpi_index_verify(index, NULL, &error));
    return index;
}

fpi_prints *rolled_fingers(size_t count) {
    fpi_prints *prints = new_prints();
    ASSERT_OK(simulate_prints(prints, 0, count, 0, SIMULATED_ROLLED, &error));
    return prints;
}

void append_simulated(fpi_prints *prints, const simulated_print *print) {
    ASSERT_OK(fpi_prints_append(prints, print->minutiae, print->count, &error));
    ASSERT_OK(fpi_prints_set(prints, fpi_prints_count(prints) - 1, FPI_ATTRIBUTE_IMPRESSION,
                             print->impression, &error));
}

fpi_status search_for(fpi_context *context, fpi_index *index, request how, const fpi_prints *probes,
                      size_t number, fpi_results **results) {
    fpi_options *options;
    fpi_query *query;
    *results = NULL;
    FPI_TRY(fpi_options_create(context, &options, &error));
    ASSERT_OK(fpi_options_set(options, FPI_OPTION_EFFORT, how.effort, &error));
    ASSERT_OK(fpi_options_set(options, FPI_OPTION_TOP, how.top, &error));
    ASSERT_OK(fpi_options_set(options, FPI_OPTION_ROTATION, how.rotation, &error));
    fpi_status status = fpi_query_create(context, options, &query, &error);
    fpi_options_release(options);
    if (status == FPI_OK)
        status = fpi_query_set_print(query, probes, number, &error);
    if (status == FPI_OK)
        status = fpi_search(index, query, results, &error);
    fpi_query_release(query);
    return status;
}
