package rules

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/hookvet/hookvet/internal/harness/discrepancy"
	"github.com/hookvet/hookvet/reports/history"
)

// Facts that need no particulars.
const (
	// unmoved: a probe failed to follow a change, which does not explain one that moves wrongly.
	unmoved = "unmoved"
	jump    = "jump"
)

// facts lists what is true of the sighting, and each part of that which would show the same bug in another.
func (s *sighting) facts(why cause, siblings []outcome) (has []string, needs [][]string) {
	held := s.conditionsAt(s.at)
	for _, c := range slices.Concat(held, s.implied(held)) {
		has = append(has, string(c))
	}
	for _, verb := range s.verbsBefore(s.at.Seq) {
		has = append(has, "after "+verb)
	}
	kind, alike := family(s.d), []*sighting{s}
	for _, other := range siblings {
		// One bug often shows on several probes, and not on all of them in every story.
		// An effect that is lost, though, has nothing to do with a figure that is wrong.
		probes := s.d.Probe.Kind | other.seen.d.Probe.Kind
		apart := probes&discrepancy.Count != 0 && probes&(discrepancy.Amount|discrepancy.Term) != 0
		if family(other.seen.d) == kind && other.cause.isFault() == why.isFault() && other.seen != s && !apart {
			alike = append(alike, other.seen)
		}
	}
	for _, seen := range alike {
		has = append(has, seen.particulars()...)
		needs = append(needs, seen.needs(why))
	}
	// A probe that follows the same story without its fault does not share a bug with one that never follows.
	if s.isGap() && (!why.isFault() || !s.getsThroughWithoutFaults(s.d.Probe)) {
		has = append(has, unmoved)
		for _, change := range s.unreflected() {
			has = append(has, newsOf(change))
		}
	}
	if s.d.ForNothing {
		// The unpaid invoice may only happen to be in the story.
		has = append(has, family(discrepancy.Discrepancy{Kind: discrepancy.Duplicate}))
	}
	// One wrong move of the state shows as several kinds of failure: an unearned state in one story, and access that ends in another.
	if reading := s.d.Record.Reading; reading != nil {
		shows := "shows " + discrepancy.Quote(reading.State)
		jumped := s.jumped(siblings)
		if jumped || why.given == "" {
			has = append(has, shows)
		}
		if jumped {
			has = append(has, jump)
		}
		if why == anotherOrder && (jumped || s.beganAhead(s.d)) {
			needs = append(needs, []string{shows})
		} else if why == overread && jumped {
			needs = append(needs, []string{shows, jump, string(ownNews)})
		}
	}
	has = append(has, why.text, kind)
	slices.Sort(has)
	return slices.Compact(has), needs
}

// needs lists what it takes to bring the sighting about.
func (s *sighting) needs(why cause) []string {
	kind := family(s.d)
	switch {
	case why == anotherOrder && s.d.Kind == discrepancy.Unearned:
		// A receiver that needs no event for it does the same whatever is sent.
		return []string{kind, s.d.Probe.Key}
	case why.depth == 0, why == unpaidInvoice:
		return []string{why.text}
	case why == overread && s.d.Kind == discrepancy.Undone:
		return []string{kind, string(ownNews), s.d.Probe.Key, jump}
	case why == overread:
		return []string{kind, string(ownNews), s.d.Probe.Key}
	case why.given == "":
		needs := append(s.particulars(), kind)
		if verb := s.suspect(); verb != "" {
			needs = append(needs, "after "+verb)
		}
		if s.isGap() && s.d.Probe.Kind&discrepancy.Outcome != 0 {
			needs = append(needs, unmoved)
		}
		return needs
	case s.d.Kind == discrepancy.Duplicate, s.d.Kind == discrepancy.Refused:
		return []string{kind, string(why.given), s.particulars()[0]}
	}
	return []string{kind, string(why.given)}
}

// jumped reports whether the state went forward as the harm was done.
func (s *sighting) jumped(siblings []outcome) bool {
	wentBack := slices.ContainsFunc(siblings, func(o outcome) bool { return o.seen.d.Kind == discrepancy.Regressed && o.seen.at == s.at })
	return !wentBack && s.d.Kind&(discrepancy.Unearned|discrepancy.Undone) != 0 && s.movedState(s.d)
}

// movedState reports whether the state changed in the reading that shows a discrepancy of an effect or the state.
func (e *evidence) movedState(d discrepancy.Discrepancy) bool {
	return d.Probe.Kind&discrepancy.Outcome != 0 && slices.Contains(discrepancy.Moved(e.contract, e.readingBefore(d.Record).Reading, d.Record.Reading), history.StateKey)
}

// readingBefore returns the baseline for the baseline itself.
func (e *evidence) readingBefore(reading *history.Record) discrepancy.Moment {
	return e.Readings[max(0, slices.IndexFunc(e.Readings, func(m discrepancy.Moment) bool { return m.Record == reading })-1)]
}

// family joins the kinds of discrepancy that one bug shows as, depending on when the probe is read.
func family(d discrepancy.Discrepancy) string {
	switch d.Kind {
	case discrepancy.Duplicate:
		return "duplicate"
	case discrepancy.Unearned:
		return "unearned"
	case discrepancy.Refused:
		return "refused"
	default:
		return "wrong"
	}
}

// particulars tell apart the bugs that need no fault: the answer and the type of event, or the probe and the change.
func (s *sighting) particulars() []string {
	if a := s.d.Record.Attempt; a != nil {
		answer := "answer " + strconv.Itoa(a.Status)
		// A 4xx mostly comes from a check that all types pass through, and a 5xx from one type's handler.
		if a.Status/100 == 5 && len(a.Events) > 0 {
			return []string{answer, "type " + a.Events[0].Type}
		}
		return []string{answer}
	}
	if s.isGap() && s.d.Probe.Kind&(discrepancy.Amount|discrepancy.Term) == 0 {
		// The kind of a change is not what fails if the receiver has followed it in another story.
		if change := s.unreflected()[0]; change != nil && !s.contrasted().followed[newsOf(change)] {
			return []string{s.d.Probe.Key, newsOf(change)}
		}
	}
	return []string{s.d.Probe.Key}
}

func newsOf(change *history.Change) string {
	change = cmp.Or(change, new(history.Change))
	return "change " + change.Verb + " " + change.Type
}
