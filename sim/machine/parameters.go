package machine

import (
	"slices"
	"sync"

	"github.com/collsim/collsim/sim"
)

// Parameters is the one table of what a machine file may say. Reading, writing,
// the schema, sweeps and calibration all go by it. Values are applied in this
// order, so a figure overrides the curve that implies it.
func Parameters() []*Parameter { return parameters() }

var parameters = sync.OnceValue(func() []*Parameter {
	return slices.Concat(
		general(),
		only(Hierarchical, curve("network.curve", "Ping-pong times between two nodes on one switch, by size. Sets latency and bandwidth.",
			func(m *Machine) *Curve { return &m.Network.Curve }, (*Machine).SetNetworkCurve)),
		betweenNodes(),
		only(LogGOPS, logGOPS()...),
		only(Hierarchical, slices.Concat(network(), topology(), levels(), nodeProtocol(), sharedMemory(), cacheParameters(), memory(), library(), operatingSystem(), evidence())...),
	)
})

func general() []*Parameter {
	return []*Parameter{
		text("name", "What results call the machine.", func(m *Machine) *string { return &m.Name }),
		text("description", "What the machine is.", func(m *Machine) *string { return &m.Description }),
		text("source", "Where its figures come from.", func(m *Machine) *string { return &m.Source }),
		text("model", "The cost model.", func(m *Machine) *string { return (*string)(&m.Model) },
			string(Hierarchical), string(Hockney), string(LogGOPS)),
		count("node.sockets", "Sockets in a node.", 1, 64, func(m *Machine) *int { return &m.Node.Sockets }),
		count("node.numa_per_socket", "NUMA domains in a socket.", 1, 64, func(m *Machine) *int { return &m.Node.NumaPerSocket }),
		count("node.l3_per_numa", "L3 caches in a NUMA domain.", 1, 1024, func(m *Machine) *int { return &m.Node.L3PerNuma }),
		count("node.cores_per_l3", "Cores that share an L3 cache.", 1, MaxCores, func(m *Machine) *int { return &m.Node.CoresPerL3 }),
		number("node.layout", "For an uneven node, in place of the four counts: the cores of each L3 cache, by socket and NUMA domain.", 0, 0, 0,
			func(m *Machine) *Layout { return &m.Node.Layout }),
		number("node.l3_scale", "If L3 caches differ in size: each, as a multiple of memory.cache_per_core × the most cores on one.", 0, 0, 0,
			func(m *Machine) *Scales { return &m.Node.L3Scale }),
	}
}

func betweenNodes() []*Parameter {
	bandwidth := rate("bandwidth", "Rate of long messages between two nodes, through one NIC; hockney's 1/β.", 1.5,
		func(m *Machine) *sim.Rate { return &m.Bandwidth })
	bandwidth.Models = []Model{Hierarchical, Hockney}
	return []*Parameter{
		duration("latency", "One-way time of a short message between two nodes on one switch; hockney's α; loggops' L.", 1.5,
			func(m *Machine) *sim.Duration { return &m.Latency }),
		bandwidth,
	}
}

func logGOPS() []*Parameter {
	return []*Parameter{
		duration("overhead", "o: CPU time to send or to receive a message.", 1.5, func(m *Machine) *sim.Duration { return &m.Overhead }),
		duration("gap", "g: least time between two messages of a rank.", 1.5, func(m *Machine) *sim.Duration { return &m.Gap }),
		pace("gap_per_byte", "G: network time per byte.", func(m *Machine) *sim.Pace { return &m.GapPerByte }),
		pace("overhead_per_byte", "O: CPU time per byte.", func(m *Machine) *sim.Pace { return &m.OverheadPerByte }),
		size("eager_limit", "S: the longest message whose sender does not wait for the receiver.", func(m *Machine) *sim.Bytes { return &m.EagerLimit }),
	}
}

// protocol is the parameters that both kinds of transport have. Naming a transport sets the others.
func protocol(section string, of func(*Machine) *Protocol, defaults func(Transport) Protocol, choices ...Transport) []*Parameter {
	transport := text(section+".transport", "The software that carries these messages. Sets the limits below.",
		func(m *Machine) *string { return (*string)(&of(m).Transport) })
	for _, choice := range choices {
		transport.Choices = append(transport.Choices, string(choice))
	}
	transport.Then = func(m *Machine) { *of(m) = defaults(of(m).Transport) }
	return []*Parameter{
		transport,
		size(section+".rendezvous_from", "Size from which a non-blocking send waits for its receiver.", func(m *Machine) *sim.Bytes { return &of(m).RendezvousFrom }),
		size(section+".blocking_rendezvous_from", "The same for a blocking send.", func(m *Machine) *sim.Bytes { return &of(m).BlockingRendezvousFrom }),
	}
}

