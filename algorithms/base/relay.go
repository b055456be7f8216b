package base

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/ranks/data"
)

// relayToUnpaired ends a round of recursive doubling when p is not a power of
// two. The last group is then short, so some ranks of the group that meets it
// find no peer. Those that did find one pass on what they got, down a binomial
// tree. With 5 ranks and mask 4, only rank 0 has met rank 4:
//
//	0→2, then 0→1 2→3
func relayToUnpaired(c coll.Comm, r Rooted, mask int, outgoing, incoming data.Buffer) {
	peerGroup := groupStart(r.Vrank^mask, mask)
	paired := r.Size - peerGroup // so many ranks of the caller's group found a peer
	if paired <= 0 || paired >= mask {
		return
	}
	for half := mask / 2; half > 0; half /= 2 {
		// In each group of 2·half ranks, the first ones have the data.
		position := r.Vrank % (2 * half)
		hasData := position < paired
		peerHasData := position^half < paired
		vpeer := r.Vrank ^ half
		switch {
		case hasData && !peerHasData:
			c.Send(outgoing, r.RankOf(vpeer))
		case peerHasData && !hasData:
			c.Recv(incoming, r.RankOf(vpeer))
		}
	}
}
