package calibrate

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/collsim/collsim/algorithms"
	"github.com/collsim/collsim/internal/calibrate/measured"
	"github.com/collsim/collsim/internal/lists"
	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/export"
	"github.com/collsim/collsim/results/plot"
	"github.com/collsim/collsim/results/table"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/machine"
)

// reportRow is a prediction as JSON.
type reportRow struct {
	Source    string     `json:"source"`
	Benchmark string     `json:"benchmark"`
	Level     string     `json:"level,omitempty"`
	Library   string     `json:"library,omitempty"`
	Forced    string     `json:"forced,omitempty"`
	Algorithm string     `json:"algorithm,omitempty"`
	Segment   *sim.Bytes `json:"segment_size,omitempty"`
	Pairs     int        `json:"pairs,omitempty"`
	Window    int        `json:"window,omitempty"`
	Ranks     int        `json:"ranks,omitempty"`
	Nodes     int        `json:"nodes,omitempty"`
	MapBy     string     `json:"map_by,omitempty"`
	Bytes     sim.Bytes  `json:"bytes"`
	Statistic string     `json:"statistic"`

	Predicted *results.Time `json:"predicted_us"`
	Low       results.Time  `json:"low_us,omitempty"`
	High      results.Time  `json:"high_us,omitempty"`
	Measured  results.Time  `json:"measured_us"`
	Error     string        `json:"error,omitempty"`
}

// WriteJSON writes each prediction, in order, and their summary.
func WriteJSON(w io.Writer, predictions []Prediction) error {
	rows := make([]reportRow, len(predictions))
	for i, p := range predictions {
		row := reportRow{
			Source: p.Where, Benchmark: p.Benchmark(), Forced: p.Algorithm, Algorithm: p.Ran, Ranks: p.Ranks, Nodes: p.Nodes,
			Segment: p.SegmentSize.Pointer(), Pairs: p.Pairs,
			MapBy: p.MapBy, Bytes: p.Bytes, Statistic: "avg", Measured: results.Time(p.Time), Low: results.Time(p.Low), High: results.Time(p.High),
		}
		if p.Kind != measured.Collective {
			row.Level = p.Level.String()
		} else {
			row.Library = cmp.Or(p.Library, algorithms.Default()).Name
		}
		if p.IsStream() {
			row.Window = p.WindowSize()
		}
		if p.Slowest {
			row.Statistic = "max"
		}
		if p.Err != nil {
			row.Error = p.Err.Error()
		} else {
			row.Predicted = new(results.Time(p.Predicted))
		}
		rows[i] = row
	}
	return export.Indented(w, struct {
		Schema  int         `json:"schema"`
		Summary Summary     `json:"summary"`
		Rows    []reportRow `json:"rows"`
	}{results.Schema, Summarize(predictions), rows})
}

// Chart sets predictions against measurements.
func Chart(predictions []Prediction) plot.Scatter {
	chart := plot.Scatter{Title: "Error: " + Summarize(predictions).String()}
	for _, benchmark := range lists.GroupBy(predictions, func(p Prediction) string { return p.Benchmark() }) {
		series := plot.Series{Name: benchmark[0].Benchmark()}
		for _, p := range benchmark {
			series.Points = append(series.Points, plot.Point{X: p.Time.Microseconds(), Y: p.Predicted.Microseconds()})
		}
		chart.Series = append(chart.Series, series)
	}
	return chart
}

// Warnings says why rows have no prediction, and if rows do not fit the machine's nodes.
func Warnings(m *machine.Machine, predictions []Prediction) (texts []string) {
	cores := m.Node.Cores()
	if i := slices.IndexFunc(predictions, func(p Prediction) bool { return ranksPerNode(&p.Setup) > cores }); i >= 0 {
		texts = append(texts, fmt.Sprintf("%s: a node has %d ranks but %s; rows like this are taken to run on hardware threads. If they did not, correct the machine's node",
			predictions[i].Where, ranksPerNode(&predictions[i].Setup), table.Plural(cores, "core")))
	}
	if text := emptyNodesWarning(predictions); text != "" {
		texts = append(texts, text)
	}
	for _, p := range predictions {
		if p.Err != nil {
			texts = append(texts, "left out: "+p.Err.Error())
		}
	}
	return texts
}

// Write writes the summary for people to read.
func (s Summary) Write(w io.Writer, style table.Style) {
	grid := table.Grid{Columns: []table.Column{
		{Title: "benchmark"}, {Title: "sizes"}, {Title: "rows", Right: true},
		{Title: "median error", Right: true}, {Title: "90th percentile", Right: true}, {Title: "bias", Right: true},
	}}
	for _, g := range append(s.Groups, Group{"all", AllSizes, s.Error}) {
		if g.Sizes != AllSizes {
			g.Benchmark = ""
		}
		grid.Add(g.Benchmark, g.Sizes, table.Count(g.Rows),
			table.Percent(g.Median), table.Percent(g.P90), fmt.Sprintf("%+.1f%%", 100*g.Bias))
	}
	grid.Write(w, style)
	fmt.Fprintln(w, "\nError is |predicted / measured - 1|. A bias above 0 means that predictions are too slow.")
	if s.Ranges.Span > 0 {
		fmt.Fprintf(w, "%.0f%% of the measurements lie in their range; it should be about 80%%.\n", 100*s.Ranges.Held)
	}
	if s.Picks.Points > 0 {
		fmt.Fprintf(w, "The algorithm predicted to be best is within %.0f%% of the measured best at %v points.\n", 100*PickTolerance, s.Picks)
	}
}

func (p Picks) String() string {
	if p.Points == 0 {
		return "-"
	}
	return fmt.Sprintf("%.0f%% of %s", 100*float64(p.Good)/float64(p.Points), table.Count(p.Points))
}
