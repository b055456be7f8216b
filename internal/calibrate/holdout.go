package calibrate

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/mat"

	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/internal/lists"
)

// A fit can always lower the error on its own rows. To learn whether it also
// helps on others, we leave out some rows at a time, fit the rest, and predict
// them. The slopes stand in for the simulator, so this takes no further runs.

// folds lists the rows that are left out together. Neighbouring rows are too much
// alike to test each other, so a fold is a whole algorithm, or else a range of sizes.
func (p *problem) folds() [][]int {
	var rows []*measured.Row
	var numbers []int
	for i := range p.probes {
		for k := range p.probes[i].rows {
			rows, numbers = append(rows, &p.probes[i].rows[k]), append(numbers, len(numbers))
		}
	}
	if folds := lists.GroupBy(numbers, func(i int) stratum { return stratumOf(rows[i]) }); len(folds) >= 3 {
		return folds
	}
	type part struct {
		stratum
		sizes int
	}
	const doublings = 5
	return lists.GroupBy(numbers, func(i int) part { return part{stratumOf(rows[i]), bits.Len64(uint64(rows[i].Bytes)) / doublings} })
}

// heldOutResiduals has each row's residual under a fit that did not see its fold.
func (p *problem) heldOutResiduals(folds [][]int) ([]float64, error) {
	residuals := make([]float64, p.residuals.Len())
	for _, fold := range folds {
		others := *p
		others.slopes = mat.DenseCopyOf(p.slopes)
		for _, row := range fold {
			clear(others.slopes.RawRowView(row))
		}
		x, err := others.propose(0, math.Inf(1))
		if err != nil {
			return nil, err
		}
		var move mat.VecDense
		move.SubVec(x, p.x)
		for _, row := range fold {
			residuals[row] = p.residuals.AtVec(row) + mat.Dot(p.slopes.RowView(row), &move)
		}
	}
	return residuals, nil
}

// shown is, for each parameter, the share of the doubt about it that the rows have removed.
func (p *problem) shown() ([]float64, error) {
	var before, after mat.Dense
	if err := before.Inverse(p.prior); err != nil {
		return nil, err
	}
	curvature, _ := p.curvature(p.residuals)
	if err := after.Inverse(curvature); err != nil {
		return nil, err
	}
	shares := make([]float64, len(p.free))
	for i := range shares {
		shares[i] = 1 - after.At(i, i)/before.At(i, i)
	}
	return shares, nil
}
