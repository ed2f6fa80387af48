package fpindex_test

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"testing"
	"unsafe"

	"fpindex"
)

func TestBadArgumentsAreErrors(t *testing.T) {
	s := newScene(t)
	for _, err := range []error{
		errorOf(fpindex.NewEngine(fpindex.Config{Threads: -1})),
		errorOf(fpindex.NewEngine(fpindex.Config{Backends: []unsafe.Pointer{nil}})),
		errorOf(s.engine.OpenIndex("a\x00b")),
		errorOf(s.engine.BuildIndex(background, s.probes, []uint64{1})),
		errorOf(s.engine.BuildIndex(background, s.probes, []uint64{})),
		errorOf(s.index.Search(background, s.probes, -1)),
		errorOf(s.index.Count(background, fpindex.Fingers(11))),
		errorOf(s.index.Count(background, fpindex.Impressions(-1))),
		errorOf(s.probes.Print(4)),
		errorOf(fpindex.Join()),
		s.probes.AppendRows([]float64{1, 2, 3}, 3, []int{2}, fpindex.Convention("iso")),
		s.probes.AppendRows([]float64{1, 2, 3, 4}, 3, []int{1}, fpindex.Convention("iso")),
		s.probes.Append(finger(1, 0), fpindex.Print{RidgeCounts: []fpindex.RidgeCount{{To: 9}}}),
	} {
		s.is(err, fpindex.ErrArgument)
	}
	s.equal(s.probes.Len(), 4)
	s.is(s.index.Save(background, s.exported()), fpindex.ErrExists, fs.ErrExist)
}

func TestAPrintComesBackAsItWasGiven(t *testing.T) {
	s := newScene(t)
	given := finger(1, 0)
	given.Minutiae[0].Quality, given.Minutiae[0].Type = 60, fpindex.Bifurcation
	given.RidgeCounts = []fpindex.RidgeCount{{From: 1, To: 2, Count: 3}}
	given.Cores = []fpindex.Core{{X: 1, Y: 2, Angle: 3, HasAngle: true}}
	given.Deltas = []fpindex.Delta{{X: 4, Y: 5, Angles: [3]float32{6, 7, 8}, HasAngles: true}}
	given.Region = []fpindex.Vertex{{X: 0, Y: 0}, {X: 900, Y: 0}, {X: 0, Y: 800}}
	given.Label = "Zoë"
	given.Attributes = must(s.probes.Print(0)).Attributes
	s.equal(given.Attributes[fpindex.AttrSubject], fpindex.NoSubject)
	s.is(s.probes.Append(given), nil)
	s.equal(must(s.probes.Print(4)), given)

	s.is(s.probes.SetLabel(1, "one"), nil)
	s.is(s.probes.Set(1, fpindex.AttrTags, 5, 6), nil)
	s.equal(must(s.probes.Print(1)).Label, "one")
	s.equal(must(s.probes.Get(fpindex.AttrTags)), []uint64{0, 5, 6, 0, 0})
	s.is(s.probes.AppendRows([]float64{2, 4, 6}, 3, []int{1}, fpindex.Convention("iso"),
		fpindex.Resolution(1000)), nil)
	s.equal(must(s.probes.Print(5)).Minutiae, []fpindex.Minutia{{X: 1, Y: 2, Angle: 6}})
	s.equal(must(s.probes.Print(5)).Defect != "", true)
}

// exported writes the probes to probes.iso.
func (s *scene) exported() string {
	exporter := must(s.engine.CreateExporter(background, s.path("probes.iso")))
	defer exporter.Close()
	s.is(exporter.Add(s.probes), nil)
	s.is(exporter.Commit(), nil)
	return s.path("probes.iso")
}

func TestTemplatesGoOutAndComeBack(t *testing.T) {
	s := newScene(t)
	var output bytes.Buffer
	exporter := must(s.engine.NewExporter(background, &output))
	s.is(exporter.Add(s.probes), nil)
	s.is(exporter.Commit(), nil)
	s.equal(output.Bytes(), must(os.ReadFile(s.exported())))

	size := uint64(output.Len() - 10)
	reader := must(s.engine.NewReader(background, output.Bytes()[:size], "cut", fpindex.SkipBad()))
	prints := s.fingers(0, 0)
	s.closeLater(exporter, reader)
	s.equal(must(reader.Read(prints, 3)).Count, 3)
	s.equal(must(reader.Read(prints, 3)).Size, size)
	s.is(errorOf(reader.Read(prints, 3)), io.EOF)
	s.equal(must(prints.Print(3)).Fault != "", true)
	s.equal(must(s.index.Search(background, prints, 2)).Candidates[0].ID, uint64(2))
}

