// Package sweep runs many scenarios: side by side within a memory budget, in
// shards on several machines, and so that finished work survives an interruption.
package sweep

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"sort"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
)

// Points is a list of scenarios that are made on demand, from any goroutine.
type Points interface {
	Len() int
	// Label has the name and the swept values of a point's result.
	Label(i int) (name string, point results.Point)
	Scenario(i int) (*scenarios.Scenario, error)
	// Fingerprint is equal for two lists only if they give the same results.
	Fingerprint() string
}

// Tasks are points that each take many simulations, such as the parts of a tuning search.
type Tasks interface {
	Points
	Effort(i int) run.Effort
	// Do works out a point, and tells progress how many of its Effort's messages are done.
	Do(ctx context.Context, i int, progress func(messages int64)) (results.Run, error)
}

// Files is the points of scenario files, one file after the other.
func Files(list ...*scenarios.File) Points {
	f := files{list: list, starts: make([]int, len(list)+1)}
	for i, file := range list {
		f.starts[i+1] = f.starts[i] + file.Len()
	}
	return f
}

type files struct {
	list   []*scenarios.File
	starts []int
}

func (f files) Len() int { return f.starts[len(f.list)] }

func (f files) locate(i int) (*scenarios.File, int) {
	file := sort.SearchInts(f.starts, i+1) - 1
	return f.list[file], i - f.starts[file]
}

func (f files) Label(i int) (name string, point results.Point) {
	file, i := f.locate(i)
	for _, c := range file.Point(i) {
		point = append(point, results.Coordinate(c))
	}
	return f.nameOf(file), point
}

// nameOf falls back on the path only where there are files to tell apart.
func (f files) nameOf(file *scenarios.File) string {
	if len(f.list) > 1 {
		return cmp.Or(file.Name, file.Path)
	}
	return file.Name
}

func (f files) Scenario(i int) (*scenarios.Scenario, error) {
	file, i := f.locate(i)
	return file.Scenario(i)
}

func (f files) Fingerprint() string {
	var parts []any
	for _, file := range f.list {
		parts = append(parts, f.nameOf(file), file.Fingerprint())
	}
	return Digest(parts...)
}

// Digest makes a fingerprint of values that print the same way each time.
func Digest(parts ...any) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%q", fmt.Sprint(part))
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}
