package rules_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/suites/rules"
)

func TestRejectsForgery(t *testing.T) {
	attack := func(kind scenarios.Forgery, edits ...func(*history.Attempt)) *story {
		return shop().scenario().settle().send("pay", append([]func(*history.Attempt){forged(kind)}, edits...)...)
	}
	genuine := func(s *story) *story { return s.quiet().change("pay").send("pay") }
	fulfilsAnother := func(s *story) *story {
		return s.aside(history.Begin{Scenario: "other"}, func(other *story) { other.see("NEW", 1) })
	}
	forgedRefund := func() *story { return paid(shop()).settle().send("refund", forged(scenarios.WrongKey)) }
	afterStale := func() *story {
		return genuine(attack(scenarios.Stale).see("PAID", 1)).settle().send("refund", forged(scenarios.WrongKey))
	}
	judgeCases(t, rules.RejectsForgery, []verdictCase{
		{"refused", genuine(attack(scenarios.WrongKey)).see("PAID", 1).settle(), reports.Pass, ""},
		{"believed", genuine(attack(scenarios.Unsigned).see("PAID", 1)).settle(), reports.Fail, "(unsigned) took effect"},
		{"believed despite the answer", attack(scenarios.WrongKey).see("NEW", 1).quiet(), reports.Fail, "took effect"},
		{"refused, while orders are fulfilled at random", fulfilsAnother(attack(scenarios.WrongKey).see("NEW", 1).quiet()), reports.Pass, ""},
		{"acknowledged, while orders are fulfilled at random", fulfilsAnother(attack(scenarios.WrongKey, status(http.StatusOK)).see("NEW", 1).quiet()), reports.Fail, "took effect"},
		{"a forged refund revokes the ticket", forgedRefund().see("PAID", 0).quiet(), reports.Fail, "took effect"},
		{"a forged refund sets an unlisted state", forgedRefund().see("RETURNED", 1).quiet(), reports.Fail, "RETURNED"},
		{"the receiver's own progress meanwhile", forgedRefund().see("SHIPPED", 1).quiet().settle(), reports.Pass, ""},
		{"it blocks the genuine event", genuine(attack(scenarios.WrongKey)).settle(), reports.Fail, "due once"},
		{"acknowledged and ignored", attack(scenarios.WrongKey, status(http.StatusOK)).quiet(), reports.Warn, "answered 200"},
		{"the verifier throws", attack(scenarios.Truncated, status(http.StatusInternalServerError)).quiet(), reports.Warn, "answered 500"},
		{"a stale signature accepted", attack(scenarios.Stale).see("PAID", 1).quiet(), reports.Warn, "an hour ago"},
		{"refused after a stale signature was accepted", afterStale().quiet().settle(), reports.Warn, "an hour ago"},
		{"believed after a stale signature was", afterStale().see("REFUNDED", 1).quiet().settle(), reports.Fail, "(wrong_key) took effect"},
		{"the genuine event needs a call that is not simulated", genuine(attack(scenarios.WrongKey)).unsimulated("/v1/tax").settle(), reports.Inconclusive, "GET /v1/tax"},
		{"believed after a call that is not simulated", attack(scenarios.WrongKey).unsimulated("/v1/tax").see("PAID", 1).quiet(), reports.Fail, "took effect"},
		{"never looked at", attack(scenarios.WrongKey, status(http.StatusTooManyRequests)).quiet(), reports.Inconclusive, "429"},
	})
	if got := failed(genuine(attack(scenarios.Unsigned).see("PAID", 1)).see("PAID", 2).settle().finish().results(rules.RejectsForgery)); !slices.Equal(got, []string{rules.RejectsForgery}) {
		t.Errorf("a forgery that was believed broke %q, want only %s", got, rules.RejectsForgery)
	}
}

