package calibrate

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// adoptCurves gives the hierarchical model its ping-pong times as they were
// measured, and returns a row for each of them.
func (r *Result) adoptCurves(rows []measured.Row) (adopted []measured.Row, err error) {
	m := &r.Machine
	r.curves = map[string]machine.Curve{}
	rows = slices.DeleteFunc(slices.Clone(rows), func(row measured.Row) bool { return row.Kind != measured.PingPong })
	levels := lists.GroupBy(rows, func(row measured.Row) machine.Level { return m.Node.Innermost(row.Level) })
	var inNode []machine.Curve
	for _, level := range levels {
		if level[0].Level != machine.Network {
			inNode = append(inNode, thinned(curveOf(level)))
		}
	}
	singleCopy, shown := findSingleCopy(inNode)
	if shown {
		r.adoptSingleCopy(singleCopy)
	}
	for _, level := range levels {
		curve, at := thinned(curveOf(level)), m.Node.Innermost(level[0].Level)
		if err := curve.Check(); err != nil {
			return nil, fmt.Errorf("%s: %w", level[0].Where, err)
		}
		prefix := "levels." + at.String() + "."
		if at == machine.Network {
			prefix = "network."
		}
		if r.keeps(prefix + "curve") {
			continue
		}
		r.curves[prefix+"curve"] = curve
		if at == machine.Network {
			r.adoptNetwork(curve)
		} else {
			r.adoptLink(prefix, at, curve, shown)
		}
		for _, sample := range curve {
			row := level[0]
			row.Level, row.Bytes, row.Time = at, sample.Size, sample.Time
			adopted = append(adopted, row)
		}
	}
	r.borrowLinks()
	return adopted, nil
}

// curveOf takes the median of repeats.
func curveOf(rows []measured.Row) machine.Curve {
	slices.SortStableFunc(rows, func(a, b measured.Row) int { return cmp.Compare(a.Bytes, b.Bytes) })
	var curve machine.Curve
	for _, repeats := range lists.GroupBy(rows, func(row measured.Row) sim.Bytes { return row.Bytes }) {
		var times []float64
		for _, row := range repeats {
			times = append(times, float64(row.Time))
		}
		curve = append(curve, machine.Sample{Size: repeats[0].Bytes, Time: sim.Picoseconds(quantile(0.5, times))})
	}
	return curve
}

// mostSamples is the longest curve that is kept whole. A machine file could not hold one of any length.
const mostSamples = 500

// thinned keeps the median sample of each small step in size, and both ends.
func thinned(c machine.Curve) machine.Curve {
	const stepsInDoubling = 12
	if len(c) <= mostSamples {
		return c
	}
	few := machine.Curve{c[0]}
	for _, step := range lists.GroupBy(c[1:len(c)-1], func(s machine.Sample) int { return int(stepsInDoubling * math.Log2(float64(s.Size))) }) {
		slices.SortStableFunc(step, func(a, b machine.Sample) int { return cmp.Compare(a.Time, b.Time) })
		few = append(few, step[len(step)/2])
	}
	return append(few, c[len(c)-1])
}

// showsRate reports whether a network's curve ends where the bytes set the time: it goes far
// enough, and its last slope is near the mean slope up to its last long messages.
func showsRate(c machine.Curve) bool {
	end := c[len(c)-1]
	if !c.ShowsBandwidth() || len(c) < 2 || end.Time < 2*c[0].Time {
		return false
	}
	half := max(end.Size/2, c[0].Size)
	rise := func(from, to machine.Sample) sim.Duration {
		return (to.Time - from.Time).Scale(float64(end.Size) / float64(to.Size-from.Size))
	}
	final := rise(machine.Sample{Size: half, Time: c.At(half)}, end)
	if before := c[len(c)-2]; len(c) > 2 && before.Size >= tailFrom/2 && factor(final, rise(c[0], before)) >= oddPair {
		return false
	}
	return factor(final, rise(c[0], end)) < oddPair
}

func (r *Result) adoptNetwork(curve machine.Curve) {
	m, before := &r.Machine, r.Machine
	r.markLatency(machine.Network, curve)
	if m.SetNetworkCurve(curve); showsRate(curve) {
		r.mark(Measured, "bandwidth", "network.protocol_cost")
	} else if r.isGiven("bandwidth") {
		m.Bandwidth, m.Network.NICCapacity = before.Bandwidth, before.Network.NICCapacity
	}
	r.mark(Measured, "network.curve")
	r.findNetworkLimit(curve)

	// A slow network is mostly slow software, so typical overheads grow with its latency.
	typical := machine.Default()
	if before.Latency == typical.Latency && before.Network.SendOverhead == typical.Network.SendOverhead && before.Network.ReceiveOverhead == typical.Network.ReceiveOverhead {
		slowness := float64(m.Latency) / float64(typical.Latency)
		m.Network.SendOverhead, m.Network.ReceiveOverhead = m.Network.SendOverhead.Scale(slowness), m.Network.ReceiveOverhead.Scale(slowness)
		r.mark(Estimated, "network.send_overhead", "network.receive_overhead")
	}
}

