package tune

import (
	"context"
	"slices"

	"github.com/collsim/collsim/results"
)

// Verify runs each call that han can reach once more, with the whole of both files as
// they will be written, and reports that time. The search gave it only the rules that it can meet.
func (s *Search) Verify(ctx context.Context, r Result) error {
	b := newBench(s.options)
	defer b.close()
	for _, series := range s.series {
		at := slices.IndexFunc(r, func(t *results.Tuning) bool {
			return t.Collective == series.collective.String() && t.Ranks == series.ranks
		})
		for i, t := range series.ownTrials() {
			if t.parts == nil {
				continue
			}
			plan, err := t.prepare(r)
			if err != nil {
				return err
			}
			if r[at].Points[i].Tuned.Latency, err = b.run(ctx, plan, 0); err != nil {
				return err
			}
		}
	}
	return nil
}
