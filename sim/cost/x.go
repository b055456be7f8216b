package cost

import (
	"os"
	"strings"
)

func X(s string) bool { return strings.Contains(os.Getenv("X"), s) }

var xZ0, xZAll, xZNoWait, xSlots, xTurns = X("z0"), X("zall"), X("znw"), X("s0"), X("t0")
