package sim

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestQueueAgreesWithAStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, spread := range []int64{1, 3, 1000, 1 << 40} {
		var q Queue
		var pushed, popped []Event
		push := func() {
			e := Event{At: q.Now() + Time(random.Int64N(spread)), Target: int32(len(pushed))}
			pushed = append(pushed, e)
			q.Push(e)
		}
		for range 500 {
			push()
		}
		for batch := q.Pop(); batch != nil; batch = q.Pop() {
			for _, e := range batch {
				require.Equal(t, q.Now(), e.At)
				popped = append(popped, e)
				if len(pushed) < 5000 {
					push()
				}
			}
		}
		slices.SortStableFunc(pushed, func(a, b Event) int { return cmp.Compare(a.At, b.At) })
		require.Equal(t, pushed, popped)
	}
}

func TestDurationsStopAtTheHorizon(t *testing.T) {
	require.Equal(t, 80*Nanosecond, (12.5 * GBps).Time(1000))
	require.Equal(t, Horizon, Rate(1).Time(1<<62))
	busy := Resource(Horizon)
	require.Equal(t, Horizon, busy.Reserve(0, Horizon))
}
