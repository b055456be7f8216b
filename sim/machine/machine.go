// Package machine describes a cluster: the layout of its nodes, where ranks
// are placed on them, and the figures that the cost models read.
package machine

import "github.com/collsim/collsim/sim"

// Model names a cost model.
type Model string

// The cost models.
const (
	Hierarchical Model = "hierarchical"
	Hockney      Model = "hockney"
	LogGOPS      Model = "loggops"
)

// Machine is a cluster with as many equal nodes as a run needs.
type Machine struct {
	Name  string
	Model Model
	Node  Node

	Latency   sim.Duration // hockney's α, and loggops' L
	Bandwidth sim.Rate     // hockney's 1/β

	Overhead        sim.Duration // loggops' o
	Gap             sim.Duration // loggops' g
	GapPerByte      sim.Pace     // loggops' G
	OverheadPerByte sim.Pace     // loggops' O
	EagerLimit      sim.Bytes    // loggops' S
}

// Default is the machine of a scenario that names none.
func Default() Machine {
	return Machine{
		Model: Hierarchical,
		Node:  Node{Sockets: 2, NumaPerSocket: 1, L3PerNuma: 1, CoresPerL3: 32},
	}
}

// Node is the layout of one node.
type Node struct {
	Sockets       int
	NumaPerSocket int
	L3PerNuma     int
	CoresPerL3    int
}

// Cores is the number of cores in the node.
func (n Node) Cores() int { return n.Sockets * n.NumaPerSocket * n.L3PerNuma * n.CoresPerL3 }
