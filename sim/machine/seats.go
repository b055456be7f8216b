package machine

import "fmt"

// Seat is where in its node a rank sits. Each number counts within the node.
type Seat struct {
	Socket, Numa, L3 int32
}

// seats places the ranks of one node in the two steps of Open MPI 4's mpirun. It maps each rank to
// a resource. Then it binds the rank: to its PE cores, or else to a resource
// of the kind bindTo, which may be smaller or larger than the first.
func (n Node) seats(ranks int, p Policy, bindTo Mapping) ([]Seat, error) {
	if p.CoresPerRank > 0 && p.Resource != ByCore {
		return n.seatsOnCores(ranks, p)
	} else if p.CoresPerRank > 0 {
		p, bindTo = Policy{Resource: ByCore}, ByCore
	}
	mapped, bindable, system := n.domains(p.Resource), newOccupancy(n.domains(bindTo)), newScheduler(n)
	seats, bound := make([]Seat, ranks), 0
	for position := range seats {
		resource, turn := mapRank(position, p, mapped)
		switch first, last := bindable.within(mapped, resource); {
		case p.Resource != bindTo:
			bound = first + turn%(last-first+1)
		case p.PerResource > 0: // those up to the last one that was used are full
			bound = bindable.nearestWithRoom(max(resource, bound))
		default:
			bound = bindable.nearestWithRoom(resource)
		}
		if bindable.isFull(bound) {
			// Rather than overload a resource, mpirun binds no rank at all.
			return n.seats(ranks, Policy{Resource: BySlot}, ByNode)
		}
		bindable.ranks[bound]++
		seats[position] = system.seatIn(bindable.domains, bound)
	}
	return seats, nil
}

// mapRank is the resource of the rank at a position, and how many ranks came to it before.
func mapRank(position int, p Policy, resources domains) (resource, turn int) {
	if p.PerResource > 0 {
		return position / p.PerResource, position % p.PerResource
	}
	return position % resources.count(), position / resources.count()
}

// seatsOnCores gives each rank a run of cores that starts at the first free core
// of its resource, and may reach into the next. The rank sits on the first of them.
func (n Node) seatsOnCores(ranks int, p Policy) ([]Seat, error) {
	resources, system := n.domains(p.Resource), newScheduler(n)
	seats, used := make([]Seat, ranks), make([]int, resources.count()) // a resource's cores are used from its first
	for position := range seats {
		resource, _ := mapRank(position, p, resources)
		if p.PerResource == 0 && p.CoresPerRank > resources.size(resource) {
			return nil, fmt.Errorf("%s gives a rank %d cores, but one %s has only %d; lower PE, or map by a larger resource",
				p.Mapping(), p.CoresPerRank, p.Resource, resources.size(resource))
		}
		first := resources[resource] + used[resource]
		fits := used[resource] < resources.size(resource) && first+p.CoresPerRank <= resources.cores()
		for core := first; fits && core < first+p.CoresPerRank; core++ {
			owner := resources.of(core)
			fits = core == resources[owner]+used[owner]
			used[owner]++
		}
		if !fits {
			return nil, fmt.Errorf("%s runs out of cores: a node of %d cores holds only %d of its %d ranks; lower PE, or put fewer ranks on a node",
				p.Mapping(), n.Cores(), position, ranks)
		}
		seats[position] = system.seatIn(domains{first, first + 1}, 0)
	}
	return seats, nil
}

// occupancy counts the ranks in each domain of one kind.
type occupancy struct {
	domains
	ranks []int
}

func newOccupancy(d domains) occupancy { return occupancy{d, make([]int, d.count())} }

func (o *occupancy) isFull(i int) bool { return o.ranks[i] == o.size(i) }

// nearestWithRoom looks from a domain onwards, and then backwards, as mpirun does. There is always one.
func (o *occupancy) nearestWithRoom(wanted int) int {
	for i := wanted; i < o.count(); i++ {
		if !o.isFull(i) {
			return i
		}
	}
	for o.isFull(wanted) {
		wanted--
	}
	return wanted
}

// scheduler stands for the operating system, which keeps the ranks that share some cores
// apart: the sockets take ranks in turn, within them the NUMA domains, and within those the caches.
type scheduler [3]struct {
	occupancy
	// turns has, at the first of some domains that take ranks in turn, how many turns there have been.
	turns []int
}

func newScheduler(n Node) (s scheduler) {
	for depth, kind := range []Mapping{BySocket, ByNuma, ByL3} {
		s[depth].occupancy = newOccupancy(n.domains(kind))
		s[depth].turns = make([]int, s[depth].count())
	}
	return s
}

// seatIn seats a rank that is bound to one of some domains, which has room for it.
func (s *scheduler) seatIn(bound domains, i int) Seat {
	var chosen [len(s)]int32
	for depth := range s {
		parts := &s[depth]
		part, last := parts.within(bound, i)
		if first := part; last > first {
			for full := true; full; full = parts.isFull(part) {
				part = first + parts.turns[first]%(last-first+1)
				parts.turns[first]++
			}
			bound, i = parts.domains, part
		}
		parts.ranks[part]++
		chosen[depth] = int32(part)
	}
	return Seat{Socket: chosen[0], Numa: chosen[1], L3: chosen[2]}
}
