package plan_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hookvet/hookvet/internal/harness/plan"
	"github.com/hookvet/hookvet/internal/harness/target/config"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
)

func stripePlan(t *testing.T, keys string) (*plan.Plan, error) {
	t.Helper()
	cfg, err := config.Parse("hookvet.yaml", t.TempDir(), []byte("provider: stripe\nurl: http://127.0.0.1:1/hook\ndatabase: sqlite:app.db\n"+keys))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return plan.New(cfg, plan.Selection{})
}

const throughTheApp = "setup: [{http: 'POST http://127.0.0.1:1/buy/{{order}}'}]\n"

func TestBillingKeysBelongToSubscriptions(t *testing.T) {
	for keys, want := range map[string]string{
		"facts: {period_end: {sql: SELECT 1}}":                                                  "period_end is a fact of subscriptions",
		"flow: subscription\neffects: {a: {when: active, types: [first], sql: SELECT 1}}":       "when: invoice_paid",
		"flow: subscription\neffects: {a: {when: invoice_paid, types: [frist], sql: SELECT 1}}": `"first"`,
	} {
		_, err := stripePlan(t, keys)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func TestControlsNeitherNeedNorStopAtATrial(t *testing.T) {
	g := NewWithT(t)
	p, err := stripePlan(t, "flow: subscription\n"+throughTheApp+"state: {sql: SELECT 1, values: {active: A, canceled: C, trialing: T}}")
	g.Expect(err).NotTo(HaveOccurred())
	changes := map[string][]scenarios.Verb{}
	for _, control := range p.Controls {
		for _, step := range control.Steps {
			if c, ok := step.(scenarios.Change); ok {
				changes[control.Name] = append(changes[control.Name], c.Verb)
			}
		}
	}
	g.Expect(changes).To(Equal(map[string][]scenarios.Verb{
		"control-active":   {scenarios.Subscribe, scenarios.Activate, scenarios.Renew},
		"control-canceled": {scenarios.Subscribe, scenarios.Activate, scenarios.Cancel},
		"control-trialing": {scenarios.StartTrial},
	}))
}

func TestNobodyPaysOnAPageWhoseAddressIsHeldBack(t *testing.T) {
	early := scenarios.Scenario{Subject: scenarios.Payment, Steps: []scenarios.Step{
		scenarios.Hold{DuringSetup: true, Steps: []scenarios.Step{scenarios.Change{Verb: scenarios.Pay}}},
	}}
	for flow, played := range map[string]bool{"payment_intent": true, "checkout": false} {
		p, err := stripePlan(t, "flow: "+flow+"\n"+throughTheApp)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		NewWithT(t).Expect(p.Unplayable(early) == nil).To(Equal(played), flow)
	}
}

func TestAShapeNeedsItsProviderAndProbesThatCanFollowIt(t *testing.T) {
	for _, c := range []struct {
		provider, probe string
		played          bool
	}{{"whatsapp", "message_id", true}, {"whatsapp", "phone", false}, {"twilio", "message_id", false}} {
		g := NewWithT(t)
		cfg, err := config.Parse("hookvet.yaml", t.TempDir(), []byte("provider: "+c.provider+
			"\nurl: http://127.0.0.1:1/hook\neffects: {stored: {when: received, http: 'GET http://127.0.0.1:1/{{"+c.probe+"}}'}}"))
		g.Expect(err).NotTo(HaveOccurred())
		p, err := plan.New(cfg, plan.Selection{})
		g.Expect(err).NotTo(HaveOccurred())
		hidden := scenarios.Scenario{Subject: scenarios.Inbound, Steps: []scenarios.Step{scenarios.Change{Verb: scenarios.Message, Shape: scenarios.HiddenNumber}}}
		g.Expect(p.Unplayable(hidden) == nil).To(Equal(c.played), "%+v", c)
	}
}

func TestTheBrowserReturnsOnlyInAStoryThatGoesOnAfterTheSale(t *testing.T) {
	g := NewWithT(t)
	pay, refund := scenarios.Change{Verb: scenarios.Pay}, scenarios.Change{Verb: scenarios.Refund}
	g.Expect(plan.WithReturn(scenarios.Scenario{Steps: []scenarios.Step{pay}}).Story()).To(Equal([]string{"pay"}))
	g.Expect(plan.WithReturn(scenarios.Scenario{Steps: []scenarios.Step{pay, refund}}).Story()).To(Equal([]string{"pay", "do: browser_return", "refund"}))
}

func TestAControlIsVariedWithOneReturnAsTheCheckoutIsLeft(t *testing.T) {
	g := NewWithT(t)
	cfg, err := config.Parse("shop.yaml", t.TempDir(), []byte(`
provider: stripe
flow: subscription
url: http://127.0.0.1:1/hook
state: {http: "GET http://127.0.0.1:1/{{order}}", values: {active: ON, expired: GONE, canceled: OFF}}
actions: {browser_return: {http: "GET http://127.0.0.1:1/return"}}`))
	g.Expect(err).NotTo(HaveOccurred())
	p, err := plan.New(cfg, plan.Selection{})
	g.Expect(err).NotTo(HaveOccurred())
	varied := map[string]string{}
	for _, control := range p.Controls {
		for _, repeat := range p.Repeats(p.Compile(control, history.Control), plan.Await{Last: true}) {
			if repeat.Variation == history.WithReturn {
				varied[control.Name] = strings.Join(repeat.Scenario.Story(), "; ")
			}
		}
	}
	g.Expect(varied).NotTo(HaveKey("control-expired"))
	g.Expect(varied).To(HaveKeyWithValue("control-canceled",
		"subscribe; deliver: subscribe; settle; activate; deliver: activate; do: browser_return; settle; cancel; deliver: cancel"))
}
