package kit

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/internal/files/document"
	"github.com/collsim/collsim/internal/files/input"
	"github.com/collsim/collsim/sim/machine"
)

// findGaps warns of what the results cannot show.
func (r *Results) findGaps(rounds []round) error {
	planned, err := readPlan(r.files, filepath.Join(r.Folder, planFile))
	if err != nil {
		return err
	}
	rows := slices.Concat(r.Fitted, r.Kept)
	hasPingPong := func(level machine.Level) bool {
		return slices.ContainsFunc(rows, func(row measured.Row) bool { return row.Kind == measured.PingPong && row.Level == level })
	}
	var missing []string
	for level := range machine.Network {
		if r.own.Node.Innermost(level) == level && (level != machine.SameL3 || r.own.Node.CoresPerL3 > 1) && !hasPingPong(level) {
			missing = append(missing, "the ping-pong at level "+level.String())
		}
	}
	present := map[string]bool{"memory": slices.ContainsFunc(rounds, func(r round) bool { return r.memory != nil })}
	for _, row := range rows {
		present[seriesOf(&row.Setup)] = true
	}
	// Many pairs need more cores than a small node has, so a finished round may lack them.
	present[manyPairs] = present[manyPairs] || slices.ContainsFunc(rounds, func(r round) bool { return r.finished })
	for _, series := range planned {
		if !present[series] {
			missing = append(missing, series)
		}
	}
	if missing != nil {
		r.Warnings = append(r.Warnings, "not measured: "+strings.Join(missing, ", "))
	}
	if !hasPingPong(machine.Network) {
		r.Warnings = append(r.Warnings, "there is no ping-pong between two nodes, so the network was not measured")
	}
	return nil
}

const manyPairs = "mbw_mr"

// seriesOf names a row's line of the plan.
func seriesOf(s *measured.Setup) string {
	switch {
	case s.Kind == measured.Collective && s.Algorithm != "":
		return s.Benchmark() + "/" + s.Algorithm
	case s.Kind == measured.Stream && s.Pairs > 1:
		return manyPairs
	}
	return s.Benchmark()
}

// readPlan names each line of a plan, which starts with a file, a benchmark and an algorithm.
func readPlan(files *input.Files, path string) (series []string, err error) {
	text, err := files.Text(path, input.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		switch words := strings.Fields(line); {
		case len(words) < 3:
		case words[2] == "-" || words[2] == "ignore":
			series = append(series, words[1])
		default:
			series = append(series, words[1]+"/"+document.Canonical(words[2]))
		}
	}
	return series, err
}
