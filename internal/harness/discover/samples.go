package discover

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hookvet/hookvet/internal/harness/engine"
	"github.com/hookvet/hookvet/internal/harness/plan"
	"github.com/hookvet/hookvet/internal/harness/target/config"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/simulator"
)

// A story is clean changes, after which its subjects are left as they stand.
type story struct {
	changes []scenarios.Change
	// cut, if above zero, is how many of the first change's events are sent.
	cut int
	// action is one of the config's, which is run after the changes.
	action string
	// repeated has every event sent a second time, after the changes.
	repeated bool
	// extra marks a story that only adds detail to what the plain ones show. A receiver that gets it wrong keeps its probes.
	extra bool
	// burst has a second message follow the first before either is sent.
	burst bool
	// variation is how the story is played, if not in the usual way.
	variation history.Variation
}

// plain reports whether a story is its changes and nothing else.
func (s *story) plain() bool { return s.cut == 0 && s.action == "" && !s.repeated && !s.extra }

const (
	shipAction = "ship"
	// mostCuts bounds the events of one change after which a subject is left.
	mostCuts = 6
	// shortestID is the length from which a value turns up nowhere by chance.
	shortestID = 7
	// someSeats is a quantity that no column has by chance.
	someSeats = 7
)

// writeStories gives the untouched story, the usual one, and then one for each other state that the provider can reach.
func writeStories(p *plan.Plan) []*story {
	kind, stories := p.Traits.Subject, []*story{{}}
	addStory := func(extra bool, changes []scenarios.Change) {
		played := scenarios.Scenario{Subject: kind}
		for _, change := range changes {
			played.Steps = append(played.Steps, change, scenarios.Deliver{Events: []string{change.Label()}})
		}
		if len(changes) > 0 && p.Unplayable(played) == nil {
			stories = append(stories, &story{changes: changes, extra: extra})
		}
	}
	add := func(changes ...scenarios.Change) { addStory(false, changes) }
	for _, state := range kind.States() {
		if state != kind.Start() {
			add(p.PathTo(state)...)
		}
	}
	if len(stories) == 1 {
		return stories
	}
	usual := slices.Clip(stories[1].changes)
	// What a change did shows only beside a subject that stopped short of it.
	for i := 1; i < len(stories); i++ {
		short := slices.Clip(stories[i].changes[:len(stories[i].changes)-1])
		if !slices.ContainsFunc(stories, func(s *story) bool { return slices.Equal(s.changes, short) }) {
			stories = append(stories, &story{changes: short})
		}
	}
	switch kind {
	case scenarios.Subscription:
		add(append(usual, scenarios.Change{Verb: scenarios.Renew})...)
		add(append(usual, scenarios.Change{Verb: scenarios.Cancel, As: "leave"})...)
		for _, more := range [][]scenarios.Change{
			{{Verb: scenarios.ChangePlan, Price: scenarios.OtherPrice, Prorate: true}}, {{Verb: scenarios.ChangePlan, Quantity: someSeats}},
			{{Verb: scenarios.ScheduleCancel}}, {{Verb: scenarios.ScheduleCancel, Shape: scenarios.AtPeriodEnd}},
			{{Verb: scenarios.Refund}}, {{Verb: scenarios.Dispute}},
			{{Verb: scenarios.Cancel}, {Verb: scenarios.Resubscribe}},
			{{Verb: scenarios.Subscribe, On: "second", As: "second"}, {Verb: scenarios.Activate, On: "second", As: "second-paid"}},
		} {
			addStory(true, append(usual, more...))
		}
	case scenarios.Inbound:
		add(append(usual, scenarios.Change{Verb: scenarios.Message, As: "second"})...)
		stories = append(stories, &story{changes: usual, extra: true, burst: true})
		for _, other := range scenarios.MessageTypes()[1:] {
			add(scenarios.Change{Verb: scenarios.Message, Type: other})
		}
	case scenarios.Payment:
		for cut := 1; cut <= mostCuts; cut++ {
			stories = append(stories, &story{changes: usual[:1], cut: cut})
		}
	}
	if _, ok := p.Config.Actions.Get(shipAction); ok && kind == scenarios.Payment {
		stories = append(stories, &story{changes: usual, action: shipAction})
	}
	variations := []history.Variation{history.Plain, history.Reversed}
	if _, ok := p.Config.Actions.Get(scenarios.BrowserReturnAction); ok {
		variations = append(variations, history.WithReturn)
	}
	for _, variation := range variations {
		stories = append(stories, &story{changes: usual, extra: true, variation: variation})
	}
	return append(stories, &story{changes: usual, repeated: true})
}

