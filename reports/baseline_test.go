package reports_test

import (
	"strings"
	"testing"

	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/reports/internal/fixture"
)

// drawing plays a scenario for each line of "scenario verdict rule probes". A name that starts with race is one,
// and one that starts with glimpse fails by a passing value.
func drawing(lines ...string) *fixture.Run {
	r := fixture.New()
	r.Contract.Effects = append(r.Contract.Effects, history.Effect{Name: "mail"})
	r.With("clean", fixture.Is(reports.Pass, fixture.Regress))
	for _, line := range lines {
		words := append(strings.Fields(line), "")
		result := fixture.Is(reports.Verdict(words[1]), words[2])
		result.Probes, result.Chance = words[3], strings.HasPrefix(words[0], "race")
		if strings.HasPrefix(words[0], "glimpse") {
			result.Symptom = &reports.Symptom{Title: "it goes back", Transient: true}
		}
		r.With(words[0], result)
	}
	return r
}

func TestABaselineAcceptsOnlyWhatItLists(t *testing.T) {
	const twice, raced = "twice fail no-duplicate-effect effects.ticket", "race-1 fail no-duplicate-effect effects.ticket"
	for _, c := range []struct {
		name        string
		before, now []string
		strict      bool
		verdict     reports.Verdict
		headline    string
	}{
		{"the same", []string{twice}, []string{twice}, false, reports.Pass, "0 new, 1 unchanged"},
		{"a race lost elsewhere", []string{raced}, []string{"race-1 pass no-duplicate-effect", "race-2 fail no-duplicate-effect effects.ticket"}, false, reports.Pass, "0 new, 1 unchanged"},
		{"a passing value caught elsewhere", []string{twice}, []string{twice, "glimpse fail no-duplicate-effect effects.ticket"}, false, reports.Pass, "0 new, 1 unchanged"},
		{"a passing value missed is no fix", []string{"glimpse fail no-duplicate-effect effects.ticket", twice}, []string{twice, "glimpse pass no-duplicate-effect"}, false, reports.Pass, "0 new, 1 unchanged"},
		{"nor is it where nothing else failed", []string{"glimpse fail no-duplicate-effect effects.ticket"}, []string{"glimpse pass no-duplicate-effect"}, false, reports.Pass, "0 new, 1 not tested"},
		{"a passing value, and then another", []string{"glimpse-1 fail no-duplicate-effect effects.ticket"}, []string{"glimpse-1 pass no-duplicate-effect", "glimpse-2 fail no-duplicate-effect effects.ticket"}, false, reports.Pass, "0 new, 1 unchanged"},
		{"a passing value under another rule", []string{twice}, []string{twice, "glimpse fail no-state-regression state"}, false, reports.Fail, "1 new, 1 unchanged"},
		{"a scenario without chance", []string{raced}, []string{raced, twice}, false, reports.Fail, "1 new, 1 unchanged"},
		{"another probe", []string{raced}, []string{"race-1 fail no-duplicate-effect effects.mail"}, false, reports.Fail, "1 new, 1 fixed"},
		{"a second probe", []string{twice}, []string{twice + ",effects.mail"}, false, reports.Fail, "1 new, 1 unchanged"},
		{"another rule", []string{raced}, []string{raced, "race-2 fail durable-ack effects.ticket"}, false, reports.Fail, "1 new, 1 unchanged"},
		{"doubt", []string{"a inconclusive reconciles state"}, []string{"a inconclusive reconciles state"}, false, reports.Pass, "0 new, 1 unchanged"},
		{"doubt that became a failure", []string{"a inconclusive reconciles state"}, []string{"a fail reconciles state"}, false, reports.Fail, "1 new"},
		{"new doubt is no fix", []string{twice}, []string{"twice inconclusive no-duplicate-effect"}, false, reports.Inconclusive, "1 new, 1 not tested"},
		{"fixed", []string{twice, raced}, []string{"twice pass no-duplicate-effect", "race-1 pass no-duplicate-effect"}, false, reports.Pass, "0 new, 1 fixed"},
		{"in another shard", []string{twice, raced}, []string{"race-1 pass no-duplicate-effect"}, false, reports.Pass, "0 new, 1 not tested"},
		{"a deleted probe", []string{"a fail no-duplicate-effect effects.gone"}, []string{"a pass no-duplicate-effect"}, false, reports.Pass, "0 new, 1 not tested"},
		{"a warning", nil, []string{"a warn fast-ack"}, false, reports.Pass, "0 new"},
		{"a new warning, strictly", nil, []string{"a warn fast-ack"}, true, reports.Fail, "1 new"},
		{"an old warning, strictly", []string{"a warn fast-ack"}, []string{"a warn fast-ack"}, true, reports.Pass, "0 new, 1 unchanged"},
	} {
		t.Run(c.name, func(t *testing.T) {
			report := reports.Diff([]reports.Judged{drawing(c.before...).Judged()}, []reports.Judged{drawing(c.now...).Judged()}, c.strict)
			if got := report.Comparison.Headline(); report.Verdict != c.verdict || got != c.headline {
				t.Errorf("got %s with %q, want %s with %q", report.Verdict, got, c.verdict, c.headline)
			}
			files := written(t, report)
			if c.verdict == reports.Pass {
				wantNoText(t, files["junit.xml"], "<failure", "<error")
			}
			wantText(t, strings.Join(strings.Split(files["summary.md"], "\n")[:6], "\n"), "Against the baseline: "+c.headline)
		})
	}
}

func TestAcceptedDoubtMeetsRequireButPassesNoProfile(t *testing.T) {
	r := drawing("a inconclusive reconciles state", "b pass reconciles")
	r.Require = []string{"recovery"}
	report := reports.New(r.Judged().Against(r.Report().Baseline(false), false))
	if report.Verdict != reports.Pass || report.Profiles[2].Status != reports.Partial {
		t.Errorf("got %s and %+v", report.Verdict, report.Profiles[2])
	}
}

func TestABaselineTellsConfigsApart(t *testing.T) {
	const twice = "twice fail no-duplicate-effect effects.ticket"
	runs := func(failing, other string) []reports.Judged {
		a, b := drawing(twice), drawing()
		a.Config, b.Config = failing, other
		return []reports.Judged{a.Judged(), b.Judged()}
	}
	for failing, want := range map[string]reports.Verdict{"./a.yaml": reports.Pass, "b.yaml": reports.Fail} {
		if got := reports.Diff(runs("a.yaml", "b.yaml"), runs(failing, "c.yaml"), false).Verdict; got != want {
			t.Errorf("a failure of %s gives %s, want %s", failing, got, want)
		}
	}
}
