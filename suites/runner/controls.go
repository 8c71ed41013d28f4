package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/suites/rules"
)

// longestControl is the most changes it takes to reach any state.
const longestControl = 4

// writeControls writes one clean story for each state that the config names
// and the provider can reach. There is always one, the most usual first.
func (p *Plan) writeControls() []scenarios.Scenario {
	var controls []scenarios.Scenario
	add := func(name string, changes []scenarios.Change) {
		if changes != nil && !slices.ContainsFunc(controls, func(s scenarios.Scenario) bool { return s.Name == "control-"+name }) {
			controls = append(controls, p.control(name, changes))
		}
	}
	usual := slices.DeleteFunc(p.Traits.Subject.States(), func(s scenarios.State) bool { return s == p.Traits.Subject.Start() })
	for _, state := range usual {
		if p.names(state) {
			add(strings.ReplaceAll(string(state), "_", "-"), p.pathTo(state))
		}
	}
	for _, effect := range p.contract.Effects {
		if len(effect.Types) > 0 && !slices.Contains(effect.Types, scenarios.TextMessage) {
			add(effect.Types[0], []scenarios.Change{{Verb: scenarios.Message, Type: effect.Types[0]}})
		}
	}
	for _, state := range usual {
		if len(controls) == 0 {
			add(strings.ReplaceAll(string(state), "_", "-"), p.pathTo(state))
		}
	}
	if len(controls) == 0 {
		add("first-change", []scenarios.Change{{Verb: p.Traits.Subject.Verbs()[0]}})
	}
	controls[0].Tags = []string{rules.LatencyTag}
	return controls
}

// names reports whether some probe of the config should show a state.
func (p *Plan) names(state scenarios.State) bool {
	c := p.contract
	_, listed := c.States[string(state)]
	return listed ||
		state == scenarios.Paid && slices.Contains(c.Facts, history.PaidAmount) ||
		state == scenarios.PartiallyRefunded && slices.Contains(c.Facts, history.RefundedAmount) ||
		slices.ContainsFunc(c.Effects, func(e history.Effect) bool {
			text := len(e.Types) == 0 || slices.Contains(e.Types, scenarios.TextMessage)
			return e.When == string(state) && text || slices.Contains(e.While, string(state)) ||
				e.When == string(scenarios.InvoicePaid) && state == scenarios.Active
		})
}

// pathTo finds the shortest playable run of changes that ends in a state.
func (p *Plan) pathTo(state scenarios.State) []scenarios.Change {
	var moves []scenarios.Change
	for _, verb := range p.Traits.Subject.Verbs() {
		moves = append(moves, scenarios.Change{Verb: verb})
	}
	moves = append(moves, scenarios.Change{Verb: scenarios.Refund, Amount: scenarios.Amount{Percent: 30}})
	type route struct {
		truth   scenarios.Truth
		changes []scenarios.Change
	}
	routes := []route{{truth: scenarios.Truth{Subject: p.Traits.Subject, Amount: 1000}}}
	for ; len(routes) > 0 && len(routes[0].changes) < longestControl; routes = routes[1:] {
		for _, move := range moves {
			truth, err := routes[0].truth.Apply(move)
			if err != nil || slices.ContainsFunc(routes[0].changes, func(c scenarios.Change) bool { return c.Verb == move.Verb }) {
				continue
			}
			next := route{truth, append(slices.Clip(routes[0].changes), move)}
			if truth.Own().State == state && p.Unplayable(p.control("", next.changes)) == nil {
				return next.changes
			}
			routes = append(routes, next)
		}
	}
	return nil
}

func (p *Plan) control(name string, changes []scenarios.Change) scenarios.Scenario {
	s := scenarios.Scenario{
		Name: "control-" + name, Subject: p.Traits.Subject,
		About: "A clean story: every event once and in order, each change after the one before has shown.",
	}
	_, returns := p.Config.Actions.Get(scenarios.BrowserReturnAction)
	for i, change := range changes {
		if i > 0 {
			s.Steps = append(s.Steps, scenarios.Settle{})
		}
		s.Steps = append(s.Steps, change, scenarios.Deliver{Events: []string{change.Label()}})
		if returns && (change.Verb == scenarios.Pay || change.Verb == scenarios.Activate) {
			s.Steps = append(s.Steps, scenarios.Do{Action: scenarios.BrowserReturnAction})
		}
	}
	return s
}

