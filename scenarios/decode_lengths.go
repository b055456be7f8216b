package scenarios

import (
	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/scenarios/internal/formula"
	"github.com/collsim/collsim/sim"
)

// rivals are the other ways to give the length that a key gives.
func rivals(key string) []string {
	switch key {
	case "size":
		return []string{"count", "counts"}
	case "count":
		return []string{"size", "counts"}
	case "counts":
		return []string{"size", "count"}
	}
	return nil
}

// lengthKey is one of the keys that exclude each other.
func lengthKey(name, doc string, schema document.Schema, read func(*stepDraft, *document.Node) error) document.Key[stepDraft] {
	return document.Key[stepDraft]{Name: name, Doc: doc, Schema: schema, Read: func(s *stepDraft, n *document.Node) error {
		for _, rival := range rivals(name) {
			if s.has(rival) {
				return n.Errorf("give %s or %s, not both", name, rival)
			}
		}
		if err := document.CheckPoint(n.Text); err != nil { // in a formula too
			return n.Wrap(err)
		}
		return read(s, n)
	}}
}

func sizeKey() document.Key[stepDraft] {
	return lengthKey("size", "Bytes as OSU prints them: one rank's block for gathers, scatters and all-to-alls, else the whole vector; it may be a formula",
		formulaSchema(document.Bytes().Schema),
		func(s *stepDraft, n *document.Node) error {
			bytes, err := s.readSize(n)
			s.setSize(n, bytes)
			return err
		})
}

func (s *stepDraft) setSize(n *document.Node, size sim.Bytes) {
	if size%s.Type.Size() != 0 {
		s.scenario.failPoint(n.Errorf("a size of %d bytes is not a whole number of %s elements, which have %d bytes each", size, s.Type, s.Type.Size()))
	}
	s.Count, s.Shared = int64(size/s.Type.Size()), s.Collective.ReducesAndScatters()
}

func elementCount() document.Type[int64] { return document.Whole(0, int64(sim.MaxBytes)) }

func countKey() document.Key[stepDraft] {
	count := elementCount()
	return lengthKey("count", "MPI's count, in elements; by default 1; it may be a formula", formulaSchema(count.Schema), func(s *stepDraft, n *document.Node) (err error) {
		s.Count, err = orFormula(s.scenario, n, count, formula.Count)
		return err
	})
}

func countsKey() document.Key[stepDraft] {
	row := document.ListOf(elementCount())
	matrix := document.ListOf(row)
	return lengthKey("counts", "A count for each world rank; in the all-to-alls, counts[source][destination]",
		document.Schema{"type": "array", "anyOf": []document.Schema{row.Schema, matrix.Schema}},
		func(s *stepDraft, n *document.Node) (err error) {
			if s.Count = 0; len(n.Items) > 0 && n.Items[0].Kind == document.List {
				s.Matrix, err = matrix.Read(n)
			} else {
				s.Counts, err = row.Read(n)
			}
			return err
		})
}
