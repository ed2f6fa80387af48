/* Nothing is learnt: the saved model is the settings, and the hash functions follow from them. */
#include "lsh.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    uint32_t least, most, usual;
} RULES[SETTINGS] = {
    [TABLES] = {"tables", 1, MOST_TABLES, 32},
    [KEY_BITS] = {"bits", 1, MOST_KEY_BITS, 24},
    [LEAST_BITS] = {"least-bits", 1, MOST_KEY_BITS, 2},
    [EXPONENT] = {"exponent", 1, 100, 30},
    [DIRECTION] = {"direction", 0, 180, 45},
    [DISTANCE] = {"distance", 0, 50000, 256},
    [SEED] = {"seed", 0, UINT32_MAX, 17},
};

static bool is_allowed(int rule, unsigned long value) {
    return value >= RULES[rule].least && value <= RULES[rule].most;
}

static fpi_status parse(const fpi_setting *setting, uint32_t values[SETTINGS], fpi_error *error) {
    int rule = 0;
    while (rule < SETTINGS && strcmp(RULES[rule].name, setting->name) != 0)
        rule++;
    if (rule == SETTINGS)
        return FAIL(error, FPI_ERROR_ARGUMENT,
                    "mcc-lsh has no setting \"%s\"; it has tables, bits, least-bits, exponent, "
                    "direction, distance and seed",
                    setting->name);
    char *end;
    unsigned long value = strtoul(setting->value, &end, 10);
    if (end == setting->value || *end || !is_allowed(rule, value))
        return FAIL(error, FPI_ERROR_ARGUMENT, "%s=%s: it must be a whole number from %u to %u",
                    setting->name, setting->value, RULES[rule].least, RULES[rule].most);
    values[rule] = (uint32_t)value;
    return FPI_OK;
}

fpi_status lsh_train(const fpi_host *host, const fpi_setting *settings, uint32_t setting_count,
                     const fpi_print_source *sample, fpi_sink *sink, fpi_error *error) {
    (void)host, (void)sample;
    uint32_t values[SETTINGS];
    for (int rule = 0; rule < SETTINGS; rule++)
        values[rule] = RULES[rule].usual;
    for (uint32_t i = 0; i < setting_count; i++)
        TRY(parse(&settings[i], values, error));
    if (values[LEAST_BITS] > values[KEY_BITS])
        return FAIL(error, FPI_ERROR_ARGUMENT, "least-bits=%u: a key has only %u bits",
                    values[LEAST_BITS], values[KEY_BITS]);
    return sink->write(sink, values, sizeof values, error);
}

/* Knuth's linear congruential generator: an index must hash alike wherever it is opened. */
static void choose_hash_functions(lsh_model *model) {
    uint64_t state = model->settings[SEED];
    for (uint32_t table = 0; table < model->settings[TABLES]; table++)
        for (uint32_t chosen = 0; chosen < model->settings[KEY_BITS];) {
            state = state * 6364136223846793005U + 1442695040888963407U;
            uint32_t *part = &model->key_parts[(state >> 32) % CODE_BITS][table];
            if (*part == 0)
                *part = 1U << MOST_KEY_BITS | 1U << chosen++;
        }
}

fpi_status lsh_load(const fpi_host *host, fpi_section bytes, void **loaded, fpi_error *error) {
    const uint32_t *settings = (const uint32_t *)bytes.bytes;
    for (int rule = 0; rule < SETTINGS; rule++)
        if (bytes.size != SETTINGS * sizeof *settings || !is_allowed(rule, settings[rule]))
            return FAIL(error, FPI_ERROR_DAMAGED, "the mcc-lsh model is damaged");
    lsh_model *model = host->allocate(host, sizeof *model, error);
    if (!model)
        return FPI_ERROR_MEMORY;
    memset(model, 0, sizeof *model);
    memcpy(model->settings, settings, sizeof model->settings);
    lsh_shape_cylinders(model);
    choose_hash_functions(model);
    /* The share of tables that agree estimates the share of equal bits, to the key's length. */
    double exponent = (double)settings[EXPONENT] / settings[KEY_BITS];
    for (uint32_t shared = 1; shared <= settings[TABLES]; shared++)
        model->weights[shared] =
            (uint32_t)lround(WHOLE_WEIGHT * pow((double)shared / settings[TABLES], exponent));
    *loaded = model;
    return FPI_OK;
}

void lsh_describe(const void *opaque, char *text, size_t capacity) {
    const lsh_model *model = opaque;
    size_t used = 0;
    for (int rule = 0; rule < SETTINGS && used < capacity; rule++)
        used += (size_t)snprintf(text + used, capacity - used, "%s%s=%u", rule ? " " : "",
                                 RULES[rule].name, model->settings[rule]);
}
