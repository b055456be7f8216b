package scene

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

// Segment is the shared memory that a step uses, as a table: a row for each
// owner, and a column for each area that an owner has.
type Segment struct {
	// Columns are in order, with those of one name together.
	Columns []SlotName `json:"columns"`
	Slots   []*Slot    `json:"slots"`
}

// SlotName names an area among those of one owner.
type SlotName struct {
	Name  string `json:"name"`
	Index int    `json:"index"`
	// Words: it holds flag words, not data.
	Words bool `json:"words"`
}

// Slot is one area of a segment.
type Slot struct {
	Column int `json:"column"`
	// Row is the owner's, or trace.None.
	Row int32 `json:"row"`
	// Initial is its words when the scene starts.
	Initial string `json:"initial"`
	// Uses are in order of their end.
	Uses []Use `json:"uses"`

	name  SlotName
	words map[sim.Bytes]int32
}

// Use is a rank reading, writing or spinning on a slot.
type Use struct {
	Row   int32    `json:"row"`
	Kind  Kind     `json:"kind"`
	Start sim.Time `json:"start"`
	End   sim.Time `json:"end"`
	// Writes: after it the slot holds the Words, or the Content with that index.
	Writes  bool   `json:"writes,omitempty"`
	Words   string `json:"words,omitempty"`
	Content int32  `json:"content"`
}

// maxSlotColumns is about as many as can be read across a screen.
const maxSlotColumns = 64

// slotFinder makes the slots of a scene as they are used.
type slotFinder struct {
	*excerpt
	slots map[trace.Place]*Slot
}

func (f *slotFinder) at(place trace.Place, words bool) *Slot {
	area := f.areaAt(place)
	if area != nil {
		place.Offset = area.Offset
	}
	if slot := f.slots[place]; slot != nil {
		return slot
	}
	slot := &Slot{Row: trace.None, Uses: []Use{}, words: map[sim.Bytes]int32{}}
	switch {
	case area != nil:
		if slot.name = (SlotName{area.Name, area.Index, area.Words}); area.Owner != trace.None {
			slot.Row = f.rowOf[area.Owner]
		}
	case words:
		slot.name = SlotName{"word at byte", int(place.Offset), true}
	default:
		slot.name = SlotName{"data at byte", int(place.Offset), false}
	}
	f.slots[place] = slot
	return slot
}

func (s *Scene) followSegments(x *excerpt, c *catalogue, writes []write, most int) *Segment {
	if len(x.Trace.Segments) == 0 {
		return nil
	}
	if len(x.Trace.Writes) > most {
		s.note("The shared segment changes too often to be shown.")
		return nil
	}
	f := slotFinder{excerpt: x, slots: map[trace.Place]*Slot{}}
	f.followWords()
	startOf := x.workStarts()
	for _, w := range writes {
		use := Use{Row: x.rowOf[w.Rank], Kind: Kind(trace.Copy), Start: x.local(startOf(w.Move)), End: x.local(w.At), Content: trace.None}
		if w.Motion == trace.Combined {
			use.Kind = Kind(trace.Reduce)
		}
		if isLocal(w.Move) && x.isShared(w.From) {
			f.at(w.From, false).add(use)
		}
		if x.isShared(w.To) {
			use.Writes, use.Content = true, c.index(w.blocks[0])
			f.at(w.To, false).add(use)
		}
	}
	segment := f.table()
	if len(segment.Columns) == 0 {
		return nil
	}
	if len(segment.Columns) > maxSlotColumns {
		s.note("Of the segment's %d columns, the first %d are shown.", len(segment.Columns), maxSlotColumns)
		segment.Columns = segment.Columns[:maxSlotColumns]
		segment.Slots = slices.DeleteFunc(segment.Slots, func(slot *Slot) bool { return slot.Column >= maxSlotColumns })
	}
	return segment
}

func (slot *Slot) add(use Use) { slot.Uses = append(slot.Uses, use) }

func (f *slotFinder) followWords() {
	for _, w := range f.Trace.Writes {
		if int(w.Step) <= f.step {
			f.at(w.Word, true).words[w.Word.Offset] = 0
		}
	}
	for _, slot := range f.slots {
		slot.Initial = slot.formatWords()
	}
	for _, w := range f.Trace.Writes {
		if int(w.Step) > f.step {
			continue
		}
		slot := f.at(w.Word, true)
		slot.words[w.Word.Offset] = w.Value
		if f.has(w.Step, w.Rank, w.Issued) {
			slot.add(Use{f.rowOf[w.Rank], Kind(trace.Flag), f.local(w.Issued), f.local(w.Visible), true, slot.formatWords(), trace.None})
		} else if len(slot.Uses) == 0 {
			slot.Initial = slot.formatWords()
		}
	}
	for i := range f.Trace.Spans {
		if s := &f.Trace.Spans[i]; s.Activity == trace.Spin && s.Write != trace.None && f.hasSpan(s) {
			use := Use{Row: f.rowOf[s.Rank], Kind: Kind(trace.Spin), Start: f.local(s.Start), End: f.local(s.End), Content: trace.None}
			f.at(f.Trace.Writes[s.Write].Word, true).add(use)
		}
	}
}

// formatWords shows the words that are ever written or, of many, how many are set.
func (slot *Slot) formatWords() string {
	const mostShown = 4
	if len(slot.words) > mostShown {
		var set int
		for _, value := range slot.words {
			if value != 0 {
				set++
			}
		}
		if set == 0 {
			return "0"
		}
		return fmt.Sprintf("%d/%d", set, len(slot.words))
	}
	var values []string
	for _, offset := range slices.Sorted(maps.Keys(slot.words)) {
		values = append(values, strconv.Itoa(int(slot.words[offset])))
	}
	return strings.Join(values, " ")
}

// table has the columns that the step uses, each with all of its areas.
func (f *slotFinder) table() *Segment {
	byPlace := func(a, b trace.Place) int {
		return cmp.Or(cmp.Compare(a.Region, b.Region), cmp.Compare(a.Offset, b.Offset))
	}
	used, regions, order := map[SlotName]bool{}, map[int32]bool{}, map[string]int{}
	for _, place := range slices.SortedFunc(maps.Keys(f.slots), byPlace) {
		if slot := f.slots[place]; len(slot.Uses) > 0 {
			used[slot.name], regions[place.Region] = true, true
			if order[slot.name.Name] == 0 {
				order[slot.name.Name] = len(order) + 1
			}
		}
	}
	for _, segment := range f.Trace.Segments {
		for _, area := range segment.Areas {
			if regions[segment.Region] && used[SlotName{area.Name, area.Index, area.Words}] {
				f.at(trace.Place{Region: segment.Region, Offset: area.Offset}, area.Words)
			}
		}
	}

	segment := &Segment{Columns: slices.SortedFunc(maps.Keys(used), func(a, b SlotName) int {
		return cmp.Or(order[a.Name]-order[b.Name], a.Index-b.Index)
	})}
	columnOf := map[SlotName]int{}
	for i, name := range segment.Columns {
		columnOf[name] = i
	}
	for _, place := range slices.SortedFunc(maps.Keys(f.slots), byPlace) {
		if slot := f.slots[place]; used[slot.name] && regions[place.Region] {
			if slot.Column = columnOf[slot.name]; slot.name.Words && slot.Initial == "" {
				slot.Initial = "0"
			}
			slices.SortStableFunc(slot.Uses, func(a, b Use) int { return cmp.Compare(a.End, b.End) })
			segment.Slots = append(segment.Slots, slot)
		}
	}
	return segment
}
