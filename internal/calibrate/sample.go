package calibrate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// Limits on a sample. They count work, not time, so that a fit repeats exactly.
const (
	mostProbes = 400
	// sampleEffort is the messages that one pass over the sample may take.
	sampleEffort = 750_000
	// leastProbes are taken even if they cost more, up to mostEffort.
	leastProbes = 12
	mostEffort  = 20_000_000
	// A call with more messages than this is shrunk, if it can be.
	heavyEffort = 50_000
	// effortPerRun is what starting a simulation costs, in messages.
	effortPerRun = 300
)

// probe is one simulation that fitting repeats, and the rows that it is held against.
type probe struct {
	rows []measured.Row
	// simulated is what is run, and scale turns its time into that of the rows.
	simulated measured.Row
	scale     float64
	effort    int64
}

// stratum is one way of serving one benchmark.
type stratum struct{ benchmark, algorithm, component string }

func stratumOf(row *measured.Row) stratum {
	return stratum{row.Benchmark(), row.Algorithm, row.Component}
}

// sample picks probes evenly from each benchmark and algorithm, as many as the limits allow.
func sample(m *machine.Machine, rows []measured.Row, options *Options) ([]probe, error) {
	setups := lists.GroupBy(rows, func(row measured.Row) measured.Setup { return row.Setup })
	random := rand.New(rand.NewPCG(1, 1))
	random.Shuffle(len(setups), func(i, j int) { setups[i], setups[j] = setups[j], setups[i] })
	strata := lists.GroupBy(setups, func(rows []measured.Row) stratum { return stratumOf(&rows[0]) })

	var candidates []probe
	for turn := 0; len(candidates) < min(len(setups), mostProbes); turn++ {
		for _, setups := range strata {
			if turn >= len(setups) {
				continue
			}
			p, err := newProbe(m, setups[turn], options)
			if err != nil {
				return nil, err
			}
			candidates = append(candidates, p)
		}
	}
	probes := withinEffort(candidates)
	if len(probes) == 0 && len(candidates) > 0 {
		return nil, fmt.Errorf("%s: this call has about %d messages, and no row has fewer than the %d that fitting can repeat; measure fewer ranks too",
			candidates[0].rows[0].Where, candidates[0].effort, mostEffort)
	}
	return probes, nil
}

// withinEffort thins the probes out, the costly ones most: a probe stays with a
// chance that falls with the root of its effort, which tells most for the effort.
func withinEffort(probes []probe) []probe {
	random := rand.New(rand.NewPCG(2, 2))
	type ranked struct {
		probe
		order float64
	}
	all := make([]ranked, len(probes))
	for i, p := range probes {
		all[i] = ranked{p, random.Float64() * math.Sqrt(float64(p.effort))}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Compare(a.order, b.order) })
	var kept []probe
	var effort int64
	for _, p := range all {
		if total := effort + p.effort; total <= sampleEffort || len(kept) < leastProbes && total <= mostEffort {
			kept, effort = append(kept, p.probe), effort+p.effort
		}
	}
	return kept
}

func newProbe(m *machine.Machine, rows []measured.Row, options *Options) (probe, error) {
	p := probe{rows: rows, simulated: rows[0], scale: 1}
	if p.simulated.Kind != measured.Collective {
		p.effort = effortPerRun + int64(rounds*p.simulated.WindowSize()*p.simulated.Pairs)
		return p, nil
	}
	messages, algorithm, err := rehearse(m, &p.simulated, options)
	if p.effort = effortPerRun + messages; err != nil || messages <= heavyEffort {
		return p, err
	}

	// Rings and all-to-alls repeat one step once for each rank. Fewer nodes show
	// the same step, at a cost that falls with their square.
	small := rows[0]
	perNode := small.Ranks / small.Nodes
	small.Nodes = max(2, min(3*m.Network.NodesPerSwitch, 128/perNode)&^1)
	small.Ranks = small.Nodes * perNode
	small.Algorithm = cmp.Or(algorithm, small.Algorithm)
	scale := float64(rows[0].Ranks-1) / float64(small.Ranks-1)
	if k := small.Collective; k.Flow() == coll.Whole || k.Reduces() {
		if small.Bytes*sim.Bytes(perNode) > m.Memory.CachePerCore*sim.Bytes(m.Node.Cores())/4 {
			return p, nil // a shorter vector would fit in the cache
		}
		small.Bytes = small.Bytes * sim.Bytes(small.Ranks) / sim.Bytes(rows[0].Ranks) &^ 3
	}
	fewer, _, err := rehearse(m, &small, options)
	if growth := float64(messages) / float64(fewer); err == nil && scale > 1.5 && growth > math.Pow(scale, 1.5) {
		p.simulated, p.scale, p.effort = small, scale, effortPerRun+fewer
	}
	return p, nil
}

// rehearse estimates a row's messages, and names the algorithm that sends them if a step can force it.
func rehearse(m *machine.Machine, row *measured.Row, options *Options) (messages int64, algorithm string, err error) {
	plan, err := run.Prepare(scenarioOf(m, row, options), run.Options{})
	if err != nil {
		return 0, "", err
	}
	if choice := plan.Steps[0].Choice; choice != nil && choice.Err == nil {
		effort, err := plan.Estimate(context.Background())
		if plan.Library.HasMenu(choice.Component) {
			algorithm = choice.Algorithm.Name
		}
		return effort.Messages, algorithm, err
	}
	return 0, "", nil // it returns at once, or fails
}
