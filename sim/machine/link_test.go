package machine

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/collsim/collsim/sim"
)

// measured has a latency of 100 ns and a step of 200 ns, and then takes 1 ns a
// byte. Its single copy takes 10 µs and 0.1 ns a byte, and twice that from 800 kB.
func measured() Link {
	return Link{
		Curve:   curveOf(8, 100, 256, 150, 512, 300, 1000, 800, 100_000, 99_800, 400_000, 50_000, 800_000, 90_000, 1_600_000, 250_000),
		Latency: 100 * ns, Step: 200 * ns, EagerBandwidth: sim.GBps, Setup: 10_000 * ns, Bandwidth: 10 * sim.GBps,
	}
}

func changed(change func(*Link)) *Link {
	l := measured()
	change(&l)
	return &l
}

// shaped keeps the figures, and setTo takes them from the curve.
func shaped(pairs ...int64) *Link { return changed(func(l *Link) { l.Curve = curveOf(pairs...) }) }

func setTo(pairs ...int64) *Link { return changed(func(l *Link) { l.SetCurve(curveOf(pairs...)) }) }

func TestFiguresStretchTheCurveOfTwoCopies(t *testing.T) {
	l := measured()
	later := changed(func(l *Link) { l.Latency = 1100 * ns })
	higher := changed(func(l *Link) { l.Step = 400 * ns })
	slower := changed(func(l *Link) { l.EagerBandwidth /= 2 })
	times{
		"latency shifts the step":       {later.Eager(256), 1100 + 50},
		"latency shifts the rest":       {later.Eager(1000), 1100 + 200 + 500},
		"step scales up to 512 bytes":   {higher.Eager(256), 100 + 2*50},
		"step shifts the rest":          {higher.Eager(1000), 100 + 400 + 500},
		"bandwidth scales the rest":     {slower.Eager(1000), 100 + 200 + 2*500},
		"level from the last sample":    {l.Eager(200_000), 99_800},
		"in proportion from 256 KiB":    {l.Eager(2 * 262_144), 2 * 99_800},
		"or rising up to a single copy": {changed(func(l *Link) { l.Setup = 200_000 * ns }).Eager(200_000), 99_800 + 100_000},
		"never below the latency":       {shaped(8, 100, 64, 80, 512, 300, 2000, 1788).Eager(64), 100},
		"a bump before a flat step":     {shaped(8, 100, 64, 120, 512, 100, 2000, 1588).Eager(64), 120},
		"a step that falls counts as 0": {shaped(8, 100, 512, 80, 1000, 600, 2000, 1600).Eager(1000), 100 + 200 + 500},
	}.check(t)
}

func TestFiguresStretchTheCurveOfOneCopy(t *testing.T) {
	l := measured()
	slower := changed(func(l *Link) { l.Bandwidth /= 2 })
	times{
		"the curve less its setup":   {l.SingleCopy(1_600_000), 250_000 - 10_000},
		"bandwidth scales it":        {slower.SingleCopy(1_600_000), 2 * 240_000},
		"straight below the curve":   {l.SingleCopy(20_000), 20_000 / 10},
		"straight with one sample":   {shaped(8, 100, 400_000, 70_000).SingleCopy(800_000), 800_000 / 10},
		"never below nothing":        {shaped(8, 100, 400_000, 50_000, 800_000, 90_000, 1_600_000, 5000).SingleCopy(1_600_000), 0},
		"a ping-pong below 256 KiB":  {l.PingPong(262_143), 99_800},
		"a ping-pong from that size": {l.PingPong(262_144), 10_000 + 262_144/10.0},
	}.check(t)
}

func TestACurveSetsALinksFigures(t *testing.T) {
	var l Link
	l.SetCurve(measured().Curve)
	only := setTo(8, 100, 400_000, 90_000)
	times{
		"latency":                        {l.Latency, 100},
		"step":                           {l.Step, 200},
		"no step below 0":                {setTo(8, 100, 512, 80, 100_000, 9000).Step, 0},
		"eager bandwidth":                {l.EagerBandwidth.Time(1000), 1000},
		"setup":                          {l.Setup, 10_000},
		"bandwidth, over one doubling":   {l.Bandwidth.Time(1000), 100},
		"or over what there is of it":    {setTo(8, 100, 400_000, 50_000, 500_000, 40_000).Bandwidth.Time(500_000), 40_000 / 2}, // it falls
		"setup is two latencies or more": {setTo(8, 100, 400_000, 40_000, 800_000, 120_000).Setup, 2 * 100},
		"or half of the first sample":    {setTo(8, 30_000, 400_000, 40_000, 800_000, 120_000).Setup, 40_000 / 2},
		"one sample keeps the setup":     {only.Setup, 10_000},
		"and sets the bandwidth":         {only.Bandwidth.Time(400_000), 90_000 - 10_000},
		"but setup is at most half":      {setTo(8, 100, 400_000, 16_000).Setup, 16_000 / 2},
		"a late start, in proportion":    {setTo(1000, 4000).Latency, 4000 * 100 / 800},
		"an early end, by the old rise":  {setTo(8, 500).Eager(4096), 500 + (3896 - 100)},
		"or by the line to one copy":     {setTo(8, 500, 400_008, 4_000_500).Eager(4096), 500 + 10*4088},
		"whichever is slower":            {setTo(8, 500, 400_008, 40_500).Eager(4096), 500 + (3896 - 100)},
		"not by a short curve's slope":   {setTo(8, 500, 256, 2980).Eager(4096), 2980 + (3896 - 150)},
		"a sample at 64 KiB is enough":   {setTo(8, 100, 32_768, 1000, 65_536, 2000, 400_000, 4e6).Eager(131_072), 2000 + 2000},
	}.check(t)
}

func TestATypicalLinkSlowsWithDistance(t *testing.T) {
	near, far := TypicalLink(typicalLink.Latency()), TypicalLink(2*typicalLink.Latency())
	assert.Equal(t, typicalLink.At(8*sim.KiB), near.Eager(8*sim.KiB))
	assert.Equal(t, []sim.Duration{2 * near.Latency, 2 * near.Step, near.Setup}, []sim.Duration{far.Latency, far.Step, far.Setup})
	assert.InEpsilon(t, math.Pow(2, 1.4), float64(near.EagerBandwidth/far.EagerBandwidth), 1e-9)
}
