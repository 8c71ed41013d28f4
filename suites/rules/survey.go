package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hookvet/hookvet/internal/harness/discrepancy"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
)

// A Survey is what a run has shown of a receiver and its config, beyond any one
// scenario. It follows a history that grows, but not one that has been sifted.
type Survey struct {
	history  *history.History
	contract *history.Contract

	// read counts the records that have been taken in.
	read int
	// moved holds the probes that have shown something, for any subject to which something happened.
	moved      map[string]bool
	sweptYoung bool
	controls

	contrast contrast

	// unforgedHarms holds the harm that subjects came to without a forgery, in the first unforgedAt records.
	unforgedHarms map[probeHarm]bool
	unforgedAt    int

	finishedCanaries map[*history.Play]canary
	sentCanaries     []canary
	canariesAt       int
	// suspects holds the plays that may have caused a silence, by the time of its first canary.
	suspects map[time.Time][]int
}

// controls is what the clean stories showed.
type controls struct {
	// lost holds what a control still lacked when its time ran out.
	lost []controlLoss
	// acked and refused hold event types by how the deliveries went;
	// needed holds the refused types without which a story does not get through.
	acked, refused, needed map[string]bool
	// changes is how many the first control has, and so a whole canary.
	changes int
	// zone is how far the receiver's recorded times lie from UTC.
	zone time.Duration
}

// A controlLoss is something that the receiver loses with no fault at all.
type controlLoss struct {
	discrepancy.Discrepancy
	control *evidence
}

// NewSurvey reads a history as far as it has got.
func NewSurvey(h *history.History) *Survey {
	s := &Survey{
		history: h, contract: &h.Run.Contract, moved: map[string]bool{}, contrast: newContrast(),
		finishedCanaries: map[*history.Play]canary{}, suspects: map[time.Time][]int{},
	}
	s.catchUp()
	return s
}

// catchUp takes in the records that have been added since it was last called.
func (s *Survey) catchUp() {
	aboutControls := false
	for _, r := range s.history.Records[s.read:] {
		subject := s.history.Subject(r.Subject)
		if subject == nil {
			continue
		}
		if r.Reading != nil && len(s.moved) < len(s.contract.Effects)+len(s.contract.Facts)+min(len(s.contract.States), 1) {
			s.noteMovement(subject, r)
		}
		aboutControls = aboutControls || s.tellsOfControls(subject.Play)
	}
	if s.read = len(s.history.Records); aboutControls {
		s.readControls()
	}
}

func (s *Survey) noteMovement(subject *history.Subject, r *history.Record) {
	baseline := slices.IndexFunc(subject.Records, func(r *history.Record) bool { return r.Reading != nil })
	if slices.ContainsFunc(subject.Records, func(earlier *history.Record) bool { return earlier.Change != nil && earlier.Seq < r.Seq }) {
		for _, key := range discrepancy.Moved(s.contract, subject.Records[baseline].Reading, r.Reading) {
			s.moved[key] = true
		}
	}
}

func (s *Survey) tellsOfControls(play *history.Play) bool {
	scenario := s.history.Scenario(play.Scenario)
	variation := play.Role == history.Repeat && scenario != nil && scenario.Control
	return (play.Role == history.Control || play.Role == history.Trial || variation) && (play.Finish == nil || play.Finish.Discarded == "")
}

func (s *Survey) readControls() {
	s.controls = controls{acked: map[string]bool{}, refused: map[string]bool{}, needed: map[string]bool{}}
	var trials []*evidence
	for _, play := range s.history.Plays {
		for i := 0; i < len(play.Subjects) && s.tellsOfControls(play); i++ {
			switch e := s.evidenceOf(play.Subjects[i]); {
			case len(e.Readings) == 0:
			case play.Role == history.Trial:
				trials = append(trials, e)
			default:
				s.readControl(e)
			}
		}
	}
	s.readTrials(trials)
}

func (s *Survey) readControl(e *evidence) {
	for _, m := range e.Readings {
		if at := m.Reading.EventTime; !at.IsZero() && !at.Equal(e.Readings[0].Reading.EventTime) {
			// Zones differ by quarters of an hour, and a control lasts seconds.
			s.zone = at.Sub(m.At).Round(15 * time.Minute)
		}
	}
	for _, r := range e.Attempts {
		for _, event := range r.Attempt.Events {
			s.acked[event.Type] = s.acked[event.Type] || r.Attempt.Acked
			s.refused[event.Type] = !s.acked[event.Type]
		}
	}
	if e.subject.Play.Role != history.Control {
		return
	}
	s.changes = cmp.Or(s.changes, e.storyChanges())
	losses, _ := e.losses()
	for _, l := range losses {
		if _, by := e.arrival(l); by != byItself && !e.mayBeLostToCrash(l) {
			s.lost = append(s.lost, controlLoss{l.Discrepancy, e})
		}
	}
	for _, d := range e.Refusals() {
		s.lost = append(s.lost, controlLoss{d, e})
	}
}

