package discover

import (
	"slices"
	"strings"

	"github.com/hookvet/hookvet/internal/harness/target/action"
	"github.com/hookvet/hookvet/scenarios"
)

// tableEffects finds the effects in a table: its rows, by kind if they have one, and its sums and switches.
func (in *inference) tableEffects(l *linked) (probes []*Probe) {
	add := func(p *Probe) {
		if p != nil {
			probes = append(probes, p)
		}
	}
	kind := in.kindColumn(l)
	// The row that holds the state is no effect, unless a second one would go unseen. Nor is a customer's, which a second order finds there.
	keyed := l.links[0].column.key
	ofCustomer := l.links[0].rank() >= byCustomer && (keyed || endsIn(l.name, "user customer account balance wallet contact member profile"))
	if !ofCustomer && (!keyed || !in.holdsState(l)) {
		// Several rows at once are better counted by kind.
		g := in.countOf(l, nil)
		g.ofRows = !in.holdsState(l)
		add(in.fit(g, func(rule) bool { return kind == nil || l.single() }))
	}
	if len(probes) == 0 && kind != nil {
		for _, g := range in.countsByKind(l, kind) {
			add(in.fit(g, nil))
		}
	}
	// A table of attempts has rows in any state, and one that stands for the payment.
	if status := l.first((*column).namesState); len(probes) == 0 && status != nil && !in.holdsState(l) && in.Traits.Subject == scenarios.Payment {
		paid := slices.DeleteFunc(slices.Clone(in.learning), func(s *sample) bool { return s.earned(scenarios.Paid).Max == 0 })
		if values := in.valuesOf(l, status, paid); len(values) > 0 {
			add(in.fit(in.countOf(l, status, values...), func(r rule) bool { return r.when == scenarios.Paid }))
		}
	}
	counted := len(probes) > 0
	for _, c := range l.where(func(c *column) bool { return c != in.stateColumn && !c.key && c.parent == nil && !c.namesState() }) {
		add(in.columnEffect(l, c, counted))
	}
	return probes
}

// kindColumn returns the column that sorts a table's rows into several kinds, or nil.
func (in *inference) kindColumn(l *linked) *column {
	return l.first(func(c *column) bool { return c.namesKind() && len(in.valuesOf(l, c, in.learning)) > 1 })
}

func (in *inference) countsByKind(l *linked, kind *column) (gauges []gauge) {
	for _, value := range in.valuesOf(l, kind, in.learning) {
		g := in.countOf(l, kind, value)
		g.name, g.ofRows = value, true
		gauges = append(gauges, g)
	}
	return gauges
}

func (in *inference) holdsState(l *linked) bool {
	return in.stateColumn != nil && in.stateColumn.table == l.table
}

// columnEffect finds a balance, or a switch such as access. counted says that the table's rows are an effect already.
func (in *inference) columnEffect(l *linked, c *column, counted bool) *Probe {
	if hasWord(c.name, "id version lock at time date attempts tries quantity refunded") {
		return nil
	}
	usual := in.usual().state()
	if c.isNumber() {
		g := in.gaugeOf(l, l.name+"_"+c.name, "The sum of "+c.String(), "sum("+c.sql()+")", "")
		g.read = l.sum(c)
		p := in.fit(g, func(r rule) bool {
			if r.while == nil && r.each == 0 { // The sum in the row of the state is a fact, and a plan's price may change.
				return r.when == scenarios.Paid && !in.holdsState(l)
			}
			return !counted && (r.while != nil || r.when == scenarios.InvoicePaid || r.when == usual && r.when != scenarios.Active)
		})
		if p != nil || !c.isInteger() {
			return p
		}
	}
	if counted || !l.single() || len(l.rows[in.learning[0]]) == 0 && in.Traits.Subject != scenarios.Subscription {
		return nil
	}
	values := in.valuesOf(l, c, in.usualOnes())
	if len(values) != 1 || slices.ContainsFunc(in.learning, func(s *sample) bool { return s.hasValue(values[0]) }) {
		return nil
	}
	if !bareValue.MatchString(values[0]) && in.holdsState(l) && in.Traits.Subject == scenarios.Subscription {
		return nil // A plan's name says no more than the state beside it.
	}
	if upgraded := in.extra(scenarios.ChangePlan); upgraded != nil {
		values = in.valuesOf(l, c, []*sample{in.usual(), upgraded}) // Either plan gives access.
	}
	if len(values) == 0 {
		return nil
	}
	g := in.countOf(l, c, values...)
	// Without its value, the count of a switch that is off would read as its opposite.
	if g.name = l.name + "_" + c.name; len(values) == 1 && slices.Contains([]string{"0", "false"}, values[0]) {
		g.name += "_off"
	}
	return in.fit(g, func(r rule) bool {
		return r.while != nil || r.when == scenarios.Paid && r.each == 1 && !c.isNumber()
	})
}

// hasValue reports whether a value is one of the sample's variables, such as its currency, and so not the receiver's own word.
func (s *sample) hasValue(text string) bool {
	for _, value := range s.vars {
		if strings.EqualFold(value, text) && !bareValue.MatchString(text) {
			return true
		}
	}
	return false
}

// mostValues is the most that a column of kinds or states has.
const mostValues = 16

// valuesOf lists a column's values in some samples' rows, or nothing unless they are a few plain words.
func (in *inference) valuesOf(l *linked, c *column, samples []*sample) (values []string) {
	for _, s := range samples {
		for _, r := range l.rows[s] {
			text := r[c.index].Text
			if text == "" {
				continue
			}
			if values = appendNew(values, text); len(values) > mostValues || !in.isPlain(text) {
				return nil
			}
		}
	}
	return values
}

// isPlain reports whether a receiver's text may be written into a config: a short word that is no id, time or secret.
func (in *inference) isPlain(text string) bool {
	_, err := action.Value{Text: text}.Time()
	return plainValue.MatchString(text) && len(in.idsIn(text)) == 0 && in.Recorder.Redact(text) == text && (err != nil || len(text) < shortestID)
}

func (in *inference) gaugeOf(l *linked, name, what, selected, test string) gauge {
	return gauge{
		name: name, what: what, source: l.String(), perMessage: l.uses("message_id") || l.uses("text"),
		ofCustomer: l.isCustomers(), lines: l.probeLines("SELECT " + escape(selected) + l.from(test)),
	}
}

// isCustomers reports whether the rows are a customer's, which a second order finds there.
func (l *linked) isCustomers() bool {
	return l.links[0].rank() >= byCustomer || endsIn(l.name, "user customer account balance wallet")
}

// countOf counts a subject's rows: those with one of some values in a column, or all if that is nil.
func (in *inference) countOf(l *linked, c *column, values ...string) gauge {
	what, test := "Rows in "+l.String(), ""
	if c != nil {
		literals := make([]string, len(values))
		for i, value := range values {
			literals[i] = literal(c, value)
		}
		if test = c.sql() + " = " + literals[0]; len(values) > 1 {
			test = c.sql() + " IN (" + strings.Join(literals, ", ") + ")"
		}
		what += " whose " + c.name + " is " + strings.Join(values, " or ")
	}
	g := in.gaugeOf(l, l.name, what, "count(*)", test)
	g.read = func(s *sample) action.Value {
		count := 0.0
		for _, r := range l.rows[s] {
			if c == nil || slices.Contains(values, r[c.index].Text) {
				count++
			}
		}
		return action.Value{Text: formatNumber(count)}
	}
	return g
}
