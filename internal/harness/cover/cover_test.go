package cover_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hookvet/hookvet/internal/harness/cover"
	"github.com/hookvet/hookvet/scenarios"
)

func everything(subject scenarios.Subject) cover.Setting {
	return cover.Setting{Subject: subject, Heard: func([]scenarios.Change) bool { return true }, Named: subject.States(), Actions: scenarios.KnownActions()}
}

func uses(set []scenarios.Scenario, verb scenarios.Verb) bool {
	return slices.ContainsFunc(set, func(s scenarios.Scenario) bool {
		return scenarios.Has(s.Steps, func(c scenarios.Change) bool { return c.Verb == verb })
	})
}

func TestEveryScenarioIsLegalAndEveryChangeIsPlayed(t *testing.T) {
	for _, subject := range scenarios.Subjects() {
		set, names := cover.Set(everything(subject)), map[string]bool{}
		for _, s := range set {
			if _, err := scenarios.Parse(s.Name, scenarios.Marshal(s)); err != nil || names[s.Name] {
				t.Errorf("%s is named twice, or cannot be copied to a file: %v", s.Name, err)
			}
			names[s.Name] = true
		}
		for _, verb := range subject.Verbs() {
			if !uses(set, verb) {
				t.Errorf("no %s story has %s", subject, verb)
			}
		}
		if !reflect.DeepEqual(set, cover.Set(everything(subject))) {
			t.Errorf("the %s set differs from one call to the next", subject)
		}
	}
}

func TestStories(t *testing.T) {
	set := slices.Concat(cover.Set(everything(scenarios.Payment)), cover.Set(everything(scenarios.Subscription)))
	for name, want := range map[string]string{
		"cover-late-pay-refund":                 "pay; refund; deliver: refund; settle; deliver: pay",
		"cover-shape-cancel-expired":            "cancel: {shape: expired}",
		"cover-own-refund-initiate-pay":         "deliver: [initiate, pay]; settle; do: refund",
		"cover-two-products-second-ends":        "settle; cancel: {on: other_product}",
		"cover-outage-pay-refund":               "settle; refund; outage:",
		"cover-reversed-pay-refund":             "pay; refund; deliver: [refund, pay]",
		"cover-raced-pay-refund":                "together: true}; settle; deliver: pay",
		"cover-attempts-after-ship-initiate":    "settle; do: ship; initiate: {as: other_initiate, on: processing_attempt}",
		"cover-attempts-overtake-paid":          "deliver: [other_decline, other_cancel]; settle; deliver: pay",
		"cover-attempts-overtake-paid-initiate": "deliver: other_initiate; settle; deliver: pay",
	} {
		i := slices.IndexFunc(set, func(s scenarios.Scenario) bool { return s.Name == name })
		if i < 0 {
			t.Errorf("there is no %s", name)
		} else if got := strings.Join(set[i].Story(), "; "); !strings.Contains(got, want) {
			t.Errorf("%s is %q, want %q in it", name, got, want)
		}
	}
}

func TestWhatIsUnheardOrUnnamedIsLeftOut(t *testing.T) {
	setting := everything(scenarios.Subscription)
	setting.Named = []scenarios.State{scenarios.Trialing}
	setting.Heard = func(changes []scenarios.Change) bool { return changes[len(changes)-1].Verb != scenarios.Refund }
	if set := cover.Set(setting); uses(set, scenarios.Refund) || uses(set, scenarios.Pause) || !uses(set, scenarios.StartTrial) {
		t.Error("want trials, and neither refunds nor pauses")
	}
}

func TestACaptureFailsWhetherOrNotAuthorizationsAreNamed(t *testing.T) {
	setting := everything(scenarios.Payment)
	setting.Named = []scenarios.State{scenarios.Paid}
	if !uses(cover.Set(setting), scenarios.FailCapture) {
		t.Error("no story has fail_capture")
	}
}

func TestAnAppThatRulesChangesOutLosesNoOtherStory(t *testing.T) {
	for subject, ruledOut := range map[scenarios.Subject][]scenarios.Verb{
		scenarios.Payment:      {scenarios.Authorize, scenarios.Initiate},
		scenarios.Subscription: {scenarios.StartTrial, scenarios.Resubscribe},
	} {
		isRuledOut := func(c scenarios.Change) bool { return slices.Contains(ruledOut, c.Verb) }
		foreseen := everything(subject)
		foreseen.Heard = func(changes []scenarios.Change) bool { return !slices.ContainsFunc(changes, isRuledOut) }
		played := cover.Set(everything(subject))
		for _, want := range cover.Set(foreseen) {
			if !slices.ContainsFunc(played, func(s scenarios.Scenario) bool { return reflect.DeepEqual(s, want) }) {
				t.Errorf("the whole %s set lacks %s", subject, want.Name)
			}
		}
	}
}

func TestAnEndpointThatHearsOfNoSignupIsToldOfWhatFollows(t *testing.T) {
	setting := everything(scenarios.Subscription)
	setting.Heard = func(changes []scenarios.Change) bool {
		return len(changes) > 2 || len(changes) == 2 && changes[0].Verb == scenarios.StartTrial
	}
	var names []string
	for _, s := range cover.Set(setting) {
		names = append(names, s.Name)
	}
	for name, want := range map[string]bool{
		"cover-late-subscribe-activate-renew-cancel":       true,
		"cover-late-subscribe-activate-miss_payment-lapse": true,
		// Nothing is sent for this activation, so it cannot be overtaken.
		"cover-late-subscribe-activate-cancel": false,
	} {
		if slices.Contains(names, name) != want {
			t.Errorf("%s is in the set: %t, want %t", name, !want, want)
		}
	}
}
