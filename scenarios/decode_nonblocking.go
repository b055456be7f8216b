package scenarios

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/internal/suggest"
)

// This file is the keys of non-blocking calls.

func progressKey() document.Key[draft] {
	return document.Field("progress", "When non-blocking calls move on: only inside MPI calls, or always",
		document.OneOf[Progress]("kind of progress", "calls", "background"), func(d *draft) *Progress { return &d.Progress })
}

// readWithForm is for the two keys that readForm has read, as all others depend on them.
func readWithForm(*stepDraft, *document.Node) error { return nil }

func collectiveKey() document.Key[stepDraft] {
	return document.Key[stepDraft]{
		Name: "collective", Doc: "The MPI collective to call, such as allreduce or iallreduce", Schema: forms().Schema, Read: readWithForm,
	}
}

func nonblockingKey() document.Key[stepDraft] {
	return document.Key[stepDraft]{
		Name: "nonblocking", Doc: "Start the call, and go on without waiting for it", Schema: document.Bool().Schema, Read: readWithForm,
	}
}

// readForm finds the collective, and whether it blocks. If iallreduce meets nonblocking: false,
// the one that a sweep or an override has chosen wins.
func (s *stepDraft) readForm(collectiveChosen, flagChosen bool) error {
	name, flag := s.node.Get("collective"), s.node.Get("nonblocking")
	if name == nil {
		return nil
	}
	named, err := forms().Read(name)
	if s.Collective, s.Nonblocking = named.collective, named.nonblocking; err != nil || flag == nil {
		return err
	}
	wanted, err := document.Bool().Read(flag)
	switch {
	case err != nil:
		return err
	case wanted || !named.nonblocking || flagChosen && !collectiveChosen:
		s.Nonblocking = wanted
	case flagChosen == collectiveChosen:
		s.scenario.failPoint(flag.Errorf("%v is non-blocking, but nonblocking is false; for the blocking call, write %v", named, named.collective))
	}
	return nil
}

// stepName is a name as it was first written. Case does not matter, as in the names of communicators.
func (d *draft) stepName(text string) string {
	text = strings.TrimSpace(text)
	if d.stepNames == nil {
		d.stepNames = map[string]string{}
	}
	key := strings.ToLower(text)
	d.stepNames[key] = cmp.Or(d.stepNames[key], text)
	return d.stepNames[key]
}

func (s *stepDraft) readName(n *document.Node) error {
	if s.Name = s.scenario.stepName(n.Text); isAll(n) {
		return n.Errorf("a step cannot be called all, since wait: all means every call")
	}
	return nil
}

func (s *stepDraft) readWait(n *document.Node) error {
	if s.Wait = s.scenario.stepName(n.Text); isAll(n) {
		s.Wait = WaitAll
	}
	if s.Wait == "" {
		return n.Errorf("wait takes the name of a step, or all")
	}
	return nil
}

// settleOverlap lets steps flow into each other by default, if calls can be in flight.
// It does so in all points of a sweep that has both forms, so that they can be compared.
func (d *draft) settleOverlap() {
	starts := slices.ContainsFunc(d.Steps, func(s Step) bool { return s.Nonblocking })
	waits := slices.ContainsFunc(d.Steps, func(s Step) bool { return s.Wait != "" })
	if d.root.Get("measure") == nil && (starts || waits || d.file.sweepsForms()) {
		d.Measure = Flow
	}
	// If a sweep or an override chooses the form, a wait may be meant for the other one.
	if waits && !d.file.changesForms() && d.validateWaits() == nil {
		d.warnOfIdleWaits()
	}
}

func (d *draft) warnOfIdleWaits() {
	started := map[string]bool{}
	for _, s := range d.Steps {
		switch {
		case s.Nonblocking:
			started[s.Name], started[WaitAll] = true, true
		case s.Wait != "" && !started[s.Wait]:
			d.Warnings = append(d.Warnings, fmt.Sprintf("%s: wait: %s has nothing to wait for; give a step before it nonblocking: true", s.Where, s.Wait))
		}
	}
}

// choosesForm reports whether a key can make a step blocking or non-blocking.
func (t target) choosesForm() bool { return t.path[0] == "collective" || t.path[0] == "nonblocking" }

func (f *File) changesForms() bool {
	return f.sweepsForms() || slices.ContainsFunc(f.fixed, change.choosesForm)
}

// sweepsForms reports whether a swept value makes a step non-blocking.
func (f *File) sweepsForms() bool {
	starts := func(v value) bool {
		return v.label == true || slices.ContainsFunc(allForms(), func(f form) bool { return f.nonblocking && v.label == f.String() })
	}
	return slices.ContainsFunc(f.grid.axes, func(a axis) bool { return a.choosesForm() && slices.ContainsFunc(a.values, starts) })
}

// validateWaits checks that each wait names a collective before it.
func (s *Scenario) validateWaits() error {
	names, known := []string{WaitAll}, map[string]bool{WaitAll: true, "": true}
	for i := range s.Steps {
		step := &s.Steps[i]
		switch {
		case step.IsCall() && !known[step.Name]:
			names, known[step.Name] = append(names, step.Name), true
		case known[step.Wait]:
		case slices.ContainsFunc(s.Steps, func(other Step) bool { return other.Name == step.Wait }):
			return step.Blame(i, fmt.Errorf("cannot wait for %.80q: no collective before this step has that name", step.Wait))
		default:
			return step.Blame(i, suggest.Unknown("step name", step.Wait, names))
		}
	}
	return nil
}
