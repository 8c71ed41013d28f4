package reports_test

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/hookvet/hookvet/internal/needs"
	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/reports/history"
)

var (
	passing   = is(reports.Pass, duplicate)
	failing   = is(reports.Fail, duplicate)
	undecided = is(reports.Inconclusive, duplicate)
	lacksKey  = reports.Result{Rule: duplicate, Verdict: reports.Skipped, Key: "effects", Message: "needs effects"}
	moot      = reports.Result{Rule: duplicate, Verdict: reports.Skipped, Moot: true, Message: "Stripe sends no batches"}
)

// of names the scenarios s1, s2 and so on.
func of(results ...reports.Result) *run {
	r := newRun().with("control-paid", passing)
	for i, result := range results {
		r.with(fmt.Sprint("s", i+1), result)
	}
	return r
}

func (r *run) ending(end *history.End) *run {
	r.end = end
	return r
}

func (r *run) knowing(known history.KnownFailure) *run {
	known.Rule, known.Reason = duplicate, "on the backlog"
	r.KnownFailures = append(r.KnownFailures, known)
	return r
}

func (r *run) requiring(profile string) *run {
	r.Require = append(r.Require, profile)
	return r
}

func (r *run) shard(shard string) *run {
	r.Shard = shard
	return r
}

func problems(report *reports.Report) string {
	var all []string
	for _, problem := range report.Problems {
		all = append(all, problem.Message)
	}
	return strings.Join(all, "\n")
}

func TestExitCode(t *testing.T) {
	type known = history.KnownFailure
	for name, test := range map[string]struct {
		run     *run
		exit    int
		problem string
	}{
		"passes, warnings and skips": {of(passing, is(reports.Warn, duplicate), lacksKey), 0, ""},
		"controls alone, as asked":   {of(), 0, ""},
		"a failure":                  {of(passing, failing), 1, ""},
		"doubt":                      {of(passing, undecided), 3, ""},
		"a failure wins over doubt":  {of(undecided, failing).ending(nil), 1, "cut off"},
		"a problem":                  {of().ending(&history.End{Problem: "the receiver is down"}), 3, "the receiver is down"},
		"interrupted":                {of(passing).ending(&history.End{Interrupted: true}), 3, "interrupted"},
		"cut off":                    {of(passing).ending(nil), 3, "cut off"},
		"no results":                 {newRun(), 3, "Nothing ran"},
		"everything skipped":         {of(lacksKey, moot), 3, "Nothing ran"},
		"a shard of skips":           {of(lacksKey).shard("1/9"), 0, ""},

		"known failure":                 {of(failing).knowing(known{Scenario: "s1"}), 0, ""},
		"known failure, and another":    {of(failing, failing).knowing(known{Scenario: "s1"}), 1, ""},
		"known failure of another rule": {of(is(reports.Fail, regress)).knowing(known{Scenario: "s1"}), 1, ""},
		"known failure that passes":     {of(passing).knowing(known{Scenario: "s1"}), 1, "no longer fails"},
		"flaky failure that passes":     {of(passing).knowing(known{Scenario: "s1", Flaky: true}), 0, ""},
		"known failure in doubt":        {of(undecided).knowing(known{Scenario: "s1"}), 3, ""},
		"known failure not selected":    {of(passing).knowing(known{Scenario: "other"}), 0, ""},
		"known failure unmatched":       {of(passing).knowing(known{Scenario: "typo", Unmatched: true}), 1, "matches no scenario"},
		"glob of which one fails":       {of(passing, failing).knowing(known{Scenario: "s*"}), 0, ""},
		"glob of which none fails":      {of(passing, passing).knowing(known{Scenario: "s*"}), 1, "no longer fails"},
		"glob in a lone shard":          {of(passing).knowing(known{Scenario: "s*"}).shard("1/2"), 0, ""},

		"required and passed":        {of(passing, moot).requiring("idempotency"), 0, ""},
		"required and partial":       {of(passing, lacksKey).requiring("idempotency"), 1, "partial. Set effects"},
		"required and untested":      {of(passing).requiring("recovery"), 1, "recovery profile, which is untested"},
		"required and in doubt":      {of(passing, undecided).requiring("idempotency"), 3, "partial"},
		"required of a stopped run":  {of().requiring("recovery").ending(&history.End{Problem: "down"}), 3, "down"},
		"required of a lone shard":   {of(passing).requiring("recovery").shard("1/2"), 0, ""},
		"required and not a profile": {of(passing).requiring("speed"), 1, "not a profile"},
	} {
		t.Run(name, func(t *testing.T) {
			report := test.run.report()
			got := problems(report)
			if report.ExitCode() != test.exit || !strings.Contains(got, test.problem) || test.problem == "" && got != "" {
				t.Errorf("exit %d with problems %q, want %d with %q", report.ExitCode(), got, test.exit, test.problem)
			}
		})
	}
	if exit := reports.New().ExitCode(); exit != 3 {
		t.Errorf("a report of no run exits %d", exit)
	}
}

