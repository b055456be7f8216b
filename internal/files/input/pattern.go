package input

import (
	"regexp"
	"sync"
)

// Pattern compiles an expression when it is first needed, which keeps the start of every command quick.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
