// Package rules judges a history. Every rule is a pure function of it, so a
// saved run can be judged again, and each rule is tested on literal data.
package rules

import (
	"slices"

	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
)

// The rules.
const (
	NoDuplicateEffect = "no-duplicate-effect"
	NoLostEffect      = "no-lost-effect"
	NoStateRegression = "no-state-regression"
	StateConverges    = "state-converges"
	EventTime         = "event-time"
	NoUnearnedEffect  = "no-unearned-effect"
	RightAmounts      = "right-amounts"
	Reconciles        = "reconciles"
	RejectsForgery    = "rejects-forgery"
	AcceptsGenuine    = "accepts-genuine"
	Handshake         = "handshake"
	FastAck           = "fast-ack"
	DurableAck        = "durable-ack"
)

// LatencyTag marks a scenario that is played alone, so that fast-ack can judge it.
const LatencyTag = "latency"

// A rule is one guarantee and its check.
type rule struct {
	reports.Rule
	// reads picks the probes that the rule rests on, and needs is the config key
	// to name when there are none. Both are empty for a rule that reads no probe.
	reads probeKind
	needs string
	// judge gives the finding on one subject; judgePlay, on a play that has none.
	judge     func(*trace) finding
	judgePlay func(*history.Play) finding
	// excess marks a rule that judges what was seen rather than what was
	// missed. It holds for witnesses too, and even if a play was cut short.
	excess bool
}

var rules = []rule{
	noDuplicateEffect, noLostEffect,
	noStateRegression, stateConverges, eventTime,
	noUnearnedEffect, rightAmounts,
	reconciles,
	rejectsForgery, acceptsGenuine, handshake,
	fastAck,
	durableAck,
}

// All describes every rule, in the order of presentation.
func All() []reports.Rule {
	all := make([]reports.Rule, len(rules))
	for i, r := range rules {
		all[i] = r.Rule
	}
	return all
}

// For lists the rules that judge a scenario. The first is the one it aims at.
func For(s scenarios.Scenario) []string {
	names := []string{aim(s), NoDuplicateEffect, NoStateRegression, NoUnearnedEffect, AcceptsGenuine}
	if owner := ownerOfShortfalls(s); owner != "" {
		names = append(names, owner)
	} else {
		names = append(names, NoLostEffect, StateConverges)
		if scenarios.Has(s.Steps, takesMoney) {
			names = append(names, RightAmounts)
		}
	}
	if scenarios.Has(s.Steps, isForged) {
		names = append(names, RejectsForgery)
	}
	if scenarios.Has[scenarios.Wait](s.Steps) {
		names = append(names, EventTime)
	}
	if timesAcks(s) {
		names = append(names, FastAck)
	}
	ordered := names[:1:1]
	for _, r := range rules {
		if r.Name != names[0] && slices.Contains(names, r.Name) {
			ordered = append(ordered, r.Name)
		}
	}
	return ordered
}

// ownerOfShortfalls names the rule that answers for whatever goes missing or
// stale in a scenario, so that one cause breaks one rule.
func ownerOfShortfalls(s scenarios.Scenario) string {
	switch {
	case scenarios.Has[scenarios.Drop](s.Steps):
		return Reconciles
	case scenarios.Has[scenarios.Crash](s.Steps), scenarios.Has[scenarios.Outage](s.Steps):
		return DurableAck
	case scenarios.Has(s.Steps, isForged):
		return RejectsForgery
	}
	return ""
}

func aim(s scenarios.Scenario) string {
	delivers := func(test func(scenarios.Deliver) bool) bool { return scenarios.Has(s.Steps, test) }
	switch owner := ownerOfShortfalls(s); {
	case owner != "":
		return owner
	case timesAcks(s):
		return FastAck
	case delivers(func(d scenarios.Deliver) bool {
		return d.Variant == scenarios.Foreign || d.Variant == scenarios.TestMode
	}):
		return NoUnearnedEffect
	case delivers(func(d scenarios.Deliver) bool { return d.Variant != "" }):
		return AcceptsGenuine
	case scenarios.Has(s.Steps, func(d scenarios.Do) bool { return d.Action == scenarios.BrowserReturnAction }),
		delivers(func(d scenarios.Deliver) bool { return d.Copies > 1 || d.NewID || d.LoseAck || d.Together }):
		return NoDuplicateEffect
	case scenarios.Has[scenarios.Do](s.Steps), delivers(func(d scenarios.Deliver) bool { return d.Order != "" || len(d.Events) > 1 && !d.Batch }):
		return NoStateRegression
	}
	return NoLostEffect
}

// timesAcks reports whether nothing in the scenario excuses a slow acknowledgement.
func timesAcks(s scenarios.Scenario) bool {
	excused := scenarios.Has[scenarios.Crash](s.Steps) || scenarios.Has[scenarios.Outage](s.Steps) ||
		scenarios.Has[scenarios.Hold](s.Steps) || scenarios.Has(s.Steps, func(slow scenarios.Slow) bool { return !slow.Of.Downstream() })
	return !excused && (slices.Contains(s.Tags, LatencyTag) || scenarios.Has[scenarios.Slow](s.Steps))
}

func isForged(d scenarios.Deliver) bool { return d.Forge != "" }

func takesMoney(c scenarios.Change) bool {
	return c.Verb == scenarios.Pay || c.Verb == scenarios.Capture
}
