package machines

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

func TestFaultsNameLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"format: 2\nwarp: 9":                     "m.yaml:1:9: this machine has format 2",
		"preset: ib-hrd":                         `did you mean "ib-hdr"`,
		"latency: 5":                             "m.yaml:1:10",
		"network:\n  nicks: 2":                   `m.yaml:2:3: unknown key "nicks"; did you mean "nics"`,
		"node: {sockets: 1.5}":                   "not a whole number",
		"node: epyc":                             `list it under "preset"`,
		"overhead: 1us":                          "the hierarchical model has no overhead; the loggops model has",
		"network: {oversubscription: 0.5}":       "out of range",
		"network: {topology: dragonfly}":         "needs network.switches_per_group",
		"network: {curve: {1k: 1us, 1024: 2us}}": "the size 1 KiB comes twice",
		"network: {curve: [1us]}":                "a curve maps sizes to times",
		"node: {cores_per_l3: 1000000}":          "at most 1048576 cores",
	} {
		_, err := decode(text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestALevelGoesByAnyOfItsNames(t *testing.T) {
	m, err := decode("levels: {socket: {latency: 123ns}}")
	require.NoError(t, err)
	assert.Equal(t, 123*sim.Nanosecond, m.Levels[machine.SameL3].Latency)
}

// twoSockets has, in each socket, one L3 cache over two NUMA domains of two
// cores with two threads each, and memory that belongs to no core.
func twoSockets() string {
	var xml strings.Builder
	object := func(kind string, first, threads int) {
		xml.WriteString(`<object type="` + kind + `" cpuset="0x` + strconv.FormatUint((1<<threads-1)<<first, 16) + `">`)
	}
	xml.WriteString(`<?xml version="1.0" encoding="UTF-8"?><topology version="2.0"><object type="NUMANode" cpuset="0x0"/>`)
	for socket := range 2 {
		object("Package", 8*socket, 8)
		object("L3Cache", 8*socket, 8)
		for numa := range 2 {
			object("NUMANode", 8*socket+4*numa, 4)
			xml.WriteString("</object>")
		}
		for core := range 4 {
			object("Core", 8*socket+2*core, 2)
			xml.WriteString("</object>")
		}
		xml.WriteString("</object></object>")
	}
	return xml.String() + "</topology>"
}

func TestFilesBuildOnFilesBesideThem(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"site.yaml": "preset: base.yaml\nlatency: 3us", "base.yaml": "node: node.xml\nbandwidth: 8Gb/s", "node.xml": twoSockets(),
		"loop.yaml": "preset: loop.yaml",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	m, err := Load(nil, filepath.Join(dir, "site.yaml"))
	require.NoError(t, err)
	assert.Equal(t, []any{"site", 3 * sim.Microsecond, sim.GBps}, []any{m.Name, m.Latency, m.Bandwidth})
	assert.Equal(t, machine.Node{Sockets: 2, NumaPerSocket: 2, L3PerNuma: 1, CoresPerL3: 2}, m.Node)

	_, err = Load(nil, filepath.Join(dir, "loop.yaml"))
	assert.ErrorContains(t, err, "do they name each other?")
}

func FuzzLstopo(f *testing.F) {
	f.Add(twoSockets())
	f.Fuzz(func(t *testing.T, text string) {
		if node, err := parseLstopo(text); err == nil {
			assert.Positive(t, node.Cores())
		}
	})
}

// FuzzCurves holds that any curve which is accepted gives times that make sense.
func FuzzCurves(f *testing.F) {
	for _, curve := range []string{"{8: 1us, 1MiB: 90us}", "{0: 1us}", "{1GiB: 1ns}", "{8: 9us, 64k: 1us, 256k: 1us, 1M: 1us}", "{8: 1us, 1M: 2s, 2M: 1us}"} {
		f.Add(curve)
	}
	f.Fuzz(func(t *testing.T, curve string) {
		m, err := decode("network: {curve: " + curve + "}\nlevels: {l3: {curve: " + curve + "}}")
		if err != nil {
			return
		}
		link := m.Levels[machine.SameL3]
		for _, rate := range []sim.Rate{m.Bandwidth, link.Bandwidth, link.EagerBandwidth} {
			assert.True(t, rate > 0 && rate < 1e30, "%g", rate)
		}
		for _, n := range []sim.Bytes{0, 100, sim.MiB, sim.TiB} {
			assert.GreaterOrEqual(t, m.NetworkTime(n), m.Latency)
			assert.GreaterOrEqual(t, link.Eager(n), link.Latency)
			assert.GreaterOrEqual(t, min(link.SingleCopy(n), link.Setup), sim.Duration(0))
		}
	})
}
