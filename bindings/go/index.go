package fpindex

// #include <fpindex.h>
import "C"

import (
	"context"
	"runtime"
	"unsafe"
)

// An Index is a gallery. Any number of goroutines may search it, and each sees the latest commit.
type Index struct {
	*handle
	idle chan *C.fpi_query // working memory, for the next Search
}

// OpenIndex maps an index file, in a time that does not grow with the gallery.
func (e *Engine) OpenIndex(path string) (*Index, error) {
	return get(func(c *call) *Index {
		var raw *C.fpi_index
		c.check(C.fpi_index_open(e.raw(c), c.text(path), &raw, &c.fault))
		return c.adoptIndex(raw)
	})
}

// NewIndex opens a copy of the bytes of an index file.
func (e *Engine) NewIndex(bytes []byte) (*Index, error) {
	return get(func(c *call) *Index {
		var raw *C.fpi_index
		kept, size := c.keptBytes(bytes)
		c.check(C.fpi_index_open_buffer(e.raw(c), kept, size, &raw, &c.fault))
		return c.adoptIndex(raw)
	})
}

// BuildIndex builds an index in memory alone. The ids are those of Writer.Add.
func (e *Engine) BuildIndex(ctx context.Context, prints *Prints, ids []uint64,
	options ...Option) (*Index, error) {
	return get(func(c *call) *Index {
		var raw *C.fpi_index
		engine, list, settings := e.raw(c), prints.raw(c), c.options(ctx, options)
		c.check(C.fpi_index_build(engine, list, c.idsFor(list, ids), c.control.centroids, settings,
			&raw, &c.fault))
		return c.adoptIndex(raw)
	})
}

// Join makes shards one index. They must have equal centroids and no id in common.
func Join(shards ...*Index) (*Index, error) {
	return get(func(c *call) *Index {
		var raw *C.fpi_index
		parts := make([]unsafe.Pointer, len(shards))
		for i, shard := range shards {
			if shard == nil {
				c.require(badArgument("shard %d is nil", i))
			}
			parts[i] = c.share(shard.handle)
		}
		c.check(C.fpi_index_join((**C.fpi_index)(unsafe.Pointer(first(parts))), C.size_t(len(parts)),
			&raw, &c.fault))
		return c.adoptIndex(raw)
	})
}

func (c *call) adoptIndex(raw *C.fpi_index) *Index {
	idle := make(chan *C.fpi_query, runtime.NumCPU())
	return &Index{c.adopt(unsafe.Pointer(raw), func() {
		for len(idle) > 0 {
			C.fpi_query_release(<-idle)
		}
		C.fpi_index_release(raw)
	}), idle}
}

func (x *Index) raw(c *call) *C.fpi_index { return (*C.fpi_index)(c.share(x.handle)) }

// Pin returns an index that never sees prints enrolled after now. Later removals still count.
func (x *Index) Pin() (*Index, error) {
	return get(func(c *call) *Index {
		var raw *C.fpi_index
		c.check(C.fpi_index_pin(x.raw(c), &raw, &c.fault))
		return c.adoptIndex(raw)
	})
}

// Save writes the latest commit to a new file: a backup, or the merge of joined shards.
func (x *Index) Save(ctx context.Context, path string, options ...Option) error {
	return do(func(c *call) {
		c.check(C.fpi_index_save(x.raw(c), c.text(path), c.options(ctx, options), &c.fault))
	})
}

// Warm brings the index into memory, so that the first searches are as quick as later ones.
func (x *Index) Warm(ctx context.Context, options ...Option) error {
	return do(func(c *call) {
		c.check(C.fpi_index_warm(x.raw(c), c.options(ctx, options), &c.fault))
	})
}

// Verify checks every byte against the checksums and the structure.
func (x *Index) Verify(ctx context.Context, options ...Option) error {
	return do(func(c *call) {
		c.check(C.fpi_index_verify(x.raw(c), c.options(ctx, options), &c.fault))
	})
}

// Count returns how many prints pass the filters.
func (x *Index) Count(ctx context.Context, filters ...Option) (uint64, error) {
	return get(func(c *call) uint64 {
		var count C.uint64_t
		c.check(C.fpi_index_count(x.raw(c), c.options(ctx, filters), &count, &c.fault))
		return uint64(count)
	})
}

// IDs lists the prints that pass the filters, rising.
func (x *Index) IDs(ctx context.Context, filters ...Option) ([]uint64, error) {
	return get(func(c *call) []uint64 {
		var array *C.fpi_array
		c.check(C.fpi_index_ids(x.raw(c), c.options(ctx, filters), &array, &c.fault))
		ids, _ := takeCells[uint64](c, array, C.FPI_CELL_UINT64)
		return ids
	})
}

// Read appends enrolled prints to a list. On failure none is appended.
func (x *Index) Read(prints *Prints, ids ...uint64) error {
	return do(func(c *call) {
		c.check(C.fpi_index_read(x.raw(c), numbers(ids), C.size_t(len(ids)), prints.mutable(c),
			&c.fault))
	})
}

// Centroids returns those that the index embeds.
func (x *Index) Centroids() (*Centroids, error) {
	return get(func(c *call) *Centroids {
		var raw *C.fpi_centroids
		c.check(C.fpi_index_centroids(x.raw(c), &raw, &c.fault))
		return c.adoptCentroids(raw)
	})
}

// A Figure is a number that describes an index.
type Figure uint32

// The figures.
const (
	FigurePrints        Figure = C.FPI_INDEX_PRINTS
	FigureUnsearchable  Figure = C.FPI_INDEX_UNSEARCHABLE
	FigureMinutiae      Figure = C.FPI_INDEX_MINUTIAE
	FigureSegments      Figure = C.FPI_INDEX_SEGMENTS
	FigureBytes         Figure = C.FPI_INDEX_BYTES
	FigureFormatVersion Figure = C.FPI_INDEX_FORMAT_VERSION
	FigureSequence      Figure = C.FPI_INDEX_SEQUENCE   // the last given to Writer.SetSequence
	FigureNextID        Figure = C.FPI_INDEX_NEXT_ID    // one more than the highest ever used
	FigureRemoved       Figure = C.FPI_INDEX_REMOVED    // prints that await compaction
	FigureTail          Figure = C.FPI_INDEX_TAIL       // new prints that are compared directly
	FigureDeadBytes     Figure = C.FPI_INDEX_DEAD_BYTES // about what compaction would free
	FigureLatents       Figure = C.FPI_INDEX_LATENTS
	// FigureCompactionStatus is 0, or the Status with which the automatic compaction failed.
	FigureCompactionStatus Figure = C.FPI_INDEX_COMPACTION_STATUS
)

// Figure returns one figure of the latest commit.
func (x *Index) Figure(key Figure) (uint64, error) {
	return get(func(c *call) uint64 {
		var value C.uint64_t
		c.check(C.fpi_index_get(x.raw(c), C.uint32_t(key), &value, &c.fault))
		return uint64(value)
	})
}
