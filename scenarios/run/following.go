package run

import "github.com/collsim/collsim/ranks/origin"

// follower is the origin.Ends of a run that follows the contributions.
type follower struct{ *simulation }

func (f follower) Input(index, worldRank int) origin.Value {
	step := &f.steps[index]
	group, rank := step.comm.seat(worldRank)
	return step.judge.origins.Input(step.groups[group].call, rank)
}

func (f follower) Result(index, worldRank int, held []origin.Stretch) {
	step := &f.steps[index]
	group, rank := step.comm.seat(worldRank)
	j, call := step.judge, step.groups[group].call
	if held == nil {
		j.incomplete = true
		return
	}
	switch element, isWrong := j.origins.FirstWrong(call, rank, held); {
	case isWrong && f.tracker.GaveUp():
		j.incomplete = true
	case isWrong && j.countWrong(worldRank):
		j.mismatch = call.MismatchAt(rank, element)
	}
}
