package results

import (
	"fmt"
	"slices"
	"strings"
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
			if !slices.Contains(keys, c.Key) {
				keys = append(keys, c.Key)
			}
		}
	}
	return keys
}
