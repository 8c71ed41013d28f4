package rules

import (
	"cmp"
	"slices"

	"github.com/hookvet/hookvet/internal/harness/discrepancy"
	"github.com/hookvet/hookvet/reports/history"
)

// upset returns the crash, outage, sweep or end of a hold that harm followed with no delivery in between.
func (s *sighting) upset() *history.Record {
	if s.isGap() || s.d.Record.Reading == nil {
		return nil
	}
	for _, r := range s.history.Disruptions {
		sentSince := func(a *history.Attempt) bool { return a.Sent.After(r.At) }
		// The held handler goes on as the hold ends, and so may be read just before that is recorded.
		if r.Play == s.subject.Play.ID && r.Fault.Kind == history.Hold && r.Fault.Met && r.At.Before(s.at.At.Add(r.Fault.Watch)) && !s.sent(s.at, sentSince) {
			return r
		}
	}
	return s.lastUpset(s.d.Record)
}

// overwritten tells a loss as harm, if its probe was right until older news came. The newer event then did no wrong,
// although nothing showed that it was followed. Any other sighting stays as it is.
func (s *sighting) overwritten(why cause) *sighting {
	if !s.isGap() || why.given != reordered {
		return s
	}
	harm := &sighting{evidence: s.evidence, d: s.d, at: s.lastMove(s.d)}
	harm.d.Kind, harm.d.Record = discrepancy.Undone, harm.at
	before := discrepancy.Discrepancy{Probe: s.d.Probe, Record: s.readingBefore(harm.at).Record}
	isLate := func(r *history.Record) bool { return r.Attempt.Late }
	if s.fitsAfter(len(s.changesBefore(s.at.Seq)), before) && slices.ContainsFunc(harm.requests(), isLate) {
		return harm
	}
	return s
}

// marks lists the records to point at. hookvet's own wait is never one.
func (s *sighting) marks() (seqs []int) {
	causes := s.requests()
	if upset := s.upset(); upset != nil {
		causes = []*history.Record{upset}
	}
	if name := s.principal(s.eventsOf(causes)); s.isGap() {
		causes = slices.DeleteFunc(causes, func(r *history.Record) bool { return s.principal(s.eventsOf([]*history.Record{r})) != name })
	}
	for _, r := range s.Records {
		if r.Drop != nil && s.isGap() && len(causes) == 0 {
			causes = append(causes, r)
		}
	}
	for _, r := range causes {
		seqs = append(seqs, r.Seq)
	}
	if !s.isGap() {
		return append(seqs, s.d.Record.Seq)
	}
	// A wrong value is marked where it appeared. A probe that has not moved since the request has no such reading.
	moved := s.lastMove(s.d)
	if s.d.Probe.Kind != discrepancy.Count && moved != s.Readings[0].Record && (len(causes) == 0 || moved.At.After(causes[0].Began())) {
		seqs = append(seqs, moved.Seq)
	}
	return seqs
}

// lastMove returns the reading in which a probe took the value that a discrepancy shows. That may be the baseline.
func (e *evidence) lastMove(d discrepancy.Discrepancy) *history.Record {
	for i := len(e.Readings) - 1; i > 0; i-- {
		if m := e.Readings[i]; m.Seq <= d.Record.Seq && slices.Contains(discrepancy.Moved(e.contract, e.Readings[i-1].Reading, m.Reading), d.Probe.Key) {
			return m.Record
		}
	}
	return e.Readings[0].Record
}

// requests lists those that may have done the harm, or that told of what is lacking.
func (s *sighting) requests() []*history.Record {
	if s.d.Record.Attempt != nil {
		return []*history.Record{s.d.Record}
	}
	sent := slices.DeleteFunc(slices.Clone(s.Attempts), func(r *history.Record) bool { return r.Attempt.Sent.After(s.at.At) })
	slices.SortStableFunc(sent, func(a, b *history.Record) int { return a.Attempt.Sent.Compare(b.Attempt.Sent) })
	if s.isGap() {
		change := s.unreflected()[0]
		sent = slices.DeleteFunc(sent, func(r *history.Record) bool { return r.Attempt.Forge != "" || !carries(r, change) })
		sent = narrow(sent, func(r *history.Record) bool { return r.Attempt.Acked })
		if sent = narrow(sent, func(r *history.Record) bool { return !r.Attempt.Repeat }); !s.contrasted().followed[newsOf(change)] {
			// An event that never moves the probe may be just the one that should.
			return sent
		}
		return s.withoutBystanders(sent)
	}
	sent = narrow(sent, func(r *history.Record) bool { return r.Attempt.Acked })
	sent = narrow(sent, func(r *history.Record) bool {
		a := r.Attempt
		return a.Forge != "" || a.Variant != "" && s.d.Kind == discrepancy.Unearned ||
			s.d.Kind == discrepancy.Duplicate && isRepeat(a) || s.d.Kind&(discrepancy.Regressed|discrepancy.Undone) != 0 && (a.Late || a.Repeat)
	})
	// A reading is recorded when it differs, so the harm was done after the one before.
	since := s.readingBefore(s.d.Record).At
	if recent := slices.DeleteFunc(slices.Clone(sent), func(r *history.Record) bool { return r.At.Before(since) }); len(recent) > 0 {
		return s.withoutBystanders(recent)
	}
	return sent[max(0, len(sent)-1):]
}

