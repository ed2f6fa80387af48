#include "fingers.h"

#include <math.h>

/* Fingers are drawn around the origin with y growing upwards, then placed on the screen. */
typedef struct spot {
    float x, y;
} spot;

typedef struct ridge_flow {
    int loops; /* 0 for an arch, 1 for a loop, 2 for a whorl */
    spot cores[2], deltas[2];
    float arch_height;
} ridge_flow;

typedef struct finger_model {
    ridge_flow flow;
    size_t count;
    spot places[SIMULATED_MOST_MINUTIAE];
    uint64_t traits[SIMULATED_MOST_MINUTIAE]; /* seeds what else a minutia keeps across takes */
} finger_model;

/* Skin stretches smoothly: each axis is displaced by one long wave. */
typedef struct stretch {
    spot waves[2];
    float phases[2];
} stretch;

static const float PI = 3.14159265F;
static const float SCREEN_MIDDLE = 512;
static const spot FINGER_RADII = {250, 290};

static const struct {
    uint8_t impression;
    float fewest, most; /* minutiae; 0 for the whole finger */
    float wander;       /* of the contact's middle */
    float missed, invented;
    float jitter; /* pixels */
} KINDS[] = {
    [SIMULATED_ROLLED] = {FPI_IMPRESSION_LIVE_ROLLED, 0, 0, 10, 0.14F, 0.08F, 1.6F},
    [SIMULATED_PLAIN] = {FPI_IMPRESSION_LIVE_PLAIN, 35, 56, 50, 0.12F, 0.08F, 1.6F},
    [SIMULATED_LATENT] = {FPI_IMPRESSION_LATENT, 15, 29, 120, 0.22F, 0.12F, 2.0F},
};

/* Knuth's linear congruential generator, with its high half folded into the output. */
static float uniform(uint64_t *state, float least, float most) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    uint64_t mixed = (*state ^ (*state >> 32)) * 0xd6e8feb86659fd93U;
    return least + (most - least) * (float)(mixed >> 40) * 0x1p-24F;
}

static int chance(uint64_t *state, float probability) {
    return uniform(state, 0, 1) < probability;
}

/* Close to normal, by the central limit theorem. */
static float noise(uint64_t *state, float deviation) {
    float sum = 0;
    for (int i = 0; i < 3; i++)
        sum += uniform(state, -deviation, deviation);
    return sum;
}

static uint64_t seed_of(uint64_t parent, uint64_t child) {
    uint64_t seed = (parent + 1) * 0x9fb21c651e98df25U + child;
    seed = (seed ^ (seed >> 29)) * 0xd6e8feb86659fd93U;
    return seed ^ (seed >> 32);
}

static spot spot_between(uint64_t *state, spot least, spot most) {
    float x = uniform(state, least.x, most.x);
    return (spot){x, uniform(state, least.y, most.y)};
}

static spot spot_in_ellipse(uint64_t *state, spot middle, spot radii) {
    for (;;) {
        spot unit = spot_between(state, (spot){-1, -1}, (spot){1, 1});
        if (unit.x * unit.x + unit.y * unit.y <= 1)
            return (spot){middle.x + unit.x * radii.x, middle.y + unit.y * radii.y};
    }
}

static float squared_gap(spot a, spot b) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

/* Arches, loops and whorls come in about their natural shares. */
static ridge_flow draw_flow(uint64_t *state) {
    float pattern = uniform(state, 0, 1);
    ridge_flow flow = {.loops = pattern < 0.06F ? 0 : pattern < 0.7F ? 1 : 2};
    flow.arch_height = uniform(state, 0.6F, 1.4F);
    float side = chance(state, 0.5F) ? 1 : -1;
    for (int i = 0; i < flow.loops; i++) {
        float drop = 60 * (float)i;
        flow.cores[i] = spot_between(state, (spot){-30, 20 - drop}, (spot){30, 80 - drop});
        flow.deltas[i] = spot_between(state, (spot){side * 70, -190}, (spot){side * 190, -80});
        side = -side;
    }
    return flow;
}