func nodeProtocol() []*Parameter {
	return append(protocol("shared_memory", func(m *Machine) *Protocol { return &m.SharedMemory.Protocol }, Transport.NodeProtocol, UCX, Vader),
		count("shared_memory.queue_slots", "Fragments of about 8 KiB that a rank's queue holds before senders wait; 0 for no limit.", 0, 1<<20,
			func(m *Machine) *int { return &m.SharedMemory.QueueSlots }))
}

func network() []*Parameter {
	return append(protocol("network", func(m *Machine) *Protocol { return &m.Network.Protocol }, Transport.NetworkProtocol, UCX, TCP, Libfabric),
		factor("network.protocol_cost", "Scales the curve's excess over latency + size / bandwidth.", 0, 1000, 1,
			func(m *Machine) *float64 { return &m.Network.ProtocolCost }),
		duration("network.send_overhead", "Sender's CPU time for a short message.", 1.5,
			func(m *Machine) *sim.Duration { return &m.Network.SendOverhead }),
		duration("network.receive_overhead", "Receiver's CPU time for a short message.", 0.5,
			func(m *Machine) *sim.Duration { return &m.Network.ReceiveOverhead }),
		rate("network.copy_rate", "Rate at which each end copies an eager message.", 1,
			func(m *Machine) *sim.Rate { return &m.Network.CopyRate }),
		count("network.nics", "NICs in a node. They go to the sockets in turn, and each rank uses one.", 1, 64,
			func(m *Machine) *int { return &m.Network.NICs }),
		factor("network.nic_capacity", "What a NIC carries for many pairs, as a multiple of bandwidth.", 1, 100, 0.7,
			func(m *Machine) *float64 { return &m.Network.NICCapacity }),
		factor("network.duplex", "What a NIC carries in both directions together, as a multiple of one direction.", 1, 2, 0.2,
			func(m *Machine) *float64 { return &m.Network.Duplex }),
		ceiling(number("network.message_rate", "Messages a second that one NIC sends, and receives, at most.", 1, 1e15, 3,
			func(m *Machine) *PerSecond { return &m.Network.MessageRate })),
		size("network.header", "Bytes that each message adds on the wire.", func(m *Machine) *sim.Bytes { return &m.Network.Header }),
	)
}

func topology() []*Parameter {
	return []*Parameter{
		text("network.topology", "How switches are joined.", func(m *Machine) *string { return (*string)(&m.Network.Topology) },
			string(OneSwitch), string(FatTree), string(Dragonfly)),
		count("network.nodes_per_switch", "Nodes on a leaf switch.", 1, 1<<20, func(m *Machine) *int { return &m.Network.NodesPerSwitch }),
		count("network.switches_per_group", "Leaf switches in a dragonfly's group or a fat tree's pod; 0 for a fat tree of two levels.", 0, 1<<20,
			func(m *Machine) *int { return &m.Network.SwitchesPerGroup }),
		duration("network.hop_latency", "Latency of each switch after the first.", 1.5,
			func(m *Machine) *sim.Duration { return &m.Network.HopLatency }),
		duration("network.group_latency", "Further latency between groups, for their long cables.", 1,
			func(m *Machine) *sim.Duration { return &m.Network.GroupLatency }),
		factor("network.oversubscription", "What a switch's nodes can send, over what its uplinks carry.", 1, 1000, 1,
			func(m *Machine) *float64 { return &m.Network.Oversubscription }),
		factor("network.group_oversubscription", "What a group's nodes can send, over what can leave the group.", 1, 1000, 1,
			func(m *Machine) *float64 { return &m.Network.GroupOversubscription }),
	}
}

