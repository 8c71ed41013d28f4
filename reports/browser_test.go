package reports_test

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/hookvet/hookvet/internal/needs"
	"github.com/hookvet/hookvet/reports"
)

// A browser is a headless Chromium that notes every console message and every request for something but a page.
type browser struct {
	ctx context.Context

	mu         sync.Mutex
	complaints []string
}

func startBrowser(t *testing.T) *browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(needs.Program(t, "chromium")), chromedp.DisableGPU, chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, giveUp := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(giveUp)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	b := &browser{ctx: ctx}
	must(t, chromedp.Listen(ctx, b.note))
	return b
}

func (b *browser) note(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if e.Request.URL != e.DocumentURL {
			b.complaints = append(b.complaints, "request for "+e.Request.URL)
		}
	case *log.EventEntryAdded:
		b.complaints = append(b.complaints, e.Entry.Text)
	case *runtime.EventExceptionThrown:
		b.complaints = append(b.complaints, "exception: "+e.ExceptionDetails.Text)
	case *runtime.EventConsoleAPICalled:
		b.complaints = append(b.complaints, "console."+string(e.Type))
	}
}

func (b *browser) takeComplaints() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	complaints := b.complaints
	b.complaints = nil
	return complaints
}

func (b *browser) open(t *testing.T, report *reports.Report) {
	t.Helper()
	dir := t.TempDir()
	must(t, report.Write(dir))
	page := url.URL{Scheme: "file", Path: filepath.Join(dir, "report.html")}
	must(t, chromedp.Do(b.ctx, chromedp.Navigate(page.String())))
}

// want compares the value of a JavaScript expression, as text.
func (b *browser) want(t *testing.T, expression string, want any) {
	t.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	must(t, err)
	if got != fmt.Sprint(want) {
		t.Errorf("%s is %q, want %q", expression, got, fmt.Sprint(want))
	}
}

const (
	visibleRows = `[...document.querySelectorAll(".matrix tbody summary")].filter(e => e.checkVisibility()).map(e => e.textContent)`
	openCards   = `[...document.querySelectorAll(".card")].map(e => e.querySelector(".timeline").checkVisibility())`
)

func TestThePageInABrowser(t *testing.T) {
	b := startBrowser(t)
	check := func(name string, report *reports.Report, test func(*testing.T)) {
		t.Run(name, func(t *testing.T) {
			b.open(t, report)
			test(t)
			if complaints := b.takeComplaints(); len(complaints) > 0 {
				t.Errorf("the browser saw %q", complaints)
			}
		})
	}
	failed := of(passing, is(reports.Fail, regress)).doubling("twice").doubling("twice-again").report()

	check("filters", failed, func(t *testing.T) {
		b.want(t, visibleRows, "s2,twice,twice-again,control-paid,s1")
		must(t, chromedp.Do(b.ctx, chromedp.SendKeys(chromedp.CSS("[name=verdict]"), "fail")))
		b.want(t, visibleRows, "s2,twice,twice-again")
		must(t, chromedp.Do(b.ctx, chromedp.SendKeys(chromedp.CSS("[name=rule]"), kb.ArrowDown)))
		b.want(t, visibleRows, "twice,twice-again")
		must(t, chromedp.Do(b.ctx, chromedp.SendKeys(chromedp.CSS("[name=text]"), "AGAIN"+kb.Enter)))
		b.want(t, visibleRows, "twice-again")
	})
	check("a failure expands by keyboard", failed, func(t *testing.T) {
		b.want(t, openCards, "true,false")
		b.want(t, `document.querySelector(".offending").innerText.includes("ticket 1 → 2")`, true)
		must(t, chromedp.Do(b.ctx, chromedp.Focus(chromedp.CSS("#c1-finding-2 > summary")), chromedp.KeyEvent(kb.Enter)))
		b.want(t, openCards, "true,true")
	})
	check("the matrix leads to a failure", failed, func(t *testing.T) {
		must(t, chromedp.Do(b.ctx, chromedp.Click(chromedp.CSS(`td a[href="#c1-finding-2"]`))))
		b.want(t, openCards, "true,true")
	})
	check("hostile text stays text, also on a phone", hostileRun().report(), func(t *testing.T) {
		must(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(360, 740)))
		b.want(t, `[...document.querySelectorAll("details")].every(e => e.open = true)`, true)
		b.want(t, `[document.scripts.length, document.images.length, document.title.includes("pwned")]`, "1,0,false")
		b.want(t, `document.querySelector("[aria-label=Reply]").innerText.includes("<img src=/pwned")`, true)
		b.want(t, `document.documentElement.scrollWidth <= innerWidth`, true)
	})

	// Silence means something only if the same ears hear a page that misbehaves.
	b.want(t, `console.error("oops") ?? (new Image().src = "missing.png")`, "missing.png")
	for heard := []string{}; !slices.Contains(heard, "console.error") || len(heard) < 2; heard = append(heard, b.takeComplaints()...) {
		must(t, chromedp.Do(b.ctx, chromedp.Sleep(10*time.Millisecond)))
	}
}
