package rules_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/suites/rules"
)

func TestFastAck(t *testing.T) {
	took := func(d time.Duration) func(*history.Attempt) { return func(a *history.Attempt) { a.Took = d } }
	cold := func(a *history.Attempt) { a.Cold = true }
	crowded := shop().begin(history.Begin{Scenario: "test"})
	// In a slowdown, a delivery is refused after some time, and acknowledged after a pause.
	refused := func(code int, after, pause time.Duration, met bool) *story {
		s := shop().scenario().change("pay")
		slowdown := &history.Fault{Kind: history.Slow, Of: "smtp", Began: s.now, Met: met, Watch: watch}
		return s.send("pay", status(code), took(after)).pause(pause).add(&history.Record{Fault: slowdown}).retry("pay")
	}
	const ownTimeout = 400 * time.Millisecond
	judgeCases(t, rules.FastAck, []verdictCase{
		{"inside the budget", paid(shop()).send("pay", took(400*time.Millisecond)), reports.Pass, "40.0% of the 1s budget"},
		{"past it", paid(shop()).send("pay", took(1001*time.Millisecond)), reports.Fail, "1s budget"},
		{"refused on a timeout of its own, for the whole budget", refused(http.StatusInternalServerError, ownTimeout, time.Second, met), reports.Fail, "not acknowledged within the 1s budget"},
		{"refused so, but acknowledged in time", refused(http.StatusInternalServerError, ownTimeout, ownTimeout, met), reports.Pass, ""},
		{"refused at once", refused(http.StatusConflict, time.Millisecond, time.Second, met), reports.Pass, ""},
		{"throttled", refused(http.StatusTooManyRequests, ownTimeout, time.Second, met), reports.Pass, ""},
		{"refused with no call to the downstream", refused(http.StatusInternalServerError, ownTimeout, time.Second, missed), reports.Skipped, "no call"},
		{"the first request after a start", paid(shop()).send("pay", took(time.Minute), cold), reports.Pass, ""},
		{"under our own load", crowded.change("pay").send("pay", took(time.Minute)), reports.Skipped, ""},
	})
}

func TestALoadIsHeldToTheBudget(t *testing.T) {
	slow := func(l *history.Load) {
		l.Longest, l.OverBudget, l.Latency[0].Within = 6*time.Second, 7, 6*time.Second
	}
	for name, c := range map[string]struct {
		alter   func(*history.Load)
		verdict reports.Verdict
		says    string
	}{
		"quick answers":           {func(*history.Load) {}, reports.Pass, "20.0% of the 5s budget"},
		"a hiccup of our own":     {func(l *history.Load) { l.Behind = 50 }, reports.Pass, "budget"},
		"slow answers":            {slow, reports.Fail, "at 100 a second, 7 of 1000 deliveries"},
		"slow under a flood":      {func(l *history.Load) { slow(l); l.Rate = 0 }, reports.Warn, "32 requests always under way"},
		"slow while we stood":     {func(l *history.Load) { slow(l); l.Stall = 2 * time.Second }, reports.Inconclusive, "stood still for up to 2s"},
		"late before they left":   {func(l *history.Load) { l.OverBudget, l.Behind = 7, 500 }, reports.Inconclusive, "lacked processor time"},
		"a rate that was not met": {func(l *history.Load) { l.Unsent, l.HeldUp = 500, history.BySetup }, reports.Inconclusive, "setup"},
		"quick errors":            {func(l *history.Load) { l.Refusals = map[string]int{"500": 30, "429": 20, history.Unanswered: 10} }, reports.Warn, "60 of 1000"},
		"a few errors":            {func(l *history.Load) { l.Refusals = map[string]int{"500": 30, "409": 90} }, reports.Pass, "budget"},
		"no answer":               {func(l *history.Load) { l.Latency = nil }, reports.Inconclusive, "no delivery"},
	} {
		load := &history.Load{
			Rate: 100, For: 10 * time.Second, Took: 10 * time.Second, Width: 32, Sent: 1000, Acked: 1000,
			Budget: 5 * time.Second, Longest: time.Second, Latency: []history.Quantile{{Percent: 100, Within: time.Second}},
		}
		c.alter(load)
		results := rules.Judge(history.New(
			&history.Record{Run: &history.Run{Scenarios: []history.Scenario{{Name: "load"}}}},
			&history.Record{Play: 1, Begin: &history.Begin{Scenario: "load"}},
			&history.Record{Play: 1, Load: load},
			&history.Record{Play: 1, Finish: new(history.Finish)},
		)).Results
		if len(results) != 1 || results[0].Verdict != c.verdict || !strings.Contains(results[0].Message, c.says) {
			t.Errorf("%s: %+v, want %s saying %q", name, results, c.verdict, c.says)
		}
	}
}
