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

// newSegment has six ranks. Rank 0 shares a cache with 1, a NUMA domain with 2 and 3, and the node with 4 and 5.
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

func TestWhereLinesComeFrom(t *testing.T) {
	type step func(*shmmodel.Segment) cost.Misses
	reads := func(rank int32) step { return func(s *shmmodel.Segment) cost.Misses { return s.Read(rank, 10, 20) } }
	writes := func(rank int32) step { return func(s *shmmodel.Segment) cost.Misses { return s.Write(rank, 10, 20) } }
	writesAt := func(offset sim.Bytes) step {
		return func(s *shmmodel.Segment) cost.Misses { return s.Write(2, offset, 1) }
	}
	hit, numa, node := cost.Misses{}, cost.Misses{machine.SameNuma: 20}, cost.Misses{machine.SameNode: 20}
	for name, test := range map[string]struct {
		steps []step
		last  cost.Misses
	}{
		"a first read, from the farthest rank":  {[]step{reads(0)}, node},
		"a first write, from the farthest rank": {[]step{writes(0)}, node},
		"a read, from the writer":               {[]step{writes(2), reads(1), reads(0)}, numa},
		"a second read hits":                    {[]step{writes(2), reads(0), reads(0)}, hit},
		"the writer's read hits":                {[]step{writes(0), reads(0)}, hit},
		"the writer's write hits":               {[]step{writes(0), writes(0)}, hit},
		"a write, from the last writer":         {[]step{writes(2), writes(0)}, numa},
		"a write, from the farthest holder":     {[]step{writes(1), reads(4), reads(2), writes(0)}, node},
		"a write takes the readers' copies":     {[]step{writes(2), reads(0), writes(2), reads(0)}, numa},
		"a line moves whole, from its start":    {[]step{writes(0), writesAt(0), reads(0)}, numa},
		"a line moves whole, to its end":        {[]step{writes(0), writesAt(63), reads(0)}, numa},
		"the next line is apart":                {[]step{writes(0), writesAt(64), reads(0)}, hit},
	} {
		t.Run(name, func(t *testing.T) {
			segment, _ := newSegment(t, nil)
			var last cost.Misses
			for _, step := range test.steps {
				last = step(segment)
			}
			assert.Equal(t, test.last, last)
		})
	}
}

func TestTheFarthestRankIsOneOfTheSegments(t *testing.T) {
	_, placement := newSegment(t, nil)
	segment, err := shmmodel.New(shmmodel.Layout{Bytes: size}, []int32{0, 2, 1}, placement, nil)
	require.NoError(t, err)
	assert.Equal(t, cost.Misses{machine.SameNuma: 64}, segment.Read(0, 0, 64))
}