// withoutBystanders leaves out the requests whose events, by the rest of the run, do not move the probe.
func (s *sighting) withoutBystanders(requests []*history.Record) []*history.Record {
	c, all := s.contrasted(), s.namesOf(requests)
	return narrow(requests, func(r *history.Record) bool {
		return slices.ContainsFunc(s.namesOf([]*history.Record{r}), func(name string) bool {
			return !slices.ContainsFunc(all, func(other string) bool { return c.isBystander(s.d.Probe.Key, name, other) })
		})
	})
}

func carries(request *history.Record, change *history.Change) bool {
	return slices.ContainsFunc(request.Attempt.Events, func(event history.Event) bool { return tellsOf(event, change) })
}

// eventsOf lists what some requests carried. Of a batch, only what tells of a loss counts for it.
func (s *sighting) eventsOf(requests []*history.Record) (events []history.Event) {
	for _, r := range requests {
		if r.Attempt != nil {
			events = append(events, r.Attempt.Events...)
		}
	}
	if s.isGap() {
		change := s.unreflected()[0]
		events = slices.DeleteFunc(events, func(event history.Event) bool { return !tellsOf(event, change) })
	}
	return events
}

// narrow keeps the records that pass a test, unless none does.
func narrow(records []*history.Record, test func(*history.Record) bool) []*history.Record {
	if !slices.ContainsFunc(records, test) {
		return records
	}
	return slices.DeleteFunc(records, func(r *history.Record) bool { return !test(r) })
}

// tellsOf reports whether an event tells of a change itself, and not only that its object exists.
func tellsOf(event history.Event, change *history.Change) bool {
	return change != nil && slices.ContainsFunc(change.Events, func(own history.Event) bool {
		return own.ID == cmp.Or(event.Original, event.ID) && (!own.Creation || !slices.ContainsFunc(change.Events, func(e history.Event) bool { return !e.Creation }))
	})
}

// unreflected lists the changes that a lacking probe has not followed: those since the last truth that it
// fits, or the latest alone if it fits none. In a story without changes it holds one nil.
func (s *sighting) unreflected() []*history.Change {
	changes := s.changesBefore(s.at.Seq)
	if len(changes) == 0 || s.d.Record.Reading == nil {
		return []*history.Change{nil}
	}
	for n := range slices.Backward(changes) {
		if s.fitsAfter(n, s.d) {
			// A change of which the endpoint gets no event could not have been followed.
			return changes[n+max(0, slices.IndexFunc(changes[n:], isSubscribed)):]
		}
	}
	return changes[len(changes)-1:]
}

func isSubscribed(change *history.Change) bool {
	return slices.ContainsFunc(change.Events, func(event history.Event) bool { return !event.Unsubscribed })
}

func (e *evidence) changesBefore(seq int) (changes []*history.Change) {
	for _, r := range e.Records {
		if r.Change != nil && r.Seq < seq {
			changes = append(changes, r.Change)
		}
	}
	return changes
}

// fitsAfter reports whether the reading of a discrepancy would be right if the story had ended after n changes.
func (e *evidence) fitsAfter(n int, d discrepancy.Discrepancy) bool {
	return !slices.ContainsFunc(e.gapsAfter(n, d.Record), func(gap discrepancy.Discrepancy) bool { return gap.Probe == d.Probe })
}

// gapsAfter lists what a reading would lack if the story had ended after n changes.
func (e *evidence) gapsAfter(n int, reading *history.Record) []discrepancy.Discrepancy {
	then := e.Now()
	then.Outlook.Truth, then.Outlook.Told = then.Outlook.Truth.Upto(n), n
	return then.Gaps(reading.Reading)
}
