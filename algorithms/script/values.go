package script

import (
	"errors"
	"fmt"

	"go.starlark.net/starlark"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// opaque is the dull part of a starlark.Value.
type opaque struct{}

func (opaque) Freeze() {}

func (opaque) Truth() starlark.Bool { return true }

func (opaque) Hash() (uint32, error) { return 0, errors.New("this cannot be a key") }

// operation is a script's data.Op.
type operation data.Op

func (o operation) String() string { return data.Op(o).String() }

func (operation) Type() string { return "operation" }

func (operation) Freeze() {}

func (operation) Truth() starlark.Bool { return true }

func (o operation) Hash() (uint32, error) { return uint32(o), nil }

func (operation) AttrNames() []string { return []string{"commutative"} }

func (o operation) Attr(name string) (starlark.Value, error) {
	if name == "commutative" {
		return starlark.Bool(data.Op(o).Commutative()), nil
	}
	return nil, nil
}

// buffer is a script's data.Buffer. It can be measured and sliced as a list
// can, but its values are out of reach: times must not depend on them.
type buffer struct {
	opaque
	data.Buffer
	blocks  coll.Blocks
	parts   int  // the number of blocks
	strided bool // made by a slice with a step, which cannot fail when it is taken
}

func (b *buffer) String() string { return fmt.Sprintf("<buffer of %d %v>", b.Count(), b.Buffer.Type()) }

func (*buffer) Type() string { return "buffer" }

func (b *buffer) Truth() starlark.Bool { return b.Count() > 0 }

func (b *buffer) Len() int { return int(b.Count()) }

func (b *buffer) Index(i int) starlark.Value { return b.Slice(i, i+1, 1) }

func (b *buffer) Slice(start, end, step int) starlark.Value {
	return &buffer{Buffer: b.Buffer.Slice(int64(start), int64(max(end-start, 0))), strided: b.strided || step != 1}
}

// Unpack makes a buffer an argument. None is the empty one.
func (b *buffer) Unpack(v starlark.Value) error {
	given, is := v.(*buffer)
	switch {
	case v == starlark.None:
		return nil
	case !is:
		return fmt.Errorf("got %s, want buffer", v.Type())
	case given.strided:
		return errors.New("a slice of a buffer cannot have a step")
	}
	*b = *given
	return nil
}

func (*buffer) AttrNames() []string {
	return []string{"block", "blocks", "bytes", "divide", "segments"}
}

func (b *buffer) Attr(name string) (starlark.Value, error) {
	switch {
	case b.strided:
		return nil, new(buffer).Unpack(b)
	case name == "bytes":
		return starlark.MakeInt64(int64(b.Bytes())), nil
	case name == "block", name == "blocks":
		return starlark.NewBuiltin(name, b.block), nil
	case name == "divide":
		return starlark.NewBuiltin(name, b.divide), nil
	case name == "segments":
		return starlark.NewBuiltin(name, b.segments), nil
	}
	return nil, nil
}

// block is both block(i) and blocks(first, end).
func (b *buffer) block(_ *starlark.Thread, f *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var first, end int
	var err error
	if f.Name() == "block" {
		err = starlark.UnpackArgs(f.Name(), args, kwargs, "i", &first)
		end = first + 1
	} else {
		err = starlark.UnpackArgs(f.Name(), args, kwargs, "first", &first, "end", &end)
	}
	switch {
	case err != nil:
		return nil, err
	case b.parts == 0:
		return nil, mistakef("asks for a block of a buffer that has none; buf.divide(n) makes some")
	case first < 0 || end < first || end > b.parts:
		return nil, mistakef("asks for %s%v, but the blocks are 0 to %d", f.Name(), args, b.parts-1)
	}
	return &buffer{Buffer: b.blocks.Range(b.Buffer, first, end)}, nil
}

func (b *buffer) divide(thread *starlark.Thread, f *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var into starlark.Value
	if err := starlark.UnpackArgs(f.Name(), args, kwargs, "into", &into); err != nil {
		return nil, err
	}
	list, listed := into.(starlark.Indexable)
	parts, err := starlark.AsInt32(into)
	if listed {
		parts, err = list.Len(), nil
	}
	if err != nil || parts < 1 {
		return nil, mistakef("divides a buffer into %v, which is neither a number of blocks nor a list of their lengths", into)
	}
	if !listed && b.Count()%int64(parts) == 0 {
		return &buffer{Buffer: b.Buffer, blocks: coll.EqualBlocks(b.Count() / int64(parts)), parts: parts}, nil
	}
	if err := pay(thread, float64(parts)); err != nil {
		return nil, err
	}

	counts, left := make([]int64, parts), b.Count()
	for i := range counts {
		if !listed {
			counts[i] = (b.Count() + int64(parts-1-i)) / int64(parts)
		} else if err := starlark.AsInt(list.Index(i), &counts[i]); err != nil || counts[i] < 0 || counts[i] > left {
			return nil, mistakef("makes a block of %v, where %d elements are left", list.Index(i), left)
		}
		left -= counts[i]
	}
	if left > 0 {
		return nil, mistakef("divides a buffer into blocks that leave out %d of its %d elements", left, b.Count())
	}
	return &buffer{Buffer: b.Buffer, blocks: coll.VaryingBlocks(counts), parts: parts}, nil
}

func (b *buffer) segments(thread *starlark.Thread, f *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var size int64
	if err := starlark.UnpackArgs(f.Name(), args, kwargs, "bytes", &size); err != nil {
		return nil, err
	}
	each := max(b.Count(), 1)
	if size > 0 {
		each = max(int64(sim.Bytes(size)/b.Buffer.Type().Size()), 1)
	}
	if err := pay(thread, float64(b.Count()/each)); err != nil {
		return nil, err
	}
	var pieces []starlark.Value
	for rest := b.Buffer; rest.Count() > 0; rest = rest.From(min(each, rest.Count())) {
		pieces = append(pieces, &buffer{Buffer: rest.First(min(each, rest.Count()))})
	}
	return starlark.NewList(pieces), nil
}
