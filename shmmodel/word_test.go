package shmmodel_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/collsim/collsim/shmmodel"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/machine"
)

// flags returns words on lines of their own, which the given ranks set to 1 long ago.
// For rank 0, a line of rank 1 takes 100 to fetch and 10 to claim, and one of rank 4 four times as long.
func flags(t *testing.T, writers ...int32) (*shmmodel.Segment, []*shmmodel.Word) {
	segment, _ := newSegment(t, &cost.Shared{
		Access: 1, Atomic: 3, Overlap: 3, RunAhead: 4,
		Fetch: [...]sim.Duration{100, 200, 300, 400}, Claim: [...]sim.Duration{10, 20, 30, 40}, FirstLine: [...]sim.Duration{50, 60, 70, 80},
	})
	var words []*shmmodel.Word
	for i, writer := range writers {
		words = append(words, segment.Word(sim.Bytes(i)*shmmodel.LineBytes))
		words[i].Set(writer, 1, 0)
	}
	return segment, words
}

func TestAStoreWaitsForItsLineInTheBackground(t *testing.T) {
	_, w := flags(t, 0, 1)
	assert.Equal(t, shmmodel.Timing{Free: 1001, Visible: 1001}, w[0].Set(0, 2, 1000), "its own line")
	assert.Equal(t, shmmodel.Timing{Free: 2001, Visible: 2010}, w[1].Set(0, 2, 2000), "another rank's")
	assert.Equal(t, shmmodel.Timing{Free: 2001, Queued: 10, Visible: 2010 + 40}, w[1].Set(4, 3, 2000), "behind that write")
}

func TestAnAdditionWaitsForItsLine(t *testing.T) {
	_, w := flags(t, 0, 1)
	assert.Equal(t, shmmodel.Timing{Free: 1003, Visible: 1003}, w[0].Add(0, 1, 1000), "its own line")
	assert.Equal(t, shmmodel.Timing{Free: 2103, Visible: 2103}, w[1].Add(0, 1, 2000), "another rank's")
	assert.Equal(t, shmmodel.Timing{Free: 2103 + 403, Queued: 103, Visible: 2103 + 403}, w[1].Add(4, 1, 2000), "behind that addition")
}

func TestAWriteEndsTheSpinsThatItSatisfies(t *testing.T) {
	_, w := flags(t, 0)
	for _, waiter := range []shmmodel.Waiter{{Rank: 1, Value: 3}, {Rank: 2, Value: 2}, {Rank: 4, Value: 2, OrMore: true}} {
		assert.Equal(t, sim.Never, w[0].Await(waiter, 500))
	}
	w[0].Set(0, 3, 1000) // takes the line back from rank 4, in 40
	seen := map[int32]sim.Time{}
	w[0].Wake(func(waiter shmmodel.Waiter, at sim.Time) { seen[waiter.Rank] = at })
	assert.Equal(t, map[int32]sim.Time{1: 1040 + 100, 4: 1040 + 400}, seen)
}

