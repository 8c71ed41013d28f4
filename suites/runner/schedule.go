package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/suites/rules"
)

// A wave is a set of scenarios that disturb one another equally little.
type wave int

const (
	// ordinary scenarios play concurrently.
	ordinary wave = iota
	// racing scenarios take turns until their last race is over.
	racing
	// solo scenarios have the receiver to themselves from start to end.
	solo
	// poisoning scenarios may block the receiver for good, and so come late.
	poisoning
	// sweeping scenarios share their sweeps: one runs only when all of them want it.
	sweeping
	// soloSweeping scenarios are solo ones with a sweep.
	soloSweeping
)

var waveTitles = [...]string{
	ordinary: "Scenarios", racing: "Races", solo: "Latency, crashes and outages",
	poisoning: "Bad events", sweeping: "Sweeps", soloSweeping: "Sweeps, one at a time",
}

// mostTries is how often a race or a crash is played before it is given up as not landing.
const mostTries = 3

func (e *Engine) waveOf(s scenarios.Scenario) wave {
	steps := s.Steps
	disrupts := scenarios.Has[scenarios.Crash](steps) || scenarios.Has[scenarios.Outage](steps) ||
		scenarios.Has[scenarios.Slow](steps) || scenarios.Has[scenarios.Hold](steps) || slices.Contains(s.Tags, rules.LatencyTag)
	sweeps := e.contract.Sweeps && (scenarios.Has[scenarios.Reconcile](steps) || scenarios.Has[scenarios.Drop](steps))
	switch {
	case sweeps && (disrupts || hasRace(steps) || s.Repeat > 1):
		return soloSweeping
	case sweeps:
		return sweeping
	case disrupts:
		return solo
	case hasRace(steps):
		return racing
	case scenarios.Has(steps, func(d scenarios.Deliver) bool { return d.Variant == scenarios.Malformed }):
		return poisoning
	}
	return ordinary
}

func hasRace(steps []scenarios.Step) bool {
	return scenarios.Has[scenarios.Together](steps) || scenarios.Has(steps, func(d scenarios.Deliver) bool { return d.Together || d.Stagger })
}

// PlayPlan plays the scenarios that the plan selected.
func (e *Engine) PlayPlan(ctx context.Context) error {
	if e.handshake {
		e.playHandshake(ctx)
	}
	return e.playAll(ctx, e.scenarios)
}

// Play plays scenarios that are not in the plan, down to their last reading.
// Each needs a name that the run has not used. An error says why the run cannot go on.
func (e *Engine) Play(ctx context.Context, list ...scenarios.Scenario) error {
	for _, s := range list {
		taken := false
		e.recorder.View(func(h *history.History) { taken = h.Scenario(s.Name) != nil })
		if taken {
			return fmt.Errorf("this run already has a scenario named %q", s.Name)
		}
		if err := e.checkExpectations(s); err != nil {
			return err
		}
		described := e.describe(s)
		e.recorder.Add(&history.Record{Scenario: &described})
	}
	e.progress.Expect(len(list))
	return e.playAll(ctx, list)
}

func (e *Engine) playAll(ctx context.Context, list []scenarios.Scenario) error {
	e.playing.Lock()
	defer e.playing.Unlock()
	if err := e.stop(nil); err != nil {
		return err
	}
	var waves [len(waveTitles)][]scenarios.Scenario
	for _, s := range list {
		skipped := false
		e.recorder.View(func(h *history.History) { skipped = h.Scenario(s.Name).Skip != nil })
		if skipped {
			e.announce(s.Name)
		} else {
			waves[e.waveOf(s)] = append(waves[e.waveOf(s)], s)
		}
	}
	return e.stop(e.whileAlive(ctx, func(ctx context.Context) error {
		var learning sync.WaitGroup
		if slices.ContainsFunc(list, func(s scenarios.Scenario) bool { return hasRace(s.Steps) || crashesAtAck(s) }) {
			learning.Go(func() { e.findTelling.Do(func() { e.findTellingTypes(ctx) }) })
		}
		for w, members := range waves {
			if wave(w) == sweeping {
				e.giveSecondChance(ctx, len(members)+len(waves[soloSweeping]) > 0)
			}
			err := e.playWave(ctx, wave(w), members)
			if learning.Wait(); err != nil {
				return err
			}
		}
		return e.takeLastReading(ctx)
	}))
}

