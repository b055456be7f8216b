// Package ranks runs MPI ranks as Proto.Actor actors in virtual time.
//
// An algorithm is plain blocking Go against a Comm. It runs ahead of time and
// only writes down its operations (recorder.go); the rank's actor (actors.go) then
// carries them out (rank.go), matches messages (matching.go), moves the bytes
// (memory.go), serves calls in flight (progress.go) and asks the cost model how long
// each step takes. One goroutine runs a whole World, so a run repeats exactly.
package ranks

import (
	"context"
	"errors"
	"fmt"

	"github.com/collsim/collsim/ranks/origin"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/cost"
	"github.com/collsim/collsim/sim/machine"
	"github.com/collsim/collsim/sim/quota"
	"github.com/collsim/collsim/sim/trace"
)

// Config sets up a run.
type Config struct {
	Placement *machine.Placement
	Model     cost.Model
	// Orbit, if not nil, folds the run: only its ranks are simulated, without data or a trace.
	Orbit *machine.Orbit
	// Data gives buffers real bytes. It changes no time and no count.
	Data bool
	// Background lets calls in flight go on while their rank computes, as if another core served them.
	Background bool
	// Origins, if not nil, follows where the bytes come from, in place of Data.
	Origins *origin.Tracker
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
	env        environment
	actors     *actorSystem
	prefetcher prefetcher
}

// NewWorld makes a world, which the caller must Close.
func NewWorld() *World {
	w := new(World)
	w.actors = newActorSystem(&w.env)
	return w
}

// Close ends the world's coroutines.
func (w *World) Close() {
	w.env.stopRecorders()
}

// Configure starts a new run at time 0.
func (w *World) Configure(config Config) error {
	size := config.Placement.Ranks()
	if size < 1 || size > MaxRanks {
		return fmt.Errorf("a world has from 1 to %d ranks, not %d", MaxRanks, size)
	}
	env := &w.env
	env.config, env.model, env.traits = config, config.Model, config.Model.Traits()
	env.detailed = config.Data || config.Origins != nil || config.Trace != nil
	if config.Origins != nil {
		config.Origins.Reserve = env.reserve
	}
	env.cargo.reset()
	env.everyone, env.simulated = newGroup(size, nil, 0), size
	if config.Orbit != nil {
		env.simulated = config.Orbit.Ranks
	}
	env.end, env.sent = 0, 0
	env.mappings, env.shared = nil, config.Model.Shared()
	if config.Trace != nil {
		config.Trace.Ranks = size
	}
	return nil
}

// Now is when the last rank left the last program.
func (w *World) Now() sim.Time { return w.env.end }

// Run starts all ranks on a program together, at Now and on an idle machine,
// and returns when all have finished. It heeds the context's quota.
func (w *World) Run(ctx context.Context, program Program) error {
	env := &w.env
	env.quota, env.longestList = quota.Of(ctx), 0
	if err := env.quota.Allows(sim.Bytes(max(env.simulated-w.actors.count, 0)) * memoryPerActor); err != nil {
		return err
	}
	if err := w.actors.spawn(env.simulated); err != nil {
		return err
	}
	env.reset(program)
	w.simulate(ctx)
	if env.failure == nil {
		env.failure = w.leftovers()
	}
	if env.failure != nil {
		env.stopRecorders()
		env.nameScripts(env.failure)
	}
	return env.failure
}

// eventsPerPoll is how often a run looks up to report progress or to stop.
const eventsPerPoll = 1 << 12

// simulate starts the actors, and then delivers their events in order of time.
func (w *World) simulate(ctx context.Context) {
	env := &w.env
	defer func() {
		if reason := recover(); reason != nil {
			env.fail(fmt.Errorf("internal error: %v", reason))
		}
	}()
	w.startRanks(ctx)
	untilPoll := 0
	for batch := env.queue.Pop(); batch != nil && env.failure == nil; batch = env.queue.Pop() {
		if deadline := env.config.Deadline; deadline > 0 && batch[0].At > deadline && env.running > 0 {
			env.fail(ErrOverdue)
			return
		}
		if untilPoll -= len(batch); untilPoll < 0 {
			untilPoll = eventsPerPoll
			w.poll(ctx)
		}
		if len(batch) > 1 && env.simulated >= prefetchFrom {
			w.prefetcher.prefetch(w.actors, batch)
		}
		w.actors.deliver(batch)
	}
}

func (w *World) startRanks(ctx context.Context) {
	order := &start{at: w.env.end}
	for rank := range int32(w.env.simulated) {
		if rank%eventsPerPoll == 0 {
			w.poll(ctx)
		}
		if w.env.failure != nil {
			return
		}
		w.actors.begin(rank, order)
	}
}

func (w *World) poll(ctx context.Context) {
	if err := ctx.Err(); err != nil {
		w.env.fail(err)
	}
	w.env.pollMemory()
	if report := w.env.config.Progress; report != nil {
		report(w.env.sent)
	}
}
