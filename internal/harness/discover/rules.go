package discover

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hookvet/hookvet/internal/harness/target/action"
	"github.com/hookvet/hookvet/scenarios"
)

// A gauge is a number that can be read for a subject, and that may be an effect.
type gauge struct {
	name, source string
	// what says in words what it counts, and lines how a config does.
	what  string
	lines []string
	read  func(*sample) action.Value
	// perMessage says that it names one message, and so sees none of the later ones.
	perMessage bool
	// ofCustomer says that it is read by customer, as a balance is; outgoing, that it is a capture.
	ofCustomer, outgoing bool
	// ofRows says that it counts things of one kind, and is no switch or sum.
	ofRows bool
}

// A rule says when an effect is due, in a config's terms.
type rule struct {
	when  scenarios.State
	while []string
	// each is what one effect adds; 0 stands for the subject's amount.
	each float64
	// types holds the types of message or of invoice that earn it, if not all do.
	types []string
	// takenBack holds the reversals that undo it. It is nil where the config is to say nothing of them.
	takenBack  []string
	perSubject bool
	perMessage bool
}

// holds reports whether readings agree with the samples' stories. The first sample is untouched.
func (r rule) holds(samples []*sample, read func(*sample) action.Value) bool {
	start := number(read(samples[0]))
	return !slices.ContainsFunc(samples, func(s *sample) bool {
		value := number(read(s))
		if r.while != nil {
			return value != map[bool]float64{true: 1}[slices.Contains(r.while, string(s.state()))]
		}
		due, unit := r.due(s), cmp.Or(r.each, float64(s.told.Truth.Amount))
		bounds := scenarios.Bounds{Least: float64(due.Min), Most: float64(due.Max)}
		if kept, known := s.outlook().Kept(scenarios.TakeBack{On: r.takenBack, BySum: r.each == 0}); known && len(r.takenBack) > 0 {
			bounds = kept
		}
		const rounding = 1e-6
		return value-start < bounds.Least*unit-rounding || value-start > bounds.Most*unit+rounding
	})
}

func (r rule) due(s *sample) scenarios.Range {
	due := s.earned(r.when)
	switch {
	case r.when == scenarios.InvoicePaid:
		return s.outlook().EarnedByInvoices(r.types)
	case r.types != nil && !slices.Contains(r.types, s.messageType()):
		return scenarios.Range{}
	case r.perMessage:
		return scenarios.Range{Min: min(due.Min, 1), Max: min(due.Max, 1)}
	case r.perSubject:
		due.Min = min(due.Min, 1)
	}
	return due
}

func (s *sample) messageType() string {
	if len(s.changes) == 0 || s.changes[0].Type == "" {
		return scenarios.TextMessage
	}
	return s.changes[0].Type
}

// rulesFor lists the rules that a gauge might follow, the likeliest first.
func (in *inference) rulesFor(g gauge) (rules []rule) {
	kind, start := in.Traits.Subject, number(g.read(in.learning[0]))
	moved := slices.DeleteFunc(slices.Clone(in.learning), func(s *sample) bool { return number(g.read(s)) <= start })
	if len(moved) == 0 {
		return nil
	}
	var states, types []string
	for _, s := range moved {
		states, types = appendNew(states, string(s.state())), appendNew(types, s.messageType())
	}
	events := kind.States()
	if kind == scenarios.Subscription {
		events = slices.Insert(events, 0, scenarios.InvoicePaid)
		// A level is something that a subscription loses again.
		lost := func(s *sample) bool { return s.earned(scenarios.Active).Max > 0 && !slices.Contains(moved, s) }
		if slices.ContainsFunc(in.learning, lost) {
			rules = append(rules, rule{while: states})
		}
	}
	if !slices.ContainsFunc(in.learning[copies-1:], func(s *sample) bool { return !slices.Contains(types, s.messageType()) }) {
		types = nil
	}
	for _, when := range events {
		at := slices.IndexFunc(moved, func(s *sample) bool { return s.earned(when) == scenarios.Range{Min: 1, Max: 1} })
		if at < 0 || when == kind.Start() {
			continue
		}
		r := rule{when: when, each: number(g.read(moved[at])) - start, types: types, perMessage: g.perMessage && kind == scenarios.Inbound}
		if r.each == float64(moved[at].told.Truth.Amount) {
			r.each = 0
		}
		if r.each != math.Trunc(r.each) {
			continue
		}
		rules = append(rules, in.detailed(r, g)...)
		if rules = append(rules, r); kind == scenarios.Inbound && !r.perMessage {
			r.perSubject = true
			rules = append(rules, r)
		}
	}
	// What a customer gets once and keeps, such as a workspace, is 1 in every state.
	if g.ofRows && len(moved) == len(in.learning)-(copies-1) && in.isOneForAll(g) {
		rules = append(rules, rule{while: states})
	}
	return rules
}

// isOneForAll reports whether customers with several subscriptions were seen, and each has one of what a gauge counts.
func (in *inference) isOneForAll(g gauge) bool {
	several := in.withSeveral()
	return len(several) > 0 && !slices.ContainsFunc(several, func(s *sample) bool { return number(g.read(s)) != 1 })
}

