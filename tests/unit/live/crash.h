/* What a disk may hold after a crash: all that was synced, and any part of the rest. */
#ifndef TESTS_LIVE_CRASH_H
#define TESTS_LIVE_CRASH_H

#include "disk.h"

/* `found` is the file under the watched name, and `how` says how it came about. */
typedef void crash_visitor(image found, bool acknowledged, const char *how, void *user);

/* Crashes after `first` calls of `log` and after each later one, and visits each outcome once. */
void visit_crashes(const disk_log *log, size_t first, crash_visitor *visit, void *user);

/* The file under the watched name when nothing is lost. */
image replay_log(const disk_log *log);

#endif
