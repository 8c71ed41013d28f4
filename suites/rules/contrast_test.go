package rules_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/suites/rules"
)

func wantTitles(t *testing.T, findings []reports.Finding, want ...string) {
	t.Helper()
	var got []string
	for _, f := range findings {
		if f.Verdict == reports.Fail {
			got = append(got, f.Title)
		}
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnOrderPaidByAnotherExplainsAllThatShowsIt(t *testing.T) {
	wantTitles(t, findingsOf(shop(),
		func(s *story) { s.change("authorize").send("authorize").see("PAID", 0).settle() },
		func(s *story) { s.see("PAID", 0).settle() },
		func(s *story) {
			s.records[len(s.records)-1].Reading.State = values("PAID")[0] // It was paid before its first reading.
			s.change("cancel").settle()
		},
	), "an order is fulfilled for another order's payment")
}

func TestATieThatNoStoryAskedForJoinsAFindingOnTies(t *testing.T) {
	asked := func(s *story) {
		var at history.Change
		s.change("authorize", func(c *history.Change) { at = *c }).change("cancel", func(c *history.Change) { c.Time = at.Time })
		s.send("authorize").see("HELD", 0).settle()
	}
	unasked := func(s *story) {
		s.change("pay").send("pay").see("PAID", 1).change("refund", func(c *history.Change) { c.Events[0].Tied = true }).settle()
	}
	wantTitles(t, findingsOf(shop(), unasked, asked), "cancel leaves the state at HELD when two changes fall in one second")
	wantTitles(t, findingsOf(shop(), unasked), "refund leaves the state at PAID")
}

func TestAnAmountThatGoesBackAfterALookupIsTheOrderingBug(t *testing.T) {
	refunded := func(s *story, sum float64) *story {
		return s.read(func(r *history.Reading) {
			r.State, r.Amounts = values("PART")[0], map[string]float64{history.RefundedAmount: sum}
		})
	}
	withRefunds := func(c *history.Contract) {
		c.Facts, c.States["partially_refunded"] = []string{history.RefundedAmount}, values("PART")
	}
	dips := func(s *story) {
		s.change("pay").send("pay").see("PAID", 1).change("refund", amount(300)).change("refund", amount(200), func(c *history.Change) { c.Label = "more" })
		refunded(refunded(refunded(s.send("refund"), 500), 300).send("more"), 500).settle()
	}
	goesBack := func(s *story) {
		s.change("authorize").change("cancel").send("cancel").see("CANCELED", 0).send("authorize", overtaken).see("HELD", 0).settle()
	}
	wantTitles(t, findingsOf(shop(withRefunds), dips, goesBack), "a late authorize moves CANCELED back to HELD")
	if got := findingsOf(shop(withRefunds), dips); len(got) != 1 || !strings.Contains(got[0].Fix, "last event to arrive") {
		t.Errorf("got %+v", got)
	}
}

func TestALostEffectAndAWrongAmountOfOneOrderAreTwoFindings(t *testing.T) {
	withSum := func(c *history.Contract) { c.Facts = []string{history.PaidAmount} }
	sum := func(s *story, paid float64) *story {
		return s.read(func(r *history.Reading) { r.Amounts = map[string]float64{history.PaidAmount: paid} })
	}
	noTicket := func(s *story) *story { return sum(s.change("pay").send("pay").see("PAID", 0), 1000) }
	wantTitles(t, findingsOf(shop(withSum), func(s *story) { sum(noTicket(s), 2000).settle() }, func(s *story) { noTicket(s).settle() }),
		"pay changes paid_amount from 1000 to 2000", "pay brings no ticket")
}

func TestOneWrongMoveIsOneFindingOnEveryProbe(t *testing.T) {
	wantTitles(t, findingsOf(shop(),
		func(s *story) { s.change("authorize").send("authorize").see("PAID", 1).settle() },
		func(s *story) { s.change("decline").send("decline").see("PAID", 0).settle() },
	), "decline sets the state to PAID while the payment is failed")
}

func TestAVariationOfTheControlNamesTheFindingAndTakesItsLikes(t *testing.T) {
	withControl := func(variation history.Variation, fails, works func(*story)) *story {
		s := shop(func(c *history.Contract) { c.Subscribed = true })
		s.run.Scenarios = append(s.run.Scenarios, history.Scenario{Name: "test", Control: true, Story: []string{"pay"}})
		fails(s.begin(history.Begin{Scenario: "test", Role: history.Control}))
		return s.repeat("", fails).repeat(variation, works).finish()
	}
	pay := func(s *story) *story { return s.change("pay").send("pay") }
	paid := func(s *story) { pay(s).see("PAID", 1).settle() }

	refused := func(verb string) func(*story) {
		return func(s *story) { s.change(verb).send(verb, status(http.StatusBadRequest)).settle() }
	}
	wantTitles(t, findingsOf(withControl(history.Plain, refused("pay"), paid), refused("cancel")), "pay is answered 400 unless its text is plain")

	noTicket := func(s *story) { pay(s).see("PAID", 0).settle() }
	wantTitles(t, findingsOf(withControl(history.WithReturn, noTicket, paid)), "pay brings no ticket unless the customer's browser comes back")

	// The lack of the return explains nothing in a story that had it in time, so there the crash is to blame.
	returns := func(s *story) *story {
		return s.add(&history.Record{Action: &history.Action{Name: scenarios.BrowserReturnAction}})
	}
	crashed := func(s *story) *story { return pay(s).see("PAID", 0).fault(history.Crash, met).settle() }
	for inTime, play := range map[bool]func(*story){true: func(s *story) { crashed(returns(s)) }, false: func(s *story) { returns(crashed(s)) }} {
		findings := findingsOf(withControl(history.WithReturn, noTicket, paid), play)
		if slices.ContainsFunc(findings, func(f reports.Finding) bool { return slices.Contains(f.Rules, rules.DurableAck) }) != inTime {
			t.Errorf("with the return in time (%t): got %+v", inTime, findings)
		}
	}
}

func TestAnEventThatOnlyAccompaniesAnotherIsNotBlamed(t *testing.T) {
	notice := func(a *history.Attempt) { a.Events[0].Type = "notice" }
	doubles := func(s *story) {
		s.change("pay").send("pay").see("PAID", 1).send("pay", again, notice).send("pay", again).see("PAID", 2).settle()
	}
	wantTitles(t, findingsOf(shop(), doubles), "a second pay causes a duplicate ticket")
}

func TestAllThatABelievedForgeryDoesIsOneFinding(t *testing.T) {
	got := findingsOf(shop(), func(s *story) {
		s.send("pay", forged(scenarios.Unsigned), status(http.StatusOK)).see("PAID", 0).see("PAID", 1).quiet().change("pay").settle()
	})
	if len(got) != 1 || !slices.Equal(got[0].Rules, []string{"rejects-forgery"}) {
		t.Errorf("got %+v", got)
	}
}

func TestTheTitleNamesAShapeOnlyIfOtherChangesOfItsKindGetThrough(t *testing.T) {
	shaped := func(c *history.Change) { c.Shape = "odd" }
	wantTitles(t, findingsOf(shop(), func(s *story) { s.change("pay", shaped).settle() }), "pay brings no ticket when it has the shape odd")
	wantTitles(t, findingsOf(shop(), func(s *story) { s.change("cancel", shaped).settle() }), "cancel leaves the state at NEW")
}

func TestOnlyAControlsLossThatRepeatsClearsACrash(t *testing.T) {
	for tickets, rule := range map[float64]string{1: "durable-ack", 0: "no-lost-effect"} {
		s := shop()
		s.begin(history.Begin{Scenario: "control", Role: history.Control}).change("pay").send("pay").pause(time.Second)
		s.aside(history.Begin{Scenario: "test"}, func(s *story) { s.change("pay").send("pay").fault(history.Crash, true).settle().finish() })
		s.aside(history.Begin{Scenario: "control", Role: history.Repeat}, func(s *story) { s.change("pay").send("pay").see("PAID", tickets).settle().finish() })
		if results := s.pause(time.Second).settle().finish().results(rule); len(results) == 0 || results[0].Verdict != reports.Fail {
			t.Errorf("%s: got %+v", rule, results)
		}
	}
}

func TestAChangeThatTheEndpointIsNotSentIsNotBlamed(t *testing.T) {
	unheard := func(s *story) { s.change("pay", unsubscribed).change("refund").send("refund").settle() }
	wantTitles(t, findingsOf(shop(), unheard), "refund leaves the state at NEW")
}

func TestALossThatNeedsItsCrashIsNotPutDownToAMissingHandler(t *testing.T) {
	stuck := func(s *story) { s.change("pay").send("pay").see("PAID", 1).change("refund").settle() }
	refunded := func(s *story) {
		s.change("pay").send("pay").see("PAID", 1).change("refund").send("refund").see("REFUNDED", 1).settle()
	}
	lostInCrash := func(s *story) {
		s.change("pay").send("pay").see("PAID", 1).change("refund").send("refund").fault(history.Crash, met).settle()
		s.aside(history.Begin{Scenario: "b", Role: history.Repeat, Variation: history.Faultless}, func(s *story) {
			refunded(s)
			s.finish()
		})
	}
	wantTitles(t, findingsOf(shop(), stuck, lostInCrash, refunded), "refund leaves the state at PAID", "refund leaves the state at PAID after a crash")
}

func TestAnEventThatIsNamedLikeItsSubjectIsCalledAWebhook(t *testing.T) {
	bare := func(a *history.Attempt) { a.Events[0].Type = "payment" }
	doubles := func(s *story) {
		s.change("pay").send("pay", bare).see("PAID", 1).send("pay", again, bare).see("PAID", 2).settle()
	}
	wantTitles(t, findingsOf(shop(), doubles), "a second payment webhook causes a duplicate ticket")
}

func TestOlderNewsThatSpoilsARightValueIsBlamedInPlaceOfTheNewer(t *testing.T) {
	levelOnly := func(c *history.Contract) { access(c); c.States = nil }
	refundFirst := func(s *story) *story { return s.change("pay").change("refund").send("refund") }
	overwritten := func(s *story) { refundFirst(s).send("pay", overtaken).see("", 1).settle() }
	wantTitles(t, findingsOf(shop(levelOnly), overwritten), "a late pay changes ticket from 0 to 1 while the payment is refunded")

	neverRight := func(s *story) { refundFirst(s).send("pay", overtaken).see("PAID", 1).settle() }
	wantTitles(t, findingsOf(shop(), neverRight), "refund leaves the state at PAID when events come out of order")
}
