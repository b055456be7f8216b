package scenarios

import "github.com/collsim/collsim/internal/files/document"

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
