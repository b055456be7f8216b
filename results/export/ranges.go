package export

import "github.com/collsim/collsim/results"

// rangeColumns go after all others, so that those keep their places for a
// script that counts columns. Each is there only if some run has a value for it.
func rangeColumns(runs []results.Run) []column {
	var all []finding
	add := func(prefix string, of func(*results.Findings) *results.Range) {
		end := func(name string, value func(*results.Range) results.Time) finding {
			return finding{prefix + name, func(f *results.Findings) any {
				if r := of(f); r != nil {
					return value(r)
				}
				return nil
			}}
		}
		all = append(all,
			end("range_low_us", func(r *results.Range) results.Time { return r.Low }),
			end("range_high_us", func(r *results.Range) results.Time { return r.High }))
	}
	add("", func(f *results.Findings) *results.Range { return f.Range })
	for i, name := range percentiles {
		add(name+"_", func(f *results.Findings) *results.Range {
			if f.Noise == nil {
				return nil
			}
			return percentile(f.Noise, i).Range
		})
	}
	return withValues(runs, ofStepsAndIterations(all))
}
