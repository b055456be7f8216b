// Package algorithms lists the components that collsim has.
package algorithms

import (
	"github.com/collsim/collsim/algorithms/basic"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/demo"
	"github.com/collsim/collsim/algorithms/inter"
	"github.com/collsim/collsim/algorithms/self"
	"github.com/collsim/collsim/algorithms/sm"
	"github.com/collsim/collsim/algorithms/tuned"
)

// Catalog is the components of Open MPI 4.1.4, in the order that settles ties
// in Debian's build: sm, tuned, inter, self, basic, demo.
func Catalog() coll.Catalog {
	return coll.Catalog{
		sm.Component(),
		tuned.Component(),
		inter.Component(),
		self.Component(),
		basic.Component(),
		demo.Component(),
	}
}
