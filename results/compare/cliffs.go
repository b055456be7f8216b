package compare

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/results"
)

const (
	// offTrend is how far from the trend a time must be for a change to have made a cliff.
	offTrend = 1.2
	// offBounds is how far beyond any plausible trend a time is a cliff without a known cause.
	offBounds = 1.5
	// manyTimes as many messages are a cliff too, for on a busier network they would be.
	manyTimes = 2
)

// IsLength reports whether a swept key is a step's size or count.
func IsLength(key string) bool {
	if strings.HasPrefix(key, "steps.") {
		key = key[strings.LastIndex(key, ".")+1:]
	}
	return key == "size" || key == "count"
}

// stretch is one time, from one point of a line to the next. Over it, the time
// grows as some power of the swept value.
type stretch struct {
	findings      *results.Findings
	from          float64
	growth, ratio float64 // of the swept value, and of the time
	// A time that neither falls nor outgrows its input has a power between these.
	least, most float64
	// alone is the trend to assume if no neighbour shows one.
	alone  float64
	causes []string
	// messages is set if their number leaps.
	messages string
}

func (s *stretch) power() float64 { return math.Log(s.ratio) / math.Log(s.growth) }

// addCliffs looks at each step or, in an application, at the communication of an
// iteration: there a step's latency is mostly the skew that earlier steps left.
func addCliffs(line []*results.Run, key string) {
	if len(line) < 2 {
		return
	}
	for index := range line[0].Times() {
		stretches := make([]*stretch, len(line)+1) // nil at both ends
		for i := 1; i < len(line); i++ {
			stretches[i] = newStretch(line[i-1], line[i], index, key)
		}
		for i, s := range stretches {
			if s == nil {
				continue
			}
			if causes := s.judge(stretches[i-1], stretches[i+1]); causes != nil {
				s.findings.Cliffs = append(s.findings.Cliffs, results.Cliff{Key: key, From: s.from, Ratio: s.ratio, Causes: causes})
			}
		}
	}
}

// newStretch is of one of the runs' Times, or nil if there is nothing to compare.
func newStretch(a, b *results.Run, index int, key string) *stretch {
	isIteration := index == len(a.Steps)
	if len(a.Steps) != len(b.Steps) || isIteration != (a.Application != nil) || isIteration != (b.Application != nil) {
		return nil
	}
	if key == "nodes" && a.Ranks == b.Ranks {
		return nil // the same job on more nodes has no trend to break
	}
	s := &stretch{findings: b.Times()[index].Findings, from: a.Point.Magnitude(key), most: 1, alone: 1}
	to, before, after := b.Point.Magnitude(key), communication(a, index), communication(b, index)
	if s.from <= 0 || to <= s.from || before == 0 || after == 0 {
		return nil
	}
	s.growth, s.ratio = to/s.from, float64(after)/float64(before)
	if !isIteration {
		s.addStep(a, b, index, key, "")
		return s
	}
	for step := range a.Steps {
		s.addStep(a, b, step, key, fmt.Sprintf("in step %d, ", step+1))
	}
	return s
}

func communication(r *results.Run, index int) results.Time {
	if index == len(r.Steps) {
		return r.Application.Communication
	}
	switch step := &r.Steps[index]; {
	case step.Collective == results.Compute:
		return 0
	case step.Noise != nil:
		return step.Noise.Quiet
	default:
		return step.Latency.Max
	}
}

// addStep takes in what changed in a step. Within starts each text that is about that step alone.
func (s *stretch) addStep(a, b *results.Run, step int, key, within string) {
	before, after := &a.Steps[step], &b.Steps[step]
	if !before.IsCall() {
		return
	}
	if !IsLength(key) && before.Size > 0 && after.Size > 0 {
		sizePower := math.Log(float64(after.Size)/float64(before.Size)) / math.Log(s.growth)
		s.least, s.most, s.alone = min(s.least, sizePower), max(s.most, 1+sizePower), max(s.alone, 1+sizePower)
	}
	// All bytes may pass through one resource, and those of an all-to-all grow as the square.
	if before.Algorithm == after.Algorithm && before.Bytes > 0 && after.Bytes > 0 {
		s.most = max(s.most, math.Log(float64(after.Bytes)/float64(before.Bytes))/math.Log(s.growth))
	}
	if was, is := before.Messages, after.Messages; IsLength(key) && before.Algorithm != after.Algorithm && max(was, is) >= manyTimes*max(min(was, is), 1) {
		s.messages = fmt.Sprintf("%sthere are %d messages instead of %d", within, is, was)
	}
	for _, cause := range slices.Concat(choiceChanges("", before.Choice, after.Choice), protocolChanges(before, after, key), barrierChanges(before, after)) {
		s.causes = append(s.causes, within+cause)
	}
	s.causes = lists.AppendNew(s.causes, placeChanges(a, b, step, s.ratio > 1)...)
}

// judge gives the causes of a cliff, or nil if the stretch is none: if its time
// neither falls, nor rises faster than in the neighbours where nothing changed.
func (s *stretch) judge(neighbours ...*stretch) []string {
	outside := func(most, margin float64) bool {
		return s.ratio*margin < math.Pow(s.growth, s.least) || s.ratio > math.Pow(s.growth, most)*margin
	}
	var trends []float64
	for _, n := range neighbours {
		if n != nil && n.causes == nil {
			trends = append(trends, min(max(n.power(), 0), n.most))
		}
	}
	if trends == nil {
		trends = []float64{s.alone}
	}
	switch {
	case s.messages != "":
		return append(s.causes, s.messages)
	case s.causes != nil && outside(slices.Max(trends), offTrend):
		return s.causes
	case s.causes == nil && outside(s.most, offBounds):
		return []string{"algorithm, protocol and levels stay the same; --bottleneck shows which resource is the cause"}
	}
	return nil
}
