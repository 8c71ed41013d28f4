package rules_test

import (
	"testing"

	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/suites/rules"
)

// await ends a wait with some events still unsent.
func (s *story) await() *story { return s.checkpoint(history.Settled, ranOut(history.SettleKey)) }

func labelled(label string) func(*history.Change) {
	return func(c *history.Change) {
		c.Label, c.Events = label, []history.Event{{ID: "evt_" + label, Type: c.Verb, Change: label}}
	}
}

func unsubscribed(c *history.Change) { c.Events[0].Unsubscribed = true }

func TestAReceiverIsJudgedOnWhatItCouldKnow(t *testing.T) {
	refunded := func(sum float64) func(*history.Reading) {
		return func(r *history.Reading) { r.Amounts = map[string]float64{history.RefundedAmount: sum} }
	}
	secondRefundAlone := func(sum float64) *story {
		s := bareShop(func(c *history.Contract) { c.Facts = []string{history.RefundedAmount} }).control(func(s *story) {
			s.change("pay").change("refund", amount(300)).see("PAID", 1).read(refunded(300)).settle()
		})
		return paid(s).change("refund", amount(300), labelled("first")).change("refund", amount(200), labelled("second")).send("second").read(refunded(sum)).await()
	}
	judgeCases(t, rules.RightAmounts, []verdictCase{
		{"the one refund that it was sent", secondRefundAlone(200), reports.Pass, ""},
		{"more than both", secondRefundAlone(700), reports.Fail, "700"},
		{"still only that one, once both were sent", secondRefundAlone(200).send("first").await(), reports.Fail, "the provider's is 500"},
	})
	unheardRefund := func() *story { return paid(shop(access)).change("refund", unsubscribed).await() }
	unheardDispute := paid(shop(access)).change("refund", unsubscribed).change("fail_refund", unsubscribed).change("dispute", unsubscribed)
	judgeCases(t, rules.StateConverges, []verdictCase{
		{"access that outlasts a refund it does not subscribe to", unheardRefund(), reports.Warn, "does not subscribe to refund"},
		{"the same for a dispute, after changes that cancel out", unheardDispute.await(), reports.Warn, "does not subscribe to dispute"},
		{"a capture that overtook its authorization, put off", captured(shop()).send("capture").await(), reports.Pass, ""},
	})
}
