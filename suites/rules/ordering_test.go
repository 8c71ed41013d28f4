package rules_test

import (
	"strings"
	"testing"
	"time"

	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/suites/rules"
)

func captured(s *story) *story { return s.scenario().change("authorize").change("capture") }

func TestNoStateRegression(t *testing.T) {
	sharing := func(c *history.Contract) { c.States["failed"] = values("NEW") }
	judgeCases(t, rules.NoStateRegression, []verdictCase{
		{"every step", captured(shop()).see("HELD", 0).see("PAID", 1), reports.Pass, ""},
		{"a step skipped", captured(shop()).see("PAID", 1), reports.Pass, ""},
		{"back", captured(shop()).see("PAID", 1).see("HELD", 1), reports.Fail, `from "PAID" to "HELD"`},
		{"back, then healed", captured(shop()).see("PAID", 1).see("HELD", 1).see("PAID", 1).settle(), reports.Fail, "went back"},
		{"the receiver's own progress undone", paid(shop()).see("SHIPPED", 1).see("PAID", 1), reports.Fail, `from "SHIPPED" to "PAID"`},
		{"leaving a state that looks final", paid(shop()).change("refund").see("REFUNDED", 1).change("fail_refund").see("PAID", 1), reports.Pass, ""},
		{"a value that two states share", shop(sharing).scenario().change("initiate").change("decline").see("NEW", 0).change("pay").see("PAID", 1), reports.Pass, ""},
		{"an unlisted value on the way", paid(shop()).see("CHECKING", 1).see("PAID", 1), reports.Pass, ""},
		{"any earlier value in a state that the config omits", paid(shop()).change("dispute").see("NEW", 1), reports.Pass, ""},
		{"an old attempt cancels a paid order", paid(shop()).change("cancel", on("old")).see("CANCELED", 1), reports.Fail, "another payment"},
		{"an old attempt fails before the order is paid", shop().scenario().change("decline", on("old")).see("FAILED", 0).change("pay").see("PAID", 1), reports.Pass, ""},
		{"wiped by a crash, which is for durable-ack", paid(shop()).settle().fault(history.Crash, met).see("NEW", 0), reports.Pass, ""},
		{"put back by a replay after a crash", paid(shop()).fault(history.Crash, met).send("pay", again).see("NEW", 1), reports.Fail, "went back"},
		{"no state in the config", paid(shop(func(c *history.Contract) { c.States = nil })), reports.Skipped, "needs state"},
	})
}

func TestARegressionOnEventsInOrderIsNoMissingHandler(t *testing.T) {
	ahead := captured(shop()).see("PAID", 1).send("authorize").see("HELD", 1).send("capture").see("PAID", 1).settle().finish()
	if fix := resultOf(ahead.results(rules.NoStateRegression), rules.NoStateRegression).Fix; !strings.Contains(fix, "guard that knows which moves are legal") {
		t.Errorf("the fix is %q", fix)
	}
}

