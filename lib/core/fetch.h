/*
 * Where an index is not cached, each page that a search touches is a wait for the disk. Asking for
 * many pages first lets the disk work on them together. That takes a system call for each, so it
 * is only for a thread whose last batch of work read many.
 */
#ifndef FPI_CORE_FETCH_H
#define FPI_CORE_FETCH_H

#include <stdbool.h>
#include <stddef.h>

/* The sectors that this thread has had read from a disk. */
long fpi_disk_reads(void);

/* Whether it has read many since `*reads`, which moves to now. A stray page is not worth it. */
bool fpi_cache_is_cold(long *reads);

/* Starts reading these mapped bytes, and does not wait. */
void fpi_fetch(const void *bytes, size_t size);

#endif
