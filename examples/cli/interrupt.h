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

/* From now on a slow disk is waited for, so that the exit status tells whether a commit stands. */
void await_commit(void);

#endif
