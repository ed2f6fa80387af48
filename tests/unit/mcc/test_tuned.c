#include "backends/mcc/tuned/tuned.h"
#include "rig.h"

enum { FINGERS = 40 };

static fpi_scene scene;
static fpi_mcc_grid grid;

static int cell_bit(const fpi_mcc_codes *codes, uint32_t bit) {
    return ((const uint8_t *)codes->cells)[bit / 8] >> bit % 8 & 1;
}

static void encode_pair(fpi_point neighbour, fpi_mcc_codes *codes, fpi_mcc_question *question) {
    const fpi_point points[] = {{0}, neighbour};
    fpi_scene_init(&scene, &(fpi_print_view){points, .minutia_count = 2}, 2, 0);
    fpi_mcc_code_kernels_for(fpi_simd_detect())->encode(&grid, &scene, 0, codes);
    fpi_mcc_code_kernels_for(fpi_simd_detect())->ask(&grid, &scene, 0, question);
}

static int is_found(fpi_point asked, fpi_point stored) {
    fpi_mcc_codes codes;
    fpi_mcc_question question, unused;
    encode_pair(asked, &codes, &question);
    encode_pair(stored, &codes, &unused);
    return question.cell_count == 1 ? cell_bit(&codes, question.cells[0]) : -1;
}

static fpi_point polar(double distance, double bearing, int degrees) {
    return (fpi_point){(int16_t)lround(distance * cos(bearing)),
                       (int16_t)lround(distance * sin(bearing)), (uint16_t)FPI_DEGREES(degrees), 0,
                       0};
}

START_TEST(a_neighbour_is_found_near_its_place_and_nowhere_else) {
    fpi_mcc_grid_init(&grid);
    ck_assert_uint_eq(grid.ring_start[MCC_RINGS], MCC_RING_CELLS);
    uint64_t random = 1;
    for (int trial = 0; trial < 300; trial++) {
        double distance = 12 + 124 * fpi_random_unit(&random),
               bearing = 7 * fpi_random_unit(&random);
        int degrees = trial % 2 * 180 + trial % 120 - 60;
        fpi_point asked = polar(distance, bearing, degrees);
        ck_assert_int_eq(is_found(asked, polar(distance + 1, bearing + 0.02, degrees + 10)), 1);
        ck_assert_int_eq(is_found(asked, polar(distance, bearing, degrees + 180)), 0);
        ck_assert_int_eq(is_found(asked, polar(distance + 25, bearing, degrees)), 0);
        ck_assert_int_eq(is_found(asked, polar(distance, bearing + 1.1, degrees)), 0);
    }
}
END_TEST

START_TEST(flow_codes_differ_by_the_turn_of_the_ridges) {
    for (int a = 0; a < 32; a++)
        for (int b = 0; b < 32; b += 3)
            ck_assert_int_eq(__builtin_popcount(fpi_mcc_flow_bits((uint16_t)(a << 11)) ^
                                                fpi_mcc_flow_bits((uint16_t)(b << 11))),
                             FPI_MIN(abs(a - b), 32 - abs(a - b)));
    fpi_mcc_grid_init(&grid);
    fpi_mcc_codes ending, opposite;
    fpi_mcc_question question;
    encode_pair(polar(90, 0, 45), &ending, &question);
    encode_pair(polar(90, 0, 225), &opposite, &question);
    ck_assert_mem_eq(ending.flow, opposite.flow, sizeof ending.flow);
    ck_assert_uint_eq(ending.flow[6], fpi_mcc_flow_bits(FPI_QUARTER_TURN)); /* at the neighbour */
    ck_assert_uint_eq(ending.flow[3], 0);                                   /* on the far side */
}
END_TEST

/* The votes of a scan, from the records in the order of the postings. */
static size_t plain_scan(const fpi_mcc_tuned_record *records, fpi_posting_run run,
                         const fpi_mcc_plan *plan, fpi_mcc_visit visit, fpi_mcc_scan *votes) {
    const fpi_mcc_asker *asker = (const fpi_mcc_asker *)plan->askers.data + visit.asker;
    size_t count = 0;
    for (const fpi_mcc_tuned_record *record = records + run.first; record < records + run.end;
         record++) {
        int hits = 0;
        for (uint32_t i = 0; i < asker->question.cell_count; i++)
            hits += cell_bit(&record->codes, asker->question.cells[i]);
        votes->places[count] = record->posting.place;
        count += hits >= visit.least_hits &&
                 fpi_mcc_judge(plan->worth, asker, visit, record->posting,
                               FPI_MIN(hits, visit.least_hits + 15), votes->marks + count);
    }
    return count;
}

