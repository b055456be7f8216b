package rulecheck

import (
	"slices"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/han"
	"github.com/collsim/collsim/algorithms/han/rules"
	"github.com/collsim/collsim/algorithms/tuned"
	tunedrules "github.com/collsim/collsim/algorithms/tuned/rules"
	"github.com/collsim/collsim/internal/files/input"
)

// hanRuleLine is a size and a component. A rule of tuned has only numbers.
var hanRuleLine = input.Pattern(`(?m)^\s*\d+\s+(self|basic|libnbc|tuned|sm|adapt|han)\s*($|[#@\[])`)

// isForHan tells han's rules from tuned's. Even a faulty file of han's has some line that is a rule.
func isForHan(text string) bool {
	newest := han.OpenMPI50()
	return hanRuleLine().MatchString(text) || hanRows(newest.Dialect().Read(text)) != nil
}

func (r *Report) checkHan(text string) {
	options := han.OptionsOf(r.library)
	file := options.Dialect().Read(text)
	r.Component, r.Format, r.Dropped = han.ComponentName, tunedrules.Classic, file.Dropped != nil
	if file.Crashes {
		r.add(file.Dropped.Line, Aborts, "%s, and Open MPI crashes if a rule names one", file.Dropped.Text)
		return
	}
	if r.Dropped {
		r.add(file.Dropped.Line, Dropped, "%s", file.Dropped.Text)
		return
	}
	r.Rows = append(r.Rows, hanRows(file)...)
	for _, f := range file.Doubts {
		r.add(f.Line, Misread, "%s", f.Text)
	}
	if !r.hanOutbidsTuned() {
		r.add(1, Note, "in %s han serves nothing unless you raise %s above tuned's", r.library.Title, han.Priority)
	}
	for _, block := range file.Blocks {
		for _, section := range block.Levels {
			switch k := block.Collective; {
			case !slices.Contains(options.Collectives(), k):
				r.add(section.Line, Unused, "han has no %v, so its rules never apply", k)
			case section.Level != coll.Unsplit && !options.PicksOnParts:
				r.add(section.Line, Unused, "%s heeds only the rules for level 2, the whole communicator", r.library.Title)
			default:
				r.checkHanSection(k, section, options)
			}
		}
	}
}

func (r *Report) checkHanSection(k coll.Collective, section rules.Section, options *han.Options) {
	for _, band := range section.Bands {
		for _, rule := range band.Rules {
			switch {
			case !r.canServe(rule.Component, k, section.Level):
				r.add(rule.Line, Unused, "%s cannot serve %v at this level, so han takes the component below it", rule.Component, k)
			case k == coll.Allreduce && rule.Component != han.ComponentName && options.Bugs&han.AllreduceCannotBeHandedOver != 0:
				r.add(rule.Line, Aborts, "%s crashes when han gives allreduce to another component", r.library.Title)
			}
		}
	}
}

// canServe reports whether a component has a blocking collective for the communicators of a level.
func (r *Report) canServe(component string, k coll.Collective, level coll.Level) bool {
	switch component {
	case "self", "libnbc":
		return false
	case "adapt":
		return k == coll.Bcast || k == coll.Reduce
	case "sm":
		return level == coll.WithinNode && r.library.Component(component).AlgorithmsOf(k) != nil
	case han.ComponentName:
		return level == coll.Unsplit
	}
	return true
}

func hanRows(file *rules.File) (rows []Row) {
	for _, block := range file.Blocks {
		measure := tuned.RuleMeasure(block.Collective)
		if measure == tuned.AllBlocks || measure == tuned.AllBlocks32 {
			measure = tuned.Block
		}
		for _, section := range block.Levels {
			for b, band := range section.Bands {
				for i, rule := range band.Rules {
					row := Row{
						Line: rule.Line, Collective: block.Collective.String(), Level: rules.LevelName(section.Level), Ranks: band.Ranks,
						Size: rule.Size, SizeMeans: measure.String(), Component: rule.Component, Algorithm: rule.Algorithm,
					}
					if b+1 < len(section.Bands) {
						row.RanksBelow = section.Bands[b+1].Ranks
					}
					if i+1 < len(band.Rules) {
						row.SizeBelow = band.Rules[i+1].Size
					}
					rows = append(rows, row)
				}
			}
		}
	}
	return rows
}

func (r *Report) hanOutbidsTuned() bool {
	return han.OptionsOf(r.library).Priority > tuned.DefaultPriority
}

// noteBypass is for a block of tuned's rules that han takes the calls away from.
func (r *Report) noteBypass(block tunedrules.Block) {
	chooses := slices.ContainsFunc(block.Bands, func(b tunedrules.Band) bool {
		return slices.ContainsFunc(b.Rules, func(rule tunedrules.Rule) bool { return rule.Algorithm != 0 })
	})
	if chooses && r.hanOutbidsTuned() && slices.Contains(han.OptionsOf(r.library).Collectives(), block.Collective) {
		r.add(block.Line, Note, "on several nodes han serves %v, and bypasses these rules unless its own rules hand the call to tuned or %s is 0. "+
			"They still apply on one node, and to han's parts, by the ranks on a node and by the number of nodes", block.Collective, han.Priority)
	}
}