func TestStateConverges(t *testing.T) {
	noPending := func(c *history.Contract) { delete(c.States, "pending") }
	judgeCases(t, rules.StateConverges, []verdictCase{
		{"arrived", captured(shop()).see("PAID", 1).settle(), reports.Pass, ""},
		{"further along", captured(shop()).see("SHIPPED", 1).settle(), reports.Pass, ""},
		{"stuck", captured(shop()).see("HELD", 0).settle(), reports.Fail, `the state is "HELD", but the payment is paid`},
		{"stale until the sweep", captured(shop()).see("HELD", 1).settle().sweep("").see("PAID", 1), reports.Fail, "only the sweep"},
		{"lost with its effect until the sweep", captured(shop()).see("HELD", 0).settle().sweep("").see("PAID", 1), reports.Warn, "only the sweep"},
		{"not yet told", captured(shop()).drop().see("HELD", 0).settle(), reports.Pass, ""},
		{"an unlisted value at the end", captured(shop()).see("DONE", 1).settle(), reports.Inconclusive, `does not list "DONE"`},
		{"an unlisted value that never moved", captured(shop(noPending)).settle(), reports.Fail, `"NEW"`},
		{"a state that the config omits", paid(shop()).change("dispute").see("CONTESTED", 1).settle(), reports.Pass, ""},
		{"an underpaid order held back", shop().scenario().change("pay", amount(1)).settle(), reports.Pass, ""},
		{"and still held back after its refund", shop().scenario().change("pay", amount(1)).change("refund").settle(), reports.Pass, ""},
		{"an underpaid order let through, and not refunded", shop().scenario().change("pay", amount(1)).see("PAID", 1).change("refund").settle(), reports.Fail, "refunded"},
		{"an underpaid order's level left on", shop(access).scenario().change("pay", amount(1)).change("refund").see("REFUNDED", 1).settle(), reports.Fail, "should be 0"},
		{"a level left on", paid(shop(access)).change("refund").see("REFUNDED", 1).settle(), reports.Fail, "should be 0"},
		{"a level back on at the last reading", paid(shop(access)).change("refund").see("REFUNDED", 0).settle().see("REFUNDED", 1), reports.Fail, "was rightly 0"},
		{"a level back on before a later crash", paid(shop(access)).change("refund").see("REFUNDED", 0).settle().see("REFUNDED", 1).pause(time.Second).fault(history.Crash, met).see("REFUNDED", 1), reports.Fail, "was rightly 0"},
		{"a level that a later sweep undoes", paid(shop(access)).settle().sweep("").see("PAID", 0), reports.Fail, "was rightly 1"},
		{"a level that a later crash took", paid(shop(access)).settle().fault(history.Crash, met).see("PAID", 0), reports.Pass, ""},
		{"a state undone at the last reading", captured(shop()).see("PAID", 1).settle().see("HELD", 1), reports.Fail, "after the story's end"},
		{"a state that goes on to an unlisted value", captured(shop()).see("PAID", 1).settle().see("DONE", 1), reports.Pass, ""},
		{"a level turned off", paid(shop(access)).change("refund").see("REFUNDED", 0).settle(), reports.Pass, ""},
		{"a state that the scenario expects", paid(shop()).settle(func(c *history.Checkpoint) { c.State = "refunded" }), reports.Fail, "REFUNDED"},
	})
}

func TestEventTime(t *testing.T) {
	late := func(zone time.Duration, recorded func(s *story) time.Time) *story {
		s := bareShop(func(c *history.Contract) { c.Facts = []string{history.EventTime} })
		s.control(func(s *story) {
			s.change("pay").send("pay").see("PAID", 1).read(func(r *history.Reading) { r.EventTime = s.now.Add(zone) }).settle()
		})
		paid(s)
		return s.read(func(r *history.Reading) { r.EventTime = recorded(s).Add(zone) })
	}
	happened := func(s *story) time.Time { return s.records[len(s.records)-3].Change.Time }
	arrived := func(s *story) time.Time { return s.now }
	judgeCases(t, rules.EventTime, []verdictCase{
		{"the event's", late(0, happened), reports.Pass, ""},
		{"the event's, in local time", late(5*time.Hour+30*time.Minute, happened), reports.Pass, ""},
		{"the arrival's", late(0, arrived), reports.Fail, "when the news arrived"},
		{"the arrival's, in local time", late(-time.Hour, arrived), reports.Fail, "when the news arrived"},
		{"neither", late(0, func(*story) time.Time { return epoch.AddDate(-1, 0, 0) }), reports.Inconclusive, "neither"},
	})
}

func TestGoingBackIsTransientIfItTakesAReadingBetweenPauses(t *testing.T) {
	both := func() *story { return shop().scenario().change("authorize").change("cancel").send("cancel") }
	for name, c := range map[string]struct {
		story     *story
		transient bool
	}{
		"both values stand at a pause":    {both().see("CANCELED", 0).quiet().send("authorize", overtaken).see("HELD", 0).settle(), false},
		"the value that it leaves passes": {both().see("CANCELED", 0).send("authorize", overtaken).see("HELD", 0).settle(), true},
		"the value that it takes passes":  {both().see("CANCELED", 0).quiet().send("authorize", overtaken).see("HELD", 0).see("CANCELED", 0).settle(), true},
	} {
		result := resultOf(c.story.finish().results(rules.NoStateRegression), rules.NoStateRegression)
		if result.Verdict != reports.Fail || result.Symptom.Transient != c.transient {
			t.Errorf("%s: got %s with %+v", name, result.Verdict, result.Symptom)
		}
	}
}