/* With one cluster, postings are in order of direction and then of print. */
static size_t sorted_records(const rig *self, const fpi_prints *prints,
                             fpi_mcc_tuned_record *sorted) {
    static fpi_mcc_tuned_record records[FINGERS * SIMULATED_MOST_MINUTIAE];
    size_t count = 0, placed = 0;
    for (uint32_t i = 0; i < FINGERS; i++) {
        fpi_print_view print = fpi_prints_view(prints, i);
        count += self->model->profile->encode(self->model, FPI_SIMD_PORTABLE, &print, i, &scene,
                                              records + count);
    }
    for (int direction = 0; direction < MCC_DIRECTIONS; direction++)
        for (size_t i = 0; i < count; i++)
            if (records[i].posting.angle / 8 == direction)
                sorted[placed++] = records[i];
    return count;
}

START_TEST(scans_equal_a_plain_count_at_every_level) {
    static fpi_mcc_tuned_record records[FINGERS * SIMULATED_MOST_MINUTIAE];
    static fpi_mcc_scan expected, got;
    static fpi_mcc_plan plan;
    fpi_prints *prints = simulated(FINGERS, 0, SIMULATED_ROLLED);
    rig self;
    rig_start(&self, (recipe){"default", .settings = {{"clusters", "1"}}}, prints);
    size_t count = sorted_records(&self, prints, records), total = 0;
    fpi_print_view print = fpi_prints_view(prints, 0);
    self.probe.print = &print;
    ASSERT_OK(fpi_mcc_plan_make(self.host, self.model, &self.probe, &plan, &error));
    uint64_t random = 5;
    for (const char *const *simd = simd_levels(); *simd; simd++) {
        fpi_context *context = context_at(*simd, 1);
        for (uint16_t asker = 0; asker < 30; asker++) {
            fpi_mcc_visit visit = {asker, 0, (int16_t)(-MCC_NAT * (asker % 9)),
                                   (uint16_t)(2 + asker % 7)};
            uint32_t first = asker % 3 ? (uint32_t)(fpi_random(&random) % count) : 0;
            fpi_posting_run run = {
                first,
                (uint32_t)(asker % 2 ? first + 1 + fpi_random(&random) % (count - first) : count)};
            size_t votes = plain_scan(records, run, &plan, visit, &expected);
            ck_assert_uint_eq(fpi_mcc_scan_kernels_for(context->simd_level)
                                  ->scan(self.gallery.segments, run,
                                         (fpi_mcc_asker *)plan.askers.data + asker, visit,
                                         plan.worth, &got),
                              votes);
            ck_assert(!memcmp(got.places, expected.places, votes * sizeof *got.places) &&
                      !memcmp(got.marks, expected.marks, votes * sizeof *got.marks));
            total += votes;
        }
        fpi_context_release(context);
    }
    ck_assert_uint_gt(total, 1000);
    fpi_mcc_plan_release(self.host, &plan);
    rig_stop(&self);
    fpi_prints_release(prints);
}
END_TEST

static size_t leader(const fpi_hit *hits) {
    size_t best = 0;
    for (size_t slot = 1; slot < MOST_PRINTS; slot++)
        best = hits[slot].score > hits[best].score ? slot : best;
    return best;
}

START_TEST(latents_lead_the_vote_even_without_a_sample) {
    fpi_prints *prints = simulated(FINGERS, 0, SIMULATED_ROLLED), *none = new_prints();
    fpi_prints *latents = simulated(FINGERS, 1, SIMULATED_LATENT);
    for (int trained = 0; trained < 2; trained++) {
        rig self;
        rig_start(&self,
                  (recipe){"default", .settings = {{"clusters", "64"}},
                           .sample = trained ? prints : none},
                  prints);
        ck_assert_uint_eq(self.model->clusters->count, 64);
        int found = 0;
        for (size_t finger = 0; finger < FINGERS; finger++) {
            fpi_hit hits[MOST_PRINTS];
            ASSERT_OK(rig_search(&self, moved(fpi_prints_view(latents, finger), finger % 4, 50, 0),
                                 hits));
            found += leader(hits) == finger;
        }
        ck_assert_int_ge(found, FINGERS * 4 / 5);
        rig_stop(&self);
    }
    fpi_prints_release(latents);
    fpi_prints_release(none);
    fpi_prints_release(prints);
}
END_TEST

