#include "match/verifier.h"

#include "core/buffer.h"
#include "match/model.h"
#include "print/geometry.h"

enum { QUERY_STARS = 40, QUERY_RAYS = 5 };

/* A partial query may lie over the print's most doubtful part. */
enum { PRINT_STARS = 96, PRINT_STARS_FOR_PARTIAL = FPI_MOST_STARS };

/* The fewer marks a query has, the fewer of its seeds are right. */
enum { SEEDS = 8, SEEDS_FOR_FEW_MARKS = FPI_MOST_GROWTHS };

/* A print's own tilt is not known exactly, and one pair of minutiae tells it less exactly still. */
enum { ROTATION_MARGIN = FPI_DEGREES(10), SEED_MARGIN = FPI_DEGREES(20) };

/* How well a hint and a seed fix the rotation, in radians^-2. */
#define HINT_PRECISION 400.0F
#define SEED_PRECISION 10.0F

/* One wrong step can end a growth, so the rigid check keeps a say in its score. */
#define CHECK_SHARE 0.2F

/* How far below its best each kind of growth goes on. */
#define HINT_PATIENCE 6.0F
#define SEED_PATIENCE 4.0F
#define FINAL_PATIENCE 12.0F

void fpi_verifier_prepare(fpi_verifier *verifier, const fpi_probe *probe, uint32_t simd_level,
                          fpi_verifier_scratch *scratch) {
    verifier->simd_level = simd_level;
    verifier->rotation = FPI_DEGREES((int)probe->rotation);
    verifier->print_stars = fpi_is_partial(probe) ? PRINT_STARS_FOR_PARTIAL : PRINT_STARS;
    fpi_marks_kernels_for(simd_level)
        ->prepare(probe->print, probe->latent, &scratch->preparing, &verifier->marks);
    fpi_growth_kernels_for(simd_level)->sprout(&verifier->marks, &verifier->sprout);
    fpi_seeds_kernels_for(simd_level)
        ->describe(&verifier->marks, QUERY_STARS, QUERY_RAYS, &verifier->stars);
}

void fpi_verifier_prepare_checks(fpi_verifier *verifier, bool seeks_latents) {
    verifier->seeks_latents = seeks_latents;
    fpi_sketch_kernels_for(verifier->simd_level)
        ->cut_stencil(&verifier->marks, seeks_latents, &verifier->stencil);
}

/* Most prints are near upright, so a match turned by over 30 degrees must be a little stronger. */
static float tilt_cost(uint16_t rotation) {
    int beyond = FPI_CLAMP(fpi_angle_gap(rotation, 0) - FPI_DEGREES(30), 0, FPI_DEGREES(30));
    return (float)beyond * (1.5F / FPI_DEGREES(30.0F));
}

void fpi_verifier_check(const fpi_verifier *verifier, const fpi_sketch *const *sketches,
                        const fpi_hit *hits, size_t count, float *scores) {
    int32_t fits[FPI_MOST_CHECKS];
    fpi_sketch_kernels_for(verifier->simd_level)
        ->check(&verifier->stencil, sketches, hits, count, fits);
    for (size_t i = 0; i < count; i++)
        scores[i] = (float)hits[i].score + (float)fits[i] / FPI_NAT - tilt_cost(hits[i].rotation);
}

static float score_of(const fpi_growth *growth) {
    return growth->best - tilt_cost(growth->rotation);
}

static bool turned_too_far(const fpi_verifier *verifier, const fpi_growth *growth) {
    return fpi_angle_gap(growth->rotation, 0) > verifier->rotation + ROTATION_MARGIN;
}

/* A match grows over the marks of the smaller print, as it does in the full comparison. */
static fpi_pose pose_of_hit(const fpi_verifier *verifier, const fpi_hit *hit,
                            const fpi_marks *print, fpi_sprout *room) {
    if (!verifier->seeks_latents)
        return (fpi_pose){&verifier->sprout, print,        hit->query_x,  hit->query_y,
                          hit->print_x,      hit->print_y, hit->rotation, HINT_PRECISION};
    fpi_growth_kernels_for(verifier->simd_level)->sprout(print, room);
    return (fpi_pose){
        room,         &verifier->marks,         hit->print_x,  hit->print_y, hit->query_x,
        hit->query_y, (uint16_t)-hit->rotation, HINT_PRECISION};
}