// A sample is one subject that goes through a story.
type sample struct {
	*story
	subject *engine.Subject
	// fresh marks a sample that nothing is learnt from, and on which the probes are checked.
	fresh bool
	vars  map[string]string
	// idNames lists the variables that only this subject has the values of, the most telling first.
	idNames []string
	// events holds the ids of what was sent, and sent the requests.
	events []string
	sent   []*engine.Delivery
	// told is its story in the ledger.
	told *simulator.Story
	// unheard says that its latest change could not be made, or sent the endpoint nothing.
	unheard bool
	// terms caches what its subscription may show.
	terms []scenarios.Terms
}

func (s *sample) state() scenarios.State { return s.told.Truth.Own().State }

// outlook is what a receiver that has caught up may show.
func (s *sample) outlook() scenarios.Outlook {
	return scenarios.Outlook{Truth: s.told.Truth, Told: len(s.told.Truth.Log), Named: s.told.Truth.Subject.States()}
}

// earned is how often an effect of a state is due.
func (s *sample) earned(when scenarios.State) scenarios.Range {
	return s.outlook().Earned(when, func(scenarios.Transition) bool { return true })
}

// last is the story's last change.
func (s *story) last() scenarios.Change {
	if len(s.changes) == 0 {
		return scenarios.Change{}
	}
	return s.changes[len(s.changes)-1]
}

// savedIn reports whether a column may be where a variable's short value comes from: a key, or one named after it.
func (s *sample) savedIn(c *column, variable string) bool {
	if c.parent != nil && c.parent.key && c.parent.parent == nil {
		c = c.parent
	}
	noun := singular(strings.TrimSuffix(strings.Join(words(variable), ""), "id"))
	return c.key && noun != "" && endsIn(c.table.name, noun) || slices.Equal(words(c.name), words(variable)) && !c.key
}

// isNamedIn reports whether a text holds a variable's value other than as a part of the email address, which names only the customer.
func (s *sample) isNamedIn(text, variable string) bool {
	if text = strings.ToLower(text); variable != "email" && s.vars["email"] != "" {
		address, _, _ := strings.Cut(strings.ToLower(s.vars["email"]), "@")
		text = strings.NewReplacer(address+"@", "", address+"%40", "").Replace(text)
	}
	return strings.Contains(text, strings.ToLower(s.vars[variable]))
}

var usualIDs = []string{"order", "number", "uuid", "payment_id", "session_id", "subscription_id", "message_id", "text", "email", "phone", "customer_id"}

// nameIDs finds the variables that tell the samples apart: hookvet's own ids, and what vars and setup have added.
func nameIDs(p *plan.Plan, samples []*sample) {
	cfg, names := p.Config, slices.Clone(usualIDs)
	if p.Traits.Subject == scenarios.Inbound {
		names = []string{"message_id", "text", "order", "phone"} // What names one message tells the most.
	}
	for _, name := range slices.Sorted(maps.Keys(samples[0].vars)) {
		saved := slices.ContainsFunc(cfg.AllSetup(), func(a config.Action) bool { return slices.Contains(a.Save.Names(), name) })
		if (saved || slices.Contains(cfg.Vars.Names(), name)) && !slices.Contains(names, name) && name != "amount" {
			names = append(names, name)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		seen := map[string]bool{"": true}
		return slices.ContainsFunc(samples, func(s *sample) bool {
			shared := seen[s.vars[name]]
			seen[s.vars[name]] = true
			return shared
		})
	})
	for _, s := range samples {
		s.idNames = names
	}
}

// amountOf spreads the samples' sums, so that a column which holds one is told from a constant.
func amountOf(index int) int64 { return 2300 + 700*int64(index) }

func formatNumber(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
