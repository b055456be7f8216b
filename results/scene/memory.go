package scene

import (
	"maps"
	"slices"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
	"github.com/collsim/collsim/sim/trace/provenance"
)

// Memory is what the ranks' buffers and shared segments hold as time goes by.
type Memory struct {
	// Key says how to read the labels of the Contents.
	Key      string    `json:"key"`
	Reduces  bool      `json:"reduces"`
	Contents []Content `json:"contents"`
	// Colours are by rank, for the contributions to a reduction.
	Colours []string `json:"colours"`
	Columns []Column `json:"columns"`
	// Cells has, for each row, the parts of its buffers from left to right.
	Cells   [][]Cell `json:"cells"`
	Segment *Segment `json:"segment,omitempty"`
}

// maxMemoryRanks is the most ranks whose memory is shown.
const maxMemoryRanks = 256

// write is a move into memory, with what it put there, block by block.
type write struct {
	*trace.Move
	blocks []provenance.Stretch
}

// followMemory returns how many changes to buffers the scene has.
func (s *Scene) followMemory(x *excerpt, maxChanges int) (changes int) {
	if x.Trace.Ranks > maxMemoryRanks {
		s.note("Buffers are shown for up to %d ranks.", maxMemoryRanks)
		return 0
	}
	c := &catalogue{
		call: &x.Calls[x.step], ranks: x.Trace.Ranks, reduces: x.reduces,
		mixtures: map[provenance.Value]mixture{}, indices: map[provenance.Value]int32{}, contents: []Content{},
	}
	writes, fits := x.replay(maxChanges)
	if fits = fits && c.cutIntoBlocks(writes, maxChanges); fits {
		s.Memory = &Memory{Reduces: c.reduces}
		fits = s.Memory.layOutBuffers(x, c, writes, maxChanges)
	}
	if !fits {
		s.Memory = nil
		s.note("The buffers change too often to be shown.")
		return 0
	}
	s.Memory.Segment = s.followSegments(x, c, writes, maxChanges)
	s.Memory.Contents, s.Memory.Key = c.contents, c.key()
	for rank := range c.ranks {
		s.Memory.Colours = append(s.Memory.Colours, byOrigin.at(rank, c.ranks-1).String())
	}
	for _, w := range writes {
		changes += len(w.blocks)
	}
	return changes
}

// replay reports false if the moves write more than so many stretches.
func (x *excerpt) replay(most int) ([]write, bool) {
	var writes []write
	memory := provenance.New(x.Trace)
	for i := range x.Trace.Moves {
		move := &x.Trace.Moves[i]
		if !x.hasMove(move) {
			continue
		}
		if moved := memory.Apply(*move); move.Motion != trace.Packed && move.Motion != trace.Output {
			writes = append(writes, write{move, moved})
			if most -= len(moved); most < 0 {
				return nil, false
			}
		}
	}
	return writes, true
}

// cutIntoBlocks finds the blocks of each input, which are the finest parts that
// the algorithm ever treats apart, and cuts what is written along them. It
// reports false if that makes more than so many pieces.
func (c *catalogue) cutIntoBlocks(writes []write, most int) bool {
	cuts := map[int32]map[sim.Bytes]bool{}
	for _, w := range writes {
		if w.Motion == trace.Input {
			c.sources++
		}
		for _, s := range w.blocks {
			if s.Value.Written() {
				source, offset := c.source(s.Value)
				if cuts[source] == nil {
					cuts[source] = map[sim.Bytes]bool{}
				}
				cuts[source][offset], cuts[source][offset+s.Bytes] = true, true
			}
		}
	}
	c.cuts = map[int32][]sim.Bytes{}
	for source, offsets := range cuts {
		c.cuts[source] = slices.Sorted(maps.Keys(offsets))
	}

	for i, w := range writes {
		var blocks []provenance.Stretch
		for _, s := range w.blocks {
			blocks = c.appendBlocks(blocks, s)
		}
		if writes[i].blocks, most = blocks, most-len(blocks); most < 0 {
			return false
		}
	}
	return true
}

func (c *catalogue) appendBlocks(blocks []provenance.Stretch, s provenance.Stretch) []provenance.Stretch {
	if !s.Value.Written() {
		return append(blocks, s)
	}
	source, start := c.source(s.Value)
	cuts := c.cuts[source]
	for i, _ := slices.BinarySearch(cuts, start); cuts[i] < start+s.Bytes; i++ {
		into := cuts[i] - start
		blocks = append(blocks, provenance.Stretch{Offset: s.Offset + into, Bytes: cuts[i+1] - cuts[i], Value: s.Value.After(into)})
	}
	return blocks
}

func (c *catalogue) key() string {
	var blocks int
	for _, cuts := range c.cuts {
		blocks = max(blocks, len(cuts)-1)
	}
	switch {
	case c.reduces:
		return "each block lists the ranks combined in it"
	case blocks <= 1:
		return "each block names its source rank"
	case c.sources == 1:
		return "each block has its number"
	}
	return "each block has its rank and number, as in 2.5"
}
