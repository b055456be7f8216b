// Package tuned is coll/tuned, which serves nearly every call in a stock Open
// MPI. It has no algorithms of its own: it chooses among those of package base,
// and takes the first answer that it gets from
//
//  1. the step, which is collsim's addition;
//  2. the rules file;
//  3. the parameter that forces the collective's algorithm;
//  4. the default decisions.
//
// The second and third count only with coll_tuned_use_dynamic_rules. From Open
// MPI 5.0 they change places.
package tuned

import (
	"fmt"
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/tuned/rules"
)

// ComponentName is what the coll list and results call tuned.
const ComponentName = "tuned"

// New is one version of tuned.
func New(options Options) *coll.Component {
	component := &coll.Component{
		Name:       ComponentName,
		Options:    &options,
		Doc:        "Chooses among many algorithms, by ranks and message size",
		Parameters: parameters(options.Menu),
		Algorithms: slices.Concat(options.Menu...),
		Menu:       &coll.Menu{Defaults: coll.Tuning{Fanout: DefaultFanout, Radix: DefaultRadix}},
		Open: func(env coll.Env) (coll.Query, error) {
			t := &tuned{Env: env, Options: &options, dynamic: env.MCA.Bool(UseDynamicRules)}
			t.warnOfIgnoredForcing()
			var err error
			t.rules, err = t.loadRules()
			return t.bid, err
		},
	}
	component.Appendix = func() coll.Appendix { return options.describe(component.Version) }
	return component
}

// tuned is the component in one run.
type tuned struct {
	coll.Env
	*Options
	dynamic bool
	rules   *rules.File
}

func (t *tuned) bid(comm coll.Communicator) coll.Bid {
	switch {
	case comm.Group.IsInter():
		return coll.Decline("it serves no intercommunicator")
	case comm.Group.Size() < 2:
		return coll.Decline("the communicator has only one rank")
	}
	return coll.Bid{Priority: t.MCA.Int(priority), Enable: func(coll.Servers) coll.Module {
		module := coll.Module{Knobs: func(k coll.Collective) coll.Tuning { return forcedTuning(t.MCA, k) }}
		for _, k := range Collectives() {
			// The scans have no default decision, and stay with basic unless something names them.
			if t.Defaults.table(k, true) != nil || t.forced(k) != 0 || t.rules.Band(k, comm.Group.Size()) != nil {
				module.Serves[k] = t.server(k)
			}
		}
		return module
	}}
}

// forced is the number of the algorithm that a parameter forces, or 0.
func (t *tuned) forced(k coll.Collective) int {
	if !t.dynamic {
		return 0
	}
	return t.MCA.Int(AlgorithmParameter(k))
}

func (t *tuned) server(k coll.Collective) coll.Server {
	return func(s coll.Shape) coll.Choice {
		tuning, deferred := forcedTuning(t.MCA, k), ""
		switch rule, where := t.findRule(k, s); {
		case rule == nil:
		case rule.Algorithm == 0:
			deferred = "; " + where + " makes no choice"
		case t.ForcingBeatsRules && t.forced(k) != 0:
			deferred = ", and beats " + where
		default:
			return t.chooseByRule(k, s, rule, tuning, where)
		}
		if number := t.forced(k); number != 0 {
			return coll.Choose(t.Menu.Numbered(k, number), s, tuning, t.setting(AlgorithmParameter(k))+" forces it"+deferred)
		}
		t.warnOfIgnoredKnobs(k)
		number, where := 1, k.String()
		if table := t.Defaults.table(k, s.Op.Commutative()); table != nil {
			number, where = table.decide(s)
		}
		return coll.Choose(t.Menu.Numbered(k, number), s, defaultTuning(k, tuning), "the default for "+where+deferred)
	}
}

func (t *tuned) findRule(k coll.Collective, s coll.Shape) (rule *rules.Rule, where string) {
	band, measure := t.rules.Band(k, s.Ranks), RuleMeasure(k)
	if band == nil {
		return nil, ""
	}
	if rule = band.Rule(measure.Of(s)); rule == nil {
		return nil, ""
	}
	if measure.Wraps(s) {
		t.Warn(fmt.Sprintf("%v: Open MPI multiplies count by ranks in 32 bits, which overflows here, so it may take the rule for another size", k))
	}
	covers := fmt.Sprintf("from %d ranks", band.Ranks)
	if band.Ranks > s.Ranks {
		covers = fmt.Sprintf("for %d ranks, which as the first band also covers fewer", band.Ranks)
	}
	if measure != Unsized && len(band.Rules) > 1 {
		covers += fmt.Sprintf("; %v from %v", measure, rule.Size.Exact())
	}
	return rule, fmt.Sprintf("the rule at %s:%d (%s)", t.MCA.Text(RulesFilename), rule.Line, covers)
}

func (t *tuned) chooseByRule(k coll.Collective, s coll.Shape, rule *rules.Rule, forced coll.Tuning, where string) coll.Choice {
	algorithm := t.Menu.Numbered(k, rule.Algorithm)
	if algorithm == nil {
		unknown := &coll.MPIError{Code: "MPI_ERR_ARG", Because: fmt.Sprintf("%s names algorithm %d, and %v has 1 to %d", where, rule.Algorithm, k, len(t.Menu.Algorithms(k)))}
		algorithm = &coll.Algorithm{Collective: k, Name: fmt.Sprint(rule.Algorithm), Check: func(coll.Shape, coll.Tuning) error { return unknown }}
	}
	if t.forced(k) != 0 {
		where += ", which beats " + t.setting(AlgorithmParameter(k))
	}
	tuning := rule.Tuning
	if t.RulesInheritMaxRequests && !rule.HasMaxRequests {
		tuning.MaxRequests = forcedTuning(t.MCA, coll.Alltoall).MaxRequests
	}
	return coll.Choose(algorithm, s, ruleTuning(k, tuning, forced), where)
}

// setting names a parameter, its value, and where it was set.
func (t *tuned) setting(name string) string {
	return fmt.Sprintf("%s=%s (%s)", name, t.MCA.Text(name), t.MCA.Source(name))
}
