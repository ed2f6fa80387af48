#include "backends/triplet/tuned/probes.h"

#include "backends/triplet/tuned/layout.h"
#include "core/error.h"
#include "print/geometry.h"

#include <string.h>

typedef struct shape {
    int measures[FPI_MEASURES];
    int direction, x, y;
} shape;

/* How many triangles are looked up, and by how many nats a vote may fall short of perfect. */
typedef struct breadth {
    uint32_t triangles;
    float window;
} breadth;

static const breadth LATENT_BREADTHS[] = {
    [FPI_EFFORT_FAST] = {140, 3.7F},
    [FPI_EFFORT_BALANCED] = {140, 4.3F},
    [FPI_EFFORT_THOROUGH] = {300, 6},
};
static const breadth FULL_BREADTHS[] = {
    [FPI_EFFORT_FAST] = {400, 2.4F},
    [FPI_EFFORT_BALANCED] = {400, 3.2F},
    [FPI_EFFORT_THOROUGH] = {800, 4.8F},
};

/* A latent may be any patch of the query, and has larger triangles, as it lacks some minutiae. */
static const breadth REVERSE_BREADTHS[] = {
    [FPI_EFFORT_FAST] = {FPI_MOST_QUERY_TRIANGLES, 3.3F},
    [FPI_EFFORT_BALANCED] = {FPI_MOST_QUERY_TRIANGLES, 4.6F},
    [FPI_EFFORT_THOROUGH] = {FPI_MOST_QUERY_TRIANGLES, 6},
};

#define PERFECT_VOTE 8.3F /* in nats, for a middling triangle */

/* A cell is read if its centre lies this many nats inside the window. */
#define CELL_MARGIN 0.9F

enum {
    WEIGHT_PER_NAT = 4,
    TURN_MARGIN = 4,
    COMBINATIONS = FPI_BIN_CHOICES * FPI_BIN_CHOICES * FPI_BIN_CHOICES
};

/* One bin for each of three measures. */
typedef struct combination {
    int bins[3];
    uint8_t picks[3];
    float cost; /* half the squared error, in deviations, to the bins' centres */
} combination;

static uint32_t quarter_losses(int offset, float variance) {
    uint32_t losses = 0;
    for (int quarter = 0; quarter < 4; quarter++) {
        float error = (float)(offset - 4 * quarter) - 1.5F;
        float loss = error * error / (2 * variance) * WEIGHT_PER_NAT + 0.5F;
        losses |= (uint32_t)FPI_MIN(loss, UINT8_MAX) << 8 * quarter;
    }
    return losses;
}

/* Lists the combinations within the budget, and fills the voter's `losses` for these measures. */
static int combine(const int *measures, float variance, float budget, uint32_t *losses,
                   combination *made) {
    int bins[3 * FPI_BIN_CHOICES], count = 0;
    float costs[3 * FPI_BIN_CHOICES];
    for (int pick = 0; pick < 3 * FPI_BIN_CHOICES; pick++) {
        int measure = measures[pick / FPI_BIN_CHOICES];
        bins[pick] = (measure >> 4) + pick % FPI_BIN_CHOICES - 1;
        int offset = measure - bins[pick] * FPI_BIN;
        float from_centre = (float)offset - 7.5F;
        costs[pick] = from_centre * from_centre / (2 * (variance + FPI_BIN * FPI_BIN / 12.0F));
        losses[pick] = quarter_losses(offset, variance);
    }
    for (int a = 0; a < FPI_BIN_CHOICES; a++) {
        for (int b = FPI_BIN_CHOICES; b < 2 * FPI_BIN_CHOICES; b++) {
            for (int c = 2 * FPI_BIN_CHOICES; c < 3 * FPI_BIN_CHOICES; c++) {
                made[count] = (combination){{bins[a], bins[b], bins[c]},
                                            {(uint8_t)a, (uint8_t)b, (uint8_t)c},
                                            costs[a] + costs[b] + costs[c]};
                count += made[count].cost <= budget;
            }
        }
    }
    return count;
}

static fpi_status add_voter(const fpi_host *host, fpi_probe_plan *plan, const shape *triangle,
                            float weight, float window, fpi_error *error) {
    float budget = window - CELL_MARGIN;
    float base = (float)triangle->measures[FPI_BASE];
    /* Skin stretches a long base, and noise turns a short one, with all three angles. */
    float length_variance = 30 + 0.0012F * base * base;
    float angle_variance = 16 + 150000 / (base * base);
    fpi_voter voter = {
        .first_probe = (uint32_t)(plan->probes.size / sizeof(fpi_cell_probe)),
        .x = (int16_t)triangle->x,
        .y = (int16_t)triangle->y,
        .weight = (uint8_t)(WEIGHT_PER_NAT * FPI_MAX(weight, 0)),
        .least_weight = (uint8_t)FPI_MAX(WEIGHT_PER_NAT * (weight - window), 1),
        .direction = (uint8_t)triangle->direction,
    };
    combination lengths[COMBINATIONS], angles[COMBINATIONS];
    int length_count =
        combine(triangle->measures, length_variance, budget, voter.length_losses, lengths);
    int angle_count = combine(triangle->measures + FPI_FIRST_ANGLE, angle_variance, budget,
                              voter.angle_losses, angles);
    FPI_TRY(fpi_buffer_reserve(
        host, &plan->probes,
        plan->probes.size + sizeof(fpi_cell_probe) * COMBINATIONS * COMBINATIONS, error));
    fpi_cell_probe *probes = plan->probes.data;
    uint32_t end = voter.first_probe;
    for (const combination *length = lengths; length < lengths + length_count; length++) {
        int form = fpi_form_of(length->bins[0], length->bins[1], length->bins[2]);
        for (const combination *angle = angles; form >= 0 && angle < angles + angle_count;
             angle++) {
            int cell =
                (angle->bins[0] & 15) << 8 | (angle->bins[1] & 15) << 4 | (angle->bins[2] & 15);
            probes[end].cell = (uint32_t)(form * FPI_FORM_CELLS + cell);
            memcpy(probes[end].lengths, length->picks, sizeof length->picks);
            memcpy(probes[end].angles, angle->picks, sizeof angle->picks);
            end += length->cost + angle->cost <= budget;
        }
    }
    plan->probes.size = end * sizeof *probes;
    voter.end_probe = end;
    return end > voter.first_probe
               ? fpi_buffer_append(host, &plan->voters, &voter, sizeof voter, error)
               : FPI_OK;
}

