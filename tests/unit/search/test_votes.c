/* The vote box and the sorting that cuts lists. */
#include "support.h"

#include "backends/votes.h"
#include "core/host.h"
#include "core/sort.h"
#include "print/geometry.h"

enum { PRINTS = 5000, VOTERS = 12, MATE = 4321, NOISE = 900 };

/* Every voter votes twice for the mate turned a quarter and shifted by (100, -60), and for noise.
 */
static void vote(void *argument, const fpi_segment *segment, size_t first, size_t end,
                 fpi_ballot *ballot, uint32_t worker) {
    (void)argument, (void)worker;
    for (size_t voter = first; voter < end; voter++) {
        int x = (int)voter * 16 - 80, y = (int)(voter % 3) * 40;
        uint32_t places[NOISE + 20] = {0}, marks[NOISE + 20] = {0};
        size_t count = 0;
        uint64_t random = voter;
        for (int i = 0; i <= NOISE; i++) {
            uint64_t bits = fpi_random(&random);
            uint32_t print = (i ? (uint32_t)(bits % PRINTS) : MATE) - segment->first_slot;
            places[count] =
                i ? fpi_vote_place(print, (int)(bits >> 20 & 63), (int)(bits >> 30 & 63))
                  : fpi_vote_place(print, y + 100, -x - 60);
            marks[count] =
                i ? fpi_vote_mark(bits >> 40 & 63, 2 + (bits >> 50 & 7)) : fpi_vote_mark(64, 20);
            count += print < segment->print_count;
            if (i == 0 && count) {
                places[count] = places[0];
                marks[count++] = marks[0];
            }
        }
        fpi_votes_cast(ballot, x, y, places, marks, count);
    }
}

/* Returns how many hits came. */
static size_t collect(const char *simd, uint32_t threads, uint32_t split, uint32_t wanted,
                      const uint64_t *eligible, fpi_hit by_slot[PRINTS]) {
    fpi_context *context = context_at(simd, threads);
    fpi_hosting hosting;
    fpi_hosting_init(&hosting, context, NULL, "testing");
    fpi_segment segments[2] = {{.print_count = split},
                               {.first_slot = split, .print_count = PRINTS - split}};
    fpi_gallery gallery = {sizeof gallery, PRINTS, 2, segments, eligible, PRINTS};
    fpi_poll poll = {VOTERS, vote, NULL, 16, 20, 1};
    fpi_vote_box *box = NULL;
    const fpi_hit *hits;
    size_t count;
    ASSERT_OK(
        fpi_votes_collect(&hosting.host, &box, &poll, &gallery, wanted, &hits, &count, &error));
    memset(by_slot, 0, PRINTS * sizeof *by_slot);
    for (size_t i = 0; i < count; i++)
        by_slot[hits[i].slot] = hits[i];
    fpi_votes_release(&hosting.host, box);
    fpi_context_release(context);
    return count;
}

static fpi_hit all[PRINTS], other[PRINTS];

START_TEST(agreeing_voters_add_up_and_give_the_pose) {
    ck_assert_uint_eq(collect(NULL, 1, PRINTS, 1, NULL, all), 1);
    fpi_hit hit = all[MATE];
    ck_assert_double_eq(hit.score, VOTERS * 20);
    ck_assert_int_eq(hit.rotation, FPI_QUARTER_TURN);
    ck_assert_int_le(abs(hit.print_x - (hit.query_y + 100)), 4);
    ck_assert_int_le(abs(hit.print_y - (-hit.query_x - 60)), 4);
}
END_TEST

START_TEST(levels_threads_and_segments_give_one_tally) {
    ck_assert_uint_gt(collect("portable", 1, PRINTS, PRINTS, NULL, all), PRINTS / 2);
    for (const char *const *simd = simd_levels(); *simd; simd++) {
        collect(*simd, 3, 777, PRINTS, NULL, other);
        ck_assert(memcmp((char *)all, (char *)other, sizeof all) == 0);
    }
}
END_TEST

START_TEST(the_cut_keeps_ties_and_counts_only_the_eligible) {
    uint64_t even_slots[PRINTS / 64 + 1];
    memset(even_slots, 0x55, sizeof even_slots);
    collect(NULL, 1, PRINTS, PRINTS, NULL, all);
    collect(NULL, 1, PRINTS, 50, even_slots, other);
    size_t wrong = 0;
    for (size_t slot = 0; slot < PRINTS; slot++) {
        size_t ahead = 0;
        for (size_t rival = 0; rival < PRINTS && ahead < 50; rival += 2)
            ahead += all[rival].score > all[slot].score;
        wrong += other[slot].score != (slot % 2 == 0 && ahead < 50 ? all[slot].score : 0);
    }
    ck_assert_uint_eq(wrong, 0);
}
END_TEST

START_TEST(sorting_is_stable_and_selection_agrees_with_it) {
    static fpi_keyed items[600], scratch[600];
    static uint64_t keys[600];
    uint64_t random = 1;
    for (size_t count = 1; count <= 600; count = count * 2 + 1) {
        for (size_t i = 0; i < count; i++) {
            keys[i] = fpi_best_first(((double)(fpi_random(&random) % 200) - 100) / 3);
            items[i] = (fpi_keyed){keys[i], i};
        }
        fpi_sort(items, scratch, count);
        for (size_t i = 1; i < count; i++)
            ck_assert(items[i - 1].key < items[i].key ||
                      (items[i - 1].key == items[i].key && items[i - 1].value < items[i].value));
        ck_assert_uint_eq(fpi_select(keys, count, count / 3), items[count / 3].key);
    }
    ck_assert(fpi_best_first(2) < fpi_best_first(1) && fpi_best_first(0) < fpi_best_first(-1));
    ck_assert(fpi_best_first(-1) < fpi_best_first(-2) && fpi_best_first(-0.0) == fpi_best_first(0));
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("votes", agreeing_voters_add_up_and_give_the_pose,
                    levels_threads_and_segments_give_one_tally,
                    the_cut_keeps_ties_and_counts_only_the_eligible,
                    sorting_is_stable_and_selection_agrees_with_it);
}
