// Package formula works out times and sizes that depend on the number of ranks,
// such as "10us + 2s / ranks" and "8MiB / sqrt(ranks)".
package formula

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/internal/suggest"
	"github.com/collsim/collsim/sim"
)

// MaxLength is that of the longest formula.
const MaxLength = 500

// Pattern matches what is meant as a formula: it has an operator, or is a variable's name.
const Pattern = `[*/(^]|[^eE][+-]|^([rR]anks|[rR]ows|[cC]olumns)$`

// Variables are the names that a formula may use, in lower case.
type Variables map[string]float64

var (
	looksLikeFormula = input.Pattern(Pattern)
	// A name comes first, so that the 2 of log2 is no number.
	nameOrNumber = input.Pattern(`[\pL_][\pL\d_]*|([\d.][\d._]*(?:[eE][+-]?\d+)?)(\s*\pL*)`)
)

// Is tells a formula from a plain quantity.
func Is(text string) bool { return looksLikeFormula().MatchString(text) }

var errOutOfRange = errors.New("out of range")

// IsOutOfRange tells an error that other values of the variables might avoid.
func IsOutOfRange(err error) bool { return errors.Is(err, errOutOfRange) }

// Duration works out a time.
func Duration(text string, variables Variables) (sim.Duration, error) {
	v, err := evaluate(text, variables, sim.ParseDuration, sim.Horizon-1)
	if err == nil && v.power == 0 && v.number != 0 {
		err = fmt.Errorf("%q is not a time: it has no unit; add ns, us, ms or s", text)
	}
	return sim.Picoseconds(v.number), err
}

// Bytes works out a size, rounded up to whole elements. Without a unit it is in bytes.
func Bytes(text string, variables Variables, element sim.Bytes) (sim.Bytes, error) {
	v, err := evaluate(text, variables, sim.ParseBytes, sim.MaxBytes)
	return sim.Bytes(roundUp(v.number/float64(element))) * element, err
}

// Count works out a plain number, rounded up.
func Count(text string, variables Variables) (int64, error) {
	v, err := evaluate(text, variables, func(text string) (int64, error) {
		return 0, fmt.Errorf("%q is not a plain number", text)
	}, int64(sim.MaxBytes))
	return roundUp(v.number), err
}

// roundUp forgives the error of floating point, as in 8 / cbrt(8).
func roundUp(x float64) int64 {
	if nearest := math.Round(x); math.Abs(x-nearest) <= 1e-14*x {
		return int64(nearest)
	}
	return int64(math.Ceil(x))
}

// value is a number times a power of the formula's unit.
type value struct{ number, power float64 }

func evaluate[Unit ~int64](text string, variables Variables, parse func(string) (Unit, error), limit Unit) (value, error) {
	if len(text) > MaxLength {
		return value{}, fmt.Errorf("a formula has at most %d characters", MaxLength)
	}
	e := evaluator{variables: variables}
	tree, err := e.parse(text, func(quantity string) (float64, error) {
		amount, err := parse(quantity)
		return float64(amount), err
	})
	var v value
	if err == nil {
		v, err = e.evaluate(tree)
	}
	switch {
	case err != nil:
	case v.power != 0 && v.power != 1:
		err = errors.New("its units multiply or divide; only one factor may have a unit")
	case !(v.number >= 0 && v.number <= float64(limit)):
		err = fmt.Errorf("it comes to %g, which is %w", v.number, errOutOfRange)
	}
	if err != nil {
		return value{}, fmt.Errorf("in the formula %q: %w", text, err)
	}
	return v, nil
}

type evaluator struct {
	variables Variables
	literals  []value
}

var errSyntax = errors.New("expected numbers, names, + - * /, brackets and functions, as in 10us + 2s / ranks")

// parse replaces each number and its unit by an index into literals, which
// leaves an expression that Go's parser can read.
func (e *evaluator) parse(text string, quantity func(string) (float64, error)) (ast.Expr, error) {
	if strings.Contains(text, "^") {
		return nil, errors.New("write pow(x, y) for a power")
	}
	if strings.Contains(text, "//") || strings.Contains(text, "/*") { // Go's comments
		return nil, errSyntax
	}
	var failure error
	source := nameOrNumber().ReplaceAllStringFunc(text, func(match string) string {
		parts := nameOrNumber().FindStringSubmatch(match)
		if parts[1] == "" {
			return strings.ToLower(match)
		}
		var v value
		exact, err := sim.ParseNumber(parts[1])
		if err == nil && strings.TrimSpace(parts[2]) == "" {
			v.number, _ = exact.Float64()
		} else {
			v.power = 1
			v.number, err = quantity(match)
		}
		if failure == nil {
			failure = err
		}
		e.literals = append(e.literals, v)
		return " " + strconv.Itoa(len(e.literals)-1) + " "
	})
	tree, err := parser.ParseExpr(strings.ReplaceAll(source, "\n", " "))
	if failure == nil && err != nil {
		failure = errSyntax
	}
	return tree, failure
}

func (e *evaluator) evaluate(node ast.Expr) (value, error) {
	switch node := node.(type) {
	case *ast.ParenExpr:
		return e.evaluate(node.X)
	case *ast.BasicLit:
		if index, err := strconv.Atoi(node.Value); err == nil {
			return e.literals[index], nil
		}
	case *ast.Ident:
		if number, known := e.variables[node.Name]; known {
			return value{number: number}, nil
		}
		return value{}, suggest.Unknown("name", node.Name, slices.Sorted(maps.Keys(e.variables)))
	case *ast.BinaryExpr:
		return e.apply(node.Op.String(), node.X, node.Y)
	case *ast.CallExpr:
		if name, ok := node.Fun.(*ast.Ident); ok && node.Ellipsis == token.NoPos {
			if functions := []string{"sqrt", "cbrt", "log2", "pow", "min", "max"}; !slices.Contains(functions, name.Name) {
				return value{}, suggest.Unknown("function", name.Name, functions)
			}
			return e.apply(name.Name, node.Args...)
		}
	}
	return value{}, errSyntax
}

func (e *evaluator) apply(operation string, operands ...ast.Expr) (value, error) {
	want := 2
	if operation == "sqrt" || operation == "cbrt" || operation == "log2" {
		want = 1
	}
	if len(operands) != want {
		return value{}, fmt.Errorf("%s takes %d values, not %d", operation, want, len(operands))
	}
	var values [2]value
	for i, operand := range operands {
		var err error
		if values[i], err = e.evaluate(operand); err != nil {
			return value{}, err
		}
	}
	a, b := values[0], values[1]
	switch operation {
	case "*":
		return value{a.number * b.number, a.power + b.power}, nil
	case "/":
		return value{a.number / b.number, a.power - b.power}, nil
	case "+", "-", "min", "max":
		if a.power != b.power {
			return value{}, fmt.Errorf("one side of %s has a unit and the other has none", operation)
		}
		results := map[string]float64{"+": a.number + b.number, "-": a.number - b.number, "min": min(a.number, b.number), "max": max(a.number, b.number)}
		return value{results[operation], a.power}, nil
	case "sqrt", "cbrt", "log2", "pow":
		if a.power != 0 || b.power != 0 {
			return value{}, fmt.Errorf("%s takes plain numbers, without a unit", operation)
		}
		results := map[string]float64{"sqrt": math.Sqrt(a.number), "cbrt": math.Cbrt(a.number), "log2": math.Log2(a.number), "pow": math.Pow(a.number, b.number)}
		return value{number: results[operation]}, nil
	}
	return value{}, errSyntax
}
