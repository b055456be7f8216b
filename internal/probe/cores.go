package probe

import (
	"runtime"

	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/scenarios/machines"
	"github.com/collsim/collsim/sim/machine"
)

// core is a hardware thread, with the names of the domains that it is in.
type core struct {
	cpu                        int
	socket, numa, l3, physical string
	allowed                    bool // this process may run on it
}

// anonymousCores is all that is known where the system does not say.
func anonymousCores() []core {
	cores := make([]core, runtime.NumCPU())
	for i := range cores {
		cores[i] = core{cpu: anywhere, physical: string(rune(i)), allowed: true}
	}
	return cores
}

// anywhere is the cpu of a thread that is not pinned.
const anywhere = -1

func (c core) levelTo(other core) machine.Level {
	switch {
	case c.socket != other.socket:
		return machine.SameNode
	case c.numa != other.numa:
		return machine.SameSocket
	case c.l3 != other.l3:
		return machine.SameNuma
	}
	return machine.SameL3
}

// layoutOf counts the cores, not the threads, of each L3 cache.
func layoutOf(cores []core) machine.Node {
	physical := lists.GroupBy(cores, func(c core) [2]string { return [2]string{c.socket, c.physical} })
	node, _ := machines.Arrange(physical, func(threads []core) (socket, numa, l3 string) {
		return threads[0].socket, threads[0].numa, threads[0].l3
	})
	return node
}

// pairsOf picks a cpu, and for each level one on another core at that level from it.
func pairsOf(cores []core) (first int, partners map[machine.Level]int) {
	partners = map[machine.Level]int{}
	var chosen *core
	for i, c := range cores {
		switch {
		case !c.allowed:
		case chosen == nil:
			chosen, first = &cores[i], c.cpu
		case c.physical != chosen.physical:
			if _, found := partners[chosen.levelTo(c)]; !found {
				partners[chosen.levelTo(c)] = c.cpu
			}
		}
	}
	return first, partners
}

// onCore runs work on a thread of its own that is pinned to a cpu. The thread
// ends with its goroutine, and so does the pinning.
func onCore(cpu int, work func()) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		err := pin(cpu)
		if err == nil {
			work()
		}
		done <- err
	}()
	return <-done
}
