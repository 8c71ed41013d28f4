package discrepancy

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
)

// A place is a point along the true story: a position in its path, and the progress within that state.
type place struct{ position, rank int }

// A fit is how far a reading has progressed within the state at a position of the path, or -1 if it cannot stand for it.
type fit func(path []scenarios.State, position int) int

// advance returns the earliest place, at or after from, that a reading fits. The earliest
// leaves the most room for later readings, so if this matching fails, every matching does.
func (e Expectation) advance(from place, fits fit) (place, bool) {
	path := e.Outlook.Path()
	// Until the receiver has shown the order's own payment, all that it knows of may be another attempt.
	if !e.Outlook.Truth.Subject.Firm(path[min(from.position, len(path)-1)]) {
		for _, tr := range e.Outlook.Truth.Log {
			if tr.On != "" && !e.Outlook.Truth.Subject.Firm(tr.After.State) && fits([]scenarios.State{tr.After.State}, 0) > 0 {
				return from, true
			}
		}
	}
	for position := from.position; position < len(path); position++ {
		if rank := fits(path, position); rank >= 0 && (position > from.position || rank >= from.rank) {
			return place{position, rank}, true
		}
	}
	return place{}, false
}

// stateMisstep returns the first state that fits no place at or after the one before it.
func (t *Trace) stateMisstep() *Discrepancy {
	var at place
	var before *string
	for _, m := range t.Readings {
		value := m.Reading.State
		if !m.read(history.StateKey) || len(m.contract.States) == 0 {
			continue
		}
		d := &Discrepancy{Kind: Regressed, Probe: stateProbe, Record: m.Record, Reset: value == nil || sameValue(value, m.baseline.State)}
		if value == nil && !m.listed(value) && at != (place{}) && len(m.Outlook.States()) == 1 && m.stateGap(value).Kind != 0 {
			d.Detail = fmt.Sprintf("the state went back from %s to null while %s", Quote(before), m.Standing())
			return d
		}
		if !m.listed(value) || t.demandsState(value) || m.setsAside(value) {
			continue
		}
		fits := func(path []scenarios.State, position int) int {
			return m.rank(path[position], value, path[:position], func() int { return m.Outlook.ChangeAt(position) })
		}
		if next, ok := m.advance(at, fits); ok {
			at, before = next, value
			continue
		}
		switch _, passed := m.advance(place{}, fits); {
		case m.isAnotherObjects(value) && !m.standsFor(value, m.Outlook.Path()...):
			d.Detail = fmt.Sprintf("the state became %s although %s; that is the state of another %s of the same customer", Quote(value), m.Standing(), m.Outlook.Truth.Subject)
		case passed:
			d.Detail = fmt.Sprintf("the state went back from %s to %s while %s", Quote(before), Quote(value), m.Standing())
		default:
			d.Kind, d.Reset, d.Detail = Unearned, false, fmt.Sprintf("the state became %s although %s", Quote(value), m.Standing())
		}
		return d
	}
	return nil
}

// levelMisstep returns the first reading of a while effect that fits no place at or after the one before it.
func (t *Trace) levelMisstep(g Gauge) *Discrepancy {
	if t.demandedBeyondStory(g) > 0 {
		return nil
	}
	var at place
	var before float64
	for _, m := range t.Readings {
		if !m.read(g.Key()) {
			continue
		}
		level := m.count(g, m.Reading)
		next, ok := m.advance(at, func(path []scenarios.State, position int) int {
			if g.levelIn(path[position]) == level {
				return 1
			}
			return -1
		})
		d := &Discrepancy{Probe: g.probe(), Record: m.Record, Reset: level == 0}
		switch {
		case ok:
			at, before = next, level
		case level > 0 && m.Allowed(g) == 0:
			d.Kind, d.Detail = Unearned, fmt.Sprintf("%s was granted although %s", g.name(), m.Standing())
			return d
		case at.position > 0 && !m.Outlook.Truth.Underpaid() && !t.demandsLevel(g, level):
			d.Kind, d.Detail = Undone, fmt.Sprintf("%s was rightly %s, and became %s while %s", g.name(), number(before), number(level), m.Standing())
			return d
		}
	}
	return nil
}

func (t *Trace) demandsLevel(g Gauge, level float64) bool {
	return slices.ContainsFunc(t.Checkpoints, func(c Moment) bool {
		n, demanded := c.demanded(g)
		return demanded && n == level
	})
}

// demandsState reports whether an expect step asks, by a team's own rule, for a
// value that the story does not lead to.
func (t *Trace) demandsState(value *string) bool {
	return slices.ContainsFunc(t.Checkpoints, func(c Moment) bool {
		return c.demand.State != "" && !slices.Contains(c.Outlook.Path(), c.demand.State) && c.standsFor(value, c.demand.State)
	})
}

// setsAside reports whether a value is one with which a receiver may turn down an underpaid order.
func (e Expectation) setsAside(value *string) bool {
	return e.Outlook.Truth.Underpaid() && e.Outlook.Truth.Own().Captured > 0 &&
		e.standsFor(value, scenarios.Processing, scenarios.Failed, scenarios.Canceled)
}

// isAnotherObjects reports whether a value belongs to a state that an abandoned
// attempt, or another subscription, has been in. Showing it undoes the subject's own.
func (e Expectation) isAnotherObjects(value *string) bool {
	return slices.ContainsFunc(e.Outlook.Truth.Log, func(tr scenarios.Transition) bool {
		return tr.On != "" && e.standsFor(value, tr.After.State)
	})
}

// rank is how far a value has progressed within a state, or -1 if it cannot
// stand for it. A state that the config omits takes any unlisted value, and
// that of any earlier state at which the receiver may have stayed since some change.
func (e Expectation) rank(state scenarios.State, value *string, earlier []scenarios.State, since func() int) int {
	values, named := e.contract.States[string(state)]
	if i := indexOf(values, value); i >= 0 {
		return i + 1
	}
	untouched := sameValue(value, e.baseline.State)
	if untouched && state == e.Outlook.Truth.Subject.Start() {
		return 0
	}
	stayed := func(at scenarios.State) bool { return e.standsFor(value, at) && e.Outlook.MayStay(at, state, since()) }
	if !named && (untouched || !e.listed(value) || slices.ContainsFunc(earlier, stayed)) {
		return 0
	}
	return -1
}

// meansPaid reports whether a value can stand only for an order that was let
// through. An underpaid order that shows one was not held back, and must follow the payment.
func (e Expectation) meansPaid(value *string) bool {
	return e.standsFor(value, scenarios.Paid) && !sameValue(value, e.baseline.State) &&
		!e.standsFor(value, scenarios.Pending, scenarios.Processing, scenarios.Authorized, scenarios.Failed, scenarios.Canceled)
}

// standsFor reports whether the config lists a value under any of the states.
func (e Expectation) standsFor(value *string, states ...scenarios.State) bool {
	return slices.ContainsFunc(states, func(s scenarios.State) bool { return indexOf(e.contract.States[string(s)], value) >= 0 })
}

func (e Expectation) listed(value *string) bool {
	for values := range maps.Values(e.contract.States) {
		if indexOf(values, value) >= 0 {
			return true
		}
	}
	return false
}

func sameValue(a, b *string) bool { return a == b || a != nil && b != nil && *a == *b }

func indexOf(values []*string, value *string) int {
	return slices.IndexFunc(values, func(v *string) bool { return sameValue(v, value) })
}
