#include "backends/votes_kernel.h"

#include "backends/votes.h"
#include "print/vector_geometry.h"
#include "simd/across.h"

/* A vote meets so many others on each side, which bounds the work on prints with very many. */
enum { WINDOW = 24, MEAN_WINDOW = 32 };

enum { WIDEST_TURN = 31 }; /* 256 to the turn: votes this far apart never agree */

/* x is worked out in the low half of each 32-bit lane and y in the high half, in half steps. */
static void land(int x, int y, const uint32_t *places, const uint32_t *marks, size_t count,
                 fpi_vote_pose *poses) {
    vi16 with_cosine = (vi16)vu32_splat((uint16_t)x | (uint32_t)y << 16);
    vi16 with_sine = (vi16)vu32_splat((uint16_t)y | (uint32_t)-x << 16);
    for (size_t i = 0; i < count; i += LANES32) {
        vu32 place = vu32_load(places + i), mark = vu32_load(marks + i),
             rotation = mark & UINT8_MAX;
        vu16 angle = (vu16)(rotation << 8 | rotation << 24);
        vi16 turned = vi16_mul_q15(vi16_cosine(angle), with_cosine) +
                      vi16_mul_q15(vi16_sine(angle), with_sine);
        vi16 cell = (vi16)((place >> FPI_VOTE_PRINT_BITS & 127) | (place >> 25) << 16);
        vi16 point = cell * (FPI_VOTE_STEP / 2) + (FPI_VOTE_STEP / 4 - FPI_VOTE_REACH / 2);
        vu32 landing = (vu32)((point - turned) >> 1);
        vu32 weight = ((mark >> 8 & UINT8_MAX) + 1) / FPI_SUPPORT_STEP;
        vu32_store(poses + i,
                   (landing & 0xff) | (landing >> 8 & 0xff00) | rotation << 16 | weight << 24);
    }
}

/*
 * One point of the query can fit a print only once. Of the votes that it gives one print, which lie
 * side by side, only the nearest therefore supports another vote.
 */
typedef struct columns {
    uint8_t *x, *y, *rotation, *weight, *support;
    uint8_t *follows; /* all ones if the vote before is for the same print */
    uint8_t *repeats; /* and from the same point */
} columns;

static void unpack(const fpi_vote *restrict votes, size_t count, uint8_t *restrict x,
                   uint8_t *restrict y, uint8_t *restrict rotation, uint8_t *restrict weight,
                   uint8_t *restrict follows, uint8_t *restrict repeats) {
    for (size_t i = 0; i < count; i++) {
        uint32_t pose = (uint32_t)votes[i].bits;
        uint32_t change = (uint32_t)((votes[i].bits ^ votes[i + 1].bits) >> 32);
        x[i] = (uint8_t)pose;
        y[i] = (uint8_t)(pose >> 8);
        rotation[i] = (uint8_t)(pose >> 16);
        weight[i] = (uint8_t)(pose >> 24);
        follows[i + 1] = (uint16_t)change ? 0 : UINT8_MAX;
        repeats[i + 1] = change ? 0 : UINT8_MAX;
    }
    follows[0] = 0;
    memset(follows + count, 0, FPI_VOTE_PADDING);
}

typedef struct poses {
    vu8 x, y, rotation;
} poses;

VECTOR_INLINE poses poses_at(const columns *votes, ptrdiff_t i) {
    return (poses){vu8_load(votes->x + i), vu8_load(votes->y + i), vu8_load(votes->rotation + i)};
}

/* Poses agree if their three gaps add up to at most `most`, once the turn is scaled. */
typedef struct agreement {
    vu16 turn_sixteenths;
    vu8 most;
} agreement;

/* No product passes a byte, so two are multiplied in each 16-bit lane. */
VECTOR_INLINE vu8 agrees(poses a, poses b, agreement rule) {
    vu8 turn = vu8_min(vi8_magnitude((vi8)(a.rotation - b.rotation)), vu8_splat(WIDEST_TURN));
    vu8 gap = vu8_add_saturated(vi8_magnitude((vi8)(a.x - b.x)), vi8_magnitude((vi8)(a.y - b.y)));
    gap = vu8_add_saturated(gap, (vu8)((vu16)turn * rule.turn_sixteenths >> 4) & 15);
    return (vu8)((gap <= rule.most) & ((vi8)turn < WIDEST_TURN));
}

static agreement agreement_of(int shift_tolerance, int turn_tolerance) {
    int most = shift_tolerance * 2 / FPI_LANDING_STEP;
    int sixteenths = (most * 360 * 8 + turn_tolerance * 256 - 1) / (turn_tolerance * 256);
    return (agreement){vu16_splat((uint16_t)FPI_MIN(sixteenths, 8)), vu8_splat((uint8_t)most)};
}

