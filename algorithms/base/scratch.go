package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
)

// copyOf is a scratch buffer that holds what buf holds.
func copyOf(c coll.Comm, buf data.Buffer) data.Buffer {
	scratch := c.AllocLike(buf)
	c.Copy(scratch, buf)
	return scratch
}

// twoInboxes lets one message arrive while the rank works on another.
func twoInboxes(c coll.Comm, t data.Type, count int64) [2]data.Buffer {
	return [2]data.Buffer{c.Alloc(t, count), c.Alloc(t, count)}
}
