package script

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"go.starlark.net/starlark"

	"github.com/collsim/collsim/algorithms/coll"
)

// communicator is a script's coll.Comm, which scripts call c.
type communicator struct {
	opaque
	*call
	comm  coll.Comm
	bound map[string]starlark.Value // the methods that have been asked for
}

// arguments are those of one method call.
type arguments struct {
	method     string
	positional starlark.Tuple
	named      []starlark.Tuple
}

// unpack takes names and destinations in turn. A name that ends in ? is optional.
func (a arguments) unpack(pairs ...any) error {
	return starlark.UnpackArgs(a.method, a.positional, a.named, pairs...)
}

type method func(*communicator, arguments) (starlark.Value, error)

var methods = sync.OnceValue(func() map[string]method {
	type c = communicator
	all := map[string]method{
		"send": (*c).send, "ssend": (*c).send, "isend": (*c).send, "issend": (*c).send,
		"recv": (*c).recv, "irecv": (*c).recv, "sendrecv": (*c).sendrecv, "wait": (*c).wait, "wait_any": (*c).waitAny,
		"alloc": (*c).alloc, "copy": (*c).copy, "combine": (*c).combine, "compute": (*c).compute,
		"shared": (*c).shared, "set": (*c).set, "add": (*c).set, "spin": (*c).spin,
	}
	for _, k := range coll.Collectives() {
		all[k.String()] = func(c *c, a arguments) (starlark.Value, error) { return starlark.None, c.nested(k, a) }
	}
	return all
})

func (*communicator) String() string { return "<communicator>" }

func (*communicator) Type() string { return "communicator" }

func (*communicator) AttrNames() []string {
	return slices.AppendSeq([]string{"rank", "size", "remote_size", "is_inter", "local", "neighbors"}, maps.Keys(methods()))
}

func (c *communicator) Attr(name string) (starlark.Value, error) {
	group := c.comm.Group()
	switch name {
	case "rank":
		return starlark.MakeInt(c.comm.Rank()), nil
	case "size":
		return starlark.MakeInt(c.comm.Size()), nil
	case "remote_size":
		return starlark.MakeInt(c.comm.RemoteSize()), nil
	case "is_inter":
		return starlark.Bool(group.IsInter()), nil
	case "local":
		if !group.IsInter() {
			return c, nil
		}
		return &communicator{call: c.call, comm: c.comm.Local()}, nil
	case "neighbors":
		if group.Topology() == nil {
			return nil, errors.New("only a cart or a graph has neighbors")
		}
		var neighbours starlark.Tuple
		for _, rank := range group.Topology().Neighbours(c.comm.Rank()) {
			neighbours = append(neighbours, rankValue(rank))
		}
		return neighbours, nil
	}
	if bound := c.bound[name]; bound != nil {
		return bound, nil
	}
	return c.bind(name), nil
}

func (c *communicator) bind(name string) starlark.Value {
	run := methods()[name]
	if run == nil {
		return nil
	}
	if c.bound == nil {
		c.bound = map[string]starlark.Value{}
	}
	c.bound[name] = starlark.NewBuiltin(name, func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		if err := c.enter(); err != nil {
			return nil, err
		}
		return run(c, arguments{name, args, kwargs})
	})
	return c.bound[name]
}
