package results

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/sim"
)

// Get is the value of a swept key, or nil.
func (p Point) Get(key string) any {
	for _, c := range p {
		if c.Key == key {
			return c.Value
		}
	}
	return nil
}

func (p Point) String() string {
	parts := make([]string, len(p))
	for i, c := range p {
		parts[i] = fmt.Sprintf("%s=%v", c.Key, c.Value)
	}
	return strings.Join(parts, " ")
}

// SweptKeys lists the keys that any of the runs has in its point, in order.
func SweptKeys(runs []Run) (keys []string) {
	for i := range runs {
		for _, c := range runs[i].Point {
			keys = lists.AppendNew(keys, c.Key)
		}
	}
	return keys
}

// Text is the value as people read it.
func (c Coordinate) Text() string {
	if c.Value == nil {
		return ""
	}
	if number, kind := c.Quantity(); kind == Size {
		return sim.Bytes(number).Exact()
	}
	return fmt.Sprint(c.Value)
}

// Quantity is the kind of a swept value.
type Quantity uint8

// The kinds of value.
const (
	Name Quantity = iota // anything without an order
	Number
	Size     // in bytes
	Duration // in picoseconds
	Rate     // in bytes per second
)

// Quantity is the value as a number, unless its kind is Name.
func (c Coordinate) Quantity() (float64, Quantity) {
	switch value := c.Value.(type) {
	case json.Number:
		number, _ := value.Float64()
		if strings.HasSuffix(c.Key, "size") {
			return number, Size
		}
		return number, Number
	case string:
		if pace, err := sim.ParsePace(value); err == nil {
			return float64(pace), Duration
		}
		if rate, err := sim.ParseRate(value); err == nil {
			return float64(rate), Rate
		}
	}
	return 0, Name
}

// Magnitude is the value of a swept key as a number.
func (p Point) Magnitude(key string) float64 {
	number, _ := Coordinate{key, p.Get(key)}.Quantity()
	return number
}

// Without is the point, less some keys.
func (p Point) Without(keys ...string) Point {
	return slices.DeleteFunc(slices.Clone(p), func(c Coordinate) bool { return slices.Contains(keys, c.Key) })
}

// Only is the point with no other keys than these.
func (p Point) Only(keys ...string) Point {
	return slices.DeleteFunc(slices.Clone(p), func(c Coordinate) bool { return !slices.Contains(keys, c.Key) })
}

// Text is the point as people read it.
func (p Point) Text() string {
	parts := make([]string, len(p))
	for i, c := range p {
		parts[i] = c.Key + " " + c.Text()
	}
	return strings.Join(parts, ", ")
}

// Sweeps cuts the runs of a document into those of each scenario.
func Sweeps(runs []Run) (sweeps [][]Run) {
	for len(runs) > 0 {
		end := 1
		for end < len(runs) && ofOneSweep(&runs[0], &runs[end]) {
			end++
		}
		sweeps, runs = append(sweeps, runs[:end]), runs[end:]
	}
	return sweeps
}

func ofOneSweep(a, b *Run) bool {
	sameKey := func(a, b Coordinate) bool { return a.Key == b.Key }
	return len(a.Point) > 0 && slices.EqualFunc(a.Point, b.Point, sameKey) && (a.Name == b.Name || a.Point.Get("name") != nil)
}