START_TEST(hints_give_the_pose_and_the_rotation_limit_holds) {
    fpi_prints *prints = simulated(8, 0, SIMULATED_ROLLED);
    rig self;
    rig_start(&self, (recipe){"default", .settings = {{"clusters", "16"}}}, prints);
    for (int turns = 0; turns < 4; turns++) {
        fpi_print_view print = moved(fpi_prints_view(prints, 5), turns, -3000, 41);
        fpi_hit hits[MOST_PRINTS];
        self.probe.rotation = 180;
        ASSERT_OK(rig_search(&self, print, hits));
        fpi_hit hit = hits[5];
        ck_assert_uint_eq(leader(hits), 5);
        ck_assert_int_lt(fpi_angle_gap(hit.rotation, (uint16_t)(-turns * FPI_QUARTER_TURN)),
                         FPI_DEGREES(12));
        self.probe.rotation = 45;
        ASSERT_OK(rig_search(&self, print, hits));
        ck_assert(turns ? hits[5].score < hit.score / 4 : hits[5].score > hit.score * 0.9);
        fpi_point pivot = {hit.print_x, hit.print_y, 0, 0, 0};
        pivot = *moved((fpi_print_view){&pivot, .minutia_count = 1}, turns, 0, 0).minutiae;
        ck_assert_double_lt(hypot(pivot.x - hit.query_x, pivot.y - hit.query_y), 16);
    }
    rig_stop(&self);
    fpi_prints_release(prints);
}
END_TEST

START_TEST(a_hit_does_not_depend_on_the_rest_of_the_gallery) {
    fpi_prints *few = simulated(3, 0, SIMULATED_ROLLED),
               *many = simulated(FINGERS, 0, SIMULATED_ROLLED);
    fpi_prints *latents = simulated(2, 1, SIMULATED_LATENT);
    fpi_hit hits[2][MOST_PRINTS];
    for (int i = 0; i < 2; i++) {
        rig self;
        rig_start(&self, (recipe){"default", .settings = {{"clusters", "16"}}, .sample = few},
                  i ? many : few);
        ASSERT_OK(rig_search(&self, fpi_prints_view(latents, 1), hits[i]));
        rig_stop(&self);
    }
    ck_assert_double_gt(hits[0][1].score, 0);
    ck_assert_mem_eq(hits[0], hits[1], 3 * sizeof(fpi_hit));
    fpi_prints_release(latents);
    fpi_prints_release(many);
    fpi_prints_release(few);
}
END_TEST

START_TEST(more_effort_casts_more_votes) {
    fpi_prints *prints = simulated(FINGERS, 0, SIMULATED_ROLLED);
    rig self;
    rig_start(&self, (recipe){"default", .settings = {{"clusters", "16"}}}, prints);
    double before = 0;
    for (self.probe.effort = 0; self.probe.effort <= FPI_EFFORT_THOROUGH; self.probe.effort++) {
        fpi_hit hits[MOST_PRINTS];
        ASSERT_OK(rig_search(&self, fpi_prints_view(prints, 0), hits));
        double sum = 0;
        for (size_t slot = 1; slot < FINGERS; slot++)
            sum += fmax(hits[slot].score, 0);
        ck_assert_double_gt(sum, before);
        before = sum;
    }
    rig_stop(&self);
    fpi_prints_release(prints);
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("tuned", a_neighbour_is_found_near_its_place_and_nowhere_else,
                    flow_codes_differ_by_the_turn_of_the_ridges,
                    scans_equal_a_plain_count_at_every_level,
                    latents_lead_the_vote_even_without_a_sample,
                    hints_give_the_pose_and_the_rotation_limit_holds,
                    a_hit_does_not_depend_on_the_rest_of_the_gallery, more_effort_casts_more_votes);
}
