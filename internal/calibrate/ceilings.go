package calibrate

import (
	"context"

	"gonum.org/v1/gonum/mat"
)

// lowerCeilings tries much lower values of each ceiling, and returns those that it
// moved. A ceiling changes nothing until it is reached, so its slope cannot show
// that it is far too high.
func (p *problem) lowerCeilings(ctx context.Context) (moved []int, err error) {
	const tries = 3 // each a factor of e lower
	for i, parameter := range p.free {
		if !parameter.Ceiling {
			continue
		}
		from := p.x.AtVec(i)
		for try := range tries {
			x := mat.VecDenseCopyOf(p.x)
			x.SetVec(i, from-float64(try+1))
			residuals, err := p.residualsAt(ctx, x)
			if err != nil {
				return nil, err
			}
			if p.loss(x, residuals) < p.loss(p.x, p.residuals) {
				p.x, p.residuals = x, residuals
			}
		}
		if p.x.AtVec(i) != from {
			moved = append(moved, i)
		}
	}
	return moved, nil
}
