package run_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/simtest"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
)

// On these machines an empty message takes 1 µs, and none of that is the sender's.
const (
	oneRankANode = `ranks_per_node: 1
machine:
  latency: 1us
  network: {topology: switch, send_overhead: 0ns, receive_overhead: 0ns}
  memory: {work_start: 0ns, copy_rate: 1GB/s, map_from: 1000, map_rate: 0.1GB/s}
`
	onlyLatency = "machine: {model: loggops, latency: 1us, overhead: 0ns, gap: 0ns}\n"
)

// timed runs a scenario of one step, which an algorithm of the test's serves, unless that is nil.
func timed(t *testing.T, text string, algorithm coll.Func) results.Run {
	t.Helper()
	s := simtest.Scenario(t, "data: none\n"+text)
	// A textbook model has no keys for these, and must ignore them.
	s.Machine.MPI.CallOverhead, s.Machine.MPI.Skew = 250*sim.Nanosecond, 10*sim.Microsecond
	if algorithm != nil {
		s.Steps[0].Custom = &coll.Algorithm{Collective: s.Steps[0].Collective, Name: "mine", Run: algorithm}
	}
	result, err := run.Run(t.Context(), s, run.Options{Trace: true})
	require.NoError(t, err)
	return result
}

// latencies are the least, mean and most of a timed step, in microseconds.
func latencies(t *testing.T, text string, algorithm coll.Func) [3]float64 {
	t.Helper()
	return microseconds(timed(t, text, algorithm).Steps[0].Latency)
}

const (
	rootedStep   = "\nsteps: [{collective: bcast, size: 1000}]"
	unrootedStep = "\nsteps: [{collective: allgather, size: 1000}]"
	barrierStep  = "\nsteps: [{collective: barrier}]"
)

// A rank's first call takes 1 µs, its second 2 µs, and so on.
func TestWhichCallsOfALoopAreTimed(t *testing.T) {
	for name, test := range map[string]struct {
		scenario string
		mean     float64
	}{
		"once":               {"ranks: 2" + rootedStep, 1},
		"flow":               {"ranks: 2\nmeasure: flow" + rootedStep, 1},
		"OSU":                {"ranks: 64\nmeasure: osu" + rootedStep, (2 + 3) / 2.0},
		"OSU above 64 ranks": {"ranks: 65\nmeasure: osu" + rootedStep, 2},
		"OSU's barrier":      {"ranks: 2\nmeasure: osu" + barrierStep, (3 + 4 + 5 + 6) / 4.0},
		"PICO":               {"ranks: 2\nmeasure: pico" + unrootedStep, 1},
		"PICO with a root":   {"ranks: 2\nmeasure: pico" + rootedStep, 2},
	} {
		t.Run(name, func(t *testing.T) {
			calls := map[int]sim.Duration{}
			assert.Equal(t, test.mean, latencies(t, onlyLatency+test.scenario, func(c coll.Comm, _ coll.Args) {
				calls[c.Rank()]++
				c.Compute(calls[c.Rank()] * sim.Microsecond)
			})[1])
		})
	}
}