// Rank 0 first waits from 1000 to 1400 for a flag of rank 4. A line that it
// needs right after that was asked for at 1000 too.
func TestWhatFollowsAMiss(t *testing.T) {
	isSet := shmmodel.Waiter{Value: 1}
	const missed, near, far, other = 0, 1, 2, 3
	for name, test := range map[string]struct {
		then func(w []*shmmodel.Word) sim.Time
		at   sim.Time
	}{
		"the same flag is at hand":   {func(w []*shmmodel.Word) sim.Time { return w[missed].Await(isSet, 1400) }, 1400 + 1},
		"another has come meanwhile": {func(w []*shmmodel.Word) sim.Time { return w[near].Await(isSet, 1400) }, 1400},
		"but not before it was written": {func(w []*shmmodel.Word) sim.Time {
			w[far].Set(4, 1, 1299)
			return w[far].Await(isSet, 1400)
		}, 1300 + 400},
		"a spin loses the head start": {func(w []*shmmodel.Word) sim.Time {
			w[other].Await(shmmodel.Waiter{Value: 2}, 1400)
			return w[far].Await(isSet, 1400)
		}, 1400 + 400},
		"a write on its way is waited for": {func(w []*shmmodel.Word) sim.Time {
			w[near].Set(1, 1, 1400)
			return w[near].Await(isSet, 1400)
		}, 1401 + 100},
		"which loses the head start too": {func(w []*shmmodel.Word) sim.Time {
			w[near].Set(1, 1, 1400)
			w[near].Await(isSet, 1400)
			return w[far].Await(isSet, 1400)
		}, 1400 + 400},
		"a store has its line":         {func(w []*shmmodel.Word) sim.Time { return w[far].Set(0, 2, 1400).Visible }, 1400 + 1},
		"an addition has its line":     {func(w []*shmmodel.Word) sim.Time { return w[near].Add(0, 1, 1400).Visible }, 1400 + 3},
		"unless the miss was for that": {func(w []*shmmodel.Word) sim.Time { return w[missed].Set(0, 2, 1400).Visible }, 1400 + 40},
	} {
		t.Run(name, func(t *testing.T) {
			_, w := flags(t, 4, 1, 4, 1)
			assert.Equal(t, sim.Time(1000+400), w[missed].Await(isSet, 1000))
			assert.Equal(t, test.at, test.then(w))
		})
	}
}

func TestACopyWaitsForItsFarthestLine(t *testing.T) {
	segment, _ := flags(t)
	misses := cost.Misses{machine.SameL3: 64, machine.SameSocket: 1}
	assert.Equal(t, sim.Time(1000), segment.FirstLine(0, cost.Misses{}, 1000), "if it misses any")
	assert.Equal(t, sim.Time(1000+70), segment.FirstLine(0, misses, 1000))
	assert.Equal(t, sim.Time(1000+70), segment.FirstLine(0, misses, 1070), "the next overlaps, like a flag")
}

func TestStoresBecomeVisibleInOrder(t *testing.T) {
	prices := &cost.Shared{Access: 1, Atomic: 3, Claim: [...]sim.Duration{10, 20, 30, 40}, Fetch: [...]sim.Duration{10, 20, 30, 40}}
	segment, _ := newSegment(t, prices)
	far, near, own := segment.Word(0), segment.Word(64), segment.Word(128)
	far.Set(4, 1, 0)
	near.Set(1, 1, 0)
	own.Set(0, 1, 0)

	assert.Equal(t, shmmodel.Timing{Free: 1001, Visible: 1040}, far.Set(0, 2, 1000))
	assert.Equal(t, shmmodel.Timing{Free: 1002, Visible: 1040}, near.Set(0, 2, 1001), "it cannot overtake the first")
	assert.Equal(t, shmmodel.Timing{Free: 1043, Visible: 1043}, own.Add(0, 1, 1002), "an addition waits for both")
	assert.Equal(t, sim.Time(1050), near.Await(shmmodel.Waiter{Rank: 1, Value: 2}, 1010))
}

func TestLoadsInARowOverlap(t *testing.T) {
	segment, _ := newSegment(t, &cost.Shared{Overlap: 3, RunAhead: 4, Fetch: [...]sim.Duration{10, 20, 30, 40}})
	var seen []sim.Time
	now := sim.Time(100)
	for i, work := range []sim.Duration{0, 0, 4, 0, 0, 5} {
		word := segment.Word(sim.Bytes(i) * shmmodel.LineBytes)
		word.Set(1, 1, 0)
		now = word.Await(shmmodel.Waiter{Rank: 0, Value: 1}, now+work)
		seen = append(seen, now)
	}
	// Three share one latency of 10. The fourth starts anew, and so does the last, after too much work.
	assert.Equal(t, []sim.Time{110, 110, 114, 124, 124, 139}, seen)
}
