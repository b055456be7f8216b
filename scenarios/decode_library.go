package scenarios

import (
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/internal/suggest"
)

const libraryName = "library"

func libraryKey() document.Key[draft] {
	return document.Key[draft]{
		Name: libraryName, Doc: "The MPI library to simulate, from openmpi-4.1.0 to openmpi-4.1.8, or openmpi-5.0; by default, openmpi-4.1.4",
		Schema: document.Text().Schema, Read: readEarlier,
	}
}

// readLibrary comes first: the parameters, the placement and the steps' algorithms are the library's.
func (d *draft) readLibrary(root *document.Node) error {
	n := root.Get(libraryName)
	if n == nil {
		return nil
	}
	if err := n.Expect(document.Scalar); err != nil {
		return err
	}
	library, err := coll.FindLibrary(d.file.libraries, n.Text)
	d.Library = library
	return n.Wrap(err)
}

// readComponent fails only the point if another library has the component, as a sweep may try that one too.
func (s *stepDraft) readComponent(n *document.Node) error {
	d, name := s.scenario, document.Canonical(n.Text)
	if name == defaultName {
		return nil
	}
	has := func(l *coll.Library) bool { return l.Component(name) != nil }
	if has(d.Library) {
		s.Component = name
		return nil
	}
	err := n.Wrap(suggest.Unknown("component", n.Text, append(d.Library.ComponentNames(), defaultName)))
	if !slices.ContainsFunc(d.file.libraries, has) {
		return err
	}
	d.failPoint(err)
	return nil
}
