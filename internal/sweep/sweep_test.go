package sweep

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/quota"
)

// mixed has points of very different costs, and some that fail.
const mixed = "steps: [{collective: reduce, root: 2}, {compute: 1us}]\nsweep: {ranks: [2, 3, 8, 40], size: [8, 4KiB], algorithm: all}"

func pointsOf(t testing.TB, text string) Points {
	file, err := scenarios.Parse("s.yaml", text, scenarios.Options{})
	require.NoError(t, err)
	return Files(file)
}

func mustRun(t *testing.T, points Points, options Options) results.Document {
	document, err := Run(t.Context(), points, options)
	require.NoError(t, err)
	return document
}

func saved(t *testing.T, document results.Document) string {
	text, err := json.Marshal(document)
	require.NoError(t, err)
	return string(text)
}

func TestPointsComeOutAsIfRunOneByOne(t *testing.T) {
	points := pointsOf(t, mixed)
	document := mustRun(t, points, Options{Workers: 4})
	require.Len(t, document.Runs, points.Len())
	for i, got := range document.Runs {
		s, err := points.Scenario(i)
		if err != nil {
			assert.Equal(t, []any{json.Number("2"), err.Error(), results.BadInput}, []any{got.Point.Get("ranks"), got.Error, got.ErrorKind})
			continue
		}
		want, err := run.Run(t.Context(), s, run.Options{})
		require.NoError(t, err)
		assert.Equal(t, want.Steps, got.Steps)
	}
}

func shardsOf(t *testing.T, text string, count int) []Part {
	parts := make([]Part, count)
	for i := range parts {
		parts[i].Path = "part"
		require.NoError(t, json.Unmarshal([]byte(saved(t, mustRun(t, pointsOf(t, text), Options{Shard: Shard{i, count}}))), &parts[i].Document))
	}
	return parts
}

func TestMergedShardsEqualOneRun(t *testing.T) {
	for text, count := range map[string]int{mixed: 3, "ranks: 2\nsteps: [{collective: barrier}]": 2} {
		parts := shardsOf(t, text, count)
		slices.Reverse(parts)
		merged, err := Merge(parts)
		require.NoError(t, err)
		assert.Equal(t, saved(t, mustRun(t, pointsOf(t, text), Options{})), saved(t, merged))
	}
}

func TestMergeRefusals(t *testing.T) {
	const text = "steps: [{collective: barrier}]\nsweep: {ranks: 2..16}"
	two, three, other := shardsOf(t, text, 2), shardsOf(t, text, 3), shardsOf(t, text+"\nmap_by: node", 2)
	for want, parts := range map[string][]Part{
		"missing (2 of 3): run 0/3, 2/3": {three[1]},
		"shard 1/2 is repeated":          {two[0], two[1], two[1]},
		"from another scenario":          {two[0], other[1]},
		"one of 3 shards":                {two[0], three[1]},
		"a whole result":                 {two[0], {}},
	} {
		_, err := Merge(parts)
		assert.ErrorContains(t, err, want)
	}
}

func TestShardsAreBalancedByTheMessagesReallySent(t *testing.T) {
	// Dealt out in turn, one shard would get every all-to-all.
	var sent []int64
	for _, part := range shardsOf(t, "data: none\nsteps: [{count: 1}]\nsweep: {ranks: 64..160 step 8, collective: [alltoall, bcast], algorithm: 1}", 2) {
		var sum int64
		for _, r := range part.Runs {
			sum += r.Steps[0].Messages
		}
		sent = append(sent, sum)
	}
	assert.InEpsilon(t, sent[0], sent[1], 0.1)
}

func TestParseShard(t *testing.T) {
	array := func(id, count, first, last string) func(string) string {
		return func(name string) string {
			return map[string]string{"ID": id, "COUNT": count, "MIN": first, "MAX": last}[name[len("SLURM_ARRAY_TASK_"):]]
		}
	}
	shard, err := ParseShard("slurm", array("7", "4", "1", "10"))
	require.NoError(t, err)
	assert.Equal(t, Shard{2, 4}, shard)
	_, err = ParseShard("slurm", array("3", "3", "1", "7"))
	assert.ErrorContains(t, err, "not evenly spaced")
	for _, repeat := range [][4]string{{"3", "1", "3", "3"}, {"0", "1", "0", "0"}, {"3", "2", "3", "5"}} {
		_, err = ParseShard("slurm", array(repeat[0], repeat[1], repeat[2], repeat[3]))
		assert.ErrorContains(t, err, "may repeat only part of another")
	}
	for _, text := range []string{"slurm", "2/2", "-1/2", "0/0", "1", "a/b"} {
		_, err := ParseShard(text, array("", "", "", ""))
		assert.Error(t, err, text)
	}
}

// hooked calls a function with each scenario that is asked for.
type hooked struct {
	Points
	hook func(*scenarios.Scenario)
}

func (h hooked) Scenario(i int) (*scenarios.Scenario, error) {
	s, err := h.Points.Scenario(i)
	if err == nil {
		h.hook(s)
	}
	return s, err
}

