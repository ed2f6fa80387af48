/* One transaction on a file: sections are appended, and appear together at the commit. */
#ifndef FPI_STORE_OUTPUT_H
#define FPI_STORE_OUTPUT_H

#include "store/store.h"

typedef struct fpi_output fpi_output;

/* Each of the three may set `output` even on failure, and it must then be released. */
fpi_status fpi_output_create(const fpi_host *host, const char *path, fpi_file_kind kind,
                             bool may_replace, fpi_output **output, fpi_error *error);

/* Locks the index at `path` and opens its latest commit as `base`; see fpi_store_open(). */
fpi_status fpi_output_append(const fpi_host *host, const fpi_context *context, const char *path,
                             fpi_store *base, fpi_output **output, fpi_error *error);

/* Spills bytes to the disk of `beside`, a created output. It has no sections and no commit. */
fpi_status fpi_output_scratch(const fpi_output *beside, fpi_output **output, fpi_error *error);

/* Ends the current section, if there is one, and starts another. */
fpi_status fpi_output_section(fpi_output *output, uint32_t type, uint32_t part, fpi_error *error);
fpi_status fpi_output_write(fpi_output *output, const void *bytes, size_t count, fpi_error *error);

/* A section that holds just `bytes`. */
fpi_status fpi_output_whole(fpi_output *output, uint32_t type, uint32_t part, const void *bytes,
                            size_t count, fpi_error *error);

/* Maps all that was written to a scratch output, which can then only be released. */
fpi_status fpi_output_map(fpi_output *output, const fpi_context *context, fpi_mapping **mapping,
                          fpi_error *error);

/* After this, the output can only be released. */
fpi_status fpi_output_commit(fpi_output *output, fpi_error *error);

/* Discards what was not committed, and unlocks. */
void fpi_output_release(fpi_output *output);

#endif