// lostInControl returns the loss, in a control with the same kind of text, that has a discrepancy's symptom.
func (e *evidence) lostInControl(d discrepancy.Discrepancy) (controlLoss, bool) {
	i := slices.IndexFunc(e.lost, func(l controlLoss) bool { return l.Symptom == d.Symptom && l.control.Open.Plain == e.Open.Plain })
	if i < 0 || e.hadWhatMends(e.lost[i]) {
		return controlLoss{}, false
	}
	return e.lost[i], true
}

// hadWhatMends reports whether the browser came back before the subject was found lacking, and a control lost only for want of that.
func (e *evidence) hadWhatMends(l controlLoss) bool {
	at := e.Records[len(e.Records)-1]
	if i := slices.IndexFunc(e.Checkpoints, func(c discrepancy.Moment) bool { return len(c.Owed()) > 0 }); i >= 0 {
		at = e.Checkpoints[i].Record
	}
	return e.ranBefore(at, scenarios.BrowserReturnAction) &&
		slices.ContainsFunc(l.control.repeats(history.WithReturn), func(play *history.Play) bool { return !e.someLack(play, l.Probe) })
}

// readTrials learns which refused types are needed. Where a story failed without several,
// those that another story did without are cleared, unless that clears them all.
func (s *Survey) readTrials(trials []*evidence) {
	spared := map[string]bool{}
	var failed [][]string
	for _, e := range trials {
		withheld := e.subject.Play.Withheld
		switch {
		case len(e.Checkpoints) == 0 || slices.ContainsFunc(withheld, func(kind string) bool { return !s.refused[kind] }):
		case slices.ContainsFunc(e.Lacks(), func(d discrepancy.Discrepancy) bool { return s.Sees(d.Probe.Key) }):
			failed = append(failed, withheld)
		default:
			for _, kind := range withheld {
				spared[kind] = true
			}
		}
	}
	for _, withheld := range failed {
		explained := slices.ContainsFunc(withheld, func(kind string) bool { return !spared[kind] })
		for _, kind := range withheld {
			s.needed[kind] = s.needed[kind] || !explained || !spared[kind]
		}
	}
}

func (s *Survey) showedNothing() bool {
	return len(s.moved) == 0 || len(s.Refused()) == len(s.refused)
}

// rulesOf lists the rules that a scenario was written for.
func (s *Survey) rulesOf(scenario *history.Scenario) []string {
	steps, _ := scenarios.ParseStory(scenarios.Subject(s.history.Run.Subject), scenario.Story) // A damaged story has no steps.
	return For(scenarios.Scenario{Name: scenario.Name, Tags: scenario.Tags, Steps: steps})
}

// Probes lists the config keys of every probe.
func (s *Survey) Probes() (keys []string) {
	for _, probe := range discrepancy.Probes(s.contract, discrepancy.AnyProbe) {
		keys = append(keys, probe.Key)
	}
	return keys
}

// Sees reports whether a probe has shown something, for any subject.
// A term that a clean story leaves alone, such as cancels_at, is believed once any probe works.
func (s *Survey) Sees(key string) bool {
	isTerm := func(p discrepancy.Probe) bool { return p.Key == key }
	return s.moved[key] || len(s.moved) > 0 && slices.ContainsFunc(discrepancy.Probes(s.contract, discrepancy.Term), isTerm) && s.Blind(key) == ""
}

// Blind says why a probe that should have shown something has not. It is empty
// for one that has, and for one whose state this flow cannot reach.
func (s *Survey) Blind(key string) string {
	i := slices.IndexFunc(s.lost, func(l controlLoss) bool { return l.Probe.Key == key })
	switch {
	case s.moved[key]:
		return ""
	case i >= 0 && s.lost[i].Kind == discrepancy.Unreadable:
		return s.lost[i].Detail
	case i >= 0:
		return fmt.Sprintf("%s showed nothing in a clean story: %s", key, s.lost[i].Detail)
	case key == history.FactKey(history.EventTime), key == history.FactKey(history.PaidAmount):
		return key + " showed nothing in a clean story"
	}
	return ""
}

// Refused lists the event types that no control's delivery was acknowledged for.
func (s *Survey) Refused() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.refused)), func(kind string) bool { return !s.refused[kind] })
}
