package export

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/table"
)

func sample() results.Document {
	latency := results.Latency{Min: 1, Avg: 2_500_000, Max: 1<<60 - 1}
	return results.Document{Schema: results.Schema, Runs: []results.Run{
		{
			Name: `=cmd|"runs": [`, Point: results.Point{{Key: "z", Value: json.Number("-1")}, {Key: "a", Value: " @x,\ny"}},
			Steps: []results.Step{{Collective: "bcast", Bytes: 1 << 60, Latency: latency, Check: results.OK}},
		},
		{Steps: []results.Step{}, Error: "-bad", ErrorKind: results.BadInput},
	}}
}

func written(t testing.TB, write func(io.Writer, results.Document) error, document results.Document) string {
	var text strings.Builder
	require.NoError(t, write(&text, document))
	return text.String()
}

func TestJSONIsExactAndReadsBack(t *testing.T) {
	text := written(t, JSON, sample())
	assert.Regexp(t, `"min": 0.000001,\s+"avg": 2.5,\s+"max": 1152921504606.846975\s`, text)
	want, err := json.MarshalIndent(sample(), "", "  ")
	require.NoError(t, err)
	assert.Equal(t, string(want)+"\n", text)

	again, err := Parse("r.json", strings.Replace(text, "2.5", "0.25E+01", 1))
	require.NoError(t, err)
	assert.Equal(t, sample(), again)
}

func TestParseRefusals(t *testing.T) {
	for text, want := range map[string]string{
		`{"schema": 2, "runs": {"a": 1}}`:                         "install a newer collsim",
		"{\"schema\": 1,\n\"runs\": [":                            "r.json:2: this is not a whole result",
		`{"schema": 1, "runs": 3}`:                                ".runs cannot be a JSON number",
		`{"rows": []}`:                                            "lacks schema or runs",
		`{"schema": 1, "runs": [{"steps": [{"check": "fine"}]}]}`: "ok, wrong or skipped",
	} {
		_, err := Parse("r.json", text)
		assert.ErrorContains(t, err, want)
	}
}

func TestCSVKeepsTextAsText(t *testing.T) {
	rows, err := csv.NewReader(strings.NewReader(written(t, CSV, sample()))).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 3)
	cells := map[string][2]string{}
	for i, title := range rows[0] {
		cells[title] = [2]string{rows[1][i], rows[2][i]}
	}
	for title, want := range map[string][2]string{
		"name": {`'=cmd|"runs": [`}, "point.z": {"-1"}, "point.a": {"' @x,\ny"}, "bytes": {"1152921504606846976"},
		"latency_min_us": {"0.000001"}, "error": {"", "'-bad"},
	} {
		assert.Equal(t, want, cells[title], title)
	}
}

func TestRangesComeAfterAllOtherColumns(t *testing.T) {
	document := sample()
	r := &document.Runs[0]
	r.Application, r.Steps[0].Ratio = &results.Application{Findings: results.Findings{Noise: &results.Spread{}}}, new(2.0)
	header, _, _ := strings.Cut(written(t, CSV, document), "\n")

	r.Steps[0].Range, r.Application.Range = &results.Range{Low: 1e6, High: 2e6}, &results.Range{Low: 3e6, High: 4e6}
	r.Application.Noise.P99.Range = &results.Range{Low: 5e6, High: 6e6}
	text := written(t, CSV, document)
	assert.Contains(t, text, header+",range_low_us,range_high_us,iteration.range_low_us,iteration.range_high_us,iteration.p99_range_low_us,iteration.p99_range_high_us\n")
	assert.Contains(t, text, ",1,2,3,4,5,6\n")
	assert.Regexp(t, `"range_us": {\s+"low": 1,\s+"high": 2\s`, written(t, JSON, document))
}

// Whatever is accepted can be shown in every format.
func FuzzParse(f *testing.F) {
	f.Add(written(f, JSON, sample()))
	f.Add(`{"schema":1,"runs":[{"point":{"size":8},"steps":[{"sends":[[[1,2]]],"fallbacks":[{}],"nested":[{}]}]},{"point":{"size":[]}}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if document, err := Parse("r.json", text); err == nil {
			assert.True(t, json.Valid([]byte(written(t, JSON, document))))
			written(t, CSV, document)
			table.Write(io.Discard, document, table.Style{})
		}
	})
}
