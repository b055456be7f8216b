// Command example adds an algorithm to collsim, and times it beside the one that
// Open MPI would choose. It works just the same in a module of your own.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/run"
	"github.com/collsim/collsim/sim/machine"
)

// relay passes the data from each rank to the next.
func relay(c coll.Comm, a coll.Args) {
	next, previous := (c.Rank()+1)%c.Size(), (c.Rank()+c.Size()-1)%c.Size()
	if c.Rank() != a.Root {
		c.Recv(a.Recv, previous)
	}
	if next != a.Root {
		c.Send(a.Recv, next)
	}
}

func main() {
	own := &coll.Algorithm{Collective: coll.Bcast, Name: "relay", Run: relay}
	scenario := &scenarios.Scenario{
		Ranks:   8,
		Machine: machine.Default(),
		Steps: []scenarios.Step{
			{Collective: coll.Bcast, Count: 1024, Root: 3, Custom: own},
			{Collective: coll.Bcast, Count: 1024, Root: 3},
		},
	}
	result, err := run.Run(context.Background(), scenario, run.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range result.Steps {
		fmt.Printf("%s %s: %d messages, data %s, %v\n", step.Component, step.Algorithm, step.Messages, step.Check, step.Latency.Max)
	}
}
