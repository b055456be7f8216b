package html_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/internal/simtest/traced"
	"github.com/collsim/collsim/results/html"
	"github.com/collsim/collsim/results/scene"
	"github.com/collsim/collsim/sim"
	"github.com/collsim/collsim/sim/trace"
)

func TestReportInABrowser(t *testing.T) {
	b := startBrowser(t)
	for name, test := range map[string]func(*testing.T, browser){
		"steps through rounds": stepsThroughRounds, "compares": compares, "plays and zooms": playsAndZooms,
		"shows the segment": showsTheSegment, "keeps names text": keepsNamesText, "draws any run": drawsAnyRun,
		"shows the range": showsTheRange,
	} {
		t.Run(name, func(t *testing.T) { test(t, b) })
	}
}

func showsTheRange(t *testing.T, b browser) {
	runs := traced.Runs(t, "ranks: 2\nsteps: [{collective: barrier}]")
	assert.Equal(t, runs[0].Steps[0].Range.Text(), open(t, b, html.Report{Runs: runs}).text(".range b"))
}

func stepsThroughRounds(t *testing.T, b browser) {
	runs := traced.Runs(t, "ranks: 8\n"+traced.Hockney+`
steps: [{collective: allreduce, algorithm: recursive_doubling, input: [1, 2, 4, 8, 16, 32, 64, 128]}]`)
	step, p := runs[0].Steps[0], open(t, b, html.Report{Runs: runs})
	assert.Equal(t, step.Latency.Max.String(), p.text(".simulated b"))
	assert.Equal(t, step.Textbook.Time.String(), p.text(".textbook b"))
	assert.Contains(t, p.text(".idea"), step.Idea)
	assert.Contains(t, p.text(".formula"), step.Textbook.Formula)
	assert.Contains(t, p.text(".why"), step.Reason)
	assert.Equal(t, "3 rounds", p.text(".round"))

	const rank = 5
	p.press(kb.Home)
	for round, want := range []struct{ ranks, sum string }{{"4–5", "48"}, {"4–7", "240"}, {"0–7", "255"}} {
		peer := step.Sends[rank][round][0]
		cell := spot{"view(0, TrafficView)", fmt.Sprintf("centre(v.cell({from: %d, to: %d}))", rank, peer)}
		before := p.colour(cell)
		p.press(kb.ArrowRight)

		now := sim.Time(round+1) * 1004 * sim.Nanosecond
		assert.Equal(t, fmt.Sprintf("round %d of 3", round+1), p.text(".round"))
		assert.Equal(t, now.String(), p.text("#clock"))
		assert.NotEqual(t, before, p.colour(cell), "the matrix fills in")
		route := fmt.Sprintf("rank %d → rank %d|1 message, 4 B|round %d", rank, peer, round+1)
		assert.Equal(t, route, p.hover(cell))
		link := fmt.Sprintf("v.along(v.scene.pattern.links.find((l) => l.from == %d && l.to == %d), 0.3)", rank, peer)
		assert.Equal(t, route, p.hover(spot{"view(0, PatternView)", link}))
		arrow := spot{"view(0, Timeline)", fmt.Sprintf("between(v.point(%d, %d), v.point(%d, %d), 0.07)", now-1004*sim.Nanosecond, rank, now, peer)}
		assert.Contains(t, p.hover(arrow), fmt.Sprintf("message of 4 B: rank %d → rank %d|round %d", rank, peer, round+1))

		var held string
		for cell := 1; cell < 3; cell++ { // the sum is in the scratch buffer or in the result
			held += p.hover(spot{"view(0, BuffersView)", fmt.Sprintf("centre(v.box(v.memory.cells[%d][%d], %[1]d))", rank, cell)}) + "|"
		}
		assert.Regexp(t, fmt.Sprintf(`block 0 of ranks %s\|[^|]*\|values: %s\|`, want.ranks, want.sum), held)
	}
	assert.JSONEq(t, "[255]", string(step.Output[rank]))
	p.press(kb.ArrowLeft)
	assert.Equal(t, "round 2 of 3", p.text(".round"))
}

const twoBroadcasts = "ranks: 8\n" + traced.Hockney + `
steps: [{collective: bcast, size: 1000}]
sweep: {algorithm: [basic_linear, binomial]}`

