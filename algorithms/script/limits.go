package script

import (
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/collsim/collsim/sim"
)

// The limits on one rank in one call. They grow with the problem, so that an
// endless loop on a small one is caught at once.
const (
	baseSteps    = 1_000_000
	stepsPerUnit = 1000 // for each rank, and each KiB of the call's buffers
	maxSteps     = 100_000_000

	// Volume is the bytes that a rank sends, copies, combines and allocates.
	baseVolume      = 16 * sim.MiB
	volumePerBuffer = 8 // times the ranks

	// Repeats are the messages to one peer, the spins on one flag or the calls of one
	// collective. A loop of all ranks would be slow to reach the limit on steps.
	baseRepeats    = 1000
	repeatsPerUnit = 4 // for each rank, and each bytesPerUnit of the call's buffers
	bytesPerUnit   = 16

	maxDepth = 1000 // of calls, at an operation
)

func stepLimit(ranks int, buffers sim.Bytes) uint64 {
	return min(baseSteps+stepsPerUnit*(uint64(ranks)+uint64(min(buffers/sim.KiB, maxSteps))), maxSteps)
}

func volumeLimit(ranks int, buffers sim.Bytes) float64 {
	return float64(baseVolume) + volumePerBuffer*float64(ranks)*float64(buffers)
}

// Starlark limits steps but not memory, and one step can double a list. So
// meterGrowth has each operation that makes a large value from a small one pay
// a step for each element, in advance. The names cannot be typed in a script.
const (
	countName   = "<count>"
	operandName = "<operand>"
)

func meterGrowth(file *syntax.File) {
	wrap := func(name string, e *syntax.Expr) {
		start, end := (*e).Span()
		*e = &syntax.CallExpr{Fn: &syntax.Ident{NamePos: start, Name: name}, Lparen: start, Args: []syntax.Expr{*e}, Rparen: end}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.BinaryExpr:
			switch {
			case n.Op == syntax.STAR, n.Op == syntax.PLUS && !isNumber(n.X) && !isNumber(n.Y):
				wrap(operandName, &n.Y)
			case n.Op == syntax.PERCENT && isString(n.X):
				wrap(countName, &n.Y)
			}
		case *syntax.AssignStmt:
			if n.Op == syntax.STAR_EQ {
				wrap(operandName, &n.RHS)
			} else if n.Op == syntax.PLUS_EQ && !isNumber(n.RHS) {
				wrap(countName, &n.RHS)
			}
		case *syntax.CallExpr:
			for i, argument := range n.Args {
				spread, isUnary := argument.(*syntax.UnaryExpr)
				named, isBinary := argument.(*syntax.BinaryExpr)
				switch {
				case isUnary && (spread.Op == syntax.STAR || spread.Op == syntax.STARSTAR):
					wrap(countName, &spread.X)
				case walksArguments(n.Fn) && (!isBinary || named.Op != syntax.EQ):
					wrap(countName, &n.Args[i])
				}
			}
		}
		return true
	})
}

func isNumber(e syntax.Expr) bool {
	literal, is := e.(*syntax.Literal)
	return is && literal.Token == syntax.INT
}

func isString(e syntax.Expr) bool {
	literal, is := e.(*syntax.Literal)
	return is && literal.Token == syntax.STRING
}

// walksArguments reports whether a function goes through all that it is given.
func walksArguments(function syntax.Expr) bool {
	switch f := function.(type) {
	case *syntax.Ident:
		return slices.Contains([]string{
			"all", "any", "bytes", "dict", "enumerate", "list", "max", "min", "repr", "reversed", "set", "sorted", "str", "tuple", "zip",
		}, f.Name)
	case *syntax.DotExpr:
		return slices.Contains([]string{"extend", "format", "join", "replace", "union", "update"}, f.Name.Name)
	}
	return false
}

// elements is the size of a value; a long integer has one for each byte.
func elements(v starlark.Value) float64 {
	switch v := v.(type) {
	case starlark.Int:
		if _, fits := v.Int64(); !fits {
			return float64(v.BigInt().BitLen() / 8)
		}
	case starlark.Tuple: // may hold the texts for a format
		total := float64(len(v))
		for _, item := range v {
			if text, is := item.(starlark.String); is {
				total += float64(len(text))
			}
		}
		return total
	case *buffer: // has a length, but no elements of its own
	default:
		return float64(max(starlark.Len(v), 0))
	}
	return 0
}

func count(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	return args[0], pay(thread, elements(args[0]))
}

// operand is the right side of + or *. Starlark hands it the left side.
type operand struct {
	starlark.Value
	thread *starlark.Thread
}

func newOperand(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	return &operand{args[0], thread}, nil
}

func (o *operand) Binary(op syntax.Token, left starlark.Value, _ starlark.Side) (starlark.Value, error) {
	made := elements(left) + elements(o.Value)
	if op == syntax.STAR {
		made = max(made, repeated(left, o.Value), repeated(o.Value, left))
	}
	if err := pay(o.thread, made); err != nil {
		return nil, err
	}
	return starlark.Binary(op, left, o.Value)
}

func repeated(sequence, times starlark.Value) float64 {
	if n, isInt := times.(starlark.Int); isInt && starlark.Len(sequence) > 0 {
		return elements(sequence) * float64(n.Float())
	}
	return 0
}