func (r *Result) adoptLink(prefix string, level machine.Level, curve machine.Curve, showsLimit bool) {
	m := &r.Machine
	link := &m.Levels[level]
	r.markLatency(level, curve)
	showsLatency := curve.ShowsLatency()
	curve = curve.FromLatency(link.PingPong)
	if isTypical(m, level) {
		*link = machine.TypicalLink(curve.Latency())
		r.mark(Estimated, prefix+"step", prefix+"eager_bandwidth")
	}
	if curve[len(curve)-1:].ShowsLatency() { // and nothing else
		link.Latency = curve.Latency()
		return
	}
	link.SingleCopyFrom = max(m.SharedMemory.BlockingRendezvousFrom, sim.KiB)
	if showsLimit {
		r.mark(Measured, prefix+"single_copy_from")
	}
	link.SetCurve(curve)
	r.mark(Measured, prefix+"curve")
	if link.ShowsEagerBandwidth(curve) {
		r.mark(Measured, prefix+"eager_bandwidth")
		if r.mark(Estimated, prefix+"step"); showsLatency { // the step is a rise above it
			r.mark(Measured, prefix+"step")
		}
	}
	if link.ShowsSingleCopy(curve) {
		r.mark(Measured, prefix+"bandwidth")
	}
	if link.ShowsSetup(curve) {
		r.mark(Measured, prefix+"setup")
	}
}

// adoptSingleCopy takes the transport whose limit is at a bend, and else only moves the limit.
func (r *Result) adoptSingleCopy(b bend) {
	p := &r.Machine.SharedMemory.Protocol
	for _, t := range []machine.Transport{machine.UCX, machine.Vader} {
		if other := t.NodeProtocol(); t != p.Transport && b.holds(other.BlockingRendezvousFrom) && !r.keeps("shared_memory.transport") {
			*p = other
			r.mark(Estimated, "shared_memory.transport", "shared_memory.rendezvous_from", "shared_memory.queue_slots")
		}
	}
	r.adoptLimit("shared_memory.", p, b)
}

func latencyPath(level machine.Level) string {
	if level == machine.Network {
		return "latency"
	}
	return "levels." + level.String() + ".latency"
}

func (r *Result) markLatency(level machine.Level, curve machine.Curve) {
	if r.mark(Estimated, latencyPath(level)); curve.ShowsLatency() {
		r.mark(Measured, latencyPath(level))
	}
}

// isTypical reports whether a level still has the default machine's figures.
func isTypical(m *machine.Machine, level machine.Level) bool {
	link, typical := m.Levels[level], machine.Default().Levels[level]
	return link.Curve == nil && link.Latency == typical.Latency && link.EagerBandwidth == typical.EagerBandwidth &&
		link.Setup == typical.Setup && link.Bandwidth == typical.Bandwidth
}

// borrowLinks gives each level that was not measured the shape of the nearest
// that was, as much slower or faster as it was at the start.
func (r *Result) borrowLinks() {
	m, typical := &r.Machine, r.Start.Levels
	var known []machine.Level
	for level := range machine.Network {
		if r.Origins[latencyPath(level)] != Unchanged {
			known = append(known, level)
		}
	}
	for level := range machine.Network {
		if len(known) == 0 || slices.Contains(known, level) || !isTypical(&r.Given, level) {
			continue
		}
		distance := func(l machine.Level) machine.Level { return max(l, level) - min(l, level) }
		lender := slices.MinFunc(known, func(a, b machine.Level) int { return cmp.Compare(distance(a), distance(b)) })
		link := m.Levels[lender]
		slowness := float64(typical[level].Latency) / float64(typical[lender].Latency)
		link.Latency, link.Step = link.Latency.Scale(slowness), link.Step.Scale(slowness)
		link.EagerBandwidth *= typical[level].EagerBandwidth / typical[lender].EagerBandwidth
		m.Levels[level] = link
		for _, name := range []string{"curve", "latency", "step", "eager_bandwidth", "setup", "bandwidth"} {
			r.mark(Estimated, "levels."+level.String()+"."+name)
		}
	}
}
