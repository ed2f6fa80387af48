package fpindex

// #include <fpindex.h>
import "C"

import (
	"context"
	"unsafe"
)

// A Writer is one transaction, which enrols and removes prints in the order of its calls. Close
// discards what is not committed. Once the library has refused or stopped a change, Close is all
// that is left to do.
type Writer struct {
	*handle
	progress func(stage string, fraction float64) error
	timeout  Option
}

// CreateWriter starts a new index. Nothing appears at path before Commit.
func (e *Engine) CreateWriter(ctx context.Context, path string, options ...Option) (*Writer, error) {
	return get(func(c *call) *Writer {
		var raw *C.fpi_writer
		engine, settings := e.raw(c), c.options(ctx, options)
		c.check(C.fpi_writer_create(engine, c.text(path), c.control.centroids, settings, &raw,
			&c.fault))
		return c.adoptWriter(raw)
	})
}

// OpenWriter starts a transaction on an index, and holds its write lock until Commit or Close.
func (e *Engine) OpenWriter(ctx context.Context, path string, options ...Option) (*Writer, error) {
	return get(func(c *call) *Writer {
		var raw *C.fpi_writer
		c.check(C.fpi_writer_open(e.raw(c), c.text(path), c.options(ctx, options), &raw, &c.fault))
		return c.adoptWriter(raw)
	})
}

func (c *call) adoptWriter(raw *C.fpi_writer) *Writer {
	C.fpi_writer_set_control(raw, nil) // this call's control ends with it
	return &Writer{
		handle:   c.adopt(unsafe.Pointer(raw), func() { C.fpi_writer_release(raw) }),
		progress: c.control.progress,
		timeout:  c.control.timeout,
	}
}

func (w *Writer) raw(c *call) *C.fpi_writer { return (*C.fpi_writer)(c.change(w.handle)) }

// controlled has the writer obey ctx, and its own Progress and Timeout, during this call.
func (w *Writer) controlled(c *call, ctx context.Context) *C.fpi_writer {
	raw := w.raw(c)
	C.fpi_writer_set_control(raw, c.options(ctx, []Option{Progress(w.progress), w.timeout}))
	c.atEnd(func() { C.fpi_writer_set_control(raw, nil) })
	return raw
}

// Add enrols prints under ids, one for each. If ids is nil, a print gets its AttrID or the next id.
func (w *Writer) Add(ctx context.Context, prints *Prints, ids []uint64) error {
	return do(func(c *call) {
		raw, list := w.controlled(c, ctx), prints.raw(c)
		c.check(C.fpi_writer_add(raw, list, c.idsFor(list, ids), &c.fault))
	})
}

// Replace is like Add, but a print takes the place of any that has its id.
func (w *Writer) Replace(ctx context.Context, prints *Prints, ids []uint64) error {
	return do(func(c *call) {
		raw, list := w.controlled(c, ctx), prints.raw(c)
		c.check(C.fpi_writer_replace(raw, list, c.idsFor(list, ids), &c.fault))
	})
}

// NextIDs returns the ids that Add would now give prints by itself.
func (w *Writer) NextIDs(prints *Prints) ([]uint64, error) {
	return get(func(c *call) []uint64 {
		raw, list := w.raw(c), prints.raw(c)
		ids := make([]uint64, C.fpi_prints_count(list))
		c.check(C.fpi_writer_next_ids(raw, list, numbers(ids), &c.fault))
		return ids
	})
}

// Remove removes prints. Compact erases them from the file.
func (w *Writer) Remove(ctx context.Context, ids ...uint64) error {
	return do(func(c *call) {
		c.check(C.fpi_writer_remove(w.controlled(c, ctx), numbers(ids), C.size_t(len(ids)), &c.fault))
	})
}

// RemoveSubject removes every print of a person.
func (w *Writer) RemoveSubject(ctx context.Context, subject uint64) error {
	return do(func(c *call) {
		c.check(C.fpi_writer_remove_subject(w.controlled(c, ctx), C.uint64_t(subject), &c.fault))
	})
}

// SetSequence commits a number of the caller's with the transaction. After a crash, FigureSequence
// tells which of the caller's changes the index has.
func (w *Writer) SetSequence(sequence uint64) error {
	return do(func(c *call) { C.fpi_writer_set_sequence(w.raw(c), C.uint64_t(sequence)) })
}

// Figure returns FigurePrints, FigureSequence or FigureNextID, as the transaction stands.
func (w *Writer) Figure(key Figure) (uint64, error) {
	return get(func(c *call) uint64 {
		var value C.uint64_t
		c.check(C.fpi_writer_get(w.raw(c), C.uint32_t(key), &value, &c.fault))
		return uint64(value)
	})
}

// Commit makes all changes durable and visible at once, and ends the transaction.
func (w *Writer) Commit(ctx context.Context) error {
	return do(func(c *call) { c.check(C.fpi_writer_commit(w.controlled(c, ctx), &c.fault)) })
}

// Compact rewrites an index without its removed prints. Searches go on meanwhile.
func (e *Engine) Compact(ctx context.Context, path string, options ...Option) error {
	return do(func(c *call) {
		c.check(C.fpi_compact(e.raw(c), c.text(path), c.options(ctx, options), &c.fault))
	})
}