/* Sherlock and Monro's model: ridges turn half a turn round a core, and back round a delta. */
static float ridge_radians(const ridge_flow *flow, spot at) {
    if (flow->loops == 0)
        return atanf(-flow->arch_height * sinf(at.x * PI / 300) * (at.y + 330) / 500);
    spot product = {1, 0};
    for (int i = 0; i < 2 * flow->loops; i++) {
        spot pole = i % 2 ? flow->deltas[i / 2] : flow->cores[i / 2];
        spot step = {at.x - pole.x, i % 2 ? pole.y - at.y : at.y - pole.y};
        product = (spot){product.x * step.x - product.y * step.y,
                         product.x * step.y + product.y * step.x};
    }
    return atan2f(product.y, product.x) / 2;
}

static void draw_finger(uint64_t number, finger_model *finger) {
    const float closest = 12; /* about one ridge period */
    uint64_t state = seed_of(number, 0);
    finger->flow = draw_flow(&state);
    size_t wanted = (size_t)uniform(&state, 94, 132);
    for (finger->count = 0; finger->count < wanted;) {
        spot place = spot_in_ellipse(&state, (spot){0, 0}, FINGER_RADII);
        int crowded = 0;
        for (size_t i = 0; i < finger->count; i++)
            crowded |= squared_gap(place, finger->places[i]) < closest * closest;
        finger->places[finger->count] = place;
        finger->traits[finger->count] = seed_of(state, 1);
        finger->count += !crowded;
    }
}

/* Moves the minutia nearest to `middle`, among those from `first` on, to `first`. */
static void bring_nearest(finger_model *finger, size_t first, spot middle) {
    size_t nearest = first;
    for (size_t i = first + 1; i < finger->count; i++)
        if (squared_gap(finger->places[i], middle) < squared_gap(finger->places[nearest], middle))
            nearest = i;
    spot place = finger->places[nearest];
    uint64_t traits = finger->traits[nearest];
    finger->places[nearest] = finger->places[first];
    finger->traits[nearest] = finger->traits[first];
    finger->places[first] = place;
    finger->traits[first] = traits;
}

static stretch draw_stretch(uint64_t *state) {
    const float steepest = 2 * PI / 600;
    stretch skin;
    for (int axis = 0; axis < 2; axis++) {
        skin.waves[axis] = spot_in_ellipse(state, (spot){0, 0}, (spot){steepest, steepest});
        skin.phases[axis] = uniform(state, 0, 2 * PI);
    }
    return skin;
}

static float displacement(const stretch *skin, int axis, spot at) {
    return 6 * sinf(skin->waves[axis].x * at.x + skin->waves[axis].y * at.y + skin->phases[axis]);
}

/* Puts a minutia on the screen, stretched and a little astray. */
static void press(uint64_t *state, const stretch *skin, spot place, float jitter,
                  fpi_minutia *seen) {
    seen->x = SCREEN_MIDDLE + place.x + displacement(skin, 0, place) + noise(state, jitter);
    seen->y = SCREEN_MIDDLE - place.y - displacement(skin, 1, place) + noise(state, jitter);
}

/* What an extractor would report for the minutia at `place`. */
static fpi_minutia observe(uint64_t *state, const ridge_flow *flow, const stretch *skin, spot place,
                           uint64_t traits, float jitter) {
    fpi_minutia seen = {.angle = ridge_radians(flow, place) * 180 / PI};
    seen.angle += chance(&traits, 0.5F) ? 180.0F : 0.0F;
    seen.angle += noise(&traits, 6);
    seen.angle += noise(state, 2.5F * jitter);
    int forks = chance(&traits, 0.45F);
    seen.type = forks != chance(state, 0.15F) ? FPI_MINUTIA_BIFURCATION : FPI_MINUTIA_ENDING;
    press(state, skin, place, jitter, &seen);
    return seen;
}

