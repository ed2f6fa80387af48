package fpindex_test

import (
	"errors"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"

	"fpindex"
	"fpindex/internal/counting"
)

func TestClosedHandlesRefuse(t *testing.T) {
	s := newScene(t)
	writer := must(s.engine.CreateWriter(background, s.path("new.fpi")))
	s.is(s.probes.Close(), nil)
	s.is(errorOf(s.index.Search(background, s.probes, 0)), fpindex.ErrClosed)
	s.is(writer.Add(background, s.probes, nil), fpindex.ErrClosed)
	for i := 0; i < 2; i++ {
		s.is(writer.Close(), nil)
		s.is(s.index.Close(), nil)
		s.is(s.engine.Close(), nil)
	}
	s.is(writer.Commit(background), fpindex.ErrClosed)
	s.is(errorOf(s.index.Search(background, s.gallery, 0)), fpindex.ErrClosed)
	s.is(errorOf(s.engine.NewPrints()), fpindex.ErrClosed)
	s.is(errorOf(new(fpindex.Index).Count(background)), fpindex.ErrClosed)
	s.is(new(fpindex.Index).Close(), nil)
	s.equal(len(must(os.ReadDir(s.folder))), 0)
}

func TestNilArgumentsAreRefused(t *testing.T) {
	s := newScene(t)
	s.is(errorOf(s.index.Search(background, nil, 0)), fpindex.ErrArgument)
	s.is(errorOf(fpindex.Join(s.index, nil)), fpindex.ErrArgument)
	s.is(s.probes.Number(nil, nil), fpindex.ErrArgument)
}

func TestASearchOutlastsClose(t *testing.T) {
	s := newScene(t)
	results := must(s.index.Search(background, s.probes, 2, fpindex.Explain(1),
		fpindex.Predicate(func(_, _, _ uint64) bool {
			s.index.Close()
			s.probes.Close()
			s.engine.Close()
			return true
		})))
	s.equal(results.Candidates[0].Matches[0].Candidate.Attributes[fpindex.AttrID], uint64(2))
}

func TestCloseRacesWithSearches(t *testing.T) {
	s := newScene(t)
	var started, ended sync.WaitGroup
	for probe := 0; probe < 4; probe++ {
		started.Add(1)
		ended.Add(1)
		go func(probe int) {
			defer ended.Done()
			var once sync.Once
			defer once.Do(started.Done)
			for {
				results, err := s.index.Search(background, s.probes, probe)
				if err != nil {
					s.is(err, fpindex.ErrClosed)
					return
				}
				s.equal(results.Candidates[0].ID, uint64(probe))
				once.Do(started.Done)
			}
		}(probe)
	}
	started.Wait()
	s.index.Close()
	ended.Wait()
}

func TestAListInUseCannotChange(t *testing.T) {
	s := newScene(t)
	var changed, read error
	must(s.index.SearchBatch(background, s.probes, fpindex.Predicate(func(_, _, _ uint64) bool {
		changed, read = s.probes.Clear(), errorOf(s.probes.Print(0))
		return true
	})))
	s.is(changed, fpindex.ErrInUse)
	s.is(read, nil)
	s.is(s.probes.Clear(), nil)
	s.equal(s.probes.Len(), 0)
}

func TestAWriterServesOneCall(t *testing.T) {
	s := newScene(t)
	var writer *fpindex.Writer
	inner := errors.New("no progress")
	writer = must(s.engine.CreateWriter(background, s.path("new.fpi"),
		fpindex.Progress(func(string, float64) error {
			if writer != nil {
				inner = writer.SetSequence(1)
			}
			return nil
		})))
	s.closeLater(writer)
	s.is(writer.Add(background, s.gallery, nil), nil)
	s.is(writer.Commit(background), nil)
	s.is(inner, fpindex.ErrInUse)
}

func TestBytesLastAsLongAsWhatStemsFromThem(t *testing.T) {
	s := newScene(t)
	s.is(s.index.Save(background, s.path("saved.fpi")), nil)
	bytes := must(os.ReadFile(s.path("saved.fpi")))
	index := must(s.engine.NewIndex(bytes))
	pinned := must(index.Pin())
	s.closeLater(pinned)
	index.Close()
	s.engine.Close()
	copy(bytes, make([]byte, len(bytes)))
	s.is(pinned.Verify(background), nil)
	s.equal(must(pinned.Search(background, s.probes, 3)).Candidates[0].ID, uint64(3))
}

func TestForgottenHandlesAreCollected(t *testing.T) {
	s := newScene(t)
	before := counting.Live()
	must(s.engine.NewPrints(finger(1, 0)))
	for tries := 0; tries < 5000 && counting.Live() > before; tries++ {
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
	s.equal(counting.Live(), before)
}