void fpi_verifier_follow(const fpi_verifier *verifier, const fpi_sketch *const *sketches,
                         const fpi_hit *hits, size_t count, fpi_verifier_scratch *scratch,
                         float *scores) {
    for (size_t first = 0; first < count; first += FPI_MOST_GROWTHS) {
        uint32_t taken = (uint32_t)FPI_MIN(count - first, FPI_MOST_GROWTHS);
        fpi_pose poses[FPI_MOST_GROWTHS];
        for (size_t i = 0; i < taken; i++) {
            const fpi_hit *hit = &hits[first + i];
            if (first + i + FPI_MOST_GROWTHS < count)
                fpi_sketch_prefetch(sketches[first + i + FPI_MOST_GROWTHS]);
            fpi_sketch_kernels_for(verifier->simd_level)
                ->read(&verifier->stencil, sketches[first + i], hit, &scratch->followed[i]);
            poses[i] = pose_of_hit(verifier, hit, &scratch->followed[i], &scratch->sprouts[i]);
        }
        fpi_growth_kernels_for(verifier->simd_level)
            ->try_poses(poses, taken, HINT_PATIENCE, &scratch->grove);
        for (size_t i = 0; i < taken; i++) {
            const fpi_growth *growth = &scratch->grove.growths[i];
            float score =
                (1 - CHECK_SHARE) * score_of(growth) + CHECK_SHARE * (float)hits[first + i].score;
            scores[first + i] = turned_too_far(verifier, growth) ? 0 : score;
        }
    }
}

static fpi_pose pose_of_seed(const fpi_sprout *sprout, const fpi_marks *print, fpi_seed seed) {
    const fpi_marks *query = sprout->marks;
    return (fpi_pose){sprout,
                      print,
                      (float)query->x[seed.query] / FPI_MARK_UNIT,
                      (float)query->y[seed.query] / FPI_MARK_UNIT,
                      (float)print->x[seed.print] / FPI_MARK_UNIT,
                      (float)print->y[seed.print] / FPI_MARK_UNIT,
                      (uint16_t)(print->angle[seed.print] - query->angle[seed.query]),
                      SEED_PRECISION};
}

/* Tries the seeds, and gives the pose of the one that grows best within the rotation limit. */
static bool find_pose(const fpi_verifier *verifier, const fpi_marks *print, const fpi_stars *stars,
                      fpi_verifier_scratch *scratch, fpi_pose *best) {
    fpi_seed seeds[FPI_MOST_GROWTHS];
    fpi_pose poses[FPI_MOST_GROWTHS];
    uint32_t most = verifier->marks.count > FPI_PARTIAL_MINUTIAE ? SEEDS : SEEDS_FOR_FEW_MARKS;
    uint32_t count =
        fpi_seeds_kernels_for(verifier->simd_level)
            ->find(&verifier->stars, stars, verifier->rotation + SEED_MARGIN, most, seeds);
    for (uint32_t i = 0; i < count; i++)
        poses[i] = pose_of_seed(&verifier->sprout, print, seeds[i]);
    fpi_growth_kernels_for(verifier->simd_level)
        ->try_poses(poses, count, SEED_PATIENCE, &scratch->grove);
    float best_score = -INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        const fpi_growth *growth = &scratch->grove.growths[i];
        if (score_of(growth) > best_score && !turned_too_far(verifier, growth)) {
            best_score = score_of(growth);
            *best = poses[i];
        }
    }
    return best_score > -INFINITY;
}

float fpi_verifier_compare_marks(const fpi_verifier *verifier, const fpi_marks *print,
                                 const fpi_stars *stars, fpi_verifier_scratch *scratch) {
    fpi_pose pose = {0};
    if (!find_pose(verifier, print, stars, scratch, &pose))
        return scratch->grown = -INFINITY;
    fpi_growth_kernels_for(verifier->simd_level)->grow_fully(pose, FINAL_PATIENCE, &scratch->grove);
    const fpi_growth *growth = &scratch->grove.growths[0];
    scratch->grown = score_of(growth);
    return scratch->grown * fpi_fitted_growth.slope + fpi_fitted_growth.offset +
           fpi_evidence_kernels_for(verifier->simd_level)->weigh(growth, &scratch->weighing);
}

float fpi_verifier_compare(const fpi_verifier *verifier, const fpi_print_view *print,
                           fpi_verifier_scratch *scratch) {
    uint32_t level = verifier->simd_level;
    fpi_marks_kernels_for(level)->prepare(print, fpi_impression_is_latent(print->impression),
                                          &scratch->preparing, &scratch->marks);
    fpi_seeds_kernels_for(level)->describe(&scratch->marks, verifier->print_stars, FPI_MOST_RAYS,
                                           &scratch->stars);
    return fpi_verifier_compare_marks(verifier, &scratch->marks, &scratch->stars, scratch);
}

void fpi_verifier_describe_as_print(const fpi_verifier *verifier, fpi_stars *stars) {
    fpi_seeds_kernels_for(verifier->simd_level)
        ->describe(&verifier->marks, PRINT_STARS_FOR_PARTIAL, FPI_MOST_RAYS, stars);
}
