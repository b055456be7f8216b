package export

import (
	"slices"
	"strings"
	"unicode"

	"github.com/collsim/collsim/results"
)

// findingColumns are those of applications, ratios, cliffs, noise and bottlenecks,
// each only if some run has a value for it.
func findingColumns(runs []results.Run) []column {
	type a = *results.Application
	all := []column{
		ofApplication("iteration_us", func(a a) any { return a.Iteration }),
		ofApplication("compute_us", func(a a) any { return a.Compute }),
		ofApplication("communication_us", func(a a) any { return a.Communication }),
		ofApplication("communication_share", func(a a) any { return a.CommunicationShare }),
		ofApplication("efficiency", func(a a) any { return unlessZero(a.Efficiency) }),
		ofApplication("scaling", func(a a) any { return unlessZero(a.Scaling) }),
	}
	return withValues(runs, append(all, ofStepsAndIterations(findings(runs))...))
}

func ofApplication(name string, value func(*results.Application) any) column {
	return column{name, false, func(r row) any {
		if r.Application == nil {
			return nil
		}
		return value(r.Application)
	}}
}

func ofStepsAndIterations(findings []finding) (all []column) {
	for _, f := range findings {
		all = append(all, column{f.name, true, func(r row) any { return f.value(&r.step.Findings) }})
	}
	for _, f := range findings {
		all = append(all, ofApplication("iteration."+f.name, func(a *results.Application) any { return f.value(&a.Findings) }))
	}
	return all
}

// withValues leaves out the columns that would be empty.
func withValues(runs []results.Run, all []column) []column {
	return slices.DeleteFunc(all, func(c column) bool {
		for i := range runs {
			for s := range runs[i].Steps {
				if c.value(row{Run: &runs[i], step: &runs[i].Steps[s]}) != nil {
					return false
				}
			}
		}
		return true
	})
}

type finding struct {
	name  string
	value func(*results.Findings) any
}

func findings(runs []results.Run) []finding {
	type f = *results.Findings
	ofNoise := func(name string, value func(*results.Spread) any) finding {
		return finding{name, func(f f) any {
			if f.Noise == nil {
				return nil
			}
			return value(f.Noise)
		}}
	}
	type n = *results.Spread
	all := []finding{
		{"ratio", func(f f) any { return unlessNil(f.Ratio) }},
		{"cliff", func(f f) any {
			var texts []string
			for _, cliff := range f.Cliffs {
				texts = append(texts, cliff.Key+": "+strings.Join(cliff.Causes, "; "))
			}
			return unlessZero(strings.Join(texts, ". "))
		}},
		ofNoise("repetitions", func(n n) any { return n.Repetitions }),
		ofNoise("quiet_us", func(n n) any { return n.Quiet }),
	}
	for i, name := range percentiles {
		of := func(n n) results.Percentile { return percentile(n, i) }
		all = append(all,
			ofNoise(name+"_us", func(n n) any { return of(n).Value }),
			ofNoise(name+"_low_us", func(n n) any { return unlessNil(of(n).Low) }),
			ofNoise(name+"_high_us", func(n n) any { return unlessNil(of(n).High) }))
	}
	shares, changes := results.BottleneckNames(runs)
	for _, share := range shares {
		all = append(all, finding{"path." + identifier(share) + "_us", func(f f) any { return unlessNil(f.Bottleneck.Part(share)) }})
	}
	for _, change := range changes {
		all = append(all, finding{"with." + identifier(change) + "_us", func(f f) any { return unlessNil(f.Bottleneck.After(change)) }})
	}
	return all
}

var percentiles = []string{"p50", "p95", "p99"}

func percentile(n *results.Spread, index int) results.Percentile {
	return [...]results.Percentile{n.P50, n.P95, n.P99}[index]
}

func identifier(text string) string {
	words := strings.FieldsFunc(strings.ReplaceAll(strings.ToLower(text), "'", ""), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Join(words, "_")
}

func unlessNil[T any](value *T) any {
	if value == nil {
		return nil
	}
	return *value
}

func unlessZero[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}
