package algorithms_test

import (
	"flag"
	"fmt"
	"iter"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

var update = flag.Bool("update", false, "rewrite docs/algorithms.md from the catalog")

func TestManualListsTheCatalog(t *testing.T) {
	const path = "../docs/algorithms.md"
	want := manual(t)
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(want), 0o644))
	}
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, want, strings.ReplaceAll(string(got), "\r\n", "\n"), "run: go test ./algorithms -run Manual -update")
}

func manual(t *testing.T) string {
	preface, err := os.ReadFile("testdata/preface.md")
	require.NoError(t, err)
	var contents []string
	var sections strings.Builder
	for _, k := range coll.Collectives() {
		contents = append(contents, fmt.Sprintf("[%v](#%[1]v)", k))
		fmt.Fprintf(&sections, "\n## %v\n%s\n### %s\n%s", k, tables(k, false), k.CallName(true), tables(k, true))
	}
	return strings.ReplaceAll(string(preface), "\r\n", "\n") + "\nCollectives: " + strings.Join(contents, ", ") + ".\n" + sections.String()
}

func tables(k coll.Collective, nonblocking bool) string {
	text := table(k, nonblocking, false)
	if between := table(k, nonblocking, true); between != "" {
		text += "\nOn an intercommunicator:\n" + between
	}
	return text
}

func table(k coll.Collective, nonblocking, inter bool) string {
	var rows strings.Builder
	for _, component := range catalog {
		for _, a := range component.Algorithms {
			if a.Collective != k || a.Nonblocking != nonblocking || a.Inter != inter {
				continue
			}
			owner := component.Name
			if i := slices.Index(component.AlgorithmsOf(k), a); component.Menu != nil && a.FitsMenu() {
				owner += fmt.Sprintf(" %d", i+1)
			}
			fmt.Fprintf(&rows, "| %s | `%s` | %s | %s | %s | %s |\n", owner, a.Name, a.Idea, a.Cost.Formula, bound(a.Cost), notes(owner, a))
		}
	}
	if rows.Len() == 0 {
		return ""
	}
	return "\n| Component | Algorithm | Idea | Cost | Bound | Notes |\n|---|---|---|---|---|---|\n" + rows.String()
}

func bound(c coll.Cost) string {
	if c.Time == nil {
		return ""
	}
	if c.Exact == nil {
		return "exact"
	}
	return fmt.Sprintf("×%g", c.Within)
}

func notes(owner string, a *coll.Algorithm) string {
	var all []string
	if strings.HasPrefix(owner, "tuned") && !slices.Contains(algorithms.Default().Component("tuned").Algorithms, a) {
		all = append(all, "From Open MPI 5.0.")
	}
	if a.Knobs != 0 && owner != "sm" { // sm's are MCA parameters
		all = append(all, "Heeds `"+strings.Join(a.Knobs.Keys(), "`, `")+"`.")
	}
	if a.KeepsOrder != nil {
		all = append(all, "Wrong for most roots unless the operation is commutative.")
	} else if a.Commutative {
		all = append(all, "Wrong unless the operation is commutative.")
	}
	if a.Flaw != nil {
		all = append(all, "It "+a.Flaw.Effect+".")
	}
	return strings.Join(append(all, limits(a)...), " ")
}

var numbers = regexp.MustCompile(`\d+`)

// limits has an example of each way in which an algorithm falls back or fails.
func limits(a *coll.Algorithm) []string {
	var examples, kinds []string
	add := func(example string) {
		if kind := numbers.ReplaceAllString(example, ""); !slices.Contains(kinds, kind) {
			examples, kinds = append(examples, example), append(kinds, kind)
		}
	}
	for shape, tuning := range probes(a.Collective) {
		switch choice := coll.Choose(a, shape, tuning, ""); {
		case choice.Fallbacks != nil:
			add(fmt.Sprintf("Becomes `%s`: “%s”.", choice.Fallbacks[0].To.Name, choice.Fallbacks[0].Because))
		case choice.Err != nil:
			add(fmt.Sprintf("Fails: “%v”.", choice.Err))
		}
	}
	return examples
}

func probes(k coll.Collective) iter.Seq2[coll.Shape, coll.Tuning] {
	shapes := []coll.Shape{
		{Ranks: 8, Count: 1024}, {Ranks: 8, Count: 200}, {Ranks: 8, Count: 7}, {Ranks: 8, Count: 1}, {Ranks: 8, Count: 1 << 28},
		{Ranks: 7, Count: 1024}, {Ranks: 8, Count: 1024, Op: data.Affine}, {Ranks: 8, Count: 1024, InPlace: !k.Rooted()},
	}
	return func(yield func(coll.Shape, coll.Tuning) bool) {
		for _, shape := range shapes {
			shape.Type = data.Uint64
			for _, tuning := range []coll.Tuning{{Radix: 4}, {Radix: 4, SegmentSize: sim.KiB}, {Radix: 1}} {
				if !yield(shape, tuning) {
					return
				}
			}
		}
	}
}
