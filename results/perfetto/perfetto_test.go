package perfetto_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/simtest/traced"
	"github.com/collsim/collsim/results/perfetto"
)

type event struct {
	Ph, Name, Cat, Bp string
	TS, Dur           float64
	Pid, Tid, ID      int
	Args              struct {
		Name  string
		Bytes int64
	}
}

func nanoseconds(microseconds float64) int64 { return int64(math.Round(microseconds * 1000)) }

// The format's rules: slices of a thread nest or follow each other, and a flow
// event, with "bp":"e" if it ends the flow, is bound to the slice that encloses it.
func TestEachMessageIsAFlowBetweenItsSlices(t *testing.T) {
	for _, machine := range []string{traced.Hockney, "ranks_per_node: 2"} {
		runs := traced.Runs(t, "ranks: 5\n"+machine+"\nsteps: [{collective: allreduce}, {collective: alltoall}]\nsweep: {size: [8, 1MiB]}")
		var text bytes.Buffer
		require.NoError(t, perfetto.Write(&text, runs))
		var file struct{ TraceEvents []event }
		require.NoError(t, json.Unmarshal(text.Bytes(), &file))

		threads, slices := map[int]string{}, map[int][]event{}
		var last float64
		for _, e := range file.TraceEvents {
			require.Positive(t, e.Tid)
			if e.Ph == "M" && e.Name == "thread_name" {
				threads[e.Tid] = e.Args.Name
			} else if before := slices[e.Tid]; e.Ph == "X" {
				if len(before) > 0 {
					require.GreaterOrEqual(t, nanoseconds(e.TS), nanoseconds(before[len(before)-1].TS+before[len(before)-1].Dur))
				}
				slices[e.Tid], last = append(before, e), max(last, e.TS+e.Dur)
			}
		}
		assert.Len(t, threads, 10)
		assert.InDelta(t, runs[1].Recording.Steps[1].End.Microseconds(), last, 0.02)

		ends := map[string]map[int]string{"s": {}, "f": {}}
		for _, e := range file.TraceEvents {
			if ends[e.Ph] == nil {
				continue
			}
			require.Equal(t, e.Ph == "f", e.Bp == "e")
			for _, s := range slices[e.Tid] {
				if at := nanoseconds(e.TS); nanoseconds(s.TS) <= at && at < nanoseconds(s.TS+s.Dur) {
					ends[e.Ph][e.ID] += fmt.Sprint(threads[e.Tid], " ", s.Name, " ", s.Args.Bytes)
				}
			}
		}
		var got, want []string
		for id, start := range ends["s"] {
			got = append(got, start+", "+ends["f"][id])
		}
		for _, run := range runs {
			for _, step := range run.Steps {
				for rank, sends := range step.Sends {
					for _, send := range sends {
						want = append(want, fmt.Sprintf("rank %d send %d, rank %d receive %[2]d", rank, send[1], send[0]))
					}
				}
			}
		}
		assert.ElementsMatch(t, want, got)
	}
}
