package ranks

import (
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/quota"
)

// environment is what surrounds every rank. It has no way to a rank's state: to
// reach another rank, a rank sends an event through post.
type environment struct {
	post  postOffice
	queue sim.Queue // also the clock

	// The machine: its resources, and its shared segments.
	model    cost.Model
	traits   cost.Traits
	shared   *cost.Shared
	mappings map[mappingKey]*mapping
	made     map[*Group][]int // how often each rank has called MapNew

	// The run.
	config    Config
	program   Program
	everyone  *Group
	simulated int  // ranks; fewer than everyone in a folded run
	detailed  bool // operations carry their operands
	failure   error
	running   int
	end       sim.Time
	sent      int64

	// The limit on memory; see quota.go.
	quota       quota.Check
	untilPoll   int // windows
	unasked     sim.Bytes
	longestList sim.Bytes

	// Memory that ranks take and give back, which is quicker than Go's allocator.
	messages     table[message]
	cargo        table[cargo]
	lastMessage  messageID
	freeMessages messageID
	liveMessages int
	recorders    []*recorder
	idle         []*recorder
	opArena      arena[op]
	slotArena    arena[sim.Time]
}

// reset makes the machine idle and the pools empty, for a run that starts when the last one ended.
func (env *environment) reset(program Program) {
	env.program, env.running, env.failure = program, env.simulated, nil
	env.lastMessage, env.freeMessages, env.liveMessages = noMessage, noMessage, 0
	env.model.Reset()
	env.unmapNew()
	env.opArena.reset()
	env.slotArena.reset()
	env.queue.Reset(env.end)
}

// fail keeps the first error of a run, and ends it.
func (env *environment) fail(err error) {
	if env.failure == nil {
		env.failure = err
	}
}

func (env *environment) finish(at sim.Time) {
	env.running--
	env.end = max(env.end, at)
}

func (env *environment) takeRecorder(rank int32) *recorder {
	var s *recorder
	if last := len(env.idle) - 1; last >= 0 {
		s, env.idle = env.idle[last], env.idle[:last]
	} else {
		s = newRecorder(env)
		env.recorders = append(env.recorders, s)
	}
	s.begin(rank)
	return s
}

func (env *environment) releaseRecorder(s *recorder) {
	clear(s.operands)
	clear(s.regions[:cap(s.regions)])
	env.idle = append(env.idle, s)
}

func (env *environment) stopRecorders() {
	for _, s := range env.recorders {
		s.stop()
	}
	env.recorders, env.idle = nil, nil
}
