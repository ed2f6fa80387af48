#include "curves.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const uint64_t RANKS[] = {1, 2, 5, 10, 20, 50, 100};
/* In hundredths of a percent. */
static const uint64_t PENETRATIONS[] = {1,   2,   5,    10,   20,   50,   100,
                                        200, 500, 1000, 2000, 3000, 5000, 10000};
static const uint64_t FPIRS[] = {10, 100, 1000};
enum { WHOLE = 10000 };

uint64_t rate_key(double rate) {
    uint64_t key = MISSED;
    if (rate >= 0)
        memcpy(&key, &rate, sizeof key);
    return key;
}

static double key_rate(uint64_t key) {
    double rate;
    memcpy(&rate, &key, sizeof rate);
    return rate;
}

static size_t count_below(const struct numbers *sorted, uint64_t limit) {
    return first_at_least(sorted->items, sorted->count, 1, limit);
}

static double percent_below(const struct numbers *sorted, uint64_t limit) {
    return 100.0 * (double)count_below(sorted, limit) / (double)sorted->count;
}

static double hit_rate(const struct outcomes *outcomes, uint64_t candidates) {
    return percent_below(&outcomes->ranks, candidates + 1);
}

static void report_hit_rates(const struct outcomes *outcomes, struct facts *facts) {
    if (facts->format == FORMAT_TABLE)
        puts("\n       rank  hit rate");
    for (size_t i = 0; i < sizeof RANKS / sizeof *RANKS && RANKS[i] <= outcomes->depth; i++) {
        char name[32];
        snprintf(name, sizeof name, "hit_rate_%" PRIu64, RANKS[i]);
        if (facts->format == FORMAT_TABLE)
            printf("%11" PRIu64 "  %7.2f%%\n", RANKS[i], hit_rate(outcomes, RANKS[i]));
        else
            fact(facts, name, CELL_NUMBER, "%.2f", hit_rate(outcomes, RANKS[i]));
    }
}

static void report_error(const struct outcomes *outcomes, uint64_t penetration,
                         struct facts *facts) {
    uint64_t candidates = outcomes->gallery * penetration / WHOLE;
    double percent = (double)penetration / 100;
    bool beyond = candidates > outcomes->depth;
    char name[32], error[16] = "";
    snprintf(name, sizeof name, "error_%g", percent);
    if (candidates > 0 && !beyond)
        snprintf(error, sizeof error, "%.2f", 100 - hit_rate(outcomes, candidates));
    if (facts->format != FORMAT_TABLE) {
        fact(facts, name, CELL_NUMBER, "%s", error);
        return;
    }
    printf("%10g%%  %10" PRIu64 "  ", percent, candidates);
    if (*error)
        printf("%6s%%\n", error);
    else if (beyond)
        printf("not measured: beyond --top %" PRIu64 "\n", outcomes->depth);
    else
        puts("not measured: less than one candidate");
}

/* What the laxest threshold gives that lets no more than so many strangers pass. */
struct point {
    double fpir, fnir;
    uint64_t threshold; /* MISSED if nothing passes */
};

static struct point point_at(const struct outcomes *outcomes, size_t false_alarms) {
    const struct numbers *mates = &outcomes->mate_rates, *strangers = &outcomes->stranger_rates;
    uint64_t limit = false_alarms < strangers->count ? strangers->items[false_alarms] : MISSED;
    size_t found = count_below(mates, limit), wrong = count_below(strangers, limit);
    uint64_t mate = found ? mates->items[found - 1] : 0;
    uint64_t stranger = wrong ? strangers->items[wrong - 1] : 0;
    return (struct point){percent_below(strangers, limit), 100 - percent_below(mates, limit),
                          found + wrong == 0 ? MISSED
                          : mate > stranger  ? mate
                                             : stranger};
}

static void report_fnir(const struct outcomes *outcomes, uint64_t fpir, struct facts *facts) {
    size_t false_alarms = outcomes->stranger_rates.count * fpir / WHOLE;
    struct point point = false_alarms ? point_at(outcomes, false_alarms) : (struct point){0};
    char name[32], fnir[16] = "";
    snprintf(name, sizeof name, "fnir_%g", (double)fpir / 100);
    if (false_alarms)
        snprintf(fnir, sizeof fnir, "%.2f", point.fnir);
    if (facts->format != FORMAT_TABLE) {
        fact(facts, name, CELL_NUMBER, "%s", fnir);
        return;
    }
    printf("%10g%%  ", (double)fpir / 100);
    if (!false_alarms)
        printf("not measured: needs %" PRIu64 " searches\n", WHOLE / fpir);
    else if (point.threshold == MISSED)
        printf("%9s%%\n", fnir);
    else
        printf("%9s%%  %9.2g\n", fnir, key_rate(point.threshold));
}

