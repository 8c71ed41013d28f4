package rules

import (
	"fmt"
	"slices"

	"github.com/hookvet/hookvet/internal/harness/discrepancy"
	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/reports/history"
)

// A loss is something that was still owed when hookvet stopped looking for it.
type loss struct {
	discrepancy.Discrepancy
	// at is the checkpoint that held the receiver to it.
	at discrepancy.Moment
}

// losses lists what was owed when a wait ran out of time, and what still is at the last reading.
func (e *evidence) losses() (losses []loss, undone []discrepancy.Discrepancy) {
	add := func(d discrepancy.Discrepancy, at discrepancy.Moment) {
		if !slices.ContainsFunc(losses, func(l loss) bool { return l.Symptom == d.Symptom }) {
			losses = append(losses, loss{d, at})
		}
	}
	var end *discrepancy.Moment
	for i, c := range e.Checkpoints {
		if c.Checkpoint.Kind == history.Settled {
			end = &e.Checkpoints[i]
		}
		if c.Checkpoint.Kind != history.Watched && c.Checkpoint.Limit != "" {
			for _, d := range c.Owed() {
				add(d, c)
			}
		}
	}
	if end == nil || !e.subject.Play.Completed() || len(end.Outlook.Truth.Log) != len(e.Now().Outlook.Truth.Log) {
		return losses, nil
	}
	atEnd, last := end.Owed(), *end
	last.Shown = e.Last().Record
	for _, d := range last.Owed() {
		if slices.ContainsFunc(atEnd, func(before discrepancy.Discrepancy) bool { return before.Probe == d.Probe }) {
			add(d, *end)
		} else if d.Kind == discrepancy.Missing {
			d.Kind, d.Detail = discrepancy.Undone, d.Detail+"; it changed after the story's end"
			d.Reset = !slices.Contains(discrepancy.Moved(e.contract, e.Readings[0].Reading, d.Record.Reading), d.Probe.Key)
			undone = append(undone, d)
		}
	}
	return losses, undone
}

func (e *evidence) judgeLosses() (outcomes []outcome) {
	losses, undone := e.losses()
	for _, d := range undone {
		outcomes = append(outcomes, e.judgeHarm(d))
	}
	harms := e.Harms()
	losses = slices.DeleteFunc(losses, func(l loss) bool {
		// What a crash wiped has been judged as harm.
		return !e.Sees(l.Probe.Key) && (!l.Demanded || !e.believes(l.Probe)) || slices.ContainsFunc(harms, func(d discrepancy.Discrepancy) bool {
			return d.Probe == l.Probe && d.Record.Seq < l.at.Seq && e.wipingCrash(d) != nil
		})
	})
	for _, l := range losses {
		faults := e.faultsBefore(l.at.Record)
		if e.movedSinceForgery(l) {
			faults &^= afterForgery
		}
		given := faults
		if e.losesWithoutFaults(l) {
			given = always
		}
		o := e.judgeLoss(l, given, losses)
		if o.verdict == "" {
			continue
		}
		o.rule, o.probe = rowFor(l.Discrepancy, given).rule, l.Probe.Key
		o.seen = &sighting{e, l.Discrepancy, l.at.Record}
		if outcomes = append(outcomes, o); given != faults {
			blameless := moot("not judged, because the story loses the same without its fault")
			blameless.rule = rowFor(l.Discrepancy, faults).rule
			outcomes = append(outcomes, blameless)
		}
	}
	return outcomes
}

// faultsBefore gives the faults of the story's own that could account for a loss.
func (e *evidence) faultsBefore(at *history.Record) (faults circumstance) {
	if slices.ContainsFunc(e.Records, func(r *history.Record) bool { return r.Drop != nil && r.Seq < at.Seq }) {
		faults |= afterDrop
	}
	if e.suffered(at, history.Crash, history.Outage) {
		faults |= afterBreakdown
	}
	if e.sent(at, func(a *history.Attempt) bool { return a.Forge != "" }) {
		faults |= afterForgery
	}
	return faults
}

// movedSinceForgery reports whether a probe took its wrong value after every forgery. Genuine news then got through, so none was blocked.
func (e *evidence) movedSinceForgery(l loss) bool {
	moved := e.lastMove(l.Discrepancy)
	return !slices.ContainsFunc(e.Attempts, func(r *history.Record) bool { return r.Attempt.Forge != "" && r.Seq > moved.Seq })
}

// mayBeLostToCrash reports whether another scenario's crash came while a control still owed something, as it does
// during a job's retry, and the same story got through on fresh subjects. Such a loss does not clear the crash of others.
func (e *evidence) mayBeLostToCrash(l loss) bool {
	struck := func(r *history.Record) bool {
		return isCrash(r) && r.Began().After(e.Readings[0].At) && r.Began().Before(l.at.At)
	}
	return slices.ContainsFunc(e.history.Disruptions, struck) &&
		slices.ContainsFunc(e.repeats(""), func(play *history.Play) bool { return !e.allLack(play, l.Probe) })
}

// losesWithoutFaults reports whether a control lacks the same, or every subject of a play without the story's faults.
func (e *evidence) losesWithoutFaults(l loss) bool {
	if _, lost := e.lostInControl(l.Discrepancy); lost {
		return true
	}
	return slices.ContainsFunc(e.repeats(history.Faultless), func(play *history.Play) bool { return e.allLack(play, l.Probe) })
}

