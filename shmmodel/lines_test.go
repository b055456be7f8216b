package shmmodel_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/shmmodel"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/machine"
)

const size = 2000

// newSegment has six ranks, at three levels from each other.
func newSegment(t *testing.T, prices *cost.Shared) (*shmmodel.Segment, *machine.Placement) {
	placement, err := machine.Place(machine.Node{Sockets: 2, NumaPerSocket: 1, L3PerNuma: 2, CoresPerL3: 2}, 6, 0, machine.ByCore)
	require.NoError(t, err)
	s, err := shmmodel.New(shmmodel.Layout{Bytes: size}, []int32{0, 1, 2, 3, 4, 5}, placement, prices)
	require.NoError(t, err)
	return s, placement
}

// line is the reference: one cache line, followed on its own.
type line struct {
	writer  int // plus one
	holders map[int]bool
}

func (l *line) access(p *machine.Placement, rank int, writes bool) (from machine.Level, missed bool) {
	if writes {
		for holder := range l.holders {
			from, missed = max(from, p.Level(rank, holder)), missed || holder != rank
		}
	} else if missed = !l.holders[rank]; l.writer > 0 {
		from = p.Level(rank, l.writer-1)
	}
	if l.writer == 0 {
		from, missed = machine.SameNode, missed || writes
	}
	if writes {
		l.writer, l.holders = rank+1, nil
	}
	if l.holders == nil {
		l.holders = map[int]bool{}
	}
	l.holders[rank] = true
	return from, missed
}

func TestRunsOfLinesBehaveAsSingleLinesDo(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		segment, placement := newSegment(t, nil)
		lines := make([]line, size/shmmodel.LineBytes+1)
		for range 200 {
			rank, writes, offset := random.IntN(6), random.IntN(3) == 0, sim.Bytes(random.IntN(size))
			end := offset + 1 + sim.Bytes(random.Int64N(int64(size-offset)))
			var want cost.Misses
			for at := offset; at < end; {
				next := min((at/shmmodel.LineBytes+1)*shmmodel.LineBytes, end)
				if from, missed := lines[at/shmmodel.LineBytes].access(placement, rank, writes); missed {
					want[from] += next - at
				}
				at = next
			}
			access := segment.Read
			if writes {
				access = segment.Write
			}
			require.Equal(t, want, access(int32(rank), offset, end-offset), "seed %d", seed)
		}
	}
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
	assert.Equal(t, []sim.Time{110, 110, 114, 124, 124, 139}, seen)
}
