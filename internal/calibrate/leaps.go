package calibrate

import (
	"context"

	"gonum.org/v1/gonum/mat"
)

// Slopes show only what is near. A time is set by the slowest of many resources, so
// the loss has corners and plains, where a search by slopes stops too early. Leaps
// move one parameter at a time by a long way.

// leap tries moves of one variable, and keeps the best one that lowers the loss.
func (p *problem) leap(ctx context.Context, i int, moves ...float64) error {
	from := p.x.AtVec(i)
	least, most := p.bounds(i)
	for _, move := range moves {
		x := mat.VecDenseCopyOf(p.x)
		x.SetVec(i, min(max(from+move, least), most))
		residuals, err := p.residualsAt(ctx, x)
		if err != nil {
			return err
		}
		if p.loss(x, residuals) < p.loss(p.x, p.residuals) {
			p.x, p.residuals = x, residuals
		}
	}
	if p.x.AtVec(i) != from {
		p.leapt = append(p.leapt, i)
	}
	return nil
}

// leapBefore comes before a round of slopes. Early on it lowers each ceiling, which has
// no slope while it is far too high. Later it shakes each parameter that has a slope.
func (p *problem) leapBefore(ctx context.Context, round int) (err error) {
	const shake = 0.3
	p.leapt = nil
	for i := 0; i < len(p.free) && err == nil; i++ {
		if round == 1 && p.free[i].Ceiling {
			err = p.leap(ctx, i, -1, -2, -3)
		} else if round > 1 && mat.Norm(p.slopes.ColView(i), 2) >= flat {
			err = p.leap(ctx, i, shake, -shake)
		}
	}
	return err
}