func TestResumingGivesTheSameResult(t *testing.T) {
	points, dir := pointsOf(t, mixed), t.TempDir()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	options := Options{Workers: 1, Checkpoint: &Checkpoint{Dir: dir}, Progress: new(Progress), Run: run.Options{Detail: true}}
	_, err := Run(ctx, hooked{points, func(*scenarios.Scenario) {
		if options.Progress.PointsDone.Load() == 20 {
			interrupt()
		}
	}}, options)
	require.ErrorIs(t, err, context.Canceled)
	kept, err := options.Checkpoint.Save()
	require.NoError(t, err)
	require.InDelta(t, 20, kept, 1)

	// A kill in the middle of a write.
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	info, err := os.Stat(files[0])
	require.NoError(t, err)
	require.NoError(t, os.Truncate(files[0], info.Size()-10))

	var notices []string
	resumed := Options{Checkpoint: &Checkpoint{Dir: dir}, Notice: func(text string) { notices = append(notices, text) }}
	mustRun(t, points, resumed)
	assert.Empty(t, notices, "points with detail are no use to a run without")
	resumed.Checkpoint.Discard()

	resumed.Checkpoint, resumed.Run = &Checkpoint{Dir: dir}, options.Run
	assert.Equal(t, saved(t, mustRun(t, points, Options{Run: options.Run})), saved(t, mustRun(t, points, resumed)))
	require.Len(t, notices, 1)
	assert.Regexp(t, `^resuming: (19|20) of`, notices[0])
	resumed.Checkpoint.Discard()
	assert.NoFileExists(t, files[0])
}

func TestPointsThatDoNotFitTogetherTakeTurns(t *testing.T) {
	// Each point's first and last rank count it in and out.
	var running, most atomic.Int64
	var progress Progress
	counting := &coll.Algorithm{Name: "counting", Collective: coll.Barrier, Run: func(c coll.Comm, _ coll.Args) {
		if progress.Points.Load() == 0 { // a rehearsal
			return
		}
		if c.Rank() == 0 {
			most.Store(max(most.Load(), running.Add(1)))
		} else if c.Rank() == c.Size()-1 {
			running.Add(-1)
		}
	}}
	points := hooked{pointsOf(t, "data: none\nsteps: [{collective: barrier}]\nsweep: {ranks: 20000..20007 step 1}"), func(s *scenarios.Scenario) {
		s.Steps[0].Custom = counting
	}}
	for _, r := range mustRun(t, points, Options{Workers: 4, Memory: 10 * sim.MiB, Progress: &progress}).Runs {
		assert.Empty(t, r.Error)
	}
	assert.Equal(t, int64(1), most.Load())
	assert.Equal(t, progress.Work.Load(), progress.WorkDone.Load())
}

func TestALongRunIsAnnouncedBeforeItStarts(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var notice string
	points := pointsOf(t, "ranks: 200000\ndata: none\nfold: off\nsteps: [{collective: alltoall, algorithm: pairwise}]")
	_, err := Run(ctx, points, Options{Memory: sim.TiB, Notice: func(text string) { notice = text; interrupt() }})
	assert.ErrorIs(t, err, context.Canceled)
	assert.Regexp(t, `about \S+e\+10 messages, which may take \d+ hours`, notice)
}

func TestALongStepThatIsNotFoldedSaysWhyFirst(t *testing.T) {
	for why, keys := range map[string]string{
		"are not consecutive":       "map_by: node",
		"which nodes are simulated": "machine: {network: {nodes_per_switch: 1000, hop_latency: 5us}}",
	} {
		ctx, interrupt := context.WithCancel(t.Context())
		var notice string
		points := pointsOf(t, "nodes: 4096\nranks_per_node: 2\ndata: none\nsteps: [{collective: allgather, algorithm: neighbor}]\n"+keys)
		_, err := Run(ctx, points, Options{Notice: func(text string) { notice = text; interrupt() }})
		interrupt()
		assert.ErrorIs(t, err, context.Canceled)
		assert.Regexp(t, `3.4e\+07 messages in full, which may take \d+ s.*`+why, notice)
	}
}

// hungry is points that run out of memory a number of times each.
type hungry struct {
	Points
	refusals []atomic.Int32
}

func (hungry) Effort(int) run.Effort { return run.Effort{} }

func (h hungry) Do(_ context.Context, i int, _ func(int64)) (results.Run, error) {
	if h.refusals[i].Add(-1) >= 0 {
		return results.Run{}, quota.ErrExceeded
	}
	return results.Run{Ranks: 1}, nil
}

func TestAPointThatRunsOutOfMemoryGetsASecondTry(t *testing.T) {
	points := hungry{pointsOf(t, "steps: [{collective: bcast}]\nsweep: {ranks: [2, 3, 4]}"), make([]atomic.Int32, 3)}
	points.refusals[0].Store(1)
	points.refusals[1].Store(2)
	options := Options{Workers: 2, Progress: new(Progress), Checkpoint: &Checkpoint{Dir: t.TempDir()}}
	runs := mustRun(t, points, options).Runs
	assert.Equal(t, []int{1, 0, 1}, []int{runs[0].Ranks, runs[1].Ranks, runs[2].Ranks})
	assert.Equal(t, results.BadInput, runs[1].ErrorKind)
	assert.EqualValues(t, 3, options.Progress.PointsDone.Load())
	kept, err := options.Checkpoint.Save()
	require.NoError(t, err)
	assert.Equal(t, 2, kept, "another machine may have the memory")
}

func TestASweepEndsWhenItsResultsFillTheMemory(t *testing.T) {
	progress := new(Progress)
	ctx := quota.With(t.Context(), func(sim.Bytes) error {
		if progress.PointsDone.Load() >= 5 {
			return quota.ErrExceeded
		}
		return nil
	})
	_, err := Run(ctx, pointsOf(t, "steps: [{collective: bcast}]\nsweep: {ranks: 2..30 step 1}"), Options{Workers: 1, Progress: progress})
	assert.ErrorContains(t, err, "the results of 6 points fill the memory")
}
