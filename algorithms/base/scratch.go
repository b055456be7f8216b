package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/ranks/data"
)

// copyOf is a scratch buffer that holds what buf holds.
func copyOf(c coll.Comm, buf data.Buffer) data.Buffer {
	scratch := c.AllocLike(buf)
	c.Copy(scratch, buf)
	return scratch
}

// doubleBuffer receives a series of messages from one peer into two scratch
// buffers in turn. The next message can arrive while the rank works on this one.
type doubleBuffer struct {
	buffers  [2]data.Buffer
	peer     int
	messages int           // in the whole series
	received int           // so far
	request  ranks.Request // for the next message
}

func newDoubleBuffer(c coll.Comm, t data.Type, capacity int64) doubleBuffer {
	return doubleBuffer{buffers: [2]data.Buffer{c.Alloc(t, capacity), c.Alloc(t, capacity)}}
}

// expect starts a series, and posts the receive for its first message.
func (d *doubleBuffer) expect(c coll.Comm, messages, peer int) {
	d.peer = peer
	d.messages = messages
	d.received = 0
	d.request = c.Irecv(d.buffers[1], peer)
}

// receive returns the next message, which has count elements. Before it waits,
// it posts the receive for the message after that.
func (d *doubleBuffer) receive(c coll.Comm, count int64) data.Buffer {
	request := d.request
	d.received++
	current := d.received & 1
	other := 1 - current
	if d.received < d.messages {
		d.request = c.Irecv(d.buffers[other], d.peer)
	}
	c.Wait(request)
	return d.buffers[current].First(count)
}
