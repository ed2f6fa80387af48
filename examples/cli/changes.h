/* What build, add and remove share. */
#ifndef CLI_CHANGES_H
#define CLI_CHANGES_H

#include "job.h"

/* Commits, with the job's sequence number if it has one. */
bool commit(struct job *job, fpi_writer *writer);

#endif
