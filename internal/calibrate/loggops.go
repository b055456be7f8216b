package calibrate

import (
	"context"
	"maps"

	"github.com/collsim/collsim/sim/machine"
)

// In LogGOPS only the larger of two costs shows: the CPU's or the network's. So a
// search never finds the other, and must start again with the CPU's in its place.
func (r *Result) tryCPUCosts(ctx context.Context, pool *pool, probes []probe) error {
	perMessage := func(m *machine.Machine) {
		whole := m.Latency + 2*m.Overhead
		m.Overhead = min(max(m.Overhead, m.Gap), whole*2/5)
		if m.Latency = whole - 2*m.Overhead; m.Gap <= m.Overhead {
			m.Gap = m.Overhead / 2
		}
	}
	perByte := func(m *machine.Machine) { m.OverheadPerByte = max(m.OverheadPerByte, m.GapPerByte/2) }

	for _, change := range []func(*machine.Machine){perMessage, perByte} {
		other := *r
		other.Origins = maps.Clone(r.Origins)
		change(&other.Machine)
		other.restoreKept()
		if err := other.minimize(ctx, pool, probes, ""); err != nil {
			return err
		}
		if other.misfit < r.misfit-enough/10 {
			*r = other
		}
	}
	return nil
}
