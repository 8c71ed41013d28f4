package rules

import (
	"cmp"
	"slices"

	"github.com/hookvet/hookvet/internal/harness/discrepancy"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
)

// A condition is something out of the ordinary that came before a failure. A variant's name is one too.
type condition string

const (
	toldAgain   condition = "told again"
	reordered   condition = "reordered"
	overlapping condition = "overlapping"
	hungUp      condition = "hung up"
	busy        condition = "busy"
	sameSecond  condition = "same second"
	batched     condition = "batched"
	longAfter   condition = "long after"
	otherPath   condition = "other path"
	otherObject condition = "other object"
	echoed      condition = "echoed"
	brokenDown  condition = "broken down"
	dropped     condition = "dropped"
	ownNews     condition = "own news"
	early       condition = "early"
	lookedUp    condition = "looked up"
)

// conditionsAt lists those that held when a record was made.
func (e *evidence) conditionsAt(at *history.Record) (held []condition) {
	upset := e.lastUpset(at)
	for c, holds := range map[condition]bool{
		toldAgain:   e.sent(at, isRepeat),
		reordered:   e.sent(at, isLateOriginal) || e.sweptOlderNews(at),
		overlapping: e.suffered(at, history.Race, history.Hold),
		hungUp:      e.sent(at, func(a *history.Attempt) bool { return a.HungUp }),
		busy:        e.suffered(at, history.Race, history.Hold, history.Slow),
		sameSecond:  e.tied(),
		early:       e.overtookSetup(),
		batched:     e.sent(at, func(a *history.Attempt) bool { return len(a.Events) > 1 || a.Batch }),
		longAfter:   e.ranBefore(at, scenarios.AgeAction),
		otherPath:   isSweep(upset) || e.ranBefore(at, history.SweepAction) || e.ranBefore(at, scenarios.BrowserReturnAction),
		otherObject: e.changed(func(c *history.Change) bool { return c.On != "" }),
		echoed:      e.changed(e.isEcho),
		brokenDown:  e.suffered(at, history.Crash, history.Outage) || upset != nil && upset.Fault != nil,
		dropped:     e.faultsBefore(at)&afterDrop != 0,
		ownNews:     len(e.Attempts) > 0 && !e.sent(at, isVariant(scenarios.Foreign)) && !e.sent(at, isVariant(scenarios.TestMode)),
	} {
		if holds {
			held = append(held, c)
		}
	}
	for _, r := range e.Attempts {
		if a := r.Attempt; a.Variant != "" && !a.Sent.After(at.At) {
			held = append(held, condition(a.Variant))
		}
	}
	slices.Sort(held)
	return slices.Compact(held)
}

// implied lists the conditions that those which held amount to, for a receiver with a plainer bug. One that acts on
// every copy also repeats what its sweep finds, and one that lets the last event win also loses a race.
func (s *sighting) implied(held []condition) []condition {
	d := s.d
	switch has := func(c condition) bool { return slices.Contains(held, c) }; {
	case d.Kind == discrepancy.Duplicate && has(brokenDown):
		// A note of what is done that a race or time can defeat is not committed with the effect, and a crash defeats it too.
		return []condition{toldAgain, overlapping, longAfter}
	case d.Kind == discrepancy.Duplicate && has(hungUp):
		return []condition{toldAgain, overlapping}
	case d.Kind == discrepancy.Duplicate:
		return []condition{toldAgain}
	case d.Probe.Kind == discrepancy.Count, s.hadRival():
		return nil
	case has(echoed):
		return []condition{toldAgain, reordered}
	case s.wentBack(d):
		return []condition{reordered, lookedUp}
	case has(overlapping), has(toldAgain) && !has(brokenDown), d.Kind&discrepancy.Harm != 0 && (has(toldAgain) || has(otherPath)):
		return []condition{reordered}
	}
	return nil
}

// hadRival reports whether another of the customer's objects got through, as a second subscription does.
// What becomes of that object is then a legal move for this one too, so a guard on the order of events lets it through.
func (e *evidence) hadRival() bool {
	truth := e.Now().Outlook.Truth
	return slices.ContainsFunc(truth.Log, func(tr scenarios.Transition) bool { return tr.On != "" && truth.Subject.Firm(tr.After.State) })
}

// isEcho leaves out a capture that the app makes in every story.
func (e *evidence) isEcho(c *history.Change) bool {
	return c.ByReceiver && (!e.contract.AppCaptures || c.Verb != string(scenarios.Capture))
}

func isSweep(r *history.Record) bool { return r != nil && r.IsSweep() }

func isRepeat(a *history.Attempt) bool { return a.Repeat || a.Try > 1 }

func isLateOriginal(a *history.Attempt) bool { return a.Late && !a.Repeat }

func isVariant(v scenarios.Variant) func(*history.Attempt) bool {
	return func(a *history.Attempt) bool { return a.Variant == string(v) }
}

func (e *evidence) changed(test func(*history.Change) bool) bool {
	return slices.ContainsFunc(e.subject.Records, func(r *history.Record) bool { return r.Change != nil && test(r.Change) })
}

func (e *evidence) ranBefore(at *history.Record, name string) bool {
	return e.recorded(func(r *history.Record) bool {
		return r.Action != nil && r.Action.Name == name && !r.Began().After(at.At)
	})
}

func (e *evidence) tied() bool {
	return len(slices.Compact(e.providerTimes()[1:])) < len(e.providerTimes())-1
}

func isTied(change *history.Change) bool {
	return change != nil && slices.ContainsFunc(change.Events, func(event history.Event) bool { return event.Tied })
}

// wentBack reports whether a state or an amount returned to what was true earlier in the story.
func (e *evidence) wentBack(d discrepancy.Discrepancy) bool {
	if d.Kind != discrepancy.Undone || d.Probe.Kind != discrepancy.Amount {
		return d.Kind == discrepancy.Regressed
	}
	for n := range e.changesBefore(d.Record.Seq) {
		if n > 0 && e.fitsAfter(n, d) {
			return true
		}
	}
	return false
}

// overtookSetup reports whether the story's events come while the app is still creating its record.
func (e *evidence) overtookSetup() bool {
	scenario := cmp.Or(e.history.Scenario(e.subject.Play.Scenario), new(history.Scenario))
	steps, _ := scenarios.ParseStory(scenarios.Subject(e.history.Run.Subject), scenario.Story) // A damaged story has no steps.
	return scenarios.Has(steps, func(h scenarios.Hold) bool { return h.DuringSetup })
}

// sweptOlderNews reports whether a sweep could find a dropped event after a later one had been sent.
func (e *evidence) sweptOlderNews(at *history.Record) bool {
	drop := slices.IndexFunc(e.Records, func(r *history.Record) bool { return r.Drop != nil })
	return drop >= 0 && e.ranBefore(at, history.SweepAction) && e.sent(at, func(a *history.Attempt) bool { return a.Sent.After(e.Records[drop].At) })
}
