package results

import (
	"slices"

	"github.com/collsim/collsim/internal/lists"
)

// Application is the result of steps that flow into each other, as an application's do.
type Application struct {
	Iterations int `json:"iterations"`
	// Iteration is the time until the last rank ends, over the number of iterations.
	Iteration Time `json:"iteration_us"`
	// Compute and Communication are a mean rank's times in one iteration.
	// Communication includes waiting for other ranks, but not what computation has hidden.
	Compute       Time `json:"compute_us"`
	Communication Time `json:"communication_us"`
	// CommunicationShare is Communication over the sum of the two.
	CommunicationShare float64 `json:"communication_share"`
	// Efficiency is the time of an iteration under perfect Scaling from one rank,
	// over Iteration. It is absent if nothing is computed.
	Scaling    string  `json:"scaling,omitempty"`
	Efficiency float64 `json:"efficiency,omitempty"`

	Findings
}

// EfficiencyAt is the efficiency if an iteration takes another time. A may be nil.
func (a *Application) EfficiencyAt(iteration Time) float64 {
	if a == nil || iteration <= 0 {
		return 0
	}
	return a.Efficiency * (float64(a.Iteration) / float64(iteration))
}

// Findings are what more is known of a time: a step's greatest latency, or an
// application's time per iteration.
type Findings struct {
	Range *Range `json:"range_us,omitempty"`
	// Ratio is the time over that of the baseline.
	Ratio      *float64    `json:"ratio,omitempty"`
	Cliffs     []Cliff     `json:"cliffs,omitempty"`
	Noise      *Spread     `json:"noise,omitempty"`
	Bottleneck *Bottleneck `json:"bottleneck,omitempty"`
}

// Cliff is a break in the trend, from the next smaller value of a swept key.
type Cliff struct {
	Key string `json:"key"`
	// From is that value, and Ratio the time now over the time there; in an
	// application, the time of communication.
	From   float64  `json:"from"`
	Ratio  float64  `json:"ratio"`
	Causes []string `json:"causes"`
}

// Spread is a time over the repetitions of a noisy run. The rest of the run's
// result is that of the median repetition.
type Spread struct {
	Seed        int64 `json:"seed"`
	Repetitions int   `json:"repetitions"`
	// Quiet is the time without noise.
	Quiet Time       `json:"quiet_us"`
	P50   Percentile `json:"p50_us"`
	P95   Percentile `json:"p95_us"`
	P99   Percentile `json:"p99_us"`
}

// Percentile is an estimate and its 95% confidence interval. A bound is null if
// it would take more repetitions.
type Percentile struct {
	Value Time  `json:"value"`
	Low   *Time `json:"low"`
	High  *Time `json:"high"`
	// Range is the doubt about the machine, which more repetitions do not narrow.
	Range *Range `json:"range_us,omitempty"`
}

// Bottleneck says what limits a time.
type Bottleneck struct {
	// Path is the critical path. Its shares add up to the time exactly.
	Path []Share `json:"path"`
	// WhatIf is the time on better machines, each simulated anew.
	WhatIf []WhatIf `json:"what_if"`
}

// Share is the part of a critical path that goes on one thing.
type Share struct {
	Category string `json:"category"`
	Resource string `json:"resource,omitempty"`
	Time     Time   `json:"time_us"`
}

// WhatIf is a time after one change to the machine.
type WhatIf struct {
	Change string `json:"change"`
	Time   Time   `json:"time_us"`
}

// Time is what a run takes: its application's iteration, or else its steps'
// greatest latencies together.
func (r *Run) Time() Time {
	if r.Application != nil {
		return r.Application.Iteration
	}
	var sum Time
	for i := range r.Steps {
		sum += r.Steps[i].Latency.Max
	}
	return sum
}

// Timed is a time of a run, and what is known of it.
type Timed struct {
	Time Time
	*Findings
}

// Times lists each step's greatest latency, and then any application's iteration.
func (r *Run) Times() []Timed {
	var times []Timed
	for i := range r.Steps {
		times = append(times, Timed{r.Steps[i].Latency.Max, &r.Steps[i].Findings})
	}
	if a := r.Application; a != nil {
		times = append(times, Timed{a.Iteration, &a.Findings})
	}
	return times
}

// Name is the category and any resource, as in "queueing: NIC".
func (s Share) Name() string {
	if s.Resource == "" {
		return s.Category
	}
	return s.Category + ": " + s.Resource
}

// Part is the time of the share with that name, or nil. B may be nil.
func (b *Bottleneck) Part(name string) *Time {
	for i := 0; b != nil && i < len(b.Path); i++ {
		if b.Path[i].Name() == name {
			return &b.Path[i].Time
		}
	}
	return nil
}

// After is the time after a change, or nil if that was not tried. B may be nil.
func (b *Bottleneck) After(change string) *Time {
	for i := 0; b != nil && i < len(b.WhatIf); i++ {
		if b.WhatIf[i].Change == change {
			return &b.WhatIf[i].Time
		}
	}
	return nil
}

// BottleneckNames lists the shares and the changes that any of the runs has.
func BottleneckNames(runs []Run) (shares, changes []string) {
	for i := range runs {
		for _, timed := range runs[i].Times() {
			if timed.Bottleneck == nil {
				continue
			}
			next := 0 // a new share goes after the one that it follows in its own path
			for _, share := range timed.Bottleneck.Path {
				if place := slices.Index(shares, share.Name()); place >= 0 {
					next = place + 1
				} else {
					shares, next = slices.Insert(shares, next, share.Name()), next+1
				}
			}
			for _, better := range timed.Bottleneck.WhatIf {
				changes = lists.AppendNew(changes, better.Change)
			}
		}
	}
	return shares, changes
}
