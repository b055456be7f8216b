package origin

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// ends keeps the last result.
type ends struct{ held []Stretch }

func (*ends) Input(step, rank int) Value { return Value{Sources: Input(step, rank)} }

func (e *ends) Result(_, _ int, held []Stretch) { e.held = held }

var plenty = Budget{Work: 1 << 40, Memory: sim.GiB}

func TestStretchesSayWhatEachByteWould(t *testing.T) {
	const size = 40
	random, sum, e := rand.New(rand.NewPCG(1, 2)), Reduction{data.Sum, data.Byte}, new(ends)
	tracker := NewTracker(e, plenty)
	// Here a Value is of one byte, as if that were at offset 0.
	var bytes [3][size]Value
	var buffers [3]Buffer
	for range 20_000 {
		n := 1 + random.IntN(size)
		from, to := random.IntN(3), random.IntN(3)
		fromAt, toAt := random.IntN(size-n+1), random.IntN(size-n+1)
		action := random.IntN(4)
		if action == 0 {
			toAt = fromAt
		}
		source, target := Place{&buffers[from], sim.Bytes(fromAt)}, Place{&buffers[to], sim.Bytes(toAt)}
		read, written := slices.Clone(bytes[from][fromAt:][:n]), bytes[to][toAt:][:n]
		switch action {
		case 0:
			tracker.Combine(sum, source, target, sim.Bytes(n))
			for i := range written {
				written[i] = tracker.combine(sum, read[i], written[i])
			}
		case 1:
			tracker.Provide(target, sim.Bytes(n), 0, from)
			for i := range written {
				written[i] = Value{Input(0, from), sim.Bytes(i)}
			}
		default:
			tracker.Copy(target, source, sim.Bytes(n))
			copy(written, read)
		}

		tracker.Collect(Place{Buffer: &buffers[to]}, size, 0, 0)
		var got []Value
		for i, s := range e.held {
			require.True(t, i == 0 || s.Value != e.held[i-1].Value, "equal neighbours must be one stretch")
			for sim.Bytes(len(got)) < s.End {
				got = append(got, s.Moved(-sim.Bytes(len(got))))
			}
		}
		require.Equal(t, bytes[to][:], got)
	}
}

func TestFingerprintsFollowTheLawsOfTheirOperation(t *testing.T) {
	a, b, c := Value{Sources: Input(0, 0)}, Value{Sources: Input(0, 1)}, Value{Sources: Input(0, 2)}
	for _, op := range data.Ops() {
		r, tracker := Reduction{op, data.Uint64}, NewTracker(nil, plenty)
		of := func(left, right Value) Value { return tracker.combine(r, left, right) }
		want := of(of(a, b), c)
		assert.True(t, tracker.Agree(r, of(a, of(b, c)), want), op)
		assert.Equal(t, op != data.Affine, tracker.Agree(r, of(of(b, a), c), want), op)
		assert.Equal(t, !slices.Contains([]data.Op{data.Sum, data.Prod, data.Bxor, data.Affine}, op), tracker.Agree(r, of(of(a, b), of(b, c)), want), op)
		assert.False(t, tracker.Agree(r, of(of(a, b), b), want), op)
		assert.False(t, tracker.Agree(r, of(of(a, b), c.Moved(8)), want), op)
		assert.Equal(t, op == data.Sum, tracker.Agree(r, tracker.combine(Reduction{data.Sum, data.Uint64}, of(a, b), c), want), op)
	}
}

func TestATrackerGivesUpPastItsBudget(t *testing.T) {
	for _, budget := range []Budget{{Work: 500, Memory: sim.GiB}, {Work: 1 << 40, Memory: 500 * StretchBytes}, plenty} {
		e, buffer := new(ends), new(Buffer)
		tracker := NewTracker(e, budget)
		for rank := range 1000 {
			tracker.Provide(Place{buffer, sim.Bytes(rank)}, 1, 0, rank)
		}
		tracker.Collect(Place{Buffer: buffer}, 1000, 0, 0)
		assert.Equal(t, budget != plenty, tracker.GaveUp())
		assert.Equal(t, budget != plenty, e.held == nil)
	}
}
