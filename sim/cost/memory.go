package cost

import (
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
	"github.com/collsim/collsim/sim/trace"
)

// Hold works out how much of a rank's data is out of cache, taking the ranks
// that share its L3 cache to hold as much.
func (h *hierarchical) Hold(rank int32, n sim.Bytes) bool {
	at := h.placement.Address(int(rank))
	cache := float64(h.machine.Memory.CachePerCore) * float64(h.machine.Node.CoresPerL3) * h.placement.L3Scale(at)
	fits := cache / (float64(n) * float64(h.placement.SharingL3(at)))
	if h.ranks[rank].uncached = 0; n >= HoldsFrom && fits < 1 {
		h.ranks[rank].uncached = float32(1 - fits*fits)
	}
	return h.ranks[rank].uncached > 0
}

func (h *hierarchical) Map(_ int32, n sim.Bytes, now sim.Time) sim.Time {
	return now + h.machine.Memory.MapRate.Time(n)
}

func (h *hierarchical) Work(rank int32, what trace.Activity, n sim.Bytes, now sim.Time) sim.Time {
	rate := h.machine.Memory.CopyRate
	if what == trace.Reduce {
		rate = h.machine.Memory.ReduceRate
	}
	end := now + h.slowedByMisses(rank, n, rate.Time(n))
	if uncached := h.ranks[rank].uncached; uncached > 0 {
		end = max(end, h.memoryAt(h.placement.Address(int(rank))).reserveWhole(now, h.dramPace.Time(n).Scale(float64(uncached))))
	}
	return end
}

// slowedByMisses is how long a rank takes to move n bytes, given how long it would in cache.
func (h *hierarchical) slowedByMisses(rank int32, n sim.Bytes, cached sim.Duration) sim.Duration {
	uncached := h.ranks[rank].uncached
	if uncached == 0 {
		return cached
	}
	return cached + max(h.machine.Memory.UncachedRate.Time(n)-cached, 0).Scale(float64(uncached))
}

// memoryNeed is how long a message occupies its receiver's NUMA domain.
func (h *hierarchical) memoryNeed(m *Message, level machine.Level) sim.Duration {
	pace, crossing := h.memoryPace+max(h.dramPace-h.memoryPace, 0)*sim.Pace(h.ranks[m.Dst].uncached), h.dramPace
	if shares := &h.machine.SharedMemory; !m.Rendezvous {
		pace, crossing = pace*sim.Pace(shares.EagerTraffic), crossing*sim.Pace(shares.EagerCrossing)
	}
	if level > machine.SameL3 { // the lines change caches by way of the DRAM
		pace = max(pace, crossing)
	}
	return pace.Time(m.Bytes)
}

func (h *hierarchical) memoryAt(a machine.Address) *channel {
	return &h.memories[a.Node*h.numasPerNode+uint32(h.placement.Seat(a).Numa)]
}