func TestProfileStatus(t *testing.T) {
	noSweep := reports.Result{Rule: duplicate, Verdict: reports.Warn, Key: "reconcile"}
	for name, test := range map[string]struct {
		run  *run
		want reports.Status
	}{
		"a pass and a moot skip":      {of(passing, moot), reports.Passed},
		"a warning":                   {of(is(reports.Warn, duplicate)), reports.Passed},
		"a warning for want of a key": {of(noSweep), reports.Partial},
		"a skip":                      {of(passing, lacksKey), reports.Partial},
		"doubt":                       {of(passing, undecided), reports.Partial},
		"a run cut off":               {of(passing).ending(nil), reports.Partial},
		"only a control":              {of(lacksKey), reports.Untested},
		"a failure":                   {of(passing, lacksKey, failing), reports.Failed},
		"a failing control":           {newRun().with("control-paid", failing), reports.Failed},
		"a known failure":             {of(failing).knowing(history.KnownFailure{Scenario: "s1"}), reports.Failed},
	} {
		if got := test.run.report().Profiles[0].Status; got != test.want {
			t.Errorf("%s: %s, want %s", name, got, test.want)
		}
	}
}

func outcomes(report *reports.Report) []string {
	var all []string
	for _, e := range report.Results {
		all = append(all, fmt.Sprint(e.Scenario, " ", e.Rule, " ", e.Verdict, " ", e.Message, " ", e.Command))
	}
	for _, p := range report.Profiles {
		all = append(all, fmt.Sprint(p.Name, " ", p.Status, " ", p.Keys))
	}
	return append(all, string(report.Verdict), problems(report))
}

func TestFourShardsMergeToOneRun(t *testing.T) {
	results := []reports.Result{passing, failing, lacksKey, is(reports.Warn, forgery), moot, is(reports.Pass, regress), passing}
	whole := of(results...).doubling("twice")
	shards := []*run{of().shard("3/4"), of().shard("1/4").doubling("twice"), of().shard("4/4"), of().shard("2/4")}
	for i, result := range results {
		shards[i%4].with(fmt.Sprint("s", i+1), result)
	}
	merged := reports.Merge(shards[0].judged(), shards[1].judged(), shards[2].judged(), shards[3].judged())
	if got, want := outcomes(merged), outcomes(whole.report()); !slices.Equal(got, want) || !merged.Complete {
		t.Errorf("merged:\n%s\nwhole:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	wantText(t, printed(t, merged, reports.Style{}), "ticket 1 → 2")
}

func TestAControlKeepsItsWorstVerdict(t *testing.T) {
	merged := reports.Merge(of().shard("1/2").judged(), newRun().with("control-paid", failing).shard("2/2").judged())
	if got := merged.Results; len(got) != 1 || got[0].Verdict != reports.Fail || got[0].Run != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestShardsMustAddUp(t *testing.T) {
	for shards, want := range map[string]string{
		"1/3 3/3":     "lacks 1 shard: 2/3",
		"2/2":         "lacks 1 shard: 1/2",
		"1/2 2/2 2/2": "2/2 is here more than once",
		"1/2 2/3":     "different runs",
		"1/999999999": "lacks 999999998 shards",
	} {
		var runs []reports.Judged
		for shard := range strings.FieldsSeq(shards) {
			runs = append(runs, of(passing).shard(shard).judged())
		}
		report := reports.Merge(runs...)
		if wantText(t, problems(report), want); report.ExitCode() != 3 || report.Complete {
			t.Errorf("%s: exit %d, complete %t", shards, report.ExitCode(), report.Complete)
		}
	}
	newer := of(passing).shard("2/2")
	newer.Catalog = "other"
	wantText(t, problems(reports.Merge(of(passing).shard("1/2").judged(), newer.judged())), "different catalogs")
}

func TestConfigsStandSideBySide(t *testing.T) {
	other := of(failing)
	other.Config, other.Provider, other.Flow = "chat.yaml", "whatsapp", "inbound"
	report := reports.New(of(passing).judged(), other.judged())
	if got := report.Results; len(got) != 4 || got[1].Verdict != reports.Pass || got[3].Verdict != reports.Fail || got[3].Run != 1 {
		t.Errorf("got %+v", got)
	}
	for _, text := range []string{printed(t, report, reports.Style{}), written(t, report)["report.html"]} {
		wantText(t, text, "stripe payment_intent (hookvet.yaml)", "whatsapp inbound (chat.yaml)")
	}
}

func TestTheCommandSurvivesAShell(t *testing.T) {
	r := newRun().with("it's $HOME", failing)
	r.Command, r.Scenarios[0].File = `printf '%s|'`, "-my stories/é*.yaml"
	out, err := exec.Command(needs.Program(t, "sh"), "-c", r.report().Results[0].Command).Output()
	must(t, err)
	if want := "./-my stories/é*.yaml|--only|it's $HOME|--seed|7|"; string(out) != want {
		t.Errorf("the shell read %q, want %q", out, want)
	}
}
