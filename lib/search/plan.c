#include "search/plan.h"

#include "core/buffer.h"
#include "match/marks.h"

#include <math.h>

typedef struct stage_sizes {
    double checked, followed, compared;
} stage_sizes;

/* For a million prints. A full print costs more to verify than a latent, and stands out sooner. */
static const stage_sizes LATENT_SIZES[] = {
    [FPI_EFFORT_FAST] = {24e3, 1200, 100},
    [FPI_EFFORT_BALANCED] = {65e3, 3200, 260},
    [FPI_EFFORT_THOROUGH] = {700e3, 80e3, 5000},
};
static const stage_sizes FULL_SIZES[] = {
    [FPI_EFFORT_FAST] = {15e3, 800, 100},
    [FPI_EFFORT_BALANCED] = {50e3, 2500, 150},
    [FPI_EFFORT_THOROUGH] = {500e3, 50e3, 2000},
};

static uint32_t at_most(double count, uint32_t gallery_size) {
    return count < gallery_size ? (uint32_t)count : gallery_size;
}

fpi_search_plan fpi_plan_search(const fpi_probe *probe, uint32_t effort, uint32_t top,
                                uint32_t backend_flags, uint32_t prints, double share) {
    bool partial = fpi_is_partial(probe) || probe->seeks_latents;
    stage_sizes sizes = (partial ? LATENT_SIZES : FULL_SIZES)[FPI_MIN(effort, FPI_EFFORT_THOROUGH)];
    double lenience = backend_flags & FPI_BACKEND_ROUGH ? 3 : 1;
    /* The dearer a check, the slower its share grows. Each rotation allowed brings more rivals. */
    double whole = prints / share, root = sqrt(sqrt(FPI_MAX(whole, 10000) / 1e6));
    double rivals = (1 + FPI_MAX((double)probe->rotation - 45, 0) / 135) * share;
    double compared = FPI_MAX(sizes.compared * root * rivals, top * 1.1 + 4);
    double followed = FPI_MAX(sizes.followed * lenience * root * root * rivals, 4 * compared);
    double checked = FPI_MAX(sizes.checked * lenience * root * root * root * rivals, 4 * followed);
    return (fpi_search_plan){
        .checked = at_most(checked, prints),
        .followed = at_most(followed, prints),
        .compared = at_most(compared, prints),
        .compares_all =
            effort == FPI_EFFORT_EXHAUSTIVE || whole <= sizes.compared || prints <= 2 * compared,
        .all_at_need = prints <= 100 * compared,
    };
}