void simulate_print(uint64_t finger, uint32_t take, simulated_kind kind, simulated_print *print) {
    finger_model model;
    draw_finger(finger, &model);
    uint64_t state = seed_of(seed_of(finger, 1 + (uint64_t)kind), take);
    stretch skin = draw_stretch(&state);
    spot wander = {KINDS[kind].wander, KINDS[kind].wander};
    spot middle = spot_in_ellipse(&state, (spot){0, 0}, wander);
    size_t wanted = (size_t)uniform(&state, KINDS[kind].fewest, KINDS[kind].most);
    size_t room = wanted ? wanted : SIMULATED_MOST_MINUTIAE;

    print->count = 0;
    print->impression = KINDS[kind].impression;
    for (size_t i = 0; i < model.count && print->count < room; i++) {
        if (wanted)
            bring_nearest(&model, i, middle);
        if (!chance(&state, KINDS[kind].missed)) {
            fpi_minutia *real = &print->minutiae[print->count++];
            *real = observe(&state, &model.flow, &skin, model.places[i], model.traits[i],
                            KINDS[kind].jitter);
            real->quality = (uint8_t)uniform(&state, 35, 100);
        }
        if (print->count < room && chance(&state, KINDS[kind].invented)) {
            spot place = spot_in_ellipse(&state, model.places[i], (spot){50, 50});
            fpi_minutia *invented = &print->minutiae[print->count++];
            *invented = observe(&state, &model.flow, &skin, place, seed_of(state, 2), 6);
            invented->quality = (uint8_t)uniform(&state, 10, 60);
        }
    }
    spot shift = spot_in_ellipse(&state, (spot){0, 0}, (spot){40, 40});
    simulate_move(print, uniform(&state, -20, 20), shift.x, shift.y);
}

/* The nearest minutia to `middle` that is farther than `*reach`, which moves out to it. */
static const fpi_minutia *next_nearest(const fpi_minutia *minutiae, size_t count, spot middle,
                                       float *reach) {
    const fpi_minutia *nearest = NULL;
    float least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        float gap = squared_gap((spot){minutiae[i].x, minutiae[i].y}, middle);
        if (gap > *reach && gap < least) {
            least = gap;
            nearest = &minutiae[i];
        }
    }
    *reach = least;
    return nearest;
}

void simulate_latent_of(const fpi_minutia *minutiae, size_t count, uint64_t seed,
                        simulated_print *print) {
    const simulated_kind kind = SIMULATED_LATENT;
    uint64_t state = seed_of(seed, 0);
    stretch skin = draw_stretch(&state);
    const fpi_minutia *centre = &minutiae[seed_of(seed, 1) % count], *next;
    spot middle = {centre->x, centre->y};
    size_t wanted = (size_t)uniform(&state, KINDS[kind].fewest, KINDS[kind].most);
    print->count = 0;
    print->impression = KINDS[kind].impression;
    float reach = -1;
    while (print->count < wanted && (next = next_nearest(minutiae, count, middle, &reach))) {
        if (chance(&state, KINDS[kind].missed))
            continue;
        fpi_minutia *seen = &print->minutiae[print->count++];
        *seen = *next;
        seen->angle += noise(&state, 2.5F * KINDS[kind].jitter);
        press(&state, &skin, (spot){next->x - middle.x, middle.y - next->y}, KINDS[kind].jitter,
              seen);
    }
    simulate_move(print, uniform(&state, -20, 20), 0, 0);
}

void simulate_move(simulated_print *print, float degrees, float dx, float dy) {
    float cosine = cosf(degrees * PI / 180), sine = sinf(degrees * PI / 180);
    for (size_t i = 0; i < print->count; i++) {
        fpi_minutia *minutia = &print->minutiae[i];
        float x = minutia->x - SCREEN_MIDDLE, y = minutia->y - SCREEN_MIDDLE;
        minutia->x = SCREEN_MIDDLE + x * cosine + y * sine + dx;
        minutia->y = SCREEN_MIDDLE - x * sine + y * cosine + dy;
        minutia->angle = fmodf(fmodf(minutia->angle + degrees, 360) + 360, 360);
    }
}

fpi_status simulate_prints(fpi_prints *prints, uint64_t first_finger, size_t count, uint32_t take,
                           simulated_kind kind, fpi_error *error) {
    fpi_status status = FPI_OK;
    for (size_t i = 0; i < count && status == FPI_OK; i++) {
        simulated_print print;
        simulate_print(first_finger + i, take, kind, &print);
        status = fpi_prints_append(prints, print.minutiae, print.count, error);
        if (status == FPI_OK)
            status = fpi_prints_set(prints, fpi_prints_count(prints) - 1, FPI_ATTRIBUTE_IMPRESSION,
                                    print.impression, error);
    }
    return status;
}
