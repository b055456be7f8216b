package script

import (
	"cmp"

	"go.starlark.net/starlark"

	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

func (c *communicator) alloc(a arguments) (starlark.Value, error) {
	var like buffer
	var count starlark.Value
	if err := a.unpack("like", &like, "count?", &count); err != nil {
		return nil, err
	}
	made, elements := like, like.Count()
	if count != nil {
		if err := starlark.AsInt(count, &elements); err != nil || elements < 0 {
			return nil, mistakef("allocates %v elements", count)
		}
		made = buffer{}
	}
	if err := c.spend(float64(elements) * float64(like.Buffer.Type().Size())); err != nil {
		return nil, err
	}
	made.Buffer = c.comm.Alloc(like.Buffer.Type(), elements)
	return &made, nil
}

func (c *communicator) copy(a arguments) (starlark.Value, error) {
	var dst, src buffer
	if err := a.unpack("dst", &dst, "src", &src); err != nil {
		return nil, err
	}
	if dst.StartsWith(src.Buffer) && dst.Region() != 0 { // as in an in-place call
		return starlark.None, nil
	}
	if err := c.mayWork(dst.Buffer, src.Buffer); err != nil {
		return nil, err
	}
	c.comm.Copy(dst.Buffer, src.Buffer)
	return starlark.None, nil
}

func (c *communicator) combine(a arguments) (starlark.Value, error) {
	var op operation
	var src, dst buffer
	if err := a.unpack("op", &op, "src", &src, "dst", &dst); err != nil {
		return nil, err
	}
	if err := c.mayWork(dst.Buffer, src.Buffer); err != nil {
		return nil, err
	}
	c.comm.Combine(data.Op(op), src.Buffer, dst.Buffer)
	return starlark.None, nil
}

func (c *call) mayWork(dst, src data.Buffer) error {
	return cmp.Or(c.read(src), c.write(dst.First(min(dst.Count(), src.Count()))))
}

func (c *communicator) compute(a arguments) (starlark.Value, error) {
	var given starlark.Value
	if err := a.unpack("microseconds", &given); err != nil {
		return nil, err
	}
	microseconds, isNumber := starlark.AsFloat(given)
	if !isNumber || !(microseconds >= 0) {
		return nil, mistakef("computes for %v microseconds", given)
	}
	c.comm.Compute(sim.Microsecond.Scale(microseconds))
	return starlark.None, nil
}
