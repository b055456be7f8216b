package rulecheck

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/tuned"
	"github.com/collsim/collsim/algorithms/tuned/rules"
	"github.com/collsim/collsim/sim"
)

// fewestRanks is the smallest communicator that tuned serves.
const fewestRanks = 2

// checkBlocks looks at what well-formed rules would do.
func (r *Report) checkBlocks(blocks []rules.Block, commutative bool) {
	latest := map[coll.Collective]int{}
	for i, block := range blocks {
		latest[block.Collective] = i
	}
	for i, block := range blocks {
		switch k := block.Collective; {
		case r.menu.Algorithms(k) == nil:
			r.add(block.Line, Unused, "tuned has no %v, so its rules never apply", k)
		case latest[k] != i:
			r.add(block.Line, Unused, "the block for %v at line %d replaces this one", k, blocks[latest[k]].Line)
		default:
			r.noteBypass(block)
			r.checkBands(k, block.Bands, commutative)
		}
	}
}

func (r *Report) checkBands(k coll.Collective, bands []rules.Band, commutative bool) {
	first := fewestRanks
	for b, band := range bands {
		switch {
		case b == 0 && band.Ranks > fewestRanks:
			r.add(band.Line, Note, "as the first band of %v, this one for %d ranks also applies to fewer", k, band.Ranks)
		case b > 0 && band.Ranks <= bands[b-1].Ranks:
			r.add(band.Line, Misread, "bands must ascend: from %d ranks on, this one for %d hides the one before it", first, band.Ranks)
		case b > 0:
			first = max(first, band.Ranks)
		}
		last := math.MaxInt32
		if b+1 < len(bands) {
			last = bands[b+1].Ranks - 1
		}
		var reached sim.Bytes
		for i, rule := range band.Rules {
			switch {
			case rule.Size > 0 && tuned.RuleMeasure(k) == tuned.Unsized:
				r.add(rule.Line, Unused, "the size of %v is always 0, so this rule never applies", k)
				continue
			case i > 0 && rule.Size <= reached:
				r.add(rule.Line, Misread, "sizes must ascend: from %d bytes on, this rule for %d hides the one before it", reached, rule.Size)
			case i == 1 && tuned.RuleMeasure(k) == tuned.ElementPerRank:
				r.add(rule.Line, Note, "the size of %v is one element times the ranks, whatever the count", k)
			}
			if reached = max(reached, rule.Size); first <= last && rule.Algorithm != 0 {
				r.checkRule(k, rule, first, last, commutative)
			}
		}
	}
}

func (r *Report) checkRule(k coll.Collective, rule rules.Rule, firstRanks, lastRanks int, commutative bool) {
	a := r.menu.Numbered(k, rule.Algorithm)
	if a == nil {
		r.add(rule.Line, Aborts, "from size %d, %s reads algorithm %d, and %v has 1 to %d: MPI_ERR_ARG",
			rule.Size, r.library.Title, rule.Algorithm, k, len(r.menu.Algorithms(k)))
		return
	}
	if err := tuned.FailsBetween(a, rule.Tuning, firstRanks, lastRanks); err != nil {
		r.add(rule.Line, Aborts, "%v %s: %v", k, a.Name, err)
	}
	if a.Commutative && !commutative {
		r.add(rule.Line, Unsafe, "%v %s gives a wrong result, and no error, for a non-commutative operation", k, a.Name)
	}
	if bug := r.library.BugOf(a); bug != nil {
		r.add(rule.Line, Unsafe, "%v in %s %s", k, r.library.Title, bug.Effect)
	}
	if rule.SegmentSize != 0 && a.Knobs&coll.SegmentSize == 0 {
		r.add(rule.Line, Note, "%v %s has no use for a segment size", k, a.Name)
	}
	if rule.MaxRequests != 0 && (a.Knobs&coll.MaxRequests == 0 || k == coll.Scatter) {
		r.add(rule.Line, Note, "%v %s takes no limit on requests from a rule", k, a.Name)
	}
}

// compareComments finds the bands whose comment names another number of ranks.
func (r *Report) compareComments(file *rules.File, text string) {
	claim := regexp.MustCompile(`(?i)#\s*comm?[ _]?size\W*(\d+)\s*$`)
	lines := strings.Split(text, "\n")
	for _, block := range file.Blocks {
		for _, band := range block.Bands {
			line := lines[band.Line-1]
			lines[band.Line-1] = "" // a file may be one long line
			if found := claim.FindStringSubmatch(line); found != nil && found[1] != strconv.Itoa(band.Ranks) {
				r.add(band.Line, Note, "the comment says %s ranks, but the band is for %d", found[1], band.Ranks)
			}
		}
	}
}
