// Times calls through the Go package: interfaces.py gives the protocol.
package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"strings"
	"time"

	"fpindex"
)

const batchSize = 256

var (
	ctx     context.Context
	engine  *fpindex.Engine
	options []fpindex.Option
	loaded  *fpindex.Prints
	used    *fpindex.Index
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func number(word string) int { return must(strconv.Atoi(word)) }

func option(name, value string) fpindex.Option {
	switch name {
	case "format":
		return fpindex.Format(value)
	case "convention":
		return fpindex.Convention(value)
	case "effort":
		return fpindex.Effort(fpindex.EffortLevel(number(value)))
	case "top":
		return fpindex.Top(number(value))
	case "tags_all":
		return fpindex.TagsAll(uint64(number(value)))
	}
	panic(name)
}

func stream(source, manifest string, take func(*fpindex.Prints)) (count int) {
	reader := must(engine.OpenReader(ctx, []string{source}, manifest, options...))
	defer reader.Close()
	prints := must(engine.NewPrints())
	defer prints.Close()
	for {
		batch, err := reader.Read(prints, batchSize)
		if err == io.EOF {
			return count
		}
		count += must(batch, err).Count
		take(prints)
		check(prints.Clear())
	}
}

func write(verb string, words []string) {
	start := engine.OpenWriter
	if verb == "build" {
		start = engine.CreateWriter
	}
	writer := must(start(ctx, words[0], options...))
	defer writer.Close()
	add := func(prints *fpindex.Prints) { check(writer.Add(ctx, prints, nil)) }
	switch verb {
	case "build":
		stream(words[1], words[2], add)
	case "add":
		add(loaded)
	default:
		check(writer.Remove(ctx, uint64(number(words[1]))))
	}
	check(writer.Commit(ctx))
}

func merge(path, one, other string) {
	first, second := must(engine.OpenIndex(one)), must(engine.OpenIndex(other))
	defer first.Close()
	defer second.Close()
	joined := must(fpindex.Join(first, second))
	defer joined.Close()
	check(joined.Save(ctx, path))
}

func checksum(all ...fpindex.Results) (sum int) {
	for _, results := range all {
		for _, candidate := range results.Candidates {
			sum += int(candidate.ID)
		}
	}
	return sum
}

func call(verb string, words []string) (value int) {
	switch verb {
	case "set":
		options = append(options, option(words[0], words[1]))
	case "use":
		used = must(engine.OpenIndex(words[0]))
		check(used.Warm(ctx))
	case "load":
		check(loaded.Close())
		loaded = must(engine.ReadPrints(ctx, words[0]))
		return loaded.Len()
	case "read":
		return stream(words[0], "", func(*fpindex.Prints) {})
	case "train":
		check(must(engine.TrainCentroids(ctx, loaded, options...)).Close())
	case "build", "add", "remove":
		write(verb, words)
	case "compact":
		check(engine.Compact(ctx, words[0]))
	case "merge":
		merge(words[0], words[1], words[2])
	case "verify":
		index := must(engine.OpenIndex(words[0]))
		defer index.Close()
		check(index.Verify(ctx))
	case "open":
		check(must(engine.OpenIndex(words[0])).Close())
	case "search":
		for times := number(words[0]); times > 0; times-- {
			value += checksum(must(used.Search(ctx, loaded, 0, options...)))
		}
	case "batch":
		return checksum(must(used.SearchBatch(ctx, loaded, options...))...)
	case "subject":
		return checksum(must(used.SearchSubject(ctx, loaded, options...)))
	case "compare":
		return len(must(engine.Compare(ctx, loaded, 0, loaded, 1, options...)).Pairs)
	case "dedupe":
		return len(must(used.Dedupe(ctx, []uint64{uint64(number(words[0]))}, options...)))
	default:
		panic(verb)
	}
	return value
}

func main() {
	// A context that can end is the dearer kind, and the one that servers have.
	var cancel func()
	ctx, cancel = context.WithCancel(context.Background())
	defer cancel()
	engine = must(fpindex.NewEngine(fpindex.Config{Threads: number(os.Args[1])}))
	loaded = must(engine.NewPrints())
	fmt.Println("ready")
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		words := strings.Split(lines.Text(), "\t")
		start := time.Now()
		value := call(words[0], words[1:])
		fmt.Println(time.Since(start).Nanoseconds(), value)
	}
}
