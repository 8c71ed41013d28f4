package rules

import (
	"slices"

	"github.com/hookvet/hookvet/internal/harness/discrepancy"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
)

// byChance reports whether the seed, or timing, has a say in what a scenario shows.
func byChance(run *history.Run, scenario *history.Scenario) bool {
	steps, _ := scenarios.ParseStory(scenarios.Subject(run.Subject), scenario.Story) // A handshake has none.
	for step := range scenarios.Walk(steps) {
		switch step := step.(type) {
		case scenarios.Together, scenarios.Fault:
			return true
		case scenarios.Deliver:
			if step.Together || step.Stagger || step.Order == scenarios.Shuffle {
				return true
			}
		}
	}
	return false
}

// isTransient reports whether it takes a value that was gone by the story's next pause to see that a probe went back.
// The receiver is read at every pause, and between them only by luck.
func (s *sighting) isTransient() bool {
	same := func(d discrepancy.Discrepancy) bool { return d.Kind == s.d.Kind && d.Probe == s.d.Probe }
	if s.d.Kind&(discrepancy.Regressed|discrepancy.Undone) == 0 || !slices.ContainsFunc(s.Harms(), same) {
		return false
	}
	sure := discrepancy.NewTrace(s.contract, scenarios.Subject(s.history.Run.Subject))
	for _, r := range s.Records {
		paused := func(c discrepancy.Moment) bool { return c.Shown == r }
		if r.Reading == nil || r == s.Readings[0].Record || r == s.Last().Record || slices.ContainsFunc(s.Checkpoints, paused) {
			sure.Add(r)
		}
	}
	return !slices.ContainsFunc(sure.Harms(), same)
}
