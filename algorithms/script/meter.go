package script

import (
	"fmt"

	"go.starlark.net/starlark"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/quota"
)

const (
	// stepsPerPoll is a few turns of a loop, each of which can copy a long list.
	stepsPerPoll = 50
	// Bytes that a script may take between two polls: for each element of its
	// largest value, and for each step, by which a list or a dict may have grown.
	bytesPerElement, bytesPerStep = 64, 16

	meterKey = "meter"
)

// meter holds a thread to its limit on steps, and to the memory that there is.
type meter struct {
	thread  *starlark.Thread
	limit   uint64
	memory  quota.Check
	largest sim.Bytes // what a copy of its largest value may take
	// refusal is why the memory stopped it, which is no mistake of the script's.
	refusal error
}

func newMeter(limit uint64, memory quota.Check) *meter {
	m := &meter{limit: limit, memory: memory}
	m.thread = &starlark.Thread{OnMaxSteps: m.poll}
	m.thread.SetMaxExecutionSteps(stepsPerPoll)
	m.thread.SetLocal(meterKey, m)
	return m
}

func (m *meter) poll(thread *starlark.Thread) {
	if thread.Steps >= m.limit {
		thread.Cancel(fmt.Sprintf("it is still running after %d steps: is this an endless loop?", m.limit))
	} else if err := m.checkMemory(); err != nil {
		thread.Cancel(err.Error())
	}
	thread.SetMaxExecutionSteps(min(thread.Steps+stepsPerPoll, m.limit))
}

func (m *meter) checkMemory() error {
	m.refusal = m.memory.Allows(max(m.largest, sim.Bytes(m.thread.Steps)*bytesPerStep))
	return m.refusal
}

// pay comes before a thread makes a value of so many elements.
func pay(thread *starlark.Thread, made float64) error {
	if made == 0 {
		return nil
	}
	m := thread.Local(meterKey).(*meter)
	if float64(thread.Steps)+made > float64(m.limit) {
		return fmt.Errorf("it makes %.0f more elements, which passes the limit of %d steps and elements: is this an endless loop?", made, m.limit)
	}
	thread.Steps += uint64(made)
	if size := sim.Bytes(made) * bytesPerElement; size > m.largest {
		m.largest = size
		return m.checkMemory()
	}
	return nil
}
