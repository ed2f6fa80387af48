/* Prints in, bytes out. */
#ifndef FPI_FORMATS_WRITING_ENCODER_H
#define FPI_FORMATS_WRITING_ENCODER_H

#include "core/buffer.h"

typedef enum fpi_output_format { FPI_WRITE_ISO, FPI_WRITE_ANSI, FPI_WRITE_TSV } fpi_output_format;

/* A record that further views of its subject may join. */
typedef struct fpi_open_record {
    uint32_t views, width, height;
    uint8_t views_of[11]; /* each finger */
} fpi_open_record;

typedef struct fpi_encoder {
    const fpi_host *host;
    fpi_output_format format;
    fpi_buffer out;    /* finished bytes, for the owner to take away */
    uint64_t number;   /* of the next print, counting gaps */
    uint64_t subject;  /* of the last print */
    bool can_continue; /* some print since the last gap had a subject */
    fpi_open_record record;
    fpi_buffer held;    /* that record's views */
    fpi_buffer sorting; /* ridge counts */
} fpi_encoder;

/*
 * An empty `format` goes by the end of `path`, or without one is ISO. Whether or not this succeeds,
 * the encoder must be released.
 */
fpi_status fpi_encoder_start(fpi_encoder *encoder, const fpi_host *host, const char *format,
                             const char *path, fpi_error *error);
fpi_status fpi_encoder_add(fpi_encoder *encoder, const fpi_prints *prints, size_t number,
                           fpi_error *error);
fpi_status fpi_encoder_finish(fpi_encoder *encoder, fpi_error *error);
void fpi_encoder_release(fpi_encoder *encoder);

#endif
