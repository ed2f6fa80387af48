// Package counting gives the tests, which cannot use cgo, an allocator that shows leaks.
package counting

/*
#cgo pkg-config: fpindex
#include <fpindex.h>
#include <stdatomic.h>
#include <stdlib.h>

static atomic_long blocks;

static void *allocate(void *user, size_t size, size_t alignment) {
    void *block;
    if (posix_memalign(&block, alignment < sizeof block ? sizeof block : alignment, size))
        return NULL;
    blocks++;
    return block;
}

static void release(void *user, void *block) {
    blocks--;
    free(block);
}

static const fpi_allocator *allocator(void) {
    static const fpi_allocator table = {allocate, release, NULL};
    return &table;
}

static long live(void) { return blocks; }
*/
import "C"

import "unsafe"

// Allocator returns an fpi_allocator.
func Allocator() unsafe.Pointer { return unsafe.Pointer(C.allocator()) }

// Live returns how many of its blocks have not been released.
func Live() int { return int(C.live()) }
