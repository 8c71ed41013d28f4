package discrepancy_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hookvet/hookvet/internal/harness/discrepancy"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
)

// subscriber is the trace of a subscription of 1000 cents whose every subscribed event has been delivered.
func subscriber(contract history.Contract, changes ...history.Change) *discrepancy.Trace {
	trace := discrepancy.NewTrace(&contract, scenarios.Subscription)
	trace.Add(&history.Record{Open: &history.Open{Amount: 1000, Units: map[string]float64{"balance": 1000}}})
	trace.Add(&history.Record{Reading: &history.Reading{}})
	for _, c := range changes {
		if c.Events == nil {
			c.Events = []history.Event{{ID: c.Verb}}
		}
		trace.Add(&history.Record{Change: &c})
		trace.Add(&history.Record{Attempt: &history.Attempt{Events: c.Events, Acked: true}})
	}
	return trace
}

func TestRecordedTermsAreHeldToTheProviders(t *testing.T) {
	const noon, day = 1_800_014_400, 24 * 60 * 60 // 2027-01-15T12:00:00Z
	first, second := &history.Terms{PeriodEnd: noon, Price: "a", Quantity: 1}, &history.Terms{PeriodEnd: noon + 31*day, Price: "a", Quantity: 1}
	ending := &history.Terms{PeriodEnd: noon, CancelsAt: noon, Price: "a", Quantity: 1}
	renewed := []history.Change{{Verb: "renew", Terms: second}}
	unheard := []history.Change{{Verb: "schedule_cancel", Terms: ending, Events: []history.Event{{Unsubscribed: true}}}, {Verb: "update", Terms: ending}}
	for _, c := range []struct {
		changes         []history.Change
		fact, got, want string
	}{
		{renewed, history.PeriodEnd, "2027-02-15T12:00:00Z", ""},
		{renewed, history.PeriodEnd, "2027-02-15T00:00:00Z", ""},
		{renewed, history.PeriodEnd, "2027-01-15T12:00:00Z", "period_end is 2027-01-15T12:00:00Z, but the provider's is 2027-02-15T12:00:00Z"},
		{renewed, history.CancelsAt, "2027-01-15T12:00:00Z", "cancels_at is 2027-01-15T12:00:00Z, but the provider's is not set"},
		{renewed, history.Price, "b", "price is b, but the provider's is a"},
		{renewed, history.Quantity, "1", ""},
		{[]history.Change{{Verb: "schedule_cancel", Terms: ending}}, history.CancelsAt, "", "cancels_at is not set, but the provider's is 2027-01-15T12:00:00Z"},
		{unheard, history.CancelsAt, "", ""},
	} {
		signup := []history.Change{{Verb: "subscribe", Terms: first}, {Verb: "activate", Terms: first}}
		trace := subscriber(history.Contract{Facts: []string{c.fact}}, append(signup, c.changes...)...)
		trace.Add(&history.Record{Reading: &history.Reading{Terms: map[string]string{c.fact: c.got}}})
		got := ""
		for _, d := range trace.Owed(scenarios.Expect{}) {
			got += d.Detail
		}
		NewWithT(t).Expect(got).To(Equal(c.want))
	}
}

func TestEffectsOfInvoices(t *testing.T) {
	paid := []string{"first", "renewal", "proration"}
	upgraded := []history.Change{{Verb: "subscribe"}, {Verb: "activate"}, {Verb: "change_plan", Price: "other", Prorate: true}, {Verb: "renew"}}
	for _, c := range []struct {
		name    string
		changes []history.Change
		reading float64
		want    discrepancy.Kind
	}{
		{"note", []history.Change{{Verb: "start_trial"}, {Verb: "activate"}}, 1, 0},
		{"note", []history.Change{{Verb: "start_trial"}, {Verb: "activate"}}, 2, discrepancy.Unearned},
		{"note", []history.Change{{Verb: "start_trial"}, {Verb: "activate"}}, 3, discrepancy.Duplicate},
		{"note", upgraded, 4, discrepancy.Duplicate},
		{"balance", upgraded, 1000 + 500 + 2000, 0},
	} {
		trace := subscriber(history.Contract{Effects: []history.Effect{{Name: c.name, When: "invoice_paid", Types: paid}}}, c.changes...)
		trace.Add(&history.Record{Reading: &history.Reading{Effects: map[string]float64{c.name: c.reading}}})
		var got discrepancy.Kind
		for _, d := range append(trace.Harms(), trace.Owed(scenarios.Expect{})...) {
			got |= d.Kind
		}
		NewWithT(t).Expect(got).To(Equal(c.want), "%+v", c)
	}
}