// playWave plays scenarios, and again those whose race or crash did not land.
func (e *Engine) playWave(ctx context.Context, w wave, members []scenarios.Scenario) error {
	if len(members) > 0 {
		e.progress.Note(waveTitles[w])
	}
	for try := 1; len(members) > 0; try++ {
		var plays []*play
		var again []scenarios.Scenario
		var mu sync.Mutex
		for _, s := range members {
			rounds := e.roundsOf(s)
			left, landed := len(rounds), false
			for _, p := range rounds {
				p.alone = w == solo || w == soloSweeping
				p.onEnd = func() {
					mu.Lock()
					defer mu.Unlock()
					landed = landed || !e.worthRepeating(p)
					if left--; left == 0 && (landed || try == mostTries) {
						e.announce(s.Name)
					} else if left == 0 {
						again = append(again, s)
					}
				}
			}
			plays = append(plays, rounds...)
		}
		if err := e.performWave(ctx, w, plays); err != nil {
			return err
		}
		members = again
	}
	return nil
}

func crashesAtAck(s scenarios.Scenario) bool {
	return scenarios.Has(s.Steps, func(c scenarios.Crash) bool { return c.At == scenarios.AtAck })
}

// roundsOf makes a play for each way in which the provider could do what a scenario asks.
func (e *Engine) roundsOf(s scenarios.Scenario) []*play {
	rounds := 1
	// One kill can fall while the receiver is between two subjects, or off its processor.
	midway := s.Repeat == 0 && scenarios.Has(s.Steps, func(c scenarios.Crash) bool { return c.At == scenarios.AtHandling })
	if midway || scenarios.Has(s.Steps, func(d scenarios.Deliver) bool { return d.Variant == scenarios.Rotated }) {
		rounds = 2
	}
	if scenarios.Has(s.Steps, func(d scenarios.Deliver) bool { return d.Batch }) {
		rounds = max(rounds, e.Traits.BatchLevels)
	}
	var plays []*play
	for round := range rounds {
		plays = append(plays, e.newPlay(s, "", round))
	}
	if !e.shared {
		return plays
	}
	// Subjects that a probe cannot tell apart play one after another.
	for range min(plays[0].size, mostTries) - 1 {
		plays = append(plays, e.newPlay(s, "", 0))
	}
	for _, p := range plays {
		p.size = 1
	}
	return plays
}

func (e *Engine) worthRepeating(p *play) bool {
	var missed *history.Skip
	e.recorder.View(func(h *history.History) {
		if played := h.Play(p.id); played != nil && played.Finish != nil && *played.Finish == (history.Finish{}) {
			missed = rules.Missed(played)
		}
	})
	return missed != nil && !missed.Moot
}

func (e *Engine) performWave(ctx context.Context, w wave, plays []*play) error {
	if err := e.regroup(ctx); err != nil {
		return err
	}
	if w == ordinary || w == poisoning || e.shared {
		e.performAll(ctx, plays, e.shared)
		return context.Cause(ctx)
	}
	for group := range slices.Chunk(plays, e.Config.Timing.Concurrency) {
		if w != sweeping {
			if err := e.performInTurn(ctx, group); err != nil {
				return err
			}
			continue
		}
		shared := &sweepers{engine: e, playing: len(group)}
		for _, p := range group {
			p.sweepers = shared
		}
		e.performAll(ctx, group, false)
		e.revisit(ctx)
	}
	return context.Cause(ctx)
}

// performAll plays concurrently, up to the config's limit, or else one at a time.
func (e *Engine) performAll(ctx context.Context, plays []*play, serial bool) {
	limit := e.Config.Timing.Concurrency
	if serial {
		limit = 1
	}
	_ = inParallel(limit, plays, func(p *play) error {
		_ = p.perform(ctx) // The history has the error, and the other plays go on.
		return nil
	})
}

// performInTurn starts each play when the one before it has yielded the receiver.
func (e *Engine) performInTurn(ctx context.Context, plays []*play) error {
	// Setting all up at once lets the provider's clock tick for all at once.
	_ = inParallel(len(plays), plays, func(p *play) error { return p.prepare(ctx) })
	var playing sync.WaitGroup
	defer playing.Wait()
	for _, p := range plays {
		if e.waveOf(p.scenario) == soloSweeping {
			e.revisit(ctx) // This play's sweep would mend what the last one's missed.
		}
		if p.alone {
			if err := e.regroup(ctx); err != nil {
				return err
			}
		}
		playing.Go(func() { _ = p.perform(ctx) })
		<-p.yielded
	}
	return nil
}

// regroup stops the run if the receiver has not recovered from an earlier scenario.
func (e *Engine) regroup(ctx context.Context) error {
	if last := e.witnesses.latest(); last != history.Stalled && last != history.Unreachable {
		return context.Cause(ctx)
	}
	switch e.witnesses.call(ctx) {
	case history.Stalled:
		return errors.New("the receiver acknowledges events but no longer completes even a clean story, so the remaining scenarios were not played")
	case history.Unreachable:
		return errors.New("the receiver no longer takes even a clean story, so the remaining scenarios were not played")
	default:
		return context.Cause(ctx)
	}
}