// detailed lists the forms of a rule that also say which invoices earn the effect, or what undoes it.
func (in *inference) detailed(r rule, g gauge) (rules []rule) {
	if r.when != scenarios.Paid && r.when != scenarios.InvoicePaid {
		return nil
	}
	r.takenBack = in.takenBack(g)
	if r.takenBack == nil && r.each == 0 && !g.ofCustomer {
		r.takenBack = []string{} // An order's own record of what was paid may well stand after a refund.
	}
	if upgraded := in.extra(scenarios.ChangePlan); r.when == scenarios.InvoicePaid && upgraded != nil && upgraded.last().Prorate {
		first, renewal, proration := string(scenarios.FirstInvoice), string(scenarios.RenewalInvoice), string(scenarios.ProrationInvoice)
		for _, types := range [][]string{{first, renewal, proration}, {first, renewal}} {
			typed := r
			if typed.types = types; typed.holds([]*sample{in.learning[0], upgraded}, g.read) {
				rules = append(rules, typed)
			}
		}
	}
	return append(rules, r)
}

// takenBack lists the reversals after which a gauge stood lower than in the usual story.
func (in *inference) takenBack(g gauge) (ways []string) {
	for _, s := range slices.Concat(in.learning, in.extras) {
		way := map[scenarios.Verb]scenarios.Reversal{
			scenarios.Refund: scenarios.ByRefund, scenarios.Dispute: scenarios.ByDispute, scenarios.LoseDispute: scenarios.ByDispute,
		}[s.last().Verb]
		value, usual := number(g.read(s)), number(g.read(in.usual()))
		// A payment's gauge may follow its amount, which differs from sample to sample.
		if in.Traits.Subject == scenarios.Payment {
			usual = number(g.read(in.learning[0])) + 1
		}
		if way != "" && value < usual && !g.outgoing {
			ways = appendNew(ways, string(way))
		}
	}
	return ways
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// fit returns the effect that a gauge is, if it follows a rule that accept takes. accept may be nil.
func (in *inference) fit(g gauge, accept func(rule) bool) *Probe {
	for _, r := range in.rulesFor(g) {
		if accept != nil && !accept(r) || !r.holds(in.learning, g.read) {
			continue
		}
		// One effect for a burst of messages is a design. More than one for each is left for a run to report.
		if burst := in.extra(scenarios.Message); burst != nil && !r.perMessage && !r.perSubject && in.answersAsOne(burst, g.read) {
			continue
		}
		p := g.probe(r)
		if r.each > 1 {
			p.Comment += fmt.Sprintf(" A clean story adds %s: check that this is meant.", formatNumber(r.each))
		}
		if r.each == 0 && r.while == nil && len(r.takenBack) == 0 && g.ofCustomer {
			p.Comment += " No refund or dispute takes it back."
		}
		if in.growsOnRepeats(g) {
			in.warn(g.source, "%s grew when the events came a second time. If that is harmless, remove the effect", g.what)
		}
		if trial := in.inState(scenarios.Trialing); r.when == scenarios.InvoicePaid && trial != nil && number(g.read(trial)) > number(g.read(in.learning[0])) {
			in.warn(g.source, "%s grew with a trial's invoice, on which nothing is paid. If it should not, add types: [first, renewal, proration]", g.what)
		}
		return p
	}
	return nil
}

// probe writes the effect that a gauge is under a rule.
func (g gauge) probe(r rule) *Probe {
	return &Probe{Name: g.name, Comment: g.what + ".", source: g.source, holds: r.holds, perMessage: r.perMessage, Lines: slices.Concat(r.lines(), g.lines)}
}

// answersAsOne reports whether two messages in a burst earned what a single one does.
func (in *inference) answersAsOne(burst *sample, read func(*sample) action.Value) bool {
	single := number(read(in.usual()))
	return single > number(read(in.learning[0])) && number(read(burst)) == single
}

// growsOnRepeats reports whether a gauge stands higher for the subject that got every event twice than its story allows.
func (in *inference) growsOnRepeats(g gauge) bool {
	repeated := in.samples[len(in.samples)-1]
	return repeated.repeated && number(g.read(repeated)) > number(g.read(in.usual())) && !slices.ContainsFunc(in.rulesFor(g), func(r rule) bool {
		return r.holds([]*sample{in.learning[0], in.usual(), repeated}, g.read)
	})
}

// inState returns a sample that a plain story left in a state, or nil.
func (in *inference) inState(state scenarios.State) *sample {
	if at := slices.IndexFunc(in.learning, func(s *sample) bool { return s.state() == state }); at >= 0 {
		return in.learning[at]
	}
	return nil
}

func (r rule) lines() []string {
	if r.while != nil {
		return []string{"while: [" + strings.Join(r.while, ", ") + "]"}
	}
	lines := []string{"when: " + string(r.when)}
	if r.each == 0 {
		lines = append(lines, `each: "{{amount}}"`)
	} else if r.each != 1 {
		lines = append(lines, "each: "+formatNumber(r.each))
	}
	if r.types != nil {
		lines = append(lines, "types: ["+strings.Join(r.types, ", ")+"]")
	}
	if len(r.takenBack) > 0 {
		lines = append(lines, "taken_back: ["+strings.Join(r.takenBack, ", ")+"]")
	} else if r.takenBack != nil {
		lines = append(lines, "taken_back: [] # it stays after a refund; list refund and dispute if it should not")
	}
	if r.perSubject {
		lines = append(lines, "per: subject")
	}
	return lines
}
