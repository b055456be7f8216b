package tune

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/han"
	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/algorithms/tuned/rules"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/table"
)

// Result is a whole search, by collective and then by ranks.
type Result []*results.Tuning

// Collect takes the series out of a search's document. It is nil for any other document.
func Collect(document results.Document) Result {
	var r Result
	for _, run := range document.Runs {
		if run.Tuning != nil && len(run.Tuning.Points)+len(run.Tuning.Parts) > 0 {
			r = append(r, run.Tuning)
		}
	}
	return r.sorted()
}

func (r Result) sorted() Result {
	slices.SortStableFunc(r, func(a, b *results.Tuning) int {
		return cmp.Or(cmp.Compare(a.Collective, b.Collective), a.Ranks-b.Ranks)
	})
	return r
}

// WriteRules writes tuned's rules file.
func (r Result) WriteRules(w io.Writer) error {
	libraries, err := r.libraries()
	if err == nil {
		err = r.writeHeader(w, tuned.ComponentName, Paths{Tuned: "THIS_FILE", Han: "HAN_FILE"})
	}
	if err != nil {
		return err
	}
	// Every version reads the classic format, and has the same numbers for the algorithms that it has.
	return rules.Write(w, r.blocks(), func(k coll.Collective, number int) string {
		for _, library := range libraries {
			if a := tuned.OptionsOf(library).Menu.Numbered(k, number); a != nil {
				return a.Name
			}
		}
		return "Open MPI's default"
	})
}

func (r Result) writeHeader(w io.Writer, component string, paths Paths) error {
	libraries, err := r.libraries()
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "# Rules for coll/%s of %s, found by collsim tune. Use them with\n", component, strings.Join(lists.Names(libraries), " and "))
	for _, line := range r.mpirunLines(paths, "") {
		fmt.Fprintln(w, "#  ", line)
	}
	for _, line := range r.conditions() {
		fmt.Fprintln(w, "#", table.Plain(line))
	}
	fmt.Fprintln(w)
	return nil
}

// libraries lists those that the search ran on. A search that names none ran on the default.
func (r Result) libraries() (all []*coll.Library, _ error) {
	for _, t := range r {
		for _, name := range t.Libraries {
			library, err := algorithms.Find(name)
			if err != nil {
				return nil, err
			}
			all = lists.AppendNew(all, library)
		}
	}
	if all == nil {
		all = append(all, algorithms.Default())
	}
	return all, nil
}

// Paths name the rules files. Han is "" if there is none for han.
type Paths struct{ Tuned, Han string }

// settings make Open MPI load the files.
func (p Paths) settings() []mca.Setting {
	all := []mca.Setting{ownSetting(tuned.UseDynamicRules, "1"), ownSetting(tuned.RulesFilename, p.Tuned)}
	if p.Han != "" {
		all = append(all, ownSetting(han.UseRules, "1"), ownSetting(han.RulesFilename, p.Han))
	}
	return all
}

func choosesAnything(t *results.Tuning) bool {
	return slices.ContainsFunc(t.Rules, func(rule results.TunedRule) bool { return rule.Number != 0 })
}

// blocks fences each series in with bands that make no choice. Without them Open
// MPI would apply the first band to all fewer ranks, and the last to all more.
func (r Result) blocks() []rules.Block {
	var blocks []rules.Block
	noChoice := func(ranks int) rules.Band { return rules.Band{Ranks: ranks, Rules: []rules.Rule{{}}} }
	for _, k := range tuned.Collectives() {
		bands := []rules.Band{noChoice(2)}
		for _, t := range r {
			if t.Collective != k.String() || !choosesAnything(t) {
				continue
			}
			band := rules.Band{Ranks: t.Ranks}
			for _, rule := range t.Rules {
				tuning := coll.Tuning{Fanout: rule.Fanout, SegmentSize: rule.SegmentSize}
				band.Rules = append(band.Rules, rules.Rule{Size: rule.Size, Algorithm: rule.Number, Tuning: tuning})
			}
			band.Rules = slices.CompactFunc(band.Rules, func(a, b rules.Rule) bool { return a.Algorithm == b.Algorithm && a.Tuning == b.Tuning })
			if last := len(bands) - 1; bands[last].Ranks == t.Ranks {
				bands = bands[:last]
			}
			bands = append(bands, band, noChoice(t.RanksBelow))
		}
		if len(bands) > 1 {
			blocks = append(blocks, rules.Block{Collective: k, Bands: bands})
		}
	}
	return blocks
}

// conditions says what the rules take for granted.
func (r Result) conditions() []string {
	lines := []string{"A rules file is good for one placement, as it sees only ranks and sizes. This one is for"}
	add := func(line string) { lines = lists.AppendNew(lines, line) }
	for _, t := range r {
		for _, placement := range t.Placements {
			add("  " + placement)
		}
	}
	for _, t := range r {
		for _, setting := range t.MCA {
			add("  with " + setting)
		}
	}
	for _, t := range r {
		if t.Commutative {
			add("These rules can give wrong results for a non-commutative operation.")
		}
		if (t.Collective == "gather" || t.Collective == "scatter") && choosesAnything(t) {
			add("For gather and scatter, Open MPI takes the size from the send count and type on every rank, even where MPI ignores them: pass the real ones.")
		}
	}
	return lines
}