func TestWhatWasEarnedDuringSetupIsNoBaseline(t *testing.T) {
	g := NewWithT(t)
	contract := history.Contract{Effects: []history.Effect{{Name: "access", While: []string{"active"}}, {Name: "points", When: "active"}}}
	read := &history.Reading{Effects: map[string]float64{"access": 1, "points": 50}}
	g.Expect(subscriber(contract).BeforeEarning(read)).To(BeIdenticalTo(read))
	charged := subscriber(contract, history.Change{Verb: "subscribe"}, history.Change{Verb: "activate"})
	g.Expect(charged.BeforeEarning(read).Effects).To(Equal(map[string]float64{"access": 0, "points": 50}))
}

func TestWhatAReceiverMayChooseExcusesNoReturnToService(t *testing.T) {
	contract := history.Contract{
		States:  map[string][]*string{"active": {new("ON")}, "paused": {new("HELD")}, "canceled": {new("OFF")}},
		Effects: []history.Effect{{Name: "pro", While: []string{"active", "past_due", "unpaid"}}},
	}
	const state, level = history.StateKey, "effects.pro"
	for _, c := range []struct {
		changes string
		state   *string
		pro     float64
		wrong   []string
	}{
		{"delete_customer", new("ON"), 1, []string{state, level}},
		{"pause delete_customer", new("HELD"), 0, []string{state}},
		{"delete_customer", nil, 0, nil},
		{"delete_customer", new("GONE"), 0, nil},
		{"refund cancel", new("ON"), 0, []string{state}},
		{"refund", new("OFF"), 0, nil},
		{"miss_payment dispute", new("ON"), 1, nil},
	} {
		var changes []history.Change
		for verb := range strings.FieldsSeq("subscribe activate " + c.changes) {
			changes = append(changes, history.Change{Verb: verb})
		}
		trace := subscriber(contract, changes...)
		trace.Add(&history.Record{Reading: &history.Reading{State: c.state, Effects: map[string]float64{"pro": c.pro}}})
		var wrong []string
		for _, d := range trace.Owed(scenarios.Expect{}) {
			wrong = append(wrong, d.Probe.Key)
		}
		NewWithT(t).Expect(wrong).To(ConsistOf(c.wrong), "%+v", c)
	}
}

func TestNoStoryLetsAnEndedSubscriptionShowAsActive(t *testing.T) {
	contract := history.Contract{States: map[string][]*string{"active": {new("ON")}, "canceled": {new("OFF")}}}
	steps := []history.Change{{Verb: "subscribe", On: "other"}, {Verb: "expire", On: "other"}}
	for _, verb := range scenarios.Subscription.Verbs() {
		steps = append(steps, history.Change{Verb: string(verb)})
	}
	ended := 0
	var extend func(story []history.Change)
	extend = func(story []history.Change) {
		trace := subscriber(contract, story...)
		if trace.Broken != nil || len(story) > 5 {
			return
		}
		if trace.Now().Outlook.Truth.Own().State == scenarios.Canceled {
			if ended++; len(trace.Now().Gaps(&history.Reading{State: new("ON")})) == 0 {
				t.Fatalf("it may after %+v", story)
			}
		}
		for _, step := range steps {
			extend(append(slices.Clip(story), step))
		}
	}
	extend([]history.Change{{Verb: "subscribe"}, {Verb: "activate"}})
	NewWithT(t).Expect(ended).To(BeNumerically(">", 100))
}
