package fpindex

// #include <fpindex.h>
import "C"

import (
	"context"
	"sync/atomic"
	"unsafe"
)

// Prints is a list of prints in the library's memory, numbered from 0.
type Prints struct {
	*handle
	length int64
}

// NewPrints makes a list of these prints, which may be none.
func (e *Engine) NewPrints(prints ...Print) (*Prints, error) {
	return get(func(c *call) *Prints {
		e.raw(c)
		return c.keepPrints(c.scratchPrints(prints))
	})
}

// scratchPrints makes a list that ends with the call, unless keepPrints takes it.
func (c *call) scratchPrints(prints []Print) **C.fpi_prints {
	list := new(*C.fpi_prints)
	c.check(C.fpi_prints_create(c.engine, list, &c.fault))
	c.atEnd(func() { C.fpi_prints_release(*list) })
	for i := range prints {
		prints[i].appendTo(c, *list)
	}
	return list
}

func (c *call) keepPrints(list **C.fpi_prints) *Prints {
	raw := *list
	*list = nil
	return &Prints{
		handle: c.adopt(unsafe.Pointer(raw), func() { C.fpi_prints_release(raw) }),
		length: int64(C.fpi_prints_count(raw)),
	}
}

func (p *Prints) held(c *call) *handle {
	if p == nil {
		c.require(badArgument("the list of prints is nil"))
	}
	return p.handle
}

func (p *Prints) raw(c *call) *C.fpi_prints { return (*C.fpi_prints)(c.share(p.held(c))) }

func (p *Prints) optional(c *call) *C.fpi_prints {
	if p == nil {
		return nil
	}
	return p.raw(c)
}

func (p *Prints) mutable(c *call) *C.fpi_prints {
	raw := (*C.fpi_prints)(c.change(p.held(c)))
	c.atEnd(func() { atomic.StoreInt64(&p.length, int64(C.fpi_prints_count(raw))) })
	return raw
}

// Len returns how many prints the list held after its last change.
func (p *Prints) Len() int { return int(atomic.LoadInt64(&p.length)) }

// Print returns a copy of print n.
func (p *Prints) Print(n int) (Print, error) {
	return get(func(c *call) Print {
		list := p.raw(c)
		if n < 0 || n >= p.Len() {
			c.require(badArgument("there is no print %d in a list of %d", n, p.Len()))
		}
		return printOf(list, C.size_t(n))
	})
}

// Clear empties the list, and keeps its memory for reuse.
func (p *Prints) Clear() error {
	return do(func(c *call) { C.fpi_prints_clear(p.mutable(c)) })
}

// Append appends prints. If one is invalid, none is appended.
func (p *Prints) Append(prints ...Print) error {
	return do(func(c *call) {
		list := p.mutable(c)
		checked := *c.scratchPrints(prints)
		for i := range prints {
			c.check(C.fpi_prints_append_copy(list, checked, C.size_t(i), &c.fault))
		}
	})
}

// AppendRows appends many prints from one table, and converts them from the Convention, which is
// required, and the Resolution. Each minutia has a row of x, y, angle and perhaps quality and type,
// and counts says how many rows each print has.
func (p *Prints) AppendRows(cells []float64, columns int, counts []int, options ...Option) error {
	return do(func(c *call) {
		left := len(cells)
		for _, count := range counts {
			if columns < 1 || count < 0 || count > left/columns {
				left = -1
				break
			}
			left -= count * columns
		}
		if left != 0 {
			c.require(badArgument("the counts do not add up to the rows that were given"))
		}
		sizes := convert(counts, func(count int) uint64 { return uint64(count) })
		c.check(C.fpi_prints_append_rows(p.mutable(c), (*C.double)(first(cells)), c.uint32(columns),
			numbers(sizes), C.size_t(len(sizes)), c.options(context.Background(), options), &c.fault))
	})
}

// SetLabel gives print n a text that results show.
func (p *Prints) SetLabel(n int, label string) error {
	return do(func(c *call) {
		c.check(C.fpi_prints_set_label(p.mutable(c), c.size(n), c.text(label), &c.fault))
	})
}

// Set gives an attribute to the prints from n on, one for each value.
func (p *Prints) Set(n int, key Attribute, values ...uint64) error {
	return do(func(c *call) {
		c.check(C.fpi_prints_set_many(p.mutable(c), c.size(n), C.size_t(len(values)),
			C.uint32_t(key), numbers(values), &c.fault))
	})
}

// Number gives the prints the ids and subjects that a Writer would, so that they can be divided
// among shards. Start with the gallery's next id and NoSubject; both are updated for the next list.
func (p *Prints) Number(nextID, lastSubject *uint64) error {
	return do(func(c *call) {
		c.check(C.fpi_prints_number(p.mutable(c), (*C.uint64_t)(nextID), (*C.uint64_t)(lastSubject),
			&c.fault))
	})
}

// Get returns an attribute of all prints.
func (p *Prints) Get(key Attribute) ([]uint64, error) {
	return get(func(c *call) []uint64 {
		list := p.raw(c)
		values := make([]uint64, C.fpi_prints_count(list))
		c.check(C.fpi_prints_get_many(list, 0, C.size_t(len(values)), C.uint32_t(key),
			numbers(values), &c.fault))
		return values
	})
}