func TestAcceptsGenuine(t *testing.T) {
	broken := status(http.StatusInternalServerError)
	subscribed := func(c *history.Contract) { c.Subscribed = true }
	excused := func(a *history.Attempt) { a.Variant, a.Events[0].ID = string(scenarios.Malformed), "evt_malformed" }
	// The control gets through although its "extra" event is refused. The trial shows whether it does without.
	refusing := func(ticketsWithout float64) *story {
		s := bareShop().control(func(s *story) { s.change("pay").send("pay").send("extra", broken).see("PAID", 1).settle() })
		s.begin(history.Begin{Scenario: "control", Role: history.Trial, Withheld: []string{"extra"}})
		return paid(s.change("pay").send("pay").see("PAID", ticketsWithout).settle().finish()).send("extra", broken).settle()
	}
	judgeCases(t, rules.AcceptsGenuine, []verdictCase{
		{"at once", paid(shop()).settle(), reports.Pass, ""},
		{"nothing was sent", shop().scenario().change("pay").drop().settle(), reports.Skipped, "nothing genuine"},
		{"on a retry", paid(shop()).send("pay", status(http.StatusConflict)).retry("pay").settle(), reports.Pass, ""},
		{"not retried, because the story was given up", paid(shop()).send("pay", status(http.StatusConflict)).cutShort(history.Finish{Skip: &history.Skip{Reason: "elsewhere"}}), reports.Skipped, "elsewhere"},
		{"a duplicate refused for good", paid(shop()).send("pay", again, broken).retry("pay", again, broken).settle(), reports.Fail, "a second copy of pay was never acknowledged"},
		{"a forgery refused", paid(shop()).send("pay", forged(scenarios.WrongKey)).settle(), reports.Pass, ""},
		{"a malformed event refused", paid(shop()).send("pay", broken, excused).settle(), reports.Warn, "cannot be processed"},
		{"a type that no control had", paid(shop()).send("dispute", broken).settle(), reports.Warn, "no clean story needs"},
		{"the same, subscribed to", paid(shop(subscribed)).send("dispute", broken).settle(), reports.Fail, "dispute"},
		{"a type that the receiver can do without", refusing(1), reports.Warn, "no clean story needs"},
		{"a type that it acts on and yet refuses", refusing(0), reports.Fail, "extra"},
		{"throttled", paid(shop()).send("pay", status(http.StatusTooManyRequests)).settle(), reports.Inconclusive, "timing.rate"},
		{"down", paid(shop()).send("pay", status(0)).canary(0, 0).settle(), reports.Inconclusive, "no longer takes"},
	})
}

func TestHandshake(t *testing.T) {
	answers := func(right string, wrongStatus int) *story {
		s := shop().begin(history.Begin{Scenario: rules.HandshakeScenario})
		s.add(&history.Record{Handshake: &history.Handshake{RightToken: true, Challenge: "123", Status: http.StatusOK, Reply: right}})
		return s.add(&history.Record{Handshake: &history.Handshake{Challenge: "456", Status: wrongStatus, Reply: "456"}})
	}
	judgeCases(t, rules.Handshake, []verdictCase{
		{"right", answers("123", http.StatusForbidden), reports.Pass, ""},
		{"no echo", answers("OK", http.StatusForbidden), reports.Fail, "not 200 with the challenge"},
		{"any token", answers("123", http.StatusOK), reports.Fail, "wrong token"},
		{"in quotes", answers(`"123"`, http.StatusForbidden), reports.Warn, "echoed as"},
		{"the wrong token never looked at", answers("123", http.StatusTooManyRequests), reports.Inconclusive, "timing.rate"},
		{"down", answers("123", 0), reports.Inconclusive, "no answer"},
	})
}

func TestAnAnswerThatNeverCame(t *testing.T) {
	unanswered := func(othersTook time.Duration) *story {
		return shop().scenario().change("pay").send("pay", func(a *history.Attempt) { a.Took = othersTook }).
			send("pay", status(0), func(a *history.Attempt) { a.TimedOut = true }).settle()
	}
	judgeCases(t, rules.AcceptsGenuine, []verdictCase{
		{"while others were quick", unanswered(time.Millisecond), reports.Fail, "no answer"},
		{"while others queued too", unanswered(time.Second), reports.Inconclusive, "timing.concurrency"},
	})
	judgeCases(t, rules.NoLostEffect, []verdictCase{
		{"while others queued too", unanswered(time.Second), reports.Inconclusive, "timing.concurrency"},
	})
}

func TestARefusedForgeryIsNotBlamedForAStateThatMovedAfterIt(t *testing.T) {
	s := shop().scenario().send("pay", forged(scenarios.WrongKey), status(http.StatusBadRequest)).quiet().
		change("pay").send("pay").see("PAID", 1).send("pay", again).see("NEW", 1).settle()
	judgeCases(t, rules.RejectsForgery, []verdictCase{{"the forgery", s, reports.Pass, ""}})
	judgeCases(t, rules.StateConverges, []verdictCase{{"the state", s, reports.Fail, "NEW"}})
}
