package scenarios

import (
	"cmp"
	"slices"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/algorithms/coll"
	"github.com/collsim/collsim/algorithms/mca"
	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/internal/suggest"
	"github.com/collsim/collsim/ranks"
	"github.com/collsim/collsim/sim/machine"
)

// Job is a scenario as mpirun and MPI_Init leave it: the ranks have their
// places, and the library has loaded its components.
type Job struct {
	Library   *coll.Library
	Placement *machine.Placement
	Framework *coll.Framework
	// Contexts is for making the job's communicators.
	Contexts *ranks.Contexts
}

// Launch starts a valid scenario. The components report to warn and to log.
func (s *Scenario) Launch(warn, log func(text string)) (Job, error) {
	job := Job{Library: s.LibraryOrDefault(), Contexts: new(ranks.Contexts)}
	for _, text := range slices.Concat(s.Warnings, s.Machine.Warnings) {
		warn(text)
	}
	var err error
	if job.Placement, err = s.place(); err != nil {
		return job, err
	}

	values, err := mca.Resolve(job.Library.Parameters(), s.MCA)
	if err != nil {
		return job, err
	}
	var preferred []string
	for i, step := range s.Steps {
		if step.Component != "" && job.Library.Component(step.Component) == nil {
			return job, step.Blame(i, suggest.Unknown("component", step.Component, job.Library.ComponentNames()))
		}
		preferred = append(preferred, step.Component)
	}
	path := func(parameter string) string { return input.Resolve(s.Dir, values.Text(parameter)) }
	readFile := func(parameter string) ([]byte, error) {
		text, err := input.From(s.FS).Text(path(parameter), input.MaxSize)
		return []byte(text), err
	}
	readRaw := func(parameter string) ([]byte, error) { return input.From(s.FS).Raw(path(parameter), input.MaxSize) }
	env := coll.Env{MCA: values, ReadFile: readFile, ReadRaw: readRaw, Warn: warn, Log: log}
	job.Framework, err = job.Library.Open(env, job.Placement, job.Contexts, preferred)
	return job, err
}

// LibraryOrDefault is the library that the scenario runs on.
func (s *Scenario) LibraryOrDefault() *coll.Library { return cmp.Or(s.Library, algorithms.Default()) }

func (s *Scenario) place() (*machine.Placement, error) {
	request := machine.Request{Ranks: s.Ranks, Nodes: s.Nodes, PerNode: s.RanksPerNode, MapBy: s.MapBy, Defaults: s.LibraryOrDefault().Mpirun}
	return request.Place(s.Machine.Node)
}
