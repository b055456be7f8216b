package script

import (
	"errors"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
	"github.com/collsim/collsim/sim"
)

// call is one rank's run through a script. It watches for the mistakes that MPI
// would let pass, and that would corrupt data only now and then.
type call struct {
	comm       coll.Comm
	collective coll.Collective
	args       coll.Args
	*meter

	line       int // of the operation under way
	volumeLeft float64
	pending    map[use][]*request
	started    int           // messages, spins and collectives
	repeats    map[any]int64 // by peer, flag or collective, once baseRepeats have started
}

// use is the allocation that a request reads from, or writes to.
type use struct {
	region  int32
	sending bool
}

func newCall(c coll.Comm, k coll.Collective, a coll.Args) *call {
	size, buffers := max(c.Size(), c.RemoteSize()), a.Send.Bytes()+a.Recv.Bytes()
	m := newMeter(stepLimit(size, buffers), c.CheckMemory)
	m.thread.Print = func(_ *starlark.Thread, text string) { c.Log(fmt.Sprintf("rank %d: %s", c.Rank(), text)) }
	return &call{comm: c, collective: k, args: a, meter: m, volumeLeft: volumeLimit(size, buffers)}
}

func (c *call) run(path string, f *starlark.Function, wanted []parameter) {
	named := make([]starlark.Tuple, 0, len(wanted))
	for _, p := range wanted {
		if value := p.value(c); !p.optional || bool(value.Truth()) {
			named = append(named, starlark.Tuple{starlark.String(p.name), value})
		}
	}
	_, err := starlark.Call(c.thread, f, starlark.Tuple{&communicator{call: c, comm: c.comm}}, named)

	if declined, is := errors.AsType[*Unsupported](err); is {
		c.comm.Fail(&coll.CallError{Collective: c.collective, Component: path, Err: declined})
	}
	if err != nil {
		line, cause := locate(err)
		if c.refusal != nil {
			c.comm.Fail(fmt.Errorf("rank %d (%s) stops: %w", c.comm.Rank(), ranks.Line(path, line), c.refusal))
		}
		c.comm.At(line)
		if own, is := errors.AsType[mistake](err); is {
			c.comm.Failf("%s", own)
		}
		c.comm.Failf("stops: %s", cause)
	}
	if r := c.firstOpen(); r != nil {
		c.comm.At(r.line)
		c.comm.Failf("never waits for this %s", r.kind())
	}
	c.comm.At(0)
}

// mistake is an error whose text continues "rank N …".
type mistake string

func (m mistake) Error() string { return string(m) }

func mistakef(format string, args ...any) error { return mistake(fmt.Sprintf(format, args...)) }

// enter starts an operation.
func (c *call) enter() error {
	c.line = int(c.thread.CallFrame(1).Pos.Line)
	c.comm.At(c.line)
	if c.thread.CallStackDepth() > maxDepth {
		return mistakef("is %d calls deep: is this an endless recursion?", maxDepth)
	}
	return nil
}

// spend counts bytes against the call's volume.
func (c *call) spend(bytes float64) error {
	if c.volumeLeft -= bytes; c.volumeLeft < 0 {
		limit := volumeLimit(max(c.comm.Size(), c.comm.RemoteSize()), c.args.Send.Bytes()+c.args.Recv.Bytes())
		return mistakef("sends, copies and allocates more than %v, the limit for a call of this size: is this an endless loop?",
			sim.Bytes(min(limit, float64(sim.MaxBytes))))
	}
	return nil
}

// repeat counts a message to a peer, a spin on a flag, or a call of a collective.
func repeat[T comparable](c *call, of T) error {
	if c.started++; c.started <= baseRepeats {
		return nil
	}
	if c.repeats == nil {
		c.repeats = map[any]int64{}
	}
	c.repeats[of]++
	limit := repeatsPerUnit * (int64(max(c.comm.Size(), c.comm.RemoteSize())) + int64((c.args.Send.Bytes()+c.args.Recv.Bytes())/bytesPerUnit))
	if c.repeats[of] <= limit {
		return nil
	}
	return mistakef("is still going after %d messages, spins and collectives, too many for a call of this size: is this an endless loop?", c.started)
}

// read checks that the rank may read a buffer now.
func (c *call) read(buf data.Buffer) error {
	if err := c.hasMemory(buf); err != nil {
		return err
	}
	if r := c.overlapping(buf, false); r != nil {
		return mistakef("reads a buffer that the irecv of line %d is still filling; wait for that first", r.line)
	}
	return c.spend(float64(buf.Bytes()))
}

// write checks that the rank may write a buffer now.
func (c *call) write(buf data.Buffer) error {
	if err := c.hasMemory(buf); err != nil {
		return err
	}
	if r := c.overlapping(buf, true); r != nil {
		return mistakef("reuses a buffer while the isend of line %d is pending; wait for that first", r.line)
	}
	if r := c.overlapping(buf, false); r != nil {
		return mistakef("writes to a buffer that the irecv of line %d is still filling; wait for that first", r.line)
	}
	if a := &c.args; a.Send.Region() != a.Recv.Region() && buf.Overlaps(a.Send) {
		return mistakef("writes to send, which belongs to the caller; work in recv, or in a buffer from c.alloc")
	}
	return nil
}

func (c *call) hasMemory(buf data.Buffer) error {
	if buf.Region() == 0 && buf.Count() > 0 {
		return mistakef("uses a buffer that it does not have in this %v: only the root has both send and recv; c.alloc makes one of the same size", c.collective)
	}
	return nil
}

func (c *call) overlapping(buf data.Buffer, sending bool) *request {
	key := use{buf.Region(), sending}
	open := c.pending[key]
	if len(open) == 0 {
		return nil
	}
	open = slices.DeleteFunc(open, func(r *request) bool { return r.done })
	c.pending[key] = open
	for _, r := range open {
		if r.buf.Overlaps(buf) {
			return r
		}
	}
	return nil
}

// request is a script's ranks.Request.
type request struct {
	opaque
	ranks.Request
	buf           data.Buffer
	line          int
	sending, done bool
}

func (c *call) track(started ranks.Request, buf data.Buffer, sending bool) *request {
	r := &request{Request: started, buf: buf, line: c.line, sending: sending, done: started == ranks.Request{}}
	if c.pending == nil {
		c.pending = map[use][]*request{}
	}
	key := use{buf.Region(), sending}
	c.pending[key] = append(c.pending[key], r)
	return r
}

// firstOpen is the request, of those not waited for, that comes first in the script.
func (c *call) firstOpen() (first *request) {
	for _, list := range c.pending {
		for _, r := range list {
			if !r.done && (first == nil || r.line < first.line || r.line == first.line && r.sending) {
				first = r
			}
		}
	}
	return first
}

func (r *request) kind() string {
	if r.sending {
		return "isend"
	}
	return "irecv"
}

func (r *request) String() string { return fmt.Sprintf("<%s of line %d>", r.kind(), r.line) }

func (*request) Type() string { return "request" }
