package fpindex

// #include "bridge.h"
import "C"

import "time"

// An Option adjusts a call, which takes those that concern it. Options may be shared and reused.
// Of two of a kind the later counts, and the zero Option does nothing.
type Option struct{ apply func(*call) }

func number(key C.uint32_t, value int64) Option {
	return Option{func(c *call) {
		c.check(C.fpi_options_set(c.control.options, key, C.int64_t(value), &c.fault))
	}}
}

func text(key C.uint32_t, value string) Option {
	return Option{func(c *call) {
		c.check(C.fpi_options_set_text(c.control.options, key, c.text(value), &c.fault))
	}}
}

func bitSet(key C.uint32_t, members []int) Option {
	var bits uint64
	for _, member := range members {
		if member < 0 {
			err := badArgument("a finger or an impression type is negative")
			return Option{func(c *call) { c.require(err) }}
		}
		if member > 63 {
			member = 63
		}
		bits |= 1 << member
	}
	return number(key, int64(bits))
}

// milliseconds rounds away from 0, which has a meaning of its own.
func milliseconds(span time.Duration) int64 {
	whole, rest := span.Milliseconds(), span%time.Millisecond
	if rest > 0 {
		whole++
	} else if rest < 0 {
		whole--
	}
	return whole
}

// Backend chooses what builds an index: "triplet-hash" (the default), "mcc-cluster" or a plug-in.
func Backend(name string) Option { return text(C.FPI_OPTION_BACKEND, name) }

// Profile is "default", or "paper" for a backend's method as it was published.
func Profile(name string) Option { return text(C.FPI_OPTION_PROFILE, name) }

// Setting sets one of a backend's own settings.
func Setting(name, value string) Option {
	return Option{func(c *call) {
		c.check(C.fpi_options_set_setting(c.control.options, c.text(name), c.text(value), &c.fault))
	}}
}

// MemoryBudget limits the working memory of a build, in bytes. The default is 3 GiB.
func MemoryBudget(bytes int64) Option { return number(C.FPI_OPTION_MEMORY_BUDGET, bytes) }

// SegmentPrints limits the prints in one segment of an index.
func SegmentPrints(count int) Option { return number(C.FPI_OPTION_SEGMENT_PRINTS, int64(count)) }

// ReplaceFile allows an existing file to be replaced.
func ReplaceFile() Option { return number(C.FPI_OPTION_REPLACE_FILE, 1) }

// Wait is how long to wait for another writer before ErrBusy. The default is 30 seconds.
func Wait(span time.Duration) Option { return number(C.FPI_OPTION_WAIT, milliseconds(span)) }

// Timeout ends each call with ErrDeadline after so long. 0 is never.
func Timeout(span time.Duration) Option {
	option := number(C.FPI_OPTION_DEADLINE, milliseconds(span))
	return Option{func(c *call) {
		option.apply(c)
		c.control.timeout = option
	}}
}

// Top is how many candidates a search returns. The default is 20.
func Top(count int) Option { return number(C.FPI_OPTION_TOP, int64(count)) }

// Latent treats a probe as a latent whatever its impression type.
func Latent() Option { return number(C.FPI_OPTION_LATENT, 1) }

// Rotation says that a probe is turned by at most so many degrees. The default is 180.
func Rotation(degrees int) Option { return number(C.FPI_OPTION_ROTATION, int64(degrees)) }

// An EffortLevel is how much time a search spends on not missing a mate.
type EffortLevel int

// The levels of effort.
const (
	Fast       EffortLevel = C.FPI_EFFORT_FAST
	Balanced   EffortLevel = C.FPI_EFFORT_BALANCED // the default
	Thorough   EffortLevel = C.FPI_EFFORT_THOROUGH
	Exhaustive EffortLevel = C.FPI_EFFORT_EXHAUSTIVE // verifies every print
)

// Effort sets the level of effort.
func Effort(level EffortLevel) Option { return number(C.FPI_OPTION_EFFORT, int64(level)) }

// Threshold lets a candidate pass if its false-alarm rate is at most this.
func Threshold(rate float64) Option {
	return Option{func(c *call) {
		c.check(C.fpi_options_set_real(c.control.options, C.FPI_OPTION_THRESHOLD, C.double(rate),
			&c.fault))
	}}
}

