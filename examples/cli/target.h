/* Keeps commands from writing over what the user would miss. */
#ifndef CLI_TARGET_H
#define CLI_TARGET_H

#include "job.h"

typedef enum file_kind { FILE_INDEX, FILE_CENTROIDS, FILE_CALIBRATION, FILE_OTHER } file_kind;

/*
 * Refuses, before any long work, a `path` that may not become a file of this `kind`. Even --force
 * replaces no input, and no file of another kind.
 */
bool check_target(struct job *job, const char *path, file_kind kind);

#endif
