package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/reports/internal/plain"
)

// isNarrowed leaves out explorations and loads, which never set out to play the catalog.
func isNarrowed(h *history.History) bool {
	return h.Run.Narrowed && h.Exploration == nil && h.Load == nil
}

func (c *config) narrowed() bool { return slices.ContainsFunc(c.histories, isNarrowed) }

func (r *Report) narrowed() bool {
	return slices.ContainsFunc(r.configs, func(c *config) bool { return c.narrowed() || c.share })
}

// scope ends the headline of a run that did not test everything.
func (r *Report) scope() string {
	passed := 0
	for _, p := range r.Profiles {
		if p.Status == Passed {
			passed++
		}
	}
	switch {
	case r.narrowed():
		return " (narrowed run)"
	case r.Verdict == Pass && passed < len(r.Profiles):
		return fmt.Sprintf(" (partial: %d of %s passed)", passed, plain.Count(len(r.Profiles), "profile"))
	}
	return ""
}

// countFindings begins the headline of a run that has any.
func (r *Report) countFindings() string {
	counts := map[Verdict]int{}
	for _, f := range r.Findings {
		counts[f.shown()]++
	}
	nouns := map[Verdict]string{Fail: "failing finding", Inconclusive: "inconclusive finding", accepted: "known finding", Warn: "warning"}
	var parts []string
	for _, verdict := range worstToBest {
		if n := counts[verdict]; n > 0 {
			parts = append(parts, plain.Count(n, nouns[verdict]))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return strings.Join(parts, ", ") + "; "
}

// checkOwnScenarios objects to a scenario of the team's own that no config could play.
// Its author believes that it guards something. The first config that skipped it reports it.
func (c *config) checkOwnScenarios(all []*config) {
	for _, row := range c.rows() {
		has := func(other *config) bool { return other.scenarios[row.Name].File == row.File }
		played := func(other *config) bool { return has(other) && other.whyUnplayed(row.Name) == nil }
		if row.File != "" && all[slices.IndexFunc(all, has)] == c && !slices.ContainsFunc(all, played) {
			c.problem(Inconclusive, "%s: scenario %s could not be played: %s.", row.File, row.Name, c.whyUnplayed(row.Name).Reason)
		}
	}
}

// whyUnplayed is nil for a scenario that was played.
func (c *config) whyUnplayed(name string) *history.Skip {
	skip := c.scenarios[name].Skip
	for _, h := range c.histories {
		for _, play := range h.PlaysOf(name) {
			switch {
			case !play.Role.Own():
			case play.Finish == nil || play.Finish.Skip == nil:
				return nil
			default:
				skip = cmp.Or(skip, play.Finish.Skip)
			}
		}
	}
	return skip
}

// A Watch sums up how long subjects were followed after their last delivery. Harm that comes later is not seen.
type Watch struct {
	Subjects int     `json:"subjects"`
	Least    float64 `json:"least_seconds"`
	Median   float64 `json:"median_seconds"`
	Most     float64 `json:"most_seconds"`
}

// watchOf returns nil if no subject was watched. A play that was given up claims nothing, and is left out.
func watchOf(histories ...*history.History) *Watch {
	var spans []time.Duration
	for _, h := range histories {
		for _, play := range h.Plays {
			for _, subject := range play.Subjects {
				if d := subject.Watched(); d > 0 && play.Role.Own() && (play.Finish == nil || play.Completed()) {
					spans = append(spans, d.Round(time.Millisecond))
				}
			}
		}
	}
	if len(spans) == 0 {
		return nil
	}
	slices.Sort(spans)
	return &Watch{Subjects: len(spans), Least: spans[0].Seconds(), Median: quantile(spans, 0.5).Seconds(), Most: quantile(spans, 1).Seconds()}
}

func (w *Watch) sentence() string {
	if w == nil {
		return ""
	}
	spell := func(seconds float64) string { return plain.Duration(time.Duration(seconds * float64(time.Second))) }
	return fmt.Sprintf("Watched %s for at least %s after the last delivery (median %s); %s extends that.",
		plain.Count(w.Subjects, "subject"), spell(w.Least), spell(w.Median), history.SettleKey)
}
