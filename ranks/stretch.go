package ranks

import (
	"slices"
	"sort"

	"github.com/collsim/collsim/sim"
)

// stretch is the bytes of a buffer from one offset up to another. It is empty unless from < to.
type stretch struct{ from, to sim.Bytes }

func (s stretch) length() sim.Bytes { return max(s.to-s.from, 0) }

func (s stretch) covers(offset, n sim.Bytes) bool { return offset >= s.from && offset+n <= s.to }

// meets reports whether two stretches overlap or lie end to end.
func (s stretch) meets(t stretch) bool { return max(s.from, t.from) <= min(s.to, t.to) }

// join spans both stretches, and any gap between them.
func (s stretch) join(t stretch) stretch { return stretch{min(s.from, t.from), max(s.to, t.to)} }

// stretches is a set of bytes. Its stretches are in order, and no two meet.
type stretches []stretch

// add returns how many of the bytes are new to the set.
func (set *stretches) add(s stretch) sim.Bytes {
	all := *set
	first := sort.Search(len(all), func(i int) bool { return all[i].to >= s.from })
	end, known := first, sim.Bytes(0)
	for ; end < len(all) && all[end].meets(s); end++ {
		known += all[end].length()
		s = s.join(all[end])
	}
	*set = slices.Replace(all, first, end, s)
	return s.length() - known
}
