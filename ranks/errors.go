package ranks

import (
	"errors"
	"fmt"

	"github.com/collsim/collsim/sim"
)

// Errors for runs that outgrow our integers.
var (
	ErrTooLong      = fmt.Errorf("the run lasts longer than the limit of %d days of virtual time", sim.Horizon/sim.Second/86400)
	ErrTooManyBytes = errors.New("a step sends more than the limit of 1 EiB")
)

// RankError is a mistake in one rank's program.
type RankError struct {
	Rank, Step int
	Line       int // a script's line, or 0
	Script     string
	Text       string // continues "rank N …"
}

func (e *RankError) Error() string {
	return fmt.Sprintf("rank %d%s %s", e.Rank, atLine(e.Script, e.Line), e.Text)
}

// Line names a line of a script, whose file may be unknown.
func Line(script string, line int) string {
	if script == "" {
		return fmt.Sprintf("line %d", line)
	}
	return fmt.Sprintf("%s:%d", script, line)
}

func atLine(script string, line int) string {
	if line == 0 {
		return ""
	}
	return " (" + Line(script, line) + ")"
}

func (env *environment) nameScripts(err error) {
	if env.config.Script == nil {
		return
	}
	if e, is := errors.AsType[*RankError](err); is {
		e.Script = env.config.Script(e.Step)
	} else if e, is := errors.AsType[*DeadlockError](err); is {
		for i, b := range e.Blocked {
			e.Blocked[i].Script = env.config.Script(b.Step)
		}
	}
}
