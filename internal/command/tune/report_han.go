package tune

import (
	"fmt"
	"io"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/collsim/collsim/algorithms/han"
	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/results/table"
)

// writeHanVerdict says where the calls are better off without han, if it serves any.
func (r Result) writeHanVerdict(w io.Writer) {
	var gains []float64
	served, handedOver := 0, 0
	for _, t := range r {
		for _, p := range t.Points {
			if p.Default.Component != han.ComponentName {
				continue
			}
			if served++; p.Tuned.Component == tuned.ComponentName {
				handedOver++
			}
			gains = append(gains, speedUp(p.Default, *p.HanOff))
		}
	}
	switch points := table.Plural(served, "point"); {
	case served == 0:
		return
	case handedOver == 0:
		fmt.Fprintf(w, "Keep han on: no call that it serves (%s) is clearly faster without it.\n", points)
	case handedOver == served:
		fmt.Fprintf(w, "Turning han off is better wherever it serves (%s), so its rules hand those calls to tuned.\n", points)
	default:
		fmt.Fprintf(w, "Turning han off is better at %s of the %s that it serves, so its rules hand those calls to tuned.\n", table.Count(handedOver), points)
	}
	fmt.Fprintf(w, "With no rules and han off (--mca %s 0), those points are %s as fast as with han (geometric mean; from %s to %s).\n",
		han.Priority, table.Times(stat.GeometricMean(gains, nil)), table.Times(slices.Min(gains)), table.Times(slices.Max(gains)))
}
