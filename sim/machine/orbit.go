package machine

// Orbit is the first few nodes of a cluster, standing in for all of it. That works if
// every such part does the same as its neighbours: what the orbit sends to another
// part, it also gets from one. With 8 ranks and an orbit of 2, in a ring:
//
//	the cluster:  0→1→2→3→4→5→6→7→0
//	the orbit:    0→1→2, and rank 0 takes that last message as the one from 7
type Orbit struct {
	// Nodes divides the cluster's nodes, which all have the same number of ranks.
	Nodes, Ranks int
	// Of is the ranks of the whole cluster.
	Of int
	// Xor: partners differ in one bit, and all counts are powers of two. Otherwise they are a distance apart, round the ring.
	Xor    bool
	Sample RoundSample
	// ToleratesCut: the time hardly depends on a last switch or group that lies only partly in the orbit.
	ToleratesCut bool
	// Farthest prices each message as on the worst placed part of the cluster, and not on a mean one.
	Farthest bool
}

// Image is a message from a rank of the orbit to any rank, moved so that its receiver is in the orbit.
func (o *Orbit) Image(from, to int32) (source, destination int32) {
	destination = to % int32(o.Ranks)
	moved := to - destination
	if o.Xor || moved == 0 {
		return from + moved, destination
	}
	return from + int32(o.Of) - moved, destination
}

// RoundSample is which rounds of a long loop are run. Rounds count from 1, in blocks of as many as the orbit has
// ranks. The first and the last block are always run. Those between are cut into strata of equal
// length, and a few blocks are run in the middle of each. With 2 strata and runs of 2:
//
//	blocks:  # . # # . . # # . #
//
// The zero RoundSample runs all rounds.
type RoundSample struct {
	Block, Blocks int // the rounds in a block, and the blocks of the whole loop
	Strata, Run   int
	// Spreads: the messages of round k go k ranks far.
	Spreads bool
}

// After is the round that is run after another.
func (s *RoundSample) After(round int) int {
	if s.Run == 0 || round%s.Block != 0 {
		return round + 1
	}
	next := round / s.Block // blocks count from 0
	for stratum := range s.Strata {
		if first := s.firstOfRun(stratum); next < first+s.Run {
			return max(next, first)*s.Block + 1
		}
	}
	return max(next, s.Blocks-1)*s.Block + 1
}

// Skipped is how many rounds are not run.
func (s *RoundSample) Skipped() int {
	if s.Run == 0 {
		return 0
	}
	return (s.Between() - s.Strata*s.Run) * s.Block
}

// Between is the number of blocks between the first and the last.
func (s *RoundSample) Between() int { return s.Blocks - 2 }

func (s *RoundSample) firstOfRun(stratum int) int {
	return 1 + ((2*stratum+1)*s.Between()/s.Strata-s.Run+1)/2
}

// rounds is those that a stratum stands for, from first up to but without end.
func (s *RoundSample) rounds(stratum int) (first, end int) {
	length := s.Between() * s.Block
	return 1 + s.Block + stratum*length/s.Strata, 1 + s.Block + (stratum+1)*length/s.Strata
}