// getsThroughWithoutFaults reports whether the story was played without its faults, and no subject then lacked anything on a probe.
func (e *evidence) getsThroughWithoutFaults(probe discrepancy.Probe) bool {
	return slices.ContainsFunc(e.repeats(history.Faultless), func(play *history.Play) bool { return !e.someLack(play, probe) })
}

// repeats returns the finished plays that repeat the subject's scenario in a variation.
func (e *evidence) repeats(variation history.Variation) []*history.Play {
	return slices.DeleteFunc(slices.Clone(e.history.PlaysOf(e.subject.Play.Scenario)), func(play *history.Play) bool {
		return play.Role != history.Repeat || play.Variation != variation || !play.Completed() || len(play.Subjects) == 0
	})
}

// allLack reports whether every subject of a play still owes something on a probe.
func (s *Survey) allLack(play *history.Play, probe discrepancy.Probe) bool {
	return !slices.ContainsFunc(play.Subjects, func(subject *history.Subject) bool { return !s.lacks(subject, probe) })
}

func (s *Survey) someLack(play *history.Play, probe discrepancy.Probe) bool {
	return slices.ContainsFunc(play.Subjects, func(subject *history.Subject) bool { return s.lacks(subject, probe) })
}

func (s *Survey) lacks(subject *history.Subject, probe discrepancy.Probe) bool {
	return slices.ContainsFunc(s.evidenceOf(subject).outstanding(), func(d discrepancy.Discrepancy) bool { return d.Probe == probe })
}

// judgeLoss decides whether a loss is a failure, or has another explanation. It gives no outcome for one that was only late.
func (e *evidence) judgeLoss(l loss, given circumstance, all []loss) outcome {
	if o, excused := e.oncePerCustomer(l); excused {
		return o
	}
	waited := seconds(e.lookedFor(l))
	lacks := func(kinds discrepancy.ProbeKind) bool {
		return slices.ContainsFunc(all, func(other loss) bool { return other.Probe.Kind&kinds != 0 })
	}
	_, wrongInControl := e.lostInControl(l.Discrepancy)
	// A sweep makes up for a lost effect, and for what went missing with it or in a fault. It does not excuse a stale state.
	sweepable := given != always || lacks(discrepancy.Count)
	arrival, by := e.arrival(l)
	var o outcome
	switch doubt := e.doubtAbout(l.at, l.Detail); {
	case by == byItself && e.inTime(l, arrival), by == bySweep && given&afterDrop != 0:
		return outcome{}
	case by == byItself:
		o = undecided(history.RecoverKey, "the receiver is slower than "+history.RecoverKey, l.Detail+" after "+waited+", but it came right later; raise "+history.RecoverKey)
	case l.Kind == discrepancy.Unreadable:
		o = undecided(l.Probe.Key, l.Probe.Key+" could not be read", l.Detail)
	case l.Kind == discrepancy.Unlisted:
		o = undecided("state.values", "a state value that the config does not list", l.Detail)
	case l.Probe.Kind&(discrepancy.Amount|discrepancy.Term) != 0 && lacks(discrepancy.Outcome) && !wrongInControl:
		return moot("not judged, because the news itself did not take effect")
	case doubt.verdict != "":
		o = doubt
	case e.mayBeMeant(l):
		o = unexplained(l.Detail + ", after a send step")
	case by == bySweep && sweepable:
		o = found(reports.Warn, l.at.Record, onlyBySweep, "%s after %s; only the sweep put it right", l.Detail, waited)
	case sweepable && e.contract.Sweeps && e.sweepIsOutstanding(l):
		o = undecided("", "the run was interrupted", l.Detail+" after "+waited+", but the run was interrupted before the sweep that might have brought it")
	default:
		return e.judgeProvenLoss(l, given, by, waited)
	}
	return o.at(l.at.Record)
}

func (e *evidence) judgeProvenLoss(l loss, given circumstance, by help, waited string) outcome {
	d := l.Discrepancy
	if given&afterDrop != 0 && e.contract.Lookup {
		if o, decided := e.excuseSweep(l); decided {
			return o.at(l.at.Record)
		}
	}
	d.Record, d.Detail = l.at.Record, fmt.Sprintf("%s, after %s", d.Detail, waited)
	switch limit := l.at.Checkpoint.Limit; {
	case l.at.Checkpoint.Kind == history.Expected:
		d.Detail += " of the fault during which the scenario expects it"
	case limit != "":
		d.Detail += " (" + limit + " extends that)"
	}
	if !e.Sees(l.Probe.Key) {
		d.Detail += "; " + l.Probe.Key + " has shown nothing in this run, so check its probe too"
	}
	if by == bySweep {
		d.Detail += "; only the sweep put it right"
	}
	refusals := e.Refusals()
	i := slices.IndexFunc(refusals, func(r discrepancy.Discrepancy) bool { return r.Record.Attempt.GivenUp })
	if i < 0 {
		o := e.judge(d, given, e.causeOfLoss(l, given))
		if given&afterDrop != 0 {
			return e.following(e.crowdedSweep(l), o)
		}
		return o
	}
	d.Detail += "; " + refusals[i].Detail
	o := e.judge(d, given, notRetried)
	// A receiver that was down had no chance to keep the event, as if it had been dropped.
	if refusals[i].Record.Attempt.Status == 0 && given&afterBreakdown != 0 && !e.contract.Sweeps && o.verdict == reports.Fail {
		o.verdict = reports.Warn
	}
	return o
}
