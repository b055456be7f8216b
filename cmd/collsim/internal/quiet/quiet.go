// Package quiet silences the standard logger, which collsim does not use. Under
// `ulimit -v`, as on many login nodes, Starlark logs a harmless failure while it
// is initialised. Go initialises packages in the order of their paths, so this
// one comes first.
package quiet

import (
	"io"
	"log"
)

var _ = func() bool {
	log.SetOutput(io.Discard)
	return true
}()
