package fpindex

// #include <stdlib.h>
// #include <fpindex.h>
import "C"

import (
	"math"
	"strings"
	"syscall"
	"unsafe"
)

// A call holds what one method borrows from handles and lends to C, until it ends.
type call struct {
	fault    C.fpi_error
	engine   *C.fpi_context // that of the first handle used
	anchors  []*resource
	control  *control
	cleanups []func()
	failed   bool
}

// A failure ends a call early. It is only ever thrown between Go frames, and get catches it.
type failure struct{ err error }

// get runs body, in which a failed check returns at once.
func get[T any](body func(*call) T) (result T, err error) {
	c := new(call)
	defer func() {
		for i := len(c.cleanups) - 1; i >= 0; i-- {
			c.cleanups[i]()
		}
		if !c.failed {
			return
		}
		err = recover().(failure).err
	}()
	return body(c), nil
}

func do(body func(*call)) error {
	_, err := get(func(c *call) struct{} {
		body(c)
		return struct{}{}
	})
	return err
}

func (c *call) atEnd(cleanup func()) { c.cleanups = append(c.cleanups, cleanup) }

func (c *call) require(err error) {
	if err != nil {
		c.failed = true // any other panic passes by with its stack intact
		panic(failure{err})
	}
}

func (c *call) check(status C.fpi_status) {
	c.control.rethrow()
	if status == C.FPI_OK {
		return
	}
	err := &Error{
		Status:  Status(status),
		Errno:   syscall.Errno(c.fault.system_code),
		Message: C.GoString(&c.fault.message[0]),
	}
	c.control.blame(err)
	c.require(err)
}

// text refuses a zero byte, at which C would silently stop and so name another file.
func (c *call) text(text string) *C.char {
	if strings.IndexByte(text, 0) >= 0 {
		c.require(badArgument("%q holds a zero byte", text))
	}
	copied := C.CString(text)
	c.atEnd(func() { C.free(unsafe.Pointer(copied)) })
	return copied
}

func (c *call) optionalText(text string) *C.char {
	if text == "" {
		return nil
	}
	return c.text(text)
}

// keptBytes copies what C keeps beyond the call, which Go's own memory may not be.
func (c *call) keptBytes(bytes []byte) (unsafe.Pointer, C.size_t) {
	copied := C.CBytes(bytes)
	c.anchor(func() { C.free(copied) })
	return copied, C.size_t(len(bytes))
}

func (c *call) uint32(value int) C.uint32_t {
	if value < 0 || value > math.MaxUint32 {
		c.require(badArgument("%d is out of range", value))
	}
	return C.uint32_t(value)
}

func (c *call) size(value int) C.size_t {
	if value < 0 {
		c.require(badArgument("%d is negative", value))
	}
	return C.size_t(value)
}

// first is never nil, since C tells an empty list from none.
func first[T any](items []T) *T {
	if len(items) == 0 {
		return new(T)
	}
	return &items[0]
}

func numbers(values []uint64) *C.uint64_t { return (*C.uint64_t)(first(values)) }

// idsFor gives C the ids of prints, or none for nil.
func (c *call) idsFor(prints *C.fpi_prints, ids []uint64) *C.uint64_t {
	if ids == nil {
		return nil
	}
	if count := int(C.fpi_prints_count(prints)); count != len(ids) {
		c.require(badArgument("there are %d ids for %d prints", len(ids), count))
	}
	return numbers(ids)
}

func convert[From, To any](items []From, one func(From) To) []To {
	if len(items) == 0 {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = one(item)
	}
	return converted
}

// takeCells copies the cells of an array, which it releases, and tells how many a row has.
func takeCells[T any](c *call, array *C.fpi_array, wanted C.uint32_t) ([]T, int) {
	defer C.fpi_array_release(array)
	var kind C.uint32_t
	var rows, columns C.size_t
	cells := C.fpi_array_cells(array, &kind, &rows, &columns)
	if kind != wanted {
		c.require(&Error{Status: ErrVersion, Message: "the library gave cells of another type"})
	}
	return append([]T{}, unsafe.Slice((*T)(cells), rows*columns)...), int(columns)
}
