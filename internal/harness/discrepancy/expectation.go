package discrepancy

import (
	"fmt"
	"math"
	"slices"

	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
)

// An Expectation is what a subject should show at one moment, in the terms of one config.
type Expectation struct {
	Outlook scenarios.Outlook

	contract *history.Contract
	units    map[string]float64
	orders   map[string]int
	baseline *history.Reading
	// unheard marks, by index, the changes of which the endpoint gets no event.
	unheard []bool
	// demand is an expect step's, which replaces the outlook's.
	demand scenarios.Expect
	// expected is Open.Expected.
	expected map[string]string
	// movedByOwn holds the keys of the probes that the body of a send step moved last. The outlook does not bind them.
	movedByOwn []string
}

// Gaps lists what a reading still owes. The receiver is judged on what it could
// know, so a probe owes nothing if it is right for any truth that fits what it was sent.
func (e Expectation) Gaps(r *history.Reading) []Discrepancy {
	gaps := e.gapsToOutlook(r)
	if len(gaps) == 0 {
		return e.captureGap()
	}
	for _, partial := range e.partialTruths() {
		left := partial.gapsToOutlook(r)
		gaps = slices.DeleteFunc(gaps, func(gap Discrepancy) bool {
			return !slices.ContainsFunc(left, func(other Discrepancy) bool { return other.Probe == gap.Probe })
		})
	}
	return gaps
}

// captureGap is the capture that a receiver owes once it has been told of an
// authorization. It counts against the probe that would have shown the payment.
func (e Expectation) captureGap() []Discrepancy {
	truth := e.Outlook.Truth
	waits := func(t scenarios.Truth) bool { return t.Own().State == scenarios.Authorized }
	if !e.contract.AppCaptures || !waits(truth) || !waits(truth.Upto(e.Outlook.Told)) || truth.Underpaid() {
		return nil
	}
	probes := Probes(e.contract, Outcome)
	if len(probes) == 0 {
		return nil
	}
	gap := missing("uncaptured", "the payer has authorized the payment, but the receiver never captured it")
	gap.Probe = probes[0]
	return []Discrepancy{gap}
}

// gapsToOutlook lists what is owed for one truth. A surplus is no gap: waiting cannot mend it.
func (e Expectation) gapsToOutlook(r *history.Reading) []Discrepancy {
	var gaps []Discrepancy
	add := func(probe Probe, check func() Discrepancy) {
		var gap Discrepancy
		if problem, failed := r.Errors[probe.Key]; failed {
			gap = Discrepancy{Kind: Unreadable, Detail: probe.Key + " could not be read: " + problem, Symptom: "unreadable"}
		} else if e.demands(probe) || !slices.Contains(e.movedByOwn, probe.Key) {
			gap = check()
		}
		if gap.Kind != 0 {
			gap.Probe, gap.Symptom, gap.Demanded = probe, probe.Key+" "+gap.Symptom, e.demands(probe)
			gaps = append(gaps, gap)
		}
	}
	for _, g := range e.gauges() {
		add(g.probe(), func() Discrepancy {
			if g.probe().Kind == Level {
				return e.levelGap(g, e.count(g, r))
			}
			return e.countGap(g, e.count(g, r))
		})
	}
	if len(e.contract.States) > 0 {
		add(stateProbe, func() Discrepancy { return e.stateGap(r.State) })
	}
	for _, fact := range e.contract.Facts {
		if probe := factProbe(fact); e.demands(probe) {
			add(probe, func() Discrepancy { return e.demandedFactGap(probe, fact, r) })
		} else if probe.Kind == Amount {
			add(probe, func() Discrepancy { return e.amountGap(fact, r.Amounts[fact]) })
		} else if probe.Kind == Term {
			add(probe, func() Discrepancy { return e.termGap(fact, r.Terms[fact]) })
		}
	}
	return gaps
}

func missing(symptom scenarios.State, format string, args ...any) Discrepancy {
	return Discrepancy{Kind: Missing, Symptom: string(symptom), Detail: fmt.Sprintf(format, args...)}
}

func (e Expectation) countGap(g Gauge, count float64) Discrepancy {
	if gap := e.takeBackGap(g, count); gap.Kind != 0 {
		gap.Effect = g
		return gap
	}
	earned := e.earned(g)
	due, most := float64(earned.Min), float64(earned.Max)
	if n, ok := e.demanded(g); ok {
		due, most = n, n
	}
	switch fraction := count != math.Round(count); {
	case fraction && e.Outlook.Fractions():
		count = math.Ceil(count)
	case fraction && count > 0 && count < most && e.orders[g.Name] > 0:
		return e.sumGap(g, count, most)
	case fraction && count > 0 && count < most:
		return missing("", "%s moved by %s of what one effect should add", g.name(), number(count))
	}
	if max(count, 0) < due {
		return missing("", "%s happened %s, but was due %s", g.name(), times(count), times(due))
	}
	return Discrepancy{}
}

func (e Expectation) levelGap(g Gauge, level float64) Discrepancy {
	if n, ok := e.demanded(g); ok {
		if level == n {
			return Discrepancy{}
		}
		return missing("expected", "%s is %s, but the scenario expects %s", g.name(), number(level), number(n))
	}
	states := e.Outlook.States()
	// An underpaid order may be held back, but one that was let through must follow the payment.
	held := e.Outlook.Truth.Underpaid() && (level == 0 || g.levelIn(scenarios.Paid) == 0)
	if held || slices.ContainsFunc(states, func(s scenarios.State) bool { return g.levelIn(s) == level }) {
		return Discrepancy{}
	}
	return missing(states[0], "%s is %s, but should be %s while %s", g.name(), number(level), number(g.levelIn(states[0])), e.saying(states[0]))
}

func (e Expectation) stateGap(value *string) Discrepancy {
	states := e.Outlook.States()
	if e.demand.State != "" {
		states = []scenarios.State{e.demand.State}
	} else if e.Outlook.Truth.Underpaid() && !e.meansPaid(value) {
		return Discrepancy{}
	}
	path, lastTold := e.Outlook.Path(), func() int { return e.Outlook.Told - 1 }
	if slices.ContainsFunc(states, func(state scenarios.State) bool { return e.rank(state, value, path, lastTold) >= 0 }) {
		return Discrepancy{}
	}
	gap := missing(states[0], "the state is %s, but %s", Quote(value), e.saying(states[0]))
	if e.demand.State != "" {
		gap.Detail = fmt.Sprintf("the state is %s, but the scenario expects %s", Quote(value), states[0])
	}
	if values := e.contract.States[string(states[0])]; len(values) > 0 {
		gap.Detail += " (" + Quote(values[0]) + ")"
	}
	// A state that is still as setup left it has failed to follow, whether or not the config lists it.
	if !e.listed(value) && !sameValue(value, e.baseline.State) {
		gap.Kind, gap.Detail = Unlisted, gap.Detail+", and state.values does not list "+Quote(value)
	}
	return gap
}
