package machine

import "fmt"

// Seat is where in its node a rank sits. Each number counts within the node.
type Seat struct {
	Socket, Numa, L3 int32
}

// seats places the ranks of one node in mpirun's two steps. It maps each rank to
// a resource. Then it binds the rank: to its PE cores, or else to a resource
// of the kind bindTo, which may be smaller or larger than the first.
func (n Node) seats(ranks int, p Policy, bindTo Mapping) ([]Seat, error) {
	if p.CoresPerRank > 0 {
		return n.seatsOnCores(ranks, p)
	}
	mappedCores, boundCores := n.coresOf(p.Resource), n.coresOf(bindTo)
	if p.Resource == bindTo {
		p.PerResource = min(p.PerResource, boundCores) // a full resource passes ranks on to the next
	}
	seats, load := make([]Seat, ranks), make([]int, n.Cores()/boundCores)
	for position := range seats {
		resource, turn := n.mapRank(position, p)
		bound := resource*mappedCores/boundCores + turn%max(1, mappedCores/boundCores)
		if load[bound] == boundCores {
			// Rather than overload a resource, mpirun binds no rank at all.
			return n.seats(ranks, Policy{Resource: BySlot}, ByNode)
		}
		seats[position] = n.seatOfCore(bound*boundCores + n.spread(load[bound], boundCores))
		load[bound]++
	}
	return seats, nil
}

// mapRank is the resource of the rank at a position, and how many ranks came to it before.
func (n Node) mapRank(position int, p Policy) (resource, turn int) {
	if p.PerResource > 0 {
		return position / p.PerResource, position % p.PerResource
	}
	resources := n.Cores() / n.coresOf(p.Resource)
	return position % resources, position / resources
}

// seatsOnCores gives each rank a run of cores that starts at the first free core
// of its resource, and may reach into the next. The rank sits on the first of them.
func (n Node) seatsOnCores(ranks int, p Policy) ([]Seat, error) {
	cores := n.coresOf(p.Resource)
	if p.PerResource == 0 && p.CoresPerRank > cores {
		return nil, fmt.Errorf("%s gives a rank %d cores, but one %s has only %d; lower PE, or map by a larger resource",
			p.Mapping(), p.CoresPerRank, p.Resource, cores)
	}
	if p.Resource == ByCore {
		return n.seats(ranks, Policy{Resource: ByCore}, ByCore)
	}
	seats, used := make([]Seat, ranks), make([]int, n.Cores()/cores) // a resource's cores are used from its first
	for position := range seats {
		resource, _ := n.mapRank(position, p)
		first := resource*cores + used[resource]
		fits := used[resource] < cores && first+p.CoresPerRank <= n.Cores()
		for core := first; fits && core < first+p.CoresPerRank; core++ {
			fits = used[core/cores] == core%cores
			used[core/cores]++
		}
		if !fits {
			return nil, fmt.Errorf("%s runs out of cores: a node of %d cores holds only %d of its %d ranks; lower PE, or put fewer ranks on a node",
				p.Mapping(), n.Cores(), position, ranks)
		}
		seats[position] = n.seatOfCore(first)
	}
	return seats, nil
}

// spread stands for the operating system, which keeps the ranks that share some
// cores apart. It is a core among those for the rank that comes at a turn: the
// sockets take ranks in turn, within them the NUMA domains, and within those the caches.
func (n Node) spread(turn, cores int) (core int) {
	for _, part := range []Mapping{BySocket, ByNuma, ByL3} {
		if size := n.coresOf(part); size < cores {
			parts := cores / size
			core += turn % parts * size
			turn, cores = turn/parts, size
		}
	}
	return core
}

func (n Node) seatOfCore(core int) Seat {
	l3 := core / n.CoresPerL3
	numa := l3 / n.L3PerNuma
	return Seat{Socket: int32(numa / n.NumaPerSocket), Numa: int32(numa), L3: int32(l3)}
}
