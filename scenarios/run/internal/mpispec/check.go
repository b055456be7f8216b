package mpispec

import (
	"bytes"
	"slices"

	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
)

// Piece defines a stretch of a result: Count elements, from element At on, are
// the inputs of some ranks, from element From on, combined in rank order.
type Piece struct {
	At, From, Count int64
	Sources
	// Length is that of the sources' whole input if other ranks get parts of it
	// too, which makes it worth keeping, and otherwise 0.
	Length int64
}

// Sources are the ranks of a group from First up to, but without, End.
type Sources struct {
	Group      *ranks.Group
	First, End int
}

// WorldRanks lists the sources in order.
func (s Sources) WorldRanks() []int {
	list := make([]int, s.End-s.First)
	for i := range list {
		list[i] = s.Group.WorldRank(s.First + i)
	}
	return list
}

// Mismatch is the first wrong element of a result.
type Mismatch struct {
	Piece
	Element   int64
	Got, Want []byte // nil without real data
}

// Checker judges the results of one step.
type Checker struct {
	input   Input
	op      data.Op
	known   map[Sources]*answer
	scratch []byte
}

type answer struct {
	elements []byte
	rounding *rounding // nil where the result is exact
}

// NewChecker makes a checker for a step with this input and operation.
func NewChecker(input Input, op data.Op) *Checker {
	return &Checker{input: input, op: op, known: map[Sources]*answer{}}
}

// Check compares one piece of a result with the reference, and returns nil if it is right.
func (c *Checker) Check(result []byte, p Piece) *Mismatch {
	size := int64(c.input.Type.Size())
	got := result[p.At*size : (p.At+p.Count)*size]
	var want []byte
	var allowance *rounding
	if p.Length == 0 {
		want = c.read(p.Group.WorldRank(p.First), p.From, p.Count)
	} else {
		a := c.answer(p.Sources, p.Length)
		want, allowance = a.elements[p.From*size:(p.From+p.Count)*size], a.rounding
	}
	if bytes.Equal(got, want) {
		return nil
	}

	var wrong int64
	if allowance != nil {
		wrong = allowance.firstBeyond(got, want, p.From)
	} else {
		for got[wrong] == want[wrong] {
			wrong++
		}
		wrong /= size
	}
	if wrong == p.Count {
		return nil
	}
	element := func(memory []byte) []byte { return bytes.Clone(memory[wrong*size:][:size]) }
	return &Mismatch{p, p.At + wrong, element(got), element(want)}
}

// read returns input that is valid until the next read.
func (c *Checker) read(rank int, first, count int64) []byte {
	n := int(count * int64(c.input.Type.Size()))
	c.scratch = slices.Grow(c.scratch[:0], n)[:n]
	c.input.Read(c.scratch, rank, first)
	return c.scratch
}

// answer folds the sources' inputs from left to right. It starts from the
// longest prefix that is known, so that a scan takes linear time.
func (c *Checker) answer(s Sources, length int64) *answer {
	prefix := s
	for prefix.End > prefix.First && c.known[prefix] == nil {
		prefix.End--
	}
	a := c.known[prefix]
	if prefix == s {
		return a
	}
	if a == nil {
		a = &answer{}
	} else {
		a = &answer{bytes.Clone(a.elements), a.rounding.clone()}
	}
	for rank := prefix.End; rank < s.End; rank++ {
		next := c.read(s.Group.WorldRank(rank), 0, length)
		if rank > s.First {
			if a.rounding == nil {
				a.rounding = newRounding(c.op, c.input.Type, a.elements)
			}
			a.rounding.add(next)
			c.op.Apply(c.input.Type, a.elements, next)
		}
		a.elements, c.scratch = next, a.elements
	}
	c.known[s] = a
	return a
}
