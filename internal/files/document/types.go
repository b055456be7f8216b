package document

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/suggest"
	"github.com/collsim/collsim/sim"
)

// Schema is a piece of JSON Schema.
type Schema = map[string]any

// Type is a kind of value: how to read it, and how to describe it to an editor.
// Quotes never matter: "8" is 8.
type Type[V any] struct {
	Schema Schema
	Read   func(*Node) (V, error)
}

// Parsed is the type of the scalars that parse accepts.
func Parsed[V any](schema Schema, parse func(string) (V, error)) Type[V] {
	return Type[V]{schema, func(n *Node) (value V, err error) {
		if err := n.Expect(Scalar); err != nil {
			return value, err
		}
		value, err = parse(n.Text)
		return value, n.Wrap(err)
	}}
}

// Text is any scalar, as it was written.
func Text() Type[string] {
	return Parsed(Schema{"type": []string{"string", "number", "boolean"}}, func(text string) (string, error) { return text, nil })
}

// Bool is true or false, or one of their usual synonyms.
func Bool() Type[bool] {
	return Parsed(Schema{"type": "boolean"}, func(text string) (bool, error) {
		switch Canonical(text) {
		case "true", "yes", "on", "1":
			return true, nil
		case "false", "no", "off", "0":
			return false, nil
		}
		return false, fmt.Errorf("%q is not true or false", text)
	})
}

// Whole is an integer from lowest to highest. 2.7 is refused, and 1e3 is 1000.
func Whole[V ~int | ~int32 | ~int64](lowest, highest V) Type[V] {
	return Parsed(Schema{"type": "integer", "minimum": lowest, "maximum": highest}, func(text string) (V, error) {
		value, err := strconv.ParseInt(text, 10, 64)
		fits := err == nil
		if !fits {
			exact, err := sim.ParseNumber(text)
			if err = cmp.Or(CheckPoint(text), err); err != nil {
				return 0, err
			} else if !exact.IsInt() {
				return 0, fmt.Errorf("%s is not a whole number", text)
			}
			value, fits = exact.Num().Int64(), exact.Num().IsInt64()
		}
		if !fits || value < int64(lowest) || value > int64(highest) {
			return 0, fmt.Errorf("%s is out of range: the limits are %d and %d", text, lowest, highest)
		}
		return V(value), nil
	})
}

// Number is a finite number from lowest to highest; highest may be +Inf.
func Number(lowest, highest float64) Type[float64] {
	highest = min(highest, math.MaxFloat64)
	return Parsed(Schema{"type": "number", "minimum": lowest, "maximum": highest}, func(text string) (float64, error) {
		exact, err := sim.ParseNumber(text)
		if err != nil {
			return 0, err
		}
		value, _ := exact.Float64()
		if value < lowest || value > highest {
			return 0, fmt.Errorf("%s is out of range: the limits are %g and %g", text, lowest, highest)
		}
		return value, nil
	})
}

// Bytes is a size, such as 4096 or 4KiB.
func Bytes() Type[sim.Bytes] {
	schema := Schema{"type": []string{"integer", "string"}, "minimum": 0, "pattern": `^[0-9.]`, "examples": []string{"64KiB"}}
	return Parsed(schema, func(text string) (sim.Bytes, error) {
		size, err := sim.ParseBytes(text)
		return size, cmp.Or(CheckPoint(text), err)
	})
}

// Duration is a time, such as 2us.
func Duration() Type[sim.Duration] { return Parsed(withUnit("2us"), sim.ParseDuration) }

// Rate is a speed, such as 12.5GB/s.
func Rate() Type[sim.Rate] { return Parsed(withUnit("12.5GB/s"), sim.ParseRate) }

// Pace is a time per byte, such as 0.08ns.
func Pace() Type[sim.Pace] { return Parsed(withUnit("0.08ns"), sim.ParsePace) }

// withUnit allows 0 as the only bare number.
func withUnit(example string) Schema {
	return Schema{"type": []string{"string", "integer"}, "minimum": 0, "maximum": 0, "pattern": `^[0-9.]`, "examples": []string{example}}
}

// OneOf is a name from a list, in any letter case; its value is its index. What
// says what kind of name it is, such as "datatype".
func OneOf[V ~int | ~uint8](what string, names ...string) Type[V] {
	return Parsed(Schema{"enum": names}, func(text string) (V, error) {
		typed := Canonical(text)
		i := slices.IndexFunc(names, func(name string) bool { return Canonical(name) == typed })
		if i < 0 {
			return 0, suggest.Unknown(what, strings.TrimSpace(text), names)
		}
		return V(i), nil
	})
}

// Named is OneOf for a type whose values are their own names.
func Named[V ~string](what string, values ...V) Type[V] {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = string(value)
	}
	index := OneOf[int](what, names...)
	return Type[V]{index.Schema, func(n *Node) (V, error) {
		i, err := index.Read(n)
		return values[i], err
	}}
}

// ListOf is a list whose items are all of one type.
func ListOf[V any](item Type[V]) Type[[]V] {
	return Type[[]V]{Schema{"type": "array", "items": item.Schema}, func(n *Node) ([]V, error) {
		if err := n.Expect(List); err != nil {
			return nil, err
		}
		values := make([]V, len(n.Items))
		for i, node := range n.Items {
			var err error
			if values[i], err = item.Read(node); err != nil {
				return nil, err
			}
		}
		return values, nil
	}}
}

// Optional is a type for a field that is nil when its key is absent.
func Optional[V any](t Type[V]) Type[*V] {
	return Type[*V]{t.Schema, func(n *Node) (*V, error) {
		value, err := t.Read(n)
		return &value, err
	}}
}
