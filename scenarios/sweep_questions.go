package scenarios

import (
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/internal/suggest"
	"github.com/collsim/collsim/sim"
)

// This file has the keys that ask something of a sweep as a whole.

// Goal is what `collsim plan` looks for.
type Goal struct {
	// Key is the swept key of which the most is wanted, or the least.
	Key   string
	Least bool

	// A point must meet each of these that is not 0.
	Latency    sim.Duration
	Efficiency float64
	// Percentile says which of a noisy run's times must meet them.
	Percentile int
}

func goalKey() document.Key[draft] {
	sought := func(name, doc string) document.Key[Goal] {
		return document.Field(name, doc, document.Text(), func(g *Goal) *string { return &g.Key })
	}
	keys := document.Keys[Goal]{
		sought("most", "The swept key of which to find the largest value that meets the target; by default, ranks, or else nodes"),
		sought("least", "The swept key of which to find the smallest value, such as machine.bandwidth"),
		document.Field("latency", "The target: the most that the steps, or one iteration, may take", document.Duration(), func(g *Goal) *sim.Duration { return &g.Latency }),
		document.Field("efficiency", "The target: the least parallel efficiency, such as 80%", fraction(), func(g *Goal) *float64 { return &g.Efficiency }),
		document.Field("percentile", "With noise, which time must meet the target; by default 50", percentiles(), func(g *Goal) *int { return &g.Percentile }),
	}
	return document.Key[draft]{
		Name: "plan", Doc: "What collsim plan looks for in the sweep", Schema: keys.Schema(),
		Read: func(d *draft, n *document.Node) error {
			d.goal = &Goal{Key: "ranks", Least: n.Get("least") != nil, Percentile: 50}
			if swept := d.file.SweptKeys(); slices.Contains(swept, "nodes") && !slices.Contains(swept, "ranks") {
				d.goal.Key = "nodes"
			}
			if err := keys.Decode(n, d.goal); err != nil {
				return err
			}
			if d.goal.Least && n.Get("most") != nil {
				return n.Errorf("give most or least, not both")
			}
			return nil
		},
	}
}

func percentiles() document.Type[int] {
	index := document.OneOf[int]("percentile", "50", "95", "99", "p50", "p95", "p99")
	return document.Type[int]{Schema: document.Schema{"enum": []any{50, 95, 99, "p50", "p95", "p99"}}, Read: func(n *document.Node) (int, error) {
		i, err := index.Read(n)
		return [...]int{50, 95, 99}[i%3], err
	}}
}

func baselineKey() document.Key[draft] {
	return document.Key[draft]{
		Name: "baseline", Doc: "Swept keys and the values that other points are compared with; a key alone means its first value",
		Schema: document.Schema{"type": []string{"string", "object"}},
		Read: func(d *draft, n *document.Node) error {
			d.baseline = n
			return nil
		},
	}
}

// readQuestions needs the whole sweep, so it comes last.
func (f *File) readQuestions() error {
	var first []value
	for first = range f.grid.probes {
		break
	}
	d, err := f.decode(first)
	if err != nil {
		return err
	}
	if f.Goal = d.goal; f.Goal != nil {
		f.Seek(f.Goal.Key, f.Goal.Least)
	}
	if d.baseline == nil {
		return nil
	}
	if d.baseline.Kind != document.Mapping {
		return f.addBaseline(d.baseline.Position, d.baseline.String(), nil)
	}
	return f.addBaselines("", d.baseline)
}

// Seek sets the key of the file's Goal. The end of a swept key will do, as
// bandwidth does for machine.bandwidth.
func (f *File) Seek(key string, least bool) {
	f.Goal.Key, f.Goal.Least = document.Canonical(key), least
	keys := f.SweptKeys()
	ending := slices.DeleteFunc(slices.Clone(keys), func(swept string) bool { return !strings.HasSuffix(swept, "."+f.Goal.Key) })
	if len(ending) == 1 && !slices.Contains(keys, f.Goal.Key) {
		f.Goal.Key = ending[0]
	}
}

func (f *File) addBaselines(prefix string, n *document.Node) error {
	for _, entry := range n.Entries {
		var err error
		if entry.Value.Kind == document.Mapping {
			err = f.addBaselines(prefix+entry.Key+".", entry.Value)
		} else {
			err = f.addBaseline(entry.Position, prefix+entry.Key, entry.Value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// SweptKeys are the keys of the sweep, in order.
func (f *File) SweptKeys() []string {
	var keys []string
	for _, a := range f.grid.axes {
		keys = append(keys, a.name)
	}
	return keys
}

// addBaseline only warns of a value that is not swept, because --set may have narrowed the sweep.
func (f *File) addBaseline(at document.Position, key string, wanted *document.Node) error {
	i := slices.Index(f.SweptKeys(), document.Canonical(key))
	switch {
	case len(f.grid.axes) == 0:
		return at.Errorf("a baseline is a point of a sweep, but there is no sweep")
	case i < 0:
		return at.Wrap(suggest.Unknown("swept key", key, f.SweptKeys()))
	}
	a := &f.grid.axes[i]
	values := a.values
	if a == f.grid.all {
		values = slices.Concat(f.grid.algorithms...)
	}
	for _, v := range values {
		if wanted == nil || v.label == a.label(wanted) || sameQuantity(v.node.Text, wanted.Text) {
			f.baseline = append(f.baseline, Coordinate{a.name, v.label})
			return nil
		}
	}
	f.baseline = append(f.baseline, Coordinate{a.name, a.label(wanted)})
	f.warn(at, "there are no ratios, because the sweep does not give %s the value %s", a.name, wanted)
	return nil
}

// sameQuantity sees that 100Gb/s is 12.5GB/s.
func sameQuantity(a, b string) bool {
	for _, parse := range []func(string) (float64, error){asFloat(sim.ParseRate), asFloat(sim.ParsePace)} {
		x, xErr := parse(a)
		if y, yErr := parse(b); xErr == nil && yErr == nil {
			return x == y
		}
	}
	return a != "" && strings.EqualFold(a, b)
}
