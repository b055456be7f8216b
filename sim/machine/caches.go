package machine

import "github.com/collsim/collsim/sim"

// Caches is what it costs the cores of a node to share memory. `collsim probe`
// measures it.
type Caches struct {
	// Between is by the level that two cores share.
	Between [Network]CacheLink
	// Atomic is the time of an atomic addition on a line that the core holds.
	Atomic sim.Duration
	// Overlap is how many loads in a row a core can have on their way at once, if
	// no more than RunAhead of work lies between them.
	Overlap  int
	RunAhead sim.Duration
	// CopyStart is the time of a copy or reduction of no length.
	CopyStart sim.Duration
}

// CacheLink is the way from one core's cache to another's.
type CacheLink struct {
	// Latency is the time to get one cache line that the other core holds.
	Latency sim.Duration
	// ReadRate is of a copy from lines that the other core has written, and
	// WriteRate of a copy into lines that it has read.
	ReadRate, WriteRate sim.Rate
}

// defaultCaches are estimates for a server of two sockets.
func defaultCaches() Caches {
	link := func(latency sim.Duration, rate sim.Rate) CacheLink {
		return CacheLink{latency * ns, rate * sim.GBps, rate * sim.GBps}
	}
	return Caches{
		Between: [Network]CacheLink{SameL3: link(45, 12), SameNuma: link(80, 8), SameSocket: link(100, 7), SameNode: link(140, 5)},
		Atomic:  5 * ns, Overlap: 3, RunAhead: 30 * ns, CopyStart: 15 * ns,
	}
}

// cacheParameters have no spread: measurements of messages say nothing about them.
func cacheParameters() []*Parameter {
	var all []*Parameter
	for _, level := range []Level{SameNode, SameSocket, SameNuma, SameL3} {
		prefix := "caches." + level.String() + "."
		link := func(m *Machine) *CacheLink { return &m.Caches.Between[m.Node.Innermost(level)] }
		for _, p := range []*Parameter{
			duration(prefix+"latency", "Time to get a cache line that another core holds.", 0, func(m *Machine) *sim.Duration { return &link(m).Latency }),
			rate(prefix+"read_rate", "Rate of a copy from lines that another core has written.", 0, func(m *Machine) *sim.Rate { return &link(m).ReadRate }),
			rate(prefix+"write_rate", "Rate of a copy into lines that another core has read.", 0, func(m *Machine) *sim.Rate { return &link(m).WriteRate }),
		} {
			p.Level = &level
			all = append(all, p)
		}
	}
	return append(all,
		duration("caches.atomic", "Time of an atomic addition on a line that the core holds.", 0, func(m *Machine) *sim.Duration { return &m.Caches.Atomic }),
		count("caches.overlap", "Flags and fragments in a row that a core fetches at once, by running ahead of its loads.", 1, 64,
			func(m *Machine) *int { return &m.Caches.Overlap }),
		duration("caches.run_ahead", "How much work a core looks past for the next line to fetch.", 0, func(m *Machine) *sim.Duration { return &m.Caches.RunAhead }),
		duration("caches.copy_start", "Fixed time of a copy into or out of a shared segment.", 0, func(m *Machine) *sim.Duration { return &m.Caches.CopyStart }),
	)
}
