package cover

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hookvet/hookvet/scenarios"
)

// longestRoute is the most changes in one story.
const longestRoute = 6

// A route is a run of changes from a subject's start.
type route struct {
	changes []scenarios.Change
	truth   scenarios.Truth
	// told says that the endpoint hears of the last change, and toldBefore of the one before it.
	told, toldBefore bool
}

// A step is what tells one change from another: its verb, and the state that it leads to.
type step struct {
	verb scenarios.Verb
	to   scenarios.State
}

func (r route) len() int { return len(r.changes) }

func (r route) state() scenarios.State { return r.truth.Own().State }

// back returns the step that lies n before the last, and whether it altered the state.
func (r route) back(n int) (s step, alters bool) {
	if n >= r.len() {
		return step{}, false
	}
	tr := r.truth.Log[r.len()-1-n]
	return step{tr.Verb, tr.After.State}, tr.Before.State != tr.After.State
}

// A position is all of a route that decides what can follow it.
type position struct {
	last                    step
	altered                 bool
	ending, disputed, spent bool
}

func (r route) position() position {
	own := r.truth.Own()
	last, altered := r.back(0)
	return position{last, altered, own.Ending, own.WasDisputed, own.Captured == own.Refunded()}
}

// A graph is all that can happen to a subject in one setting.
type graph struct {
	Setting
	// routes holds a route to each position and each told change that can follow it. Those that ask the least
	// of the app come first, and of these the shortest.
	routes []route
}

func newGraph(setting Setting) *graph {
	g := &graph{Setting: setting}
	seen := map[position]bool{}
	for queue := []route{g.start()}; len(queue) > 0; queue = queue[1:] {
		r := queue[0]
		if r.told {
			g.routes = append(g.routes, r)
		}
		if !seen[r.position()] {
			seen[r.position()], queue = true, append(queue, g.after(r, func(route) bool { return true })...)
			slices.SortStableFunc(queue[1:], func(a, b route) int { return cmp.Or(g.asks(a.changes)-g.asks(b.changes), a.len()-b.len()) })
		}
	}
	return g
}

// asks counts the changes that the app may rule out. That shows only once its setup has run, and the whole
// story is then skipped. So a story with such a change must not be the only one to cover what needs none.
func (g *graph) asks(changes []scenarios.Change) (n int) {
	for _, c := range changes {
		if g.Subject.UpToApp(c.Verb) {
			n++
		}
	}
	return n
}

func (g *graph) start() route {
	return route{truth: scenarios.Truth{Subject: g.Subject, Amount: 1000}}
}

// after lists the routes that are one change longer, and wanted.
func (g *graph) after(r route, wanted func(route) bool) (longer []route) {
	if r.len() == longestRoute {
		return nil
	}
	for _, change := range g.Subject.Changes() {
		change = labelled(change, r.changes)
		truth, err := r.truth.Apply(change)
		if err != nil {
			continue
		}
		next := route{changes: append(slices.Clip(r.changes), change), truth: truth, toldBefore: r.told}
		unnamed := slices.Contains(g.Subject.OptionalStates(), next.state()) && !slices.Contains(g.Named, next.state())
		if unnamed || !wanted(next) {
			continue
		}
		if next.told = g.Heard(next.changes); next.told || g.opens(next) {
			longer = append(longer, next)
		}
	}
	return longer
}

// opens reports whether a route's last change creates the subject or ends its checkout. Little can follow until
// then, so such a change is needed even if it goes untold.
func (g *graph) opens(r route) bool {
	before, last := r.changes[:r.len()-1], r.changes[r.len()-1]
	return len(before) == 0 && g.Subject.Start() == scenarios.Unborn ||
		last.LeavesCheckout() && !slices.ContainsFunc(before, scenarios.Change.LeavesCheckout)
}

// labelled gives a change a label that no earlier one has.
func labelled(change scenarios.Change, earlier []scenarios.Change) scenarios.Change {
	label := change.Label()
	for n := 2; slices.Contains(labels(earlier), change.Label()); n++ {
		change.As = fmt.Sprint(label, "_", n)
	}
	return change
}

// shortest returns the first route for each value of a key, leaving out those that have none.
func shortest[K comparable](routes []route, key func(route) (K, bool)) (first []route) {
	seen := map[K]bool{}
	for _, r := range routes {
		if k, ok := key(r); ok && !seen[k] {
			seen[k], first = true, append(first, r)
		}
	}
	return first
}
