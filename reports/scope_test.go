package reports_test

import (
	"strings"
	"testing"

	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/reports/internal/fixture"
)

func aimed(result reports.Result) reports.Result {
	result.Aim = true
	return result
}

func TestAScenarioWhoseAimWasNotJudgedGetsNoTick(t *testing.T) {
	text := printed(t, fixture.Of(aimed(lacksKey)).Judge(fixture.Is(reports.Pass, fixture.Regress)).Report(), reports.Style{})
	wantText(t, text, "Skipped in s1: needs effects", "1 passed, 1 skipped (partial: 1 of 6 profiles passed)")
	wantNoText(t, text, "✓ s1")
}

func TestANarrowedRunSaysSo(t *testing.T) {
	r := fixture.Of(aimed(fixture.Is(reports.Pass, fixture.Forgery))).Judge(passing)
	r.Narrowed = true
	report := r.Report()
	if idempotency, authenticity := report.Profiles[0].Status, report.Profiles[3].Status; idempotency != reports.Untested || authenticity != reports.Partial {
		t.Errorf("idempotency is %s, and authenticity %s", idempotency, authenticity)
	}
	files := written(t, report)
	for _, text := range []string{printed(t, report, reports.Style{}), files["summary.md"], files["badge.svg"]} {
		wantText(t, text, "narrowed run")
	}
}

func TestAnOwnScenarioThatNoConfigCouldPlayIsAProblem(t *testing.T) {
	skip := &history.Skip{Reason: "Stripe sends no batches", Moot: true}
	givenUp := fixture.Of(passing).Owning(nil)
	givenUp.Add(history.Record{Finish: &history.Finish{Skip: skip}})
	for name, test := range map[string]struct {
		runs []*fixture.Run
		exit int
	}{
		"skipped":                  {[]*fixture.Run{fixture.Of(passing).Owning(skip)}, 3},
		"given up":                 {[]*fixture.Run{givenUp}, 3},
		"skipped by both configs":  {[]*fixture.Run{fixture.Of(passing).Owning(skip), fixture.Of(passing).Owning(skip)}, 3},
		"played by another config": {[]*fixture.Run{fixture.Of(passing).Owning(skip), fixture.Of(passing).Owning(nil)}, 0},
	} {
		var judged []reports.Judged
		for _, r := range test.runs {
			judged = append(judged, r.Judged())
		}
		report, want := reports.New(judged...), ""
		if test.exit != 0 {
			want = "ours.yaml: scenario ours could not be played: Stripe sends no batches."
		}
		if report.ExitCode() != test.exit || problems(report) != want {
			t.Errorf("%s: exit %d with %q", name, report.ExitCode(), problems(report))
		}
	}
}

func TestTheReportSaysHowLongSubjectsWereWatched(t *testing.T) {
	r := fixture.Of(passing)
	for range 98 {
		r.Log("time passes")
	}
	r.Add(history.Record{Checkpoint: &history.Checkpoint{Kind: history.Watched}})
	report := r.Report()
	wantText(t, printed(t, report, reports.Style{}), "Watched 1 subject for at least 100ms")
	wantText(t, written(t, report)["report.json"], `"least_seconds": 0.1,`)

	r.Add(history.Record{Finish: &history.Finish{Skip: &history.Skip{Reason: "the story went elsewhere"}}})
	if text := printed(t, r.Report(), reports.Style{}); strings.Contains(text, "Watched") {
		t.Errorf("a skipped play counts as watched:\n%s", text)
	}
}
