package tuned

import (
	"slices"
	"strconv"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/sim"
)

// The parameters that switch a rules file on.
const (
	UseDynamicRules = "coll_tuned_use_dynamic_rules"
	RulesFilename   = "coll_tuned_dynamic_rules_filename"
)

// DefaultPriority is tuned's bid in every version.
const DefaultPriority = 30

// The defaults of the knobs whose default is not 0.
const (
	DefaultFanout = 4
	DefaultRadix  = 4
)

const (
	priority      = "coll_tuned_priority"
	initialFanout = "coll_tuned_init_chain_fanout"

	// These follow a collective's AlgorithmParameter.
	segmentSize = "_segmentsize"
	chainFanout = "_chain_fanout"
	radix       = "_knomial_radix"
	maxRequests = "_max_requests"
)

// AlgorithmParameter is the parameter that forces a collective's algorithm.
func AlgorithmParameter(k coll.Collective) string { return "coll_tuned_" + k.String() + "_algorithm" }

func parameters(menu Menu) []mca.Parameter {
	all := []mca.Parameter{
		{Name: priority, Default: strconv.Itoa(DefaultPriority), Doc: "Priority"},
		{Name: UseDynamicRules, Kind: mca.Bool, Default: "false", Doc: "Heed the rules file and the forced algorithms"},
		{Name: RulesFilename, Kind: mca.String, Doc: "The rules file"},
		{Name: initialFanout, Default: strconv.Itoa(DefaultFanout), Doc: "The default of every chain_fanout"},
		inert("coll_tuned_init_tree_fanout", DefaultFanout),
		inert("coll_tuned_alltoall_small_msg", 200),
		inert("coll_tuned_alltoall_intermediate_msg", 3000),
		inert("coll_tuned_alltoall_large_msg", 3000),
		inert("coll_tuned_alltoall_min_procs", 0),
		inert("coll_tuned_scatter_intermediate_msg", 0),
		inert("coll_tuned_scatter_large_msg", 0),
		inert("coll_tuned_scatter_min_procs", 0),
	}
	for _, k := range Collectives() {
		all = append(all, parametersOf(k, menu.names(k))...)
	}
	return slices.Clip(all)
}

func inert(name string, value int) mca.Parameter {
	return mca.Parameter{Name: name, Default: strconv.Itoa(value), Inert: true, Doc: "Has no effect"}
}

// knobsOf is the knobs that Open MPI passes on to some algorithm of a collective.
func knobsOf(k coll.Collective) coll.Knobs {
	switch k {
	case coll.Bcast:
		return coll.SegmentSize | coll.Fanout | coll.Radix
	case coll.Reduce:
		return coll.SegmentSize | coll.Fanout | coll.MaxRequests
	case coll.Allreduce, coll.Gather:
		return coll.SegmentSize
	case coll.Alltoall, coll.Scatter:
		return coll.MaxRequests
	default:
		return 0
	}
}

func parametersOf(k coll.Collective, names []string) []mca.Parameter {
	name := AlgorithmParameter(k)
	all := []mca.Parameter{
		{Name: name, Kind: mca.Enum, Default: coll.NoChoice, Names: names, Doc: "The algorithm to force, by name or number"},
		inert(name+"_count", len(names)),
	}
	knob := func(which coll.Knobs, suffix string, value int, declared bool, doc string) {
		if knobsOf(k)&which != 0 {
			all = append(all, mca.Parameter{Name: name + suffix, Default: strconv.Itoa(value), Doc: doc})
		} else if declared {
			all = append(all, inert(name+suffix, value))
		}
	}
	// Most collectives declare a segment size and two fan-outs, needed or not.
	usual := !slices.Contains([]coll.Collective{coll.Alltoallv, coll.Barrier, coll.Exscan, coll.Scan}, k)
	knob(coll.SegmentSize, segmentSize, 0, usual, "Bytes in a segment of a forced algorithm; 0 for none")
	knob(0, "_tree_fanout", DefaultFanout, usual, "")
	knob(coll.Fanout, chainFanout, DefaultFanout, usual && k != coll.ReduceScatterBlock, "Chains, when chain is forced")
	knob(coll.Radix, radix, DefaultRadix, false, "The radix of knomial, however it is chosen")
	knob(coll.MaxRequests, maxRequests, 0, false, "Sends under way at once; 0 for no limit")
	return all
}

// forcedTuning is the knobs as the parameters set them.
func forcedTuning(values *mca.Values, k coll.Collective) coll.Tuning {
	name := AlgorithmParameter(k)
	var t coll.Tuning
	// Open MPI stops reading a collective's parameters when it rejects the algorithm's number.
	knob := func(which coll.Knobs, suffix string, otherwise int32) int32 {
		if knobsOf(k)&which == 0 || values.Source(name+suffix) == "" || values.Rejected(name) {
			return otherwise
		}
		return int32(values.Int(name + suffix))
	}
	t.SegmentSize = sim.Bytes(knob(coll.SegmentSize, segmentSize, 0))
	t.Fanout = knob(coll.Fanout, chainFanout, int32(values.Int(initialFanout)))
	t.Radix = knob(coll.Radix, radix, DefaultRadix)
	t.MaxRequests = max(knob(coll.MaxRequests, maxRequests, 0), 0)
	return t
}

// ruleTuning is the knobs of a rule. Two parameters apply however the algorithm is chosen.
func ruleTuning(k coll.Collective, rule, forced coll.Tuning) coll.Tuning {
	rule.Radix = forced.Radix
	if k == coll.Scatter {
		rule.MaxRequests = forced.MaxRequests
	}
	return rule
}

// defaultTuning is the knobs of a default decision: no segments, and a fan-out of 0.
func defaultTuning(k coll.Collective, forced coll.Tuning) coll.Tuning {
	t := ruleTuning(k, coll.Tuning{}, forced)
	if k == coll.Alltoall {
		t.MaxRequests = forced.MaxRequests
	}
	return t
}
