package fpindex

// #include <fpindex.h>
import "C"

import (
	"math"
	"unsafe"
)

// Limits of one print, and of a search by subject.
const (
	MaxMinutiae      = C.FPI_MAX_MINUTIAE
	MaxCoordinate    = C.FPI_MAX_COORDINATE
	MaxRidgeCounts   = C.FPI_MAX_RIDGE_COUNTS
	MaxCores         = C.FPI_MAX_CORES // and deltas
	MaxRegion        = C.FPI_MAX_REGION
	MaxLabel         = C.FPI_MAX_LABEL
	MaxSubjectProbes = C.FPI_MAX_SUBJECT_PROBES
)

// A MinutiaType is a kind of minutia.
type MinutiaType uint8

// The kinds of minutia.
const (
	UnknownType MinutiaType = C.FPI_MINUTIA_UNKNOWN
	Ending      MinutiaType = C.FPI_MINUTIA_ENDING
	Bifurcation MinutiaType = C.FPI_MINUTIA_BIFURCATION
)

// An Attribute is a number that describes a print.
type Attribute uint32

// The attributes. Those from AttrPossibleFingers to AttrMirroring are an examiner's markup.
const (
	AttrImpression      Attribute = C.FPI_ATTRIBUTE_IMPRESSION
	AttrFinger          Attribute = C.FPI_ATTRIBUTE_FINGER // the ISO position; 0 is unknown
	AttrSubject         Attribute = C.FPI_ATTRIBUTE_SUBJECT
	AttrTags            Attribute = C.FPI_ATTRIBUTE_TAGS // 64 bits of the caller's, for filters
	AttrID              Attribute = C.FPI_ATTRIBUTE_ID
	AttrHasID           Attribute = C.FPI_ATTRIBUTE_HAS_ID
	AttrPossibleFingers Attribute = C.FPI_ATTRIBUTE_POSSIBLE_FINGERS // bit n for finger n
	AttrTilt            Attribute = C.FPI_ATTRIBUTE_TILT
	AttrTiltUncertainty Attribute = C.FPI_ATTRIBUTE_TILT_UNCERTAINTY
	AttrMirroring       Attribute = C.FPI_ATTRIBUTE_MIRRORING
	AttrWidth           Attribute = C.FPI_ATTRIBUTE_WIDTH
	AttrHeight          Attribute = C.FPI_ATTRIBUTE_HEIGHT
)

// Common values of AttrImpression.
const (
	ImpressionLivePlain   = C.FPI_IMPRESSION_LIVE_PLAIN
	ImpressionLiveRolled  = C.FPI_IMPRESSION_LIVE_ROLLED
	ImpressionInkedPlain  = C.FPI_IMPRESSION_INKED_PLAIN
	ImpressionInkedRolled = C.FPI_IMPRESSION_INKED_ROLLED
	ImpressionLatent      = C.FPI_IMPRESSION_LATENT
	ImpressionUnknown     = C.FPI_IMPRESSION_UNKNOWN // the default
)

// Values of AttrMirroring.
const (
	MirroredNo       = C.FPI_MIRRORED_NO
	MirroredYes      = C.FPI_MIRRORED_YES
	MirroredPossibly = C.FPI_MIRRORED_POSSIBLY
)

// Values of AttrSubject with a meaning.
const (
	NoSubject   uint64 = math.MaxUint64 & C.FPI_SUBJECT_NONE // the default: a subject of its own
	NewSubject  uint64 = math.MaxUint64 & C.FPI_SUBJECT_NEW  // numbered on enrolment
	SameSubject uint64 = math.MaxUint64 & C.FPI_SUBJECT_SAME // that of the print before
)

// A Minutia is a ridge ending or a bifurcation.
type Minutia struct {
	X, Y    float32
	Angle   float32 // towards the side that has more ridges
	Quality uint8   // 1 (worst) to 100, or 0 if unknown
	Type    MinutiaType
}

// A RidgeCount is how many ridges lie between two minutiae, which are numbered from 0.
type RidgeCount struct{ From, To, Count uint16 }

// A Core is the centre of a loop or a whorl.
type Core struct {
	X, Y, Angle float32
	HasAngle    bool
}

// A Delta is a place where three flows of ridges meet.
type Delta struct {
	X, Y      float32
	Angles    [3]float32
	HasAngles bool
}

// A Vertex is a corner of a region.
type Vertex struct{ X, Y float32 }

// A Print is one impression of a finger, in Go's own memory. Only the minutiae are needed.
type Print struct {
	Minutiae    []Minutia
	RidgeCounts []RidgeCount
	Cores       []Core
	Deltas      []Delta
	Region      []Vertex // a search leaves out the minutiae beyond this polygon
	Label       string
	// Attributes that are left out have their defaults. AttrID is there if the print has an id.
	Attributes map[Attribute]uint64

	Fault  string // set by the library: why SkipBad left this gap
	Defect string // set by the library: why the print neither finds nor is found
}

