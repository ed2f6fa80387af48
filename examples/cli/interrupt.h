/*
 * Ctrl-C and the deadline request a cancellation, so that the library can undo its work: on NFS a
 * file being written has a name, and must be removed.
 */
#ifndef CLI_INTERRUPT_H
#define CLI_INTERRUPT_H

#include "job.h"

/* Call again with NULL before `cancellation` is released. A `deadline` is in milliseconds. */
void catch_interrupts(fpi_cancellation *cancellation, uint64_t deadline);

/* 0, the signal that asked to stop, or SIGALRM for the deadline. */
int interruption(void);

/*
 * While this is set, a stop waits for the library however long it takes, so that it can clean up
 * and the exit status tells whether a commit stands. A second signal still ends the process.
 */
void await_library(bool writing);

#endif
