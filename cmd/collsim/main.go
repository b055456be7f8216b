// Collsim simulates MPI collectives as Open MPI runs them.
package main

import (
	"os"

	"github.com/collsim/collsim/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
