package fpindex

// #include <fpindex.h>
import "C"

import (
	"context"
	"unsafe"
)

// Centroids are a backend's settings and what it learnt from sample prints. They never change.
type Centroids struct {
	*handle
	backend, profile, settings string
}

// TrainCentroids trains the Backend and Profile on a sample.
func (e *Engine) TrainCentroids(ctx context.Context, sample *Prints,
	options ...Option) (*Centroids, error) {
	return get(func(c *call) *Centroids {
		var raw *C.fpi_centroids
		c.check(C.fpi_centroids_train(e.raw(c), sample.raw(c), c.options(ctx, options), &raw,
			&c.fault))
		return c.adoptCentroids(raw)
	})
}

// LoadCentroids reads a file that Save wrote.
func (e *Engine) LoadCentroids(path string) (*Centroids, error) {
	return get(func(c *call) *Centroids {
		var raw *C.fpi_centroids
		c.check(C.fpi_centroids_load(e.raw(c), c.text(path), &raw, &c.fault))
		return c.adoptCentroids(raw)
	})
}

func (c *call) adoptCentroids(raw *C.fpi_centroids) *Centroids {
	return &Centroids{
		handle:   c.adopt(unsafe.Pointer(raw), func() { C.fpi_centroids_release(raw) }),
		backend:  C.GoString(C.fpi_centroids_backend(raw)),
		profile:  C.GoString(C.fpi_centroids_profile(raw)),
		settings: C.GoString(C.fpi_centroids_settings(raw)),
	}
}

func (m *Centroids) raw(c *call) *C.fpi_centroids { return (*C.fpi_centroids)(c.share(m.handle)) }

// Trained has a build use these centroids, which decide the backend, the profile and the settings.
// By default, and for nil, it trains on the first prints.
func Trained(centroids *Centroids) Option {
	return Option{func(c *call) {
		c.control.centroids = nil
		if centroids != nil {
			c.control.centroids = centroids.raw(c)
		}
	}}
}

// Backend returns the name of the backend.
func (m *Centroids) Backend() string { return m.backend }

// Profile returns the name of the profile.
func (m *Centroids) Profile() string { return m.profile }

// Settings returns the settings as name=value, with spaces between.
func (m *Centroids) Settings() string { return m.settings }

// Save writes a file, whole or not at all.
func (m *Centroids) Save(ctx context.Context, path string, options ...Option) error {
	return do(func(c *call) {
		c.check(C.fpi_centroids_save(m.raw(c), c.text(path), c.options(ctx, options), &c.fault))
	})
}

func features[T any](m *Centroids, feature, kind C.uint32_t, prints *Prints, n int) ([][]T, error) {
	return get(func(c *call) [][]T {
		var array *C.fpi_array
		c.check(C.fpi_centroids_features(m.raw(c), feature, prints.optional(c), c.size(n), &array,
			&c.fault))
		cells, columns := takeCells[T](c, array, kind)
		var rows [][]T
		for ; len(cells) > 0; cells = cells[columns:] {
			rows = append(rows, cells[:columns:columns])
		}
		return rows
	})
}

// CylinderCodes returns 160 bytes for each valid cylinder of print n. Like the next three, it needs
// the "paper" profile of "mcc-cluster".
func (m *Centroids) CylinderCodes(prints *Prints, n int) ([][]uint8, error) {
	return features[uint8](m, C.FPI_FEATURE_CYLINDER_CODES, C.FPI_CELL_UINT8, prints, n)
}

// CylinderMasks returns the bits of each code that are valid.
func (m *Centroids) CylinderMasks(prints *Prints, n int) ([][]uint8, error) {
	return features[uint8](m, C.FPI_FEATURE_CYLINDER_MASKS, C.FPI_CELL_UINT8, prints, n)
}

// CylinderMinutiae returns the number of each cylinder's minutia.
func (m *Centroids) CylinderMinutiae(prints *Prints, n int) ([]uint32, error) {
	rows, err := features[uint32](m, C.FPI_FEATURE_CYLINDER_MINUTIAE, C.FPI_CELL_UINT32, prints, n)
	return convert(rows, func(row []uint32) uint32 { return row[0] }), err
}

// ClusterCentres returns 1280 numbers for each cluster.
func (m *Centroids) ClusterCentres() ([][]float32, error) {
	return features[float32](m, C.FPI_FEATURE_CLUSTER_CENTRES, C.FPI_CELL_FLOAT, nil, 0)
}

// Triplets returns three minutiae and two keys for each triplet of print n. It needs the "paper"
// profile of "triplet-hash".
func (m *Centroids) Triplets(prints *Prints, n int) ([][]uint32, error) {
	return features[uint32](m, C.FPI_FEATURE_TRIPLETS, C.FPI_CELL_UINT32, prints, n)
}
