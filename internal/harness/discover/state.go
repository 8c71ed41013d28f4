package discover

import (
	"slices"
	"strings"

	"github.com/hookvet/hookvet/internal/harness/target/action"
	"github.com/hookvet/hookvet/scenarios"
)

// stateValues maps states to the values that show them, in order of progress.
type stateValues map[scenarios.State][]action.Value

// findState picks the column that tells the most states apart.
func (in *inference) findState(tables []*linked) *Probe {
	var best *linked
	highest := 0
	for _, l := range tables {
		for _, c := range l.columns {
			if score := in.scoreState(l, c); score > highest {
				best, in.stateColumn, highest = l, c, score
			}
		}
	}
	if best == nil {
		return nil
	}
	return in.stateProbe(best, in.stateColumn)
}

// scoreState is 0 for a column that cannot be the state.
func (in *inference) scoreState(l *linked, c *column) int {
	values, read := in.valuesOf(l, c, in.learning), l.cell(c)
	if !l.single() || len(values) == 0 || !c.namesState() && (len(values) < 2 || c.namesKind() || c.isNumber() && len(values) > 2) {
		return 0
	}
	// A switch that a subscription turns on and off says more as a level, which also knows what is not earned.
	if in.Traits.Subject == scenarios.Subscription && !c.namesState() && len(values) == 2 {
		return 0
	}
	// A column that is named for the state stays the state where a bug makes some stories end by chance.
	unsteady := func(s *sample) bool { return in.isUnsteady(s, read) }
	untouched, usual := in.learning[0], in.usual()
	if read(untouched) == read(usual) || unsteady(untouched) || unsteady(usual) || !c.namesState() && slices.ContainsFunc(in.learning, unsteady) {
		return 0
	}
	// The subject's own row, which setup made, wins over a row for each attempt that shows as much.
	score := 4 * len(values)
	if c.namesState() {
		score += 6
	}
	if len(l.rows[in.learning[0]]) > 0 {
		score++
	}
	return score
}

// isUnsteady reports whether the subjects of a sample's story show different values.
func (in *inference) isUnsteady(s *sample, read func(*sample) action.Value) bool {
	return slices.ContainsFunc(in.samples, func(twin *sample) bool { return twin.story == s.story && read(twin) != read(s) })
}

// mapStates gives each state the values that it showed. It leaves out a state
// that changed nothing, since the receiver then shows the one before it.
// It learns nothing from a story whose subjects differ, and names the states in which those end.
func (in *inference) mapStates(read func(*sample) action.Value) (values stateValues, unseen, unsteady []string) {
	values = stateValues{}
	start, usual := in.Traits.Subject.Start(), in.usual().state()
	var steady []*sample
	for _, s := range in.learning {
		if in.isUnsteady(s, read) {
			unsteady = appendNew(unsteady, string(s.state()))
		} else {
			steady = append(steady, s)
		}
	}
	for _, s := range steady {
		at := slices.IndexFunc(steady, func(before *sample) bool {
			return len(s.changes) > 0 && slices.Equal(before.changes, s.changes[:len(s.changes)-1])
		})
		// A change that leads through the usual state, as a missed payment after a trial does, may leave the receiver there.
		stuck := s.state() != usual && read(s) == read(in.usual()) && slices.Contains(s.outlook().Path(), usual)
		if at < 0 || read(steady[at]) != read(s) && !stuck {
			values[s.state()] = appendNew(values[s.state()], read(s))
		}
	}
	// A config that names no lost dispute says nothing of a won one either, so one that is left as disputed is named too.
	if lost := in.inState(scenarios.ChargedBack); lost != nil && slices.Contains(values[scenarios.Disputed], read(lost)) {
		values[scenarios.ChargedBack] = appendNew(values[scenarios.ChargedBack], read(lost))
	}
	// Some values show only between two events of a change, or after the app has acted.
	for _, s := range in.samples {
		known := read(s) == read(in.learning[0])
		for _, listed := range values {
			known = known || slices.Contains(listed, read(s))
		}
		switch {
		case known || !in.isPlain(read(s).Text):
		case s.cut > 0:
			values[start] = append(values[start], read(s))
		case s.action != "":
			values[usual] = append(values[usual], read(s))
		}
	}
	for _, s := range steady {
		if values[s.state()] == nil {
			unseen = appendNew(unseen, string(s.state()))
		}
	}
	return values, unseen, unsteady
}

func (in *inference) stateProbe(l *linked, c *column) *Probe {
	read, selected := l.cell(c), c.sql()
	values, unseen, unsteady := in.mapStates(read)
	// A subscription has no state before its first event, so the value that setup leaves must read as null.
	blank := action.Value{Null: true}
	if start := values[scenarios.Unborn]; len(start) > 0 && !start[0].Null {
		blank = start[0]
		for state, listed := range values {
			if state != scenarios.Unborn && slices.Contains(listed, blank) {
				blank = action.Value{Null: true}
			}
		}
	}
	if !blank.Null {
		selected = "nullif(" + selected + ", " + literal(c, blank.Text) + ")"
	}
	for _, value := range slices.Concat(values[scenarios.Trialing], values[scenarios.Active], values[scenarios.PastDue]) {
		if !value.Null {
			in.served = appendNew(in.served, literal(c, value.Text))
		}
	}
	p := &Probe{Name: "state", Comment: "From " + c.String() + ".", source: l.String(), Lines: append(in.rowQuery(l, selected), "values:")}
	for _, state := range in.Traits.Subject.States() {
		if listed := values[state]; listed != nil {
			p.Lines = append(p.Lines, "  "+string(state)+": "+valueList(listed))
		}
	}
	if len(unseen) > 0 {
		in.warn(c.String(), "it did not change for %s. If it should, the receiver ignores those events: add the states to values, and a run will say so", strings.Join(unseen, ", "))
	}
	if len(unsteady) > 0 {
		in.warn(c.String(), "it differed between subjects that had the same story and ended as %s. That is likely a bug, so nothing was learnt from them", strings.Join(unsteady, " or "))
	}
	p.holds = func(samples []*sample, fresh func(*sample) action.Value) bool {
		return !slices.ContainsFunc(samples, func(s *sample) bool {
			return fresh(s) != read(s) && (read(s) != blank || !fresh(s).Null)
		})
	}
	return p
}

// rowQuery reads one value from a subject's row. A second subscription may bring another, and the one that stands is then read.
func (in *inference) rowQuery(l *linked, selected string) []string {
	narrow := l.narrowest()
	query := "SELECT " + escape(selected) + narrow.from("")
	if slices.ContainsFunc(in.withSeveral(), func(s *sample) bool { return len(l.rows[s]) > 1 }) {
		var order []string
		if in.holdsState(l) && len(in.served) > 0 {
			order = append(order, "CASE WHEN "+in.stateColumn.sql()+" IN ("+strings.Join(in.served, ", ")+") THEN 0 ELSE 1 END")
		}
		if age := l.first(func(c *column) bool { return c.key && c.isInteger() || hasWord(c.name, "created inserted") }); age != nil {
			order = append(order, age.sql()+" DESC")
		}
		if len(order) > 0 {
			query += " ORDER BY " + escape(strings.Join(order, ", ")) + " LIMIT 1"
		}
	}
	return l.probeLines(query)
}

func valueList(values []action.Value) string {
	texts := make([]string, len(values))
	for i, value := range values {
		if texts[i] = "null"; !value.Null {
			texts[i] = scalar(value.Text)
		}
	}
	if len(texts) == 1 {
		return texts[0]
	}
	return "[" + strings.Join(texts, ", ") + "]"
}