static void add_support(columns votes, ptrdiff_t count, agreement rule) {
    for (ptrdiff_t i = 0; i < count; i += LANES8) {
        poses own = poses_at(&votes, i);
        vu8 support = vu8_load(votes.weight + i);
        vu8 before = vu8_load(votes.follows + i), after = vu8_load(votes.follows + i + 1);
        for (ptrdiff_t step = 1; step <= WINDOW && vi8_bits((vi8)(before | after)); step++) {
            support = vu8_add_saturated(support, vu8_load(votes.weight + i - step) & before &
                                                     ~vu8_load(votes.repeats + i - step + 1) &
                                                     agrees(own, poses_at(&votes, i - step), rule));
            support = vu8_add_saturated(support, vu8_load(votes.weight + i + step) & after &
                                                     ~vu8_load(votes.repeats + i + step) &
                                                     agrees(own, poses_at(&votes, i + step), rule));
            before &= vu8_load(votes.follows + i - step);
            after &= vu8_load(votes.follows + i + step + 1);
        }
        vu8_store(votes.support + i, support);
    }
}

/* Sums signed bytes, two by two. */
VECTOR_INLINE vi16 paired(vu8 bytes) {
    return ((vi16)((vu16)bytes << 8) >> 8) + ((vi16)bytes >> 8);
}

/* The plain mean of the votes from `first` to `end` - 1 that agree with `pose`. */
VECTOR_INLINE fpi_vote_pose mean_pose(const columns *votes, ptrdiff_t first, ptrdiff_t end,
                                      fpi_vote_pose pose, agreement rule) {
    poses own = {vu8_splat(pose.x), vu8_splat(pose.y), vu8_splat(pose.rotation)};
    vi16 x = {0}, y = {0}, rotation = {0}, ones = vi16_splat(1);
    int count = 0;
    for (ptrdiff_t i = first; i < end; i += LANES8) {
        poses other = poses_at(votes, i);
        vu8 counts = agrees(own, other, rule) & (vu8)(vi8_lane_numbers() < (int8_t)(end - i));
        x += paired((other.x - own.x) & counts);
        y += paired((other.y - own.y) & counts);
        rotation += paired((other.rotation - own.rotation) & counts);
        count += __builtin_popcountll(vi8_bits((vi8)counts));
    }
    float share = 1 / (float)count;
    pose.x += (int)((float)vi32_sum(vi16_dot_pairs(x, ones)) * share + 256.5F);
    pose.y += (int)((float)vi32_sum(vi16_dot_pairs(y, ones)) * share + 256.5F);
    pose.rotation += (int)((float)vi32_sum(vi16_dot_pairs(rotation, ones)) * share + 256.5F);
    return pose;
}

static size_t tally(fpi_vote *votes, size_t count, int shift_tolerance, int turn_tolerance,
                    void *scratch, fpi_vote *leaders) {
    uint64_t *best = scratch; /* for each print: the print, the support and the vote's place */
    size_t stride = count + (size_t)2 * FPI_VOTE_PADDING;
    uint8_t *column = (uint8_t *)(best + FPI_BIN_PRINTS + 1) + FPI_VOTE_PADDING;
    columns all = {column,
                   column + stride,
                   column + 2 * stride,
                   column + 3 * stride,
                   column + 4 * stride,
                   column + 5 * stride,
                   column + 6 * stride};
    agreement rule = agreement_of(shift_tolerance, turn_tolerance);
    votes[count].bits = 0;
    unpack(votes, count, all.x, all.y, all.rotation, all.weight, all.follows, all.repeats);
    add_support(all, (ptrdiff_t)count, rule);

    /* Prints rise, so one running maximum restarts by itself at each. */
    uint32_t starts[FPI_BIN_PRINTS + 2] = {0};
    uint64_t running = 0;
    size_t prints = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t rank = (uint64_t)votes[i].print << 40 | (uint64_t)all.support[i] << 32 | i;
        best[prints] = running = FPI_MAX(running, rank);
        starts[prints + 1] = (uint32_t)i + 1;
        prints += !all.follows[i + 1];
    }

    uint16_t seconded[FPI_BIN_PRINTS + 1] = {0};
    size_t seconded_count = 0;
    for (size_t print = 0; print < prints; print++) {
        fpi_vote leader = votes[(uint32_t)best[print]];
        uint8_t support = (uint8_t)(best[print] >> 32);
        seconded[seconded_count] = (uint16_t)print;
        seconded_count += support > leader.pose.weight;
        leaders[print].bits = (leader.bits & ~(uint64_t)0xff000000) | (uint64_t)support << 24;
    }
    for (size_t i = 0; i < seconded_count; i++) {
        size_t print = seconded[i];
        ptrdiff_t first =
            FPI_MAX((ptrdiff_t)starts[print], (ptrdiff_t)(uint32_t)best[print] - (MEAN_WINDOW - 1));
        ptrdiff_t end = FPI_MIN((ptrdiff_t)starts[print + 1], first + MEAN_WINDOW);
        leaders[print].pose = mean_pose(&all, first, end, leaders[print].pose, rule);
    }
    return prints;
}

const fpi_votes_kernels FPI_KERNELS(fpi_votes) = {land, tally};
