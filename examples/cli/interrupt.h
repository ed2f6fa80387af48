/*
 * A file being written has no name on local disks, so any death leaves nothing. On NFS it has one,
 * and Ctrl-C must wait until the library has removed it.
 */
#ifndef CLI_INTERRUPT_H
#define CLI_INTERRUPT_H

#include <stdbool.h>

void defer_interrupts(void);
bool interrupted(void);

/* Dies of the signal that was deferred, if there was one. */
void obey_interrupt(void);

#endif
