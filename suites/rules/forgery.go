package rules

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/hookvet/hookvet/internal/harness/discrepancy"
	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
)

// believedForgery returns the first sign that the receiver believed a forgery.
// A stale signature draws only a warning, so a later and graver sign goes before it.
func (e *evidence) believedForgery() (*discrepancy.Discrepancy, circumstance) {
	var stale *discrepancy.Discrepancy
	for _, r := range e.Attempts {
		if r.Attempt.Forge == "" {
			continue
		}
		switch d := e.movedBy(r); {
		case d == nil, !r.Attempt.Acked && e.showsWithoutForgery(*d):
		case r.Attempt.Forge == string(scenarios.Stale):
			d.Detail = "an event signed an hour ago took effect: " + d.Detail
			stale = cmp.Or(stale, d)
		case stale == nil || d.Record.Seq > stale.Record.Seq:
			d.Detail = fmt.Sprintf("a forged event (%s) took effect: %s", r.Attempt.Forge, d.Detail)
			return d, believedForgery
		}
	}
	return stale, believedStale
}

// showsWithoutForgery reports whether a subject that was sent no forgery came to the same harm.
// One that only followed a refused forgery is then the work of that other bug.
func (s *Survey) showsWithoutForgery(d discrepancy.Discrepancy) bool {
	if s.unforgedAt != len(s.history.Records) {
		s.unforgedHarms, s.unforgedAt = s.harmsWithoutForgery(), len(s.history.Records)
	}
	return s.unforgedHarms[probeHarm{d.Kind, d.Probe}]
}

type probeHarm struct {
	kind  discrepancy.Kind
	probe discrepancy.Probe
}

func (s *Survey) harmsWithoutForgery() map[probeHarm]bool {
	harms := map[probeHarm]bool{}
	forged := func(r *history.Record) bool { return r.Attempt != nil && r.Attempt.Forge != "" }
	for _, play := range s.history.Plays {
		for _, subject := range play.Subjects {
			if slices.ContainsFunc(subject.Records, forged) {
				continue
			}
			for _, d := range s.evidenceOf(subject).Harms() {
				harms[probeHarm{d.Kind, d.Probe}] = true
			}
		}
	}
	return harms
}

// judgeForgery judges a forgery that was believed, and sets aside the rules that its consequences would break.
func (e *evidence) judgeForgery(d discrepancy.Discrepancy, given circumstance) []outcome {
	why := signatureUnchecked
	if given == believedStale {
		why = noReplayWindow
	}
	outcomes := []outcome{e.judge(d, given, why)}
	for _, r := range rules {
		if r.reads != 0 && r.Name != RejectsForgery {
			aside := moot("not judged, because a forgery took effect")
			aside.rule = r.Name
			outcomes = append(outcomes, aside)
		}
	}
	return outcomes
}

// movedBy looks from a forged attempt to the end of the watch on it for anything
// that the truth does not explain. The story had come to rest just before.
func (e *evidence) movedBy(forged *history.Record) *discrepancy.Discrepancy {
	end := slices.IndexFunc(e.Checkpoints, func(c discrepancy.Moment) bool { return c.Seq > forged.Seq })
	if end < 0 {
		return nil
	}
	before, after := e.Readings[0], e.Checkpoints[end]
	if end > 0 {
		before = e.Checkpoints[end-1]
	}
	// The earliest comes first, since only what follows it is put down to the forgery.
	for _, d := range slices.SortedStableFunc(slices.Values(e.Harms()), func(a, b discrepancy.Discrepancy) int { return a.Record.Seq - b.Record.Seq }) {
		// A duplicate of something that the forgery does not claim is the work of an earlier delivery.
		claimed := d.Kind != discrepancy.Duplicate || slices.ContainsFunc(forged.Attempt.Events, func(event history.Event) bool {
			return after.WouldEarn(scenarios.Verb(event.Change), d.Effect)
		})
		if claimed && d.Record.Seq > before.Seq && !d.Record.At.Before(forged.Attempt.Sent) && d.Record.Seq <= after.Seq {
			return &d
		}
	}
	moved := discrepancy.Moved(e.contract, before.Shown.Reading, after.Shown.Reading)
	for _, d := range after.Owed() {
		if slices.Contains(moved, d.Probe.Key) {
			return &d
		}
	}
	paid := discrepancy.Probe{Key: history.FactKey(history.PaidAmount), Kind: discrepancy.Amount}
	if sum := after.Shown.Reading.Amounts[history.PaidAmount]; slices.Contains(moved, paid.Key) && len(after.Outlook.Truth.Log) == 0 && sum != 0 {
		return &discrepancy.Discrepancy{
			Kind: discrepancy.Unearned, Probe: paid, Record: after.Shown, Detail: fmt.Sprintf("%s became %.0f although %s", history.PaidAmount, sum, after.Standing()),
		}
	}
	return nil
}

// checkAnswersToForgeries warns of an answer that misleads, and doubts a forgery that was never looked at.
func checkAnswersToForgeries(e *evidence) outcome {
	verdict, seen := passed("the forgery changed nothing"), map[int]bool{}
	for _, r := range slices.Backward(e.Attempts) {
		a := r.Attempt
		if a.Forge == "" || seen[a.Delivery] {
			continue
		}
		switch seen[a.Delivery] = true; {
		case isThrottled(a):
			verdict = worst(throttled("the forgery was answered 429, and so never put to the test").at(r), verdict)
		case a.Status == 0 || a.Status >= http.StatusInternalServerError:
			verdict = worst(found(reports.Warn, r, verifierThrows, "a forged event (%s) changed nothing, but %s", a.Forge, discrepancy.Answered(a)), verdict)
		case a.Acked && e.contract.Signs:
			verdict = worst(found(reports.Warn, r, forgeryAcked, "a forged event (%s) changed nothing, but %s", a.Forge, discrepancy.Answered(a)), verdict)
		}
	}
	return verdict
}
