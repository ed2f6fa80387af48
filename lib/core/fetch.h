/*
 * Where an index is not cached, each page that a search touches is a wait for the disk. Asking for
 * many pages first lets the disk work on them together. That takes a system call for each, so it
 * is only for a thread that has just been reading from a disk.
 */
#ifndef FPI_CORE_FETCH_H
#define FPI_CORE_FETCH_H

#include <stddef.h>

/* It rises whenever this thread reads from a disk. */
long fpi_disk_reads(void);

/* Starts reading these mapped bytes, and does not wait. */
void fpi_fetch(const void *bytes, size_t size);

#endif
