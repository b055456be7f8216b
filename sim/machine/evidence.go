package machine

import "github.com/collsim/collsim/sim"

// Evidence is the collectives that a machine was fitted to. A preset has none.
type Evidence struct {
	// Error is the relative error that four of five held-out rows stayed within.
	Error float64
	// Algorithms has the AlgorithmKey of each, with spaces between.
	Algorithms           string
	MostRanks, MostNodes int
	LeastSize, MostSize  sim.Bytes
}

// AlgorithmKey is how Evidence names an algorithm.
func AlgorithmKey(collective, algorithm string) string { return collective + "/" + algorithm }

func evidence() []*Parameter {
	return []*Parameter{
		factor("evidence.error", "Relative error of four in five rows that were held out of the fit.", 0, 1e6, 0, func(m *Machine) *float64 { return &m.Evidence.Error }),
		text("evidence.algorithms", "The algorithms that were measured, as in bcast/binomial, with spaces between.", func(m *Machine) *string { return &m.Evidence.Algorithms }),
		count("evidence.most_ranks", "The most ranks that were measured.", 0, 1<<30, func(m *Machine) *int { return &m.Evidence.MostRanks }),
		count("evidence.most_nodes", "The most nodes.", 0, 1<<30, func(m *Machine) *int { return &m.Evidence.MostNodes }),
		size("evidence.least_size", "The smallest size.", func(m *Machine) *sim.Bytes { return &m.Evidence.LeastSize }),
		size("evidence.most_size", "The largest size.", func(m *Machine) *sim.Bytes { return &m.Evidence.MostSize }),
	}
}