// levels runs from far to near, so that of two names for one level the nearer wins.
func levels() []*Parameter {
	var all []*Parameter
	for _, level := range []Level{SameNode, SameSocket, SameNuma, SameL3} {
		prefix := "levels." + level.String() + "."
		link := func(m *Machine) *Link { return &m.Levels[m.Node.Innermost(level)] }
		for _, p := range []*Parameter{
			number(prefix+"single_copy_from", "Size at which the ping-pong of this curve changed from two copies to one.", 1024, 1<<40, 0,
				func(m *Machine) *sim.Bytes { return &link(m).SingleCopyFrom }),
			curve(prefix+"curve", "Ping-pong times at this level, by size. Sets the five figures below.",
				func(m *Machine) *Curve { return &link(m).Curve }, func(m *Machine, c Curve) { link(m).SetCurve(c) }),
			duration(prefix+"latency", "One-way time of a short message.", 0.7, func(m *Machine) *sim.Duration { return &link(m).Latency }),
			duration(prefix+"step", "Further time of a message of 512 bytes, which needs more than one cache line.", 0.7, func(m *Machine) *sim.Duration { return &link(m).Step }),
			rate(prefix+"eager_bandwidth", "Rate of messages that are copied twice.", 1, func(m *Machine) *sim.Rate { return &link(m).EagerBandwidth }),
			duration(prefix+"setup", "Fixed time of a message that is copied once.", 0.7, func(m *Machine) *sim.Duration { return &link(m).Setup }),
			rate(prefix+"bandwidth", "Rate of messages that are copied once.", 1, func(m *Machine) *sim.Rate { return &link(m).Bandwidth }),
		} {
			p.Level = &level
			all = append(all, p)
		}
	}
	return all
}

func sharedMemory() []*Parameter {
	return []*Parameter{
		factor("shared_memory.sender_latency_share", "Share of a level's latency for which the sender is busy.", 0, 0.75, 1,
			func(m *Machine) *float64 { return &m.SharedMemory.SenderLatencyShare }),
		factor("shared_memory.sender_copy_share", "Share of an eager message's copying that is the sender's.", 0, 1, 1,
			func(m *Machine) *float64 { return &m.SharedMemory.SenderCopyShare }),
		factor("shared_memory.writer_switch", "Cost of writing to a queue that another rank wrote last, in latencies.", 0, 100, 1,
			func(m *Machine) *float64 { return &m.SharedMemory.WriterSwitch }),
		factor("shared_memory.crowding", "Further delay of a message in a full node, in latencies.", 0, 100, 1,
			func(m *Machine) *float64 { return &m.SharedMemory.Crowding }),
		factor("shared_memory.congestion", "The same, if all the ranks have just sent a message.", 0, 100, 1,
			func(m *Machine) *float64 { return &m.SharedMemory.Congestion }),
		factor("shared_memory.eager_traffic", "Load on the memory of two copies, as a multiple of one.", 0, 100, 0.7,
			func(m *Machine) *float64 { return &m.SharedMemory.EagerTraffic }),
		factor("shared_memory.eager_crossing", "The same for the load on the DRAM, between two L3 caches.", 0, 100, 0.7,
			func(m *Machine) *float64 { return &m.SharedMemory.EagerCrossing }),
		factor("shared_memory.fresh_data", "Further cost of a single copy of data that the sender has just written, in eager copies.", 0, 100, 1,
			func(m *Machine) *float64 { return &m.SharedMemory.FreshData }),
		factor("shared_memory.fresh_data_hold", "Share of that cost for which other readers of the sender wait.", 0, 100, 1,
			func(m *Machine) *float64 { return &m.SharedMemory.FreshDataHold }),
		factor("shared_memory.setup_hold", "Share of a single copy's setup for which they wait too.", 0, 1, 1,
			func(m *Machine) *float64 { return &m.SharedMemory.SetupHold }),
		factor("shared_memory.cross_socket", "How much longer a reader on another socket holds the sender's memory.", 0, 100, 1,
			func(m *Machine) *float64 { return &m.SharedMemory.CrossSocket }),
	}
}

func memory() []*Parameter {
	return []*Parameter{
		ceiling(rate("memory.bandwidth", "Rate at which all its cores together can copy into a NUMA domain, in cache.", 1, func(m *Machine) *sim.Rate { return &m.Memory.Bandwidth })),
		rate("memory.copy_rate", "Rate at which one core copies, in cache.", 1, func(m *Machine) *sim.Rate { return &m.Memory.CopyRate }),
		rate("memory.reduce_rate", "Rate at which one core reduces, in cache.", 1, func(m *Machine) *sim.Rate { return &m.Memory.ReduceRate }),
		duration("memory.work_start", "Fixed time of a copy or a reduction.", 0.7, func(m *Machine) *sim.Duration { return &m.Memory.WorkStart }),
		number("memory.cache_per_core", "L3 cache, divided by the cores that share it.", 0, 1<<50, 0.7, func(m *Machine) *sim.Bytes { return &m.Memory.CachePerCore }),
		rate("memory.uncached_rate", "Rate at which one core copies or reduces, out of cache.", 0.5, func(m *Machine) *sim.Rate { return &m.Memory.UncachedRate }),
		ceiling(rate("memory.dram_bandwidth", "Rate at which all the cores of a socket together can do so.", 1, func(m *Machine) *sim.Rate { return &m.Memory.DRAMBandwidth })),
		size("memory.map_from", "Size from which malloc maps new pages for each scratch buffer; 0 for never.", func(m *Machine) *sim.Bytes { return &m.Memory.MapFrom }),
		rate("memory.map_rate", "Rate at which a rank faults such pages in.", 0.7, func(m *Machine) *sim.Rate { return &m.Memory.MapRate }),
	}
}

