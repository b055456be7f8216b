package machine

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/collsim/collsim/sim"
)

// curveOf takes pairs of a size and a time in nanoseconds.
func curveOf(pairs ...int64) (c Curve) {
	for i := 0; i < len(pairs); i += 2 {
		c = append(c, Sample{sim.Bytes(pairs[i]), sim.Duration(pairs[i+1]) * ns})
	}
	return c
}

// times are rules by name, each with a time and the nanoseconds worked out for it by hand.
type times map[string]struct {
	got  sim.Duration
	want float64
}

func (rules times) check(t *testing.T) {
	const rounding = 0.01
	for name, rule := range rules {
		t.Run(name, func(t *testing.T) { assert.InDelta(t, rule.want, float64(rule.got)/float64(ns), rounding) })
	}
}

func TestReadingACurve(t *testing.T) {
	c := curveOf(100, 1000, 200, 2000, 400, 3000)
	times{
		"flat before its start":             {c.At(0), 1000},
		"straight between samples":          {c.At(125), 1000 + 1000/4},
		"on at the last doubling's slope":   {c.At(800), 3000 + 400*5},
		"or at that of all there is":        {curveOf(300, 1000, 400, 1200).At(500), 1200 + 100*2},
		"at half its mean pace if it falls": {curveOf(100, 3000, 200, 2000).At(300), 2000 + 100*10/2},
		"flat after its only sample":        {curveOf(100, 1000).At(200), 1000},
		"the latency is of 8 bytes":         {curveOf(0, 100, 16, 260).Latency(), 100 + 8*10},
		"or of the last sample":             {curveOf(1, 100, 2, 200).Latency(), 200},
	}.check(t)
}

func TestACurveThatStartsLateGetsALatencyInProportion(t *testing.T) {
	other := curveOf(8, 100, 65, 400).At
	times{
		"above 64 bytes": {curveOf(65, 2000).FromLatency(other).Latency(), 2000 / 4},
		"not from 64":    {curveOf(64, 2000).FromLatency(other).Latency(), 2000},
		"at least 1 ns":  {curveOf(65, 2).FromLatency(other).Latency(), 1},
	}.check(t)
}

func TestACurveThatStopsEarlyFollowsAnother(t *testing.T) {
	other := sim.GBps.Time // rises by 3072 ns from 1 to 4 KiB
	end := func(c Curve, rise func(sim.Bytes) sim.Duration) sim.Duration {
		return c.continued(8192, rise).last().Time
	}
	times{
		"flatter in proportion":         {end(curveOf(1024, 1000, 4096, 1000+3072/2), other), 2536 + 4096/2},
		"over the last two doublings":   {end(curveOf(1024, 1000, 2048, 1000, 4096, 1000+3072/2), other), 2536 + 4096/2},
		"steeper by the same pace":      {end(curveOf(1024, 1000, 4096, 1000+3072*2), other), 7144 + 4096 + 4096},
		"its slope counts from 4 KiB":   {end(curveOf(1023, 1000, 4095, 1000+3072*2), other), 7144 + 4097},
		"but not if it falls":           {end(curveOf(1024, 3000, 4096, 2000), other), 2000 + 4096},
		"nor if the other falls":        {end(curveOf(1024, 1000, 4096, 2000), curveOf(1024, 900, 4096, 800, 8192, 700).At), 2000},
		"from twice its last size only": {end(curveOf(8, 100, 4097, 2000), other), 2000},
	}.check(t)
}

func TestACurveOfOnePointGivesOnlyTheLatency(t *testing.T) {
	m, usual := Default(), Default()
	m.SetNetworkCurve(Curve{{2, 3000 * ns}})
	assert.Equal(t, 3000*ns, m.Latency)
	assert.InEpsilon(t, float64(usual.Bandwidth), float64(m.Bandwidth), 0.05)

	link := &m.Levels[SameL3]
	link.SetCurve(Curve{{2, 140 * ns}})
	assert.Equal(t, 140*ns, link.Eager(0))
	assert.InEpsilon(t, float64(usual.Levels[SameL3].EagerBandwidth), float64(link.EagerBandwidth), 0.05)
}

func TestASparseCurveIsFollowed(t *testing.T) {
	line := func(sizes ...sim.Bytes) (c Curve) {
		for _, n := range sizes {
			c = append(c, Sample{n, 500*ns + sim.GBps.Time(n)})
		}
		return c
	}
	for _, c := range []Curve{line(8, sim.MiB), line(8, 16, sim.MiB), line(1, 256, 64*sim.KiB, sim.MiB), line(8, 256*sim.KiB, 384*sim.KiB)} {
		link := Default().Levels[SameL3]
		link.SetCurve(c)
		assert.InEpsilon(t, 66.04, link.Eager(64*sim.KiB).Microseconds(), 0.01, c)
		assert.InEpsilon(t, 1049.08, link.PingPong(sim.MiB).Microseconds(), 0.001, c)
	}

	m := Default()
	m.SetNetworkCurve(line(8, 32*sim.KiB))
	assert.InEpsilon(t, 1e9, float64(m.Bandwidth), 0.15, "a slow network stays slow beyond its curve")
}
