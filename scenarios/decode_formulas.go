package scenarios

import (
	"maps"

	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/scenarios/internal/formula"
	"github.com/collsim/collsim/sim"
)

func (d *draft) variables() formula.Variables {
	rows, columns := d.layout.of(d.Ranks)
	return formula.Variables{"ranks": float64(d.Ranks), "rows": float64(rows), "columns": float64(columns)}
}

// orFormula is the value of a key that may be a formula in the number of ranks.
func orFormula[V any](d *draft, n *document.Node, plain document.Type[V], evaluate func(string, formula.Variables) (V, error)) (V, error) {
	if !formula.Is(n.Text) {
		return plain.Read(n)
	}
	value, err := evaluate(n.Text, d.variables())
	if formula.IsOutOfRange(err) {
		d.failPoint(n.Wrap(err))
		return value, nil
	}
	return value, n.Wrap(err)
}

// formulaSchema lets a value be a formula as well.
func formulaSchema(plain document.Schema) document.Schema {
	schema := maps.Clone(plain)
	schema["pattern"] = `^[0-9.]|` + formula.Pattern
	schema["type"] = []string{"integer", "string"}
	return schema
}

func computeKey() document.Key[stepDraft] {
	time := document.Duration()
	return document.Key[stepDraft]{
		Name: "compute", Doc: "Keep every rank busy for this long; it may be a formula, such as 2s / ranks", Schema: formulaSchema(time.Schema),
		Read: func(s *stepDraft, n *document.Node) (err error) {
			if s.Compute, err = orFormula(s.scenario, n, time, formula.Duration); formula.Is(n.Text) {
				if alone, err := formula.Duration(n.Text, formula.Variables{"ranks": 1, "rows": 1, "columns": 1}); err == nil {
					s.Alone = &alone
				}
			}
			return err
		},
	}
}

func (s *stepDraft) readSize(n *document.Node) (sim.Bytes, error) {
	return orFormula(s.scenario, n, document.Bytes(), func(text string, v formula.Variables) (sim.Bytes, error) {
		return formula.Bytes(text, v, s.Type.Size())
	})
}
