package scene

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/table"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
	"github.com/collsim/collsim/sim/trace/provenance"
)

// Content is what a block of memory holds.
type Content struct {
	// Ranks are those whose input is in it, as ranges with both ends included.
	Ranks [][2]int32 `json:"ranks"`
	// Block says which part of their input, counting from 0.
	Block int    `json:"block"`
	Label string `json:"label"`
	// Order is how a few contributions were combined, such as "(0+1)+(2+3)".
	Order  string `json:"order,omitempty"`
	Values string `json:"values,omitempty"`
	// Flaw says why no right result can hold it.
	Flaw string `json:"flaw,omitempty"`
	Fill string `json:"fill"`
	Ink  string `json:"ink"`
}

// maxOrdered is the most contributions whose order is spelt out.
const maxOrdered = 16

// mixture is what went into a value.
type mixture struct {
	ranks     [][2]int32
	count     int // with repeats, up to a limit
	order     string
	first     provenance.Contribution
	unwritten bool // some of it was never written
}

// catalogue numbers the contents of a step.
type catalogue struct {
	call     *results.RecordedCall
	ranks    int
	reduces  bool
	mixtures map[provenance.Value]mixture
	// cuts has the offsets, in order, at which the algorithm divides each rank's
	// input. In a reduction, all ranks share those of trace.None.
	cuts     map[int32][]sim.Bytes
	sources  int // the ranks that have input
	indices  map[provenance.Value]int32
	contents []Content
}

func (c *catalogue) mixture(v provenance.Value) mixture {
	left, right, combined := v.Operands()
	if !combined {
		m := mixture{count: 1, order: "?", unwritten: true}
		for m.first = range v.Contributions() {
			if rank := m.first.Rank; rank != trace.None {
				m.ranks, m.order, m.unwritten = [][2]int32{{rank, rank}}, strconv.Itoa(int(rank)), false
			}
		}
		return m
	}
	m, known := c.mixtures[v]
	if known {
		return m
	}
	a, b := c.mixture(left), c.mixture(right)
	m = mixture{ranks: union(a.ranks, b.ranks), count: min(a.count+b.count, 1<<30), first: a.first, unwritten: a.unwritten || b.unwritten}
	if m.count <= maxOrdered {
		m.order = a.operand() + "+" + b.operand()
	}
	c.mixtures[v] = m
	return m
}

func (m mixture) operand() string {
	if m.count == 1 {
		return m.order
	}
	return "(" + m.order + ")"
}

func union(a, b [][2]int32) [][2]int32 {
	all := slices.Concat(a, b)
	slices.SortFunc(all, func(a, b [2]int32) int { return cmp.Compare(a[0], b[0]) })
	joined := all[:0]
	for _, r := range all {
		if last := len(joined) - 1; last >= 0 && r[0] <= joined[last][1]+1 {
			joined[last][1] = max(joined[last][1], r[1])
		} else {
			joined = append(joined, r)
		}
	}
	return joined
}

// source is whose cuts apply to a value, and where in that input it starts.
func (c *catalogue) source(v provenance.Value) (rank int32, offset sim.Bytes) {
	first := c.mixture(v).first
	if c.reduces {
		return trace.None, first.Offset
	}
	return first.Rank, first.Offset
}

// index numbers the content of a stretch that lies within one block.
func (c *catalogue) index(s provenance.Stretch) int32 {
	if !s.Value.Written() {
		return trace.None
	}
	i, known := c.indices[s.Value]
	if !known {
		i = int32(len(c.contents))
		c.indices[s.Value], c.contents = i, append(c.contents, c.describe(s.Value))
	}
	return i
}

func (c *catalogue) describe(v provenance.Value) Content {
	m := c.mixture(v)
	source, offset := c.source(v)
	cuts := c.cuts[source]
	next, _ := slices.BinarySearch(cuts, offset+1)
	content := Content{Ranks: append([][2]int32{}, m.ranks...), Block: next - 1}
	if next < len(cuts) {
		content.Values = c.formatValues(v, cuts[next]-offset)
	}
	var distinct int
	for _, r := range m.ranks {
		distinct += int(r[1]-r[0]) + 1
	}
	if m.unwritten {
		content.Flaw = "it was combined with memory that was never written"
	} else if m.count > distinct {
		content.Flaw = "a contribution is in it more than once"
	}

	fill, blocks := byOrigin.at(int(m.first.Rank), c.ranks-1), len(cuts)-1
	switch content.Label = listRanks(m.ranks, distinct); {
	case c.reduces:
		fill, content.Order = byCompleteness.at(distinct-1, c.sources-1), m.order
	case blocks > 1 && c.sources == 1:
		fill, content.Label = byOrigin.at(content.Block, blocks-1), strconv.Itoa(content.Block)
	case blocks > 1:
		content.Label += "." + strconv.Itoa(content.Block)
	}
	content.Fill, content.Ink = fill.String(), fill.ink()
	return content
}

func listRanks(ranks [][2]int32, distinct int) string {
	if len(ranks) > 4 {
		return table.Plural(distinct, "rank")
	}
	var parts []string
	for _, r := range ranks {
		switch r[1] - r[0] {
		case 0:
			parts = append(parts, fmt.Sprint(r[0]))
		case 1:
			parts = append(parts, fmt.Sprintf("%d,%d", r[0], r[1]))
		default:
			parts = append(parts, fmt.Sprintf("%d–%d", r[0], r[1]))
		}
	}
	return strings.Join(parts, ",")
}

// maxValued is the most ranks for which values are worked out.
const maxValued = 64

func (c *catalogue) formatValues(v provenance.Value, n sim.Bytes) string {
	size := c.call.Type.Size()
	if c.ranks > maxValued || c.mixture(v).count > 4*maxValued || n%size != 0 {
		return ""
	}
	var elements []string
	for element := range slices.Chunk(c.evaluate(v, n), int(size)) {
		elements = append(elements, c.call.Type.Format(element))
	}
	return strings.Join(elements, " ")
}

// evaluate repeats the run's arithmetic in its order, so rounding comes out the
// same. It returns nil if an input is not known.
func (c *catalogue) evaluate(v provenance.Value, n sim.Bytes) []byte {
	if left, right, combined := v.Operands(); combined {
		in, inout := c.evaluate(left, n), c.evaluate(right, n)
		if in == nil || inout == nil {
			return nil
		}
		c.call.Op.Apply(c.call.Type, in, inout)
		return inout
	}
	first := c.mixture(v).first
	input := c.call.Inputs[first.Rank]
	if first.Offset+n > sim.Bytes(len(input)) || first.Offset%c.call.Type.Size() != 0 {
		return nil
	}
	return slices.Clone(input[first.Offset:][:n])
}
