package fpindex

// #include <fpindex.h>
import "C"

import (
	"context"
	"unsafe"
)

// Search searches for print n of probes, on all the engine's threads.
func (x *Index) Search(ctx context.Context, probes *Prints, n int,
	options ...Option) (Results, error) {
	return get(func(c *call) Results {
		index, query := x.raw(c), x.borrowQuery(c)
		C.fpi_query_set_options(query, c.options(ctx, options))
		c.check(C.fpi_query_set_print(query, probes.raw(c), c.size(n), &c.fault))
		var raw *C.fpi_results
		c.check(C.fpi_search(index, query, &raw, &c.fault))
		defer C.fpi_results_release(raw)
		return resultsOf(c, raw)
	})
}

func (x *Index) borrowQuery(c *call) *C.fpi_query {
	var query *C.fpi_query
	select {
	case query = <-x.idle:
	default:
		c.check(C.fpi_query_create(c.engine, nil, &query, &c.fault))
	}
	c.atEnd(func() {
		C.fpi_query_set_options(query, nil)
		select {
		case x.idle <- query:
		default:
			C.fpi_query_release(query)
		}
	})
	return query
}

// SearchBatch searches for each of probes, sharing them among the engine's threads. An unsearchable
// probe does not fail the call: its Results say so through Err.
func (x *Index) SearchBatch(ctx context.Context, probes *Prints,
	options ...Option) ([]Results, error) {
	return get(func(c *call) []Results {
		index, list := x.raw(c), probes.raw(c)
		raw := make([]unsafe.Pointer, C.fpi_prints_count(list))
		c.atEnd(func() {
			for _, results := range raw {
				C.fpi_results_release((*C.fpi_results)(results))
			}
		})
		c.check(C.fpi_search_batch(index, list, c.options(ctx, options),
			(**C.fpi_results)(unsafe.Pointer(first(raw))), &c.fault))
		return convert(raw, func(results unsafe.Pointer) Results {
			return resultsOf(c, (*C.fpi_results)(results))
		})
	})
}

// SearchSubject ranks subjects by their summed evidence for probes, which are fingers or latents of
// one person. Each candidate is a subject, shown by its best print.
func (x *Index) SearchSubject(ctx context.Context, probes *Prints,
	options ...Option) (Results, error) {
	return get(func(c *call) Results {
		var raw *C.fpi_results
		c.check(C.fpi_search_subject(x.raw(c), probes.raw(c), c.options(ctx, options), &raw, &c.fault))
		defer C.fpi_results_release(raw)
		return resultsOf(c, raw)
	})
}

// Compare compares print p of probes with print n of candidates, as a search would.
func (e *Engine) Compare(ctx context.Context, probes *Prints, p int, candidates *Prints, n int,
	options ...Option) (*Match, error) {
	return get(func(c *call) *Match {
		var raw *C.fpi_match
		c.check(C.fpi_compare(e.raw(c), probes.raw(c), c.size(p), candidates.raw(c), c.size(n),
			c.options(ctx, options), &raw, &c.fault))
		return takeMatch(raw)
	})
}

// A Duplicate is two full prints of one finger that are not recorded as the same finger.
type Duplicate struct {
	ID, Other   uint64 // the print that was checked, and the one that it repeats
	Score, Rate float64
}

// Dedupe checks enrolled prints against those with lower ids. The default Threshold is 0.0001.
func (x *Index) Dedupe(ctx context.Context, ids []uint64, options ...Option) ([]Duplicate, error) {
	return get(func(c *call) []Duplicate {
		var raw *C.fpi_duplicates
		c.check(C.fpi_dedupe(x.raw(c), numbers(ids), C.size_t(len(ids)), c.options(ctx, options),
			&raw, &c.fault))
		return takeDuplicates(raw)
	})
}

// DedupeNew checks prints that are about to be enrolled under ids against the index and each other.
func (x *Index) DedupeNew(ctx context.Context, prints *Prints, ids []uint64,
	options ...Option) ([]Duplicate, error) {
	return get(func(c *call) []Duplicate {
		var raw *C.fpi_duplicates
		index, list := x.raw(c), prints.raw(c)
		c.check(C.fpi_dedupe_new(index, list, c.idsFor(list, ids), c.options(ctx, options), &raw,
			&c.fault))
		return takeDuplicates(raw)
	})
}

func takeDuplicates(raw *C.fpi_duplicates) []Duplicate {
	defer C.fpi_duplicates_release(raw)
	var count C.size_t
	pairs := C.fpi_duplicates_pairs(raw, &count)
	return convert(unsafe.Slice(pairs, count), func(d C.fpi_duplicate) Duplicate {
		return Duplicate{uint64(d.id), uint64(d.other), float64(d.score), float64(d.rate)}
	})
}
