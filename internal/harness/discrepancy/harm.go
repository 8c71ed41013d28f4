package discrepancy

import (
	"fmt"

	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
)

// Harms lists, for each probe, the first reading that shows more than the truth
// allows or that goes back on an earlier one.
func (t *Trace) Harms() []Discrepancy {
	harms, _ := t.setAsideOwn(t.missteps())
	return harms
}

func (t *Trace) missteps() []Discrepancy {
	if len(t.Readings) < 2 {
		return nil
	}
	var harms []Discrepancy
	add := func(d *Discrepancy) {
		if d != nil {
			harms = append(harms, *d)
		}
	}
	for _, g := range t.now.gauges() {
		if g.probe().Kind == Level {
			add(t.levelMisstep(g))
		} else {
			add(t.Surplus(g, 0))
		}
	}
	add(t.stateMisstep())
	for _, fact := range t.now.contract.Facts {
		if factProbe(fact).Kind == Amount {
			add(t.amountMisstep(fact))
		}
	}
	return harms
}

// Surplus returns the first reading at which an effect has happened more often
// than it was earned and excused. It counts rises, not the level: issued, revoked and issued again is a duplicate.
func (t *Trace) Surplus(g Gauge, excused float64) *Discrepancy {
	var level, rises float64
	var firsts []*history.Record
	granted := t.demandedBeyondStory(g)
	for _, m := range t.Readings {
		if !m.read(g.Key()) {
			continue
		}
		count := m.count(g, m.Reading)
		if count == level {
			continue
		}
		allowed := m.Allowed(g)
		earned := allowed + granted
		rises, level = rises+max(0, count-level), count
		for float64(len(firsts)) < min(rises-tolerance, allowed) {
			firsts = append(firsts, m.Record)
		}
		d := &Discrepancy{Kind: Duplicate, Probe: g.probe(), Record: m.Record, Effect: g, Firsts: firsts}
		switch {
		case count < 0 && count < m.floor(g):
			d.Detail = fmt.Sprintf("%s fell to %s, below where it started", g.name(), number(count))
		case rises > tolerance && earned == 0:
			d.Detail = fmt.Sprintf("%s happened although %s", g.name(), m.Standing())
		case rises > earned+excused+tolerance:
			d.Detail, d.Beyond = fmt.Sprintf("%s happened %s, but was earned %s", g.name(), times(rises), times(earned)), rises-earned
		case count > earned+excused-float64(m.Outlook.Restored(scenarios.State(g.When))):
			d.Detail = fmt.Sprintf("%s stands at %s, although no more than one payment was made", g.name(), number(count))
		default:
			continue
		}
		if d.ForNothing = count > 0 && rises <= m.allowedWithUnpaid(g); d.ForNothing {
			d.Detail = fmt.Sprintf("%s happened for an invoice on which nothing was paid", g.name())
		}
		if earned == 0 || d.ForNothing {
			d.Kind = Unearned
		}
		return d
	}
	return t.surplusOverDemand(g)
}

// demandedBeyondStory is how many more of an effect an expect step demands than
// the story had earned by then. Only those may come at any time.
func (t *Trace) demandedBeyondStory(g Gauge) float64 {
	most := 0.0
	for _, c := range t.Checkpoints {
		if n, demanded := c.demanded(g); demanded {
			most = max(most, n-c.Allowed(g))
		}
	}
	return most
}

func (t *Trace) surplusOverDemand(g Gauge) *Discrepancy {
	for _, c := range t.Checkpoints {
		n, demanded := c.demanded(g)
		if !demanded || !c.read(g.Key()) || c.count(g, c.Shown.Reading) <= n {
			continue
		}
		d := &Discrepancy{
			Kind: Duplicate, Probe: g.probe(), Record: c.Shown, Effect: g,
			Detail: fmt.Sprintf("%s happened %s, but the scenario expects %s", g.name(), times(c.count(g, c.Shown.Reading)), number(n)),
		}
		if n == 0 {
			d.Kind = Unearned
		}
		return d
	}
	return nil
}

// Underpayment returns the first reading that treats too small a payment as the order's.
func (t *Trace) Underpayment() *Discrepancy {
	counts := len(Probes(t.now.contract, Count)) > 0
	for _, m := range t.Readings {
		truth := m.Outlook.Truth
		own := truth.Own()
		// Capturing a part of a full authorization is the merchant's own choice.
		if !truth.Underpaid() || own.Amount >= truth.Amount && own.Currency == truth.Currency || own.Captured == 0 {
			continue
		}
		d := &Discrepancy{Kind: Underpaid, Probe: stateProbe, Record: m.Record, Detail: fmt.Sprintf(
			"an order of %d %s was fulfilled for a payment of %d %s", truth.Amount, truth.Currency, own.Amount, own.Currency)}
		for _, g := range m.gauges() {
			// A part of an effect, such as a balance credited with what was paid, is no fulfilment.
			if g.When == string(scenarios.Paid) && m.read(g.Key()) && m.count(g, m.Reading) >= 1 {
				d.Probe = g.probe()
				return d
			}
		}
		if !counts && m.read(history.StateKey) && m.standsFor(m.Reading.State, scenarios.Paid) {
			return d
		}
	}
	return nil
}
