package rules

import (
	"fmt"
	"slices"

	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
)

var noDuplicateEffect = rule{
	Rule: reports.Rule{
		Name: NoDuplicateEffect, Profile: "idempotency",
		Holds: "No effect happens more often than it was earned.",
		Fix: "Let the database refuse the repeat: a unique constraint on the event id, and another on the work itself " +
			"(the order or message, and the kind of effect), written in the same transaction as the effect.",
	},
	reads: onceEffects, needs: "effects", excess: true,
	judge: func(t *trace) finding {
		verdict := passed("no effect happened more often than it was earned")
		for _, s := range t.surpluses() {
			switch {
			case s.unearned:
			case s.gauge.Outgoing && t.unsettledAtFault(s):
				verdict = worst(verdict, found(reports.Warn, s.Record, repeatedAcrossFault,
					"%s; the first was still unsettled when a fault began, and an outgoing call cannot be exactly-once across one", s.detail))
			default:
				verdict = worst(verdict, found(reports.Fail, s.Record, t.causeOfDuplicate(s.Record), "%s", s.detail))
			}
		}
		return verdict
	},
}

var noUnearnedEffect = rule{
	Rule: reports.Rule{
		Name: NoUnearnedEffect, Profile: "meaning",
		Holds: "Nothing is fulfilled that was not paid, or is not ours.",
		Fix: "Act on the object's status, not on the event's name, and first check that it is yours: " +
			"the account or number, the live mode, the object's id, its amount and its currency.",
	},
	reads: outcomes, needs: "effects", excess: true,
	judge: func(t *trace) finding {
		if s := t.firstUnearned(); s != nil {
			return found(reports.Fail, s.Record, t.causeOfUnearned(s.Record), "%s", s.detail)
		}
		if l := t.fulfilledUnderpaid(); l != nil && !t.contract.Unpriced {
			truth := l.Outlook.Truth
			return found(reports.Warn, l.Record, amountUnchecked, "an order of %d %s was fulfilled for a payment of %d %s",
				truth.Amount, truth.Currency, truth.Own().Amount, truth.Own().Currency)
		}
		return passed("nothing happened that was not earned")
	},
}

// A surplus is a reading that shows more than the truth allows.
type surplus struct {
	*history.Record
	gauge    gauge
	detail   string
	unearned bool
	// previous is when the effect was last seen to happen before this.
	previous *history.Record
}

// surpluses returns the first surplus of each effect.
func (t *trace) surpluses() []surplus {
	var all []surplus
	for _, g := range t.looks[len(t.looks)-1].gauges() {
		find := t.countSurplus
		if kindOf(g.Effect) == levelEffects {
			find = t.levelSurplus
		}
		if s := find(g); s != nil {
			all = append(all, *s)
		}
	}
	return all
}

// countSurplus counts rises, not the level: issued, revoked and issued again is a duplicate.
func (t *trace) countSurplus(g gauge) *surplus {
	var level, rises float64
	var risen *history.Record
	for _, l := range t.looks {
		if !l.read(g.Key()) {
			continue
		}
		count, earned := l.count(g, l.Reading), float64(max(l.earned(g).Max, t.mostExpected(g)))
		rose := count > level
		rises, level = rises+max(0, count-level), count
		s := &surplus{Record: l.Record, gauge: g, previous: risen}
		switch {
		case count < 0:
			s.detail = fmt.Sprintf("%s fell to %s, below where it started", g.name(), number(count))
			s.unearned = earned == 0
			return s
		case rises > tolerance && earned == 0:
			s.detail, s.unearned = fmt.Sprintf("%s happened although %s", g.name(), l.standing()), true
			return s
		case rises > earned+tolerance:
			s.detail = fmt.Sprintf("%s happened %s, but was earned %s", g.name(), times(rises), times(earned))
			return s
		case count > earned-float64(l.Outlook.Restored(scenarios.State(g.When))):
			s.detail = fmt.Sprintf("%s stands at %s, although no more than one payment was made", g.name(), number(count))
			return s
		case rose:
			risen = l.Record
		}
	}
	return t.surplusOverExpected(g)
}

// mostExpected is the highest count that an expect step demands.
func (t *trace) mostExpected(g gauge) int {
	most := 0
	for _, c := range t.checks {
		if g.message == 0 {
			most = max(most, c.Effects[g.Name])
		}
	}
	return most
}

func (t *trace) surplusOverExpected(g gauge) *surplus {
	for _, c := range t.checks {
		n, demanded := c.Effects[g.Name]
		if count := c.count(g, c.reading); demanded && g.message == 0 && c.reading.Errors[g.Key()] == "" && count > float64(n) {
			return &surplus{
				Record: c.Record, gauge: g, unearned: n == 0,
				detail: fmt.Sprintf("%s happened %s, but the scenario expects %d", g.name(), times(count), n),
			}
		}
	}
	return nil
}

func (t *trace) levelSurplus(g gauge) *surplus {
	for _, l := range t.looks {
		everDue := slices.ContainsFunc(l.Outlook.Path(), func(s scenarios.State) bool { return g.levelIn(s) > 0 })
		if l.read(g.Key()) && l.count(g, l.Reading) > 0 && !everDue && t.mostExpected(g) == 0 {
			return &surplus{Record: l.Record, gauge: g, unearned: true, detail: fmt.Sprintf("%s was granted although %s", g.name(), l.standing())}
		}
	}
	return nil
}

// firstUnearned returns the earliest effect or state that the truth had not earned.
func (t *trace) firstUnearned() *surplus {
	var first *surplus
	if misstep := t.misstep(); misstep != nil && misstep.unearned {
		first = misstep
	}
	for _, s := range t.surpluses() {
		if s.unearned && (first == nil || s.Seq <= first.Seq) {
			first = &s
		}
	}
	return first
}

// unsettledAtFault reports whether a fault came while the receiver may not yet
// have noted the first of two calls.
func (t *trace) unsettledAtFault(s surplus) bool {
	first := s.At
	if s.previous != nil {
		first = s.previous.At
	}
	return slices.ContainsFunc(t.disruptions, func(r *history.Record) bool {
		fault := r.Fault
		overlaps := r.Play == t.subject.Play.ID || r.At.After(first.Add(-fault.Lags))
		// A call that was asked for only after the fault had ended was not caught by it.
		asked := t.sent(r, func(*history.Attempt) bool { return true })
		return overlaps && asked && fault.Began.Before(s.At) && fault.Began.Before(first.Add(fault.Lags))
	})
}

// fulfilledUnderpaid returns the first reading that treats too small a payment as the order's.
func (t *trace) fulfilledUnderpaid() *look {
	for _, l := range t.looks {
		truth := l.Outlook.Truth
		// Capturing a part of a full authorization is the merchant's own choice.
		if own := truth.Own(); own.Amount >= truth.Amount && own.Currency == truth.Currency || own.Captured == 0 {
			continue
		}
		for _, g := range l.gauges() {
			// A part of an effect, such as a balance credited with what was paid, is no fulfilment.
			if g.When == string(scenarios.Paid) && l.read(g.Key()) && l.count(g, l.Reading) >= 1 {
				return &l
			}
		}
		paid := t.contract.States[string(scenarios.Paid)]
		if l.read(history.StateKey) && indexOf(paid, l.Reading.State) >= 0 && len(probes(t.contract, onceEffects)) == 0 {
			return &l
		}
	}
	return nil
}
