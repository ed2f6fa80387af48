/* Cylinder codes in clusters, with compact codes, a vote on the pose and hints for the verifier. */
#ifndef FPI_MCC_TUNED_H
#define FPI_MCC_TUNED_H

#include "backends/mcc/postings.h"
#include "backends/mcc/tuned/codes.h"
#include "backends/votes.h"

enum {
    MCC_DIRECTIONS = 32,
    MCC_GRADES = 16,
    MCC_FILL_STEP = 10,
    MCC_RANK_STEP = 8,
    MCC_NAT = 256, /* evidence is in these parts of a natural logarithm */
    MCC_SCAN_POSTINGS = 8192
};

typedef struct __attribute__((packed, aligned(2))) fpi_mcc_posting {
    uint32_t place; /* see fpi_vote_place() */
    uint8_t angle;  /* 256 to the turn */
    uint8_t grade;  /* the step of the cell code's fill, times MCC_GRADES, plus that of the rank */
} fpi_mcc_posting;

static inline uint8_t fpi_mcc_angle_byte(uint16_t angle) {
    return (uint8_t)((angle + 128) >> 8);
}

typedef struct fpi_mcc_tuned_record {
    _Alignas(4) fpi_mcc_codes codes;
    fpi_mcc_posting posting;
} fpi_mcc_tuned_record;

/* What a posting's grade makes of its hits. */
typedef struct fpi_mcc_worth {
    int16_t hit, base;
} fpi_mcc_worth;

/* One query minutia's visit to one cluster. */
typedef struct fpi_mcc_visit {
    uint16_t asker, cluster;
    int16_t evidence; /* before the posting is seen, less what a vote needs */
    uint16_t least_hits;
} fpi_mcc_visit;

/* Votes, and the kernel's working memory. */
typedef struct fpi_mcc_scan {
    _Alignas(64) uint64_t surplus[4][MCC_SCAN_POSTINGS / 64];
    uint64_t passed[MCC_SCAN_POSTINGS / 64];
    uint16_t chosen[MCC_SCAN_POSTINGS + 64];
    uint32_t places[MCC_SCAN_POSTINGS + 64], marks[MCC_SCAN_POSTINGS + 64];
} fpi_mcc_scan;

/* A query minutia that votes. */
typedef struct fpi_mcc_asker {
    int16_t x, y; /* from the query's middle */
    uint16_t angle;
    uint16_t minutia; /* in the plan's scene */
    fpi_mcc_question question;
} fpi_mcc_asker;

/* All that a search needs to know of the query. */
typedef struct fpi_mcc_plan {
    fpi_buffer askers, visits;
    fpi_mcc_worth worth[MCC_GRADES * MCC_GRADES];
    uint32_t most_turn; /* between a query minutia and a posting, in angle units */
    int shift_tolerance, turn_tolerance;

    fpi_scene scene;
    fpi_buffer keys;
    int32_t products[FPI_MOST_CLUSTERS];
} fpi_mcc_plan;

/* `plan` is all zero, or one to reuse. */
fpi_status fpi_mcc_plan_make(const fpi_host *host, const fpi_mcc_model *model,
                             const fpi_probe *probe, fpi_mcc_plan *plan, fpi_error *error);
void fpi_mcc_plan_release(const fpi_host *host, fpi_mcc_plan *plan);

/* Votes that agree share minutiae, so a sum is worth less than its votes are alone. */
#define MCC_NATS_PER_WEIGHT 0.12

/* Makes a vote's `mark` from a posting with so many `hits`. False if it has too little evidence. */
static inline bool fpi_mcc_judge(const fpi_mcc_worth *worth, const fpi_mcc_asker *asker,
                                 fpi_mcc_visit visit, fpi_mcc_posting posting, int hits,
                                 uint32_t *mark) {
    enum { LEAST_WEIGHT = 4, WEIGHT_PER_NAT = 5 };
    int surplus = visit.evidence + worth[posting.grade].base + hits * worth[posting.grade].hit;
    uint32_t weight = LEAST_WEIGHT + (uint32_t)surplus * WEIGHT_PER_NAT / MCC_NAT;
    *mark = fpi_vote_mark((uint8_t)(posting.angle - fpi_mcc_angle_byte(asker->angle)),
                          (uint8_t)FPI_MIN(weight, UINT8_MAX));
    return surplus >= 0;
}

typedef struct fpi_mcc_scan_kernels {
    /* Returns how many votes a run gave. It lies within MCC_SCAN_POSTINGS of a multiple of 512. */
    size_t (*scan)(const fpi_segment *segment, fpi_posting_run run, const fpi_mcc_asker *asker,
                   fpi_mcc_visit visit, const fpi_mcc_worth *worth, fpi_mcc_scan *scan);
} fpi_mcc_scan_kernels;

FPI_DECLARE_KERNELS(fpi_mcc_scan);

fpi_status fpi_mcc_tuned_prepare(const fpi_host *host, const void *model, const fpi_probe *probe,
                                 void **query, fpi_error *error);
fpi_status fpi_mcc_tuned_search(const fpi_host *host, const void *model, void *query,
                                const fpi_gallery *gallery, uint32_t wanted, const fpi_hit **hits,
                                size_t *hit_count, fpi_error *error);
void fpi_mcc_tuned_release_query(const fpi_host *host, void *query);

#endif
