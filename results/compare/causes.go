package compare

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/collsim/collsim/results"
)

// This file finds what changed in kind between two points.

// choiceChanges starts each text with within, which names a nested call.
func choiceChanges(within string, a, b results.Choice) (causes []string) {
	say := func(format string, args ...any) { causes = append(causes, within+fmt.Sprintf(format, args...)) }
	switch {
	case a.Component != b.Component:
		say("the component changes from %s to %s", a.Component, b.Component)
	case a.Algorithm == b.Algorithm:
		if a.SegmentSize != b.SegmentSize {
			say("the segment size changes from %v to %v", a.SegmentSize, b.SegmentSize)
		}
		for i := range min(len(a.Nested), len(b.Nested)) {
			causes = append(causes, choiceChanges(within+"in the nested "+b.Nested[i].Name()+", ", a.Nested[i].Choice, b.Nested[i].Choice)...)
		}
	case a.Selected == b.Selected && len(b.Fallbacks) < len(a.Fallbacks):
		say("%s no longer falls back to %s, as it did because %s", a.Selected, a.Algorithm, a.Fallbacks[len(a.Fallbacks)-1].Because)
	default:
		if a.Selected != b.Selected {
			say("the algorithm switches from %s to %s", a.Algorithm, b.Algorithm)
		}
		if len(b.Fallbacks) > 0 {
			say("%s falls back to %s, because %s", b.Selected, b.Algorithm, b.Fallbacks[len(b.Fallbacks)-1].Because)
		}
	}
	return causes
}

// barrierChanges matter because each barrier lets the ranks into the timed call at other times.
func barrierChanges(a, b *results.Step) []string {
	if a.LoopBarrier == nil || b.LoopBarrier == nil {
		return nil
	}
	return choiceChanges("in the barrier of the benchmark's loop, ", *a.LoopBarrier, *b.LoopBarrier)
}

func protocolChanges(a, b *results.Step, key string) []string {
	switch {
	case a.Rendezvous == 0 && b.Rendezvous > 0:
		return []string{"the protocol switches from eager to rendezvous"}
	case a.Rendezvous > 0 && b.Rendezvous == 0:
		return []string{"the protocol switches from rendezvous to eager"}
	case IsLength(key) && a.Messages == b.Messages && a.Rendezvous < b.Rendezvous:
		return []string{"more of the messages go by rendezvous"}
	}
	return nil
}

// placeChanges names only what would move the time the way that it went.
func placeChanges(a, b *results.Run, step int, slower bool) (causes []string) {
	if a.Ranks == b.Ranks {
		return nil
	}
	before, after := a.Steps[step].ByLevel, b.Steps[step].ByLevel
	if slower && len(before) > 0 && len(after) > 0 && a.Model == "hierarchical" {
		farthest := after[len(after)-1].Level
		if !slices.ContainsFunc(before, func(t results.LevelTraffic) bool { return t.Level == farthest }) && len(after) >= len(before) {
			causes = append(causes, "messages start to cross "+boundary(farthest))
		} else if b.Nodes*a.Ranks > a.Nodes*b.Ranks { // nodes grow faster than ranks
			causes = append(causes, fmt.Sprintf("the ranks spill onto a new node, making %d", b.Nodes))
		}
	}
	switch was, is := bits.OnesCount(uint(a.Ranks)) == 1, bits.OnesCount(uint(b.Ranks)) == 1; {
	case was && !is && slower:
		causes = append(causes, "the number of ranks is no longer a power of two")
	case is && !was && !slower:
		causes = append(causes, "the number of ranks is a power of two")
	}
	return causes
}

// boundary is what lies between two ranks that share no more than a level.
func boundary(level string) string {
	switch level {
	case "numa":
		return "between L3 caches"
	case "socket":
		return "between NUMA domains"
	case "node":
		return "between sockets"
	}
	return "the " + level
}
