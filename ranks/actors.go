package ranks

// This file is all of collsim that touches Proto.Actor.
//
// An actor is some private state and a Receive method. Others know it only by its
// PID, an address to which they send messages. A message waits in the actor's
// mailbox until Proto.Actor hands it to Receive. Here each MPI rank is one actor:
//
//	rank 0                                               rank 1
//	Receive ── Send(PID "ranks/1") ──► mailbox 1 ──┐     Receive
//	                                               ▼        ▲
//	                          the queue, in order of virtual time
//
// Two parts are our own, both through Proto.Actor's extension points:
//
//   - The mailbox. The usual one delivers as soon as a goroutine is free. Ours puts
//     each event into one queue, which delivers it when its virtual time has come.
//   - The address. Proto.Actor's registry finds actors in hash tables, and filling
//     them with a million ranks takes longer than simulating a broadcast. So ranks
//     live at the address "ranks", where a PID's number is an index.

import (
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/collsim/collsim/sim"
)

// rankActor is the actor of one MPI process.
type rankActor struct {
	rank
	// invoker is Proto.Actor's side of the actor, which calls Receive.
	invoker actor.MessageInvoker
}

// Receive is the only way in to a rank. Ranks send each other events, and the
// World sends the rest.
func (a *rankActor) Receive(ctx actor.Context) {
	a.env.post.sender = ctx
	switch message := ctx.Message().(type) {
	case *sim.Event:
		a.handle(message)
	case *start:
		a.start(message.at)
	case *status:
		*message = a.status()
	}
}

// postOffice is all that a rank knows of the others: their PIDs.
type postOffice struct {
	pids   []*actor.PID
	sender actor.SenderContext // of the rank that is running
	event  sim.Event           // the mailbox copies it, so one serves every send
}

// send posts an event to a rank's actor, which gets it at the given time.
func (p *postOffice) send(to int32, at sim.Time, what uint32) {
	p.event = sim.Event{At: at, What: what}
	p.sender.Send(p.pids[to], &p.event)
}

// mailbox is an actor's Proto.Actor mailbox. It is also the actor's process: what its PID leads to.
type mailbox rankActor

// PostUserMessage queues an event. The World's own messages are outside virtual time, and go in at once.
func (m *mailbox) PostUserMessage(message any) {
	if e, isEvent := message.(*sim.Event); isEvent {
		m.env.queue.Push(sim.Event{At: e.At, Target: m.id, What: e.What})
	} else {
		m.invoker.InvokeUserMessage(message)
	}
}

// PostSystemMessage only ever gets Started, for which a rank has nothing to do.
func (*mailbox) PostSystemMessage(any) {}

func (m *mailbox) RegisterHandlers(invoker actor.MessageInvoker, _ actor.Dispatcher) {
	m.invoker = invoker
}

func (*mailbox) Start() {}

func (*mailbox) UserMessageCount() int { return 0 }

func (m *mailbox) SendUserMessage(_ *actor.PID, message any) { m.PostUserMessage(message) }

func (m *mailbox) SendSystemMessage(_ *actor.PID, message any) { m.PostSystemMessage(message) }

// Stop has nothing to end: an actor lasts as long as its World.
func (*mailbox) Stop(*actor.PID) {}

// ranksAddress is the first part of each rank's PID. The second is its number.
const ranksAddress = "ranks"

// actorSystem spawns the ranks' actors, and delivers their events.
type actorSystem struct {
	env    *environment
	system *actor.ActorSystem
	props  *actor.Props
	actors table[rankActor]
}

func newActorSystem(env *environment) *actorSystem {
	s := &actorSystem{env: env}
	silent := func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }
	s.system = actor.NewActorSystem(actor.WithLoggerFactory(silent))
	s.system.EventStream.Subscribe(func(event any) {
		if lost, ok := event.(*actor.DeadLetterEvent); ok {
			env.fail(fmt.Errorf("a message to %v was lost", lost.PID))
		}
	})

	registry := s.system.ProcessRegistry
	registry.RegisterAddressResolver(s.resolve)
	// Ranks only pass through the registry, so one of its tables is enough, and stays in the cache.
	registry.LocalPIDs.LocalPIDs = slices.Clone(registry.LocalPIDs.LocalPIDs[:1])

	newest := func() *rankActor { return s.actors.at(int32(len(env.post.pids))) }
	s.props = actor.PropsFromProducer(
		func() actor.Actor { return newest() },
		actor.WithMailbox(func() actor.Mailbox { return (*mailbox)(newest()) }),
	)
	return s
}

// resolve finds the mailbox of a PID. Proto.Actor asks once, and keeps the answer in the PID.
func (s *actorSystem) resolve(pid *actor.PID) (actor.Process, bool) {
	id, err := strconv.Atoi(pid.Id)
	if pid.Address != ranksAddress || err != nil || id < 0 || id >= len(s.env.post.pids) {
		return nil, false
	}
	return (*mailbox)(s.actors.at(int32(id))), true
}

// spawn adds actors until there are enough.
func (s *actorSystem) spawn(count int) error {
	post := &s.env.post
	post.pids = slices.Grow(post.pids, max(count-len(post.pids), 0))
	var names strings.Builder // one string for all saves an allocation for each
	names.Grow(max(count-len(post.pids), 0) * len(strconv.Itoa(count)))
	registered := s.system.ProcessRegistry.LocalPIDs.LocalPIDs[0]
	for id := int32(len(post.pids)); int(id) < count; id++ {
		s.actors.extend(id)
		s.actors.at(id).rank = rank{env: s.env, id: id}

		var digits [10]byte
		before := names.Len()
		names.Write(strconv.AppendInt(digits[:0], int64(id), 10))
		name := names.String()[before:]

		pid, err := s.system.Root.SpawnNamed(s.props, name)
		if err != nil {
			return fmt.Errorf("spawning rank %d: %w", id, err)
		}
		registered.Remove(name)
		pid.Address = ranksAddress
		post.pids = append(post.pids, pid)
	}
	return nil
}

// tell sends one of the World's messages to a rank, which has handled it when tell returns.
func (s *actorSystem) tell(rank int32, message any) {
	s.system.Root.Send(s.env.post.pids[rank], message)
}

// deliver hands events whose time has come to their actors. Proto.Actor's own
// mailbox would restart an actor that panics; here a panic reaches the caller.
func (s *actorSystem) deliver(events []sim.Event) {
	for i := range events {
		s.actors.at(events[i].Target).invoker.InvokeUserMessage(&events[i])
	}
}

func (s *actorSystem) shutdown() { s.system.Shutdown() }
