package script

import (
	"fmt"

	"go.starlark.net/starlark"

	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/shmmodel"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

// segment is what c.shared returns: flags, then slots, each on cache lines of its own.
type segment struct {
	opaque
	slots, flags row
}

func (*segment) String() string { return "<shared segment>" }

func (*segment) Type() string { return "segment" }

func (*segment) AttrNames() []string { return []string{"flags", "slots"} }

func (s *segment) Attr(name string) (starlark.Value, error) {
	switch name {
	case "slots":
		return &s.slots, nil
	case "flags":
		return &s.flags, nil
	}
	return nil, nil
}

// row is a read-only list whose items are made when they are asked for.
type row struct {
	opaque
	name   string
	length int
	item   func(i int) starlark.Value
}

func (r *row) String() string { return fmt.Sprintf("<%d %s>", r.length, r.name) }

func (r *row) Type() string { return r.name }

func (r *row) Len() int { return r.length }

func (r *row) Index(i int) starlark.Value { return r.item(i) }

func (r *row) Iterate() starlark.Iterator { return &rowIterator{row: r} }

type rowIterator struct {
	*row
	next int
}

func (it *rowIterator) Next(item *starlark.Value) bool {
	if it.next == it.length {
		return false
	}
	*item = it.item(it.next)
	it.next++
	return true
}

func (*rowIterator) Done() {}

// flag is a script's ranks.Word.
type flag struct {
	opaque
	ranks.Word
}

func (*flag) String() string { return "<flag>" }

func (*flag) Type() string { return "flag" }

func (c *communicator) shared(a arguments) (starlark.Value, error) {
	var like buffer
	var slots, flags int32 = 1, 1
	if err := a.unpack("like?", &like, "slots?", &slots, "flags?", &flags); err != nil {
		return nil, err
	}
	const line = shmmodel.LineBytes
	stride, firstSlot := (like.Bytes()+line-1)/line*line, sim.Bytes(flags)*line
	size := float64(firstSlot) + float64(slots)*float64(stride)
	if slots < 0 || flags < 0 || size > float64(shmmodel.MaxBytes) {
		return nil, mistakef("asks for %d slots of %v and %d flags, but a segment has from 0 bytes to %v", slots, like.Bytes(), flags, shmmodel.MaxBytes)
	}
	// Each segment also takes a little of every rank's memory.
	if err := c.spend(size + float64(c.comm.Size())*float64(line)); err != nil {
		return nil, err
	}

	memory := c.comm.MapNew(shmmodel.Layout{Name: "script", Bytes: sim.Bytes(size), Areas: func() (areas []shmmodel.Area) {
		for i := range int(flags) {
			areas = append(areas, shmmodel.Area{Name: "flag", Index: i, Owner: trace.None, Words: true, Offset: sim.Bytes(i) * line, Bytes: line})
		}
		for i := 0; i < int(slots) && stride > 0; i++ {
			areas = append(areas, shmmodel.Area{Name: "slot", Index: i, Owner: trace.None, Offset: firstSlot + sim.Bytes(i)*stride, Bytes: like.Bytes()})
		}
		return areas
	}})
	return &segment{
		flags: row{name: "flags", length: int(flags), item: func(i int) starlark.Value {
			return &flag{Word: memory.Word(sim.Bytes(i) * line)}
		}},
		slots: row{name: "slots", length: int(slots), item: func(i int) starlark.Value {
			slot := like
			slot.Buffer = memory.Buffer(firstSlot+sim.Bytes(i)*stride, like.Buffer.Type(), like.Count())
			return &slot
		}},
	}, nil
}

// set is set and add.
func (c *communicator) set(a arguments) (starlark.Value, error) {
	var f *flag
	var value int32 = 1
	if err := a.unpack("flag", &f, "value?", &value); err != nil {
		return nil, err
	}
	if a.method == "add" {
		c.comm.Add(f.Word, value)
	} else {
		c.comm.Set(f.Word, value)
	}
	return starlark.None, nil
}

func (c *communicator) spin(a arguments) (starlark.Value, error) {
	var f *flag
	var value int32 = 1
	var exactly bool
	if err := a.unpack("flag", &f, "value?", &value, "exactly?", &exactly); err != nil {
		return nil, err
	}
	if err := repeat(c.call, f.Word); err != nil {
		return nil, err
	}
	if exactly {
		c.comm.Await(f.Word, value)
	} else {
		c.comm.AwaitAtLeast(f.Word, value)
	}
	return starlark.None, nil
}
