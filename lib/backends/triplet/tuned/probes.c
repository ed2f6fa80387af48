#include "backends/triplet/tuned/probes.h"

#include "backends/triplet/tuned/layout.h"
#include "core/error.h"
#include "core/tune.h"
#include "print/geometry.h"

enum { CHOICES = 3, MOST_PROBES = 729 };

/* The bins around one measure, and half the squared error, in deviations, to each one's centre. */
typedef struct choices {
    int bins[CHOICES];
    float costs[CHOICES];
    uint8_t offsets[CHOICES];
} choices;

static choices choices_for(int measure, float variance) {
    choices made;
    for (int i = 0; i < CHOICES; i++) {
        made.bins[i] = (measure >> 4) + i - 1;
        int offset = measure - made.bins[i] * FPI_BIN;
        float from_centre = (float)offset - 7.5F;
        made.costs[i] = from_centre * from_centre / (2 * (variance + FPI_BIN * FPI_BIN / 12.0F));
        made.offsets[i] = (uint8_t)offset;
    }
    return made;
}

/* One bin for each of three measures. */
typedef struct combination {
    int bins[3];
    uint32_t offsets;
    float cost;
} combination;

static int combine(const int *measures, float variance, float budget, combination *made) {
    choices each[3] = {choices_for(measures[0], variance), choices_for(measures[1], variance),
                       choices_for(measures[2], variance)};
    int count = 0;
    for (int i = 0; i < CHOICES * CHOICES * CHOICES; i++) {
        int picks[3] = {i / 9, i / 3 % 3, i % 3};
        combination next = {0};
        for (int k = 0; k < 3; k++) {
            next.bins[k] = each[k].bins[picks[k]];
            next.offsets |= (uint32_t)each[k].offsets[picks[k]] << 8 * k;
            next.cost += each[k].costs[picks[k]];
        }
        made[count] = next;
        count += next.cost <= budget;
    }
    return count;
}

static fpi_status add_voter(const fpi_host *host, fpi_probe_plan *plan, const fpi_shape *shape,
                            float weight, float budget, fpi_error *error) {
    float base = (float)shape->measures[FPI_BASE];
    float length_variance = TUNE(LV0, 30) + TUNE(LV1, 0.0012) * base * base;
    float angle_variance = TUNE(AV0, 20) + TUNE(AV1, 150000) / (base * base);
    combination lengths[27], angles[27];
    int length_count = combine(shape->measures, length_variance, budget, lengths);
    int angle_count = combine(shape->measures + FPI_FIRST_ANGLE, angle_variance, budget, angles);
    FPI_TRY(fpi_buffer_reserve(host, &plan->probes, plan->probes.size + MOST_PROBES * sizeof(fpi_cell_probe), error));
    fpi_cell_probe *probes = plan->probes.data;
    uint32_t first = (uint32_t)(plan->probes.size / sizeof *probes), end = first;
    for (const combination *length = lengths; length < lengths + length_count; length++) {
        int form = fpi_form_of(length->bins[0], length->bins[1], length->bins[2]);
        for (const combination *angle = angles; form >= 0 && angle < angles + angle_count; angle++) {
            int cell = (angle->bins[0] & 15) << 8 | (angle->bins[1] & 15) << 4 | (angle->bins[2] & 15);
            probes[end] = (fpi_cell_probe){(uint32_t)(form * FPI_FORM_CELLS + cell), length->offsets, angle->offsets};
            end += length->cost + angle->cost <= budget;
        }
    }
    plan->probes.size = end * sizeof *probes;
    float unit = TUNE(WU, 4) * 256;
    fpi_voter voter = {
        .first_probe = first,
        .end_probe = end,
        .x = (int16_t)shape->x,
        .y = (int16_t)shape->y,
        .length_weight = (int16_t)(unit / (2 * length_variance) + 0.5F),
        .angle_weight = (int16_t)(unit / (2 * angle_variance) + 0.5F),
        .weight = (int32_t)(unit * weight),
        .direction = shape->direction,
        .slack = (uint8_t)TUNE(SLK, 0),
    };
    return end > first ? fpi_buffer_append(host, &plan->voters, &voter, sizeof voter, error) : FPI_OK;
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
                FPI_TRY(add_voter(host, plan, &shape, TUNE(W0, 9) + extra, TUNE(BUD, 4) + TUNE(BX, 0.4) * extra, error));
        }
    }
    return FPI_OK;
}
