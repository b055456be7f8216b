package ranks

// This file is all of collsim that touches Proto.Actor.
//
// An actor is some private state and a Receive method. Others know it only by its
// PID, an address to which they send messages. A message waits in the actor's
// mailbox until it is handed to Receive. Here each MPI rank is one actor:
//
//	rank 0                                                     rank 1
//	Receive ── Send(PID "ranks/1") ──► rank 1's mailbox ──┐    Receive
//	                                                      ▼       ▲
//	                                 one queue, in order of virtual time
//
// Proto.Actor's usual actors run in real time: each takes its next message as soon
// as a goroutine is free. Ranks run in virtual time, and there may be millions. So,
// like Proto.Actor's own routers and remote actors, they bring their own parts:
//
//   - a spawner, which gives a rank its PID;
//   - an address resolver, which finds a PID's mailbox by index and not in a hash table;
//   - a mailbox, which holds each event back until its virtual time has come;
//   - a context, through which Receive gets a message and sends others.

import (
	"strconv"
	"strings"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/collsim/collsim/sim"
)

// rankActor is the actor of one MPI process.
type rankActor struct{ rank }

// Receive is the only way in to a rank. Ranks send each other events, and the
// World sends the rest.
func (a *rankActor) Receive(ctx actor.Context) {
	switch message := ctx.Message().(type) {
	case *sim.Event:
		a.handle(message)
	case *start:
		a.start(message.at)
	case *status:
		*message = a.status()
	}
}

// mailbox is what a rank's PID leads to. Proto.Actor calls that a process.
type mailbox struct {
	system *actorSystem
	rank   int32
}

// SendUserMessage queues an event. The World's own messages are outside virtual time, and go in at once.
func (m *mailbox) SendUserMessage(_ *actor.PID, message any) {
	if e, isEvent := actor.UnwrapEnvelopeMessage(message).(*sim.Event); isEvent {
		m.system.env.queue.Push(sim.Event{At: e.At, Target: m.rank, What: e.What})
	} else {
		m.system.invoke(m.rank, message)
	}
}

// SendSystemMessage has nothing to do: nobody watches or restarts a rank.
func (*mailbox) SendSystemMessage(*actor.PID, any) {}

// Stop has nothing to do either: an actor lasts as long as its World.
func (*mailbox) Stop(*actor.PID) {}

// rankContext is the context of the rank that is running. One is enough, as one
// rank runs at a time.
type rankContext struct {
	actor.Context // nil: ranks have no children, timers or stash

	root    *actor.RootContext
	self    *actor.PID
	message any
}

func (c *rankContext) Self() *actor.PID { return c.self }

func (c *rankContext) Message() any { return c.message }

func (c *rankContext) Send(to *actor.PID, message any) { c.root.Send(to, message) }

// postbox is an actor's PID, next to the mailbox that it leads to.
type postbox struct {
	pid     actor.PID
	mailbox mailbox
}

// postOffice is all that a rank knows of the others: their PIDs.
type postOffice struct {
	boxes   table[postbox]
	context rankContext
	event   sim.Event // the mailbox copies it, so one serves every send
}

// send posts an event from the rank that is running, to be received at the given time.
func (p *postOffice) send(to int32, at sim.Time, what uint32) {
	p.event.At, p.event.What = at, what
	p.context.Send(&p.boxes.at(to).pid, &p.event)
}

// prefetch reads the part of a postbox that a send needs.
func (p *postOffice) prefetch(rank int32) uint64 {
	box := p.boxes.at(rank)
	return uint64(box.pid.Id[0]) + uint64(box.mailbox.rank)
}

// ranksAddress is the first part of each rank's PID. The second is its number.
const ranksAddress = "ranks"

// actorSystem owns the ranks' actors.
type actorSystem struct {
	env    *environment
	root   *actor.RootContext
	props  *actor.Props
	actors table[rankActor]
	count  int
}

func newActorSystem(env *environment) *actorSystem {
	s := &actorSystem{env: env}
	// actor.NewActorSystem would also make 32,768 hash tables for the usual actors,
	// which takes longer than a small run.
	system := new(actor.ActorSystem)
	system.ProcessRegistry = &actor.ProcessRegistryValue{ActorSystem: system}
	system.ProcessRegistry.RegisterAddressResolver(s.resolve)
	s.root = actor.NewRootContext(system, actor.EmptyMessageHeader)
	s.props = actor.PropsFromProducer(nil, actor.WithSpawnFunc(s.spawnRank))
	env.post.context.root = s.root
	return s
}

// spawn adds actors until there are enough.
func (s *actorSystem) spawn(count int) error {
	more := max(count-s.count, 0)
	var names strings.Builder // one string for all saves an allocation for each
	names.Grow(more * len(strconv.Itoa(count)))
	for id := s.count; id < count; id++ {
		var digits [10]byte
		before := names.Len()
		names.Write(strconv.AppendInt(digits[:0], int64(id), 10))
		if _, err := s.root.SpawnNamed(s.props, names.String()[before:]); err != nil {
			return err
		}
	}
	return nil
}

// spawnRank makes the actor of the next rank.
func (s *actorSystem) spawnRank(_ *actor.ActorSystem, name string, _ *actor.Props, _ actor.SpawnerContext) (*actor.PID, error) {
	id := int32(s.count)
	s.count++
	s.actors.extend(id)
	s.env.post.boxes.extend(id)
	a, box := s.actors.at(id), s.env.post.boxes.at(id)
	a.env, a.id = s.env, id
	box.pid.Address, box.pid.Id = ranksAddress, name
	box.mailbox = mailbox{s, id}
	return &box.pid, nil
}

// resolve finds the mailbox of a PID. Proto.Actor asks once, and keeps the answer in the PID.
func (s *actorSystem) resolve(pid *actor.PID) (actor.Process, bool) {
	id, err := strconv.Atoi(pid.Id)
	return &s.env.post.boxes.at(int32(id)).mailbox, err == nil
}

// tell sends one of the World's messages to a rank, which has handled it when tell returns.
func (s *actorSystem) tell(rank int32, message any) {
	s.root.Send(&s.env.post.boxes.at(rank).pid, message)
}

// begin hands a rank its first message. Like Proto.Actor's Started, that comes from
// the system and not through the PID, so a PID is resolved only when a rank uses it.
func (s *actorSystem) begin(rank int32, order *start) { s.invoke(rank, order) }

// deliver hands events whose time has come to their actors.
func (s *actorSystem) deliver(events []sim.Event) {
	for i := range events {
		s.invoke(events[i].Target, &events[i])
	}
}

func (s *actorSystem) invoke(rank int32, message any) {
	a, context := s.actors.at(rank), &s.env.post.context
	context.self, context.message = &s.env.post.boxes.at(rank).pid, message
	a.Receive(context)
}
