package fpindex_test

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"reflect"
	"testing"

	"fpindex"
	"fpindex/internal/counting"
)

var background = context.Background()

// A scene is a small gallery in which print n has the id n, and probe n has the mate n.
type scene struct {
	*testing.T
	engine          *fpindex.Engine
	gallery, probes *fpindex.Prints
	index           *fpindex.Index
	folder          string
}

// newScene also fails the test if the library holds any memory at its end.
func newScene(t *testing.T) *scene {
	s := &scene{T: t, folder: t.TempDir()}
	t.Cleanup(func() { s.equal(counting.Live(), 0) })
	s.engine = must(fpindex.NewEngine(fpindex.Config{Threads: 2, Allocator: counting.Allocator()}))
	s.gallery, s.probes = s.fingers(120, 0), s.fingers(4, 1)
	s.index = must(s.engine.BuildIndex(background, s.gallery, nil))
	s.closeLater(s.engine, s.index)
	return s
}

func (s *scene) closeLater(handles ...io.Closer) {
	s.Cleanup(func() {
		for _, handle := range handles {
			s.is(handle.Close(), nil)
		}
	})
}

func (s *scene) fingers(count, take int) *fpindex.Prints {
	prints := must(s.engine.NewPrints())
	s.closeLater(prints)
	for number := 0; number < count; number++ {
		s.is(prints.Append(finger(number, take)), nil)
	}
	return prints
}

func (s *scene) path(name string) string { return filepath.Join(s.folder, name) }

func (s *scene) equal(got, wanted any) {
	s.Helper()
	if !reflect.DeepEqual(got, wanted) {
		s.Errorf("got %+v, wanted %+v", got, wanted)
	}
}

func (s *scene) is(err, target error, more ...error) {
	s.Helper()
	for _, target := range append(more, target) {
		if !errors.Is(err, target) {
			s.Errorf("got the error %v, wanted %v", err, target)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }
