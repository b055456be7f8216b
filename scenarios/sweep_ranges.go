package scenarios

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/sim"
)

// isRange tells 8..1MiB from ../machine.yaml.
func isRange(text string) bool {
	return strings.Contains(text, "..") && '0' <= text[0] && text[0] <= '9'
}

// expandRange lists a range that doubles (8..1MiB), multiplies (8..1MiB x4) or
// counts (2..16 step 2). It stops at or before its end.
func expandRange(n *document.Node) ([]*document.Node, error) {
	first, rest, _ := strings.Cut(n.Text, "..")
	rest, step, counts := strings.Cut(rest, " step ")
	last, factor, multiplies := strings.Cut(rest, " x")
	if !multiplies {
		factor = "2"
	}
	measure, show := scaleOf(first, last)
	from, fromErr := measure(first)
	to, toErr := measure(last)
	by, byErr := plainNumber(factor)
	if counts {
		by, byErr = measure(step)
	}
	for _, err := range []error{document.CheckPoint(n.Text), fromErr, toErr, byErr} {
		if err != nil {
			return nil, n.Errorf("in the range %s: %w", n.Text, err)
		}
	}
	switch {
	case from > to:
		return nil, n.Errorf("the range %s runs backwards", n.Text)
	case counts && (multiplies || by <= 0), !counts && by <= 1:
		return nil, n.Errorf("the range %s needs either a step above 0 or a factor above 1", n.Text)
	case counts && (to-from)/by >= MaxPoints:
		return nil, tooManyPoints(n.Position)
	}

	const slack = 1 + 1e-12 // 0.1 + 0.2 is to reach 0.3
	var nodes []*document.Node
	for at := from; at <= to*slack && len(nodes) <= MaxPoints; {
		nodes = append(nodes, document.NewScalar(n.Position, show(at)))
		switch {
		case counts:
			at = from + float64(len(nodes))*by
		case at == 0:
			at = 1
		default:
			at *= by
		}
	}
	return nodes, nil
}

// scaleOf finds what a range is of: times or rates, which keep the unit of its
// start, or else sizes and plain numbers.
func scaleOf(first, last string) (measure func(string) (float64, error), show func(float64) string) {
	digits := func(v float64) string {
		if v != float64(int64(v)) {
			return sim.Significant(v, 12)
		}
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	unit := unitOf(first)
	if unit == "" {
		unit = unitOf(last)
	}
	for _, parse := range []func(string) (float64, error){asFloat(sim.ParsePace), asFloat(sim.ParseRate)} {
		if one, err := parse("1" + unit); err == nil {
			return func(text string) (float64, error) {
				v, err := parse(strings.TrimSpace(text))
				return v / one, err
			}, func(v float64) string { return digits(v) + unit }
		}
	}
	if unit == "" {
		return plainNumber, digits
	}
	return asFloat(sim.ParseBytes), digits
}

func unitOf(text string) string {
	unit := strings.TrimLeft(strings.TrimSpace(text), "0123456789._")
	if len(unit) > 1 && unit[0] == 'e' && strings.ContainsAny(unit[1:2], "+-0123456789") {
		unit = strings.TrimLeft(unit[1:], "+-0123456789")
	}
	return strings.TrimSpace(unit)
}

func asFloat[V ~int64 | ~float64](parse func(string) (V, error)) func(string) (float64, error) {
	return func(text string) (float64, error) {
		v, err := parse(text)
		return float64(v), err
	}
}

func plainNumber(text string) (float64, error) {
	exact, err := sim.ParseNumber(text)
	if err != nil {
		return 0, err
	}
	if v, _ := exact.Float64(); v <= float64(sim.MaxBytes) {
		return v, nil
	}
	return 0, fmt.Errorf("%s is too large", text)
}
