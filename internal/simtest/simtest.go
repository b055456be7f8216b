// Package simtest sets up what the tests of several packages need.
package simtest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/machine"
)

// Set turns KEY=VALUE texts into overrides, as --set does.
func Set(settings ...string) (overrides []scenarios.Override) {
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		overrides = append(overrides, scenarios.Override{Key: key, Value: value})
	}
	return overrides
}

// File reads a valid scenario file from its text.
func File(t testing.TB, text string, overrides ...scenarios.Override) *scenarios.File {
	t.Helper()
	file, err := scenarios.Parse("test.yaml", text, scenarios.Options{Overrides: overrides})
	require.NoError(t, err)
	return file
}

// Scenario is the first point of a File.
func Scenario(t testing.TB, text string) *scenarios.Scenario {
	t.Helper()
	s, err := File(t, text).Scenario(0)
	require.NoError(t, err)
	return s
}

// Hockney is a machine on which n bytes take 1 µs + n ns.
func Hockney() machine.Machine {
	m := machine.Default()
	m.Model, m.Latency, m.Bandwidth = machine.Hockney, sim.Microsecond, sim.GBps
	return m
}

// World is ranks on a machine, until the test ends. It fills in the config's Placement and Model.
func World(t testing.TB, m machine.Machine, size, perNode int, by machine.Mapping, config ranks.Config) *ranks.World {
	t.Helper()
	var err error
	config.Placement, err = machine.Place(m.Node, size, perNode, by)
	require.NoError(t, err)
	config.Model, err = cost.New(&m, config.Placement)
	require.NoError(t, err)
	world := ranks.NewWorld()
	t.Cleanup(world.Close)
	require.NoError(t, world.Configure(config))
	return world
}
