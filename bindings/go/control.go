package fpindex

// #include "bridge.h"
import "C"

import (
	"context"
	"errors"
	"runtime/cgo"
	"sync"
	"unsafe"
)

// A control ties a context and callbacks to C options. Callbacks run on the calling goroutine.
type control struct {
	ctx     context.Context
	options *C.fpi_options
	self    cgo.Handle

	mutex        sync.Mutex // keeps a late request from meeting a released cancellation
	cancellation *C.fpi_cancellation
	closed       chan struct{}

	progress  func(stage string, fraction float64) error
	predicate func(id, subject, tags uint64) bool
	rescorer  func(probe Print, candidates []Print) ([]float64, error)
	explained int
	timeout   Option
	centroids *C.fpi_centroids

	stopped  error // what a callback returned
	panicked bool
	thrown   any
}

// options makes C options for this call. The call must have used a handle.
func (c *call) options(ctx context.Context, options []Option) *C.fpi_options {
	k := &control{ctx: ctx}
	c.control = k
	c.atEnd(func() {
		if c.control == k {
			k.close()
		}
	})
	var raw *C.fpi_options
	c.check(C.fpi_options_create(c.engine, &raw, &c.fault))
	k.options = raw
	for _, option := range options {
		if option.apply != nil {
			option.apply(c)
		}
	}
	if ctx.Done() != nil {
		k.watch(c)
	}
	return raw
}

// keepControl takes the control from the call, for a handle that keeps the options.
func (c *call) keepControl() *control {
	k := c.control
	c.control = nil
	return k
}

// obey has the call use a control that its handle has kept.
func (c *call) obey(k *control) {
	c.control = k
	k.stopped = nil
	k.passOnCancellation()
}

func (k *control) watch(c *call) {
	var cancellation *C.fpi_cancellation
	c.check(C.fpi_cancellation_create(c.engine, &cancellation, &c.fault))
	C.fpi_options_set_cancellation(k.options, cancellation)
	k.cancellation, k.closed = cancellation, make(chan struct{})
	k.passOnCancellation() // at once, since a short call could outrun the goroutine
	go func() {
		select {
		case <-k.ctx.Done():
			k.passOnCancellation()
		case <-k.closed:
		}
	}()
}

func (k *control) passOnCancellation() {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.cancellation != nil && k.ctx.Err() != nil {
		C.fpi_cancellation_request(k.cancellation)
	}
}

func (k *control) close() {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.cancellation != nil {
		close(k.closed)
		C.fpi_cancellation_release(k.cancellation)
		k.cancellation = nil
	}
	if k.self != 0 {
		k.self.Delete()
	}
	C.fpi_options_release(k.options)
}

func (k *control) user() C.uintptr_t {
	if k.self == 0 {
		k.self = cgo.NewHandle(k)
	}
	return C.uintptr_t(k.self)
}

// rethrow goes on with a callback's panic, now that C has returned.
func (k *control) rethrow() {
	if k != nil && k.panicked {
		k.panicked = false
		panic(k.thrown)
	}
}

// blame adds to a cancellation who asked for it.
func (k *control) blame(err *Error) {
	if k == nil || err.Status != ErrCancelled {
		return
	}
	if err.cause = k.stopped; err.cause != nil {
		return
	}
	if err.cause = k.ctx.Err(); errors.Is(err.cause, context.DeadlineExceeded) {
		err.Status = ErrDeadline
	}
}

// guarded runs a callback. A panic must not unwind C frames, so it stops the call instead.
func guarded(user C.uintptr_t, callback func(*control) error) (stop C.int32_t) {
	k := cgo.Handle(user).Value().(*control)
	returned := false
	defer func() {
		if !returned {
			k.panicked, k.thrown, stop = true, recover(), 1
		}
	}()
	err := callback(k)
	returned = true
	if err != nil {
		k.stopped = err
		return 1
	}
	return 0
}

//export fpindexReport
func fpindexReport(user C.uintptr_t, stage *C.char, fraction C.double) C.int32_t {
	return guarded(user, func(k *control) error {
		return k.progress(C.GoString(stage), float64(fraction))
	})
}

//export fpindexFilter
func fpindexFilter(user C.uintptr_t, count C.size_t, ids, subjects, tags *C.uint64_t,
	keep *C.uint8_t) C.int32_t {
	return guarded(user, func(k *control) error {
		subjectOf, tagsOf := unsafe.Slice(subjects, count), unsafe.Slice(tags, count)
		kept := unsafe.Slice(keep, count)
		for i, id := range unsafe.Slice(ids, count) {
			if !k.predicate(uint64(id), uint64(subjectOf[i]), uint64(tagsOf[i])) {
				kept[i] = 0
			}
		}
		return nil
	})
}

//export fpindexRescore
func fpindexRescore(user C.uintptr_t, probes *C.fpi_prints, probe C.size_t,
	candidates *C.fpi_prints, scores *C.double) C.int32_t {
	return guarded(user, func(k *control) error {
		prints := make([]Print, C.fpi_prints_count(candidates))
		for i := range prints {
			prints[i] = printOf(candidates, C.size_t(i))
		}
		given, err := k.rescorer(printOf(probes, probe), prints)
		if err == nil && len(given) != len(prints) {
			err = badArgument("the rescorer gave %d scores for %d prints", len(given), len(prints))
		}
		copy(unsafe.Slice((*float64)(scores), len(prints)), given)
		return err
	})
}
