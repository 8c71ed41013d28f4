package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/reports/internal/plain"
)

// An explored is what a report says of a run that generated its stories.
type explored struct {
	*history.Exploration
	// Faults heads the grid's columns, and Grid has a row for each change from each state.
	Faults []string
	Grid   []gridRow
}

type gridRow struct {
	State, Change string
	// Cells is nil where the fault cannot befall the change.
	Cells []*history.Covered
}

// exploration is nil unless the config was explored.
func (c *config) exploration() *history.Exploration { return c.histories[0].Exploration }

// isFind reports whether a scenario is one that exploring wrote to a file.
func (c *config) isFind(s history.Scenario) bool { return s.File != "" && c.exploration() != nil }

func (c *config) explored() *explored {
	if c.exploration() == nil {
		return nil
	}
	x := &explored{Exploration: c.exploration()}
	for _, covered := range x.Coverage {
		if !slices.Contains(x.Faults, covered.Fault) {
			x.Faults = append(x.Faults, covered.Fault)
		}
	}
	for i, covered := range x.Coverage {
		if n := len(x.Grid); n == 0 || x.Grid[n-1].State != covered.State || x.Grid[n-1].Change != covered.Change {
			x.Grid = append(x.Grid, gridRow{State: covered.State, Change: covered.Change, Cells: make([]*history.Covered, len(x.Faults))})
		}
		x.Grid[len(x.Grid)-1].Cells[slices.Index(x.Faults, covered.Fault)] = &x.Coverage[i]
	}
	return x
}

// countStories adds the generated stories to a tally, and returns their number.
func countStories(x *history.Exploration, t *tally) (total int) {
	for verdict, count := range map[Verdict]*int{Pass: &t.passed, Fail: &t.failed, Warn: &t.warned, Inconclusive: &t.undecided, Skipped: &t.skipped} {
		*count, total = *count+x.Stories[string(verdict)], total+x.Stories[string(verdict)]
	}
	return total
}

// Effort says how much was played.
func (x *explored) Effort() string {
	stories := countStories(x.Exploration, new(tally))
	text := fmt.Sprintf("%s in %s, %.0f a second", plain.Count(stories, "story"), plain.Duration(x.Took), float64(stories)/max(x.Took.Seconds(), 1e-3))
	if x.Pace > 0 {
		text += fmt.Sprintf(" (%.0f while side by side)", x.Pace)
	}
	if x.Replays > 0 {
		text += fmt.Sprintf("; %d more to shrink and repeat what was found", x.Replays)
	}
	return text
}

// Reach says how many of the combinations were covered.
func (x *explored) Reach() string {
	seen := 0
	for _, covered := range x.Coverage {
		seen += min(covered.Stories, 1)
	}
	return fmt.Sprintf("%d of %d combinations of state, change and fault (%d%%)", seen, len(x.Coverage), 100*seen/max(len(x.Coverage), 1))
}

// Untried lists the faults that no judged story held.
func (x *explored) Untried() []string {
	return slices.DeleteFunc(slices.Clone(x.Faults), func(fault string) bool {
		return slices.ContainsFunc(x.Coverage, func(c history.Covered) bool { return c.Fault == fault && c.Stories > 0 })
	})
}

// Standing says how short a find is, how often it was drawn, and how surely it repeats.
func (*explored) Standing(f history.Find) string {
	steps := plain.Count(f.Steps, "step")
	if f.ShrunkFrom > f.Steps {
		steps += fmt.Sprintf(", shrunk from %d", f.ShrunkFrom)
	}
	rate := fmt.Sprintf("repeated in %d of %s", f.Reproduced, plain.Count(f.Replays, "replay"))
	switch {
	case f.Replays == 0:
		rate = "not replayed"
	case f.Reproduced == 0:
		rate = "did not reproduce in " + plain.Count(f.Replays, "replay") + ", so its history in the report is the evidence"
	}
	return fmt.Sprintf("%s: %s; seen in %s; %s", strings.Join(f.Rules, ", "), steps, plain.Count(f.Stories, "story"), rate)
}

// Place is a find's file, or its name if it has none.
func (*explored) Place(f history.Find) string { return cmp.Or(f.File, f.Scenario) }

// Tone is a find's verdict.
func (*explored) Tone(f history.Find) Verdict { return Verdict(f.Verdict) }

func (p *printer) explored(x *explored) {
	if x == nil {
		return
	}
	p.blank()
	p.prose(2, p.label("Played"), normal, x.Effort())
	p.prose(2, p.label("Covered"), normal, x.Reach())
	p.prose(2, p.label("Untried"), normal, plain.List(x.Untried(), 6))
	p.blank()
	for _, f := range x.Finds[:min(len(x.Finds), maxFindings)] {
		p.line(2, p.mark(x.Tone(f)), p.paint(normal, x.Place(f)))
		p.prose(4, "", faint, x.Standing(f))
	}
}
