/* One transaction on a file: sections are appended, and appear together at the commit. */
#ifndef FPI_STORE_OUTPUT_H
#define FPI_STORE_OUTPUT_H

#include "store/store.h"

typedef struct fpi_output fpi_output;

/* Each of the four may set `output` even on failure, and it must then be released. */
fpi_status fpi_output_create(const fpi_host *host, const char *path, fpi_file_kind kind,
                             bool may_replace, fpi_output **output, fpi_error *error);

/*
 * Locks the index at `path` and opens its latest commit as `base`; see fpi_store_open(). The new
 * commit starts with all the sections of that one.
 */
fpi_status fpi_output_append(const fpi_host *host, const fpi_context *context, const char *path,
                             fpi_store *base, fpi_output **output, fpi_error *error);

/* Likewise, but starts an empty file to replace it, and deletes what killed writers left. */
fpi_status fpi_output_rewrite(const fpi_host *host, const fpi_context *context, const char *path,
                              fpi_store *base, fpi_output **output, fpi_error *error);

/*
 * A rewrite that has failed can go on as if fpi_output_append() had begun it, with no other writer
 * in between. `output` may be NULL for the first, which says whether it has the lock.
 */
bool fpi_output_can_fall_back(const fpi_output *output);
fpi_status fpi_output_fall_back(fpi_output *output, const fpi_context *context, const char *path,
                                fpi_store *base, fpi_error *error);

/* An index that is on no disk. */
fpi_status fpi_output_in_memory(const fpi_host *host, fpi_output **output, fpi_error *error);

/* Ends the current section, if there is one, and starts another. */
fpi_status fpi_output_section(fpi_output *output, uint32_t type, uint32_t part, fpi_error *error);
fpi_status fpi_output_write(fpi_output *output, const void *bytes, size_t count, fpi_error *error);

/* A section that holds just `bytes`. */
fpi_status fpi_output_whole(fpi_output *output, uint32_t type, uint32_t part, const void *bytes,
                            size_t count, fpi_error *error);

/* Ends the current section, and opens all that there are so far as `view`, which has no header. */
fpi_status fpi_output_view(fpi_output *output, const fpi_context *context, fpi_store *view,
                           fpi_error *error);

/* Leaves section `number` of the base out of the commit. No view may follow. */
void fpi_output_drop(fpi_output *output, size_t number);

/* After this, nothing more can be written. */
fpi_status fpi_output_commit(fpi_output *output, fpi_error *error);

/* Opens what was committed. */
fpi_status fpi_output_open(const fpi_output *output, const fpi_context *context, fpi_store *store,
                           fpi_error *error);

/* Discards what was not committed, and unlocks. */
void fpi_output_release(fpi_output *output);

#endif
