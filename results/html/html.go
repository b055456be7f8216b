// Package html writes a report that shows runs in motion. It is one file, which
// needs no network and may fetch nothing.
package html

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/collsim/collsim/results"
	"github.com/collsim/collsim/results/scene"
)

//go:embed assets/*.js assets/style.css assets/page.html
var assets embed.FS

// scripts share one scope. Each needs only those before it in order to load.
var scripts = []string{
	"text", "stage", "pen", "view", "axis", "timeline", "pattern", "traffic", "buffers", "segment", "card", "controls", "report",
}

// Limits are the sizes past which a report summarises a step.
var Limits = scene.Limits{Rows: 512, Transfers: 400_000, Changes: 1_200_000}

// Report is what to show.
type Report struct {
	// Runs are drawn if they have a Recording. The errors of the others are listed.
	Runs []results.Run
	// Curves, if not nil, is a picture of the whole sweep, as SVG.
	Curves []byte
	Notes  []string
}

// payload is the ReportData of assets/types.js.
type payload struct {
	Notes       []string          `json:"notes"`
	Failures    []string          `json:"failures"`
	Curves      string            `json:"curves"`
	CurvesFirst bool              `json:"curvesFirst"`
	Scenes      []*scene.Scene    `json:"scenes"`
	Styles      []scene.Style     `json:"styles"`
	Colours     map[string]string `json:"colours"`
}

// Write writes the report.
func Write(w io.Writer, report Report) error {
	packed, err := pack(report.payload())
	if err != nil {
		return err
	}
	style := fmt.Sprintf(":root { --ink: %s; --muted: %s; --faint: %s; --emphasis: %s; }\n%s",
		scene.Ink, scene.Muted, scene.Faint, scene.Emphasis, asset("style.css"))
	script := `"use strict";`
	for _, name := range scripts {
		script += "\n" + asset(name+".js")
	}
	return template.Must(template.New("").Parse(asset("page.html"))).Execute(w, map[string]any{
		"Title": report.title(), "Data": packed, "Style": template.CSS(style), "Script": template.JS(script),
		"Policy": fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; img-src data:; base-uri 'none'; form-action 'none'",
			digest(script), digest(style)),
	})
}

// asset has the line ends that a browser will see when it checks the digest,
// whatever a checkout did to them.
func asset(name string) string {
	text, err := assets.ReadFile("assets/" + name)
	if err != nil {
		panic(err) // it is embedded
	}
	return string(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// pack makes the data small, and leaves nothing in it that
// could be taken for markup.
func pack(p payload) (string, error) {
	var packed bytes.Buffer
	zipper, err := gzip.NewWriterLevel(&packed, 3)
	if err != nil {
		return "", err
	}
	err = errors.Join(json.NewEncoder(zipper).Encode(p), zipper.Close())
	return base64.URLEncoding.EncodeToString(packed.Bytes()), err
}

func (r Report) title() string {
	if len(r.Runs) == 0 || r.Runs[0].Name == "" || slices.ContainsFunc(r.Runs, func(run results.Run) bool { return run.Name != r.Runs[0].Name }) {
		return "collsim"
	}
	return r.Runs[0].Name
}

// sweepsManyNumbers: the curves say more than the few points that fit side by side.
func (r Report) sweepsManyNumbers() bool {
	const few = 3
	values := map[string]map[any]bool{}
	for _, run := range r.Runs {
		for _, c := range run.Point {
			if _, kind := c.Quantity(); kind == results.Name {
				continue
			}
			if values[c.Key] == nil {
				values[c.Key] = map[any]bool{}
			}
			if values[c.Key][c.Value] = true; len(values[c.Key]) > few {
				return true
			}
		}
	}
	return false
}

func (r Report) payload() payload {
	p := payload{
		Notes: append([]string{}, r.Notes...), Failures: []string{}, Scenes: scene.All(r.Runs, Limits), Styles: scene.Styles[:],
		Colours: map[string]string{"ink": scene.Ink, "muted": scene.Muted, "border": scene.Border, "faint": scene.Faint, "across": scene.Across, "emphasis": scene.Emphasis},
	}
	if r.Curves != nil {
		p.Curves = "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(r.Curves)
		p.CurvesFirst = r.sweepsManyNumbers()
	}

	const mostFailures = 5
	var failed int
	for i, run := range r.Runs {
		if run.Error == "" || run.Recording != nil && len(scene.Subjects(r.Runs[i:i+1])) > 0 {
			continue
		}
		if failed++; failed <= mostFailures {
			p.Failures = append(p.Failures, scene.Join(": ", scene.Label(r.Runs, i, scene.WholeRun), run.Error))
		}
	}
	if failed > mostFailures {
		p.Failures = append(p.Failures, fmt.Sprintf("In all, %d runs failed.", failed))
	}
	return p
}
