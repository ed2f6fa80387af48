#include "backends/triplet/tuned/probes.h"

#include "backends/triplet/tuned/layout.h"
#include "core/error.h"
#include "core/tune.h"
#include "print/geometry.h"

#include <string.h>

enum { COMBINATIONS = FPI_BIN_CHOICES * FPI_BIN_CHOICES * FPI_BIN_CHOICES };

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
        float loss = error * error / (2 * variance) * TUNE(WU, 4) + 0.5F;
        losses |= (uint32_t)FPI_MIN(loss, UINT8_MAX) << 8 * quarter;
    }
    return losses;
}

/* Lists the combinations within the budget, and fills the voter's `losses` for these measures. */
static int combine(const int *measures, float variance, float budget, uint32_t *losses, combination *made) {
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
    for (uint8_t a = 0; a < FPI_BIN_CHOICES; a++) {
        for (uint8_t b = FPI_BIN_CHOICES; b < 2 * FPI_BIN_CHOICES; b++) {
            for (uint8_t c = 2 * FPI_BIN_CHOICES; c < 3 * FPI_BIN_CHOICES; c++) {
                made[count] = (combination){{bins[a], bins[b], bins[c]}, {a, b, c}, costs[a] + costs[b] + costs[c]};
                count += made[count].cost <= budget;
            }
        }
    }
    return count;
}

static fpi_status add_voter(const fpi_host *host, fpi_probe_plan *plan, const fpi_shape *shape,
                            float weight, float budget, fpi_error *error) {
    float base = (float)shape->measures[FPI_BASE];
    float length_variance = TUNE(LV0, 30) + TUNE(LV1, 0.0012) * base * base;
    float angle_variance = TUNE(AV0, 20) + TUNE(AV1, 150000) / (base * base);
    fpi_voter voter = {
        .first_probe = (uint32_t)(plan->probes.size / sizeof(fpi_cell_probe)),
        .x = (int16_t)shape->x,
        .y = (int16_t)shape->y,
        .weight = (uint8_t)(TUNE(WU, 4) * FPI_MAX(weight, 0)),
        .direction = shape->direction,
        .slack = (uint8_t)TUNE(SLK, 2),
    };
    combination lengths[COMBINATIONS], angles[COMBINATIONS];
    int length_count = combine(shape->measures, length_variance, budget, voter.length_losses, lengths);
    int angle_count = combine(shape->measures + FPI_FIRST_ANGLE, angle_variance, budget, voter.angle_losses, angles);
    FPI_TRY(fpi_buffer_reserve(host, &plan->probes, plan->probes.size + sizeof(fpi_cell_probe) * COMBINATIONS * COMBINATIONS, error));
    fpi_cell_probe *probes = plan->probes.data;
    uint32_t end = voter.first_probe;
    for (const combination *length = lengths; length < lengths + length_count; length++) {
        int form = fpi_form_of(length->bins[0], length->bins[1], length->bins[2]);
        for (const combination *angle = angles; form >= 0 && angle < angles + angle_count; angle++) {
            int cell = (angle->bins[0] & 15) << 8 | (angle->bins[1] & 15) << 4 | (angle->bins[2] & 15);
            probes[end].cell = (uint32_t)(form * FPI_FORM_CELLS + cell);
            memcpy(probes[end].lengths, length->picks, sizeof length->picks);
            memcpy(probes[end].angles, angle->picks, sizeof angle->picks);
            end += length->cost + angle->cost <= budget;
        }
    }
    plan->probes.size = end * sizeof *probes;
    voter.end_probe = end;
    return end > voter.first_probe ? fpi_buffer_append(host, &plan->voters, &voter, sizeof voter, error) : FPI_OK;
}

/* Whether a mate's triangle could have this side as its longest, and its apex on this hand. */
static bool could_stand(const fpi_shape *shape) {
    float base = (float)shape->measures[FPI_BASE], across = (float)shape->measures[FPI_APEX_ACROSS];
    float along = base / 2 + (float)abs(shape->measures[FPI_APEX_ALONG]), margin = TUNE(MRG, 8);
    return across > -margin && sqrtf(along * along + across * across) < base + margin;
}

fpi_status fpi_plan_probes(const fpi_host *host, const fpi_probe *probe, fpi_probe_plan *plan,
                           fpi_error *error) {
    static const uint8_t ORDERS[6][3] = {{0, 1, 2}, {1, 2, 0}, {2, 0, 1}, {1, 0, 2}, {2, 1, 0}, {0, 2, 1}};
    fpi_triangle_scratch *scratch = &plan->scratch;
    const fpi_marks *marks = &scratch->marks;
    fpi_marks_kernels_for(host->simd_level)->prepare(probe->print, probe->latent, &scratch->preparing, &scratch->marks);
    uint32_t count = fpi_choose_triangles(scratch, (uint32_t)(probe->latent ? TUNE(QT, 200) : TUNE(QTF, 500)), false);
    plan->voters.size = plan->probes.size = 0;
    plan->rotation = (int)probe->rotation * 256 / 360;
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *corners = scratch->pool[i].marks;
        int crowding = marks->crowding[corners[0]] + marks->crowding[corners[1]] + marks->crowding[corners[2]];
        float bend = 0;
        for (int k = 0; k < 3; k++) bend += (float)fpi_angle_gap((uint16_t)(marks->angle[corners[k]] * 2), (uint16_t)(marks->angle[corners[(k + 1) % 3]] * 2)) * (180.F / 65536);
        for (size_t order = 0; order < FPI_LENGTH(ORDERS); order++) {
            const uint8_t *at = ORDERS[order];
            fpi_shape shape = fpi_measure_triangle(marks, corners[at[0]], corners[at[1]], corners[at[2]]);
            float extra = TUNE(WQC, 0.5) * (float)(120 - crowding) / 32 + TUNE(WB, 0) * (FPI_MIN(bend, 120) - 50) / 50 + TUNE(WL, -0.7) * (shape.measures[0] - 140) / 50.F;
            if (could_stand(&shape))
                FPI_TRY(add_voter(host, plan, &shape, TUNE(W0, 8.5) + extra, TUNE(BUD, 4) + TUNE(BX, 0.4) * extra, error));
        }
    }
    return FPI_OK;
}
