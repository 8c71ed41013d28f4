package cover

import (
	"fmt"
	"slices"

	"github.com/hookvet/hookvet/scenarios"
)

// otherAttempts sets each outcome of another attempt that brings no money against each state that
// outranks it: after that state, ahead of the news of it, and after each of the app's own actions.
func (g *graph) otherAttempts() (set []scenarios.Scenario) {
	for _, r := range shortest(g.routes, func(r route) (scenarios.State, bool) { return r.state(), g.Subject.Firm(r.state()) }) {
		var usual [][]scenarios.Change
		var apart []scenarios.Scenario
		for _, outcome := range g.outcomesBeside(r) {
			if g.asks(outcome) == 0 {
				usual = append(usual, outcome)
			} else {
				apart = append(apart, g.beside(r, [][]scenarios.Change{outcome}, string(outcome[0].Verb))...)
			}
		}
		set = slices.Concat(set, g.beside(r, usual), apart)
	}
	return set
}

// beside writes the stories of some outcomes and one route. Their names end in the words, if any.
func (g *graph) beside(r route, others [][]scenarios.Change, words ...string) (set []scenarios.Scenario) {
	if len(others) == 0 {
		return nil
	}
	add := func(kind, name, about string, steps ...[]scenarios.Step) {
		set = append(set, g.scenario(kind, append([]string{name}, words...), about, steps...))
	}
	state, last := r.state(), r.changes[r.len()-1]
	// Each is watched before the next, which could hide what it did.
	var inTurn []scenarios.Step
	for _, outcome := range others {
		inTurn = append(inTurn, handled(outcome...)...)
	}
	inTurn = inTurn[:len(inTurn)-1]
	add("attempts-after", string(state), fmt.Sprintf("The %s is %s when other attempts come to nothing.", g.Subject, state), handled(r.changes...), inTurn)
	// Attempts compete only until one has got through.
	if before, _ := r.back(1); !g.Subject.Firm(before.to) {
		add("attempts-overtake", string(state), fmt.Sprintf("The news of later attempts that come to nothing overtakes that of %s.", last.Label()),
			handled(r.changes[:r.len()-1]...), happen(last), handled(slices.Concat(others...)...), deliver(last))
	}
	// Only these actions are known to leave a paid order paid.
	for _, action := range []string{scenarios.ShipAction, scenarios.BrowserReturnAction} {
		if state == scenarios.Paid && slices.Contains(g.Actions, action) {
			add("attempts-after", action, fmt.Sprintf("Other attempts come to nothing after the action %s on a paid order.", action),
				handled(r.changes...), []scenarios.Step{scenarios.Do{Action: action}}, inTurn)
		}
	}
	return set
}

// outcomesBeside lists, for each state that an attempt can reach without ever being firm, the changes that take another object there.
func (g *graph) outcomesBeside(own route) (outcomes [][]scenarios.Change) {
	told := own.changes
	for _, r := range shortest(g.routes, func(r route) (scenarios.State, bool) {
		firm := slices.ContainsFunc(r.truth.Log, func(tr scenarios.Transition) bool { return g.Subject.Firm(tr.After.State) })
		return r.state(), !firm && r.state() != g.Subject.Start()
	}) {
		var changes []scenarios.Change
		for _, c := range r.changes {
			c.On, c.As = string(r.state())+"_attempt", "other_"+c.Label()
			changes = append(changes, labelled(c, slices.Concat(told, changes)))
		}
		if with := slices.Concat(told, changes); g.Heard(with) {
			told, outcomes = with, append(outcomes, changes)
		}
	}
	return outcomes
}
