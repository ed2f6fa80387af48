package fpindex

// #include <fpindex.h>
import "C"

import (
	"context"
	"io"
	"unsafe"
)

// A Reader streams prints from templates of any mix of formats, in constant memory. The context
// that opened it governs all its reading.
type Reader struct {
	*handle
	control *control
}

// OpenReader opens files, pipes and folders as one input. manifest is empty, or names a CSV or TSV
// file that gives the prints their attributes; with no paths, the files that it names are read.
func (e *Engine) OpenReader(ctx context.Context, paths []string, manifest string,
	options ...Option) (*Reader, error) {
	return get(func(c *call) *Reader {
		var raw *C.fpi_reader
		c.check(C.fpi_reader_open_many(e.raw(c), first(convert(paths, c.text)), C.size_t(len(paths)),
			c.optionalText(manifest), c.options(ctx, options), &raw, &c.fault))
		return c.adoptReader(raw)
	})
}

// NewReader reads a copy of these bytes. Errors call them name, which may be empty.
func (e *Engine) NewReader(ctx context.Context, bytes []byte, name string,
	options ...Option) (*Reader, error) {
	return get(func(c *call) *Reader {
		var raw *C.fpi_reader
		kept, size := c.keptBytes(bytes)
		c.check(C.fpi_reader_open_buffer(e.raw(c), kept, size, c.optionalText(name),
			c.options(ctx, options), &raw, &c.fault))
		return c.adoptReader(raw)
	})
}

func (c *call) adoptReader(raw *C.fpi_reader) *Reader {
	k := c.keepControl()
	return &Reader{c.adopt(unsafe.Pointer(raw), func() {
		C.fpi_reader_release(raw)
		k.close()
	}), k}
}

// ReadPrints reads all prints of a file, pipe or folder.
func (e *Engine) ReadPrints(ctx context.Context, path string, options ...Option) (*Prints, error) {
	return get(func(c *call) *Prints {
		var reader *C.fpi_reader
		c.check(C.fpi_reader_open(e.raw(c), c.text(path), c.options(ctx, options), &reader, &c.fault))
		defer C.fpi_reader_release(reader)
		list := c.scratchPrints(nil)
		c.check(C.fpi_reader_read(reader, *list, C.SIZE_MAX, &c.fault))
		return c.keepPrints(list)
	})
}

// A Batch tells what one Read did.
type Batch struct {
	Count  int      // how many prints it appended
	Notes  []string // what it left out or mended, such as a palm
	Offset uint64   // the bytes consumed so far
	Size   uint64   // the bytes of all inputs, or 0 if one is a pipe
}

// Read appends the next prints, at most so many, and returns io.EOF if there was none left. On any
// error the Batch still holds, and the prints before a bad record have been appended.
func (r *Reader) Read(prints *Prints, most int) (batch Batch, err error) {
	err = do(func(c *call) {
		raw, list := (*C.fpi_reader)(c.change(r.handle)), prints.mutable(c)
		c.obey(r.control)
		before := C.fpi_prints_count(list)
		status := C.fpi_reader_read(raw, list, c.size(most), &c.fault)
		batch = Batch{
			Count:  int(C.fpi_prints_count(list) - before),
			Offset: uint64(C.fpi_reader_offset(raw)),
			Size:   uint64(C.fpi_reader_size(raw)),
		}
		for n := C.size_t(0); C.fpi_reader_note(raw, n) != nil; n++ {
			batch.Notes = append(batch.Notes, C.GoString(C.fpi_reader_note(raw, n)))
		}
		c.check(status)
		if batch.Count == 0 && most > 0 {
			c.require(io.EOF)
		}
	})
	return batch, err
}

// LoadIDs reads a file that has an id on each line, or a column "id".
func (e *Engine) LoadIDs(path string) ([]uint64, error) {
	return get(func(c *call) []uint64 {
		var array *C.fpi_array
		c.check(C.fpi_ids_load(e.raw(c), c.text(path), &array, &c.fault))
		ids, _ := takeCells[uint64](c, array, C.FPI_CELL_UINT64)
		return ids
	})
}

// LabelToCell returns a label as TSV holds it: a spreadsheet keeps it as text, and the readers
// restore it.
func LabelToCell(label string) (string, error) {
	return get(func(c *call) string {
		text := c.text(label)
		cell := make([]C.char, C.fpi_label_to_cell(text, nil, 0)+1)
		C.fpi_label_to_cell(text, &cell[0], C.size_t(len(cell)))
		return C.GoString(&cell[0])
	})
}

// An Exporter writes prints in the Format "iso", "ansi" or "tsv". By default the path's ending
// chooses, and without a path it is "iso". The context that made it governs all its writing. Close
// discards a file that is not committed.
type Exporter struct {
	*handle
	control *control
	output  io.Writer
}

// CreateExporter starts a file, which appears with mode 0600 on Commit.
func (e *Engine) CreateExporter(ctx context.Context, path string,
	options ...Option) (*Exporter, error) {
	return get(func(c *call) *Exporter { return e.exporter(c, ctx, c.text(path), nil, options) })
}

// NewExporter writes to output as it goes.
func (e *Engine) NewExporter(ctx context.Context, output io.Writer,
	options ...Option) (*Exporter, error) {
	if output == nil {
		return nil, badArgument("the output is nil")
	}
	return get(func(c *call) *Exporter { return e.exporter(c, ctx, nil, output, options) })
}

func (e *Engine) exporter(c *call, ctx context.Context, path *C.char, output io.Writer,
	options []Option) *Exporter {
	var raw *C.fpi_exporter
	c.check(C.fpi_exporter_create(e.raw(c), path, c.options(ctx, options), &raw, &c.fault))
	k := c.keepControl()
	return &Exporter{c.adopt(unsafe.Pointer(raw), func() {
		C.fpi_exporter_release(raw)
		k.close()
	}), k, output}
}

func (x *Exporter) write(step func(*call, *C.fpi_exporter) C.fpi_status) error {
	return do(func(c *call) {
		raw := (*C.fpi_exporter)(c.change(x.handle))
		c.obey(x.control)
		c.check(step(c, raw))
		if x.output != nil {
			var size C.size_t
			bytes := (*byte)(C.fpi_exporter_take(raw, &size))
			_, err := x.output.Write(unsafe.Slice(bytes, size))
			c.require(err)
		}
	})
}

// Add writes all of prints. One that the format cannot hold is an error.
func (x *Exporter) Add(prints *Prints) error {
	return x.write(func(c *call, raw *C.fpi_exporter) C.fpi_status {
		return C.fpi_exporter_add(raw, prints.raw(c), &c.fault)
	})
}

// Commit ends the output, and gives a file its name.
func (x *Exporter) Commit() error {
	return x.write(func(c *call, raw *C.fpi_exporter) C.fpi_status {
		return C.fpi_exporter_commit(raw, &c.fault)
	})
}
