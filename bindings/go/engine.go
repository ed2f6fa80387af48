// Package fpindex finds a fingerprint among millions, from minutiae alone. It wraps the C library,
// which pkg-config must find, and whose header gives the details of each call.
//
// Lengths are pixels at 500 dpi, with the origin at the top left and y growing downwards. Angles
// are degrees, counter-clockwise as seen on screen, with 0 pointing right.
//
// Whatever holds C memory is an io.Closer. Such handles may be closed in any order, more than once,
// and while other goroutines use them: running calls finish, and later ones return ErrClosed.
// Any number of goroutines may use a handle at once, but a call that changes it needs it for
// itself, and one of two calls that clash returns ErrInUse.
package fpindex

// #cgo pkg-config: fpindex
// #include <fpindex_backend.h>
import "C"

import "unsafe"

// Version returns the C library's version, such as "0.1.0".
func Version() string { return C.GoString(C.fpi_version()) }

// Config describes an Engine. The zero value uses all cores.
type Config struct {
	// Threads is how many threads work on a call, the caller's included. 0 is one for each core.
	Threads int
	// Plugins names shared libraries with further backends. Loading one runs its code.
	Plugins []string
	// Backends points to fpi_backend tables in C memory, which must outlive all handles.
	Backends []unsafe.Pointer
	// Allocator is nil, or points to an fpi_allocator in C memory.
	Allocator unsafe.Pointer
}

// An Engine holds the worker threads and the backends, and makes all other handles. C calls it a
// context. One serves a whole program.
type Engine struct {
	*handle
	simd    string
	threads int
}

// NewEngine starts an engine.
func NewEngine(config Config) (*Engine, error) {
	return get(func(c *call) *Engine {
		var raw *C.fpi_context
		c.check(C.fpi_context_create((*C.fpi_allocator)(config.Allocator), c.uint32(config.Threads),
			&raw, &c.fault))
		c.engine = raw
		c.anchor(func() { C.fpi_context_release(raw) })
		for _, path := range config.Plugins {
			c.check(C.fpi_context_load_plugin(raw, c.text(path), &c.fault))
		}
		for _, table := range config.Backends {
			c.check(C.fpi_context_register(raw, (*C.fpi_backend)(table), &c.fault))
		}
		return &Engine{
			handle:  c.adopt(unsafe.Pointer(raw), func() {}),
			simd:    C.GoString(C.fpi_context_simd(raw)),
			threads: int(C.fpi_context_threads(raw)),
		}
	})
}

func (e *Engine) raw(c *call) *C.fpi_context { return (*C.fpi_context)(c.share(e.handle)) }

// SIMD returns the name of the instruction set that the engine uses.
func (e *Engine) SIMD() string { return e.simd }

// Threads returns how many threads work on a call.
func (e *Engine) Threads() int { return e.threads }
