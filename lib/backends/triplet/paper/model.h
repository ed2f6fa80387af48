/* The settings and the height bins. The struct is also the model's layout in the file. */
#ifndef FPI_TRIPLET_PAPER_MODEL_H
#define FPI_TRIPLET_PAPER_MODEL_H

#include "fpindex_backend.h"

enum { FPI_STEPS_PER_PIXEL = 16 }; /* lengths and heights are rounded to these steps */
enum { FPI_HEIGHT_BINS = 8 };
enum { FPI_ORDER_SLACK, FPI_RIDGE_SLACK, FPI_LENGTH_LIMIT, FPI_ANGLE_LIMIT, FPI_TRIPLET_SETTINGS };

typedef struct fpi_triplet_model {
    uint32_t settings[FPI_TRIPLET_SETTINGS];
    /* Where bins 1 to 7 begin, for the heights onto the shortest side and onto the longest. */
    int32_t height_edges[2][FPI_HEIGHT_BINS - 1];
} fpi_triplet_model;

fpi_status fpi_triplet_model_train(const fpi_host *host, const fpi_setting *settings,
                                   uint32_t setting_count, const fpi_print_source *sample,
                                   fpi_sink *sink, fpi_error *error);
fpi_status fpi_triplet_model_load(const fpi_host *host, fpi_section bytes, void **model,
                                  fpi_error *error);
void fpi_triplet_model_describe(const void *model, char *text, size_t capacity);

#endif
