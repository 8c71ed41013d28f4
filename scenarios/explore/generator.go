// Package explore invents scenarios, and simplifies the ones that fail. It is
// pure: playing and judging them is the caller's work.
package explore

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/hookvet/hookvet/scenarios"
)

// Allowed says what a story may use besides changes and deliveries.
type Allowed struct {
	// Sweep permits reconcile steps.
	Sweep bool
	// Actions names the config's actions. Stories use browser_return, ship and
	// refund, since only their meaning is known.
	Actions []string
	// Crash permits killing the app, and CrashOf single processes or services.
	Crash   bool
	CrashOf []string
	// Outages and Slow list the dependencies that can be cut, and slowed.
	Outages, Slow []scenarios.Dependency
	// Hold permits holding back a reply of the API, and HoldSetup the reply to setup.
	Hold, HoldSetup bool
}

// A Combination is one thing to try: a change, the state it starts from, and
// what befalls the news of it.
type Combination struct {
	State  scenarios.State `json:"state"`
	Change string          `json:"change"`
	Fault  string          `json:"fault"`
}

// Covered says how far a combination has been explored.
type Covered struct {
	Combination
	// Stories is how many of the generated stories hold it.
	Stories int `json:"stories"`
	// Unplayable means that every story built around it was refused.
	Unplayable bool `json:"unplayable,omitempty"`
}

// A Generator yields legal stories: first every delivery order of the short
// ones, then longer ones aimed at the least covered combinations. The same
// arguments give the same stories. It is not safe for concurrent use.
type Generator struct {
	subject  scenarios.Subject
	random   *rand.Rand
	playable func(scenarios.Scenario) bool
	moves    []move
	orders   []draft
	decks    [paces]deck
	targets  []*target
	byKey    map[Combination]*target
	// proven holds the ordinary faults known to be playable, which may join any story.
	proven []fault
	made   int
}

// A target is a combination with the means to reach it.
type target struct {
	Covered
	path  []move // the shortest story that ends in its change
	fault fault
}

// New returns a generator for one subject. It yields only stories that
// playable accepts; nil accepts all.
func New(subject scenarios.Subject, seed uint64, allowed Allowed, playable func(scenarios.Scenario) bool) *Generator {
	g := &Generator{
		subject:  subject,
		random:   rand.New(rand.NewPCG(seed, 0)),
		playable: playable,
		moves:    movesOf(subject),
		orders:   shortOrders(subject),
		byKey:    map[Combination]*target{},
	}
	faults := faultsFor(allowed)
	for _, path := range shortestPaths(subject, g.moves) {
		truth, _ := follow(subject, path)
		for _, f := range faults {
			if f.fits(truth) {
				t := &target{Covered: Covered{Combination: combination(truth, path[len(path)-1], f)}, path: path, fault: f}
				g.targets, g.byKey[t.Combination] = append(g.targets, t), t
				g.decks[f.pace].all = append(g.decks[f.pace].all, t)
			}
		}
	}
	return g
}

func combination(after scenarios.Truth, m move, f fault) Combination {
	return Combination{State: after.Upto(len(after.Log) - 1).Own().State, Change: m.name, Fault: f.name}
}

// Next returns another story. It reports false only if none is playable.
func (g *Generator) Next() (scenarios.Scenario, bool) {
	for len(g.orders) > 0 {
		d := g.orders[0]
		g.orders = g.orders[1:]
		if s, ok := g.offer(d); ok {
			return s, true
		}
	}
	for _, p := range []pace{paceAt(g.made), ordinary, occasional, rare} {
		for t := range g.decks[p].deal(g.random) {
			if s, ok := g.aimAt(t); ok {
				return s, true
			}
		}
	}
	return scenarios.Scenario{}, false
}

// Coverage lists every combination that the subject and Allowed admit.
func (g *Generator) Coverage() []Covered {
	coverage := make([]Covered, len(g.targets))
	for i, t := range g.targets {
		coverage[i] = t.Covered
	}
	return coverage
}

// aimAt tries a few random stories around the target, and then the plainest.
func (g *Generator) aimAt(t *target) (scenarios.Scenario, bool) {
	const tries = 4
	for try := 1; try <= tries; try++ {
		if s, ok := g.offer(g.around(t, try == tries)); ok {
			if t.fault.pace == ordinary && !t.fault.aimedOnly && !slices.ContainsFunc(g.proven, func(f fault) bool { return f.name == t.fault.name }) {
				g.proven = append(g.proven, t.fault)
			}
			return s, true
		}
	}
	t.Unplayable = t.Stories == 0
	return scenarios.Scenario{}, false
}

func (g *Generator) offer(d draft) (scenarios.Scenario, bool) {
	s := d.scenario
	s.Name, s.Subject = fmt.Sprintf("explore-%d", g.made+1), g.subject
	if scenarios.Check(s) != nil || g.playable != nil && !g.playable(s) {
		return s, false
	}
	g.made++
	for i, key := range d.holds {
		if t := g.byKey[key]; t != nil && !slices.Contains(d.holds[:i], key) {
			t.Stories, t.Unplayable = t.Stories+1, false
		}
	}
	return s, true
}

// around builds a story that holds the target. Unless it is to be plain, it
// takes a random way there, goes on afterwards, and meets other faults.
func (g *Generator) around(t *target, plain bool) draft {
	path, aim := t.path, len(t.path)-1
	plain = plain || t.fault.alone
	if !plain {
		path = g.wayTo(t)
		aim = len(path) - 1
		more := g.random.IntN(3)
		if t.fault.name == late.name {
			more = max(1, more) // News is late only if something overtakes it.
		}
		path = g.wander(path, more)
	}
	truth, _ := follow(g.subject, path)
	faults := make([]fault, len(path))
	for i := range faults {
		faults[i] = clean
		if i == aim {
			faults[i] = t.fault
		} else if !plain && len(g.proven) > 0 && g.random.IntN(2) == 0 {
			if f := pick(g.random, g.proven); f.fits(truth.Upto(i + 1)) {
				faults[i] = f
			}
		}
	}
	return compose(truth, path, faults, g.random)
}

// wayTo looks for a random path that ends as the target's own does.
func (g *Generator) wayTo(t *target) []move {
	const tries = 6
	for range tries {
		path := append(g.wander(nil, len(t.path)-1+g.random.IntN(3)), t.path[len(t.path)-1])
		if truth, ok := follow(g.subject, path); ok && t.fault.fits(truth) && combination(truth, path[len(path)-1], t.fault) == t.Combination {
			return path
		}
	}
	return t.path
}

// wander adds up to n random legal moves to a path.
func (g *Generator) wander(path []move, n int) []move {
	for range n {
		longer := extensions(g.subject, path, g.moves)
		if len(longer) == 0 {
			break
		}
		path = pick(g.random, longer)
	}
	return path
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }
