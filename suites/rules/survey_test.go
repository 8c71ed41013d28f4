package rules_test

import (
	"net/http"
	"testing"

	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/suites/rules"
)

func TestOneNeededTypeDoesNotCondemnTheOthers(t *testing.T) {
	refused := status(http.StatusInternalServerError)
	trial := func(withheld ...string) history.Begin {
		return history.Begin{Scenario: "control", Role: history.Trial, Withheld: withheld}
	}
	refusing := func(kind string) *story {
		s := shop().control(func(s *story) { s.change("pay").send("noise", refused).send("refund", refused).see("PAID", 1) })
		s.begin(trial("noise")).change("pay").see("PAID", 1).settle().finish()
		s.begin(trial("noise", "refund")).change("pay").change("refund").see("PAID", 1).settle().finish()
		return paid(s).send(kind, refused).settle()
	}
	judgeCases(t, rules.AcceptsGenuine, []verdictCase{
		{"the type that a story did without", refusing("noise"), reports.Warn, "no clean story needs"},
		{"the type that none did", refusing("refund"), reports.Fail, "refund"},
	})
}

func TestAProbeThatNeverMoved(t *testing.T) {
	amounts := func(c *history.Contract) { c.Facts = []string{history.PaidAmount} }
	constant := bareShop(amounts).control(func(s *story) {
		s.records[len(s.records)-1].Reading.Amounts = map[string]float64{history.PaidAmount: 1000}
		s.reading.Amounts = map[string]float64{history.PaidAmount: 1000}
		s.change("pay").send("pay").see("PAID", 1).settle()
	})
	judgeCases(t, rules.RightAmounts, []verdictCase{
		{"an amount that setup wrote", paid(constant).settle(), reports.Inconclusive, "facts.paid_amount showed nothing"},
	})
	unreachable := bareShop(func(c *history.Contract) { c.Effects[0].When = "disputed" }).
		control(func(s *story) { s.change("pay").send("pay").see("PAID", 0).settle() })
	judgeCases(t, rules.NoLostEffect, []verdictCase{
		{"an effect of a state that no control reaches", unreachable.scenario().change("pay").see("PAID", 0).settle(), reports.Skipped, "moves effects.ticket"},
	})
}