// A barrier takes a round of 1 µs for each doubling of the ranks. Each call takes 10 µs.
func TestWhatComesBeforeTheFirstTimedCall(t *testing.T) {
	const linear = "mca: {coll_tuned_use_dynamic_rules: 1, coll_tuned_barrier_algorithm: 1}\n"
	for name, test := range map[string]struct {
		scenario string
		start    sim.Time
	}{
		"OSU: barrier, call and barrier":   {"ranks: 2\nmeasure: osu" + rootedStep, 1 + 10 + 1},
		"OSU: no barrier between barriers": {"ranks: 2\nmeasure: osu" + barrierStep, 10 + 10},
		"OSU: no loop for a computation":   {"ranks: 2\nmeasure: osu\nsteps: [{compute: 10us}]", 0},
		// Rank 0 leaves a linear barrier after one round, and the others after two.
		"OSU: the library's barrier":     {linear + "ranks: 128\nmeasure: osu" + rootedStep, 2 + 10 + 1},
		"PICO: recursive doubling":       {linear + "ranks: 8\nmeasure: pico" + unrootedStep, 3},
		"PICO: two barriers with a root": {"ranks: 8\nmeasure: pico" + rootedStep, 3 + 10 + 3},
		"PICO: basic's, without tuned":   {"mca: {coll: ^tuned}\nranks: 2\nmeasure: pico" + unrootedStep, 1},
	} {
		t.Run(name, func(t *testing.T) {
			result := timed(t, onlyLatency+test.scenario, func(c coll.Comm, _ coll.Args) { c.Compute(10 * sim.Microsecond) })
			assert.Equal(t, test.start*sim.Microsecond, result.Recording.Steps[0].Start)
		})
	}
}

func TestABenchmarkAddsItsCallOverhead(t *testing.T) {
	for name, test := range map[string]struct {
		scenario string
		overhead float64
	}{
		"OSU":                     {oneRankANode + "measure: osu" + rootedStep, 0.25},
		"PICO":                    {oneRankANode + "measure: pico" + rootedStep, 0.25},
		"not once":                {oneRankANode + rootedStep, 0},
		"not in a flow":           {oneRankANode + "measure: flow" + rootedStep, 0},
		"not to a computation":    {oneRankANode + "measure: osu\nsteps: [{compute: 1us}]", 0},
		"not in a textbook model": {onlyLatency + "measure: osu" + rootedStep, 0},
	} {
		t.Run(name, func(t *testing.T) {
			want := 1 + test.overhead
			assert.Equal(t, [3]float64{want, want, want}, latencies(t, "ranks: 2\n"+test.scenario, func(c coll.Comm, _ coll.Args) { c.Compute(sim.Microsecond) }))
		})
	}
}

// Rank 0 comes late to the barrier, and so leaves it 1 µs before rank 1, whose message it then waits for.
func TestPICOHasOneRankComeLate(t *testing.T) {
	toRankZero := func(c coll.Comm, _ coll.Args) {
		if c.Rank() == 0 {
			c.Recv(data.Buffer{}, 1)
		} else {
			c.Send(data.Buffer{}, 0)
		}
	}
	const pico = "ranks: 2\nmeasure: pico" + unrootedStep
	late := timed(t, oneRankANode+pico, toRankZero)
	assert.Equal(t, 10*sim.Microsecond, late.Recording.Steps[0].Start)
	assert.Equal(t, 1+1+0.25, late.Steps[0].Latency.Max.Microseconds())
	assert.Equal(t, 1.0, latencies(t, onlyLatency+pico, toRankZero)[2], "not in a textbook model")
}

// A copy of 1000 bytes takes 1 µs, and 10 µs more into new pages.
func TestOnlyACallsScratchBuffersAreNew(t *testing.T) {
	const scenario = oneRankANode + "ranks: 2\nmeasure: osu" + unrootedStep
	assert.Equal(t, 1+0.25, latencies(t, scenario, func(c coll.Comm, a coll.Args) { c.Copy(a.Recv, a.Send) })[2])
	assert.Equal(t, 1+10+0.25, latencies(t, scenario, func(c coll.Comm, a coll.Args) { c.Copy(c.AllocLike(a.Send), a.Send) })[2])
}

func TestALateRankStartsItsClockLate(t *testing.T) {
	const scenario = onlyLatency + "ranks: 2\nnoise: {late: 5us, late_distribution: fixed, late_ranks: [0]}"
	assert.Equal(t, [3]float64{0, 3, 5 + 1}, latencies(t, scenario+barrierStep, nil))
	assert.Equal(t, sim.Microsecond, timed(t, scenario+"\nsteps: [{compute: 1us}]", nil).Recording.Steps[0].End, "no rank is late for a computation")
}
