package provenance

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

func TestAgreesWithFollowingEachByte(t *testing.T) {
	const regions, size = 3, 12
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		recording := &trace.Trace{Regions: slices.Repeat([]trace.Region{{Bytes: size}}, regions)}
		var want [regions][][]Contribution
		for i := range want {
			want[i] = slices.Repeat([][]Contribution{{{Rank: trace.None}}}, size)
		}
		memory := New(recording)

		for i := range int32(20) {
			n := random.IntN(size + 1)
			place := func() trace.Place {
				return trace.Place{Region: random.Int32N(regions), Offset: sim.Bytes(random.IntN(size - n + 1))}
			}
			motion := []trace.Motion{trace.Input, trace.Copied, trace.Combined, trace.Unpacked}[random.IntN(4)]
			move := trace.Move{Motion: motion, Rank: i, Message: i, From: place(), To: place(), Bytes: sim.Bytes(n)}
			if motion == trace.Unpacked {
				packing := move
				packing.Motion = trace.Packed
				memory.Apply(packing)
			}
			memory.Apply(move)

			from, to := slices.Clone(want[move.From.Region][move.From.Offset:]), want[move.To.Region][move.To.Offset:]
			for b := range n {
				switch motion {
				case trace.Input:
					to[b] = []Contribution{{Rank: i, Offset: sim.Bytes(b)}}
				case trace.Combined:
					to[b] = slices.Concat(from[b], to[b])
				default:
					to[b] = from[b]
				}
			}
		}

		for region := range int32(regions) {
			var got [][]Contribution
			for _, s := range memory.Read(trace.Place{Region: region}, size) {
				for b := range s.Bytes {
					got = append(got, slices.Collect(s.Value.After(b).Contributions()))
				}
			}
			require.Equal(t, want[region], got, "seed %d", seed)
		}
	}
}

func TestResultOfAHugeReduction(t *testing.T) {
	const size = 1 << 50
	mine, theirs, scratch := trace.Place{Region: 0}, trace.Place{Region: 1}, trace.Place{Region: 2}
	recording := &trace.Trace{
		Regions: slices.Repeat([]trace.Region{{Bytes: size}}, 3),
		Moves: []trace.Move{
			{Motion: trace.Input, Rank: 0, To: mine, Bytes: size},
			{Motion: trace.Input, Rank: 1, To: theirs, Bytes: size},
			{Motion: trace.Packed, Rank: 1, At: 1, From: theirs, Bytes: size},
			{Motion: trace.Unpacked, Rank: 0, At: 2, To: scratch, Bytes: size},
			{Motion: trace.Combined, Rank: 0, At: 3, Line: 7, From: scratch, To: mine, Bytes: size},
			{Motion: trace.Output, Rank: 0, At: 3, From: mine, Bytes: size},
		},
	}
	held, ok := Result(recording, 0, 0, 99)
	require.True(t, ok)
	require.Equal(t, []Contribution{{Rank: 1, Offset: 99}, {Rank: 0, Offset: 99}}, slices.Collect(held.Value.Contributions()))
	require.EqualValues(t, 7, held.Line)

	_, ok = Result(recording, 0, 1, 0)
	require.False(t, ok, "rank 1 has no result")
	require.False(t, memoryAt(recording, 1).Read(scratch, 1)[0].Value.Written())
	require.True(t, memoryAt(recording, 2).Read(scratch, 1)[0].Value.Written())
}

// memoryAt is the memory of a run after the moves that were complete at a moment.
func memoryAt(t *trace.Trace, moment sim.Time) *Memory {
	m := New(t)
	for _, move := range t.Moves {
		if move.At <= moment {
			m.Apply(move)
		}
	}
	return m
}