func compares(t *testing.T, b browser) {
	p := open(t, b, html.Report{Runs: traced.Runs(t, twoBroadcasts)})
	assert.Equal(t, "14 µs|6 µs", p.text(".simulated b"))
	left, _ := p.locate(spot{"view(0, Timeline)", "v.point(5e6, 0)"})
	right, _ := p.locate(spot{"view(1, Timeline)", "v.point(5e6, 0)"})
	assert.Equal(t, left, right, "one time scale")

	// Rank 7 still waits for the linear broadcast when the binomial one is over.
	late := "v.point(9e6, 7)"
	assert.Equal(t, scene.Styles[trace.Wait].Colour, p.colour(spot{"view(0, Timeline)", late}))
	assert.Equal(t, "#ffffff", p.colour(spot{"view(1, Timeline)", late}))
	root := spot{"view(0, Timeline)", "v.point(9e6, 0)"}
	assert.Equal(t, scene.Emphasis, p.colour(root))
	p.press("c")
	assert.Equal(t, scene.Styles[scene.OwnSend].Colour, p.colour(root))

	x, y := p.locate(spot{"view(1, Timeline)", "v.point(3e6, 4)"})
	p.do(chromedp.MouseClickXY(x, y))
	assert.Equal(t, "round 2 of 7|round 2 of 3", p.text(".round"))

	p.do(chromedp.Click(chromedp.CSS("#scenes button")))
	assert.Equal(t, "6 µs", p.text(".simulated b"))
	assert.Len(t, p.texts(".buffers"), 1)
	p.press("5")
	assert.Empty(t, p.texts(".buffers"))
}

func playsAndZooms(t *testing.T, b browser) {
	p := open(t, b, html.Report{Runs: traced.Runs(t, twoBroadcasts)})
	p.press("]", "]", "]", " ")
	eval[bool](p, "new Promise(function poll(done) { page.stage.playing ? requestAnimationFrame(() => poll(done)) : done(true) })")
	assert.Equal(t, "14 µs", p.text("#clock"))
	p.press("[", "[", "[", "[", "[", "[", " ", " ")
	paused := eval[float64](p, "page.stage.time")
	assert.Less(t, paused, 14e6, "it starts again from the beginning")
	assert.Equal(t, paused, eval[float64](p, "page.stage.time"))

	width := func() float64 { return eval[float64](p, "view(1, Timeline).x(1e6) - view(1, Timeline).x(0)") }
	whole := width()
	p.press("+", "+")
	assert.InDelta(t, 4*whole, width(), 1e-6)
	p.press("0")
	assert.InDelta(t, whole, width(), 1e-6)

	// The wheel zooms about the pointer, and then a drag moves the view.
	moment := spot{"view(1, Timeline)", "v.point(5e6, 3)"}
	x, y := p.locate(moment)
	p.do(chromedp.MouseEvent(chromedp.MouseWheel, x, y, func(e *input.DispatchMouseEventParams) { e.DeltaX, e.DeltaY = 1, -120 }))
	eval[bool](p, "new Promise(function poll(done) { page.stage.timeZoom.size < 1 ? done(true) : requestAnimationFrame(() => poll(done)) })")
	assert.Greater(t, width(), whole)
	zoomed, _ := p.locate(moment)
	assert.InDelta(t, x, zoomed, 1)
	p.do(chromedp.DragAndDropXY(x, y, x-40, y))
	dragged, _ := p.locate(moment)
	assert.InDelta(t, x-40, dragged, 2)
}

func showsTheSegment(t *testing.T, b browser) {
	runs := traced.Runs(t, "ranks: 4\nmap_by: core\nsteps: [{collective: bcast, size: 16k, component: sm}]")
	p := open(t, b, html.Report{Runs: runs})
	slot := func(name string, index, row int) spot {
		return spot{"view(0, SegmentView)", fmt.Sprintf(
			"centre(v.box(v.segment.slots.find((s) => s.row == %d && v.segment.columns[s.column].name == %q && v.segment.columns[s.column].index == %d)))",
			row, name, index)}
	}
	p.press(kb.Home)
	assert.Equal(t, "fragment 1 of rank 0|nothing yet", p.hover(slot("fragment", 1, 0)))

	recording := runs[0].Recording.Trace
	for _, write := range recording.Writes {
		if write.Value == 8192 { // the root tells rank 1 the length of the first fragment
			eval[bool](p, "!page.stage.seek(%d)", write.Visible)
			break
		}
	}
	assert.Regexp(t, `^control 0 of rank 1\|holds 8192\|written by rank 0 at .*\|rank 1 is spinning on it$`, p.hover(slot("control", 0, 1)))
	assert.Regexp(t, `holds 3 `, p.hover(slot("in-use flag", 0, trace.None)))
	p.press(kb.End)
	assert.Regexp(t, `^fragment 1 of rank 0\|block 1 of rank 0\|written by rank 0`, p.hover(slot("fragment", 1, 0)))
	assert.Regexp(t, `holds 0 `, p.hover(slot("in-use flag", 0, trace.None)))
}

