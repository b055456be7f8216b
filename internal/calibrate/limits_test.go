package calibrate

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// jumping is a ping-pong of 1 µs and 10 GB/s, which takes longer from some size on.
func jumping(from sim.Bytes, by sim.Duration) (c machine.Curve) {
	for n := sim.Bytes(1); n <= 16*sim.MiB; n *= 2 {
		time := us + (10 * sim.GBps).Time(n)
		if n >= from {
			time += by
		}
		c = append(c, machine.Sample{Size: n, Time: time})
	}
	return c
}

func TestAJumpInTheNetworksCurveIsItsLimit(t *testing.T) {
	const unchanged = 256 * sim.KiB
	for name, test := range map[string]struct {
		curve machine.Curve
		limit sim.Bytes
	}{
		"a handshake":            {jumping(32*sim.KiB, 3*us), 32 * sim.KiB},
		"less than a latency":    {jumping(4*sim.KiB, us/2), unchanged},
		"too short for a limit":  {jumping(512, 3*us), unchanged},
		"too long: it is caches": {jumping(8*sim.MiB, 900*us), unchanged},
	} {
		r := Result{Machine: machine.Default(), Origins: map[string]Origin{}}
		r.findNetworkLimit(test.curve)
		assert.Equal(t, test.limit, r.Machine.Network.BlockingRendezvousFrom, name)
	}
}

func TestTheSampleAfterAJumpIsNoFall(t *testing.T) {
	for _, b := range bends(jumping(4*sim.KiB, 5*us)) {
		assert.GreaterOrEqual(t, b.surprise, -10*sim.Picosecond, "at %v", b.at)
	}
	found, shown := findSingleCopy([]machine.Curve{jumping(4*sim.KiB, 5*us)})
	assert.True(t, shown)
	assert.Equal(t, 4*sim.KiB, found.at)
}