func TestAGalleryLives(t *testing.T) {
	s := newScene(t)
	centroids, path := must(s.index.Centroids()), s.path("live.fpi")
	writer := must(s.engine.CreateWriter(background, path, fpindex.Trained(centroids)))
	ids := []uint64{200, 201, 202, 203}
	s.is(s.probes.Set(3, fpindex.AttrSubject, 9), nil)
	s.is(writer.Add(background, s.probes, ids), nil)
	s.equal(must(writer.NextIDs(s.probes))[0], uint64(204))
	numbered := must(s.engine.NewPrints(finger(1, 0), finger(2, 0)))
	s.closeLater(numbered)
	nextID, lastSubject := uint64(204), fpindex.NoSubject
	s.is(numbered.Number(&nextID, &lastSubject), nil)
	s.equal(append(must(numbered.Get(fpindex.AttrID)), nextID), []uint64{204, 205, 206})
	s.is(writer.Replace(background, s.probes, ids), nil)
	s.is(writer.Remove(background, 200), nil)
	s.is(writer.RemoveSubject(background, 9), nil)
	s.is(writer.SetSequence(77), nil)
	s.equal(must(writer.Figure(fpindex.FigurePrints)), uint64(2))
	s.is(writer.Commit(background), nil)
	s.is(s.engine.Compact(background, path), nil)

	live := must(s.engine.OpenIndex(path))
	joined := must(fpindex.Join(s.index, live))
	s.closeLater(centroids, writer, live, joined)
	s.is(joined.Warm(background), nil)
	s.equal(must(live.IDs(background)), []uint64{201, 202})
	s.equal(must(live.Figure(fpindex.FigureSequence)), uint64(77))
	s.equal(must(joined.Count(background, fpindex.IDs())), uint64(0))
	s.equal(must(joined.Dedupe(background, []uint64{202}))[0].Other, uint64(2))
	s.equal(must(s.index.DedupeNew(background, s.probes, ids))[1].ID, uint64(201))
	s.is(joined.Read(s.probes, 202), nil)
	s.equal(must(s.probes.Print(4)).Attributes[fpindex.AttrID], uint64(202))
}

func TestASubjectIsExplainedByEachProbe(t *testing.T) {
	s := newScene(t)
	s.is(s.gallery.Set(0, fpindex.AttrSubject, 5, 5, 5, 5), nil)
	index := must(s.engine.BuildIndex(background, s.gallery, nil))
	s.closeLater(index)
	results := must(index.SearchSubject(background, s.probes, fpindex.Explain(1)))
	s.equal(results.Candidates[0].Subject, uint64(5))
	s.equal(results.Statistics.Probes, 4)
	for probe, match := range results.Candidates[0].Matches {
		s.equal(match.Candidate.Attributes[fpindex.AttrID], uint64(probe))
	}
}

func TestCentroidsGiveFeatures(t *testing.T) {
	s := newScene(t)
	paper := fpindex.Profile("paper")
	trained := must(s.engine.TrainCentroids(background, s.probes, paper,
		fpindex.Backend("mcc-cluster"), fpindex.Setting("clusters", "3")))
	s.is(trained.Save(background, s.path("mcc")), nil)
	mcc := must(s.engine.LoadCentroids(s.path("mcc")))
	triplet := must(s.engine.TrainCentroids(background, s.probes, paper))
	s.closeLater(trained, mcc, triplet)
	s.equal([]string{mcc.Backend(), mcc.Profile()}, []string{"mcc-cluster", "paper"})
	s.equal(mcc.Settings(), trained.Settings())
	s.equal(len(must(mcc.ClusterCentres())), 3)
	s.equal(len(must(mcc.CylinderCodes(s.probes, 0))[0]), 160)
	s.equal(len(must(mcc.CylinderMasks(s.probes, 0))), len(must(mcc.CylinderMinutiae(s.probes, 0))))
	s.equal(len(must(triplet.Triplets(s.probes, 0))[0]), 5)
	s.is(errorOf(mcc.Triplets(s.probes, 0)), fpindex.ErrBackend)
}

func TestACalibrationChangesRates(t *testing.T) {
	s := newScene(t)
	s.is(os.WriteFile(s.path("mates.tsv"), []byte("query\tid\n1\t7\n"), 0o600), nil)
	mates := must(s.engine.LoadMates(s.path("mates.tsv")))
	s.equal(mates, []fpindex.Mate{{Probe: 1, ID: 7}})
	s.equal(must(s.engine.LoadIDs(s.path("mates.tsv"))), []uint64{7})
	s.equal(must(fpindex.LabelToCell("=1")), "'=1")
	measured := must(s.index.Calibrate(background, nil, nil))
	s.is(measured.Save(background, s.path("own")), nil)
	loaded := must(s.engine.LoadCalibration(s.path("own")))
	s.closeLater(measured, loaded)
	s.equal(loaded.FullPairs() > 0 && loaded.LatentPairs() == 0, true)
	usual := must(s.index.Search(background, s.probes, 0)).Candidates[1].Rate
	own := must(s.index.Search(background, s.probes, 0, fpindex.Rates(loaded))).Candidates[1].Rate
	s.equal(own != usual, true)
}
