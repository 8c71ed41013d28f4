package rules_test

import (
	"net/http"
	"testing"

	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/suites/rules"
)

func TestRightTerms(t *testing.T) {
	const may, june = "1970-05-01T00:00:00Z", "1970-06-01T00:00:00Z"
	const mayEnds, juneEnds = 120 * 86400, 151 * 86400
	terms := func(periodEnd, cancelsAt int64) func(*history.Change) {
		return func(c *history.Change) { c.Terms = &history.Terms{PeriodEnd: periodEnd, CancelsAt: cancelsAt} }
	}
	recorded := func(periodEnd string) func(*history.Reading) {
		return func(r *history.Reading) { r.Terms = map[string]string{history.PeriodEnd: periodEnd} }
	}
	signUp := func(s *story) *story {
		return s.change("subscribe").change("activate", terms(mayEnds, 0)).send("subscribe").send("activate").read(recorded(may))
	}
	member := func() *story {
		s := bareShop(func(c *history.Contract) {
			c.Effects, c.States, c.Facts = nil, nil, []string{history.CancelsAt, history.PeriodEnd}
		})
		s.run.Subject = string(scenarios.Subscription)
		return signUp(s.control(func(s *story) { signUp(s).settle() }).scenario())
	}
	judgeCases(t, rules.RightTerms, []verdictCase{
		{"a renewal moves the date", member().change("renew", terms(juneEnds, 0)).send("renew").read(recorded(june)).settle(), reports.Pass, ""},
		{"a renewal leaves it behind", member().change("renew", terms(juneEnds, 0)).settle(), reports.Fail, "the provider's is " + june},
		{"a date that no story has ever moved", member().change("schedule_cancel", terms(mayEnds, mayEnds)).settle(), reports.Fail, "cancels_at is not set"},
	})
}

func TestAnIgnoredParameterDecidesNothing(t *testing.T) {
	taxed := func() *story {
		return shop().scenario().add(&history.Record{Call: &history.Call{Method: "POST", Path: "/v1/checkout/sessions", Status: http.StatusOK, Ignored: "tax_rates"}})
	}
	// filtered has a list asked for, by a call that names no subject.
	filtered := func(s *story) *story {
		s.add(&history.Record{Call: &history.Call{Method: "GET", Path: "/payments?brand=visa", Status: http.StatusOK, Ignored: "brand"}})
		s.records[len(s.records)-1].Subject = 0
		return s
	}
	judgeCases(t, rules.NoDuplicateEffect, []verdictCase{
		{"a list while in play", filtered(shop().scenario().change("pay").send("pay")).see("PAID", 1).settle(), reports.Inconclusive, "brand"},
		{"a list before that", filtered(shop().scenario()).change("pay").send("pay").see("PAID", 1).settle(), reports.Pass, ""},
		{"no pass", taxed().change("pay").send("pay").see("PAID", 1).settle(), reports.Inconclusive, "tax_rates"},
		{"no failure", taxed().change("pay").send("pay").see("PAID", 2).settle(), reports.Inconclusive, "twice"},
	})
}

func TestTheEndOfAnotherSubscriptionIsNotPutDownToTheOrderOfEvents(t *testing.T) {
	signUp := func(s *story) *story {
		return s.change("subscribe").change("activate").send("subscribe").send("activate").see("ON", 0)
	}
	s := bareShop(func(c *history.Contract) {
		c.Effects, c.States = nil, map[string][]*string{"active": values("ON"), "canceled": values("OFF")}
	})
	s.run.Subject = string(scenarios.Subscription)
	s.control(func(s *story) { signUp(s).settle().change("cancel").send("cancel").see("OFF", 0).settle() })
	lastEventWins := func(s *story) {
		signUp(s).change("renew").change("cancel").send("cancel").see("OFF", 0).send("renew", overtaken).see("ON", 0).settle()
	}
	anyEnds := func(s *story) {
		signUp(s).change("subscribe", on("other")).change("activate", on("other")).send("subscribe").send("activate").see("ON", 0)
		s.change("cancel", on("other")).send("cancel").see("OFF", 0).settle()
	}
	wantTitles(t, findingsOf(s, lastEventWins, anyEnds),
		"a late renew moves OFF back to ON", "cancel moves ON to OFF when the customer has another attempt or subscription")
}
