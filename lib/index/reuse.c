#include "index/reuse.h"

#include "core/error.h"

#include <string.h>

/* A donor is read whole, which takes about as long as indexing this share of its prints. */
static const double LEAST_SHARE = 0.25;

typedef struct stoppable_sink {
    fpi_sink sink;
    const fpi_host *host;
} stoppable_sink;

static fpi_status discard(fpi_sink *sink, const void *bytes, size_t count, fpi_error *error) {
    (void)bytes, (void)count;
    const fpi_host *host = ((stoppable_sink *)sink)->host;
    return host->check_stop(host, error);
}

static fpi_status check_share(const fpi_host *host, const fpi_run *run, uint32_t part,
                              fpi_error *error) {
    stoppable_sink nowhere = {{.size = sizeof(fpi_sink), .write = discard}, host};
    const fpi_extent *extents = fpi_run_extents(run);
    for (const fpi_extent *extent = extents; extent < extents + run->section_count; extent++)
        if (extent->type == FPI_SECTION_DATA && extent->part == part)
            FPI_TRY(fpi_store_copy(&run->file->store, extent, &nowhere.sink, error));
    return fpi_run_validate(run, host, part, true, error);
}

static uint32_t place_of(const fpi_entry_source *prints, uint64_t id) {
    uint32_t place = 0;
    for (uint32_t left = prints->source.count; left > 1; left -= left / 2)
        place += prints->entries[place + left / 2].id <= id ? left / 2 : 0;
    return place;
}

static void add_donor(fpi_offer *offer, fpi_donation given, uint32_t part,
                      const fpi_entry_source *prints) {
    fpi_gallery *gallery = &offer->gallery;
    fpi_segment *segment = &offer->segments[gallery->segment_count];
    *segment = fpi_run_streamed_share(given.run, part, offer->sections[gallery->segment_count++]);
    segment->first_slot = gallery->slot_count;
    gallery->eligible_count = gallery->slot_count += segment->print_count;
    for (uint32_t number = given.first; number < given.end; number++)
        if (!fpi_bitmap_has(given.run->removed_bits, number))
            offer->slots[place_of(prints, given.run->roster.ids[number])] =
                segment->first_slot + number;
}

fpi_status fpi_offer_make(const fpi_host *host, const fpi_buffer *donations, uint32_t part,
                          fpi_offer *offer, fpi_entry_source *prints, fpi_error *error) {
    const fpi_donation *given = donations->data;
    size_t count = donations->size / sizeof *given;
    if (count == 0)
        return FPI_OK;
    offer->segments = host->allocate(host, count * sizeof *offer->segments, error);
    offer->sections = host->allocate(host, count * sizeof *offer->sections, error);
    offer->slots = host->allocate(host, prints->source.count * sizeof *offer->slots, error);
    if (!offer->segments || !offer->sections || !offer->slots)
        return FPI_ERROR_MEMORY;
    memset(offer->slots, 0xFF, prints->source.count * sizeof *offer->slots);
    offer->gallery = (fpi_gallery){.size = sizeof(fpi_gallery), .segments = offer->segments};
    for (size_t i = 0; i < count; i++) {
        if (given[i].count < LEAST_SHARE * given[i].run->roster.count)
            continue;
        fpi_status status = check_share(host, given[i].run, part, error);
        if (status == FPI_OK)
            add_donor(offer, given[i], part, prints);
        else if (status != FPI_ERROR_DAMAGED)
            return status;
    }
    prints->source.earlier = &offer->gallery;
    prints->source.earlier_slots = offer->slots;
    return FPI_OK;
}

void fpi_offer_release(const fpi_host *host, const fpi_buffer *donations, fpi_offer *offer) {
    const fpi_donation *given = donations->data;
    for (size_t i = 0; offer->slots && i < donations->size / sizeof *given; i++)
        fpi_run_pass(given[i].run);
    host->release(host, offer->slots);
    host->release(host, offer->sections);
    host->release(host, offer->segments);
}
