// Answers the cases of cases.txt through the Go interface.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"fpindex"
)

var engine = must(fpindex.NewEngine(fpindex.Config{Threads: 2}))

// check ends a case, whose error run then prints.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func number(text string) uint64 { return must(strconv.ParseUint(text, 10, 64)) }

func bits(value float64) string {
	if math.IsNaN(value) {
		return "nan"
	}
	return fmt.Sprintf("%016x", math.Float64bits(value))
}

func printResults(results fpindex.Results) {
	failure := new(fpindex.Error)
	errors.As(results.Err, &failure)
	fmt.Println("results", int(failure.Status), int(results.Decision))
	for _, c := range results.Candidates {
		fmt.Println(c.ID, bits(c.Score), bits(c.Rate), c.Flags, c.Subject, c.Finger, c.Tags, c.Label)
	}
}

func printMatch(m *fpindex.Match) {
	fmt.Println("match", bits(m.Score), bits(m.Rate), m.Flags, int(m.Decision), bits(m.Rotation),
		bits(m.ShiftX), bits(m.ShiftY))
	for _, pair := range m.Pairs {
		fmt.Println(pair.Probe, pair.Candidate)
	}
}

func countMinutiae(probe fpindex.Print, candidates []fpindex.Print) (scores []float64, _ error) {
	for _, candidate := range candidates {
		scores = append(scores, float64(len(candidate.Minutiae)-len(probe.Minutiae)))
	}
	return scores, nil
}

func numberOption(name string, value uint64) fpindex.Option {
	var fingers []int
	for finger := 1; finger <= 10; finger++ {
		if value>>finger&1 == 1 {
			fingers = append(fingers, finger)
		}
	}
	return map[string]fpindex.Option{
		"top":       fpindex.Top(int(value)),
		"latent":    fpindex.Latent(),
		"rotation":  fpindex.Rotation(int(value)),
		"effort":    fpindex.Effort(fpindex.EffortLevel(value)),
		"fingers":   fpindex.Fingers(fingers...),
		"tags_all":  fpindex.TagsAll(value),
		"tags_any":  fpindex.TagsAny(value),
		"tags_none": fpindex.TagsNone(value),
		"subject":   fpindex.Subject(value),
		"shortlist": fpindex.Shortlist(),
		"rescored":  fpindex.Rescored(int(value)),
	}[name]
}

func optionOf(word string, cancel func()) (none fpindex.Option) {
	name, value, isOption := strings.Cut(word, "=")
	switch {
	case name == "threshold":
		return fpindex.Threshold(must(strconv.ParseFloat(value, 64)))
	case name == "ids":
		var ids []uint64
		for _, id := range strings.Split(value, ",") {
			ids = append(ids, number(id))
		}
		return fpindex.IDs(ids...)
	case name == "predicate":
		return fpindex.Predicate(func(id, _, _ uint64) bool { return id%2 == 0 })
	case name == "rescorer":
		return fpindex.Rescorer(countMinutiae)
	case name == "cancelled":
		cancel()
	case isOption:
		return numberOption(name, number(value))
	}
	return none
}

func read(path string) *fpindex.Prints { return must(engine.ReadPrints(context.Background(), path)) }

func add(ctx context.Context, writer *fpindex.Writer, prints *fpindex.Prints, first uint64) {
	ids := make([]uint64, prints.Len())
	for i := range ids {
		ids[i] = first + uint64(i)
	}
	check(writer.Add(ctx, prints, ids))
}

func createGallery(ctx context.Context) {
	prints := read("gallery.iso")
	for n := 0; n < prints.Len(); n++ {
		check(prints.Set(n, fpindex.AttrSubject, uint64(1+n/4)))
		check(prints.Set(n, fpindex.AttrFinger, uint64(1+n%4)))
		check(prints.Set(n, fpindex.AttrTags, uint64(n%8)))
	}
	writer := must(engine.CreateWriter(ctx, "gallery.fpi"))
	defer writer.Close()
	add(ctx, writer, prints, 1000)
	check(writer.Commit(ctx))
}

func printSize(path string) {
	index := must(engine.OpenIndex(path))
	defer index.Close()
	fmt.Println("prints", must(index.Figure(fpindex.FigurePrints)))
}

func change(ctx context.Context, words []string) {
	writer := must(engine.OpenWriter(ctx, "gallery.fpi"))
	defer writer.Close()
	if words[0] == "enrol" {
		add(ctx, writer, read(words[1]), number(words[2]))
	} else {
		check(writer.Remove(ctx, number(words[1])))
	}
	check(writer.Commit(ctx))
	printSize("gallery.fpi")
}

func lookFor(ctx context.Context, words []string, options []fpindex.Option) {
	index, probes := must(engine.OpenIndex("gallery.fpi")), read(words[1])
	defer index.Close()
	switch words[0] {
	case "batch":
		for _, results := range must(index.SearchBatch(ctx, probes, options...)) {
			printResults(results)
		}
	case "subject":
		printResults(must(index.SearchSubject(ctx, probes, options...)))
	case "compare":
		printMatch(must(engine.Compare(ctx, probes, int(number(words[2])), read(words[3]),
			int(number(words[4])), options...)))
	case "explain":
		results := must(index.Search(ctx, probes, int(number(words[2])),
			append(options, fpindex.Explain(1))...))
		printMatch(results.Candidates[0].Matches[0])
	default:
		printResults(must(index.Search(ctx, probes, int(number(words[2])), options...)))
	}
}

func run(words []string) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer func() {
		if thrown := recover(); thrown != nil {
			failure := thrown.(*fpindex.Error)
			fmt.Println("error", int(failure.Status), failure.Message)
		}
	}()
	var options []fpindex.Option
	for _, word := range words {
		options = append(options, optionOf(word, cancel))
	}
	switch words[0] {
	case "open":
		printSize(words[1])
	case "enrol", "remove":
		change(ctx, words)
	default:
		lookFor(ctx, words, options)
	}
}

func main() {
	createGallery(context.Background())
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		fmt.Println(">", lines.Text())
		run(strings.Fields(lines.Text()))
	}
}