func printOf(list *C.fpi_prints, n C.size_t) Print {
	var counts [5]C.size_t
	minutiae := C.fpi_prints_minutiae(list, n, &counts[0])
	ridgeCounts := C.fpi_prints_ridge_counts(list, n, &counts[1])
	cores := C.fpi_prints_cores(list, n, &counts[2])
	deltas := C.fpi_prints_deltas(list, n, &counts[3])
	region := C.fpi_prints_region(list, n, &counts[4])
	return Print{
		Minutiae:    convert(unsafe.Slice(minutiae, counts[0]), minutiaOf),
		RidgeCounts: convert(unsafe.Slice(ridgeCounts, counts[1]), ridgeCountOf),
		Cores:       convert(unsafe.Slice(cores, counts[2]), coreOf),
		Deltas:      convert(unsafe.Slice(deltas, counts[3]), deltaOf),
		Region:      convert(unsafe.Slice(region, counts[4]), vertexOf),
		Label:       C.GoString(C.fpi_prints_label(list, n)),
		Attributes:  attributesOf(list, n),
		Fault:       C.GoString(C.fpi_prints_fault(list, n)),
		Defect:      C.GoString(C.fpi_prints_defect(list, n)),
	}
}

func attributesOf(list *C.fpi_prints, n C.size_t) map[Attribute]uint64 {
	attributes := make(map[Attribute]uint64, AttrHeight)
	for key := AttrImpression; key <= AttrHeight; key++ {
		attributes[key] = uint64(C.fpi_prints_get(list, n, C.uint32_t(key)))
	}
	if attributes[AttrHasID] == 0 {
		delete(attributes, AttrID)
	}
	delete(attributes, AttrHasID)
	return attributes
}

func (p *Print) appendTo(c *call, list *C.fpi_prints) {
	n := C.fpi_prints_count(list)
	c.check(C.fpi_prints_append(list, first(convert(p.Minutiae, Minutia.c)),
		C.size_t(len(p.Minutiae)), &c.fault))
	c.check(C.fpi_prints_set_ridge_counts(list, first(convert(p.RidgeCounts, RidgeCount.c)),
		C.size_t(len(p.RidgeCounts)), &c.fault))
	c.check(C.fpi_prints_set_cores(list, first(convert(p.Cores, Core.c)), C.size_t(len(p.Cores)),
		&c.fault))
	c.check(C.fpi_prints_set_deltas(list, first(convert(p.Deltas, Delta.c)), C.size_t(len(p.Deltas)),
		&c.fault))
	c.check(C.fpi_prints_set_region(list, first(convert(p.Region, Vertex.c)), C.size_t(len(p.Region)),
		&c.fault))
	if p.Label != "" {
		c.check(C.fpi_prints_set_label(list, n, c.text(p.Label), &c.fault))
	}
	for key, value := range p.Attributes {
		if key == AttrHasID {
			c.require(badArgument("a Print has an id if AttrID is given: leave out AttrHasID"))
		}
		c.check(C.fpi_prints_set(list, n, C.uint32_t(key), C.uint64_t(value), &c.fault))
	}
}

func flag(on bool) C.uint32_t {
	if on {
		return 1
	}
	return 0
}

func (m Minutia) c() C.fpi_minutia {
	return C.fpi_minutia{x: C.float(m.X), y: C.float(m.Y), angle: C.float(m.Angle),
		quality: C.uint8_t(m.Quality), _type: C.uint8_t(m.Type)}
}

func minutiaOf(m C.fpi_minutia) Minutia {
	return Minutia{float32(m.x), float32(m.y), float32(m.angle), uint8(m.quality),
		MinutiaType(m._type)}
}

func (r RidgeCount) c() C.fpi_ridge_count {
	return C.fpi_ridge_count{C.uint16_t(r.From), C.uint16_t(r.To), C.uint16_t(r.Count)}
}

func ridgeCountOf(r C.fpi_ridge_count) RidgeCount {
	return RidgeCount{uint16(r.from), uint16(r.to), uint16(r.count)}
}

func (o Core) c() C.fpi_core {
	return C.fpi_core{C.float(o.X), C.float(o.Y), C.float(o.Angle), flag(o.HasAngle)}
}

func coreOf(o C.fpi_core) Core {
	return Core{float32(o.x), float32(o.y), float32(o.angle), o.has_angle != 0}
}

func (d Delta) c() C.fpi_delta {
	angles := [3]C.float{C.float(d.Angles[0]), C.float(d.Angles[1]), C.float(d.Angles[2])}
	return C.fpi_delta{C.float(d.X), C.float(d.Y), angles, flag(d.HasAngles)}
}

func deltaOf(d C.fpi_delta) Delta {
	angles := [3]float32{float32(d.angles[0]), float32(d.angles[1]), float32(d.angles[2])}
	return Delta{float32(d.x), float32(d.y), angles, d.has_angles != 0}
}

func (v Vertex) c() C.fpi_vertex { return C.fpi_vertex{C.float(v.X), C.float(v.Y)} }

func vertexOf(v C.fpi_vertex) Vertex { return Vertex{float32(v.x), float32(v.y)} }
