package ranks

import (
	"unsafe"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

// This file keeps a run within its memory. What grows bit by bit is seen at a
// poll. What comes in one large block is asked for before it is made.

const (
	// windowsPerPoll is for a rank that runs far ahead, and so has few events.
	windowsPerPoll = 64
	// askFrom is how much a run may allocate before it asks again.
	askFrom = sim.MiB
	// memoryPerActor includes its PID and its mailbox.
	memoryPerActor = sim.Bytes(unsafe.Sizeof(rankActor{}) + unsafe.Sizeof(postbox{}))
)

// CheckMemory returns an error unless the run can take more bytes in one piece.
// An algorithm that keeps much data of its own should ask now and then, and Fail.
func (c Comm) CheckMemory(more sim.Bytes) error { return c.recorder.env.quota.Allows(more) }

// pollMemory fails the run unless its longest list can grow once more.
func (env *environment) pollMemory() {
	longest := env.longestList
	if t := env.config.Trace; t != nil {
		longest = max(longest, longestIn(t))
	}
	if err := env.quota.Allows(longest + longest/4); err != nil {
		env.fail(err)
	}
}

func longestIn(t *trace.Trace) sim.Bytes {
	return max(sizeOf(t.Spans), sizeOf(t.Messages), sizeOf(t.Moves), sizeOf(t.Regions), sizeOf(t.Writes))
}

// pollMemory also notes the lists that grow with the rank's program.
func (s *recorder) pollMemory() {
	env := s.env
	env.untilPoll = windowsPerPoll
	const slotBytes = sim.Bytes(unsafe.Sizeof(sim.Never))
	env.longestList = max(env.longestList, sizeOf(s.regions), sim.Bytes(cap(s.serials))*slotBytes)
	if t := s.tally; t != nil && t.Sends != nil {
		env.longestList = max(env.longestList, sizeOf(t.Sends[s.rank]), sizeOf(t.Receives[s.rank]))
	}
	env.pollMemory()
}

func sizeOf[T any](list []T) sim.Bytes {
	var item T
	return sim.Bytes(cap(list)) * sim.Bytes(unsafe.Sizeof(item))
}

// reserve comes before an allocation. If that does not fit, it ends the run and does not return.
func (env *environment) reserve(n sim.Bytes) {
	if env.unasked += n; env.unasked < askFrom {
		return
	}
	env.unasked = 0
	if err := env.quota.Allows(n); err != nil {
		env.fail(err)
		panic(abandon{})
	}
}
