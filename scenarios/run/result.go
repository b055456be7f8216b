package run

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/scenarios"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// NoAlgorithm is what results call the algorithm of a call that returns at once.
const NoAlgorithm = "none"

func describe(s *scenarios.Scenario) results.Run {
	r := results.Run{Name: s.Name, Library: s.LibraryOrDefault().Name, Ranks: s.Ranks, Machine: s.Machine.Name, Model: string(s.Machine.Model)}
	for _, c := range s.Baseline {
		r.Baseline = append(r.Baseline, results.Coordinate(c))
	}
	return r
}

// Describe is the part of a result that is known without simulating, but for the steps.
func (p *Plan) Describe() results.Run {
	r := describe(p.Scenario)
	r.Nodes, r.Warnings = p.Placement.Nodes(), p.Warnings
	return r
}

// Describe is the part of a step's result that is known without simulating.
func (s *PlannedStep) Describe() results.Step {
	r := results.Step{Collective: results.Compute, Name: s.Name, Check: results.Skipped}
	if s.Wait != "" {
		r.Collective, r.WaitsFor = results.Wait, s.Wait
	}
	if !s.IsCall() {
		return r
	}
	r.Collective, r.Nonblocking, r.Comm, r.Size = s.CallName(), s.Nonblocking, s.Comm, s.size()
	if s.Collective != coll.Barrier {
		r.Datatype = s.Type.String()
	}
	if s.Collective.Reduces() {
		r.Op = s.Op.String()
	}
	if s.Choice == nil {
		r.Choice = results.Choice{
			Component: s.Table.Owner(s.Collective), Selected: NoAlgorithm, Algorithm: NoAlgorithm,
			Reason: "there is nothing to move, so MPI returns before it asks the component",
		}
		return r
	}
	r.Choice, r.Idea = describeChoice(s.Choice), s.Choice.Algorithm.Idea
	r.Nested, r.Withdrawal = describeCalls(s.Choice.Planned()), s.describeWithdrawal()
	return r
}

// size is in bytes as OSU prints it.
func (s *PlannedStep) size() sim.Bytes {
	count := s.Count
	switch {
	case s.Collective.ReducesAndScatters():
		count = s.call.Part(0).Args.Send.Count()
	case s.Counts != nil:
		count = mean(s.Counts)
	case s.Matrix != nil:
		count = mean(s.Matrix...)
	}
	return sim.Bytes(count) * s.Type.Size()
}

func mean(rows ...[]int64) int64 {
	var sum int64
	for _, row := range rows {
		for _, count := range row {
			sum += count
		}
	}
	return sum / int64(len(rows)*len(rows[0]))
}

func describeChoice(c *coll.Choice) results.Choice {
	r := results.Choice{
		Component: c.Component, Delegate: c.Delegate,
		Selected: c.Selected.Name, Algorithm: c.Algorithm.Name, Reason: c.Reason,
	}
	if c.Algorithm.Knobs&coll.SegmentSize != 0 {
		r.SegmentSize = c.Tuning.SegmentSize
	}
	for _, f := range c.Fallbacks {
		r.Fallbacks = append(r.Fallbacks, results.Fallback{To: f.To.Name, Because: f.Because})
	}
	return r
}

func describeCalls(calls []*coll.Call) []results.Call {
	var described []results.Call
	for _, call := range calls {
		r := results.Call{Collective: call.Collective.CallName(call.Choice.Algorithm.Nonblocking), Choice: describeChoice(call.Choice)}
		if c := call.Choice; c.Level != coll.Unsplit {
			r.Part = results.Part{Level: c.Level.String(), Ranks: c.Shape.Ranks, Size: c.Shape.Bytes(), Exception: call.Unplanned}
		}
		r.Nested = describeCalls(call.Nested)
		described = append(described, r)
	}
	return described
}

