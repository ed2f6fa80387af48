package fpindex

// #include <fpindex.h>
import "C"

import (
	"time"
	"unsafe"
)

// A Decision is what a search or a comparison comes to under a Threshold.
type Decision uint32

// The decisions.
const (
	Undecided Decision = C.FPI_DECISION_NONE    // there was no threshold, or no search
	NoHit     Decision = C.FPI_DECISION_NO_HIT  // no candidate passes
	Hit       Decision = C.FPI_DECISION_HIT     // a full print passes for a full print
	Examine   Decision = C.FPI_DECISION_EXAMINE // a latent passes: an examiner must decide
)

func (d Decision) String() string { return C.GoString(C.fpi_decision_text(C.uint32_t(d))) }

// Flags is a set of facts about a candidate.
type Flags uint32

// The flags.
const (
	FlagPasses       Flags = C.FPI_CANDIDATE_PASSES       // its rate is within the Threshold
	FlagExtrapolated Flags = C.FPI_CANDIDATE_EXTRAPOLATED // its rate is beyond the calibration's data
	FlagLatent       Flags = C.FPI_CANDIDATE_LATENT       // it or the probe is a latent
	FlagMirrored     Flags = C.FPI_CANDIDATE_MIRRORED     // it matches the probe's mirror image
)

// Has reports whether all of wanted are set.
func (f Flags) Has(wanted Flags) bool { return f&wanted == wanted }

// Results are the answer to one search. They are plain values, with nothing to close.
type Results struct {
	Candidates []Candidate // best first
	Decision   Decision
	Statistics Statistics
	Err        error // in a batch, why this probe was not searched
}

// A Candidate is an enrolled print, or a subject, that a search found.
type Candidate struct {
	ID    uint64
	Score float64 // higher is more alike
	// Rate is the estimated chance that some stranger in the gallery scores as high, or NaN.
	Rate    float64
	Flags   Flags
	Subject uint64 // or NoSubject
	Tags    uint64
	Finger  int
	Label   string
	// Matches, under Explain, has one entry for each probe. In a search by subject, it is nil for
	// a probe that goes with none of the subject's prints.
	Matches []*Match
}

// Statistics tell what a search did.
type Statistics struct {
	Eligible    uint64 // prints that passed the filters
	Shortlisted uint64 // those that the backend put forward
	Followed    uint64 // those that passed the first check
	Compared    uint64 // full comparisons
	Time        time.Duration
	Sequence    uint64 // of the commit that was searched
	Probes      int
}

// A Match is two prints, compared. The probe fits the candidate once it is mirrored (x to -x) if
// the flags say so, turned counter-clockwise about the origin, and shifted.
type Match struct {
	Score            float64 // minus infinity if nothing matches
	Rate             float64 // the estimated chance that one stranger scores as high
	Flags            Flags
	Decision         Decision
	Rotation         float64
	ShiftX, ShiftY   float64
	Pairs            []Pair
	Probe, Candidate Print
}

// A Pair is two minutiae that are taken to be the same, by their places in the prints.
type Pair struct{ Probe, Candidate int }

func resultsOf(c *call, raw *C.fpi_results) Results {
	results := Results{
		Candidates: candidatesOf(raw),
		Decision:   Decision(C.fpi_results_decision(raw)),
		Statistics: statisticsOf(raw),
	}
	if status := C.fpi_results_status(raw); status != C.FPI_OK {
		results.Err = &Error{Status: Status(status), Message: C.GoString(C.fpi_results_reason(raw))}
	}
	for place := 0; place < len(results.Candidates) && place < c.control.explained; place++ {
		results.Candidates[place].Matches = explain(c, raw, place, results.Statistics.Probes)
	}
	return results
}

func candidatesOf(raw *C.fpi_results) []Candidate {
	count := C.fpi_results_count(raw)
	ids := unsafe.Slice(C.fpi_results_ids(raw), count)
	scores := unsafe.Slice(C.fpi_results_scores(raw), count)
	rates := unsafe.Slice(C.fpi_results_rates(raw), count)
	flags := unsafe.Slice(C.fpi_results_flags(raw), count)
	subjects := unsafe.Slice(C.fpi_results_subjects(raw), count)
	tags := unsafe.Slice(C.fpi_results_tags(raw), count)
	fingers := unsafe.Slice(C.fpi_results_fingers(raw), count)
	candidates := make([]Candidate, count)
	for i := range candidates {
		candidates[i] = Candidate{
			ID:      uint64(ids[i]),
			Score:   float64(scores[i]),
			Rate:    float64(rates[i]),
			Flags:   Flags(flags[i]),
			Subject: uint64(subjects[i]),
			Tags:    uint64(tags[i]),
			Finger:  int(fingers[i]),
			Label:   C.GoString(C.fpi_results_label(raw, C.size_t(i))),
		}
	}
	return candidates
}

func statisticsOf(raw *C.fpi_results) Statistics {
	figure := func(key C.uint32_t) uint64 { return uint64(C.fpi_results_statistic(raw, key)) }
	return Statistics{
		Eligible:    figure(C.FPI_STATISTIC_ELIGIBLE),
		Shortlisted: figure(C.FPI_STATISTIC_SHORTLISTED),
		Followed:    figure(C.FPI_STATISTIC_FOLLOWED),
		Compared:    figure(C.FPI_STATISTIC_COMPARED),
		Time:        time.Duration(figure(C.FPI_STATISTIC_NANOSECONDS)),
		Sequence:    figure(C.FPI_STATISTIC_SEQUENCE),
		Probes:      int(figure(C.FPI_STATISTIC_PROBES)),
	}
}

func explain(c *call, results *C.fpi_results, place, probes int) []*Match {
	matches := make([]*Match, probes)
	for probe := range matches {
		var raw *C.fpi_match
		status := C.fpi_results_explain(results, C.size_t(place), C.size_t(probe), &raw, &c.fault)
		if status != C.FPI_ERROR_NOT_FOUND {
			c.check(status)
			matches[probe] = takeMatch(raw)
		}
	}
	return matches
}

func takeMatch(raw *C.fpi_match) *Match {
	defer C.fpi_match_release(raw)
	figure := func(key C.uint32_t) float64 { return float64(C.fpi_match_get(raw, key)) }
	var count C.size_t
	pairs := C.fpi_match_pairs(raw, &count)
	return &Match{
		Score:    figure(C.FPI_MATCH_SCORE),
		Rate:     figure(C.FPI_MATCH_RATE),
		Flags:    Flags(figure(C.FPI_MATCH_FLAGS)),
		Decision: Decision(figure(C.FPI_MATCH_DECISION)),
		Rotation: figure(C.FPI_MATCH_ROTATION),
		ShiftX:   figure(C.FPI_MATCH_SHIFT_X),
		ShiftY:   figure(C.FPI_MATCH_SHIFT_Y),
		Pairs: convert(unsafe.Slice(pairs, count), func(p C.fpi_minutia_pair) Pair {
			return Pair{int(p.probe), int(p.candidate)}
		}),
		Probe:     printOf(C.fpi_match_prints(raw), 0),
		Candidate: printOf(C.fpi_match_prints(raw), 1),
	}
}
