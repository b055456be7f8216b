package han

import (
	"fmt"
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/han/rules"
)

// This file is how han decides: first which component serves a call, and then,
// if that is han itself, with which algorithm.

func (m *module) decide(k coll.Collective, s coll.Shape) coll.Choice {
	component, why := m.pickComponent(k, s)
	if component != ComponentName || m.level != coll.Unsplit {
		return m.handOver(k, s, component, why)
	}
	name, why := m.pickAlgorithm(k, s)
	return m.choose(findForm(k, name), s, m.tuning(k), why)
}

// force is for a step that names an algorithm. That changes nothing for later steps.
func (m *module) force(selected *coll.Algorithm, s coll.Shape, t coll.Tuning, why string) coll.Choice {
	choice := m.choose(findForm(selected.Collective, selected.Name), s, t, why)
	choice.Withdrawal = nil
	return choice
}

// pickComponent gives "" for a number that no component has.
func (m *module) pickComponent(k coll.Collective, s coll.Shape) (component, why string) {
	if rule, where := m.findRule(k, s); rule != nil {
		return rule.Component, where
	}
	parameter := LevelParameter(k, m.level)
	if number := m.MCA.Int(parameter); number >= 0 && number < len(rules.Components) {
		component = rules.Components[number]
	}
	if m.MCA.Source(parameter) == "" {
		return component, ""
	}
	return component, m.setting(parameter)
}

func (m *module) pickAlgorithm(k coll.Collective, s coll.Shape) (name, why string) {
	if k.Reduces() && m.MCA.Bool(ReproducibleParameter) {
		return Reproducible, m.setting(ReproducibleParameter) + " asks for it"
	}
	// Once the parameter is set, even to the default, no rule names an algorithm.
	name = Default
	if parameter := AlgorithmParameter(k); m.NamesAlgorithms && m.MCA.Source(parameter) != "" {
		name, why = algorithmNames(k)[m.MCA.Int(parameter)], m.setting(parameter)+" forces it"
	} else if rule, where := m.findRule(k, s); rule != nil && rule.Algorithm != "" {
		name, why = rule.Algorithm, where
	}
	if name != Default {
		return name, why
	}

	name, why = Simple, fmt.Sprintf("the default for %v", k)
	if k == coll.Barrier {
		return name, why
	}
	if slices.Contains(m.Lacks, findForm(k, Simple).Algorithm) {
		return Intra, why
	}
	if !m.MCA.Bool(SimpleParameter(k)) {
		name = Intra
	}
	if m.MCA.Source(SimpleParameter(k)) != "" {
		why = m.setting(SimpleParameter(k)) + " makes it the default"
	}
	return name, why
}

func (m *module) findRule(k coll.Collective, s coll.Shape) (rule *rules.Rule, where string) {
	band, rule := m.rules.Find(k, m.level, s.Ranks, s.Bytes())
	if rule == nil {
		return nil, ""
	}
	return rule, fmt.Sprintf("the rule at %s:%d (ranks from %d, size from %v)", m.MCA.Text(RulesFilename), rule.Line, band.Ranks, rule.Size.Exact())
}

// handOver gives a call to a component that a setting names. If that cannot serve it, the one below han does.
func (m *module) handOver(k coll.Collective, s coll.Shape, component, setting string) coll.Choice {
	var server coll.Server
	if component != ComponentName {
		server = m.comm.Server(component, k)
	}
	switch isAdapt := component == adapt && m.adaptWouldServe(k); {
	case isAdapt:
		return refused(k, s, setting, adaptError(k, setting))
	case server == nil && setting == "":
		return passedOn(m.below[k](s), "")
	case server == nil:
		m.Warn(fmt.Sprintf("%s names no component that can serve this %v, so han takes the one below it", setting, k))
		return passedOn(m.below[k](s), setting+" names no component that can serve it")
	case setting == "":
		return passedOn(server(s), "")
	case k == coll.Allreduce && m.Bugs&AllreduceCannotBeHandedOver != 0:
		return refused(k, s, setting, fmt.Errorf("%s gives allreduce to %s, which crashes %s; remove it, or lower %s", setting, component, m.Library, Priority))
	}
	return passedOn(server(s), setting+" names "+component)
}

// choose sets an algorithm up, unless the call or the nodes rule it out.
func (m *module) choose(f *form, s coll.Shape, t coll.Tuning, why string) coll.Choice {
	k := f.Collective
	switch {
	case f.Name == Reproducible:
		return passedOn(m.reproducible(k)(s), "han's algorithm is reproducible, as "+why)
	case k.Reduces() && !s.Op.Commutative():
		return passedOn(m.below[k](s), "han passes the call on, as the operation is not commutative")
	case m.most == 1:
		return m.withdraw(k, s, m.Collectives(), "no node has two ranks")
	case m.fewest == m.most || f.uneven == goesOn:
		return m.inTwoLevels(f, s, t, why)
	}
	uneven := fmt.Sprintf("the nodes have from %d to %d ranks", m.fewest, m.most)
	if f.uneven == givesUpAll {
		return m.withdraw(k, s, m.Collectives(), fmt.Sprintf("its %s %v found that %s", f.Name, k, uneven))
	}
	return m.withdraw(k, s, []coll.Collective{k}, uneven)
}

func (m *module) withdraw(k coll.Collective, s coll.Shape, from []coll.Collective, because string) coll.Choice {
	choice := passedOn(m.below[k](s), "han passes the call on, as "+because)
	choice.Withdrawal = &coll.Withdrawal{Component: ComponentName, Group: m.comm.Group, Collectives: from, Because: because}
	return choice
}

// passedOn is another component's choice, made han's.
func passedOn(choice coll.Choice, because string) coll.Choice {
	if choice.Delegate = choice.Worker(); because != "" {
		choice.Reason += "; " + because
	}
	return choice
}

func refused(k coll.Collective, s coll.Shape, why string, err error) coll.Choice {
	unknown := &coll.Algorithm{Collective: k, Name: "unknown", Check: func(coll.Shape, coll.Tuning) error { return err }}
	return coll.Choose(unknown, s, coll.Tuning{}, why)
}
