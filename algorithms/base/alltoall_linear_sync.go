package base

import "github.com/collsim/collsim/algorithms/coll"

// AlltoallLinearSync is AlltoallLinear with a limit on requests, number 4 in tuned.
//
// Idea: keep MaxRequests receives and as many sends under way, and whenever one
// completes, start the next of its kind. Rank 2 of 6, with a limit of 2:
//
//	receives from: 3 4, then 5, 0, 1 as others complete
//	sends to:      1 0, then 5, 4, 3 as others complete
//
// A limit of 0 means none. Despite the name, no send is synchronous.
//
// Open MPI 4.1.4: ompi_coll_base_alltoall_intra_linear_sync.
var AlltoallLinearSync = &coll.Algorithm{
	Collective: coll.Alltoall,
	Name:       "linear_sync",
	Idea:       "Keep a limited number of receives and sends under way, and start another whenever one completes.",
	Knobs:      coll.MaxRequests,
	Fallback:   IfInPlace(AlltoallInPlace),
	Cost:       BlockByBlock,
	Symmetry:   &coll.Symmetry{Rounds: allButOne, Spreads: true, Unless: isLimited},
	Run:        alltoallLinearSync,
}

func isLimited(s coll.Shape, t coll.Tuning) string {
	if t.MaxRequests > 0 && int(t.MaxRequests) < s.Ranks-1 {
		return "with a limit on requests, timing decides the order of its messages"
	}
	return ""
}

func alltoallLinearSync(c coll.Comm, a coll.Args) {
	peers := c.Size() - 1
	limit := int(a.MaxRequests)
	if limit <= 0 || limit >= peers {
		alltoallLinear(c, a)
		return
	}

	requests := startAlltoall(c, &a, limit)
	receives, sends := limit, limit // how many have been posted
	for range 2 * peers {
		done := c.WaitAny(requests...)
		wasReceive := done < limit
		switch {
		case wasReceive && receives < peers:
			receives++
			requests[done] = receiveFromAhead(c, &a, receives)
		case !wasReceive && sends < peers:
			sends++
			requests[done] = sendBehind(c, &a, sends)
		}
	}
}
