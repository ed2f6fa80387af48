/*
 * Decides which query minutiae vote, which clusters each one visits, and how many of its cells a
 * posting there must have. Evidence is the log of the odds that two minutiae are the same one.
 */
#include "backends/mcc/tuned/tuned.h"

#include "core/error.h"
#include "core/sort.h"
#include "print/geometry.h"

enum {
    QUERY_MINUTIAE = 80,
    LEAST_HITS = 2,
    DIRECTION_NOISE = 4, /* degrees; rounding out to whole keys adds about 6 more */
    TURN_TOLERANCE = 26
};

#define FOUND_AGAIN 0.4 /* the chance that a neighbour sets its cell in the mate */
#define MISS_COST 0.5   /* -log(1 - FOUND_AGAIN) */
#define GOOD_HIT 1.7    /* a hit in a rather empty code */
#define RANK_COST 0.16  /* for each step in the square root of the posting's rank */
#define FLOW_GAIN 3.0   /* for a point whose flow is sure and agrees, over one at right angles */
#define FLOW_SHARE 0.8  /* flow and cells say some of the same */

typedef struct effort {
    uint32_t askers;
    double least_flow, least_evidence;
} effort;

static const effort EFFORTS[] = {
    [FPI_EFFORT_FAST] = {24, 0.5, 5.8},
    [FPI_EFFORT_BALANCED] = {40, -1, 4.5},
    [FPI_EFFORT_THOROUGH] = {64, -3, 3.5},
};

static void value_grades(fpi_mcc_worth *worth) {
    for (int fill = 0; fill < MCC_GRADES; fill++) {
        /* Neighbours bunch, so even an empty code is hit more often than its fill suggests. */
        double luck = 0.05 + 0.75 * (fill + 0.5) * MCC_FILL_STEP / MCC_CELL_BITS;
        double hit = fpi_log(1 + FOUND_AGAIN / ((1 - FOUND_AGAIN) * luck));
        for (int rank = 0; rank < MCC_GRADES; rank++) {
            double base = RANK_COST * (6 - sqrt((rank + 0.5) * MCC_RANK_STEP));
            *worth++ = (fpi_mcc_worth){(int16_t)(MCC_NAT * hit), (int16_t)(MCC_NAT * base)};
        }
    }
}

static double flow_gap(int32_t product, int32_t best) {
    return FLOW_GAIN * (product - best) / (MCC_FLOW_POINT_BITS / 2.0 * 255 * FPI_CENTRE_ONE);
}

/* The evidence for the cluster with the `best` product, against a posting taken at random. */
static double best_flow(const fpi_clusters *clusters, const int32_t *products, int32_t best) {
    double likelihood = 0, members = 0;
    for (uint32_t i = 0; i < clusters->count; i++) {
        likelihood += (clusters->members[i] + 1.0) * fpi_exp(flow_gap(products[i], best));
        members += clusters->members[i] + 1.0;
    }
    return fpi_log(members / likelihood);
}

static fpi_status plan_visits(const fpi_host *host, const fpi_clusters *clusters, effort aim,
                              uint16_t asker, fpi_mcc_plan *plan, fpi_error *error) {
    const fpi_mcc_question *question = &((fpi_mcc_asker *)plan->askers.data)[asker].question;
    fpi_cluster_kernels_for(host->simd_level)
        ->weigh(clusters, question->flow_weights, plan->products);
    int32_t best = INT32_MIN;
    for (uint32_t i = 0; i < clusters->count; i++)
        best = FPI_MAX(best, plan->products[i]);
    double top = best_flow(clusters, plan->products, best), asked = question->cell_count;
    /* A minutia with few neighbours can still vote if it finds them all. */
    double needed = FPI_MIN(aim.least_evidence, 0.9 * asked) + MISS_COST * asked;
    for (uint32_t i = 0; i < clusters->count; i++) {
        double flow = top + flow_gap(plan->products[i], best),
               evidence = FLOW_SHARE * flow - needed;
        double least_hits = FPI_MAX(ceil(-evidence / GOOD_HIT), LEAST_HITS);
        if (flow < FPI_MIN(aim.least_flow, top) || least_hits > asked)
            continue;
        fpi_mcc_visit visit = {asker, (uint16_t)i, (int16_t)(MCC_NAT * evidence),
                               (uint16_t)least_hits};
        FPI_TRY(fpi_buffer_append(host, &plan->visits, &visit, sizeof visit, error));
    }
    return FPI_OK;
}

/* The best minutiae first, and of equal ones those nearest the middle. */
static void order_minutiae(const fpi_scene *scene, fpi_point middle, fpi_keyed *order) {
    for (uint32_t i = 0; i < scene->count; i++) {
        uint64_t distance = (uint64_t)fpi_squared_distance(scene->points[i], middle);
        order[i] = (fpi_keyed){(uint64_t)scene->ranks[i] << 32 | distance, i};
    }
    fpi_sort(order, order + scene->count, scene->count);
}

fpi_status fpi_mcc_plan_make(const fpi_host *host, const fpi_mcc_model *model,
                             const fpi_probe *probe, fpi_mcc_plan *plan, fpi_error *error) {
    effort aim = EFFORTS[probe->effort];
    aim.least_evidence += probe->latent ? 0 : 1; /* whole prints have evidence to spare */
    value_grades(plan->worth);
    plan->most_turn = FPI_DEGREES(probe->rotation + DIRECTION_NOISE);
    plan->shift_tolerance = probe->latent ? 16 : 24;
    plan->turn_tolerance = TURN_TOLERANCE;
    plan->askers.size = plan->visits.size = 0;

    fpi_scene *scene = &plan->scene;
    fpi_scene_init(scene, probe->print, QUERY_MINUTIAE, 0);
    FPI_TRY(fpi_buffer_reserve(host, &plan->keys, 2 * sizeof(fpi_keyed) * scene->count, error));
    fpi_keyed *order = plan->keys.data;
    fpi_point middle = fpi_print_middle(probe->print);
    order_minutiae(scene, middle, order);
    for (uint32_t i = 0, count = 0; i < scene->count && count < aim.askers; i++) {
        uint32_t centre = (uint32_t)order[i].value;
        fpi_point point = scene->points[centre];
        fpi_mcc_asker asker = {.x = (int16_t)(point.x - middle.x),
                               .y = (int16_t)(point.y - middle.y),
                               .angle = point.angle,
                               .minutia = (uint16_t)centre};
        fpi_mcc_code_kernels_for(host->simd_level)
            ->ask(model->tables, scene, centre, &asker.question);
        if (asker.question.cell_count < LEAST_HITS)
            continue;
        FPI_TRY(fpi_buffer_append(host, &plan->askers, &asker, sizeof asker, error));
        FPI_TRY(plan_visits(host, model->clusters, aim, (uint16_t)count++, plan, error));
    }
    if (plan->askers.size == 0)
        return fpi_fail(error, FPI_ERROR_UNSEARCHABLE,
                        "the query is unsearchable: none of its minutiae has two others nearby");
    return FPI_OK;
}

void fpi_mcc_plan_release(const fpi_host *host, fpi_mcc_plan *plan) {
    fpi_buffer_release(host, &plan->askers);
    fpi_buffer_release(host, &plan->visits);
    fpi_buffer_release(host, &plan->keys);
}
