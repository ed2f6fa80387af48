/* The end of a transaction: the runs that merge with its prints, and the others' removals. */
#include "index/writer.h"

#include "core/error.h"

/* A run that stays is this many times larger than the next, so a search meets few small ones. */
enum { TIER_RATIO = 4 };
static const double MERGEABLE = 0.5;

/* Marks the runs of the base that merge. Returns whether the result stays in the tail. */
static bool choose_merges(fpi_writer *writer) {
    const fpi_segmenter *segmenter = &writer->job.segmenter;
    const fpi_snapshot *base = writer->job.base;
    const fpi_run *runs = writer->view->runs;
    fpi_change *changes = writer->changes.data;
    uint64_t gathered = segmenter->waiting.count, tail = gathered;
    for (uint32_t i = 0; i < base->run_count; i++)
        tail += fpi_run_is_segment(&runs[i]) ? 0 : fpi_run_live_prints(&runs[i]);
    bool has_segments = base->segment_count + segmenter->runs > 0;
    bool as_tail = fpi_segmenter_suits_tail(segmenter, tail,
                                            has_segments ? FPI_TAIL_PRINTS : FPI_SMALL_GALLERY);
    for (bool grew = gathered > 0; grew;) {
        grew = false;
        for (uint32_t i = base->run_count; i-- > 0;) {
            bool small = fpi_run_live_prints(&runs[i]) < TIER_RATIO * gathered;
            bool merges = fpi_run_is_segment(&runs[i])
                              ? small && !as_tail &&
                                    fpi_segmenter_fullness(segmenter, &runs[i].summary) <= MERGEABLE
                              : small || !as_tail;
            if (merges && !changes[i].merged) {
                changes[i].merged = grew = true;
                gathered += fpi_run_live_prints(&runs[i]);
            }
        }
    }
    return as_tail;
}

static fpi_status write_removals(fpi_output *output, const fpi_run *run, fpi_error *error) {
    fpi_removals removals = {fpi_run_extents(run)->offset, run->removed};
    FPI_TRY(fpi_output_whole(output, FPI_SECTION_REMOVALS, 0, &removals, sizeof removals, error));
    return fpi_bitmap_write(output, run->removed_bits, error);
}

static fpi_status settle_run(fpi_writer *writer, const fpi_run *run, fpi_error *error) {
    fpi_job *job = &writer->job;
    const fpi_change *change = (const fpi_change *)writer->changes.data + run->number;
    if ((change->merged || change->removed_bits) && run->removals_section != 0)
        fpi_output_drop(job->output, run->removals_section);
    if (!change->merged)
        return change->removed_bits ? write_removals(job->output, run, error) : FPI_OK;
    for (uint32_t i = 0; i < run->section_count; i++)
        fpi_output_drop(job->output, run->first_section + i);
    return fpi_segmenter_add_run(&job->segmenter, run, error);
}

fpi_status fpi_writer_settle(fpi_writer *writer, fpi_error *error) {
    fpi_job *job = &writer->job;
    fpi_segmenter *segmenter = &job->segmenter;
    bool as_tail = segmenter->runs == 0 &&
                   fpi_segmenter_suits_tail(segmenter, segmenter->waiting.count, FPI_SMALL_GALLERY);
    if (job->base) {
        FPI_TRY(fpi_writer_look(writer, error));
        as_tail = choose_merges(writer);
    }
    for (uint32_t i = 0; writer->view && i < writer->view->run_count; i++)
        FPI_TRY(settle_run(writer, &writer->view->runs[i], error));
    return fpi_segmenter_flush(segmenter, as_tail, error);
}
