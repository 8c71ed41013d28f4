package cover

import (
	"fmt"

	"github.com/hookvet/hookvet/scenarios"
)

// inOutage has the news that leads to each state arrive while the database is down, since each kind
// of news may have a handler with its own treatment of errors. One outage serves all of the stories.
func (g *graph) inOutage() (set []scenarios.Scenario) {
	for _, r := range shortest(g.routes, func(r route) (scenarios.State, bool) {
		_, alters := r.back(0)
		return r.state(), alters
	}) {
		before, last := r.changes[:r.len()-1], r.changes[r.len()-1]
		outage := []scenarios.Step{scenarios.Outage{Of: scenarios.Database, Steps: deliver(last)}}
		about := fmt.Sprintf("The news of %s arrives while the database is down.", last.Label())
		s := g.scenario("outage", labels(r.changes), about, handled(before...), happen(last), outage)
		s.Repeat = 1
		set = append(set, s)
	}
	return set
}
