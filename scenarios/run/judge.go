package run

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"

	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/ranks/origin"
	"github.com/collsim/collsim/scenarios/run/internal/mpispec"
)

// judge gives the ranks of a step their input, and checks their results.
// A nil judge, in a run that is not checked, does neither.
type judge struct {
	input mpispec.Input
	// It has one of the two checkers.
	checker *mpispec.Checker
	origins *mpispec.OriginChecker
	// incomplete: the contributions were not followed to the end.
	incomplete bool

	wrongRanks int
	// The mistake of the lowest world rank that made one.
	mismatch  *mpispec.Mismatch
	wrongRank int

	// By world rank, if the run wants them.
	checksums []*string
	outputs   []json.RawMessage
}

func newJudge(p *Plan, index int, tracker *origin.Tracker) *judge {
	step := p.Steps[index]
	j := &judge{input: mpispec.Input{Step: index, Type: step.Type, Given: step.Input}}
	if tracker != nil {
		j.origins = mpispec.NewOriginChecker(index, tracker)
		return j
	}
	j.checker = mpispec.NewChecker(j.input, step.Op)
	if p.options.Detail {
		j.checksums = make([]*string, p.Scenario.Ranks)
		if step.Input != nil {
			j.outputs = make([]json.RawMessage, p.Scenario.Ranks)
		}
	}
	return j
}

// retire frees the reference results, once all ranks are judged.
func (j *judge) retire() {
	if j != nil {
		j.checker, j.origins = nil, nil
	}
}

func (j *judge) filler(worldRank int) func([]byte) {
	return func(memory []byte) { j.input.Read(memory, worldRank, 0) }
}

func (j *judge) inspector(worldRank int, call *mpispec.Call, rank int) func([]byte) {
	return func(result []byte) {
		if j.checksums != nil {
			j.checksums[worldRank] = new(fmt.Sprintf("%08x", crc32.ChecksumIEEE(result)))
		}
		if j.outputs != nil {
			j.outputs[worldRank] = elementsAsJSON(j.input.Type, result)
		}
		for piece := range call.Result(rank) {
			if mismatch := j.checker.Check(result, piece); mismatch != nil {
				if j.countWrong(worldRank) {
					j.mismatch = mismatch
				}
				return
			}
		}
	}
}

// countWrong notes a wrong rank, and reports whether it is the lowest so far.
func (j *judge) countWrong(worldRank int) bool {
	if j.wrongRanks++; j.wrongRanks > 1 && worldRank > j.wrongRank {
		return false
	}
	j.wrongRank = worldRank
	return true
}

func elementsAsJSON(t data.Type, memory []byte) json.RawMessage {
	var elements [][]byte
	for element := range slices.Chunk(memory, int(t.Size())) {
		text := []byte(t.Format(element))
		if !json.Valid(text) { // infinities and NaN
			text = strconv.AppendQuote(nil, string(text))
		}
		elements = append(elements, text)
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(elements, []byte(",")))
}
