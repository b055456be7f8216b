package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/collsim/collsim/internal/files/output"
)

// untilInterrupted ends with the first signal. A command that does not stop by
// itself, such as one that waits for input, is ended after a moment or at the second.
func untilInterrupted() context.Context {
	const grace = 3 * time.Second
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	go func() {
		<-signals
		cancel()
		select {
		case <-signals:
		case <-time.After(grace):
		}
		output.Abandon()
		os.Exit(exitInterrupted)
	}()
	return ctx
}
