package scene_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/simtest/traced"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/scene"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

var roomy = scene.Limits{Rows: 64, Transfers: 10_000, Changes: 100_000}

func one(t *testing.T, top, step string) *scene.Scene {
	t.Helper()
	runs := traced.Runs(t, fmt.Sprintf("%s\nsteps: [{%s}]", top, step))
	require.Empty(t, runs[0].Error)
	return scene.All(runs, roomy)[0]
}

func TestAHeadingHasTheRangeOfItsTime(t *testing.T) {
	runs := traced.Runs(t, "ranks: 4\niterations: 3\nsteps: [{compute: 1us}, {collective: barrier}]")
	iteration := runs[0].Application.Range
	var shown []string
	for _, s := range scene.All(runs, roomy) {
		shown = append(shown, s.Range)
	}
	assert.ElementsMatch(t, []string{runs[0].Steps[1].Range.Text(), (&results.Range{Low: 3 * iteration.Low, High: 3 * iteration.High}).Text()}, shown)
	assert.NotContains(t, shown, "")
}

func TestRoundsAreTheTextbooks(t *testing.T) {
	for step, want := range map[string]int{
		"collective: bcast, algorithm: basic_linear":               7,
		"collective: bcast, algorithm: binomial":                   3,
		"collective: bcast, algorithm: pipeline, segment_size: 2k": 8 - 2 + 4,
		"collective: reduce, algorithm: linear":                    7,
		"collective: reduce, algorithm: binomial":                  3,
		"collective: allreduce, algorithm: recursive_doubling":     3,
		"collective: allreduce, algorithm: ring":                   14,
		"collective: allgather, algorithm: bruck":                  3,
		"collective: alltoall, algorithm: pairwise":                7,
	} {
		for _, machine := range []string{traced.Hockney, "ranks_per_node: 4", "measure: osu"} {
			s := one(t, "ranks: 8\n"+machine, step+", size: 8k")
			assert.Len(t, s.Rounds, want, "%s on %s", step, machine)
			if machine == traced.Hockney {
				assert.Len(t, slices.Compact(s.Rounds), want, "each round of %s takes time", step)
			}
		}
	}
}

func TestPatternFindsTheTreeAndItsRoot(t *testing.T) {
	for step, root := range map[string]int{
		"collective: bcast, algorithm: binomial, root: 3": 3,
		"collective: reduce, algorithm: binary, root: 5":  5,
		"collective: allreduce, algorithm: basic_linear":  0,
		"collective: bcast, component: sm, root: 2":       2,
		"collective: barrier, component: sm":              0,
	} {
		p := one(t, "ranks: 11\nmap_by: core", step).Pattern
		require.True(t, p.Tree, step)
		assert.Equal(t, root, slices.IndexFunc(p.Points, func(at scene.Point) bool { return at.Y == 0 }), step)
	}
	assert.False(t, one(t, "ranks: 11", "collective: allgather, algorithm: ring").Pattern.Tree)
}

func TestRowsFollowTheMachine(t *testing.T) {
	s := one(t, "ranks: 8\nranks_per_node: 4\nmap_by: node", "collective: allgather, algorithm: ring")
	var rows []string
	for _, row := range s.Rows {
		rows = append(rows, row.Seat+":"+row.Label)
	}
	assert.Equal(t, "n0s0:0 n0s0:4 n0s1:2 n0s1:6 n1s0:1 n1s0:5 n1s1:3 n1s1:7", strings.Join(rows, " "))
	for _, link := range s.Pattern.Links {
		assert.Equal(t, (s.Rows[link.From].Rank+1)%8, s.Rows[link.To].Rank)
		assert.True(t, link.Network)
	}
}

// finalValues reads a row's result off the picture.
func finalValues(m *scene.Memory, row int) (values []string) {
	for _, cell := range m.Cells[row] {
		if m.Columns[cell.Column].Name == "result" && len(cell.Changes) > 0 {
			content := m.Contents[cell.Changes[len(cell.Changes)-1].Content]
			values = append(values, strings.Fields(content.Values)...)
		}
	}
	return values
}

func TestEveryAlgorithmIsDrawnAsItRan(t *testing.T) {
	const ranks = 6
	var inputs [ranks][2 * ranks]float32
	for i := range ranks * 2 * ranks {
		inputs[i%ranks][i/ranks] = float32(i*i%17) * 1.37e-3 * float32(int(1)<<(i*7%23))
	}
	input, err := json.Marshal(inputs)
	require.NoError(t, err)

	for _, k := range []coll.Collective{coll.Allgather, coll.Allreduce, coll.Alltoall, coll.Reduce, coll.Gather, coll.Scan, coll.ReduceScatterBlock} {
		for _, setting := range []string{"sweep: {algorithm: all}\nranks_per_node: 3", "mca: {coll_sm_priority: 100}\nmeasure: osu"} {
			runs := traced.Runs(t, fmt.Sprintf("ranks: %d\n%s\nsteps: [{collective: %v, datatype: float32, input: %s}]", ranks, setting, k, input))
			subjects := scene.Subjects(runs)
			require.NotEmpty(t, subjects)
			for i, s := range scene.All(runs, roomy) {
				step := subjects[i].Run.Steps[0]
				var messages int64
				var bytes sim.Bytes
				for _, transfer := range s.Transfers {
					if transfer.Medium == scene.Message {
						messages, bytes = messages+1, bytes+transfer.Bytes
					}
					require.True(t, slices.IsSorted([]sim.Time{0, transfer.Start, transfer.End, s.Duration}), s.Name())
				}
				assert.Equal(t, step.Messages, messages, s.Name())
				assert.Equal(t, step.Bytes, bytes, s.Name())
				for row := range s.Rows {
					want := strings.Trim(string(step.Output[s.Rows[row].Rank]), "[]")
					assert.Equal(t, want, strings.Join(finalValues(s.Memory, row), ","), "%s, row %d", s.Name(), row)
				}
			}
		}
	}
}

