package probe

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// Each figure is the median of many samples of a few microseconds, so that the
// ones which the operating system interrupts do not count.
const (
	samples = 1000
	// block fits any second-level cache, and no first-level one with its copy.
	block = 64 * sim.KiB
	// piece is how much of a block one call copies, as in a pipeline.
	piece = 8 * sim.KiB
	// repeats of an operation that is too short to time alone.
	repeats = 64
)

func timed(work func()) sim.Duration {
	start := time.Now()
	work()
	return sim.Duration(time.Since(start).Nanoseconds()) * sim.Nanosecond
}

// medians samples several things in turn, so that all meet the same conditions,
// and takes off the time to read the clock.
func medians(things ...func() sim.Duration) []sim.Duration {
	things = append(things, func() sim.Duration { return timed(func() {}) })
	times := make([][samples]sim.Duration, len(things))
	for i := range samples {
		for thing, sample := range things {
			times[thing][i] = sample()
		}
	}
	middle := func(thing int) sim.Duration { return slices.Sorted(slices.Values(times[thing][:]))[samples/2] }
	found := make([]sim.Duration, len(things)-1)
	for thing := range found {
		found[thing] = max(middle(thing)-middle(len(found)), sim.Picosecond)
	}
	return found
}

func typicalOf(work func()) sim.Duration {
	return medians(func() sim.Duration { return timed(work) })[0]
}

func rateOf(d sim.Duration) sim.Rate {
	return sim.Rate(float64(block) * float64(sim.Second) / float64(d))
}

// newBlock has pages of its own: untouched memory all maps to one page of zeros.
func newBlock() []byte { return slices.Repeat([]byte{1}, int(block)) }

func copyBlock(dst, src []byte) {
	for at := sim.Bytes(0); at < block; at += piece {
		copy(dst[at:at+piece], src[at:])
	}
}

func (f *Figures) measureAlone() {
	dst, src := newBlock(), newBlock()
	f.CopyRate = rateOf(typicalOf(func() { copyBlock(dst, src) }))

	sums, terms := slices.Repeat([]float64{1}, int(block/8)), slices.Repeat([]float64{1}, int(block/8))
	f.ReduceRate = rateOf(typicalOf(func() { floats.Add(sums, terms) }))

	counter := new(atomic.Int64)
	f.Atomic = typicalOf(func() {
		for range repeats {
			counter.Add(1)
		}
	}) / repeats
}

// rally is two threads that take turns.
type rally struct {
	_       [128]byte
	turn    atomic.Int64 // even when it is the first thread's
	_       [128]byte
	stopped atomic.Bool
}

// await reports false if the rally has been stopped.
func (r *rally) await(turn int64) bool {
	for r.turn.Load() != turn {
		if r.stopped.Load() {
			return false
		}
	}
	return true
}

// play runs lead on one cpu. Each time that it calls pass, answer runs on the other.
func play(ctx context.Context, cpu, partner int, answer func(), lead func(pass func())) error {
	r, answered := new(rally), make(chan error)
	defer context.AfterFunc(ctx, func() { r.stopped.Store(true) })()
	go func() {
		err := onCore(partner, func() {
			for turn := int64(1); r.await(turn); turn += 2 {
				answer()
				r.turn.Add(1)
			}
		})
		r.stopped.Store(true)
		answered <- err
	}()
	err := onCore(cpu, func() { lead(func() { r.await(r.turn.Add(1) + 1) }) })
	r.stopped.Store(true)
	return cmp.Or(err, <-answered, context.Cause(ctx))
}

// patience is for a node so busy that the two threads rarely run at once.
const patience = 2 * time.Minute

func (f *Figures) measureLink(ctx context.Context, cpu, partner int) (link machine.CacheLink, _ error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), 3)))
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errors.New("the node is too busy to measure; try again when it is idle"))
	defer cancel()

	inbox, outbox, mine, theirs := newBlock(), newBlock(), newBlock(), newBlock()
	request := func() {} // what the partner does with its turn
	err := play(ctx, cpu, partner, func() { request() }, func(pass func()) {
		after := func(partners, own func()) func() sim.Duration {
			return func() sim.Duration {
				request = partners
				pass()
				return timed(own)
			}
		}
		times := medians(
			after(func() {}, func() {
				for range repeats {
					pass()
				}
			}),
			after(func() { copyBlock(inbox, theirs) }, func() { copyBlock(mine, inbox) }),
			after(func() { copyBlock(theirs, outbox) }, func() { copyBlock(outbox, mine) }),
		)
		// In each half of a round trip the line travels twice: to the thread that
		// adds, and back to the one that spins.
		oneWay := times[0] / repeats / 2
		link = machine.CacheLink{Latency: max(oneWay-f.Atomic, 0) / 2, ReadRate: rateOf(times[1]), WriteRate: rateOf(times[2])}
	})
	return link, err
}
