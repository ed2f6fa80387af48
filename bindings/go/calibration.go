package fpindex

// #include <fpindex.h>
import "C"

import (
	"context"
	"unsafe"
)

// A Mate says that a probe, by its number, is of the same finger as an enrolled print.
type Mate struct{ Probe, ID uint64 }

// LoadMates reads a CSV or TSV file of mates.
func (e *Engine) LoadMates(path string) ([]Mate, error) {
	return get(func(c *call) []Mate {
		var array *C.fpi_array
		c.check(C.fpi_mates_load(e.raw(c), c.text(path), &array, &c.fault))
		cells, _ := takeCells[uint64](c, array, C.FPI_CELL_UINT64)
		mates := make([]Mate, len(cells)/2)
		for i := range mates {
			mates[i] = Mate{cells[2*i], cells[2*i+1]}
		}
		return mates
	})
}

// A Calibration tells how often strangers reach each score. It never changes. See Rates.
type Calibration struct {
	*handle
	latentPairs, fullPairs uint64
}

// Calibrate measures false-alarm rates on this gallery. With nil probes it takes a sample of the
// enrolled prints. A probe's strangers are all prints but its own, its subject's and its mates.
func (x *Index) Calibrate(ctx context.Context, probes *Prints, mates []Mate,
	options ...Option) (*Calibration, error) {
	return get(func(c *call) *Calibration {
		var cells []uint64
		for _, mate := range mates {
			cells = append(cells, mate.Probe, mate.ID)
		}
		var raw *C.fpi_calibration
		c.check(C.fpi_calibrate(x.raw(c), probes.optional(c), numbers(cells), C.size_t(len(mates)),
			c.options(ctx, options), &raw, &c.fault))
		return c.adoptCalibration(raw)
	})
}

// LoadCalibration reads a file that Save wrote.
func (e *Engine) LoadCalibration(path string) (*Calibration, error) {
	return get(func(c *call) *Calibration {
		var raw *C.fpi_calibration
		c.check(C.fpi_calibration_load(e.raw(c), c.text(path), &raw, &c.fault))
		return c.adoptCalibration(raw)
	})
}

func (c *call) adoptCalibration(raw *C.fpi_calibration) *Calibration {
	return &Calibration{
		handle:      c.adopt(unsafe.Pointer(raw), func() { C.fpi_calibration_release(raw) }),
		latentPairs: uint64(C.fpi_calibration_get(raw, C.FPI_CALIBRATION_LATENT_PAIRS)),
		fullPairs:   uint64(C.fpi_calibration_get(raw, C.FPI_CALIBRATION_FULL_PAIRS)),
	}
}

func (k *Calibration) optional(c *call) *C.fpi_calibration {
	if k == nil {
		return nil
	}
	return (*C.fpi_calibration)(c.share(k.handle))
}

// LatentPairs returns how many pairs of strangers had a latent. With 0, the built-in rates stay.
func (k *Calibration) LatentPairs() uint64 { return k.latentPairs }

// FullPairs returns how many pairs of strangers were two full prints.
func (k *Calibration) FullPairs() uint64 { return k.fullPairs }

// Save writes a file, whole or not at all.
func (k *Calibration) Save(ctx context.Context, path string, options ...Option) error {
	return do(func(c *call) {
		c.check(C.fpi_calibration_save(k.optional(c), c.text(path), c.options(ctx, options), &c.fault))
	})
}
