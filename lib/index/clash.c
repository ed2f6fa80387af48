/* Merges the runs' rising ids through a heap, to find one that is there twice. */
#include "index/contents.h"

#include "core/error.h"

enum { STEPS_PER_CHECK = 1 << 16 };

typedef struct place {
    uint64_t id;
    const fpi_run *run;
    uint32_t number;
} place;

/* To the first print from `number` on that is not removed. False if there is none. */
static bool move_to(place *at, uint32_t number) {
    while (number < at->run->roster.count && fpi_bitmap_has(at->run->removed_bits, number))
        number++;
    if (number == at->run->roster.count)
        return false;
    at->number = number;
    at->id = at->run->roster.ids[number];
    return true;
}

static size_t lesser_child(const place *heap, size_t count, size_t parent) {
    size_t child = 2 * parent + 1;
    return child + (child + 1 < count && heap[child + 1].id < heap[child].id);
}

static void sink(place *heap, size_t count, size_t parent) {
    for (size_t child;
         (child = lesser_child(heap, count, parent)) < count && heap[child].id < heap[parent].id;
         parent = child) {
        place lesser = heap[child];
        heap[child] = heap[parent];
        heap[parent] = lesser;
    }
}

/* The first print after `at` with at least this id. Where runs interleave, it is near. */
static uint32_t catch_up(const place *at, uint64_t id) {
    const fpi_roster *roster = &at->run->roster;
    if (at->run->summary.highest_id < id)
        return roster->count;
    uint32_t number = at->number + 1;
    for (int i = 0; i < 8; i++, number++)
        if (number == roster->count || roster->ids[number] >= id)
            return number;
    return fpi_run_seek(at->run, number, id);
}

static fpi_status merge(const fpi_host *host, place *heap, size_t count, fpi_clash *clash,
                        fpi_error *error) {
    for (size_t parent = count / 2; parent-- > 0;)
        sink(heap, count, parent);
    for (size_t step = 0; count > 1; step++) {
        if (step % STEPS_PER_CHECK == 0)
            FPI_TRY(host->check_stop(host, error));
        const place *second = &heap[lesser_child(heap, count, 0)];
        if (heap->id == second->id) {
            *clash = (fpi_clash){{heap->run, second->run}, heap->id};
            break;
        }
        if (!move_to(heap, catch_up(heap, second->id)))
            *heap = heap[--count];
        sink(heap, count, 0);
    }
    return FPI_OK;
}

fpi_status fpi_snapshot_find_clash(const fpi_snapshot *snapshot, const fpi_host *host,
                                   fpi_clash *clash, fpi_error *error) {
    *clash = (fpi_clash){0};
    place *heap = host->allocate(host, snapshot->run_count * sizeof *heap, error);
    if (!heap)
        return FPI_ERROR_MEMORY;
    size_t count = 0;
    for (uint32_t i = 0; i < snapshot->run_count; i++) {
        heap[count].run = &snapshot->runs[i];
        count += move_to(&heap[count], 0);
    }
    fpi_status status = merge(host, heap, count, clash, error);
    host->release(host, heap);
    return status;
}
