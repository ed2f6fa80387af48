// Does the jobs that overhead.py times: overhead_worker GALLERY QUERIES FOLDER
package main

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"fpindex"
)

const calls = 200

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func enrol(ctx context.Context, engine *fpindex.Engine, gallery, path string) uint64 {
	prints := must(engine.ReadPrints(ctx, gallery))
	defer prints.Close()
	ids := make([]uint64, prints.Len())
	for i := range ids {
		ids[i] = uint64(i)
	}
	writer := must(engine.CreateWriter(ctx, path, fpindex.ReplaceFile()))
	defer writer.Close()
	check(writer.Add(ctx, prints, ids))
	check(writer.Commit(ctx))
	return uint64(len(ids))
}

func checksum(all ...fpindex.Results) (sum uint64) {
	for _, results := range all {
		for _, candidate := range results.Candidates {
			sum += candidate.ID
		}
	}
	return sum
}

func main() {
	gallery, queries, folder := os.Args[1], os.Args[2], os.Args[3]
	// A context that can end is the dearer kind, and the one that servers have.
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	engine := must(fpindex.NewEngine(fpindex.Config{Threads: 1}))
	enrol(ctx, engine, gallery, filepath.Join(folder, "gallery.fpi"))
	index := must(engine.OpenIndex(filepath.Join(folder, "gallery.fpi")))
	few := must(engine.NewPrints())
	must(must(engine.OpenReader(ctx, []string{gallery}, "")).Read(few, 10))
	small := must(engine.BuildIndex(ctx, few, nil))
	probes := must(engine.ReadPrints(ctx, queries))
	fmt.Println("ready")
	for jobs := bufio.NewScanner(os.Stdin); jobs.Scan(); {
		var sum uint64
		switch jobs.Text() {
		case "enrol":
			sum = enrol(ctx, engine, gallery, filepath.Join(folder, "enrolled.fpi"))
		case "search":
			sum = checksum(must(index.SearchBatch(ctx, probes))...)
		default:
			for i := 0; i < calls; i++ {
				sum += checksum(must(small.Search(ctx, probes, 0, fpindex.Top(5))))
			}
		}
		fmt.Println(sum)
	}
}