func library() []*Parameter {
	return []*Parameter{
		forBothTransports("rendezvous_from", func(p *Protocol) *sim.Bytes { return &p.RendezvousFrom }),
		forBothTransports("blocking_rendezvous_from", func(p *Protocol) *sim.Bytes { return &p.BlockingRendezvousFrom }),
		duration("mpi.call_overhead", "What a benchmark adds to each call that it times.", 0, func(m *Machine) *sim.Duration { return &m.MPI.CallOverhead }),
		duration("mpi.datatype_cost", "Time to make and free a derived datatype with gaps, as Bruck's all-to-all does in each round.", 0.7,
			func(m *Machine) *sim.Duration { return &m.MPI.DatatypeCost }),
		duration("mpi.skew", "How late noise makes the last rank at a barrier of PICO's loop.", 1.5, func(m *Machine) *sim.Duration { return &m.MPI.Skew }),
	}
}

func operatingSystem() []*Parameter {
	return []*Parameter{
		duration("os.pause", "How long the operating system, now and then, takes a core away; 0 for never.", 0.3, func(m *Machine) *sim.Duration { return &m.OS.Pause }),
		number("os.interval", "Mean time between two such pauses of one core.", float64(sim.Microsecond), float64(1e5*sim.Second), 1.5,
			func(m *Machine) *sim.Duration { return &m.OS.Interval }),
	}
}

func forBothTransports(name string, field func(*Protocol) *sim.Bytes) *Parameter {
	p := size("mpi."+name, "Sets both network."+name+" and shared_memory."+name+".", func(m *Machine) *sim.Bytes { return field(&m.Network.Protocol) })
	p.Then = func(m *Machine) { *field(&m.SharedMemory.Protocol) = *field(&m.Network.Protocol) }
	p.Shorthand = true
	return p
}

func ceiling(p *Parameter) *Parameter {
	p.Ceiling = true
	return p
}

func only(model Model, all ...*Parameter) []*Parameter {
	for _, p := range all {
		p.Models = []Model{model}
	}
	return all
}

func number[T any](path, doc string, least, most, spread float64, field func(*Machine) *T) *Parameter {
	return &Parameter{Path: path, Doc: doc, Min: least, Max: most, Spread: spread, Field: func(m *Machine) any { return field(m) }}
}

func duration(path, doc string, spread float64, field func(*Machine) *sim.Duration) *Parameter {
	return number(path, doc, 0, float64(1000*sim.Second), spread, field)
}

func rate(path, doc string, spread float64, field func(*Machine) *sim.Rate) *Parameter {
	return number(path, doc, 1, 1e21, spread, field)
}

func pace(path, doc string, field func(*Machine) *sim.Pace) *Parameter {
	return number(path, doc, 0, float64(sim.Second), 1.5, field)
}

func size(path, doc string, field func(*Machine) *sim.Bytes) *Parameter {
	return number(path, doc, 0, 1<<60, 0, field)
}

func factor(path, doc string, least, most, spread float64, field func(*Machine) *float64) *Parameter {
	return number(path, doc, least, most, spread, field)
}

func count(path, doc string, least, most float64, field func(*Machine) *int) *Parameter {
	return number(path, doc, least, most, 0, field)
}

func text(path, doc string, field func(*Machine) *string, choices ...string) *Parameter {
	return &Parameter{Path: path, Doc: doc, Choices: choices, Field: func(m *Machine) any { return field(m) }}
}

func curve(path, doc string, field func(*Machine) *Curve, set func(*Machine, Curve)) *Parameter {
	return &Parameter{Path: path, Doc: doc, SetCurve: set, Field: func(m *Machine) any { return field(m) }}
}
