package tuned

import (
	"fmt"
	"sort"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/sim"
)

// Decisions are the default choices of one version of Open MPI.
type Decisions struct {
	Tables []Table
}

// Table holds the default choices for one collective.
type Table struct {
	Collective coll.Collective
	Ops        Ops
	Size       Measure
	Bands      []Band
}

// Ops says which operations a table is for.
type Ops uint8

// The sets of operations.
const (
	AnyOp Ops = iota
	Commutative
	NonCommutative
)

func (o Ops) String() string { return [...]string{"", "commutative", "non-commutative"}[o] }

// Band holds the choices from a number of ranks up to the next band's.
type Band struct {
	Ranks int
	Picks []Pick
}

// Pick is the algorithm, by number, from a size up to the next pick's.
type Pick struct {
	Size      sim.Bytes
	Algorithm int
}

func (d *Decisions) table(k coll.Collective, commutative bool) *Table {
	for i := range d.Tables {
		if t := &d.Tables[i]; t.Collective == k && (t.Ops == AnyOp || (t.Ops == Commutative) == commutative) {
			return t
		}
	}
	return nil
}

// decide finds the algorithm for a call, and names the thresholds around it.
func (t *Table) decide(s coll.Shape) (algorithm int, where string) {
	b := sort.Search(len(t.Bands), func(i int) bool { return t.Bands[i].Ranks > s.Ranks }) - 1
	picks, size := t.Bands[b].Picks, t.Size.Of(s)
	p := sort.Search(len(picks), func(i int) bool { return picks[i].Size > size }) - 1

	switch where = t.RankRange(b) + " ranks"; {
	case len(picks) == 1:
	case p == 0:
		where += fmt.Sprintf(" and %v below %v", t.Size, picks[1].Size)
	case p == len(picks)-1:
		where += fmt.Sprintf(" and %v of %v or more", t.Size, picks[p].Size)
	default:
		where += fmt.Sprintf(" and %v from %v to below %v", t.Size, picks[p].Size, picks[p+1].Size)
	}
	if t.Ops == NonCommutative {
		where += ", with a non-commutative operation"
	}
	return picks[p].Algorithm, where
}

// RankRange is the rank counts of a band, in words.
func (t *Table) RankRange(band int) string {
	if band == len(t.Bands)-1 {
		return RankRange(t.Bands[band].Ranks, 0)
	}
	return RankRange(t.Bands[band].Ranks, t.Bands[band+1].Ranks)
}

// RankRange puts into words the rank counts from first to below end; an end of 0 is none.
func RankRange(first, end int) string {
	switch end {
	case 0:
		return fmt.Sprintf("%d or more", first)
	case first + 1:
		return fmt.Sprint(first)
	}
	return fmt.Sprintf("%d to %d", first, end-1)
}
