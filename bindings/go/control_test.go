package fpindex_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"testing"
	"time"

	"fpindex"
)

func TestACancelledContextStopsEveryLongCall(t *testing.T) {
	s := newScene(t)
	ctx, cancel := context.WithCancel(background)
	writer := must(s.engine.CreateWriter(background, s.path("new.fpi")))
	s.is(s.index.Save(ctx, s.path("saved.fpi")), nil)
	reader := must(s.engine.OpenReader(ctx, []string{s.exported()}, ""))
	s.closeLater(writer, reader)
	s.is(writer.Add(ctx, s.gallery, nil), nil)
	cancel()
	for _, err := range []error{
		errorOf(s.index.Search(ctx, s.probes, 0)),
		errorOf(s.index.SearchBatch(ctx, s.probes)),
		errorOf(s.index.SearchSubject(ctx, s.probes)),
		errorOf(s.index.Dedupe(ctx, []uint64{5})),
		errorOf(s.index.Calibrate(ctx, nil, nil)),
		errorOf(s.engine.BuildIndex(ctx, s.gallery, nil)),
		errorOf(s.engine.ReadPrints(ctx, s.path("probes.iso"))),
		errorOf(reader.Read(s.probes, 1)),
		s.index.Verify(ctx),
		s.index.Save(ctx, s.path("again.fpi")),
		s.engine.Compact(ctx, s.path("saved.fpi")),
		writer.Commit(ctx),
	} {
		s.is(err, context.Canceled, fpindex.ErrCancelled)
	}
	s.is(errorOf(os.Stat(s.path("new.fpi"))), fs.ErrNotExist)
	s.equal(must(s.index.Search(background, s.probes, 1)).Candidates[0].ID, uint64(1))
}

// A second writer waits inside C and calls nothing back, so only the cancellation can end it.
func TestAContextEndsARunningCall(t *testing.T) {
	s := newScene(t)
	path := s.path("saved.fpi")
	s.is(s.index.Save(background, path), nil)
	s.closeLater(must(s.engine.OpenWriter(background, path)))
	s.is(errorOf(s.engine.OpenWriter(background, path, fpindex.Wait(0))), fpindex.ErrBusy)

	ctx, cancel := context.WithCancel(background)
	time.AfterFunc(10*time.Millisecond, cancel)
	s.is(errorOf(s.engine.OpenWriter(ctx, path)), context.Canceled, fpindex.ErrCancelled)

	ctx, cancel = context.WithTimeout(background, 10*time.Millisecond)
	defer cancel()
	s.is(errorOf(s.engine.OpenWriter(ctx, path)), context.DeadlineExceeded, fpindex.ErrDeadline)
	s.is(errorOf(s.engine.OpenWriter(background, path, fpindex.Timeout(time.Nanosecond))),
		context.DeadlineExceeded, fpindex.ErrDeadline)
}

func TestAWriterOutlivesTheContextThatMadeIt(t *testing.T) {
	s := newScene(t)
	ctx, cancel := context.WithCancel(background)
	writer := must(s.engine.CreateWriter(ctx, s.path("new.fpi")))
	s.closeLater(writer)
	cancel()
	s.is(writer.Add(background, s.gallery, nil), nil)
	s.is(writer.Commit(background), nil)
}

func TestACallbackStopsACallWithItsError(t *testing.T) {
	s := newScene(t)
	enough := errors.New("enough")
	progress := fpindex.Progress(func(string, float64) error { return enough })
	s.is(errorOf(s.index.SearchBatch(background, s.probes, progress)), enough, fpindex.ErrCancelled)
	tooMany := fpindex.Rescorer(func(fpindex.Print, []fpindex.Print) ([]float64, error) {
		return make([]float64, 1000), nil
	})
	s.is(errorOf(s.index.Search(background, s.probes, 0, tooMany)), fpindex.ErrArgument)
}

func TestAPanicPassesThroughACallback(t *testing.T) {
	s := newScene(t)
	for _, option := range []fpindex.Option{
		fpindex.Progress(func(string, float64) error { panic(s) }),
		fpindex.Predicate(func(_, _, _ uint64) bool { panic(s) }),
		fpindex.Rescorer(func(fpindex.Print, []fpindex.Print) ([]float64, error) { panic(s) }),
	} {
		func() {
			defer func() { s.equal(recover() == s, true) }()
			s.index.SearchBatch(background, s.probes, option)
		}()
	}
	s.is(s.probes.Append(finger(9, 1)), nil)
	s.equal(must(s.index.SearchBatch(background, s.probes))[4].Candidates[0].ID, uint64(9))
}
