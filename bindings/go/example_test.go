package fpindex_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"math/rand"
	"os"
	"path/filepath"

	"fpindex"
)

// finger stands in for an extractor. Later takes of a finger have lost a few minutiae, and moved.
func finger(number, take int) fpindex.Print {
	random := rand.New(rand.NewSource(int64(number)))
	minutiae := make([]fpindex.Minutia, 45)
	for i := range minutiae {
		minutiae[i] = fpindex.Minutia{
			X:     float32(random.Intn(300) + 20*take),
			Y:     float32(random.Intn(350)),
			Angle: float32(random.Intn(360)),
		}
	}
	return fpindex.Print{Minutiae: minutiae[5*take:]}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

func Example() {
	ctx := context.Background()
	engine := must(fpindex.NewEngine(fpindex.Config{}))
	defer engine.Close()
	gallery := must(engine.NewPrints(finger(1, 0), finger(2, 0), finger(3, 0)))
	defer gallery.Close()
	index := must(engine.BuildIndex(ctx, gallery, []uint64{101, 102, 103}))
	defer index.Close()

	probes := must(engine.NewPrints(finger(2, 1)))
	defer probes.Close()
	results := must(index.Search(ctx, probes, 0, fpindex.Top(1), fpindex.Threshold(0.001)))
	fmt.Println(results.Candidates[0].ID, results.Decision == fpindex.Hit)
	// Output: 102 true
}

func ExampleWriter() {
	ctx := context.Background()
	folder := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "gallery.fpi")
	engine := must(fpindex.NewEngine(fpindex.Config{}))
	defer engine.Close()
	prints := must(engine.NewPrints(finger(1, 0), finger(2, 0)))
	defer prints.Close()

	writer := must(engine.CreateWriter(ctx, path))
	defer writer.Close()
	if err := writer.Add(ctx, prints, []uint64{7, 9}); err != nil {
		log.Panic(err)
	}
	if err := writer.Commit(ctx); err != nil {
		log.Panic(err)
	}

	index := must(engine.OpenIndex(path))
	defer index.Close()
	fmt.Println(must(index.IDs(ctx)))
	// Output: [7 9]
}

func ExampleEngine_Compare() {
	engine := must(fpindex.NewEngine(fpindex.Config{Threads: 1}))
	defer engine.Close()
	prints := must(engine.NewPrints(finger(1, 0), finger(1, 1)))
	defer prints.Close()
	match := must(engine.Compare(context.Background(), prints, 0, prints, 1))
	fmt.Printf("moved by %.0f pixels\n", match.ShiftX)
	// Output: moved by 20 pixels
}

func ExampleError() {
	engine := must(fpindex.NewEngine(fpindex.Config{Threads: 1}))
	defer engine.Close()
	_, err := engine.OpenIndex("absent.fpi")
	fmt.Println(errors.Is(err, fpindex.ErrIO), errors.Is(err, fs.ErrNotExist))
	// Output: true true
}
