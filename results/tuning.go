package results

import "github.com/collsim/collsim/sim"

// Tuning is the best rules for one collective on communicators of one size.
type Tuning struct {
	Collective string `json:"collective"`
	// The rules were found for Ranks, and apply up to RanksBelow.
	Ranks      int `json:"ranks"`
	RanksBelow int `json:"ranks_below"`
	// Libraries are those under which the rules were timed.
	Libraries []string `json:"libraries,omitempty"`
	// Placements says where the ranks sat. The rules are good for no other.
	Placements []string `json:"placements"`
	// Mappings has the flags that ask mpirun for those placements.
	Mappings []string `json:"mappings,omitempty"`
	// MCA has the scenario's other settings, as name=value.
	MCA []string `json:"mca,omitempty"`
	// Objective is the latency that was minimised: "max" or "avg".
	Objective string `json:"objective"`
	// Commutative: the rules may be wrong for a non-commutative operation.
	Commutative bool `json:"commutative"`

	Rules  []TunedRule  `json:"rules"`
	Points []TunedPoint `json:"points"`
	// Parts are the calls of this kind that han makes inside those of other series, each timed alone.
	Parts  []TunedPoint `json:"parts,omitempty"`
	Effort TuningEffort `json:"effort"`
}

// TunedRule is a line of a rules file. Its size has the meaning that it has there.
type TunedRule struct {
	Size        sim.Bytes `json:"size"`
	Number      int       `json:"number"`
	Fanout      int32     `json:"fanout"`
	SegmentSize sim.Bytes `json:"segment_size"`
	// Han is what han's rules do with these calls: "tuned" hands them over, and another name is han's algorithm.
	Han string `json:"han,omitempty"`
}

// TunedPoint compares the choices for one step at one point of the sweep.
type TunedPoint struct {
	Point   Point     `json:"point"`
	Size    sim.Bytes `json:"size"`
	Default Contender `json:"default"`
	Tuned   Contender `json:"tuned"`
	// Level, in Parts, is "within nodes" or "across nodes".
	Level string `json:"level,omitempty"`
	// HanOff is the call without rules and without han, if by default han serves it.
	HanOff *Contender `json:"han_off,omitempty"`
	// IfCommutative is the best choice if no operation depends on the order of operands.
	IfCommutative *Contender `json:"if_commutative,omitempty"`
	// Margin is how many times as fast as the default a rule had to be. The textbook models need none.
	Margin float64 `json:"margin,omitempty"`
	// TooClose is a candidate that is faster than Tuned, but did not clear its margin in every call that its rule would cover.
	TooClose *Contender `json:"too_close,omitempty"`
}

// Contender is an algorithm, after its fallbacks, and its latency.
type Contender struct {
	// Component is "han" or "tuned" if by default han serves the call.
	Component   string    `json:"component,omitempty"`
	Algorithm   string    `json:"algorithm"`
	Fanout      int32     `json:"fanout,omitempty"`
	SegmentSize sim.Bytes `json:"segment_size,omitempty"`
	Latency     Time      `json:"latency_us"`
}

// TuningEffort counts the simulations of a search.
type TuningEffort struct {
	Finished int `json:"finished"`
	// CutOff is those that were stopped once they could no longer win.
	CutOff int `json:"cut_off"`
}
