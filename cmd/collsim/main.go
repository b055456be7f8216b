// Collsim simulates MPI collectives as Open MPI runs them.
package main

import (
	"os"

	_ "github.com/collsim/collsim/cmd/collsim/internal/quiet"
	"github.com/collsim/collsim/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