static void report_threshold(const struct outcomes *outcomes, struct facts *facts) {
    uint64_t limit = rate_key(outcomes->threshold) + 1;
    if (facts->format == FORMAT_TABLE)
        putchar('\n');
    fact(facts, "threshold", CELL_NUMBER, "%g", outcomes->threshold);
    const char *unit = facts->format == FORMAT_TABLE ? "%" : "";
    fact(facts, "fpir", CELL_NUMBER, "%.2f%s", percent_below(&outcomes->stranger_rates, limit),
         unit);
    fact(facts, "fnir", CELL_NUMBER, "%.2f%s", 100 - percent_below(&outcomes->mate_rates, limit),
         unit);
}

static void put_rank_curve(const struct outcomes *outcomes, bool as_error) {
    const struct numbers *ranks = &outcomes->ranks;
    uint64_t last = outcomes->depth < outcomes->gallery ? outcomes->depth : outcomes->gallery;
    for (uint64_t rank = 1; rank <= last;) {
        double hits = hit_rate(outcomes, rank);
        fputs(rank > 1 ? ",\n      " : "\n      ", stdout);
        if (as_error)
            printf("{\"penetration\": %.9g, \"error\": %.9g}",
                   100.0 * (double)rank / (double)outcomes->gallery, 100 - hits);
        else
            printf("{\"rank\": %" PRIu64 ", \"hit_rate\": %.9g}", rank, hits);
        size_t next = count_below(ranks, rank + 1);
        bool changes = next < ranks->count && ranks->items[next] < last;
        rank = changes ? ranks->items[next] : rank < last ? last : rank + 1;
    }
}

static void put_fnir_curve(const struct outcomes *outcomes) {
    size_t count = outcomes->stranger_rates.count;
    struct point before = {0};
    for (size_t false_alarms = 0; count && false_alarms <= count; false_alarms++) {
        struct point point = point_at(outcomes, false_alarms);
        bool ends = false_alarms == count && point.fpir != before.fpir;
        if (false_alarms && point.fnir == before.fnir && !ends)
            continue;
        printf("%s\n      {\"fpir\": %.9g, \"fnir\": %.9g, \"threshold\": ",
               false_alarms ? "," : "", point.fpir, point.fnir);
        if (point.threshold == MISSED)
            fputs("null}", stdout);
        else
            printf("%.17g}", key_rate(point.threshold));
        before = point;
    }
}

static void put_curves(const struct outcomes *outcomes, struct facts *facts) {
    fact_begin(facts, "curves");
    fputs("{\n    \"hit_rate\": [", stdout);
    put_rank_curve(outcomes, false);
    fputs("],\n    \"error\": [", stdout);
    put_rank_curve(outcomes, true);
    fputs("],\n    \"fnir\": [", stdout);
    put_fnir_curve(outcomes);
    fputs("]}", stdout);
}

void report_curves(struct outcomes *outcomes, struct facts *facts) {
    bool table = facts->format == FORMAT_TABLE;
    numbers_sort(&outcomes->ranks);
    numbers_sort(&outcomes->mate_rates);
    numbers_sort(&outcomes->stranger_rates);
    report_hit_rates(outcomes, facts);
    if (table)
        puts("\npenetration  candidates    error");
    for (size_t i = 0; i < sizeof PENETRATIONS / sizeof *PENETRATIONS; i++)
        report_error(outcomes, PENETRATIONS[i], facts);
    if (table)
        puts("\n       FPIR        FNIR  threshold");
    for (size_t i = 0; i < sizeof FPIRS / sizeof *FPIRS; i++)
        report_fnir(outcomes, FPIRS[i], facts);
    if (outcomes->threshold > 0 && outcomes->stranger_rates.count)
        report_threshold(outcomes, facts);
    if (facts->format == FORMAT_JSON)
        put_curves(outcomes, facts);
}
