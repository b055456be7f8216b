// Package ranks runs MPI ranks as Proto.Actor actors in virtual time.
//
// An algorithm is plain blocking Go against a Comm. It runs ahead of time and
// only writes down its operations (recorder.go); the rank's actor then carries
// them out (rank.go), matches messages (matching.go), moves the bytes
// (memory.go) and asks the cost model how long each step takes. One goroutine
// runs a whole World, so a run repeats exactly.
package ranks

import (
	"context"
	"errors"
	"fmt"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/machine"
	"github.com/collsim/collsim/sim/trace"
)

// Config sets up a run.
type Config struct {
	Placement *machine.Placement
	Model     cost.Model
	// Data gives buffers real bytes. It changes no time and no count.
	Data bool
	// Trace, if not nil, gets the record of the run. It changes nothing either.
	Trace *trace.Trace
	// Rendezvous, if not nil, has an entry for each step, and counts its sends by that protocol.
	Rendezvous []int64
	// OnMark is called when a rank reaches a Comm.Mark.
	OnMark func(rank, mark int, at sim.Time)
	// Progress, if not nil, is called now and then with the messages sent so far.
	Progress func(messages int64)
	// Deadline, if not 0, ends the run with ErrOverdue once some rank is sure to finish later.
	Deadline sim.Time
	// Log, if not nil, gets the lines of Comm.Log.
	Log func(line string)
	// Script, if not nil, is the file whose lines a step names with Comm.At.
	Script func(step int) string
}

// ErrOverdue is a run that was cut off at its Deadline.
var ErrOverdue = errors.New("the run would end after its deadline")

// Program is what each rank does. It gets a communicator of all ranks.
type Program func(c Comm)

// World is a set of rank actors. It can serve one run after another, which
// saves spawning them again. It is not safe for concurrent use.
type World struct {
	queue    sim.Queue
	config   Config
	model    cost.Model
	traits   cost.Traits
	detailed bool // operations carry their operands
	failure  error

	system     *actor.ActorSystem
	props      *actor.Props
	address    *actor.PID
	actors     []actor.MessageInvoker
	context    actor.Context // of the rank that is running
	outgoing   sim.Event
	prefetched uint64

	ranks    table[rank]
	everyone *Group
	program  Program
	running  int
	end      sim.Time
	sent     int64

	messages     table[message]
	cargo        table[cargo]
	lastMessage  messageID
	freeMessages messageID
	liveMessages int

	mappings map[mappingKey]*mapping
	made     map[*Group][]int // how often each rank has called MapNew
	shared   *cost.Shared

	recorders []*recorder
	idle      []*recorder
	opArena   arena[op]
	slotArena arena[sim.Time]
}

// NewWorld makes a world, which the caller must Close.
func NewWorld() *World {
	w := new(World)
	w.startActorSystem()
	return w
}

// Close ends the world's coroutines.
func (w *World) Close() {
	w.stopRecorders()
	w.system.Shutdown()
}

// Configure starts a new run at time 0.
func (w *World) Configure(config Config) error {
	size := config.Placement.Ranks()
	if size < 1 || size > MaxRanks {
		return fmt.Errorf("a world has from 1 to %d ranks, not %d", MaxRanks, size)
	}
	w.config, w.model, w.traits = config, config.Model, config.Model.Traits()
	w.detailed = config.Data || config.Trace != nil
	w.cargo.reset()
	w.everyone = newGroup(size, nil, 0)
	w.end, w.sent = 0, 0
	w.mappings, w.shared = nil, config.Model.Shared()
	if config.Trace != nil {
		config.Trace.Ranks = size
	}
	return nil
}

// Now is when the last rank left the last program.
func (w *World) Now() sim.Time { return w.end }

// Run starts all ranks on a program together, at Now and on an idle machine,
// and returns when all have finished.
func (w *World) Run(ctx context.Context, program Program) error {
	if err := w.spawn(w.everyone.size); err != nil {
		return err
	}
	w.reset(program)
	w.deliverEvents(ctx)
	if w.failure == nil {
		w.failure = w.leftovers()
	}
	if w.failure != nil {
		w.stopRecorders()
		w.nameScripts(w.failure)
	}
	return w.failure
}

func (w *World) reset(program Program) {
	w.program, w.running, w.failure = program, w.everyone.size, nil
	w.lastMessage, w.freeMessages, w.liveMessages = noMessage, noMessage, 0
	w.model.Reset()
	w.unmapNew()
	w.opArena.reset()
	w.slotArena.reset()
	w.queue.Reset(w.end)
	for id := range int32(w.running) {
		*w.ranks.at(id) = rank{world: w, id: id, clock: w.end, wakeAt: sim.Never, awaiting: noSlot}
		w.outgoing = sim.Event{At: w.end, Target: id}
		w.system.Root.Send(w.address, &w.outgoing)
	}
}

// eventsPerPoll is how often a run looks up to report progress or to stop.
const eventsPerPoll = 1 << 12

func (w *World) deliverEvents(ctx context.Context) {
	// Our mailbox bypasses Proto.Actor's supervision, so nothing else recovers.
	defer func() {
		if reason := recover(); reason != nil {
			w.fail(fmt.Errorf("internal error: %v", reason))
		}
	}()
	untilPoll := 0
	for batch := w.queue.Pop(); batch != nil && w.failure == nil; batch = w.queue.Pop() {
		if deadline := w.config.Deadline; deadline > 0 && batch[0].At > deadline && w.running > 0 {
			w.fail(ErrOverdue)
			return
		}
		if untilPoll -= len(batch); untilPoll < 0 {
			untilPoll = eventsPerPoll
			w.poll(ctx)
		}
		if len(batch) > 1 && w.everyone.size >= prefetchFrom {
			w.prefetch(batch)
		}
		for i := range batch {
			w.actors[batch[i].Target].InvokeUserMessage(&batch[i])
		}
	}
}

func (w *World) poll(ctx context.Context) {
	if err := ctx.Err(); err != nil {
		w.fail(err)
	}
	if w.config.Progress != nil {
		w.config.Progress(w.sent)
	}
}

// fail keeps the first error of a run, and ends it.
func (w *World) fail(err error) {
	if w.failure == nil {
		w.failure = err
	}
}

func (w *World) finish(at sim.Time) {
	w.running--
	w.end = max(w.end, at)
}

func (w *World) takeRecorder(rank int32) *recorder {
	var s *recorder
	if last := len(w.idle) - 1; last >= 0 {
		s, w.idle = w.idle[last], w.idle[:last]
	} else {
		s = newRecorder(w)
		w.recorders = append(w.recorders, s)
	}
	s.begin(rank)
	return s
}

func (w *World) releaseRecorder(s *recorder) {
	clear(s.operands)
	clear(s.regions[:cap(s.regions)])
	w.idle = append(w.idle, s)
}

func (w *World) stopRecorders() {
	for _, s := range w.recorders {
		s.stop()
	}
	w.recorders, w.idle = nil, nil
}
