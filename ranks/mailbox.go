package ranks

import (
	"fmt"
	"log/slog"
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/collsim/collsim/sim"
)

type eventKind uint32

const (
	wakeUp         eventKind = iota
	messageArrives           // its subject is a message
	legEnds                  // a message
	sendCompletes            // a request slot

	eventKindBits = 2
)

func decodeEvent(what uint32) (kind eventKind, subject int32) {
	return eventKind(what % (1 << eventKindBits)), int32(what >> eventKindBits)
}

// post sends an event from the rank that is running to a rank's actor.
func (w *World) post(at sim.Time, to int32, kind eventKind, subject int32) {
	if at >= sim.Horizon {
		w.fail(ErrTooLong)
		return
	}
	w.outgoing = sim.Event{At: at, Target: to, What: uint32(subject)<<eventKindBits | uint32(kind)}
	w.context.Send(w.address, &w.outgoing)
}

// mailbox is the Proto.Actor mailbox that all ranks share. It stores nothing
// itself: events go into the world's queue, which hands each to its rank's
// actor in order of virtual time, on the goroutine that called Run.
type mailbox struct{ world *World }

func (m mailbox) PostUserMessage(event any) { m.world.queue.Push(*event.(*sim.Event)) }

// PostSystemMessage only ever gets Started, for which a rank has nothing to do.
func (mailbox) PostSystemMessage(any) {}

func (m mailbox) RegisterHandlers(invoker actor.MessageInvoker, _ actor.Dispatcher) {
	m.world.actors = append(m.world.actors, invoker)
}

func (mailbox) Start() {}

func (mailbox) UserMessageCount() int { return 0 }

func (w *World) startActorSystem() {
	w.system = actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
		return slog.New(slog.DiscardHandler)
	}))
	w.system.EventStream.Subscribe(func(event any) {
		if lost, ok := event.(*actor.DeadLetterEvent); ok {
			w.fail(fmt.Errorf("a message to %v was lost", lost.PID))
		}
	})
	w.address, _ = w.system.ProcessRegistry.Add(actor.NewActorProcess(mailbox{w}), "ranks")
	w.props = actor.PropsFromProducer(
		func() actor.Actor { return w.ranks.at(int32(len(w.actors))) },
		actor.WithMailbox(func() actor.Mailbox { return mailbox{w} }),
	)
}

// spawn adds actors until there are enough. Ranks are reached through the shared
// mailbox, so each leaves the registry at once: a million entries there would
// take longer to make than a broadcast takes to simulate.
func (w *World) spawn(count int) error {
	w.actors = slices.Grow(w.actors, max(count-len(w.actors), 0))
	const name = ""
	registry := w.system.ProcessRegistry.LocalPIDs.GetBucket(name)
	for len(w.actors) < count {
		w.ranks.extend(int32(len(w.actors)))
		if _, err := w.system.Root.SpawnNamed(w.props, name); err != nil {
			return fmt.Errorf("spawning a rank: %w", err)
		}
		registry.Remove(name)
	}
	return nil
}
