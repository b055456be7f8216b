package cost

import (
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// dragonfly is the links between groups. A group's cables are divided evenly
// among the other groups, so one pair has only a small share of them. What that
// share cannot carry in time makes a detour through a third group.
type dragonfly struct {
	groups    uint32
	pairPace  sim.Pace
	groupPace sim.Pace
	// patience is how long bytes wait for the direct link: as long as a detour would add.
	patience sim.Duration

	direct  map[[2]uint32]sim.Resource
	detours uint32 // so far; the other groups take turns
}

// newDragonfly is nil unless there are groups to detour through.
func newDragonfly(m *machine.Machine, f *machine.Fabric) *dragonfly {
	if m.Network.Topology != machine.Dragonfly || f.Groups() < 3 {
		return nil
	}
	pace := f.Capacity(machine.GroupLink).Pace()
	return &dragonfly{
		groups: uint32(f.Groups()), pairPace: pace * sim.Pace(f.Groups()-1), groupPace: pace,
		patience: m.Network.HopLatency + m.Network.GroupLatency,
		direct:   map[[2]uint32]sim.Resource{},
	}
}

// crossGroups takes n bytes that have left one group on to another.
func (h *hierarchical) crossGroups(way *passage, route *machine.Route, n sim.Bytes) {
	d, name := h.dragonfly, machine.GroupLink.String()
	if route.Folded {
		h.crossFoldedGroups(way, route, n)
		return
	}
	from, to := h.fabric.GroupsOf(route)
	link := d.direct[[2]uint32{from, to}]
	need := d.pairPace.Time(n)
	available := max(way.end+d.patience-max(sim.Time(link), way.start), 0)
	if available > 0 {
		way.waitFor(name, link.Reserve(way.start, min(need, available)))
		d.direct[[2]uint32{from, to}] = link
	}
	if need <= available {
		return
	}
	rest := d.groupPace.Time(n).Scale(1 - float64(available)/float64(need))
	out, in := h.fabric.GroupLinks(d.thirdGroup(from, to))
	way.use(&h.links[in], name, rest)
	way.use(&h.links[out], name, rest)
}

// crossFoldedGroups cannot know how busy a direct link is, so it gives the two extremes. No
// byte waits for that link; or, for the farthest orbit, every byte waits and then makes a detour.
func (h *hierarchical) crossFoldedGroups(way *passage, route *machine.Route, n sim.Bytes) {
	if h.orbit.Farthest {
		name, need := machine.GroupLink.String(), h.dragonfly.groupPace.Time(n).Scale(route.Load[machine.GroupLink])
		way.waitFor(name, way.end+h.dragonfly.patience)
		way.use(&h.links[route.In[machine.GroupLink]], name, need)
		way.use(&h.links[route.Out[machine.GroupLink]], name, need)
	}
}

func (d *dragonfly) thirdGroup(from, to uint32) uint32 {
	for {
		d.detours++
		if group := d.detours % d.groups; group != from && group != to {
			return group
		}
	}
}

func (d *dragonfly) reset() {
	if d != nil {
		clear(d.direct)
		d.detours = 0
	}
}
