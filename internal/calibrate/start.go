package calibrate

import (
	"context"
	"math"
	"slices"

	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/scenarios/machines"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// A benchmark shows only a few of a machine's parameters. For the others, the best
// guess is a preset that is like the machine in what the benchmark does show.

// What it takes, in mean error, for the data to overrule our first guess.
const (
	// otherTransport is for a preset that changes the protocols, which only a clear gain shows.
	otherTransport = 0.15
	// otherNetwork is for all but the usual network, if there is no ping-pong. A fit
	// mends a wrong latency or bandwidth, but not the wrong shape of a curve.
	otherNetwork = 0.4
	usualNetwork = "ib-edr"
	// sameNetwork is the curveDistance up to which a preset is taken to be the measured network itself.
	sameNetwork = 0.15
	// otherCores is for a node preset with e times as many cores, or as few.
	otherCores = 0.05
)

// startFromPresets lays the nearest presets under what the user gave.
func (r *Result) startFromPresets(ctx context.Context, pool *pool, rows []measured.Row, probes []probe) error {
	all, err := machines.Presets()
	if err != nil {
		return err
	}
	given, typical := r.Machine, machine.Default()
	var networks, nodes []machine.Machine
	for _, preset := range all {
		switch isNetwork := preset.Network.Curve != nil; {
		case isNetwork && given.Network.Curve == nil && slices.ContainsFunc(rows, usesNetwork):
			networks = append(networks, preset)
		case isNetwork || !r.hasTypicalLinks() || !isBuiltAlike(preset.Node, given.Node):
		case preset.Node.Sockets > 1 || !slices.ContainsFunc(rows, usesNetwork): // a laptop is no cluster's node
			nodes = append(nodes, preset)
		}
	}

	for _, part := range []struct {
		presets []machine.Machine
		levels  func(measured.Row) bool
	}{{networks, usesNetwork}, {nodes, func(row measured.Row) bool { return !usesNetwork(row) }}} {
		pingPongs := slices.DeleteFunc(slices.Clone(rows), func(row measured.Row) bool { return !isPingPong(row) || !part.levels(row) })
		least, nearest := math.Inf(1), ""
		for _, preset := range part.presets {
			m, err := under(&given, append(slices.Clip(r.Presets), preset.Name))
			if err != nil {
				return err
			}
			distance := curveDistance(&m, pingPongs)
			if len(pingPongs) == 0 {
				if distance, err = pool.misfit(ctx, &m, probes); err != nil {
					return err
				}
			}
			if preset.SharedMemory.Transport != typical.SharedMemory.Transport {
				distance += otherTransport
			}
			if preset.Network.Curve != nil && len(pingPongs) == 0 && preset.Name != usualNetwork {
				distance += otherNetwork
			}
			if preset.Network.Curve == nil {
				distance += otherCores * math.Abs(math.Log(float64(preset.Node.Cores())/float64(given.Node.Cores())))
			}
			if distance < least {
				least, nearest, r.Machine = distance, preset.Name, m
			}
		}
		if nearest != "" {
			r.Presets = append(r.Presets, nearest)
			if slices.ContainsFunc(pingPongs, usesNetwork) && curveDistance(&r.Machine, pingPongs) < sameNetwork {
				r.knowsNIC = !slices.ContainsFunc(rows, measuresNIC)
			}
		}
	}
	return nil
}

func usesNetwork(row measured.Row) bool {
	if row.Kind == measured.Collective {
		return row.Nodes > 1
	}
	return row.Level == machine.Network
}

// measuresNIC reports whether a row is a stream, which shows a NIC's rates directly.
func measuresNIC(row measured.Row) bool {
	return row.Kind != measured.Collective && !isPingPong(row) && usesNetwork(row)
}

func (r *Result) hasTypicalLinks() bool {
	for level := range machine.Network {
		if !isTypical(&r.Machine, level) {
			return false
		}
	}
	return true
}

// isBuiltAlike reports whether two nodes both have one L3 cache in a socket, or both several.
func isBuiltAlike(a, b machine.Node) bool {
	return (a.NumaPerSocket*a.L3PerNuma == 1) == (b.NumaPerSocket*b.L3PerNuma == 1)
}

// under is a machine with presets in place of its defaults. It keeps its node's
// layout and its switches, which no benchmark shows.
func under(given *machine.Machine, presets []string) (machine.Machine, error) {
	m, err := machines.Layers(presets...)
	typical := machine.Default()
	m.Name, m.Description, m.Source = given.Name, given.Description, given.Source
	m.Node, typical.Node = given.Node, given.Node
	m.Network.Topology, m.Network.NodesPerSwitch, m.Network.SwitchesPerGroup = typical.Network.Topology, typical.Network.NodesPerSwitch, 0
	m.Network.GroupOversubscription = typical.Network.GroupOversubscription
	for _, p := range machine.Parameters() {
		if p.Matters(given) && machines.Show(given, p) != machines.Show(&typical, p) {
			p.Copy(&m, given)
		}
	}
	if given.Bandwidth != typical.Bandwidth {
		m.Network.NICCapacity = given.Network.NICCapacity
	}
	return m, err
}

// curveDistance is how far a machine's own ping-pong times are from the measured ones.
func curveDistance(m *machine.Machine, pingPongs []measured.Row) float64 {
	var residuals []float64
	for _, row := range pingPongs {
		var predicted sim.Duration
		if row.Level == machine.Network {
			predicted = m.NetworkTime(row.Bytes)
		} else {
			predicted = m.Levels[m.Node.Innermost(row.Level)].PingPong(row.Bytes)
		}
		residuals = append(residuals, math.Log(float64(predicted)/float64(row.Time)))
	}
	return misfit(residuals)
}