// Rates takes false-alarm rates from a calibration. nil stands for the built-in one.
func Rates(calibration *Calibration) Option {
	return Option{func(c *call) {
		C.fpi_options_set_calibration(c.control.options, calibration.optional(c))
	}}
}

// GallerySize makes rates hold for a whole gallery, of which the index is one part.
func GallerySize(prints int64) Option { return number(C.FPI_OPTION_GALLERY_SIZE, prints) }

// Shortlist returns the shortlist, with rough scores and no rates, for another matcher.
func Shortlist() Option { return number(C.FPI_OPTION_SHORTLIST, 1) }

// TrustFingers makes a search by subject compare a finger only with the same or an unknown one.
func TrustFingers() Option { return number(C.FPI_OPTION_TRUST_FINGERS, 1) }

// Explain fills in the Matches of so many of the best candidates.
func Explain(count int) Option {
	return Option{func(c *call) { c.control.explained = int(c.size(count)) }}
}

// Fingers admits only these positions, from 1 to 10, and unknown fingers. None admits all.
func Fingers(positions ...int) Option { return bitSet(C.FPI_OPTION_FINGERS, positions) }

// Impressions admits only these impression types. None admits all.
func Impressions(types ...int) Option { return bitSet(C.FPI_OPTION_IMPRESSIONS, types) }

// TagsAll admits only prints that have all of these bits.
func TagsAll(bits uint64) Option { return number(C.FPI_OPTION_TAGS_ALL, int64(bits)) }

// TagsAny admits only prints that have one of these bits, unless there are none.
func TagsAny(bits uint64) Option { return number(C.FPI_OPTION_TAGS_ANY, int64(bits)) }

// TagsNone admits only prints that have none of these bits.
func TagsNone(bits uint64) Option { return number(C.FPI_OPTION_TAGS_NONE, int64(bits)) }

// Subject admits only the prints of one person.
func Subject(subject uint64) Option { return number(C.FPI_OPTION_SUBJECT, int64(subject)) }

// IDs admits only these prints. None admits nothing.
func IDs(ids ...uint64) Option {
	return Option{func(c *call) {
		c.check(C.fpi_options_set_ids(c.control.options, numbers(ids), C.size_t(len(ids)), &c.fault))
	}}
}

// Format names the format of templates, such as "iso-2005". Readers can tell most by themselves.
func Format(name string) Option { return text(C.FPI_OPTION_FORMAT, name) }

// Convention names the origin and the angles of input that does not fix them, such as "nbis".
func Convention(name string) Option { return text(C.FPI_OPTION_CONVENTION, name) }

// Resolution gives the dots per inch, in place of what the input says.
func Resolution(dpi int) Option { return number(C.FPI_OPTION_RESOLUTION, int64(dpi)) }

// SkipBad reads on past bad records. Each leaves an empty Print with a Fault.
func SkipBad() Option { return number(C.FPI_OPTION_SKIP_BAD, 1) }

// Progress has long calls report the part of a stage that is done. An error stops the call.
//
// Like the other callbacks it runs on the calling goroutine. If it panics, the call stops and
// cleans up, and then panics with the same value. It must not call runtime.Goexit.
func Progress(report func(stage string, fraction float64) error) Option {
	if report == nil {
		return Option{}
	}
	return Option{func(c *call) {
		c.control.progress = report
		C.fpindex_hook_progress(c.control.options, c.control.user())
	}}
}

// Predicate admits only the prints that keep returns true for.
func Predicate(keep func(id, subject, tags uint64) bool) Option {
	if keep == nil {
		return Option{}
	}
	return Option{func(c *call) {
		c.control.predicate = keep
		C.fpindex_hook_predicate(c.control.options, c.control.user())
	}}
}

// Rescorer has the caller's own matcher give the best candidates their final scores, one for each.
// Higher is more alike, and NaN drops a candidate. An error stops the call.
func Rescorer(score func(probe Print, candidates []Print) ([]float64, error)) Option {
	if score == nil {
		return Option{}
	}
	return Option{func(c *call) {
		c.control.rescorer = score
		C.fpindex_hook_rescorer(c.control.options, c.control.user())
	}}
}

// Rescored is how many candidates go to the Rescorer.
func Rescored(count int) Option { return number(C.FPI_OPTION_RESCORED, int64(count)) }
