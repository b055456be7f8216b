// Package sim holds what every other package counts in: virtual time, bytes
// and rates, together with the event queue that orders a simulation.
package sim

import "math"

// Time is an instant of virtual time, in picoseconds from the start of a run.
// Integers make a run repeat exactly on any machine.
type Time int64

// Duration is the distance between two instants.
type Duration = Time

// Units of time.
const (
	Picosecond  Duration = 1
	Nanosecond           = 1000 * Picosecond
	Microsecond          = 1000 * Nanosecond
	Millisecond          = 1000 * Microsecond
	Second               = 1000 * Millisecond
)

const (
	// Horizon is the end of virtual time, about 13 days: a run that reaches it
	// fails. It leaves room to add a few durations without wrapping.
	Horizon Time = 1 << 60
	// Never is the time of something that is not yet known to happen.
	Never Time = math.MaxInt64
)

// Picoseconds rounds a computed duration, stopping at the Horizon.
func Picoseconds(ps float64) Duration {
	if ps >= float64(Horizon) {
		return Horizon
	}
	return Duration(ps + 0.5)
}

// Microseconds is t in the unit that MPI benchmarks print.
func (t Time) Microseconds() float64 { return float64(t) / float64(Microsecond) }

// Scale multiplies a duration.
func (t Time) Scale(factor float64) Duration { return Picoseconds(float64(t) * factor) }

// Bytes is an amount of data.
type Bytes int64

// Units of data.
const (
	KiB Bytes = 1 << (10 * (iota + 1))
	MiB
	GiB
	TiB
)

// Rate is a speed in bytes per second.
type Rate float64

// GBps is 10⁹ bytes per second.
const GBps Rate = 1e9

// Time is how long n bytes take at this rate.
func (r Rate) Time(n Bytes) Duration { return r.Pace().Time(n) }

// Pace is the inverse of the rate.
func (r Rate) Pace() Pace { return Pace(float64(Second) / float64(r)) }

// Pace is a time per byte, in picoseconds. Unlike a Duration it may be a fraction.
type Pace float64

// Time is how long n bytes take at this pace.
func (p Pace) Time(n Bytes) Duration { return Picoseconds(float64(p) * float64(n)) }

// Rate is the inverse of the pace.
func (p Pace) Rate() Rate { return Rate(float64(Second) / float64(p)) }

// Resource is something that serves one user at a time, first come first
// served. Its value is the time at which it is next free.
type Resource Time

// Reserve queues a use that is ready at the given time, and returns its end.
func (r *Resource) Reserve(ready Time, use Duration) Time {
	end := min(max(Time(*r), ready)+use, Horizon)
	*r = Resource(end)
	return end
}
