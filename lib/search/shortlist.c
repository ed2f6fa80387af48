#include "search/shortlist.h"

#include "core/sort.h"

#include <math.h>

double fpi_shortlist_threshold(const fpi_hit *hits, size_t count, size_t wanted,
                               uint64_t *scratch) {
    if (count <= wanted)
        return -INFINITY;
    for (size_t i = 0; i < count; i++)
        scratch[i] = fpi_best_first(hits[i].score);
    uint64_t last = fpi_select(scratch, count, wanted - 1);
    size_t place = 0;
    while (fpi_best_first(hits[place].score) != last)
        place++;
    return hits[place].score;
}
