package scenarios

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

func inputKey() document.Key[stepDraft] {
	return document.Key[stepDraft]{
		Name: "input", Doc: "Each world rank's values, in place of the default data; it also gives the length",
		Schema: document.Schema{"type": "array", "items": document.Schema{"type": []string{"array", "number"}}},
		Read: func(s *stepDraft, n *document.Node) error {
			if err := n.Expect(document.List); err != nil {
				return err
			}
			s.Input = make([][]byte, len(n.Items))
			for rank, values := range n.Items {
				items := values.Items
				if values.Kind == document.Scalar || values.Kind == document.Mapping {
					items = []*document.Node{values}
				}
				for _, item := range items {
					var err error
					if s.Input[rank], err = appendElement(s.Input[rank], s.Type, item, rank); err != nil {
						return err
					}
					if s.comparesNaN(item) {
						s.scenario.failPoint(item.Errorf("NaN has no order, so MPI defines no result for %s", s.Op))
					}
				}
			}
			if !s.has("size") && !s.has("count") && !s.has("counts") && s.scenario.fault == nil && len(s.Input) == s.scenario.Ranks {
				s.lengthFromInput()
			}
			return nil
		},
	}
}

// comparesNaN takes a value that has been read without error.
func (s *stepDraft) comparesNaN(value *document.Node) bool {
	return slices.Contains([]data.Op{data.Min, data.Max, data.Minloc, data.Maxloc}, s.Op) && strings.Contains(strings.ToLower(value.String()), "nan")
}

// lengthFromInput makes the count that the first sender's input implies.
func (s *stepDraft) lengthFromInput() {
	k, elements := s.Collective, func(rank int) int64 { return int64(len(s.Input[rank])) / int64(s.Type.Size()) }
	if k.Varies() && k.Flow() == coll.Gathering {
		for rank := range s.Input {
			s.Counts = append(s.Counts, elements(rank))
		}
		s.Count = 0
		return
	}
	groups := s.scenario.Communicators[s.Comm].Groups(new(ranks.Contexts), s.scenario.Ranks)
	if !k.AppliesTo(groups[0]) {
		return
	}
	s.Shared = k.ReducesAndScatters()
	for rank, unit := range s.inputLengths(groups) { // for a count of 1
		if unit > 0 {
			s.Count = (elements(rank) + unit - 1) / unit
			return
		}
	}
}

// appendElement adds a value to memory. A double_int is [value, index], or a value whose index is its rank.
func appendElement(memory []byte, t data.Type, n *document.Node, rank int) ([]byte, error) {
	if t == data.DoubleInt {
		index := document.NewScalar(n.Position, strconv.Itoa(rank))
		if len(n.Items) == 2 {
			n, index = n.Items[0], n.Items[1]
		}
		memory, err := appendElement(memory, data.Float64, n, rank)
		if err != nil {
			return nil, err
		}
		return appendElement(memory, data.Int32, index, rank)
	}
	if err := n.Expect(document.Scalar); err != nil {
		return nil, err
	}
	bits, err := parseElement(t, n.Text)
	if err != nil {
		hint := ""
		if !t.IsFloat() && strings.Contains(n.Text, ".") {
			hint = "; for fractions, set datatype: float64"
		} else if t == data.Byte {
			hint = ", which goes from 0 to 255"
		}
		return nil, n.Errorf("%.40q is not a value of the datatype %s%s", n.Text, t, hint)
	}
	switch t.Size() {
	case 1:
		return append(memory, byte(bits)), nil
	case 4:
		return binary.NativeEndian.AppendUint32(memory, uint32(bits)), nil
	}
	return binary.NativeEndian.AppendUint64(memory, bits), nil
}

func parseElement(t data.Type, text string) (bits uint64, err error) {
	width := int(8 * t.Size())
	if t.IsFloat() {
		// YAML writes infinity and NaN with a dot.
		value, err := strconv.ParseFloat(strings.Replace(strings.Replace(strings.ToLower(text), ".inf", "inf", 1), ".nan", "nan", 1), width)
		if t == data.Float32 {
			return uint64(math.Float32bits(float32(value))), err
		}
		return math.Float64bits(value), err
	}
	base := 0
	if !strings.Contains(strings.ToLower(text), "0x") {
		exact, err := sim.ParseNumber(text)
		if err != nil || !exact.IsInt() {
			return 0, errors.Join(err, fmt.Errorf("%s is not whole", text))
		}
		text, base = exact.Num().String(), 10
	}
	if t == data.Byte || t == data.Uint64 {
		return strconv.ParseUint(text, base, width)
	}
	value, err := strconv.ParseInt(text, base, width)
	return uint64(value), err
}
