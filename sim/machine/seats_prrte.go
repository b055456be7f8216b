package machine

import (
	"fmt"
	"slices"
)

// prrteSeats places the ranks of one node as Open MPI 5's mpirun does. Each rank
// takes the first free cores of a resource, and no rank reaches into the next one.
// It is bound to its PE cores, or else to the whole resource.
func (n Node) prrteSeats(ranks int, p Policy, bindTo Mapping) ([]Seat, error) {
	kind, width := p.homeOfRanks(bindTo), max(1, p.CoresPerRank)
	resources := n.domains(kind)
	homes, err := p.prrteHomes(ranks, resources)
	if err != nil {
		return nil, fmt.Errorf("%s %w; lower its numbers, or map by a larger resource", p.Mapping(), err)
	}
	seats, used, system := make([]Seat, ranks), make([]int, resources.count()), newScheduler(n)
	for position, home := range homes {
		if first := resources[home] + used[home]; p.CoresPerRank > 0 {
			seats[position] = system.seatIn(domains{first, first + 1}, 0)
		} else {
			seats[position] = system.seatIn(resources, home)
		}
		used[home] += width
	}
	return seats, nil
}

// homeOfRanks is the kind of resource inside which PRRTE keeps a rank's cores.
func (p Policy) homeOfRanks(bindTo Mapping) Mapping {
	switch {
	case p.namesPart():
		return p.Resource
	case p.CoresPerRank > 0:
		return BySocket
	}
	return bindTo
}

// prrteHomes has the resource of each rank of a node, in rank order.
func (p Policy) prrteHomes(ranks int, resources domains) (homes []int, _ error) {
	room := make([]int, resources.count()) // in ranks
	for i := range room {
		room[i] = resources.size(i) / max(1, p.CoresPerRank)
	}
	next := 0
	for position := range ranks {
		switch {
		case p.namesPart() && p.PerResource > 0:
			if next = position / p.PerResource; position%p.PerResource == 0 && room[next] < p.PerResource {
				return nil, fmt.Errorf("needs more than the %d cores of one %s", resources.size(next), p.Resource)
			}
		case p.spans():
			next = position % len(room)
		default: // a full resource is passed over
			for tries := 0; room[next] == 0 && tries < len(room); tries++ {
				next = (next + 1) % len(room)
			}
		}
		if room[next] == 0 {
			return nil, fmt.Errorf("runs out of cores after %d of a node's %d ranks, as a rank's cores must lie in one %s", position, ranks, p.homeOfRanks(ByNuma))
		}
		homes = append(homes, next)
		if room[next]--; p.cycles() {
			next = (next + 1) % len(room)
		}
	}
	if !p.spans() { // it numbers the ranks of one resource before those of the next
		slices.Sort(homes)
	}
	return homes, nil
}
