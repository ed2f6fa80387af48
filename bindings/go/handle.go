package fpindex

// #include <fpindex.h>
import "C"

import (
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

// A resource is C memory that is freed when its last user lets go.
type resource struct {
	users int32
	free  func()
}

func (r *resource) retain() { atomic.AddInt32(&r.users, 1) }

func (r *resource) release() {
	if atomic.AddInt32(&r.users, -1) == 0 {
		r.free()
	}
}

// A handle guards a C handle. Clashing calls are refused rather than queued, so that neither a
// callback nor the order of two arguments can cause a deadlock.
type handle struct {
	pointer unsafe.Pointer
	engine  *C.fpi_context
	owned   *resource
	anchors []*resource // the engine and any bytes, which all handles made from this one need too

	mutex    sync.Mutex
	closed   bool
	calls    int
	changing bool
}

// Close frees the handle once no call uses it. It never waits or fails, and may be repeated.
// The garbage collector closes a forgotten handle, but only in its own time.
func (h *handle) Close() error {
	if h == nil {
		return nil
	}
	h.mutex.Lock()
	wasOpen := !h.closed
	h.closed = true
	h.mutex.Unlock()
	if wasOpen {
		runtime.SetFinalizer(h, nil)
		h.owned.release()
	}
	return nil
}

func (h *handle) enter(changing bool) error {
	if h == nil {
		return ErrClosed
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.closed {
		return ErrClosed
	}
	if h.changing || changing && h.calls > 0 {
		return ErrInUse
	}
	h.calls++
	h.changing = changing
	h.owned.retain()
	return nil
}

func (h *handle) leave() {
	h.mutex.Lock()
	h.calls--
	h.changing = false
	h.mutex.Unlock()
	h.owned.release()
}

// share lends the C handle until the call ends, for reading.
func (c *call) share(h *handle) unsafe.Pointer { return c.use(h, false) }

// change lends the C handle until the call ends, to this call alone.
func (c *call) change(h *handle) unsafe.Pointer { return c.use(h, true) }

func (c *call) use(h *handle, changing bool) unsafe.Pointer {
	c.require(h.enter(changing))
	c.atEnd(h.leave)
	if c.engine == nil {
		c.engine = h.engine
	}
	for _, anchor := range h.anchors {
		if !contains(c.anchors, anchor) {
			c.anchors = append(c.anchors, anchor)
		}
	}
	return h.pointer
}

// anchor has free run once the call has ended, and all handles that stem from it are closed.
func (c *call) anchor(free func()) {
	anchor := &resource{users: 1, free: free}
	c.anchors = append(c.anchors, anchor)
	c.atEnd(anchor.release)
}

// adopt makes a handle of what the call has created.
func (c *call) adopt(pointer unsafe.Pointer, free func()) *handle {
	anchors := append([]*resource(nil), c.anchors...)
	for _, anchor := range anchors {
		anchor.retain()
	}
	h := &handle{pointer: pointer, engine: c.engine, anchors: anchors}
	h.owned = &resource{users: 1, free: func() {
		free()
		for _, anchor := range anchors {
			anchor.release()
		}
	}}
	runtime.SetFinalizer(h, (*handle).Close)
	return h
}

func contains(anchors []*resource, wanted *resource) bool {
	for _, anchor := range anchors {
		if anchor == wanted {
			return true
		}
	}
	return false
}
