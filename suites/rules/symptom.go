package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hookvet/hookvet/internal/harness/discrepancy"
	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/reports/history"
)

// A sighting is a discrepancy with the evidence around it.
type sighting struct {
	*evidence
	d discrepancy.Discrepancy
	// at is the record that the verdict rests on: for a loss, the end of the wait for it.
	at *history.Record
}

func (s *sighting) isGap() bool { return s.d.Kind&gap != 0 }

// lastDepth is greater than that of any symptom whose cause is sure.
const lastDepth = 100

// symptom gives the evidence by which a report groups a failure or a warning. all holds the scenario's outcomes.
func (o outcome) symptom(all [][]outcome) *reports.Symptom {
	if o.verdict != reports.Fail && o.verdict != reports.Warn {
		return nil
	}
	why := o.cause
	symptom := &reports.Symptom{Title: cmp.Or(o.title, why.text), Depth: 4 * why.depth, Marks: o.marks}
	if o.seen == nil {
		// With no discrepancy to tell them apart, one cause is one finding. Of slow answers, the plainest explains all.
		kind := why.text
		if why.depth > 0 {
			kind = FastAck
		}
		symptom.Has, symptom.Needs = []string{kind}, [][]string{{kind}}
		return symptom
	}
	s, siblings := o.seen, o.siblings(all)
	shown := s.overwritten(why)
	symptom.Marks, symptom.Transient = shown.marks(), s.isTransient()
	// A warning of a loss is that the sweep made up for it, which says nothing of why it was lost.
	symptom.Consequence = o.verdict == reports.Warn && s.isGap()
	if root := o.root(siblings); root != nil {
		symptom.Follows = root.rule
		if root.seen.d.Kind == discrepancy.Refused {
			return symptom
		}
	}
	symptom.Title = cmp.Or(o.title, shown.title(why))
	symptom.Has, symptom.Needs = s.facts(why, siblings)
	if s.isGap() || s.beganAhead(s.d) {
		// Harm shows which request did it, and so makes the better example.
		symptom.Depth += 2
	}
	if !why.isFault() && s.faultsBefore(s.at) != 0 {
		// A fault that had no part in it would only distract.
		symptom.Depth++
	}
	if s.isGap() && why.depth > 0 && why.given != sameSecond && !why.isFault() && slices.ContainsFunc(s.unreflected(), isTied) {
		// A tie that the story did not ask for is a weak sign, so it joins a finding on ties but makes none.
		symptom.Has, symptom.Depth = append(symptom.Has, string(sameSecond)), symptom.Depth+lastDepth
	}
	return symptom
}

// siblings lists the failures of the outcome's subject, itself among them if it is one.
func (o outcome) siblings(all [][]outcome) []outcome {
	return slices.DeleteFunc(slices.Concat(all...), func(other outcome) bool {
		return other.verdict != reports.Fail || other.seen == nil || o.seen == nil || other.seen.evidence != o.seen.evidence
	})
}

// besides tells of the other probes that break the same rule on the same subject, since a rule has one result.
func (o outcome) besides(all [][]outcome) string {
	var more strings.Builder
	var told []discrepancy.Probe
	for _, other := range o.siblings(all) {
		if probe := other.seen.d.Probe; other.rule == o.rule && probe != o.seen.d.Probe && !slices.Contains(told, probe) {
			told = append(told, probe)
			more.WriteString("; also, " + other.seen.d.Detail)
		}
	}
	return more.String()
}

// root returns the subject's first failure under another rule that the outcome may be a consequence of.
func (o outcome) root(siblings []outcome) *outcome {
	siblings = slices.SortedStableFunc(slices.Values(siblings), func(a, b outcome) int { return causesFirst(a.seen, b.seen) })
	for _, other := range siblings {
		// What is lost only in a fault does not follow from what is lost without it.
		apart := other.seen.isGap() && o.cause.isFault() && !other.cause.isFault()
		if other.rule != o.rule && !apart && causesFirst(other.seen, o.seen) < 0 && other.seen.leadsTo(o.seen) {
			return &other
		}
	}
	return nil
}

// causesFirst puts a refusal before harm, and harm before a loss, whenever each was proven.
func causesFirst(a, b *sighting) int {
	key := func(s *sighting) []int {
		switch {
		case s.d.Kind == discrepancy.Refused:
			return []int{0, s.at.Seq}
		case s.d.Kind == discrepancy.Regressed:
			return []int{1, s.at.Seq}
		case s.isGap():
			return []int{2, s.at.Seq, int(s.d.Probe.Kind)}
		}
		return []int{1, s.at.Seq, int(s.d.Probe.Kind)}
	}
	return slices.Compare(key(a), key(b))
}

// leadsTo reports whether one failure of a subject can bring about a later one.
func (s *sighting) leadsTo(later *sighting) bool {
	switch {
	case s.d.Kind == discrepancy.Refused:
		return later.isGap()
	case s.d.Kind == discrepancy.Duplicate:
		return later.d.Probe.Kind == discrepancy.Amount || later.at == s.at
	case s.isGap():
		return s.unreflected()[0] == later.unreflected()[0] || later.d.Probe.Kind == discrepancy.Amount
	case later.d.Probe.Kind == discrepancy.Term:
		// A date or a price is copied whatever the state, so only the same write can have spoilt it.
		return later.lastMove(later.d) == s.d.Record
	}
	return true
}
