/* Every call that only reads an index, each with the handles that it needs round it. */
#ifndef TESTS_LIVE_CALLS_H
#define TESTS_LIVE_CALLS_H

#include "ledger.h"

/* The first BACKEND_CALLS run a backend's code. The first LONG_CALLS must obey their control. */
enum { BACKEND_CALLS = 4, LONG_CALLS = 13, READING_CALLS = 18 };

/* Writes two shards, each with a segment, later prints and a removed one, and a calibration. */
void prepare_calls(void);

fpi_status make_call(int which, fpi_context *owner, const fpi_options *how);

#endif
