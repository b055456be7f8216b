package base

import "github.com/collsim/collsim/algorithms/coll"

// ReduceBlockByBlock is otherwise reached only by vectors too long for a test to fill.
func ReduceBlockByBlock(c coll.Comm, a coll.Args) { reduceBlockByBlock(c, &a) }
