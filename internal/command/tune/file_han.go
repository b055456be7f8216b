package tune

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/han"
	"github.com/collsim/collsim/algorithms/han/rules"
	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/sim"
)

// HanPath is where han's rules go, beside tuned's: my.han.rules for my.rules.
func HanPath(path string) string {
	extension := filepath.Ext(path)
	return strings.TrimSuffix(path, extension) + ".han" + extension
}

// HasHanRules reports whether han needs a rules file too.
func (r Result) HasHanRules() bool { return slices.ContainsFunc(r, steersHan) }

func steersHan(t *results.Tuning) bool {
	return slices.ContainsFunc(t.Rules, func(rule results.TunedRule) bool { return rule.Han != "" })
}

// WriteHanRules writes han's rules file, if the result HasHanRules.
func (r Result) WriteHanRules(w io.Writer) error {
	if err := r.writeHeader(w, han.ComponentName, Paths{Tuned: "TUNED_FILE", Han: "THIS_FILE"}); err != nil {
		return err
	}
	return rules.Write(w, r.hanBlocks())
}

// hanBlocks has only rules for whole communicators. As in tuned's file, bands that change nothing fence each series in.
func (r Result) hanBlocks() (blocks []rules.Block) {
	noChange := func(ranks int) rules.Band {
		return rules.Band{Ranks: ranks, Rules: []rules.Rule{{Component: han.ComponentName}}}
	}
	for _, k := range tuned.Collectives() {
		bands := []rules.Band{noChange(1)}
		for _, t := range r {
			if t.Collective != k.String() || !steersHan(t) {
				continue
			}
			if last := len(bands) - 1; bands[last].Ranks == t.Ranks {
				bands = bands[:last]
			}
			bands = append(bands, rules.Band{Ranks: t.Ranks, Rules: hanRules(k, t)}, noChange(t.RanksBelow))
		}
		if len(bands) > 1 {
			blocks = append(blocks, rules.Block{Collective: k, Levels: []rules.Section{{Level: coll.Unsplit, Bands: bands}}})
		}
	}
	return blocks
}

func hanRules(k coll.Collective, t *results.Tuning) (all []rules.Rule) {
	for _, found := range t.Rules {
		rule := rules.Rule{Size: found.Size, Component: han.ComponentName, Algorithm: found.Han}
		if found.Han == tuned.ComponentName {
			rule.Component, rule.Algorithm = tuned.ComponentName, ""
		}
		if measure := tuned.RuleMeasure(k); measure == tuned.AllBlocks || measure == tuned.AllBlocks32 {
			rule.Size /= sim.Bytes(t.Ranks) // han goes by one block
		}
		all = append(all, rule)
	}
	return slices.CompactFunc(all, func(a, b rules.Rule) bool { return a.Component == b.Component && a.Algorithm == b.Algorithm })
}