/* Whether a mate's triangle could have this side as its longest, and its apex on this hand. */
static bool could_stand(const shape *triangle) {
    enum { MARGIN = 8 };
    int base = triangle->measures[FPI_BASE], across = triangle->measures[FPI_APEX_ACROSS];
    int along = base / 2 + abs(triangle->measures[FPI_APEX_ALONG]);
    return across > -MARGIN && along * along + across * across < (base + MARGIN) * (base + MARGIN);
}

/* In nats: 0 for middling corners, and more for uncrowded ones. */
static float clearness(const fpi_marks *marks, fpi_corners corners) {
    int crowding = 0;
    for (int corner = 0; corner < 3; corner++)
        crowding += marks->crowding[fpi_corner(corners, corner)];
    return (float)(100 - crowding) / 40;
}

/* How far the ridges turn between the corners: 0 for 30 degrees, and 1 more for each 22. */
static float bend_of(const shape *triangle) {
    const int *angles = triangle->measures + FPI_FIRST_ANGLE;
    int sum = 0;
    for (int corner = 0; corner < 3; corner++)
        sum += abs((int8_t)(2 * (angles[corner] - angles[(corner + 1) % 3])));
    return (float)(sum - 80) / 64;
}

static fpi_status add_triangle(const fpi_host *host, fpi_probe_plan *plan, fpi_corners corners,
                               float window, fpi_error *error) {
    enum { ORDERS = 6 };
    fpi_corners orders[16] = {0};
    for (int first = 0; first < 3; first++) {
        uint32_t a = fpi_corner(corners, first), b = fpi_corner(corners, (first + 1) % 3),
                 c = fpi_corner(corners, (first + 2) % 3);
        orders[first] = a | b << 8 | c << 16;
        orders[first + 3] = b | a << 8 | c << 16;
    }
    fpi_shapes shapes;
    fpi_triangles_kernels_for(host->simd_level)->measure(&plan->triangles, orders, ORDERS, &shapes);
    for (int i = 0; i < ORDERS; i++) {
        shape triangle = {.direction = shapes.direction[i], .x = shapes.x[i], .y = shapes.y[i]};
        for (int k = 0; k < FPI_MEASURES; k++)
            triangle.measures[k] = shapes.measures[k][i];
        /*
         * Small triangles with uncrowded corners are likelier to be met again. Bent ones are rare,
         * so a vote says more, and a wide look brings few.
         */
        float merit = clearness(&plan->triangles.marks, corners) +
                      (float)(140 - triangle.measures[FPI_BASE]) / 180;
        float bend = bend_of(&triangle);
        if (could_stand(&triangle))
            FPI_TRY(add_voter(host, plan, &triangle, PERFECT_VOTE + 1.4F * merit + 1.25F * bend,
                              window + merit + bend * (0.55F + 0.15F * bend), error));
    }
    return FPI_OK;
}

fpi_status fpi_plan_probes(const fpi_host *host, const fpi_probe *probe, fpi_probe_plan *plan,
                           fpi_error *error) {
    breadth wanted = (probe->seeks_latents    ? REVERSE_BREADTHS
                      : fpi_is_partial(probe) ? LATENT_BREADTHS
                                              : FULL_BREADTHS)[probe->effort];
    fpi_triangles *triangles = &plan->triangles;
    fpi_marks_kernels_for(host->simd_level)
        ->prepare(probe->print, probe->latent, &triangles->preparing, &triangles->marks);
    uint32_t count =
        fpi_triangles_kernels_for(host->simd_level)->choose(triangles, wanted.triangles);
    plan->voters.size = plan->probes.size = 0;
    plan->rotation = (int)probe->rotation * 256 / 360 + TURN_MARGIN;
    /* A query that is noisy throughout must still be looked up. */
    float mean = 0;
    for (uint32_t i = 0; i < count; i++)
        mean += clearness(&triangles->marks, triangles->pool[i]) / (float)count;
    float window = wanted.window - 0.7F * FPI_MIN(mean, 0);
    for (uint32_t i = 0; i < count; i++)
        FPI_TRY(add_triangle(host, plan, triangles->pool[i], window, error));
    return FPI_OK;
}
