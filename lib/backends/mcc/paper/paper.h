/* The clustering method of Perez-Sanchez et al. (IEEE Access, 2021), as published. */
#ifndef FPI_MCC_PAPER_H
#define FPI_MCC_PAPER_H

#include "backends/mcc/cylinder.h"
#include "backends/mcc/postings.h"

enum fpi_mcc_paper_setting {
    MCC_PRESET = MCC_SHARED_SETTINGS,
    MCC_MASKS,
    MCC_DIRECTION,
    MCC_UNMATCHABLE,
    MCC_QUALITY
};

enum {
    MCC_SECTIONS = 5,
    MCC_SECTION_WORDS = 7,
    MCC_CODE_WORDS = MCC_SECTIONS * MCC_SECTION_WORDS,
    MCC_BLOCK = 16,
    MCC_BUCKET_DIRECTIONS = 16,
    /* A grade is 1 + similarity * MCC_GRADE_STEPS, rounded. 0 means not listed. */
    MCC_GRADE_STEPS = 65534,
    MCC_TOP_GRADE = MCC_GRADE_STEPS + 1
};

typedef struct fpi_mcc_record {
    uint32_t code[MCC_CODE_WORDS], mask[MCC_SECTION_WORDS];
    uint32_t print, angle;
} fpi_mcc_record;

typedef struct fpi_mcc_block {
    uint32_t code[MCC_CODE_WORDS][MCC_BLOCK], mask[MCC_SECTION_WORDS][MCC_BLOCK];
    uint32_t print[MCC_BLOCK], angle[MCC_BLOCK];
} fpi_mcc_block;

/* When two cylinders can be compared, and the grade of those that cannot. */
typedef struct fpi_mcc_rules {
    int32_t least_cells, most_turn, unmatchable_grade;
} fpi_mcc_rules;

typedef struct fpi_mcc_paper_kernels {
    /* Raises `best[print]` to the grade of each posting, for prints from `first` to before `end`.
     */
    void (*grade)(const fpi_mcc_record *query, fpi_mcc_rules rules, const fpi_mcc_block *blocks,
                  fpi_posting_run run, uint32_t first, uint32_t end, uint16_t *best);
} fpi_mcc_paper_kernels;

FPI_DECLARE_KERNELS(fpi_mcc_paper);

/* The minutiae that the model's settings keep, in the print's order. */
void fpi_mcc_paper_scene(const fpi_mcc_model *model, const fpi_print_view *print, fpi_scene *scene);

/* Fills all of `record` but its print. False if the cylinder is not valid. */
bool fpi_mcc_paper_record(const fpi_mcc_model *model, uint32_t simd_level, const fpi_scene *scene,
                          uint32_t centre, fpi_mcc_record *record);

fpi_status fpi_mcc_paper_prepare(const fpi_host *host, const void *opaque, const fpi_probe *probe,
                                 void **query, fpi_error *error);
fpi_status fpi_mcc_paper_search(const fpi_host *host, const void *model, void *query,
                                const fpi_gallery *gallery, uint32_t wanted, const fpi_hit **hits,
                                size_t *hit_count, fpi_error *error);
void fpi_mcc_paper_release_query(const fpi_host *host, void *query);

#endif
