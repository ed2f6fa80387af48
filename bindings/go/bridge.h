/* Hooks Go's callbacks into options. Each takes a cgo.Handle, which Go may not make a pointer. */
#ifndef FPINDEX_GO_BRIDGE_H
#define FPINDEX_GO_BRIDGE_H

#include <fpindex.h>

void fpindex_hook_progress(fpi_options *options, uintptr_t control);
void fpindex_hook_predicate(fpi_options *options, uintptr_t control);
void fpindex_hook_rescorer(fpi_options *options, uintptr_t control);

#endif
