package discover

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hookvet/hookvet/scenarios"
)

// setAsideUnearned learns nothing from a story that brings no money and leaves just what the usual one does, nor from those
// that go on from it. The probes would otherwise take that bug for a design, or be lost because they follow no one state.
func (in *inference) setAsideUnearned(tables []*linked) {
	if in.Traits.Subject != scenarios.Payment && in.Traits.Subject != scenarios.Subscription {
		return
	}
	usual := in.usual()
	// A receiver may well serve a customer whose money is held for it, or who is on a trial.
	earning := []scenarios.State{usual.state(), scenarios.Authorized, scenarios.Trialing}
	earns := func(s *sample) bool {
		return slices.ContainsFunc(s.outlook().Path(), func(state scenarios.State) bool { return slices.Contains(earning, state) })
	}
	paid, twin := in.traces(usual, tables), in.traces(in.usualOnes()[1], tables)
	looksPaid := func(s *sample) bool {
		own := in.traces(s, tables)
		for i := range own {
			// What differs between two payments, such as an id or a sum, says nothing of the story.
			if paid[i] == twin[i] && own[i] != paid[i] {
				return false
			}
		}
		return true
	}
	if looksPaid(in.learning[0]) {
		return
	}
	var states []string
	for _, wrong := range slices.Clone(in.learning) {
		if len(wrong.changes) == 0 || earns(wrong) || !looksPaid(wrong) {
			continue
		}
		follows := func(s *sample) bool {
			return !earns(s) && len(s.changes) >= len(wrong.changes) && slices.Equal(s.changes[:len(wrong.changes)], wrong.changes)
		}
		in.learning, in.fresh = slices.DeleteFunc(in.learning, follows), slices.DeleteFunc(in.fresh, follows)
		states = appendNew(states, string(wrong.state()))
	}
	if len(states) > 0 {
		in.warn("stories", "one that ends as %s leaves just what one that ends as %s does. That is taken for a bug, which a run will report",
			strings.Join(states, " or "), usual.state())
	}
}

// traces lists what a sample left behind, in an order that is the same for all: its rows, their columns, and what was sent.
func (in *inference) traces(s *sample, tables []*linked) (traces []string) {
	for _, l := range tables {
		traces = append(traces, fmt.Sprint(len(l.rows[s])))
		for _, c := range l.columns {
			// Of a time or a sum, only whether it is there can be compared.
			filled := slices.ContainsFunc(l.rows[s], func(r row) bool { return strings.Trim(r[c.index].Text, "0.") != "" })
			traces = append(traces, fmt.Sprint(filled), fmt.Sprint(slices.Sorted(slices.Values(in.valuesOf(l, c, []*sample{s})))))
		}
	}
	for _, count := range in.sentCounts(s) {
		traces = append(traces, fmt.Sprint(count))
	}
	return traces
}
