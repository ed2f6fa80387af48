/* A table that gives prints their ids, subjects, fingers, impression types, tags and labels. */
#ifndef FPI_FORMATS_TEXT_MANIFEST_H
#define FPI_FORMATS_TEXT_MANIFEST_H

#include "fpindex_backend.h"

#include <stdbool.h>

/* It keeps the host. Its errors name the manifest and the line. */
typedef struct fpi_manifest fpi_manifest;

fpi_status fpi_manifest_load(const fpi_host *host, const char *path, fpi_manifest **manifest,
                             fpi_error *error);
void fpi_manifest_release(fpi_manifest *manifest);

/* The files that it names, once each and in order, as paths to open. NULL after the last. */
const char *fpi_manifest_file(const fpi_manifest *manifest, size_t number);

/* NULL, or which of its columns mean nothing to it. */
const char *fpi_manifest_note(const fpi_manifest *manifest);

/* The prints that follow come from `path`. False if that is the manifest, which holds none. */
bool fpi_manifest_enter(fpi_manifest *manifest, const char *path);

/*
 * Describes the last of `prints`. Every print and every gap must pass here once, in order. A print
 * that has no row is FPI_ERROR_FORMAT, and is counted all the same; a gap needs none.
 */
fpi_status fpi_manifest_apply(fpi_manifest *manifest, fpi_prints *prints, fpi_error *error);

/* After the last print: FPI_ERROR_FORMAT if some row has matched none. */
fpi_status fpi_manifest_finish(const fpi_manifest *manifest, fpi_error *error);

#endif
