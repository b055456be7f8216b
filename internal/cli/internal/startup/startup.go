// Package startup keeps Starlark from harming a process under `ulimit -v`.
//
// As Starlark's package is initialised, it maps 4 GiB of addresses to make its
// integers faster. Under a low limit that fails, and it logs a line that means
// nothing to our users. Under a slightly higher one it takes nearly all there is.
//
// Go initialises packages in order of import path, as far as their imports allow.
// So this one comes first, as long as it imports only what Starlark imports too.
package startup

import (
	"io"
	"log"
)

var (
	logOutput           = log.Writer()
	restoreAddressLimit = lowerAddressLimit()
)

func init() { log.SetOutput(io.Discard) } //nolint:gochecknoinits // it must run before Starlark's

// Finish undoes what the package has changed. Call it first in main.
func Finish() {
	log.SetOutput(logOutput)
	restoreAddressLimit()
}
