/* Files that list paths or ids. "-" is standard input. */
#ifndef CLI_LISTS_H
#define CLI_LISTS_H

#include "job.h"

/* Appends the paths of --files-from to the job's inputs. */
bool read_path_list(struct job *job);

/* Appends the ids of --ids. */
bool read_id_list(struct job *job, struct numbers *ids);

#endif
