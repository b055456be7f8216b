// Command library adds a component with a two-level broadcast to Open MPI, and
// compares the two libraries in one sweep. It works just the same in a module of your own.
package main

import (
	"context"
	"embed"
	"fmt"
	"log"
	"slices"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/scenarios/batch"
	"github.com/collsim/collsim/scenarios/run"
)

var twoLevel = &coll.Algorithm{
	Collective: coll.Bcast,
	Name:       "two_level",
	Idea:       "The data goes to one rank on each node, and then to the other ranks there.",
	Run: func(c coll.Comm, a coll.Args) {
		split := c.SplitByNode()
		rootInNode, rootAcross := split.Locate(a.Root)
		if split.Node.Rank() == rootInNode {
			split.Across.Bcast(a.Recv, rootAcross)
		}
		split.Node.Bcast(a.Recv, rootInNode)
	},
}

var levels = &coll.Component{
	Name:       "levels",
	Algorithms: []*coll.Algorithm{twoLevel},
	Menu:       &coll.Menu{}, // a step can name the algorithms
	Open:       func(coll.Env) (coll.Query, error) { return bid, nil },
}

// bid is above tuned's 30, so that the component also serves a step that names no algorithm.
func bid(comm coll.Communicator) coll.Bid {
	if comm.Group.IsInter() || comm.OneNode {
		return coll.Decline("it is for one group of ranks on several nodes")
	}
	if counts := comm.RanksPerNode(); slices.Min(counts) != slices.Max(counts) {
		return coll.Decline("the nodes have different numbers of ranks")
	}
	return coll.Offer(35, coll.Serving(twoLevel))
}

//go:embed compare.yaml
var files embed.FS

func main() {
	mine := algorithms.Default().With("mine", levels)
	file, err := scenarios.Load("compare.yaml", scenarios.Options{FS: files, Libraries: []*coll.Library{mine}})
	if err != nil {
		log.Fatal(err)
	}
	document, _ := batch.Run(context.Background(), file, run.Options{}) // each point has its own error
	for _, r := range document.Runs {
		if r.Error != "" {
			fmt.Printf("%v: %s\n", r.Point, r.Error)
			continue
		}
		step := r.Steps[0]
		network := step.ByLevel[len(step.ByLevel)-1]
		fmt.Printf("%v: %s %s, %d of %d messages between nodes, data %s, %v\n",
			r.Point, step.Component, step.Algorithm, network.Messages, step.Messages, step.Check, step.Latency.Max)
	}
}
