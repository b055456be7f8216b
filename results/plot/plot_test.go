package plot_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/results/plot"
)

// texts are the strings that an SVG picture shows. It must be well-formed XML.
func texts(t *testing.T, charts ...plot.Chart) []string {
	t.Helper()
	var svg bytes.Buffer
	require.NoError(t, plot.Write(&svg, "chart.svg", charts...))
	var found []string
	for decoder := xml.NewDecoder(&svg); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return found
		}
		require.NoError(t, err)
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "text" {
			var text string
			require.NoError(t, decoder.DecodeElement(&text, &start))
			found = append(found, text)
		}
	}
}

func curves(name string, points ...plot.Point) plot.Curves {
	return plot.Curves{
		Title: name, X: plot.Axis{Unit: plot.Bytes}, Y: plot.Axis{Unit: plot.Microseconds},
		Series: []plot.Series{{Name: name, Points: points}},
	}
}

func TestAxesShowUnits(t *testing.T) {
	chart := curves("ring", plot.Point{X: 8, Y: 1}, plot.Point{X: 1024, Y: 30, Cliff: true}, plot.Point{X: 1 << 20, Y: 2000})
	assert.Subset(t, texts(t, chart), []string{"8 B", "1 KiB", "1 MiB", "1 µs", "100 µs", "1 ms", "ring", "cliff"})
}

func TestUsersTextStaysText(t *testing.T) {
	const name = `</text><b x="1">&$\frac{`
	assert.Contains(t, texts(t, curves(name+"\x01", plot.Point{X: 1, Y: 1})), name+" ")
}

func TestAwkwardValuesAreDrawn(t *testing.T) {
	for _, points := range [][]plot.Point{{{}}, {{X: 4, Y: 4}}, {{}, {X: 1e6, Y: 1e6}}, {{X: 1, Y: 3}, {X: 2, Y: 3}}} {
		assert.Contains(t, texts(t, curves("a", points...)), "a")
	}
	assert.ErrorContains(t, plot.Write(io.Discard, "a.svg", curves("a")), "nothing to plot")
}

func TestMapLabelsEveryCell(t *testing.T) {
	shown := texts(t, plot.Map{
		X: plot.Axis{Names: []string{"8 B", "1 KiB"}}, Y: plot.Axis{Names: []string{"4", "8"}},
		Winners: [][]string{{"tree", "ring"}, {"tree", ""}},
	})
	assert.ElementsMatch(t, []string{"8 B", "1 KiB", "4", "8", "B", "A", "B", "A", "ring", "B", "tree"}, shown)
}

func TestFormatFollowsTheName(t *testing.T) {
	scatter := plot.Scatter{Series: []plot.Series{{Points: []plot.Point{{X: 1, Y: 1.1}, {X: 90, Y: 70}, {X: 0, Y: 5}}}}}
	var picture bytes.Buffer
	require.NoError(t, plot.Write(&picture, "Fit.PNG", scatter))
	_, err := png.Decode(&picture)
	require.NoError(t, err)
	assert.ErrorContains(t, plot.Write(io.Discard, "fit.pdf", scatter), "must end in .svg or .png")
}