func keepsNamesText(t *testing.T, b browser) {
	const name = `</title></script><b id="bold">&amp; "quotes" {{.Data}}`
	runs := traced.Runs(t, fmt.Sprintf("name: %q\nranks: 2\nsteps: [{collective: barrier}]", name))
	p := open(t, b, html.Report{Runs: runs, Notes: []string{name}})
	assert.Equal(t, name, p.text("h1"))
	assert.Equal(t, name, eval[string](p, "document.title"))
	assert.Equal(t, name, p.text(".note"))

	runs = append(runs, runs[0])
	runs[1].Name = "another"
	p = open(t, b, html.Report{Runs: runs})
	assert.Equal(t, name+"|another", p.text(".label"))
	assert.Empty(t, p.texts("#bold"))
}

// drawsAnyRun is about the cases that have little to draw, or too much.
func drawsAnyRun(t *testing.T, b browser) {
	for scenario, want := range map[string]string{
		"ranks: 1\nsteps: [{collective: allreduce}]":                                        "1 rank on 1 node",
		"ranks: 3\nsteps: [{collective: bcast, count: 0}, {compute: 1us}]":                  "all steps",
		"ranks: 5\nsteps: [{collective: barrier, component: sm}]":                           "Segment",
		"ranks: 4\nsteps: [{collective: bcast, size: 20k, script: blackboard.star}]":        "Segment",
		"ranks: 4\nsteps: [{collective: allgather, size: 1MiB, script: ring.star}]":         "deadlock",
		"ranks: 4\nsteps: [{collective: allreduce, op: affine, count: 4, algorithm: ring}]": "Wrong result",
		"ranks: 64\nsteps: [{collective: alltoall, algorithm: pairwise}]":                   "4,032 messages",
		"ranks: 1500\nsteps: [{collective: bcast}]":                                         "A row stands for up to 16 ranks",
	} {
		p := open(t, b, html.Report{Runs: traced.Runs(t, scenario)})
		p.press(kb.Home, kb.ArrowRight, "+")
		assert.Contains(t, p.text("main"), want)
		eval[bool](p, `page.cards.every((card) => card.views.every((v) => [0.1, 0.5, 0.9].every((f) => v.describe({x: f * v.pen.width, y: f * v.pen.height}))))`)
	}

	p := open(t, b, html.Report{Curves: []byte(`<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"/>`)})
	assert.Equal(t, 30, eval[int](p, `{ const curves = document.querySelector("img"); return curves.decode().then(() => curves.naturalWidth) }`))
}

func TestPolicyAllowsNothingFromOutside(t *testing.T) {
	var page strings.Builder
	require.NoError(t, html.Write(&page, html.Report{}))
	assert.Contains(t, page.String(), "default-src &#39;none&#39;; script-src &#39;sha256-")
	assert.NotContains(t, page.String(), "unsafe-")
}

// BenchmarkRedraw reports the CPU time that the page's process spends on a frame,
// with all views of 256 ranks and 130,560 messages.
func BenchmarkRedraw(b *testing.B) {
	runs := traced.Runs(b, "ranks: 256\nsteps: [{collective: allreduce, size: 1MiB, algorithm: ring}]")
	p := open(b, startBrowser(b), html.Report{Runs: runs})
	_, err := chromedp.Call(p.ctx, performance.Enable, performance.EnableParams{})
	require.NoError(b, err)
	seconds := func() float64 {
		found, err := chromedp.Call(p.ctx, performance.GetMetrics, cdp.Empty{})
		require.NoError(b, err)
		return found.Metrics[slices.IndexFunc(found.Metrics, func(m *performance.Metric) bool { return m.Name == "ProcessTime" })].Value
	}
	opening := seconds()
	for name, change := range map[string]string{
		"cursor": "page.stage.seek(Math.random() * page.stage.duration)",
		"zoom":   "page.stage.zoomTime(page.stage.timeZoom.size < 1 ? 0.9 : 1.01)",
	} {
		b.Run(name, func(b *testing.B) {
			p.TB = b
			before := seconds()
			for b.Loop() {
				eval[bool](p, "!%s", change)
			}
			b.ReportMetric(1000*(seconds()-before)/float64(b.N), "cpu-ms/frame")
			b.ReportMetric(opening, "cpu-s/open")
		})
	}
}
