package cover

import (
	"fmt"
	"slices"

	"github.com/hookvet/hookvet/scenarios"
)

// mostInOrder is how many pairs one story holds. Each costs a wait, which is long on a slow receiver.
const mostInOrder = 3

// A pair is two neighbouring steps.
type pair struct{ first, second step }

// arrival is a route's last change, with the way in which the state before it was reached.
// Changes that left that state as it was make no new way.
func arrival(r route) (pair, bool) {
	second, _ := r.back(0)
	for n := 1; n < r.len(); n++ {
		if first, alters := r.back(n); alters {
			return pair{first, second}, true
		}
	}
	return pair{}, false
}

// inOrder plays every change from every state, by every way of reaching that
// state, and replays the change before it. A story goes on while it can cover more.
func (g *graph) inOrder() (set []scenarios.Scenario) {
	covered := map[pair]bool{}
	isNew := func(r route) bool {
		p, ok := arrival(r)
		return ok && !covered[p]
	}
	for _, r := range g.routes {
		if !isNew(r) {
			continue
		}
		steps := handled(r.changes[:r.len()-1]...)
		for n := 1; ; n++ {
			p, _ := arrival(r)
			before, last := r.changes[r.len()-2], r.changes[r.len()-1]
			covered[p], steps = true, slices.Concat(steps, happen(last), deliver(last, before))
			longer := g.after(r, func(next route) bool { return isNew(next) && g.asks(next.changes) == g.asks(r.changes) })
			longer = slices.DeleteFunc(longer, func(next route) bool { return !next.told })
			if len(longer) == 0 || n == mostInOrder {
				break
			}
			r, steps = longer[0], append(steps, settle...)
		}
		set = append(set, g.scenario("replayed", labels(r.changes), "The news comes in order, and each later change is followed by a replay of the one before it.", steps))
	}
	return set
}

// An edge is a move from one state to another, with the verb of older news that altered no state.
type edge struct {
	from, to scenarios.State
	older    scenarios.Verb
}

// overtaking is the edge along which a route's last change can overtake the one before it. Both must be told, and
// the last must alter the state, or the older news tells of the same state as the newer.
func (g *graph) overtaking(r route) (edge, bool) {
	first, both := r.back(1)
	second, alters := r.back(0)
	switch {
	case !alters || !r.toldBefore:
		return edge{}, false
	case !both:
		return edge{older: first.verb, to: second.to}, g.Subject.Firm(first.to)
	}
	return edge{from: first.to, to: second.to}, true
}

// outOfOrder has the news of each move between two states handled before the news that led up to it. Whether
// handlers that overlap undo each other depends on the one that should win, so each state is raced for once.
func (g *graph) outOfOrder() (set []scenarios.Scenario) {
	raced := map[scenarios.State]bool{}
	for _, r := range shortest(g.routes, g.overtaking) {
		first, second := r.changes[r.len()-2], r.changes[r.len()-1]
		start := slices.Concat(handled(r.changes[:r.len()-2]...), happen(first, second))
		add := func(kind, about string, steps ...[]scenarios.Step) {
			s := g.scenario(kind, labels(r.changes), fmt.Sprintf(about, second.Label(), first.Label()), start, slices.Concat(steps...))
			s.Repeat = 1 // A race would otherwise be played on a dozen subjects.
			set = append(set, s)
		}
		add("late", "The news of %s is fully handled before that of %s arrives.", deliver(second), settle, deliver(first))
		// Where some states are firm, only those have anything to lose.
		e, _ := g.overtaking(r)
		if atStake := g.Subject.Firm(e.from) || !slices.ContainsFunc(g.Subject.States(), g.Subject.Firm); atStake && !raced[e.to] {
			raced[e.to] = true
			race := []scenarios.Step{scenarios.Deliver{Events: []string{first.Label(), second.Label()}, Together: true}}
			add("reversed", "The news of %s arrives just before that of %s.", deliver(second, first))
			add("raced", "The news of %s races that of %s, which then comes again.", race, settle, deliver(first))
		}
	}
	return set
}
