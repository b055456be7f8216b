package script

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/internal/suggest"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
)

// parameter is something that a script's function gets by naming it.
type parameter struct {
	name  string
	value func(*call) starlark.Value
	knob  coll.Knobs
	// optional: the function has a default, which stands unless the step sets the knob.
	optional bool
}

// offered lists what a collective's function may ask for, after the communicator.
func offered(k coll.Collective) []parameter {
	var all []parameter
	offer := func(when bool, name string, knob coll.Knobs, value func(*call) starlark.Value) {
		if when {
			all = append(all, parameter{name: name, value: value, knob: knob})
		}
	}
	two := k != coll.Barrier && k != coll.Bcast
	offer(k == coll.Bcast, "buf", 0, func(c *call) starlark.Value { return &buffer{Buffer: c.args.Recv} })
	offer(two, "send", 0, func(c *call) starlark.Value {
		return &buffer{Buffer: c.args.Send, blocks: c.args.SendBlocks, parts: sendParts(k, c.comm)}
	})
	offer(two, "recv", 0, func(c *call) starlark.Value {
		return &buffer{Buffer: c.args.Recv, blocks: c.args.RecvBlocks, parts: recvParts(k, c.comm)}
	})
	offer(k.Reduces(), "op", 0, func(c *call) starlark.Value { return operation(c.args.Op) })
	offer(k.Rooted(), "root", 0, func(c *call) starlark.Value { return rankValue(c.args.Root) })
	offer(two, "in_place", 0, func(c *call) starlark.Value { return starlark.Bool(c.args.InPlace) })
	offer(true, "segment_size", coll.SegmentSize, func(c *call) starlark.Value { return starlark.MakeInt64(int64(c.args.SegmentSize)) })
	offer(true, "fanout", coll.Fanout, func(c *call) starlark.Value { return starlark.MakeInt(int(c.args.Fanout)) })
	offer(true, "radix", coll.Radix, func(c *call) starlark.Value { return starlark.MakeInt(int(c.args.Radix)) })
	offer(true, "max_requests", coll.MaxRequests, func(c *call) starlark.Value { return starlark.MakeInt(int(c.args.MaxRequests)) })
	return all
}

func parametersOf(k coll.Collective, f *starlark.Function) ([]parameter, error) {
	all, names, usual := offered(k), []string{}, []string{"c"}
	for _, p := range all {
		if names = append(names, p.name); p.knob == 0 && p.name != "in_place" {
			usual = append(usual, p.name)
		}
	}
	first := ""
	if f.NumParams() > f.NumKwonlyParams() && !f.HasVarargs() && !f.HasKwargs() {
		first, _ = f.Param(0)
	}
	if first == "" || slices.Contains(names, first) {
		return nil, fmt.Errorf("%v takes the communicator first, and then names what it needs, as in def %[1]v(%s)", k, strings.Join(usual, ", "))
	}

	var wanted []parameter
	for i := 1; i < f.NumParams(); i++ {
		name, _ := f.Param(i)
		optional := f.ParamDefault(i) != nil
		if found := slices.Index(names, name); found >= 0 {
			p := all[found]
			p.optional = optional && p.knob != 0
			wanted = append(wanted, p)
		} else if !optional {
			return nil, suggest.Unknown(fmt.Sprintf("parameter of %v", k), name, names)
		}
	}
	return wanted, nil
}

// sendParts and recvParts are the number of blocks in a collective's buffers,
// and 0 for a buffer that has none.
func sendParts(k coll.Collective, c coll.Comm) int {
	switch flow := k.Flow(); {
	case k.ReducesAndScatters():
		return c.Size()
	case flow == coll.Scattering, flow == coll.Exchanging:
		return peers(k, c)
	}
	return 0
}

func recvParts(k coll.Collective, c coll.Comm) int {
	if flow := k.Flow(); flow == coll.Gathering || flow == coll.Exchanging {
		return peers(k, c)
	}
	return 0
}

func peers(k coll.Collective, c coll.Comm) int {
	if k.Neighbourly() {
		return len(c.Group().Topology().Neighbours(c.Rank()))
	}
	return c.RemoteSize()
}

// mpiRoot is ROOT, which the root of an intercommunicator gets as its root.
const mpiRoot = starlark.String("MPI_ROOT")

// rankValue keeps MPI's negative codes out of scripts, where rank - 1 would hit on them by accident.
func rankValue(rank int) starlark.Value {
	switch rank {
	case ranks.NoRank:
		return starlark.None
	case coll.IsRoot:
		return mpiRoot
	}
	return starlark.MakeInt(rank)
}

// peer unpacks a rank, or None for MPI_PROC_NULL.
type peer int

func (p *peer) Unpack(v starlark.Value) error {
	if v == starlark.None {
		*p = ranks.NoRank
		return nil
	}
	rank, err := starlark.AsInt32(v)
	if *p = peer(rank); err == nil && rank < 0 {
		return fmt.Errorf("there is no rank %d; %% c.size goes round the ring", rank)
	}
	return err
}

// reaches is the memory that a message to or from the peer uses.
func (p peer) reaches(buf buffer) data.Buffer {
	if p == ranks.NoRank {
		return data.Buffer{}
	}
	return buf.Buffer
}