// playControls learns what the config can see of the receiver. Its error says
// why nothing more is worth playing.
func (e *Engine) playControls(ctx context.Context) error {
	e.progress.Note("Controls")
	untouched := e.newPlay(scenarios.Scenario{Name: e.controls[0].Name, Subject: e.Traits.Subject}, history.Trial, 0)
	first := e.newPlay(e.controls[0], history.Control, 0)
	e.witnesses.model, first.alone = first, true
	if err := cmp.Or(untouched.prepare(ctx), first.prepare(ctx)); err != nil {
		return err
	}
	e.untouched = untouched.players[0]
	if err := cmp.Or(e.untouched.takeBaseline(ctx), first.perform(ctx)); err != nil {
		return err
	}
	if err := e.explainSilence(first); err != nil {
		return err
	}
	// A probe that uses no variable may still go by the session's cookie, so only its reading settles the matter.
	e.shared = len(e.untouched.movedSinceSetup(ctx)) > 0
	serial := e.shared || !e.probesNameSubject()
	e.timeWarmAnswers(ctx)
	plays := []*play{first}
	for _, s := range e.controls[1:] {
		plays = append(plays, e.newPlay(s, history.Control, 0))
	}
	e.performAll(ctx, plays[1:], serial)
	if moved := e.untouched.movedSinceSetup(ctx); len(moved) > 0 && !serial {
		return fmt.Errorf("%s moved for a subject to which nothing happened; make it read one subject only", moved[0])
	} else if len(moved) > 0 {
		e.shared = true
		e.progress.Note(moved[0] + " does not tell subjects apart, so scenarios run one at a time")
	}
	if e.shared {
		e.watched = nil // Later stories move the same probes.
	}
	e.survey()
	e.tryWithoutRefusedTypes(ctx, plays)
	for _, control := range plays {
		e.announce(control.scenario.Name)
	}
	return context.Cause(ctx)
}

// timeWarmAnswers plays the first control again if all of it was exempt from
// fast-ack as a first request, and no scenario of the plan will time another.
func (e *Engine) timeWarmAnswers(ctx context.Context) {
	timed := func(s scenarios.Scenario) bool { return slices.Contains(s.Tags, rules.LatencyTag) }
	if int(e.deliveries.Load()) <= len(e.endpoints) && !slices.ContainsFunc(e.scenarios, timed) {
		again := e.newPlay(e.controls[0], history.Control, 0)
		again.alone = true
		_ = again.perform(ctx) // The history has the error.
	}
}

// tryWithoutReturn gives a control's webhooks their time before the browser comes
// back, so that the lag is theirs, and a witness need not lean on the return page.
func (p *play) tryWithoutReturn(ctx context.Context) {
	pl := p.players[0]
	p.poll(ctx, p.players, time.Now().Add(p.patience()), func(*player) bool { return !pl.behind(newsList.told, scenarios.Expect{}) })
	p.measureLag()
	p.needsReturn = !pl.moved()
	pl.noteSending()
}

// survey brings up to date what the controls have shown.
func (e *Engine) survey() {
	e.recorder.View(func(h *history.History) { e.surveyed.Store(rules.NewSurvey(h)) })
}

// tryWithoutRefusedTypes plays again each control that had events refused, this
// time without them, to learn whether the receiver has any use for them.
func (e *Engine) tryWithoutRefusedTypes(ctx context.Context, controls []*play) {
	refused := e.surveyed.Load().Refused()
	if len(refused) == 0 || e.contract.Subscribed {
		return
	}
	var trials []*play
	for _, control := range controls {
		own := slices.DeleteFunc(slices.Clone(refused), func(kind string) bool {
			return !slices.ContainsFunc(control.pending(), func(d *delivery) bool { return d.parcels[0].Type == kind })
		})
		if len(own) > 0 {
			trial := e.newPlay(control.scenario, history.Trial, 0)
			trial.withheld = own
			trials = append(trials, trial)
		}
	}
	e.performAll(ctx, trials, e.shared)
	e.survey()
}

// findTellingTypes learns which events make the receiver act when they come
// alone. A crash must strike their acknowledgement, not a bystander's.
func (e *Engine) findTellingTypes(ctx context.Context) {
	model := e.witnesses.model.players[0]
	var types []string
	for _, q := range model.news[len(model.news)-1].events {
		types = append(types, q.Type)
	}
	if len(types) < 2 || e.shared {
		return
	}
	trials := make([]*play, len(types))
	for i, kind := range types {
		trials[i] = e.newPlay(e.witnesses.story(), history.Trial, 0)
		trials[i].withheld, trials[i].brief = slices.DeleteFunc(slices.Clone(types), func(other string) bool { return other == kind }), true
	}
	e.performAll(ctx, trials, false)
	for i, trial := range trials {
		if len(trial.players) > 0 && !trial.players[0].gotThrough() {
			e.bystanders = append(e.bystanders, types[i])
		}
	}
}