func TestCriticalPathAddsUpToTheLatency(t *testing.T) {
	for _, step := range []string{"collective: allreduce, algorithm: ring", "collective: bcast, component: sm", "collective: gather"} {
		s := one(t, "ranks: 7\n"+traced.Hockney, step+", size: 20k")
		var total sim.Duration
		for _, share := range s.Shares {
			total += share.Time
		}
		assert.Equal(t, s.Latency, total, step)
		assert.Zero(t, s.Critical[0].Start, step)
		assert.Equal(t, s.Duration, s.Critical[len(s.Critical)-1].End, step)
	}
}

func TestBlocksAreNamed(t *testing.T) {
	labels := func(step string, row int) string {
		m := one(t, "ranks: 4\nmap_by: core", step).Memory
		var all []string
		for _, cell := range m.Cells[row] {
			if m.Columns[cell.Column].Name == "result" {
				all = append(all, m.Contents[cell.Changes[len(cell.Changes)-1].Content].Label)
			}
		}
		return strings.Join(all, " ")
	}
	assert.Equal(t, "0.2 1.2 2.2 3.2", labels("collective: alltoall, size: 1MiB, algorithm: modified_bruck", 2))
	assert.Equal(t, "0 1 2 3", labels("collective: allgather, size: 1k", 1))
	assert.Equal(t, "3", labels("collective: scatter, size: 1k, algorithm: binomial", 3))
	assert.Equal(t, "0–2", labels("collective: scan, size: 1k", 2))
}

func TestSegmentShowsWhoWroteAndReadEachFragment(t *testing.T) {
	s := one(t, "ranks: 3", "collective: bcast, size: 16k, component: sm")
	segment := s.Memory.Segment
	var uses []string
	for _, slot := range segment.Slots {
		if column := segment.Columns[slot.Column]; !column.Words {
			for _, use := range slot.Uses {
				verb := "read"
				if use.Writes {
					verb = "wrote " + s.Memory.Contents[use.Content].Label
				}
				uses = append(uses, fmt.Sprintf("%d of %d: %d %s", column.Index, slot.Row, use.Row, verb))
			}
		}
	}
	assert.ElementsMatch(t, []string{
		"0 of 0: 0 wrote 0", "0 of 0: 1 read", "0 of 0: 2 read", "1 of 0: 0 wrote 1", "1 of 0: 1 read", "1 of 0: 2 read",
	}, uses)
}

func TestSummaryKeepsTheTotals(t *testing.T) {
	runs := traced.Runs(t, "ranks: 16\nsteps: [{collective: alltoall, size: 4k, algorithm: pairwise}]")
	busy := func(s *scene.Scene) (sum float64) {
		for row, spans := range s.Spans {
			for _, span := range spans {
				if span.Kind == scene.Kind(trace.Receive) {
					sum += float64(span.End-span.Start) * float64(s.Rows[row].Ranks)
				}
			}
		}
		return sum
	}
	whole := scene.All(runs, roomy)[0]
	require.Empty(t, whole.Notes)
	for _, limits := range []scene.Limits{{Rows: 4, Transfers: 1000}, {Rows: 16, Transfers: 100}} {
		s := scene.All(runs, limits)[0]
		assert.NotEmpty(t, s.Notes)
		assert.Len(t, s.Rows, limits.Rows)
		assert.InEpsilon(t, busy(whole), busy(s), 0.001)
		var messages int64
		for _, transfer := range s.Transfers {
			messages += int64(transfer.Count)
		}
		assert.Equal(t, runs[0].Steps[0].Messages, messages)
	}
	tight := scene.All(runs, scene.Limits{Rows: 16, Transfers: 1000, Changes: 100})[0]
	assert.Nil(t, tight.Memory)
	assert.Equal(t, []string{"The buffers change too often to be shown."}, tight.Notes)

	both := scene.All(append(runs, runs[0]), scene.Limits{Rows: 16, Transfers: 300})
	assert.Zero(t, both[0].Grain)
	assert.Positive(t, both[1].Grain, "the first scene has used up the room")
}

func TestDeadlockIsShownAsFarAsItGot(t *testing.T) {
	runs := traced.Runs(t, "ranks: 3\nsteps: [{collective: barrier}, {collective: allgather, size: 1MiB, script: ring.star}]")
	scenes := scene.All(runs, roomy)
	require.Len(t, scenes, 1)
	s := scenes[0]
	assert.Contains(t, s.Fault, "deadlock")
	assert.Equal(t, "step 2", s.Label)
	require.Len(t, s.Transfers, 3)
	for row, spans := range s.Spans {
		assert.Contains(t, s.Transfers[row].Remark, "never received")
		assert.Equal(t, scene.Unfinished, spans[len(spans)-1].Kind)
	}
}

func TestApplicationIsShownWholeFirst(t *testing.T) {
	scenes := scene.All(traced.Runs(t, "ranks: 2\niterations: 3\n"+traced.Hockney+"\nsteps: [{compute: 10us}, {collective: bcast, size: 1000}]"), roomy)
	require.Len(t, scenes, 2)
	assert.Len(t, scenes[0].Transfers, 3)
	assert.Equal(t, 36*sim.Microsecond, scenes[0].Duration)
	assert.Len(t, scenes[1].Transfers, 1)
	assert.Equal(t, 2*sim.Microsecond, scenes[1].Duration)
}
