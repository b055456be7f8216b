package html_test

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/collsim/collsim/results/html"
)

type browser struct{ ctx context.Context }

func startBrowser(t testing.TB) browser {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("the report is tested in chromium, which is not on the PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stopAllocator := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	ctx, stop := chromedp.NewContext(ctx)
	t.Cleanup(func() { stop(); stopAllocator() })
	require.NoError(t, chromedp.Do(ctx))
	return browser{ctx}
}

// tab is an open report. In expressions, `page` is its Page and `view(c, Kind)`
// is a view of card c.
type tab struct {
	testing.TB
	ctx context.Context
}

// open fails the test, when it ends, if the page logged or fetched anything.
func open(t testing.TB, b browser, report html.Report) tab {
	var page bytes.Buffer
	require.NoError(t, html.Write(&page, report))
	path := filepath.Join(t.TempDir(), "report.html")
	require.NoError(t, os.WriteFile(path, page.Bytes(), 0o600))
	address := (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()

	var mutex sync.Mutex
	var complaints []string
	ctx, stop := chromedp.NewContext(b.ctx, chromedp.WithListener(func(event any) {
		mutex.Lock()
		defer mutex.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if e.Request.URL != address && !strings.HasPrefix(e.Request.URL, "data:") {
				complaints = append(complaints, "a request for "+e.Request.URL)
			}
		case *runtime.EventExceptionThrown:
			complaints = append(complaints, e.ExceptionDetails.Exception.Description)
		case *runtime.EventConsoleAPICalled:
			complaints = append(complaints, fmt.Sprint("console.", e.Type))
		case *log.EventEntryAdded:
			complaints = append(complaints, e.Entry.Text)
		}
	}))
	t.Cleanup(func() {
		stop()
		mutex.Lock()
		defer mutex.Unlock()
		assert.Empty(t, complaints)
	})
	p := tab{t, ctx}
	p.do(chromedp.EmulateViewport(1600, 900), chromedp.Navigate(address))
	eval[bool](p, `pageReady.then((page) => {
		Object.assign(globalThis, {page, view: (card, kind) => page.cards[card].views.find((view) => view instanceof kind)});
		return true })`)
	return p
}

func (p tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	require.NoError(p, chromedp.Do(p.ctx, actions...))
}

// eval waits for the next frame, so that it sees what the last action drew.
func eval[T any](p tab, format string, args ...any) T {
	p.Helper()
	expression := "new Promise(requestAnimationFrame).then(() => " + fmt.Sprintf(format, args...) + ")"
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	require.NoError(p, err, expression)
	return value
}

func (p tab) press(keys ...string) {
	for _, key := range keys {
		p.do(chromedp.KeyEvent(key))
	}
}

func (p tab) texts(selector string) []string {
	return eval[[]string](p, "[...document.querySelectorAll(%q)].map((e) => e.innerText)", selector)
}

func (p tab) text(selector string) string { return strings.Join(p.texts(selector), "|") }

// spot is a point of a view: an expression for the view, and one for the point in terms of v.
type spot struct{ view, point string }

func (p tab) locate(s spot) (x, y float64) {
	at := eval[[2]float64](p, `{ const v = %s, at = %s, box = v.pen.canvas.getBoundingClientRect(); return [box.x + at.x, box.y + at.y] }`, s.view, s.point)
	return at[0], at[1]
}

// hover moves the mouse, and returns the lines of the tip.
func (p tab) hover(s spot) string {
	x, y := p.locate(s)
	p.do(chromedp.MouseEvent(chromedp.MouseMoved, x, y))
	return p.text("#tip div")
}

// colour is what is drawn there, as #rrggbb.
func (p tab) colour(s spot) string {
	rgb := eval[[]int](p, `{ const v = %s, at = %s, copy = new OffscreenCanvas(1, 1).getContext("2d");
		copy.drawImage(v.pen.canvas, -Math.floor(at.x), -Math.floor(at.y)); return [...copy.getImageData(0, 0, 1, 1).data] }`, s.view, s.point)
	return fmt.Sprintf("#%02x%02x%02x", rgb[0], rgb[1], rgb[2])
}