func (s *simulation) result() results.Run {
	r := s.plan.Describe()
	if s.trace != nil {
		r.Recording = s.recording()
	}
	for i := range s.steps {
		step := s.stepResult(i)
		step.Range = s.plan.stepRange(s.steps[i].PlannedStep, &step)
		r.Steps = append(r.Steps, step)
	}
	if s.plan.Scenario.Measure == scenarios.Flow {
		r.Application = s.application(r.Steps)
		r.Application.Range = iterationRange(s.plan.Scenario, r.Application, r.Steps)
	}
	return r
}

// figuresOf is those of one call of a step that has run.
func (s *simulation) figuresOf(index int) *figures {
	step := &s.steps[index]
	if step.folded != nil {
		return step.folded
	}
	l, repeats := s.plan.loopFor(step.Step), iterations(s.plan.Scenario)
	return &figures{
		ranks: s.plan.Scenario.Ranks, byLevel: step.tally.ByLevel, busiestLink: step.busiestLink,
		latency: s.watch.steps[index].latency((l.calls - l.warmUp) * repeats), rendezvous: s.rendezvous[index] / int64(l.calls*repeats),
	}
}

func (s *simulation) stepResult(index int) results.Step {
	step, found := &s.steps[index], s.figuresOf(index)
	r, l := step.Describe(), s.plan.loopFor(step.Step)
	r.Latency, r.Rendezvous, r.SimulatedRanks = found.latency, found.rendezvous, found.ranks
	if !step.IsCall() {
		return r
	}
	quiet := r.Latency
	r.Latency = s.plan.withPauses(step.PlannedStep, quiet)
	step.paused = sim.Duration(r.Latency.Max - quiet.Max)
	r.Latency, r.Textbook = s.plan.withCallOverhead(r.Latency), s.plan.textbook(step.PlannedStep)

	if first, _ := step.comm.seat(0); step.Choice != nil {
		r.Nested = describeCalls(step.calls[max(first, 0)].Nested[0].Nested)
	}
	if l.barrier && len(s.barrierCalls.Nested) > 0 {
		r.LoopBarrier = &describeCalls(s.barrierCalls.Nested[:1])[0].Choice
	}
	for level, traffic := range found.byLevel {
		r.Messages, r.Bytes = r.Messages+traffic.Messages, r.Bytes+traffic.Bytes
		if traffic.Messages > 0 {
			r.ByLevel = append(r.ByLevel, results.LevelTraffic{Level: machine.Level(level).String(), Messages: traffic.Messages, Bytes: traffic.Bytes})
		}
	}
	r.BusiestLink = found.busiestLink
	if t := step.tally.Shared; t.SegmentBytes > 0 {
		r.Shared = &results.Shared{Fragments: t.Fragments, FlagWrites: t.FlagWrites, BytesCopied: t.BytesCopied, MappedBytes: t.SegmentBytes}
	}
	s.verdict(step, &r)
	if s.plan.options.Detail {
		r.Detail = step.detail()
	}
	return r
}

func (s *stepState) detail() *results.Detail {
	size := len(s.tally.Sends)
	d := &results.Detail{
		Sends: describePostings(s.tally.Sends), Recvs: describePostings(s.tally.Receives),
		CRC32: make([]*string, size), Components: make([]string, size),
		SegmentBytes: s.segmentBytes, SegmentDataCRC32: s.segmentCRC32,
	}
	if s.judge != nil && s.judge.checksums != nil {
		d.CRC32, d.Output = s.judge.checksums, s.judge.outputs
	}
	for rank := range size {
		if group, _ := s.comm.seat(rank); group >= 0 {
			d.Components[rank] = s.groups[group].Table.Owner(s.Collective)
		}
	}
	return d
}

func describePostings(byRank [][]ranks.Posting) [][][2]int64 {
	described := make([][][2]int64, len(byRank))
	for rank, postings := range byRank {
		described[rank] = make([][2]int64, len(postings))
		for i, p := range postings {
			described[rank][i] = [2]int64{int64(p.Peer), int64(p.Bytes)}
		}
	}
	return described
}
