package machines

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

func decode(text string) (machine.Machine, error) {
	n, err := document.Parse("m.yaml", text)
	if err != nil {
		return machine.Machine{}, err
	}
	return Decode(nil, n, "")
}

func TestPresetsNameTheirSourceAndSurviveWriting(t *testing.T) {
	all, err := Presets()
	require.NoError(t, err)
	for _, m := range all {
		assert.NotEmpty(t, m.Source, m.Name)
		var file strings.Builder
		require.NoError(t, Write(&file, &m, func(p *machine.Parameter) string { return p.Doc }))
		again, err := decode(file.String())
		require.NoError(t, err, file.String())
		assert.Equal(t, m.Source, again.Source)
		assert.Equal(t, m.Network.Curve, again.Network.Curve)
		for _, p := range machine.Parameters() {
			if want := p.Number(&m); want > 0 && p.Matters(&m) {
				assert.InEpsilon(t, want, p.Number(&again), 1e-3, "%s of %s", p.Path, m.Name)
			}
		}
	}
}

func TestOverridesOfAPreset(t *testing.T) {
	edr, err := Load(nil, "IB-EDR")
	require.NoError(t, err)
	assert.InEpsilon(t, 3.17, edr.NetworkTime(4*sim.KiB).Microseconds(), 1e-6)

	slower, err := decode("{preset: ib-edr, latency: 2.02us}")
	require.NoError(t, err)
	for _, n := range []sim.Bytes{0, 4 * sim.KiB, sim.GiB} {
		assert.Equal(t, sim.Microsecond, slower.NetworkTime(n)-edr.NetworkTime(n))
	}

	faster, err := decode("{preset: [ib-edr, epyc], bandwidth: 400Gb/s}")
	require.NoError(t, err)
	assert.Equal(t, "ib-edr+epyc", faster.Name)
	assert.Equal(t, 128, faster.Node.Cores())
	assert.Equal(t, edr.NetworkTime(8), faster.NetworkTime(8))
	assert.InEpsilon(t, 20000, faster.NetworkTime(1e9).Microseconds(), 1e-3)
}
