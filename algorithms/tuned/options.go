package tuned

import (
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/tuned/rules"
)

// Options are what differs in tuned between versions of Open MPI.
type Options struct {
	Menu     Menu
	Defaults Decisions
	// Rules is how it reads a rules file.
	Rules rules.Dialect
	// RulesInheritMaxRequests: a rule without a limit on requests gets that of
	// alltoall's parameter, even if it is a rule for reduce.
	RulesInheritMaxRequests bool
	// ForcingBeatsRules: a forced algorithm runs even where a rule names another.
	ForcingBeatsRules bool
}

// OpenMPI41 is tuned as Open MPI 4.1.0 has it.
func OpenMPI41() Options { return Options{Menu: openMPI4Menu, Defaults: openMPI4} }

// OptionsOf is what the tuned of a built-in library, or of one derived from it, was made from.
func OptionsOf(library *coll.Library) *Options {
	return library.Component(ComponentName).Options.(*Options)
}
