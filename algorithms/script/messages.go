package script

import (
	"cmp"

	"go.starlark.net/starlark"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
)

// tags is how many a script has. They are the upper half of its collective's,
// apart from those of any collective that it calls.
const tags = coll.TagsPerCall / 2

func (c *communicator) tagged(tag int) (ranks.Comm, error) {
	if tag < 0 || tag >= tags {
		return ranks.Comm{}, mistakef("uses tag %d, but tags run from 0 to %d", tag, tags-1)
	}
	return c.comm.WithTag(int(c.collective)*coll.TagsPerCall + tags + tag), nil
}

// send is send, ssend, isend and issend.
func (c *communicator) send(a arguments) (starlark.Value, error) {
	var buf buffer
	var to peer
	var tag int
	if err := a.unpack("buf", &buf, "to", &to, "tag?", &tag); err != nil {
		return nil, err
	}
	comm, err := c.tagged(tag)
	if err = cmp.Or(err, c.read(to.reaches(buf)), repeat(c.call, to)); err != nil {
		return nil, err
	}
	switch a.method {
	case "isend":
		return c.track(comm.Isend(buf.Buffer, int(to)), buf.Buffer, true), nil
	case "issend":
		return c.track(comm.Issend(buf.Buffer, int(to)), buf.Buffer, true), nil
	case "ssend":
		comm.Ssend(buf.Buffer, int(to))
	default:
		comm.Send(buf.Buffer, int(to))
	}
	return starlark.None, nil
}

// recv is recv, which returns the source, and irecv.
func (c *communicator) recv(a arguments) (starlark.Value, error) {
	var buf buffer
	source, tag := peer(ranks.AnySource), 0
	if err := a.unpack("buf", &buf, "source?", &source, "tag?", &tag); err != nil {
		return nil, err
	}
	comm, err := c.tagged(tag)
	switch err = cmp.Or(err, c.write(source.reaches(buf))); {
	case err != nil:
		return nil, err
	case a.method == "irecv":
		return c.track(comm.Irecv(buf.Buffer, int(source)), buf.Buffer, false), nil
	case source == ranks.AnySource:
		return rankValue(comm.RecvAny(buf.Buffer)), nil
	}
	comm.Recv(buf.Buffer, int(source))
	return rankValue(int(source)), nil
}

func (c *communicator) sendrecv(a arguments) (starlark.Value, error) {
	var out, in buffer
	var to, source peer
	var tag int
	if err := a.unpack("send", &out, "to", &to, "recv", &in, "source", &source, "tag?", &tag); err != nil {
		return nil, err
	}
	comm, err := c.tagged(tag)
	if err = cmp.Or(err, c.read(to.reaches(out)), c.write(source.reaches(in)), repeat(c.call, to)); err != nil {
		return nil, err
	}
	if to.reaches(out).Overlaps(source.reaches(in)) {
		return nil, mistakef("receives into the buffer that it is sending; receive into one from c.alloc")
	}
	comm.Sendrecv(out.Buffer, int(to), in.Buffer, int(source))
	return starlark.None, nil
}

// requests unpacks any number of requests and lists of them. None is a null request.
func (a arguments) requests() ([]*request, error) {
	if a.named != nil {
		return nil, mistakef("gives %s a keyword, but it takes only requests", a.method)
	}
	var all []*request
	for _, argument := range a.positional {
		list, is := argument.(starlark.Indexable)
		if _, isBuffer := argument.(*buffer); !is || isBuffer {
			list = starlark.Tuple{argument}
		}
		for i := range list.Len() {
			r, is := list.Index(i).(*request)
			if list.Index(i) == starlark.None {
				r = &request{done: true}
			} else if !is {
				return nil, mistakef("waits for %v, which is not a request from isend or irecv", list.Index(i))
			}
			all = append(all, r)
		}
	}
	return all, nil
}

func (c *communicator) wait(a arguments) (starlark.Value, error) {
	all, err := a.requests()
	for _, r := range all {
		c.comm.Wait(r.Request)
		r.done = true
	}
	return starlark.None, cmp.Or(err, pay(c.thread, float64(len(all))))
}

func (c *communicator) waitAny(a arguments) (starlark.Value, error) {
	all, err := a.requests()
	if err != nil {
		return nil, err
	}
	handles := make([]ranks.Request, len(all))
	for i, r := range all {
		handles[i] = r.Request
	}
	index := c.comm.WaitAny(handles...)
	if index < 0 {
		return starlark.None, nil
	}
	all[index].done = true
	return starlark.MakeInt(index), nil
}
