package scenarios

import (
	"maps"
	"math"
	"slices"

	"github.com/collsim/collsim/internal/document"
	"github.com/collsim/collsim/internal/formula"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/sim"
)

// MaxIterations is the limit on the iterations of a scenario.
const MaxIterations = 1_000_000

// Scaling says what parallel efficiency expects of more ranks.
type Scaling uint8

// The kinds of scaling.
const (
	// ScalingAuto is Strong if each rank computes for less time than one alone would.
	ScalingAuto Scaling = iota
	// Strong expects the same work in less time.
	Strong
	// Weak expects more work in the same time.
	Weak
)

func (s Scaling) String() string { return [...]string{"auto", "strong", "weak"}[s] }

// iterationsKey comes after measure, whose default it changes.
func iterationsKey() document.Key[draft] {
	count := document.Whole(1, MaxIterations)
	return document.Key[draft]{
		Name: "iterations", Doc: "Repeat the steps as an application does, each rank going on when it is ready", Schema: count.Schema,
		Read: func(d *draft, n *document.Node) (err error) {
			if d.Iterations, err = count.Read(n); d.root.Get("measure") == nil {
				d.Measure = Flow
			} else if d.Measure != Flow {
				d.warn(n.Position, "iterations has no effect unless measure is flow")
			}
			return err
		},
	}
}

func scalingKey() document.Key[draft] {
	return document.Field("scaling", "What parallel efficiency expects; by default strong if compute falls with ranks, and otherwise weak",
		document.OneOf[Scaling]("scaling", ScalingAuto.String(), Strong.String(), Weak.String()), func(d *draft) *Scaling { return &d.Scaling })
}

// layout is the ranks in rows of equal length. Its zero value is the squarest.
type layout struct{ rows, columns int }

func layoutKey() document.Key[draft] {
	length := document.Whole(1, MaxRanks)
	keys := document.Keys[layout]{
		document.Field("rows", "The number of rows", length, func(l *layout) *int { return &l.rows }),
		document.Field("columns", "The number of columns, which is the number of ranks in a row", length, func(l *layout) *int { return &l.columns }),
	}
	return document.Key[draft]{
		Name: "grid", Doc: "The shape behind the communicators row, column and grid; by default, the squarest", Schema: keys.Schema(),
		Read: func(d *draft, n *document.Node) error {
			err := keys.Decode(n, &d.layout)
			if rows, columns := d.layout.of(d.Ranks); rows*columns != d.Ranks {
				d.failPoint(n.Errorf("%d ranks do not fill the grid %s", d.Ranks, n))
				d.layout = layout{}
			}
			return err
		},
	}
}

// of gives the squarest grid no fewer rows than columns, as MPI_Dims_create does.
func (l layout) of(size int) (rows, columns int) {
	switch {
	case l.rows > 0 && l.columns > 0:
		return l.rows, l.columns
	case l.rows > 0:
		return l.rows, size / l.rows
	case l.columns == 0:
		for l.columns = int(math.Sqrt(float64(size))); size%l.columns != 0; {
			l.columns--
		}
	}
	return size / l.columns, l.columns
}

// gridCommunicators need no definition. A scenario's own of the same name wins.
var gridCommunicators = []string{"row", "column", "grid"}

// defineOnGrid makes one of the gridCommunicators, and reports false for any other name.
func (d *draft) defineOnGrid(name string) bool {
	if !slices.Contains(gridCommunicators, name) {
		return false
	}
	var c Communicator
	if rows, columns := d.layout.of(d.Ranks); name == "grid" {
		c.Cart = &ranks.Grid{Dims: []int{rows, columns}, Periods: []bool{true, true}}
	} else {
		c.Split = make([]int, d.Ranks)
		for rank := range c.Split {
			if c.Split[rank] = rank / columns; name == "column" {
				c.Split[rank] = rank % columns
			}
		}
	}
	if d.Communicators == nil {
		d.Communicators = map[string]Communicator{}
	}
	d.Communicators[name] = c
	return true
}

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
