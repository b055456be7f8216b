package calibrate

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/sim/machine"
)

// noteEvidence keeps in the machine what the fit saw, which sets the ranges of its predictions.
func (r *Result) noteEvidence(fitted []Prediction) {
	e := &r.Machine.Evidence
	*e = machine.Evidence{}
	calls := slices.DeleteFunc(slices.Clone(fitted), func(p Prediction) bool { return p.Kind != measured.Collective || p.Err != nil })
	if len(calls) == 0 {
		return
	}
	var algorithms []string
	e.LeastSize = calls[0].Bytes
	for _, p := range calls {
		algorithms = lists.AppendNew(algorithms, machine.AlgorithmKey(p.Benchmark(), p.Ran))
		e.MostRanks, e.MostNodes = max(e.MostRanks, p.Ranks), max(e.MostNodes, p.Nodes)
		e.LeastSize, e.MostSize = min(e.LeastSize, p.Bytes), max(e.MostSize, p.Bytes)
	}
	slices.Sort(algorithms)
	e.Algorithms = strings.Join(algorithms, " ")
	errs := slices.Clone(r.heldOut)
	if errs == nil {
		errs = residualsOf(calls)
	}
	for i := range errs {
		errs[i] = math.Abs(errs[i])
	}
	e.Error = cmp.Or(math.Expm1(quantile(0.8, errs)), 0.001)
}
