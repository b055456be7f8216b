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

// Machine is a cluster with as many equal nodes as a run needs. Start from
// Default; Parameters says what each field means. A copy is independent of the
// original, as long as curves are replaced and never edited.
type Machine struct {
	Name        string
	Description string
	Source      string
	Model       Model
	Node        Node
	// Warnings are about how the node's layout was read.
	Warnings []string

	Latency   sim.Duration // between nodes; hockney's α, and loggops' L
	Bandwidth sim.Rate     // between nodes; hockney's 1/β

	Overhead        sim.Duration // loggops' o
	Gap             sim.Duration // loggops' g
	GapPerByte      sim.Pace     // loggops' G
	OverheadPerByte sim.Pace     // loggops' O
	EagerLimit      sim.Bytes    // loggops' S

	// The rest is the hierarchical model's.
	Network      Interconnect
	Levels       [Network]Link
	SharedMemory SharedMemory
	Caches       Caches
	Memory       Memory
	MPI          Library
	OS           OS
	Evidence     Evidence
}

// SharedMemory is how messages inside a node divide their cost and disturb each other.
type SharedMemory struct {
	Protocol
	SenderLatencyShare float64
	SenderCopyShare    float64
	WriterSwitch       float64
	Crowding           float64
	Congestion         float64
	EagerTraffic       float64
	EagerCrossing      float64
	FreshData          float64
	FreshDataHold      float64
	SetupHold          float64
	CrossSocket        float64
}

// Memory is the speed of local work.
type Memory struct {
	Bandwidth  sim.Rate
	CopyRate   sim.Rate
	ReduceRate sim.Rate
	WorkStart  sim.Duration

	CachePerCore  sim.Bytes
	UncachedRate  sim.Rate
	DRAMBandwidth sim.Rate

	MapFrom sim.Bytes
	MapRate sim.Rate
}

// Library is what the MPI library adds.
type Library struct {
	CallOverhead sim.Duration
	DatatypeCost sim.Duration
	Skew         sim.Duration
}

const ns = sim.Nanosecond

// Default is the machine of a scenario that names none: two-socket nodes on
// 100 Gb/s InfiniBand, running Open MPI over UCX.
func Default() Machine {
	return Machine{
		Model:     Hierarchical,
		Node:      Node{Sockets: 2, NumaPerSocket: 1, L3PerNuma: 1, CoresPerL3: 32},
		Latency:   1000 * ns,
		Bandwidth: 12.2 * sim.GBps,

		Overhead: 150 * ns, Gap: 150 * ns, GapPerByte: 80, EagerLimit: 65535,

		Network: Interconnect{
			Protocol: UCX.NetworkProtocol(), ProtocolCost: 1,
			SendOverhead: 150 * ns, ReceiveOverhead: 100 * ns, CopyRate: 6 * sim.GBps,
			NICs: 1, NICCapacity: 1, Duplex: 1.8, MessageRate: 100e6, Header: 40,
			Topology: FatTree, NodesPerSwitch: 16, HopLatency: 250 * ns,
			Oversubscription: 1, GroupOversubscription: 1,
		},
		Levels: [Network]Link{
			SameL3:     TypicalLink(200 * ns),
			SameNuma:   TypicalLink(330 * ns),
			SameSocket: TypicalLink(380 * ns),
			SameNode:   TypicalLink(450 * ns),
		},
		SharedMemory: SharedMemory{
			Protocol:           UCX.NodeProtocol(),
			SenderLatencyShare: 0.3, SenderCopyShare: 0.6, WriterSwitch: 0.2, Crowding: 0.9, Congestion: 0.8, EagerTraffic: 1.5, EagerCrossing: 1.5,
			FreshData: 1, FreshDataHold: 0.7, SetupHold: 0.15, CrossSocket: 1.6,
		},
		Caches: defaultCaches(),
		Memory: Memory{
			Bandwidth: 50 * sim.GBps, CopyRate: 20 * sim.GBps, ReduceRate: 10 * sim.GBps,
			WorkStart: 35 * ns, CachePerCore: 2 * sim.MiB, UncachedRate: 7 * sim.GBps, DRAMBandwidth: 35 * sim.GBps,
			MapFrom: 32 * sim.MiB, MapRate: 2.5 * sim.GBps,
		},
		OS:  OS{Interval: 20 * sim.Second},
		MPI: Library{CallOverhead: 30 * ns, DatatypeCost: 3000 * ns, Skew: 4000 * ns},
	}
}
